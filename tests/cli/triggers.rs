//! A note that names its moment: a command, an error, or the end of a turn.

use serde_json::{Value, json};

use crate::hook::{told, tool};
use crate::mcp::Client;
use crate::origin::Origin;
use crate::shorthand::words;
use crate::world::Repo;

fn with_trigger(repo: &Repo, title: &str, trigger: &str, options: &str) -> String {
    let line = [title, "gotcha", "Mind it.", "--on", trigger];
    repo.learn(&[&line[..], &Vec::from_iter(options.split_whitespace())].concat())
}

/// Why the call is held, if it is.
fn held(repo: &Repo, session: &str, mut payload: Value) -> String {
    payload["session_id"] = session.into();
    let answer = repo.run("git-lore", &["hook", "claude-code"], payload.to_string()).json();
    let reason = answer.pointer("/hookSpecificOutput/permissionDecisionReason");
    reason.or(answer.get("reason")).and_then(Value::as_str).unwrap_or_default().to_owned()
}

fn before(line: &str) -> Value {
    tool("PreToolUse", "Bash", json!({"command": line}))
}

fn after(repo: &Repo, line: &str, output: &str) -> String {
    let mut payload = tool("PostToolUse", "Bash", json!({"command": line}));
    payload["tool_response"] = json!({"stdout": output, "stderr": ""});
    told(repo, "claude-code", payload)
}

/// The reason for holding a turn in which this was done.
fn turn(repo: &Repo, session: &str, work: impl FnOnce()) -> String {
    held(repo, session, json!({"hook_event_name": "UserPromptSubmit", "prompt": "Go on"}));
    work();
    held(repo, session, json!({"hook_event_name": "Stop"}))
}

#[test]
fn a_command_is_held_wherever_it_runs_and_not_where_it_is_mentioned() {
    let repo = Repo::project();
    with_trigger(&repo, "Diffs", "command:gh pr diff", "");
    with_trigger(&repo, "Force", "command:git push --force", "--personal");
    with_trigger(&repo, "Removal", "command:rm -rf", "");
    with_trigger(&repo, "Tests", "command:pytest", "");
    for (line, title) in [
        ("gh pr diff 12", "Diffs"),
        ("cd a && GH_PAGER= /usr/bin/gh -R a/b pr diff | head", "Diffs"),
        ("bash -lc 'wc -l <<<\"$(gh pr diff)\"'", "Diffs"),
        ("git -C sub push origin main --force", "Force"),
        ("uv run pytest -x", "Tests"),
        ("python3 -m pytest", "Tests"),
        ("uv run --group tests pytest", "Tests"),
        ("rm -f -r build", "Removal"),
    ] {
        assert!(held(&repo, line, before(line)).contains(title), "{line}");
    }
    for line in [
        "echo gh pr diff",
        "git commit -m 'use gh pr diff'",
        "cat <<E\ngh pr diff\nE",
        "gh pr view diff",
        "git push --force-with-lease",
        "git commit -m push --force",
        "pip install pytest",
        "uv run --with pytest python x.py",
        "rm -r build",
    ] {
        assert_eq!(held(&repo, line, before(line)), "", "{line}");
    }
}

#[test]
fn notes_hold_together_and_once_in_a_session() {
    let repo = Repo::project();
    with_trigger(&repo, "First", "command:make", "");
    with_trigger(&repo, "Second", "command:make deploy", "--personal");
    with_trigger(&repo, "Tool", "command:create_pull_request", "");
    let reason = held(&repo, "s1", before("make deploy"));
    assert!(reason.contains("First") && reason.contains("Second"), "{reason}");
    assert_eq!(held(&repo, "s1", before("make deploy")), "");
    assert_eq!(after(&repo, "make deploy", "done"), "");
    held(&repo, "s1", json!({"hook_event_name": "SessionStart", "source": "compact"}));
    assert_eq!(held(&repo, "s1", before("make deploy")), "");
    assert_ne!(held(&repo, "s2", before("make")), "");
    let call = tool("PreToolUse", "mcp__github__create_pull_request", json!({}));
    assert!(held(&repo, "s1", call).contains("Tool"));
}

#[test]
fn only_triggers_that_a_person_accepted_hold_and_an_agents_own_come_afterwards() {
    let repo = Repo::project();
    let agent = repo.as_agent("claude-code");
    let draft = with_trigger(&agent, "Draft", "command:make", "");
    repo.teach("server port 3000");
    agent.teach("server port 3000 --file src/server.js:1 --on command:make");
    assert_eq!(held(&repo, "s1", before("make")), "");
    assert!(after(&repo, "make", "").contains("draft] Draft"));

    repo.change(&format!("approve --agent claude-code {draft}"));
    let reason = held(&repo, "s2", before("make"));
    assert!(reason.contains("Draft") && !reason.contains("3000"), "{reason}");
    agent.refuses(&["supersede", &draft, "Mind it.", "--on", "finish"], "`On` lines");
}

#[test]
fn a_stale_note_holds_nothing() {
    let repo = Repo::project();
    with_trigger(&repo, "Port", "command:make", "--file src/server.js:1");
    repo.write("src/server.js", "const PORT = 4000;\n");
    assert_eq!(held(&repo, "s1", before("make")), "");
}

#[test]
fn an_error_brings_its_note_whatever_the_exit_code() {
    let repo = Repo::project();
    with_trigger(&repo, "Ledger", "error:schema ledger is held", "");
    assert_eq!(after(&repo, "git diff", "+  * _On:_ `error:schema ledger is held`"), "");
    let output = "ok\nwarning: \u{1b}[31mSchema\u{1b}[0m ledger\n  is held by 12\n";
    assert!(after(&repo, "./migrate", output).contains("Ledger: Mind it."));
    assert_eq!(after(&repo, "./migrate", output), "");
}

#[test]
fn a_turn_is_held_only_if_it_changed_the_notes_files() {
    let repo = Repo::project();
    with_trigger(&repo, "Changelog", "finish", "");
    with_trigger(&repo, "Lint", "finish", "--file src/");
    repo.write("earlier.txt", "The user's own\n");
    assert_eq!(turn(&repo, "s1", || {}), "");
    let reason = turn(&repo, "s1", || repo.write("notes.txt", "New\n"));
    assert!(reason.contains("Changelog") && !reason.contains("Lint"), "{reason}");
    let reason = turn(&repo, "s1", || {
        repo.write("src/new.js", "run();\n");
        repo.commit_all("Work");
    });
    assert!(reason.contains("Lint") && !reason.contains("Changelog"), "{reason}");
    assert_eq!(turn(&repo, "s1", || repo.write("src/new.js", "stop();\n")), "");
    assert_ne!(turn(&repo, "s2", || std::fs::remove_file(repo.dir.join("notes.txt")).unwrap()), "");
}

#[test]
fn every_front_end_takes_triggers_and_a_new_version_keeps_them() {
    let repo = Repo::project();
    let on = |title: &str| {
        repo.json(&["search", title, "--all-agents", "--drafts"])["claims"][0]["on"].clone()
    };
    let note = |title| json!({"subject": title, "predicate": "gotcha", "object": title, "on": ["finish", "error:x y"]});
    repo.run("git-lore", &words("write --batch"), note("Batch").to_string()).success();
    Client::new(&repo).call("memory_write", note("Server"));
    for title in ["Batch", "Server"] {
        assert_eq!(on(title), json!(["finish", "error:x y"]));
    }
    let id = |title: &str| repo.ask(&format!("search {title}"), "id").remove(0);
    repo.change(&format!("edit {} --replace Batch Lines", id("Batch")));
    repo.change(&format!("rename {} Bulk", id("Batch")));
    repo.typed(&format!("show {}", id("Bulk"))).says("on: error:x y");
    repo.change(&format!("supersede {} Lines --on never", id("Bulk")));
    assert_eq!(on("Bulk"), Value::Null);
    for trigger in ["commit", "command:", "command:--force", "finish:now", "error:a\nb"] {
        repo.refuses(&["write", "A", "gotcha", "B", "--on", trigger], "is no trigger");
    }
}

#[test]
fn triggers_ride_in_the_file_where_a_reviewer_can_change_them() {
    let (origin, ann) = Origin::start();
    ann.typed("setup claude-code").success();
    ann.commit_all("Set up");
    ann.git(&words("push -q"));
    ann.git(&words("switch -qc work"));
    with_trigger(&ann.as_agent("bot"), "Diffs", "command:gh pr diff", "--on finish");
    let file = ann.read(".lore.md");
    assert!(file.contains("  * _On:_ `command:gh pr diff`\n  * _On:_ `finish`\n"), "{file}");
    ann.write(".lore.md", file.replace("`finish`", "`command:make`"));
    ann.commit_all("Work");
    ann.git(&words("push -q origin HEAD:main"));
    for clone in [&ann, &origin.plain_clone("bob", &[])] {
        let on = &clone.json(&["list"])["claims"][0]["on"];
        assert_eq!(on, &json!(["command:gh pr diff", "command:make"]));
        assert!(held(clone, "s1", before("make")).contains("Diffs"));
    }
}

#[test]
fn what_a_switch_brings_is_no_change_of_the_turn_and_hides_none() {
    let repo = Repo::project();
    with_trigger(&repo, "Changelog", "finish", "");
    repo.git(&words("switch -qc other"));
    repo.write("theirs.txt", "New\n");
    repo.commit_all("Their work");
    let switch = |branch: &str| {
        let line = format!("git switch -q {branch}");
        held(&repo, "s1", before(&line));
        repo.git(&words(&line)[1..]);
        after(&repo, &line, "");
    };
    assert_eq!(turn(&repo, "s1", || switch("main")), "");
    let work = || {
        repo.write("own.txt", "New\n");
        repo.commit_all("Own work");
        switch("other");
    };
    assert!(turn(&repo, "s1", work).contains("Changelog"));
}

#[test]
fn a_lesson_outlives_a_file_that_it_only_mentions() {
    let repo = Repo::project();
    repo.learn(&[
        "Logs",
        "gotcha",
        "Log as src/server.js does.",
        "--personal",
        "--on",
        "command:make",
    ]);
    repo.plain("rm -q src/server.js");
    assert!(held(&repo, "s1", before("make")).contains("Log as"));
}

#[test]
fn a_command_in_one_package_is_not_held_for_anothers_note() {
    let repo = Repo::project();
    repo.write("apps/web/package.json", "{}\n");
    repo.write("apps/api/package.json", "{}\n");
    repo.commit_all("Add packages");
    let web = repo.in_dir("apps/web");
    let api = repo.in_dir("apps/api");
    web.teach("Tests gotcha vitest --on command:make");
    api.teach("Tests gotcha mocha --on command:make");
    api.teach("Database gotcha seeds --on command:make --file .");
    api.teach("Jobs gotcha serial --on command:make");
    api.teach("Lint gotcha strict --on command:make");
    web.teach("Lint gotcha strict --on command:make");
    for (place, line) in [(&web, "make"), (&repo, "cd apps/web && make")] {
        let reason = held(place, line, before(line));
        assert!(reason.contains("for apps/web] Tests: vitest"), "{reason}");
        assert!(reason.contains("for apps/api] Jobs"), "{reason}");
        assert!(reason.contains("for apps/api and apps/web] Lint"), "{reason}");
        assert!(!reason.contains("mocha") && !reason.contains("seeds"), "{reason}");
    }
    for (place, line) in [(&api, "make"), (&web, "make -C ../api"), (&repo, "make all")] {
        let reason = held(place, line, before(line));
        assert!(reason.contains("for apps/api] Tests: mocha"), "{reason}");
        assert!(reason.contains("seeds"), "{reason}");
    }
}

#[test]
fn what_a_compaction_took_comes_again_without_a_hold() {
    let repo = Repo::project();
    with_trigger(&repo, "Publish", "command:make", "");
    with_trigger(&repo, "Tool", "command:create_pull_request", "");
    with_trigger(&repo, "Changelog", "finish", "--file src/");
    let call = || tool("PreToolUse", "mcp__github__create_pull_request", json!({}));
    let edit = |file: &str| {
        let payload = tool("PostToolUse", "Edit", json!({"file_path": repo.dir.join(file)}));
        told(&repo, "claude-code", payload).contains("] Changelog: Mind it.")
    };
    assert_ne!(held(&repo, "s1", before("make")), "");
    assert_ne!(held(&repo, "s1", call()), "");
    assert_ne!(turn(&repo, "s1", || repo.write("src/a.js", "run();\n")), "");
    for event in ["PreCompact", "SessionStart"] {
        assert_eq!(after(&repo, "make", ""), "");
        assert!(!edit("src/a.js"));
        held(&repo, "s1", json!({"hook_event_name": event, "source": "compact"}));
        assert_eq!(held(&repo, "s1", before("make")), "");
        assert!(after(&repo, "make", "").contains("Publish"));
        assert!(told(&repo, "claude-code", call()).contains("Tool: Mind it."));
        assert_eq!(turn(&repo, "s1", || repo.write("src/a.js", event)), "");
        assert!(!edit("notes.txt"));
        assert!(edit("src/a.js"));
    }
}
