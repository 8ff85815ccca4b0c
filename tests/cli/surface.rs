//! The everyday surface: a short help, plain words, and short ids of sessions.

use regex::Regex;

use crate::world::{Repo, World};

const FIRST: &str = "0199a1b2-c3d4-7e5f-8a6b-7c8d9e0f1a2b";
const SECOND: &str = "0199a1b2-ffff-7e5f-8a6b-7c8d9e0f1a2b";

fn commands_in(help: &str) -> Vec<String> {
    let row = Regex::new(r"(?m)^  ([a-z-]+) +[A-Z]").unwrap();
    row.captures_iter(help).map(|row| row[1].to_owned()).collect()
}

#[test]
fn the_help_lists_twelve_commands_and_the_rest_on_request() {
    let place = World::new().dir("empty");
    let everyday = "setup write search list show edit retract status review blame revert ui";
    for line in ["-h", "help"] {
        let help = place.typed(line).success().says("git lore help -a").says("  git lore setup\n");
        assert_eq!(commands_in(&help.stdout).join(" "), everyday);
    }
    let all = commands_in(&place.typed("help -a").success().stdout);
    assert_eq!(commands_in(&place.typed("--no-pager help --all").success().stdout), all);
    let manual = include_str!("../../man/git-lore.1").replace("\\-", "-");
    assert_eq!(manual.matches("(1)\n").count(), all.len());
    for name in all {
        assert!(manual.contains(&format!("git-lore-{name}(1)")), "{name}");
        place.lore(&["help", &name]).success();
    }
    place.typed("help -a write").exits(129);
}

#[test]
fn everyday_output_has_plain_words_and_detail_comes_on_request() {
    let repo = Repo::project();
    let scout = repo.in_session(FIRST);
    let id = repo.teach("Port gotcha fixed --file src/server.js:1-1");
    let outputs = [
        repo.typed("write Port gotcha fixed --file src/server.js:1-1"),
        scout.typed("write Port gotcha loose"),
        scout.typed("write Retries gotcha thrice"),
        scout.lore(&["retract", &id]),
        scout.typed("context port"),
        scout.typed("status"),
        repo.typed("status"),
        repo.typed("list"),
        repo.typed("search port"),
        repo.typed("search walrus"),
        repo.typed("retract ffff"),
        repo.lore(&["write", "Port", "", "text"]),
        repo.run("git-lore", &["review"], "?\ns\n?\ns\n?\ns\n"),
        repo.lore(&["edit", &id, "--replace", "fixed", "set"]),
        repo.typed("revert main"),
    ];
    let jargon = Regex::new(r"(?i)\b(claim|tier|T[0-4]|key|predicate|ref)s?\b").unwrap();
    for output in outputs.map(|output| output.to_string()) {
        assert!(!output.is_empty() && !jargon.is_match(&output), "{output}");
        assert!(!output.contains(FIRST), "{output}");
    }
    for line in [&format!("show {id}"), "blame Port", "search port --explain"] {
        repo.typed(line).says("T2 approved");
    }
}

fn two_sessions() -> Repo {
    let repo = Repo::project();
    repo.in_session(FIRST).teach("First gotcha one");
    repo.in_session(SECOND).teach("Second gotcha two");
    repo
}

#[test]
fn the_id_that_is_shown_names_its_session_everywhere() {
    let repo = two_sessions();
    let short = &FIRST[..13];
    repo.typed("digest --since 2025-01-01").says(&format!("(session {short})"));
    let digest = repo.json(&["digest", "--since=2025-01-01", "--session", short]);
    assert_eq!(crate::shorthand::columns(&digest["sessions"], "session"), [FIRST]);
    let log = repo.json(&["log", "--session", short]);
    assert_eq!(crate::shorthand::columns(&log["commits"], "session"), [FIRST]);
    let view = serde_json::json!({"view": "log", "name": short});
    let served = crate::mcp::Client::new(&repo).call("memory_status", view);
    assert_eq!(served["commits"], log["commits"]);
    assert_eq!(repo.ask(&format!("blame --all-agents {short}"), "subject"), ["First"]);
    repo.lore(&["promote", "--session", short]).success();
    assert_eq!(repo.ask("list", "subject"), ["First"]);
    repo.lore(&["revert", "--session", short]).success();
    assert_eq!(repo.ask("list --all-agents", "subject"), ["Second"]);
}

#[test]
fn an_ambiguous_start_lists_the_sessions_and_an_exact_id_wins() {
    let repo = two_sessions();
    for command in ["revert", "promote", "log", "digest"] {
        repo.refuses(&[command, "--session", "0199"], FIRST).notes(SECOND);
    }
    repo.refuses(&["revert", "--session", ""], "there is no session");

    // A session that wrote only personal notes counts too.
    repo.in_session("0199").teach("Mine gotcha three --personal");
    repo.in_session("0199a1b2-c3d4-0").teach("Also gotcha four --personal");
    repo.refuses(&["revert", "--session", &FIRST[..13]], "0199a1b2-c3d4-0");
    repo.typed("revert --session 0199").success();
    let mut left = repo.ask("list --all-agents", "subject");
    left.sort();
    assert_eq!(left, ["Also", "First", "Second"]);
}
