//! What recurs across sessions, as `wanted` and `stats` show it with no model.

use serde_json::json;

use crate::shorthand::columns;
use crate::transcript::Transcript;
use crate::world::Repo;

fn run(session: Transcript, command: &str, output: &str) -> Transcript {
    session.tool("Bash", json!({ "command": command }), output)
}

fn recurring(repo: &Repo) -> Vec<String> {
    repo.typed("sessions index").success();
    columns(&repo.json(&["wanted"])["recurring"], "sessions text")
}

#[test]
fn a_request_recurs_in_other_words_and_small_talk_does_not() {
    let repo = Repo::project();
    for (id, prompt) in [
        ("s1", "You forgot to update the changelog"),
        ("s2", "Thanks. you forgot the changelog update again"),
        ("s3", "Rename the handler"),
    ] {
        Transcript::apart(&repo, id).user("ok, go ahead").say("Done").user(prompt).save();
    }
    assert_eq!(recurring(&repo), ["2 You forgot to update the changelog"]);
    repo.learn(&["Changelog", "preference", "People forgot to update it.", "--on", "finish"]);
    assert!(recurring(&repo).is_empty());
}

#[test]
fn an_error_recurs_only_if_it_was_mended_in_the_same_way() {
    let repo = Repo::project();
    for (id, guess) in [("s1", "alpha"), ("s2", "beta"), ("s3", "gamma")] {
        let path = format!("app/[{guess}]/page.js");
        let mut session = Transcript::apart(&repo, id);
        let unquoted = format!("Exit code 1\n(eval):1: no matches found: {path}");
        session = run(session, &format!("git add {path}"), &unquoted);
        session = run(session, &format!("git add '{path}'"), "");
        session = run(session, "./deploy", "Exit code 1\nError: the registry hung up");
        run(session, &format!("./{guess}"), "").save();
    }
    assert_eq!(recurring(&repo), ["3 (eval):1: no matches found: app/[alpha]/page.js"]);
    repo.typed("wanted").says("then it ran `git add 'app/[alpha]/page.js'`");
}

#[test]
fn each_rule_of_a_linter_recurs_though_a_pipe_hid_its_exit_code() {
    let repo = Repo::project();
    for (id, name) in [("s1", "a"), ("s2", "b")] {
        let findings = format!(
            "{name}.go:3:1: error is not wrapped (wrapcheck)\n{name}.go:9:2: repeated string (goconst)"
        );
        let edit =
            json!({"file_path": format!("{name}.go"), "old_string": "x", "new_string": name});
        run(Transcript::apart(&repo, id), "make lint | tail", &findings)
            .tool("Edit", edit, "")
            .save();
    }
    let found = recurring(&repo).join("\n");
    assert!(found.contains("(wrapcheck)") && found.contains("(goconst)"), "{found}");
}

#[test]
fn stats_say_whether_a_lesson_recurred_after_it_was_written() {
    let repo = Repo::project();
    let fail = |id: &str, time: &str| {
        let session = Transcript::apart(&repo, id).at(time.parse().unwrap());
        run(session, "make", "Exit code 2\nError: the ledger is locked").save();
        repo.typed("sessions index").success();
    };
    fail("s1", "2001-01-01T00:00:00Z");
    fail("s2", "2001-01-02T00:00:00Z");
    repo.learn(&["Ledger", "gotcha", "Wait a minute.", "--on", "error:ledger is locked"]);
    let lessons = || columns(&repo.json(&["stats"])["lessons"], "subject before after");
    assert_eq!(lessons(), ["Ledger 2 0"]);
    fail("s3", "2101-01-01T00:00:00Z");
    assert_eq!(lessons(), ["Ledger 2 1"]);
    assert!(!repo.as_agent("codex").typed("stats").success().stdout.contains("since"));
}

#[test]
fn a_long_task_that_is_given_again_is_no_lesson() {
    let repo = Repo::project();
    let task = "The footer doesn't fit on a phone, and its links overlap the badge of the licence in every theme that we ship";
    for id in ["s1", "s2", "s3"] {
        Transcript::apart(&repo, id).user(task).save();
    }
    assert!(recurring(&repo).is_empty());
}

#[test]
fn a_call_that_a_tool_turned_down_recurs_and_a_passing_runs_noise_does_not() {
    let repo = Repo::project();
    for id in ["s1", "s2"] {
        let refusal = "<tool_use_error>Unknown skill: commit</tool_use_error>";
        let mut session = Transcript::apart(&repo, id).tool("Skill", json!({}), refusal);
        session = run(session, "git commit -am x", "");
        session = run(session, "bun test", "error: the mock registry hung up\nRan 4 tests");
        run(session, "bun test --watch", "").save();
    }
    assert_eq!(recurring(&repo), ["2 Unknown skill: commit"]);
}
