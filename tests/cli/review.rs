//! `git lore review`, with its answers piped in.

use crate::world::{Output, Repo};

fn review(repo: &Repo, answers: &str) -> Output {
    repo.run("git-lore", &["review"], answers).success()
}

/// The queue as `kind object|object`.
fn queue(repo: &Repo, options: &[&str]) -> Vec<String> {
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

fn writing(repo: &Repo, text: &str) -> Repo {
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
    let output = review(&repo, "what\na\na\nr\na guess\ns\nr\n");
    for shown in [
        "by agent builder on 2026-01-01",
        "| listen(PORT);",
        "? - print",
        "3 answers given, 1 skipped, 1 left",
    ] {
        assert!(output.stdout.contains(shown), "{shown}: {output}");
    }
    assert_eq!(repo.live(), ["a is one active", "b is two active"]);
    assert_eq!(queue(&repo, &[]), ["draft four", "draft five"]);
    assert!(agent.lore(&["write", "c", "is", "three"]).exits(1).stderr.contains("a guess"));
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
        review(&repo, "a\nr\n").stdout.contains("asked by agent builder on 2026-01-01: outdated")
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
    let output = review(&repo.in_dir("src"), "s\na\n");
    assert!(
        output.stdout.contains("    - const PORT = 3000;\n    + export const PORT = 3000;\n"),
        "{output}"
    );
    assert!(!output.stdout.contains("no longer state"), "{output}");
    let claim = &repo.json(&["list"])["claims"][0];
    assert_eq!((&claim["freshness"], &claim["evidence"][0]["start"]), (&"fresh".into(), &3.into()));
    assert_eq!(queue(&repo, &[]), ["draft 5000"]);
}

#[test]
fn editing_a_stale_claim_cites_the_changed_lines() {
    let repo = with_stale_port("const PORT = 4000;\n");
    assert!(review(&writing(&repo, "4000"), "e\n").stdout.contains("no longer state the claim"));
    assert_eq!(repo.live(), ["server port 4000 active"]);
    assert_eq!(repo.json(&["list"])["claims"][0]["freshness"], "fresh");
}

#[test]
fn a_claim_that_cannot_be_anchored_says_why_and_is_asked_again() {
    let repo = with_stale_port("start();\n");
    assert!(
        review(&repo, "a\n").stderr.contains("nothing in src/server.js is like the cited lines")
    );
    std::fs::remove_file(repo.dir.join("src/server.js")).unwrap();
    assert!(review(&repo, "a\nr\n\n").stderr.contains("src/server.js is gone"));
    assert!(repo.live().is_empty());
    repo.learn(&["freeze", "is", "on", "--until", "2001-01-01"]);
    assert!(review(&repo, "a\n").stderr.contains("write it again with a new date"));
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
