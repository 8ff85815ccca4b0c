//! The line that asks an agent to save what the user has just said.

use serde_json::json;

use crate::hook::{start, told, tool};
use crate::transcript::{Transcript, append};
use crate::world::Repo;

const ASK: &str = "If it will hold beyond this task";
const RULE: &str = "From now on write the changelog first";

fn asks(repo: &Repo, session: &str, prompt: &str) -> bool {
    let payload =
        json!({"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": prompt});
    told(repo, "claude-code", payload).contains(ASK)
}

fn project() -> Repo {
    let repo = Repo::project();
    repo.typed("init").success();
    repo
}

#[test]
fn a_rule_is_asked_for_and_a_task_a_report_or_a_private_text_is_not() {
    let repo = project();
    for prompt in [
        "Rename the handler",
        "The build always fails on the second run",
        &format!("<private>{RULE}</private>"),
        &format!("<task-notification>\n{RULE}\n</task-notification>"),
    ] {
        assert!(!asks(&repo, "s1", prompt), "{prompt}");
    }
    assert!(asks(&repo, "s1", RULE));
}

#[test]
fn no_more_than_one_prompt_in_ten_is_asked_about() {
    let repo = project();
    let in_one = Vec::from_iter((0..21).filter(|_| asks(&repo, "s1", RULE)));
    assert_eq!(in_one, [0, 10, 20]);
    // Many short sessions use up what the project may be ahead by.
    let in_many = (0..60).filter(|number| asks(&repo, &format!("t{number}"), RULE));
    assert_eq!(in_many.filter(|number| *number >= 20).count(), 4);
}

#[test]
fn what_was_said_in_an_earlier_session_is_asked_for_once() {
    let repo = project();
    let said = "Add a line to the changelog for this";
    let earlier = Transcript::new(&repo, "s1").user(said).say("Done").user("ok, go ahead");
    earlier.save();
    repo.typed("sessions index").success();
    assert!(!asks(&repo, "s1", said) && !asks(&repo, "s2", "ok, go ahead"));
    assert!(asks(&repo, "s2", "add a changelog line for this"));
    assert!(!asks(&repo, "s3", said));
}

#[test]
fn a_refusal_with_words_is_asked_for_at_the_next_call_and_never_of_a_subagent() {
    let repo = project();
    let path = Transcript::new(&repo, "s1").user("Install it").save();
    let mut call = tool("PostToolUse", "Bash", json!({"command": "pnpm install"}));
    call["transcript_path"] = json!(path);
    assert_eq!(told(&repo, "claude-code", call.clone()), "");

    let refusal = "The user doesn't want to proceed with this tool use. \
        To tell you how to proceed, the user said:\nuse pnpm here";
    let refused = Transcript::new(&repo, "s1").tool("Bash", json!({"command": "npm i"}), refusal);
    append(&path, &refused.lines.concat());
    let mut of_subagent = call.clone();
    of_subagent["agent_id"] = "a1".into();
    assert!(!told(&repo, "claude-code", of_subagent).contains(ASK));
    assert!(told(&repo, "claude-code", call.clone()).contains(ASK));
    assert_eq!(told(&repo, "claude-code", call), "");
}

#[test]
fn a_running_session_hears_once_what_another_was_told() {
    let repo = project();
    let next = |harness| {
        let prompt =
            json!({"hook_event_name": "UserPromptSubmit", "session_id": "s1", "prompt": "go on"});
        told(&repo, harness, prompt)
    };
    told(&repo, "codex", start("startup"));
    let now = format!("{} +0000", jiff::Timestamp::now().as_second());
    let scout = repo.as_agent("scout").with_env("GIT_AUTHOR_DATE", &now);
    scout.learn(&["Language", "preference", "Answer in German.", "--told"]);
    assert!(next("codex").contains("Answer in German."));
    assert_eq!(next("codex"), "");
}

#[test]
fn a_shared_note_stays_in_its_owners_briefing_and_a_revert_makes_it_personal_again() {
    let repo = project();
    let note =
        |n| json!({"subject": format!("Service {n}"), "predicate": "fact", "object": "It ships."});
    repo.write_batch((0..9).map(note)).success();
    let id = repo.as_agent("scout").learn(&["Trailers", "preference", "Add none.", "--told"]);
    let shared = repo.json(&["approve", &id]);
    assert!(shared["notices"].to_string().contains("--pin"), "{shared}");
    assert!(told(&repo, "codex", start("startup")).contains("Add none."));
    let teammate = repo.with_env("GIT_AUTHOR_EMAIL", "bob@example.com");
    assert!(!teammate.typed("context").success().stdout.contains("Add none."));

    repo.change(&format!("revert {}", shared["commit"].as_str().unwrap()));
    assert_eq!(repo.ask("search trailers", "personal"), ["true"]);
}

#[test]
fn a_private_title_is_not_in_the_next_briefing() {
    let repo = project();
    Transcript::new(&repo, "old").user("<private>Bill Zebra.</private> Fix the loop").save();
    repo.typed("sessions index").success();
    let briefing = told(&repo, "codex", start("startup"));
    assert!(briefing.contains("Fix the loop") && !briefing.contains("Zebra"), "{briefing}");
}
