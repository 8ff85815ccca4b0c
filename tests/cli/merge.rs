//! The merge ladder, conflicts, and what a merge must carry along.

use crate::shorthand::{columns, words};
use crate::world::Repo;

const MAIN: &str = "refs/lore/main";
const PORT: &str = "port is 3000 --file src/server.js:1";
const ADMIN_PORT: &str = "port is 8080 --file src/server.js:2";

/// Alice's claim is on main, and Bob wrote his without seeing it.
fn rivals(ours: &str, theirs: &str) -> Repo {
    let repo = Repo::project();
    repo.typed("allow true").success();
    repo.as_agent("alice").teach(ours);
    repo.as_agent("bob").teach(theirs);
    repo.change("promote alice");
    repo
}

#[track_caller]
fn rungs_of_merging_bob(repo: &Repo) -> Vec<String> {
    columns(&repo.json(&["merge", "bob"])["decisions"], "rung")
}

fn change_port(repo: &Repo) {
    repo.write("src/server.js", repo.read("src/server.js").replace("3000", "4000"));
}

#[test]
fn agreement_needs_no_decision_and_merging_again_does_nothing() {
    let repo = rivals(PORT, PORT);
    assert!(rungs_of_merging_bob(&repo).is_empty());
    assert_eq!(repo.live(), ["port is 3000 active"]);
    assert!(repo.json(&["merge", "bob"])["commit"].is_null());
}

#[test]
fn a_recorded_resolve_outranks_freshness() {
    let repo = rivals(PORT, ADMIN_PORT);
    repo.typed("merge bob").exits(2);
    repo.change("resolve port is --take ours --reason public");
    change_port(&repo);
    repo.commit_all("Move the port");
    repo.typed("merge bob").success();
    assert_eq!(repo.live(), ["port is 3000 active"]);
}

#[test]
fn a_retraction_beats_an_edit() {
    let repo = Repo::project();
    let id = repo.teach("port is 1");
    repo.as_agent("bob").teach(ADMIN_PORT);
    repo.change(&format!("retract {id}"));
    assert_eq!(rungs_of_merging_bob(&repo), ["retraction"]);
    assert!(repo.live().is_empty());
}

#[test]
fn a_waiting_retraction_beats_no_edit() {
    let repo = Repo::project();
    let id = repo.teach("port is 1");
    repo.as_agent("bob").teach(ADMIN_PORT);
    repo.as_agent("alice").change(&format!("retract {id}"));
    repo.change("promote --all");
    assert_eq!(repo.live(), ["port is 8080 active"]);
}

#[test]
fn fresh_beats_stale_by_the_committed_code_whatever_the_tier() {
    let repo = rivals(&format!("{PORT} --test true"), ADMIN_PORT);
    change_port(&repo);
    assert_eq!(columns(&repo.json(&words("merge bob --dry-run"))["decisions"], "rung"), ["tier"]);
    repo.commit_all("Move the port");
    assert_eq!(rungs_of_merging_bob(&repo), ["freshness"]);
    assert_eq!(repo.live(), ["port is 8080 active"]);
}

#[test]
fn a_draft_stays_beside_a_stale_active_value() {
    let repo = rivals(PORT, "port is 4000");
    change_port(&repo);
    repo.commit_all("Move the port");
    assert!(rungs_of_merging_bob(&repo).is_empty());
    assert_eq!(repo.live(), ["port is 3000 active", "port is 4000 draft"]);
}

#[test]
fn the_stronger_tier_wins_from_either_side_and_blame_shows_it() {
    let tested = "port is 1 --test true";
    for repo in [rivals(tested, PORT), rivals(PORT, tested)] {
        assert_eq!(rungs_of_merging_bob(&repo), ["tier"]);
        assert_eq!(repo.live(), ["port is 1 active"]);
        let events = &repo.json(&["blame", "port"])["claims"][0]["events"];
        assert_eq!(columns(events, "kind rung"), ["observed null", "decided tier"]);
    }
}

#[test]
fn two_drafts_conflict() {
    let repo = rivals("port is 1", "port is 2");
    assert_eq!(
        columns(&repo.typed("merge bob --json").exits(2).json()["conflicts"], "subject"),
        ["port"]
    );
}

#[test]
fn a_conflict_shows_both_sides_and_a_command_that_settles_it() {
    let repo = rivals(PORT, ADMIN_PORT);
    let before = repo.all_refs();
    let stopped = repo.typed("promote bob").exits(2);
    insta::assert_snapshot!(stopped, @r"
    CONFLICT port (is)
      ours:   57e807d977 by agent alice on 2026-01-01; contested, T1 observed, fresh
          3000
        evidence: src/server.js:1
      theirs: d698d9d7a0 by agent bob on 2026-01-01; contested, T1 observed, fresh
          8080
        evidence: src/server.js:2
      To take theirs, run this. To keep ours, use --take 57e807d977; for both, --take both.
        git lore resolve port is --take d698d9d7a0 --reason 'why'
    --- stderr
    note: 1 conflict for a person to resolve; nothing was merged
    --- exit 2
    ");
    assert_eq!(repo.all_refs(), before);

    let transcript = stopped.to_string();
    let command =
        transcript[transcript.rfind("git lore resolve").unwrap()..].lines().next().unwrap();
    repo.run("sh", &["-c", command], "").success();
    repo.typed("promote bob").success();
    assert_eq!(repo.live(), ["port is 8080 active"]);
}

#[test]
fn resolve_takes_either_side_both_or_an_id() {
    for (take, kept) in [
        ("ours", &["3000"][..]),
        ("theirs", &["8080"]),
        ("both", &["3000", "8080"]),
        ("ID", &["8080"]),
    ] {
        let repo = rivals(PORT, ADMIN_PORT);
        let conflict = &repo.typed("merge bob --json").exits(2).json()["conflicts"][0];
        let take = take.replace("ID", &conflict["theirs"]["id"].as_str().unwrap()[..8]);
        repo.change(&format!("resolve port is --take {take} --reason checked"));
        repo.typed("merge bob").success();
        assert_eq!(repo.ask("list --state active", "object"), kept, "{take}");
        assert!(repo.typed("blame port").stdout.contains("checked"));
    }
}

#[test]
fn one_conflict_stops_every_promotion() {
    let repo = Repo::project();
    for (agent, claim) in [("alice", "api owner ops"), ("bob", PORT), ("carol", ADMIN_PORT)] {
        repo.as_agent(agent).teach(claim);
    }
    let before = repo.all_refs();
    repo.typed("promote --all").exits(2);
    assert_eq!(repo.all_refs(), before);
    repo.change("resolve port is --take theirs --reason checked");
    repo.change("promote --all");
    assert_eq!(repo.live(), ["api owner ops draft", "port is 8080 active"]);
}

#[test]
fn unknown_entries_fields_and_kinds_survive_writes_and_merges() {
    let repo = Repo::project();
    repo.teach("port is 1");
    repo.as_agent("bob").teach(PORT);
    let claim_path = repo.stored_path(MAIN, ".claim");
    let key = claim_path.split('.').next().unwrap();
    let known_event = repo.git(&["show", &format!("{MAIN}:{}", repo.stored_path(MAIN, ".event"))]);
    let mut planted = Vec::new();
    for (name, side) in [(MAIN, "ours"), ("refs/lore/agent/bob", "theirs")] {
        let event = |text: String| (format!("{key}.{}.event", blake3::hash(text.as_bytes())), text);
        let mut entries = vec![
            (format!("future/{side}"), "anything".to_owned()),
            (format!("{key}.{side}.vector"), "0.5".to_owned()),
            event(format!("kind = \"dreamed\"\nside = \"{side}\"\n")),
        ];
        entries.extend((name == MAIN).then(|| event(format!("mood = \"calm\"\n{known_event}\n"))));
        for (path, text) in entries {
            repo.commit_by_hand(name, &[(&path, Some(&text))]);
            planted.push((repo.git(&["rev-parse", &format!("{name}:{path}")]), path));
        }
    }
    repo.as_agent("bob").teach("api owner ops");
    repo.teach("port is 2");
    repo.change("promote bob");
    repo.teach("port is 3");
    for (blob, path) in planted {
        assert_eq!(repo.git(&["rev-parse", &format!("{MAIN}:{path}")]), blob, "{path}");
    }
    assert_eq!(repo.live(), ["api owner ops draft", "port is 3 active"]);
    repo.typed("fsck").success();
}
