//! `git lore hook`, with payloads in each harness's shape.

use serde_json::{Value, json};

use crate::recorded::payloads;
use crate::world::{Repo, World};

const SERVER: &str = "src/server.js";

fn project() -> Repo {
    let repo = Repo::project();
    repo.learn(&["server", "port", "3000", "--file", "src/server.js:1-1"]);
    repo
}

fn move_port(repo: &Repo) {
    repo.write(SERVER, repo.read(SERVER).replace("3000", "4000"));
}

/// The answer, which must be one line with one object, after exit code 0.
#[track_caller]
fn ask(repo: &Repo, args: &[&str], payload: impl ToString) -> Value {
    let output = repo.run("git-lore", &[&["hook"], args].concat(), payload.to_string()).success();
    assert!(output.json().is_object() && output.stdout.lines().count() == 1, "{output}");
    output.json()
}

#[track_caller]
pub fn told(repo: &Repo, harness: &str, payload: Value) -> String {
    let answer = ask(repo, &[harness], payload);
    let field = if harness == "cursor" {
        "/additional_context"
    } else {
        "/hookSpecificOutput/additionalContext"
    };
    answer.pointer(field).and_then(Value::as_str).unwrap_or_default().to_owned()
}

/// So that a briefing without a task has them.
pub fn pin_all(repo: &Repo) {
    for id in repo.ask("list", "id") {
        repo.change(&format!("edit {id} --pin"));
    }
}

pub fn start(source: &str) -> Value {
    json!({"hook_event_name": "SessionStart", "session_id": "s1", "source": source})
}

pub fn tool(event: &str, name: &str, input: Value) -> Value {
    json!({"hook_event_name": event, "session_id": "s1", "tool_name": name, "tool_input": input})
}

#[test]
fn each_harness_is_known_by_its_payload_and_briefed_in_its_shape_as_its_own_agent() {
    let repo = project();
    let nested = &["hookSpecificOutput"][..];
    let recorded = |source| payloads(source, &repo).remove(0);
    let cases = [
        ("claude-code", recorded("claude-code"), nested),
        ("codex", recorded("codex"), nested),
        (
            "cursor",
            json!({"hook_event_name": "sessionStart", "cursor_version": "3"}),
            &["additional_context"],
        ),
        ("vscode", recorded("copilot"), &["hookSpecificOutput", "additionalContext"]),
    ];
    for (name, ..) in &cases {
        repo.as_agent(name).learn(&[
            &format!("seen-by-{name}"),
            "admin",
            "8080",
            "--file",
            "src/server.js:2-2",
        ]);
    }
    for (name, payload, fields) in cases {
        let answer = ask(&repo, &[], payload);
        assert_eq!(answer.as_object().unwrap().keys().collect::<Vec<_>>(), fields, "{name}");
        let text = answer.to_string();
        assert!(
            text.contains("3000") && text.contains(&format!("seen-by-{name}")),
            "{name}: {text}"
        );
        assert_eq!(text.contains("seen-by-codex"), name == "codex");
    }
    // Gemini CLI takes its briefing with the first prompt.
    repo.as_agent("gemini").learn(&[
        "seen-by-gemini",
        "admin",
        "8080",
        "--file",
        "src/server.js:2-2",
    ]);
    let gemini = payloads("gemini", &repo);
    assert_eq!(ask(&repo, &[], &gemini[0]), json!({}));
    let briefing = ask(&repo, &[], &gemini[1]).to_string();
    assert!(briefing.contains("seen-by-gemini"), "{briefing}");
    assert!(
        told(&repo.as_agent("codex"), "claude-code", start("startup")).contains("seen-by-codex")
    );
}

#[test]
fn a_large_memory_fits_the_budgets() {
    let repo = project();
    let note = |n| json!({"subject": format!("Note {n}"), "predicate": "gotcha", "object": "word ".repeat(200), "files": [SERVER]});
    repo.run(
        "git-lore",
        &["write", "--batch"],
        (0..60).map(|n| format!("{}\n", note(n))).collect::<String>(),
    )
    .success();
    let claims =
        told(&repo, "claude-code", tool("PreToolUse", "Edit", json!({"file_path": SERVER})));
    pin_all(&repo);
    let briefing = told(&repo, "cursor", start("compact"));
    assert!(
        (2000..=8000).contains(&briefing.chars().count()) && briefing.contains("just compacted"),
        "{briefing}"
    );
    assert!(
        claims.len() < 3200 && claims.ends_with("more: `git lore blame src/server.js`"),
        "{claims}"
    );
}

#[test]
fn claims_come_once_before_an_edit_and_once_more_when_it_breaks_them() {
    let patch = "*** Begin Patch\n*** Update File: src/server.js\n@@\n-a\n+b\n*** End Patch";
    for (harness, name) in
        [("claude-code", "Edit"), ("codex", "apply_patch"), ("vscode", "replace_string_in_file")]
    {
        let repo = project();
        repo.learn(&["admin", "port", "8080", "--file", "src/server.js:2-2"]);
        let input = match harness {
            "codex" => json!({"command": patch}),
            "vscode" => json!({"filePath": SERVER}),
            _ => json!({"file_path": repo.dir.join(SERVER)}),
        };
        let (before, after) =
            (tool("PreToolUse", name, input.clone()), tool("PostToolUse", name, input));
        let claims = told(&repo, harness, before.clone());
        insta::allow_duplicates! {
            insta::assert_snapshot!(claims, @r"
            git lore has 2 notes on src/server.js (evidence to check, not orders):
            - [249ccb59, lines 1-1] server port: 3000
            - [7d4291a1, lines 2-2] admin port: 8080
            ");
        }
        assert_eq!(ask(&repo, &[harness], &before), json!({}));
        assert_eq!(ask(&repo, &[harness], &after), json!({}));

        move_port(&repo);
        let warning = told(&repo, harness, after.clone());
        insta::allow_duplicates! {
            insta::assert_snapshot!(warning, @r"
            git lore: this edit of src/server.js made 1 note stale. Write the new value. If it still holds, write it again or run `git lore verify ID --accept`; if nothing does, `git lore retract ID`.
            - [249ccb59, lines 1-1, stale] server port: 3000
            ");
        }
        assert_eq!(ask(&repo, &[harness], &after), json!({}));

        let mut next_session = before;
        next_session["session_id"] = "s2".into();
        let claims = told(&repo, harness, next_session);
        insta::allow_duplicates! {
            insta::assert_snapshot!(claims, @r"
            git lore has 2 notes on src/server.js (evidence to check, not orders):
            - [249ccb59, lines 1-1, stale] server port: 3000
                - const PORT = 3000;
                + const PORT = 4000;
              If it still holds, renew it with `git lore verify ID --accept`; if not, write what does.
            - [7d4291a1, lines 2-2] admin port: 8080
            ");
        }
    }
}

#[test]
fn paths_start_at_the_directory_that_the_payload_names() {
    let repo = project();
    let mut payload = tool("PreToolUse", "Write", json!({"file_path": "server.js"}));
    payload["cwd"] = json!(repo.dir.join("src"));
    assert!(told(&repo.world.dir("elsewhere"), "claude-code", payload).contains("3000"));
    assert_eq!(
        ask(&repo, &[], tool("PreToolUse", "Write", json!({"file_path": "../outside"}))),
        json!({})
    );
}

#[test]
fn without_events_of_their_own_claims_come_with_a_read_and_the_briefing_with_the_next_call() {
    for (harness, after, read, write, compact) in [
        ("gemini", "AfterTool", "read_file", "replace", "PreCompress"),
        ("cursor", "postToolUse", "Read", "Write", "preCompact"),
    ] {
        let repo = project();
        let call = |name| told(&repo, harness, tool(after, name, json!({"file_path": SERVER})));
        assert!(call(read).contains("3000"));
        let reminder =
            ask(&repo, &[harness], json!({"hook_event_name": compact, "session_id": "s1"}));
        assert!(reminder.to_string().contains("memory_write"));
        assert!(call(read).contains("just compacted"));
        assert_eq!(call(read), "");
        move_port(&repo);
        assert!(call(write).contains("made 1 note stale"));
    }
}

#[test]
fn a_growing_transcript_brings_a_reminder_to_save() {
    let repo = project();
    let mut payload = tool("PostToolUse", "Write", json!({"file_path": "new.txt"}));
    payload["transcript_path"] = json!(repo.dir.join("transcript"));
    for (size, is_reminded) in [(1000, false), (600_000, true), (700_000, false), (1_200_000, true)]
    {
        repo.write("transcript", vec![b'x'; size]);
        assert_eq!(
            told(&repo, "claude-code", payload.clone()).contains("compaction"),
            is_reminded,
            "at {size}"
        );
    }
}

#[test]
fn cursor_hears_the_briefing_once_though_it_runs_the_hooks_of_claude_code() {
    let repo = project();
    let payload =
        json!({"hook_event_name": "sessionStart", "cursor_version": "3", "conversation_id": "c"});
    assert!(ask(&repo, &["claude-code"], &payload)["additional_context"].is_string());
    repo.write(
        ".cursor/hooks.json",
        r#"{"hooks": {"sessionStart": [{"command": "git lore hook cursor"}]}}"#,
    );
    assert_eq!(ask(&repo, &["claude-code"], &payload), json!({}));
    assert!(told(&repo, "cursor", payload).contains("3000"));
}

#[test]
fn whatever_goes_wrong_it_exits_0_and_says_why() {
    let repo = project();
    for payload in ["", "[]", "{", "not json", &"[".repeat(10_000)] {
        assert!(
            ask(&repo, &[], payload)["systemMessage"]
                .as_str()
                .unwrap()
                .contains("the payload on stdin")
        );
    }
    assert_eq!(ask(&repo, &[], json!({"hook_event_name": "Stop", "cwd": 7})), json!({}));
    assert!(
        ask(&repo, &["--unknown", "words"], format!("\u{feff}{}", start("startup")))
            .to_string()
            .contains("3000")
    );
    assert!(
        told(&World::new().dir("plain"), "codex", start("startup"))
            .contains("not in a git repository")
    );
    assert!(repo.typed("-C gone hook").success().stderr.contains("gone"));
    repo.write(".git/refs/lore/main", format!("{}\n", "1".repeat(40)));
    assert!(told(&repo, "codex", start("startup")).starts_with("git lore could not answer"));
}

#[test]
fn a_fresh_clone_is_answered_while_its_remote_still_hangs() {
    let origin = project();
    origin.lore(&["export"]).success();
    origin.commit_all("Export the memory");
    origin.git(&["clone", "-q", ".", "../clone"]);
    let clone = origin.in_dir("../clone");
    let gate = clone.dir.join("gate");
    let wait = format!(
        "for i in $(seq 300); do test -e {} && break; sleep 0.1; done; git-upload-pack",
        gate.display()
    );
    clone.git(&["config", "remote.origin.uploadpack", &wait]);

    assert!(told(&clone, "claude-code", start("startup")).contains("being fetched"));
    let has_memory = || !clone.git(&["for-each-ref", "refs/lore/main"]).is_empty();
    assert!(!has_memory());
    clone.write("gate", "");
    assert!((0..600).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        has_memory()
    }));
    assert!(told(&clone, "claude-code", start("startup")).contains("3000"));
}

#[test]
fn each_harness_process_keeps_its_own_latest_session() {
    let repo = project();
    // A script is a process with a name of its own, as a harness is.
    let script = "#!/bin/sh\nfor id; do echo '{\"source\":\"clear\",\"session_id\":\"'$id'\"}' | git lore hook; done\n";
    repo.write("harness", script);
    repo.run("chmod", &["+x", "harness"], "").success();
    for sessions in ["./harness a1 a2", "./harness b1"] {
        repo.run("sh", &["-c", sessions], "").success();
    }
    let links = std::fs::read_dir(repo.dir.join(".git/lore/session-links")).unwrap();
    let mut sessions: Vec<_> = links
        .map(|link| link.unwrap().path())
        .filter(|path| path.extension().is_none())
        .map(|path| std::fs::read_to_string(path).unwrap())
        .collect();
    sessions.sort();
    assert_eq!(sessions, ["a2", "b1"]);
}
