//! `import --from`, and the JSON Lines archive.

use serde_json::{Value, json};

use crate::world::Repo;

const RULES: &str = "# Guide\n\n## Style\n\n- Use **pnpm**.\n- Keep functions\n  short.\n\n## Release\n\n1. Tag.\n2. Push.\n\n\
    ```sh\n# no heading\n```\n\n<!-- git-lore:begin -->\n## Memory\n\n- Exported.\n<!-- git-lore:end -->\n";
const INSTRUCTIONS: [&str; 3] = ["import", "--from", "instructions"];

fn token() -> String {
    format!("ghp_{}", "a1B2c3D4e5F6".repeat(3))
}

#[track_caller]
fn blamed(repo: &Repo, subject: &str) -> Value {
    repo.json(&["blame", subject])["claims"][0].clone()
}

fn archive(repo: &Repo) -> String {
    repo.lore(&["export", "--format", "jsonl", "--all-agents"]).success().stdout
}

#[track_caller]
fn assert_no_commit(repo: &Repo, args: &[&str]) {
    let before = repo.git(&["for-each-ref", "refs/lore"]);
    repo.lore(args).success();
    assert_eq!(repo.git(&["for-each-ref", "refs/lore"]), before);
}

#[test]
fn instructions_give_a_note_for_each_rule_or_section() {
    let repo = Repo::project();
    repo.write("AGENTS.md", RULES);
    repo.write("CLAUDE.md", "## Release\r\n\r\nAsk first.\r\n");
    repo.write(
        ".cursor/rules/ui.mdc",
        "---\ndescription: UI\nglobs: *.{ts,tsx}, ui/**\n---\n# Views\nNo classes.\n",
    );
    repo.with_env("GIT_AUTHOR_NAME", "Writer").commit_all("Add rules");
    repo.lore(&INSTRUCTIONS).success();
    assert_eq!(
        repo.live(),
        [
            "Release convention 1. Tag.\n2. Push.\n\n```sh\n# no heading\n``` active",
            "Release (CLAUDE.md) convention Ask first. active",
            "Style: Keep functions short convention Keep functions\nshort. active",
            "Style: Use pnpm convention Use **pnpm**. active",
            "Views convention No classes.\n\nApplies to `*.{ts,tsx}`, `ui/**`. active",
        ]
    );
    let event = &blamed(&repo, "Style: Use pnpm")["events"][0];
    assert!(event["author"].as_str().unwrap().starts_with("Writer"), "{event}");
    assert_eq!(event["reason"], "imported from instructions: AGENTS.md:5");
    assert_no_commit(&repo, &INSTRUCTIONS);

    repo.write("CLAUDE.md", "## Release\n\nAsk twice.\n");
    repo.lore(&INSTRUCTIONS).success();
    assert_eq!(repo.live()[1], "Release (CLAUDE.md) convention Ask twice. active");
    assert_eq!(repo.live().len(), 5);
}

#[test]
fn removed_notes_stay_removed_agents_make_drafts_and_credentials_stay_out() {
    let repo = Repo::project();
    repo.write("AGENTS.md", format!("## Deploy\n\nUse {}.\n\n## Tests\n\nRun them.\n", token()));
    let agent = repo.as_agent("scout");
    insta::assert_snapshot!(agent.lore(&INSTRUCTIONS), @r"
    [56ec062351] Import from instructions
      803aa7c6ad draft      fresh      Tests (convention): Run them.
    --- stderr
    note: read 1 file: AGENTS.md
    note: skipped AGENTS.md:3: the object holds what looks like a credential (a GitHub token)
    ");
    assert_eq!(agent.live(), ["Tests convention Run them. draft"]);
    assert_no_commit(&agent, &INSTRUCTIONS);
    assert!(repo.live().is_empty());

    let imported = repo.json(&INSTRUCTIONS);
    repo.lore(&["retract", imported["claims"][0]["id"].as_str().unwrap()]).success();
    insta::assert_snapshot!(repo.lore(&INSTRUCTIONS), @r"
    Nothing changed.
    --- stderr
    note: read 1 file: AGENTS.md
    note: skipped AGENTS.md:3: the object holds what looks like a credential (a GitHub token)
    note: skipped AGENTS.md:7: it was removed from memory, and stays so
    ");
    assert!(repo.live().is_empty());
    assert!(!archive(&repo).contains(&token()));
}

#[test]
fn agent_lore_keeps_sessions_talk_and_links_but_no_host() {
    let repo = Repo::project();
    let base = repo
        .world
        .repo("home/.local/share/agent-lore/kb")
        .with_env("GIT_AUTHOR_EMAIL", "dev@buildhost");
    let commit = |project: &str| {
        base.commit_all(&format!(
            "Write\n\nLore-Session: calm-owl\nLore-Client: codex\nLore-Project: {project}"
        ));
    };
    base.write("README.md", "# Stub\n\nPages go here.\n");
    base.write("sessions/calm-owl.md", "---\nhostname: buildhost\n---\n");
    base.write("db/pool.md", "# Pool size\n\nTen at most; see [[db/locks]].\n");
    base.write("db/locks.md", "# Locks\n\nTake them in order.\n");
    base.write(
        "db/pool.talk.md",
        "# Talk\n\n## 2025-03-01T10:00:00.000Z — [[sessions/shy-fox]]\n\nStill true.\n",
    );
    commit(repo.dir.to_str().unwrap());
    base.write("other.md", "# Other\n\nNot ours.\n");
    commit("/srv/elsewhere");

    let import = ["import", "--from", "agent-lore"];
    insta::assert_snapshot!(repo.lore(&import), @r"
    [5f07f7abf6] Import from agent-lore
      5446271ca0 active     unanchored Locks (note): Take them in order.
      d78815304f active     unanchored Pool size (note): Ten at most; see [[Locks]].
    --- stderr
    note: skipped other.md: it was written in another project; name it to import it
    note: left out sessions/, whose pages hold host names and command lines
    ");
    assert_eq!(
        repo.live(),
        [
            "Locks note Take them in order. active",
            "Pool size note Ten at most; see [[Locks]]. active"
        ]
    );
    let events = &blamed(&repo, "Pool size")["events"];
    assert_eq!(events[0]["session"], "calm-owl");
    assert_eq!(
        [&events[1]["kind"], &events[1]["session"], &events[1]["reason"]],
        ["commented", "shy-fox", "Still true."]
    );
    assert!(!archive(&repo).contains("buildhost"));
    assert_no_commit(&repo, &import);

    repo.lore(&[&import[..], &[base.dir.join("other.md").to_str().unwrap()]].concat()).success();
    assert_eq!(repo.live().len(), 3);
}

#[test]
fn a_lore_store_keeps_evidence_status_and_witnesses() {
    let repo = Repo::project();
    let store = repo.world.dir("home/.lore/repos/local/project");
    let import = ["import", "--from", "lore-store"];
    insta::assert_snapshot!(repo.lore(&import), @r"
    --- stderr
    error: $WORLD/home/.lore/repos/local/project has no _manifest.json with format_version 2
    hint: name the store's directory, the one that holds conventions/ and gotchas/
    --- exit 1
    ");
    store.write("_manifest.json", r#"{"format_version": 2}"#);
    let port = |status: &str| {
        let footer = format!(
            r#"learned: 2025-02-03 | disputes: [{{"note": "a | b"}}] | scale: subsystem | status: {status}"#
        );
        store.write(
            "gotchas/port.md",
            format!("# Fixed Port\nSee [[knowledge:gotchas/idea#top]].\n<!-- {footer} -->\n"),
        );
    };
    port("current");
    store.write("gotchas/port-superseded-2025-01-01.md", "# Fixed Port\nIt is 80.\n");
    store.write(
        "gotchas/idea.md",
        "# Idea\nMaybe.\n<!-- learned: 2025-02-04 | kind: hypothesis -->\n",
    );
    let claim = json!({"claim_id": "c1", "file": "src/server.js", "line_range": "1-1",
        "exact_snippet": "const PORT = 3000;", "falsifier": "PORT is read from outside"});
    store.write("_work/ports/task-claims.jsonl", claim.to_string());
    store.write(
        "_work/ports/promoted-commons.jsonl",
        r#"{"claim_id": "c1", "entry_path": "gotchas/port.md"}"#,
    );
    let row = |event: &str, source: &str, payload: Value| json!({"event": event, "event_id": source, "entry_path": "gotchas/port.md", "source": source, "payload": payload});
    let held = row("trust-confirmation", "lead", json!({"verdict": "held"}));
    let contradicted =
        row("consumption-verification", "worker", json!({"disposition": "contradicted"}));
    store.write("_trust/trust-events.jsonl", format!("{held}\n{contradicted}\n{{torn"));

    insta::assert_snapshot!(repo.lore(&import), @r"
    [4c3865564a] Import from lore-store
      6e6bcc84b3 draft      unanchored Idea (gotcha): Maybe.
      065109699b superseded unanchored Fixed Port (gotcha): It is 80.
      8b015f18dc active     fresh      Fixed Port (gotcha): See [[Idea]].
    --- stderr
    note: skipped _trust/trust-events.jsonl:3: it is not a JSON object
    ");
    assert_eq!(repo.live(), ["Fixed Port gotcha See [[Idea]]. active", "Idea gotcha Maybe. draft"]);
    let note = &repo.json(&["list"])["claims"][0];
    assert_eq!(
        [&note["scale"], &note["falsifier"], &note["freshness"]],
        ["subsystem", "PORT is read from outside", "fresh"]
    );
    assert_eq!(note["trust"], -0.5 / 1.5);
    assert_eq!(repo.json(&["list", "--state", "superseded"])["claims"][0]["object"], "It is 80.");
    let history = repo.json(&["blame", "Fixed Port"]).to_string();
    assert!(history.contains("a | b") && history.contains("2025-02-03"), "{history}");
    assert_no_commit(&repo, &import);

    port("retired");
    repo.lore(&import).success();
    assert_eq!(repo.live(), ["Idea gotcha Maybe. draft"]);
    assert_no_commit(&repo, &import);
    repo.lore(&["fsck"]).success();
}

/// A merge, a retraction, a tombstone, an unknown binary entry and an unpromoted agent.
fn eventful() -> Repo {
    let repo = Repo::project();
    let leaked = repo.learn(&["vault", "phrase", "open sesame"]);
    repo.lore(&["purge", &leaked, "--yes"]).success();
    repo.as_agent("scout").learn(&["server", "port", "3000", "--file", "src/server.js:1-1"]);
    let old = repo.learn(&["db", "engine", "mysql"]);
    repo.lore(&["promote", "scout"]).success();
    repo.lore(&["retract", &old]).success();
    let blob = repo.run("git", &["hash-object", "-w", "--stdin"], [0xff, 0, 1]).success().stdout;
    let listing = format!(
        "{}\n100755 blob {}\tlater\n",
        repo.git(&["ls-tree", "refs/lore/main"]),
        blob.trim()
    );
    let tree = repo.run("git", &["mktree"], listing).success().stdout;
    let commit = repo.git(&[
        "commit-tree",
        tree.trim(),
        "-p",
        "refs/lore/main",
        "-m",
        "From a later version",
    ]);
    repo.git(&["update-ref", "refs/lore/main", &commit]);
    repo.as_agent("helper").learn(&["cache", "kind", "lru"]);
    repo
}

#[test]
fn an_archive_goes_through_sha256_and_comes_back_as_the_same_commits() {
    let repo = eventful();
    let wide = repo.world.dir("wide");
    wide.git(&["init", "-q", "--object-format=sha256"]);
    wide.write("all.jsonl", archive(&repo));
    assert_no_commit(&wide, &["import", "all.jsonl", "--dry-run"]);
    wide.lore(&["import", "all.jsonl"]).success();
    assert_eq!(wide.as_agent("helper").live(), ["cache kind lru draft", "server port 3000 active"]);
    wide.git(&["fsck", "--strict"]);
    wide.lore(&["fsck"]).success();
    assert_no_commit(&wide, &["import", "all.jsonl"]);

    let back = repo.world.repo("back");
    wide.lore(&["export", "--format", "jsonl", "--all-agents", "--out", "../back/dump"]).success();
    back.lore(&["import", "--from", "jsonl", "dump"]).success();
    assert_eq!(back.git(&["for-each-ref", "refs/lore"]), repo.git(&["for-each-ref", "refs/lore"]));
    assert!(!repo.lore(&["export", "--format", "jsonl"]).success().stdout.contains("lru"));
}

#[test]
fn an_archive_merges_with_memory_that_is_there() {
    let repo = Repo::project();
    repo.learn(&["db", "engine", "mysql"]);
    let other = repo.world.repo("other");
    other.learn(&["db", "engine", "sqlite"]);
    other.write("all.jsonl", archive(&repo));
    assert!(
        other
            .as_agent("scout")
            .lore(&["import", "all.jsonl"])
            .exits(1)
            .stderr
            .contains("is for people")
    );
    other.lore(&["import", "all.jsonl"]).exits(2);
    assert_eq!(other.live(), ["db engine mysql contested", "db engine sqlite contested"]);
    assert_no_commit(&other, &["import", "all.jsonl"]);
}

#[test]
fn a_damaged_archive_changes_nothing() {
    let repo = Repo::project();
    repo.learn(&["db", "engine", "mysql"]);
    let sound = archive(&repo);
    let other = repo.world.repo("other");
    for (text, cause) in [
        (sound.replace("mysql", "oracle"), "does not match its id"),
        (sound[..sound.trim_end().rfind('\n').unwrap()].to_owned(), "cut short"),
        (sound.replace("refs/lore/main", "refs/heads/main"), "neither main nor an agent's"),
        (
            sound.replace(r#""path":"format""#, r#""path":"../format""#),
            "path that git cannot store",
        ),
        (sound.replace("Start the memory", &token()), "credential"),
        (sound.replace(r#""version":1"#, r#""version":2"#), "upgrade"),
        (r#"{"subject": "a"}"#.to_owned(), "write --batch"),
    ] {
        other.write("bad.jsonl", text);
        let output = other.lore(&["import", "bad.jsonl"]).exits(1);
        assert!(output.stderr.contains(cause), "{output}");
        assert_eq!(other.git(&["for-each-ref"]), "");
    }
}

#[test]
fn a_signature_travels_where_the_commit_keeps_its_id() {
    let repo = Repo::project();
    repo.run("ssh-keygen", &["-q", "-t", "ed25519", "-N", "", "-f", "key"], "").success();
    let key = repo.dir.join("key");
    for (name, value) in [
        ("gpg.format", "ssh"),
        ("user.signingKey", key.to_str().unwrap()),
        ("commit.gpgSign", "true"),
    ] {
        repo.git(&["config", name, value]);
    }
    repo.learn(&["db", "engine", "mysql"]);
    let (same, wide) = (repo.world.repo("same"), repo.world.dir("wide"));
    wide.git(&["init", "-q", "--object-format=sha256"]);
    repo.write("all.jsonl", archive(&repo));
    same.lore(&["import", "../project/all.jsonl"]).success();
    assert_eq!(
        same.git(&["rev-parse", "refs/lore/main"]),
        repo.git(&["rev-parse", "refs/lore/main"])
    );
    let output = wide.lore(&["import", "../project/all.jsonl"]).success();
    assert!(output.stderr.contains("1 commit came without the signature"), "{output}");
}

#[test]
fn every_harnesses_rules_come_once_with_their_scope_and_what_they_take_in() {
    let repo = Repo::project();
    repo.write("AGENTS.md", "- Shared rule.\n");
    repo.write("GEMINI.md", "- Shared rule.\n");
    repo.write("CLAUDE.md", "@docs/style.md\n@../home/secret.md\n");
    repo.write("docs/style.md", "- Style rule.\n\n@../CLAUDE.md\n");
    repo.write("CLAUDE.local.md", "- Mine.\n");
    let scoped =
        "---\n# For scripts\napplyTo: \"**/*.{js,ts}\"\nexclude-agent: x\n---\n- Script rule.\n";
    repo.write(".github/instructions/a.instructions.md", scoped);
    let output = repo.lore(&INSTRUCTIONS).success();
    output
        .notes("read 5 files")
        .notes("passed over CLAUDE.local.md")
        .notes("passed over ../home/secret.md");
    let scripts = "Script rule.\n\nApplies to `**/*.{js,ts}`.";
    assert_eq!(repo.ask("list", "object"), [scripts, "Shared rule.", "Style rule."]);
    repo.typed(&format!("show {}", repo.ask("list", "id")[0])).says("applies to: **/*.js");
    assert_no_commit(&repo, &INSTRUCTIONS);
}

#[test]
fn auto_memory_gives_a_note_for_each_topic_and_keeps_the_users_own() {
    let repo = Repo::project();
    let project = repo.dir.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let write =
        |name, text| repo.home().write(&format!(".claude/projects/{project}/memory/{name}"), text);
    write("MEMORY.md", "- [Ports](ports.md) - test ports\n");
    write(
        "ports.md",
        "---\nname: Ports\ndescription: flaky runs\ntype: feedback\n---\nOne at a time.\n",
    );
    write("me.md", "---\nname: Me\ntype: user\n---\nNew to Rust.\n");
    repo.typed("import --from auto-memory").success().notes("passed over me.md");
    assert_eq!(repo.live(), ["Ports convention One at a time. active"]);
    assert_eq!(repo.finds("flaky"), ["Ports"]);
}

#[test]
fn a_claim_database_gives_what_its_main_has_and_the_rest_as_drafts() {
    let repo = Repo::project();
    repo.write(".lore/lore.db", "");
    repo.refuses(&["import", "--from", "claims-db"], "no such table");
    let tables = r#"
        CREATE TABLE claim (id, subject_id, predicate, object_json, tx_from, author, state);
        CREATE TABLE evidence (claim_id, kind, ref);
        CREATE TABLE memory_commit (id, parent_id, merge_parent_id);
        CREATE TABLE commit_entry (commit_id, claim_id);
        CREATE TABLE ref (name, commit_id);
        INSERT INTO claim VALUES ('a', 'server', 'port', '3000', '2026-01-01T00:00Z', 'agent:codex/s1', 'active'),
            ('b', 'db', 'kind', '"pg"', '2026-01-02', 'human:ann', 'active'),
            ('c', 'old', 'kind', '"x"', '2026-01-03', 'human:ann', 'retracted');
        INSERT INTO evidence VALUES ('a', 'file', 'src/server.js#L1');
        INSERT INTO memory_commit VALUES (1, NULL, NULL), (2, 1, NULL), (3, 2, NULL);
        INSERT INTO commit_entry VALUES (1, 'a'), (3, 'b');
        INSERT INTO ref VALUES ('main', 2);"#;
    rusqlite::Connection::open(repo.dir.join(".lore/lore.db"))
        .unwrap()
        .execute_batch(tables)
        .unwrap();
    repo.typed("import --from claims-db").success().notes("1 retracted claim");
    assert_eq!(repo.live(), ["db kind pg draft", "server port 3000 active"]);
    assert_eq!(blamed(&repo, "server")["events"][0]["agent"], "codex");
}

#[test]
fn a_folder_of_notes_is_imported_without_its_index() {
    let repo = Repo::project();
    repo.write("memory-bank/patterns.md", "# Jobs\n\nEach is safe to run twice.\n");
    repo.write("memory-bank/README.md", "# About\n\nRead these files first.\n");
    repo.write("memory-bank/all.md", "# All\n\n- [Patterns](patterns.md): how jobs run\n");
    repo.typed("import --from instructions memory-bank").success().notes("all.md: it is an index");
    assert_eq!(repo.ask("list", "subject object"), ["Jobs Each is safe to run twice."]);
}
