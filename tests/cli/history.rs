//! Looking back, and undoing: blame, log, diff and revert.

use crate::shorthand::{columns, words};
use crate::world::Repo;

/// A person's value, which a promoted agent has replaced.
fn replaced_port() -> Repo {
    let repo = Repo::project();
    repo.teach("port is 80");
    repo.as_agent("alice").teach("port is 3000 --file src/server.js:1");
    repo.change("promote alice");
    repo
}

#[test]
fn blame_tells_who_taught_what_and_gives_the_commit_to_revert() {
    let repo = replaced_port();
    insta::assert_snapshot!(repo.typed("blame port"), @r"
    57e807d977 port (is)
        3000
      active, T1 observed, fresh
      evidence: src/server.js:1
      commit 3a6454ffb9 2026-01-01 observed by agent alice for Dev as T1, from src/server.js:1, on branch main at 1937671147

    d772c063f3 port (is)
        80
      superseded, T2 approved, unanchored
      commit 732ec9c6c6 2026-01-01 observed by Dev as T2, on branch main at 1937671147
      commit 3a6454ffb9 2026-01-01 superseded by agent alice for Dev with 57e807d977
    ");
    let id = &repo.ask("list", "id")[0];
    for target in [&id[..8], "src/server.js", "src"] {
        assert_eq!(
            repo.ask(&format!("blame {target}"), "object freshness"),
            ["3000 fresh"],
            "{target}"
        );
    }
    let events = &repo.json(&["blame", id])["claims"][0]["events"];
    assert_eq!(columns(events, "kind session branch"), ["observed alice main"]);
    repo.change(&format!("revert {}", columns(events, "commit")[0]));
    assert_eq!(repo.live(), ["port is 80 active"]);
}

#[test]
fn log_draws_merges_and_picks_out_a_session() {
    let repo = replaced_port();
    let unpromoted =
        repo.as_agent("bob").with_env("CODEX_THREAD_ID", "run-1").change("write api owner ops");
    insta::assert_snapshot!(repo.typed("log --graph"), @r"
    *   35e899ce0e (main) 2026-01-01 Dev: Promote agent alice
    |\
    | * 3a6454ffb9 (agent/alice) 2026-01-01 agent alice: Write port (is)
    |/
    * 732ec9c6c6 2026-01-01 Dev: Write port (is)
    * 09a890a18e 2026-01-01 Dev: Start the memory
    ");
    let logged = |line: &str, fields: &str| columns(&repo.json(&words(line))["commits"], fields);
    assert_eq!(logged("log", "commit").join("\n"), repo.git(&["rev-list", "refs/lore/main"]));
    assert_eq!(
        logged("log --session run-1", "commit agent client"),
        [format!("{unpromoted} bob codex")]
    );
    assert!(repo.git(&["log", "-p", "refs/lore/main"]).contains("+object = \"3000\""));
}

#[test]
fn diff_shows_what_came_and_went() {
    let repo = replaced_port();
    repo.as_agent("bob").teach("api owner ops");
    for (range, expected) in [
        ("main~1..main", &["removed 80", "added 3000"][..]),
        ("main..main~1", &["removed 3000", "added 80"]),
        ("main..bob", &["added ops"]),
        ("main..main", &[]),
    ] {
        assert_eq!(repo.ask(&format!("diff {range}"), "change object"), expected, "{range}");
    }
}

#[test]
fn reads_go_back_by_revision_or_by_date() {
    let repo = Repo::project();
    for (port, date) in [("1", "2026-02-01T12:00:00Z"), ("2", "2026-03-01T12:00:00Z")] {
        let then = repo.with_env("GIT_AUTHOR_DATE", date).with_env("GIT_COMMITTER_DATE", date);
        then.teach(&format!("port is {port}"));
    }
    for read in ["list", "search port", "blame port"] {
        for scope in ["--rev main~1", "--as-of 2026-02-15"] {
            assert_eq!(
                repo.ask(&format!("{read} {scope}"), "object state"),
                ["1 active"],
                "{read} {scope}"
            );
        }
    }
    assert_eq!(repo.ask("list --as-of 2026-03-02", "object"), ["2"]);
    assert!(repo.ask("list --as-of 2026-01-15", "object").is_empty());
}

#[test]
fn a_commit_reverts_and_so_does_its_revert() {
    let repo = Repo::project();
    repo.teach("port is 1");
    let mut last = repo.change("write port is 2");
    repo.teach("api owner ops");
    for port in [1, 2, 1] {
        last = repo.change(&format!("revert {last}"));
        assert_eq!(
            repo.live(),
            ["api owner ops active".to_owned(), format!("port is {port} active")]
        );
    }
}

#[test]
fn merging_what_was_reverted_names_the_revert_to_undo() {
    let repo = replaced_port();
    let revert = repo.change("revert main");
    let again = repo.typed("promote alice").success();
    assert!(again.stderr.contains(&format!("git lore revert {revert}")), "{again}");
    assert_eq!(repo.live(), ["port is 80 active"]);
    repo.change(&format!("revert {revert}"));
    assert_eq!(repo.live(), ["port is 3000 active"]);
}

#[test]
fn a_session_is_undone_on_main_and_on_its_ref_and_other_sessions_stay() {
    let repo = Repo::project();
    let session = |id: &str| repo.as_agent("alice").with_env("CODEX_THREAD_ID", id);
    repo.teach("port is 80");
    session("good").teach("api owner ops");
    session("bad").teach("port is 3000 --file src/server.js:1");
    repo.change("promote alice");
    session("bad").teach("db is mongo");
    session("good").refuses(&words("revert --session bad"), "only its own work");
    repo.refuses(&words("revert --session alice"), "bad, good");

    repo.change("revert --session bad");
    for reader in [&repo, &session("good")] {
        assert_eq!(reader.live(), ["api owner ops draft", "port is 80 active"]);
    }
    assert!(repo.json(&words("revert --session bad"))["commit"].is_null());
}
