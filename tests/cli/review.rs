//! `git lore review`, with its answers piped in.

use crate::world::{Output, Repo};

pub fn review(repo: &Repo, answers: &str) -> Output {
    repo.run("git-lore", &["review"], answers).success().trimming_prompts()
}

/// The queue as `kind object|object`.
pub fn queue(repo: &Repo, options: &[&str]) -> Vec<String> {
    let describe = |item: &serde_json::Value| {
        let claims = item["claims"].as_array().unwrap();
        let objects: Vec<&str> =
            claims.iter().map(|claim| claim["object"].as_str().unwrap()).collect();
        format!("{} {}", item["kind"].as_str().unwrap(), objects.join("|"))
    };
    repo.json(&[&["review"], options].concat())["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(describe)
        .collect()
}

pub fn writing(repo: &Repo, text: &str) -> Repo {
    repo.with_env("GIT_EDITOR", &format!("printf '{text}' >"))
}

fn with_stale_port(code: &str) -> Repo {
    let repo = Repo::project();
    repo.learn(&["server", "port", "3000", "--file", "src/server.js:1-1"]);
    repo.write("src/server.js", code);
    repo
}

#[test]
fn drafts_are_approved_rejected_and_skipped_until_input_ends() {
    let repo = Repo::project();
    let agent = repo.as_agent("builder");
    agent.learn(&["a", "is", "one", "--file", "src/server.js:3-3"]);
    repo.lore(&["promote", "builder"]).success();
    for (subject, object) in [("b", "two"), ("c", "three"), ("d", "four"), ("e", "five")] {
        agent.learn(&[subject, "is", object]);
    }
    insta::assert_snapshot!(review(&repo, "what\na\na\nr\na guess\ns\nr\n"), @r"
    == Draft
    150d291932 a (is)
        one
      draft, fresh; by agent builder for Dev on 2026-01-01
      evidence: src/server.js:3
        | listen(PORT);
    a - approve: make it active for the team
    e - edit: replace the note with your own text
    r - reject: retract it; no agent can write it again
    s - skip: leave it for later
    q - quit: the answers so far are kept
    ? - print this help
    [405d5c7440] Approve a (is)
      150d291932 active     fresh      a (is): one

    == Draft from agent builder
    67e57142c1 b (is)
        two
      draft, unanchored; by agent builder for Dev on 2026-01-01
    [3ec2d4657e] Approve b (is)
      67e57142c1 active     unanchored b (is): two

    == Draft from agent builder
    eb7921b48f c (is)
        three
      draft, unanchored; by agent builder for Dev on 2026-01-01
    [f59380703b] Reject c (is)
      eb7921b48f retracted  unanchored c (is): three

    == Draft from agent builder
    cc0711abe8 d (is)
        four
      draft, unanchored; by agent builder for Dev on 2026-01-01

    == Draft from agent builder
    783dc2edf6 e (is)
        five
      draft, unanchored; by agent builder for Dev on 2026-01-01
    3 answers given, 1 skipped, 1 left.
    --- stderr
    (1/5) Approve this draft [a,e,r,s,q,?]?
    (1/5) Approve this draft [a,e,r,s,q,?]?
    (2/5) Approve this draft [a,e,r,s,q,?]?
    (3/5) Approve this draft [a,e,r,s,q,?]?
    Why (optional)?
    (4/5) Approve this draft [a,e,r,s,q,?]?
    (5/5) Approve this draft [a,e,r,s,q,?]?
    Why (optional)?
    ");
    assert_eq!(repo.live(), ["a is one active", "b is two active"]);
    assert_eq!(queue(&repo, &[]), ["draft four", "draft five"]);
    insta::assert_snapshot!(agent.lore(&["write", "c", "is", "three"]), @r"
    --- stderr
    error: Dev retracted this note on 2026-01-01: a guess
    hint: only a person can bring it back; if it is true, tell the user why
    --- exit 1
    ");
    repo.lore(&["fsck"]).success();
}

#[test]
fn agents_dry_runs_and_listings_change_nothing() {
    let repo = Repo::project();
    repo.as_agent("builder").learn(&["a", "is", "one"]);
    repo.as_agent("tester").learn(&["b", "is", "two"]);
    let before = repo.git(&["for-each-ref"]);
    repo.as_agent("builder").run("git-lore", &["review"], "a\n").exits(1);
    let output = repo.run("git-lore", &["review", "--dry-run"], "a\nr\n\n").success();
    assert!(output.stdout.contains("2 answers given"), "{output}");
    assert_eq!(queue(&repo, &["--agent", "tester"]), ["draft two"]);
    repo.lore(&["review", "--agent", "nobody"]).exits(1);
    review(&repo, "q\na\n");
    assert_eq!(repo.git(&["for-each-ref"]), before);
}

#[test]
fn an_edit_replaces_a_draft_unless_it_is_empty_unchanged_or_failed() {
    let repo = Repo::project();
    let agent = repo.as_agent("builder");
    agent.learn(&["server", "port", "about 3k", "--file", "src/server.js:1-1"]);
    for editor in [
        writing(&repo, ""),
        repo.with_env("GIT_EDITOR", "true"),
        repo.with_env("GIT_EDITOR", "false"),
    ] {
        let output = review(&editor, "e\n");
        assert!(output.stderr.contains("nothing changed"), "{output}");
        assert!(repo.live().is_empty());
    }
    review(&writing(&repo, "3000"), "e\n");
    assert_eq!(agent.live(), ["server port 3000 active"]);
    assert_eq!(repo.json(&["list"])["claims"][0]["tier"], 1);
    assert!(repo.lore(&["blame", "server"]).stdout.contains("builder"));
    repo.lore(&["fsck"]).success();
}

#[test]
fn a_retraction_is_approved_or_turned_down() {
    let repo = Repo::project();
    for subject in ["a", "b"] {
        let id = repo.learn(&[subject, "port", "3000", "--file", "src/server.js:1-1"]);
        repo.as_agent("builder").lore(&["retract", &id, "--reason", "outdated"]).success();
    }
    assert!(
        review(&repo, "a\nr\n")
            .stdout
            .contains("asked by agent builder for Dev on 2026-01-01: outdated")
    );
    assert_eq!(repo.live(), ["b port 3000 active"]);
    assert_eq!(repo.json(&["list"])["claims"][0]["freshness"], "fresh");
    assert_eq!(review(&repo, "").stdout, "Nothing to review.\n");
    repo.lore(&["fsck"]).success();
}

#[test]
fn approving_a_stale_claim_anchors_it_and_leaves_a_rival_draft() {
    let repo = with_stale_port("// ports\n\nexport const PORT = 3000;\n");
    repo.as_agent("builder").learn(&["server", "port", "5000"]);
    insta::assert_snapshot!(review(&repo.in_dir("src"), "s\na\n"), @r"
    == Draft from agent builder
    d0b4dce7ae server (port)
        5000
      draft, unanchored; by agent builder for Dev on 2026-01-01
      would replace 249ccb59c1 (active, stale):
        - 3000
        + 5000

    == Stale note
    249ccb59c1 server (port)
        3000
      active, stale; by Dev on 2026-01-01
      evidence: src/server.js:1 (the lines changed; src/server.js:3 is 83% alike)
        - const PORT = 3000;
        + export const PORT = 3000;
    [f2ed0ffdd8] Re-anchor server (port)
      249ccb59c1 active     fresh      server (port): 3000

    1 answer given, 1 skipped, 0 left.
    --- stderr
    (1/2) Approve this draft [a,e,r,s,q,?]?
    (2/2) Approve this note for today's code [a,e,r,s,q,?]?
    ");
    let claim = &repo.json(&["list"])["claims"][0];
    assert_eq!((&claim["freshness"], &claim["evidence"][0]["start"]), (&"fresh".into(), &3.into()));
    assert_eq!(queue(&repo, &[]), ["draft 5000"]);
}

#[test]
fn editing_a_stale_claim_cites_the_changed_lines() {
    let repo = with_stale_port("const PORT = 4000;\n");
    assert!(review(&writing(&repo, "4000"), "e\n").stdout.contains("no longer state the note"));
    assert_eq!(repo.live(), ["server port 4000 active"]);
    assert_eq!(repo.json(&["list"])["claims"][0]["freshness"], "fresh");
}

#[test]
fn a_claim_that_cannot_be_anchored_says_why_and_is_asked_again() {
    let repo = with_stale_port("start();\n");
    insta::assert_snapshot!(review(&repo, "a\n"), @r"
    == Stale note
    249ccb59c1 server (port)
        3000
      active, stale; by Dev on 2026-01-01
      evidence: src/server.js:1 (the lines changed; nothing is alike)
        - const PORT = 3000;
    0 answers given, 0 skipped, 1 left.
    --- stderr
    (1/1) Approve this note for today's code [a,e,r,s,q,?]?
    error: nothing in src/server.js is like the cited lines
    hint: write the note again with `--file` for the right lines, or retract it
    (1/1) Approve this note for today's code [a,e,r,s,q,?]?
    ");
    std::fs::remove_file(repo.dir.join("src/server.js")).unwrap();
    insta::assert_snapshot!(review(&repo, "a\nr\n\n"), @r"
    == Stale note
    249ccb59c1 server (port)
        3000
      active, stale; by Dev on 2026-01-01
      evidence: src/server.js:1 (the file is gone)
        - const PORT = 3000;
    [d52773186b] Retract server (port)
      249ccb59c1 retracted  stale      server (port): 3000

    1 answer given, 0 skipped, 0 left.
    --- stderr
    (1/1) Approve this note for today's code [a,e,r,s,q,?]?
    error: the cited file src/server.js is gone
    hint: write the note again with `--file` for the right lines, or retract it
    (1/1) Approve this note for today's code [a,e,r,s,q,?]?
    Why (optional)?
    ");
    assert!(repo.live().is_empty());
    repo.learn(&["freeze", "is", "on", "--until", "2001-01-01"]);
    insta::assert_snapshot!(review(&repo, "a\n"), @r"
    == Stale note
    f11f8c006f freeze (is)
        on
      active, stale; by Dev on 2026-01-01
      expired after: 2001-01-01
    0 answers given, 0 skipped, 1 left.
    --- stderr
    (1/1) Approve this note for today's code [a,e,r,s,q,?]?
    error: note f11f8c006f is past its `--until` date
    hint: if it still holds, write it again with a new date: `git lore write freeze is OBJECT --until DATE`
    (1/1) Approve this note for today's code [a,e,r,s,q,?]?
    ");
    assert_eq!(queue(&repo, &[]), ["stale on"]);
}

#[test]
fn a_clash_between_agents_is_settled_with_one_value_or_both() {
    let both = ["server port 3000 active", "server port 8080 active"];
    for (answers, kept) in [("0\n3\n2\nadmin\n", &both[1..]), ("b\n\n", &both[..])] {
        let repo = Repo::project();
        repo.as_agent("builder").learn(&["server", "port", "3000", "--file", "src/server.js:1-1"]);
        repo.as_agent("tester").learn(&["server", "port", "8080", "--file", "src/server.js:2-2"]);
        assert_eq!(queue(&repo, &[]), ["conflict 3000|8080"]);
        repo.lore(&["promote", "builder"]).success();
        assert_eq!(queue(&repo, &["--agent", "tester"]), ["conflict 3000|8080"]);
        review(&repo, answers);
        repo.lore(&["promote", "--all"]).success();
        assert_eq!(repo.live(), kept);
        assert!(queue(&repo, &[]).is_empty());
    }
}

#[test]
fn a_contested_key_on_main_is_settled() {
    let repo = Repo::project();
    repo.lore(&["ontology", "set", "owner", "many"]).success();
    for team in ["api", "data", "web"] {
        repo.learn(&["server", "owner", team]);
    }
    repo.lore(&["ontology", "set", "owner", "one"]).success();
    assert_eq!(queue(&repo, &[]), ["conflict api|data|web"]);
    review(&repo, "1,3\n\n");
    let owners: Vec<String> =
        repo.live().into_iter().filter(|claim| claim.starts_with("server")).collect();
    assert_eq!(owners, ["server owner api active", "server owner web active"]);
}
