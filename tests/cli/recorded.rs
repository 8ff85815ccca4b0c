//! What real harnesses sent and stored in the scenario `session` of `tests/harnesses`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::world::Repo;

/// Each recording, and the name in its hook's command.
const HARNESSES: [(&str, &str); 5] = [
    ("claude-code", "claude-code"),
    ("codex", "codex"),
    ("gemini", "gemini"),
    ("opencode", "opencode"),
    ("copilot", "vscode"),
];
const BRIEFING: &str = "# Project memory (git lore)";
const PROMPTS: [&str; 3] =
    ["Please fix the invoice rounding of cents", "Now tidy the imports", "And the last thing"];

fn folder(source: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/harnesses").join(source)
}

fn read(file: &Path, repo: &Repo) -> String {
    std::fs::read_to_string(file).unwrap().replace("/world/project", repo.dir.to_str().unwrap())
}

pub fn payloads(source: &str, repo: &Repo) -> Vec<Value> {
    let text = read(&folder(source).join("payloads.jsonl"), repo);
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// The first payload that holds all of these words.
fn payload(source: &str, repo: &Repo, words: &[&str]) -> Value {
    let has_all = |payload: &Value| words.iter().all(|word| payload.to_string().contains(word));
    payloads(source, repo).into_iter().find(has_all).unwrap()
}

fn answer(repo: &Repo, harness: &str, payload: &Value) -> String {
    repo.run("git-lore", &["hook", harness], payload.to_string()).success().stdout
}

#[test]
fn each_moment_brings_its_notes_and_each_listener_one_briefing() {
    for (source, harness) in HARNESSES {
        let repo = Repo::project();
        repo.write("limits.py", "RETRIES = 3\nTIMEOUT = 30\n");
        repo.commit_all("Add limits");
        repo.git(&["config", "lore.indexSessions", "false"]);
        let recorded = payloads(source, &repo);
        let (opening, rest) = recorded.split_at(2);
        let told: String = opening.iter().map(|payload| answer(&repo, harness, payload)).collect();
        assert_eq!(told.lines().filter(|line| line.contains(BRIEFING)).count(), 1, "{source}");

        repo.learn(&["Upload timeout", "gotcha", "Ask the proxy team", "--file", "limits.py:2-2"]);
        let cue = "ELOCKED schema ledger is held by another migrator";
        repo.learn(&["Locked ledger", "gotcha", "Delete ledger.lock", "--when", cue]);
        let is_first_turn = |payload: &&Value| payload["hook_event_name"] != "SessionEnd";
        let turn: Vec<_> = rest.iter().take_while(is_first_turn).collect();
        let answers: Vec<_> = turn.iter().map(|payload| answer(&repo, harness, payload)).collect();
        let cause = |text: &str| {
            let at = answers.iter().position(|answer| answer.contains(text));
            turn[at.unwrap_or_else(|| panic!("{source} never says `{text}`"))].to_string()
        };
        let read = cause("Ask the proxy team");
        assert!(read.contains("limits.py") && !read.contains("TIMEOUT = 45"), "{read}");
        assert!(cause("Delete ledger.lock").contains("migrate.sh"), "{source}");
        let for_subagent = answers.iter().filter(|answer| answer.contains(BRIEFING));
        assert_eq!(for_subagent.count(), 1, "{source}");
    }
}

#[test]
fn a_resume_is_briefed_only_if_it_has_lost_the_briefing() {
    for (source, harness, is_lost) in [
        ("claude-code", "claude-code", false),
        ("codex", "codex", false),
        ("copilot", "vscode", true),
    ] {
        let repo = Repo::project();
        let resume = payload(source, &repo, &[r#""source":"resume""#]);
        assert!(answer(&repo, harness, &resume).contains(BRIEFING), "it never had one");
        assert_eq!(answer(&repo, harness, &resume).contains(BRIEFING), is_lost, "{source}");
    }
}

#[test]
fn gemini_is_briefed_again_once_its_transcript_shows_the_briefing_gone() {
    let repo = Repo::project();
    let recorded = payloads("gemini", &repo);
    let mut prompt = recorded[1].clone();
    let name = prompt["transcript_path"].as_str().unwrap().replace("/world/", "");
    let transcript = read(&folder("gemini").join(name), &repo);
    prompt["transcript_path"] = repo.dir.join("transcript").to_str().into();
    answer(&repo, "gemini", &recorded[0]);
    assert!(answer(&repo, "gemini", &prompt).contains(BRIEFING));

    let summary = transcript.find("<state_snapshot>").unwrap();
    let removal = summary + transcript[summary..].find("removeIds").unwrap();
    let compacted = removal + transcript[removal..].find('\n').unwrap() + 1;
    for (end, is_briefed) in [(summary, false), (compacted, true), (transcript.len(), false)] {
        repo.write("transcript", &transcript[..end]);
        assert_eq!(answer(&repo, "gemini", &prompt).contains(BRIEFING), is_briefed, "at {end}");
    }
}

#[test]
fn copilot_is_allowed_the_tools_that_run_no_command_and_no_other() {
    let repo = Repo::project();
    for (tool, is_allowed) in
        [("lore/memory_write", true), ("lore/memory_verify", false), ("migrate.sh", false)]
    {
        let request = payload("copilot", &repo, &["permissionRequest", tool]);
        let expected = if is_allowed { r#"{"behavior":"allow"}"# } else { "{}" };
        assert_eq!(answer(&repo, "vscode", &request).trim(), expected, "{tool}");
    }
}

/// Puts the recorded files where the harness keeps them.
fn restore(from: &Path, to: &Path, repo: &Repo) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap() {
        let path = entry.unwrap().path();
        let target = to.join(path.file_name().unwrap());
        if path.is_dir() {
            restore(&path, &target, repo);
        } else if path.extension().is_some_and(|ending| ending == "sql") {
            let database = rusqlite::Connection::open(target.with_extension("db")).unwrap();
            database.execute_batch(&read(&path, repo)).unwrap();
        } else {
            std::fs::write(target, read(&path, repo)).unwrap();
        }
    }
}

#[test]
fn every_record_is_known_and_only_what_the_user_typed_is_the_users() {
    for (source, _) in HARNESSES {
        let repo = Repo::project();
        restore(&folder(source).join("home"), &repo.home().dir, &repo);
        let report = repo.json(&["sessions", "index"]);
        assert!(!report["skipped"].to_string().contains("unknown"), "{source}: {report}");

        let mut messages = Vec::new();
        for session in
            repo.json(&["sessions", "list", "--all-projects"])["sessions"].as_array().unwrap()
        {
            let id = session["session_id"].as_str().unwrap();
            let shown = repo.json(&["sessions", "show", id, "-n200"]);
            messages.extend(shown["messages"].as_array().unwrap().clone());
        }
        let typed = messages.iter().filter(|message| message["role"] == "user");
        let typed: Vec<_> = typed.map(|message| message["text"].as_str().unwrap()).collect();
        assert_eq!(typed, PROMPTS, "{source}: {report}");
        let says =
            |text: &str| messages.iter().any(|message| message["text"].to_string().contains(text));
        assert!(says("Count the ledgers") && says("ELOCKED"), "{source}");
    }
}
