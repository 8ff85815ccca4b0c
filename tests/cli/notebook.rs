//! Links, renames, sections, discussions, the read log and work items.

use serde_json::{Value, json};

use crate::world::Repo;

fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[field].as_str().unwrap_or("-").to_owned())
        .collect()
}

fn first_id(change: &Value) -> String {
    each(&change["claims"], "id").remove(0)
}

fn session(repo: &Repo, id: &str) -> Repo {
    repo.with_env("CODEX_THREAD_ID", id)
}

#[test]
fn a_write_reports_dangling_links_and_near_duplicates_and_goes_through() {
    let repo = Repo::project();
    let first = repo.learn(&[
        "Tests hang without a pool limit",
        "gotcha",
        "Set the pool limit before running tests.",
    ]);
    let text =
        "See [[Tests hang without a pool limit#Why|this]] and [[Deploys]], but not `[[code]]`.";
    let linked = repo.json(&["write", "Release steps", "pattern", text]);
    assert_eq!(linked["dangling_links"], json!(["Deploys"]));
    assert!(linked.get("near_duplicates").is_none());
    let again = repo.json(&[
        "write",
        "Tests hang with no pool limit",
        "gotcha",
        "Set the pool limit before tests run.",
    ]);
    assert_eq!(each(&again["near_duplicates"], "id"), [first]);
    assert_eq!(repo.live().len(), 3);

    assert_eq!(each(&repo.json(&["wanted"])["links"], "target"), ["Deploys"]);
    repo.learn(&["Deploys", "pattern", "By tag."]);
    assert_eq!(repo.json(&["wanted"])["links"], json!([]));
}

#[test]
fn a_rename_carries_history_evidence_talk_links_and_the_marker() {
    let repo = Repo::project();
    let old = repo.learn(&["server", "port", "3000", "--file", "src/server.js:1-1"]);
    repo.learn(&[
        "Ports",
        "gotcha",
        "See [[server]], [[server|it]], [[servers]] and `[[server]]`.",
    ]);
    repo.lore(&["talk", &old, "Why not 80?"]).success();
    let markers = || -> Vec<String> {
        let file = repo.lore(&["export", "--out", "-"]).success().stdout;
        let mut found: Vec<String> =
            file.split("<!-- lore:").skip(1).map(|rest| rest[..36].to_owned()).collect();
        found.sort();
        found
    };
    let (before, markers_before) = (repo.git(&["rev-parse", "refs/lore/main"]), markers());
    assert_eq!(markers_before.len(), 2);

    let renamed = repo.json(&["rename", &old, "web"]);
    let new = first_id(&renamed);
    assert_eq!(repo.git(&["rev-parse", "refs/lore/main^"]), before);
    assert_eq!(
        repo.live(),
        [
            "Ports gotcha See [[web]], [[web|it]], [[servers]] and `[[server]]`. active",
            "web port 3000 active"
        ]
    );
    assert_eq!(
        (&renamed["claims"][0]["tier"], &renamed["claims"][0]["freshness"]),
        (&json!(1), &json!("fresh"))
    );
    assert_eq!(markers(), markers_before);
    let by_marker = format!(
        "[[{}]] [[{}]] [[00000000-0000-0000-0000-000000000000]]",
        markers_before[0], markers_before[1]
    );
    let written = repo.json(&["write", "Index", "pattern", &by_marker, "--dry-run"]);
    assert_eq!(written["dangling_links"], json!(["00000000-0000-0000-0000-000000000000"]));
    let events = &repo.json(&["blame", &new])["claims"][0]["events"];
    assert_eq!(each(events, "kind"), ["observed", "commented", "superseded", "observed"]);
    assert_eq!(each(events, "former_subject"), ["server", "server", "server", "-"]);

    repo.lore(&["revert", renamed["commit"].as_str().unwrap()]).success();
    assert!(
        repo.live()[0].contains("See [[server]],") && repo.live()[1] == "server port 3000 active"
    );
    repo.lore(&["rename", &old, "web"]).success();
    let edited = first_id(&repo.json(&["supersede", &new, "3001"]));
    repo.lore(&["talk", &edited, "It needs no root."]).success();
    for id in [&old, &edited] {
        assert_eq!(
            each(&repo.json(&["talk", id])["comments"], "text"),
            ["Why not 80?", "It needs no root."]
        );
    }
    repo.lore(&["fsck"]).success();
}

#[test]
fn a_new_note_under_a_former_title_does_not_take_the_marker() {
    let repo = Repo::project();
    let old = repo.learn(&["C", "gotcha", "Moved"]);
    repo.lore(&["rename", &old, "D"]).success();
    let export = || repo.lore(&["export", "--out", "-"]).success().stdout;
    let before = export();
    repo.learn(&["C", "gotcha", "New"]);
    assert!(
        export().contains(before[before.find("<!-- lore:").unwrap()..].trim_end()),
        "{}",
        export()
    );
}

#[test]
fn an_agents_rename_of_a_persons_note_waits_and_the_named_command_completes_it() {
    let repo = Repo::project();
    let old = repo.learn(&["Old", "gotcha", "Text"]);
    repo.learn(&["Other", "gotcha", "[[Old]]"]);
    let agent = repo.as_agent("bot");
    assert!(
        agent
            .lore(&["rename", &old, "Other"])
            .exits(1)
            .stderr
            .contains("has that title and category")
    );
    let notice = agent.lore(&["rename", &old, "New"]).success().stderr;
    assert!(
        agent
            .live()
            .starts_with(&["New gotcha Text draft".into(), "Old gotcha Text active".into()])
    );
    let command: Vec<&str> = notice.split('`').nth(1).unwrap().split(' ').skip(2).collect();
    repo.lore(&command).success();
    assert_eq!(repo.live(), ["New gotcha Text active", "Other gotcha [[New]] active"]);
}

#[test]
fn a_long_note_is_read_and_edited_by_section() {
    let repo = Repo::project();
    let filler = "filler ".repeat(700);
    let text = format!(
        "Intro\n\n## Build\n\n{filler}end\n\n```\n# no heading\n```\n\n## Ship\n\nBy hand.\n\n## Undo\n\nRevert."
    );
    let id = repo.learn(&["Releases", "pattern", &text]);
    insta::assert_snapshot!(repo.lore(&["show", &id]), @r"
    2990dd5057 Releases (pattern)
        Intro
        Contents:
            1 Build (4925 characters)
            2 Ship (8 characters)
            3 Undo (7 characters)
      active, T2 approved, unanchored
    --- stderr
    note: read one part with `git lore show 2990dd5057 --section NAME`, or all with `--full`
    ");
    assert!(repo.lore(&["show", &id, "--full"]).stdout.contains("filler"));
    assert_eq!(repo.json(&["show", &id])["claims"][0]["object"], text);
    assert_eq!(repo.lore(&["show", &id, "--section", "ship"]).stdout, "By hand.\n");
    insta::assert_snapshot!(repo.lore(&["show", &id, "--section", "no heading"]), @r"
    --- stderr
    error: the note has no section `no heading`
    hint: give a name or a number: 1 Build, 2 Ship, 3 Undo
    --- exit 1
    ");

    let edited = repo.json(&["edit", &id, "--section", "Ship", "By tag."]);
    assert_eq!(edited["claims"][0]["object"], text.replace("By hand.", "By tag."));
    insta::assert_snapshot!(repo.lore(&["edit", &id, "--section", "Undo", "Pray."]), @r"
    --- stderr
    error: note 2990dd5057 is superseded, so nothing was changed
    hint: read the text that stands now with `git lore show 3c6738bb9e`
    --- exit 1
    ");
    assert_eq!(repo.git(&["rev-parse", "refs/lore/main"]), edited["commit"]);

    let (agent, id) = (repo.as_agent("bot"), first_id(&edited));
    let draft = first_id(&agent.json(&["edit", &id, "--section", "1", "Make."]));
    let refusal = agent.lore(&["edit", &id, "--section", "Undo", "Pray."]).to_string();
    insta::assert_snapshot!(refusal.replace(&draft[..10], "[DRAFT]"), @r"
    --- stderr
    error: note 3c6738bb9e has a newer draft, so nothing was changed
    hint: read it with `git lore show [DRAFT]`, and edit that
    --- exit 1
    ");
    let both = agent.json(&["edit", &draft, "--section", "Undo", "Pray."]);
    assert_eq!(
        both["claims"][0]["object"],
        "Intro\n\n## Build\n\nMake.\n\n## Ship\n\nBy tag.\n\n## Undo\n\nPray."
    );
}

#[test]
fn comments_are_signed_merge_and_hold_no_credential() {
    let repo = Repo::project();
    let id = repo.learn(&["Old", "gotcha", "Text"]);
    session(&repo, "t-1").lore(&["talk", &id, "Still true?"]).success();
    repo.lore(&["talk", &id, "Checked."]).success();
    repo.lore(&["talk", &id, &format!("ghp_{}", "aB3dE6gH9".repeat(4))]).exits(1);
    repo.lore(&["promote", "codex"]).success();
    let comments = &repo.json(&["talk", &id])["comments"];
    assert_eq!(each(comments, "text"), ["Still true?", "Checked."]);
    assert_eq!(each(comments, "session"), ["t-1", "-"]);
    assert_eq!(repo.live(), ["Old gotcha Text active"]);

    let draft = repo.as_agent("bot").learn(&["Unpromoted", "gotcha", "Text"]);
    let main = repo.git(&["rev-parse", "refs/lore/main"]);
    repo.lore(&["talk", &draft, "Source?", "--agent", "bot"]).success();
    assert_eq!(repo.git(&["rev-parse", "refs/lore/main"]), main);
    assert_eq!(
        each(&repo.as_agent("bot").json(&["talk", &draft])["comments"], "text"),
        ["Source?"]
    );
}

#[test]
fn reads_are_logged_outside_refs_until_switched_off() {
    let repo = Repo::project();
    let (read, unread) =
        (repo.learn(&["Read", "gotcha", "One"]), repo.learn(&["Unread", "gotcha", "Two"]));
    let refs = repo.git(&["for-each-ref"]);
    repo.lore(&["show", &read]).success();
    repo.git(&["config", "lore.logReads", "false"]);
    repo.lore(&["show", &unread]).success();
    let stats = repo.json(&["stats"]);
    assert_eq!(
        (each(&stats["most_read"], "id"), each(&stats["never_read"], "id")),
        (vec![read], vec![unread])
    );
    assert_eq!(repo.git(&["for-each-ref"]), refs);
}

#[test]
fn a_search_is_wanted_until_it_finds_something() {
    let repo = Repo::project();
    for query in ["kafka", "Kafka", &format!("ghp_{}", "aB3dE6gH9".repeat(4))] {
        repo.lore(&["search", query]).success();
    }
    let searches = &repo.json(&["wanted"])["searches"];
    assert_eq!(
        (each(searches, "query"), &searches[0]["count"]),
        (vec!["kafka".to_owned()], &json!(2))
    );
    assert!(!repo.read(".git/lore/reads.jsonl").contains("ghp_"));
    repo.learn(&["Kafka", "decision", "Not used."]);
    assert_eq!(repo.json(&["wanted"])["searches"], json!([]));
}

#[test]
fn digest_and_blame_name_the_session() {
    let repo = Repo::project();
    let on = |day: &str, id: &str| {
        session(&repo, id).with_env("GIT_AUTHOR_DATE", &format!("{day} 10:00:00 +0000"))
    };
    on("2025-03-01", "early").learn(&["Early", "gotcha", "Text"]);
    on("2025-03-09", "late").learn(&["Late", "gotcha", "Text"]);
    repo.learn(&["By a person", "gotcha", "Text"]);
    repo.lore(&["promote", "codex"]).success();
    let sessions = &repo.json(&["digest", "--since", "2025-03-09"])["sessions"];
    assert_eq!(each(sessions, "session"), ["late"]);
    assert_eq!(each(&sessions[0]["claims"], "subject"), ["Late"]);
    assert_eq!(repo.json(&["digest", "--since", "7d"])["sessions"], json!([]));
    repo.lore(&["digest", "--since", "soon"]).exits(1);

    let blamed = &repo.json(&["blame", "early"])["claims"];
    assert_eq!(each(blamed, "subject"), ["Early"]);
    let facts = ["client", "branch", "code_commit"]
        .map(|field| each(&blamed[0]["events"], field).remove(0));
    assert_eq!(facts, ["codex", "main", &repo.git(&["rev-parse", "HEAD"])]);
}

#[test]
fn the_next_session_picks_up_a_work_item() {
    let repo = Repo::project();
    repo.git(&["switch", "-qc", "retry"]);
    repo.lore(&["work", "start", "uploads", "--plan", "Back off."]).success();
    let (first, next) = (session(&repo, "t-1"), session(&repo, "t-2"));
    first.lore(&["work", "status", "uploads", "half done"]).success();
    first.lore(&["work", "log", "uploads", "Jitter is missing."]).success();
    assert_eq!(each(&next.json(&["work", "show"])["items"], "status"), ["half done"]);
    next.lore(&["work", "status", "uploads", "done"]).success();
    next.lore(&["work", "log", "uploads", "Added it."]).success();
    let item = &next.json(&["work", "show", "uploads"])["items"][0];
    assert_eq!([&item["branch"], &item["plan"], &item["status"]], ["retry", "Back off.", "done"]);
    assert_eq!(each(&item["log"], "session"), ["t-1", "t-2"]);
    assert_eq!(each(&repo.json(&["work", "list"])["items"], "status"), ["started"]);

    repo.git(&["switch", "-q", "main"]);
    assert_eq!(next.json(&["work", "show"])["items"], json!([]));
    first.lore(&["work", "start", "docs", "--plan", "Outline."]).success();
    next.lore(&["work", "plan", "docs", "Write."]).success();
    assert_eq!(each(&next.json(&["work", "show"])["items"], "plan"), ["Write."]);
    next.lore(&["work", "log", "unknown", "Text"]).exits(1);
}
