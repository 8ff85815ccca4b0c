//! Which notes reach an agent at each moment, and that each comes once.

use serde_json::{Value, json};

use crate::hook::{pin_all, start, told, tool};
use crate::world::Repo;

const ASKING: &str = "the integration tests hang with a connection refused error";

fn project() -> Repo {
    let repo = Repo::project();
    let cue = "integration tests hang, or fail with connection refused";
    repo.learn(&["Database first", "gotcha", "Run make db before anything else.", "--when", cue]);
    repo.learn(&["Release day", "decision", "We deploy on Tuesdays, after the tests."]);
    repo
}

fn prompt(text: &str) -> Value {
    json!({"hook_event_name": "UserPromptSubmit", "session_id": "s1", "prompt": text})
}

fn shell(event: &str, name: &str, field: &str, response: Value) -> Value {
    let mut payload = tool(event, name, json!({"command": "make check"}));
    payload[field] = response;
    payload
}

#[test]
fn a_prompt_gets_a_line_for_a_note_that_fits_once_and_again_after_compaction() {
    let repo = project();
    let ask = |text: &str| told(&repo, "claude-code", prompt(text));
    for idle in ["go on", "add tests for the parser", "", &"log line\n".repeat(50_000)] {
        assert_eq!(ask(idle), "");
    }
    let id = &repo.json(&["search", "database"])["claims"][0]["id"];
    let line = format!(
        "- [{:.10}] Database first (gotcha): Run make db before anything else.",
        id.as_str().unwrap()
    );
    assert_eq!(ask(ASKING).lines().skip(1).collect::<Vec<_>>(), [&line]);
    assert_eq!(ask(ASKING), "");
    told(&repo, "claude-code", json!({"hook_event_name": "PreCompact", "session_id": "s1"}));
    assert!(ask(ASKING).ends_with(&line));
    assert!(!repo.read(".git/lore/reads.jsonl").contains("connection"), "a prompt was logged");

    repo.change(&format!("edit {} --pin", id.as_str().unwrap()));
    assert!(told(&repo, "codex", start("startup")).contains("make db"));
    assert_eq!(told(&repo, "codex", prompt(ASKING)), "");
}

#[test]
fn a_failed_command_gets_the_notes_for_its_error_in_each_harness() {
    let repo = project();
    let noise = "compiling module\n".repeat(40);
    let error = format!("{noise}Error: integration tests hang: connection refused\n{noise}");
    let cases = |code: u8| {
        let claude = match code {
            0 => shell("PostToolUse", "Read", "tool_response", json!({"stdout": error})),
            _ => {
                shell("PostToolUseFailure", "Bash", "error", json!(format!("Exit code 1\n{error}")))
            }
        };
        let codex = json!(format!("Process exited with code {code}\nOutput:\n{error}"));
        let gemini = json!({"llmContent": format!("Output: {error}\nExit Code: {code}")});
        let cursor = json!(json!({"exitCode": code, "stdout": error}).to_string());
        [
            ("claude-code", claude),
            ("codex", shell("PostToolUse", "Bash", "tool_response", codex)),
            ("gemini", shell("AfterTool", "run_shell_command", "tool_response", gemini)),
            ("cursor", shell("postToolUse", "Shell", "tool_output", cursor)),
            (
                "opencode",
                shell(
                    "PostToolUse",
                    "bash",
                    "tool_response",
                    json!({"output": error, "exit": code}),
                ),
            ),
        ]
    };
    for code in [0, 1] {
        for (harness, payload) in cases(code) {
            let text = told(&repo, harness, payload);
            assert_eq!(text.contains("Database first"), code == 1, "{harness}: {text}");
        }
    }
    // Claude Code sends this event only after a success, whatever the command printed.
    let mut success = shell("PostToolUse", "Bash", "tool_response", json!({"stdout": error}));
    success["session_id"] = "s2".into();
    assert_eq!(told(&repo, "claude-code", success), "");
}

#[test]
fn notes_on_the_edited_lines_come_first_and_the_rest_with_the_next_edit() {
    let repo = Repo::project();
    let functions: String =
        (10..35).map(|n| format!("def f{n}():\r\n    return {n}\r\n\r\n")).collect();
    repo.write("big.py", functions);
    let note = |n| json!({"subject": format!("On f{n}"), "predicate": "gotcha", "object": "Mind it. ".repeat(15), "files": [format!("big.py#f{n}")]});
    let batch: String = (10..35).map(|n| format!("{}\n", note(n))).collect();
    repo.run("git-lore", &["write", "--batch"], batch).success();
    let notes = |text: String| -> Vec<String> {
        text.lines().filter_map(|line| Some(line.split_once("] On ")?.1[..3].to_owned())).collect()
    };

    let edit = json!({"file_path": "big.py", "old_string": "f34():\n    return 34"});
    let first = notes(told(&repo, "claude-code", tool("PreToolUse", "Edit", edit.clone())));
    assert!(first[0] == "f34" && first.len() < 25, "{first:?}");
    assert_eq!(told(&repo, "claude-code", tool("PostToolUse", "Edit", edit.clone())), "");
    let mut all =
        [first, notes(told(&repo, "claude-code", tool("PreToolUse", "Edit", edit)))].concat();
    all.sort();
    assert_eq!(all, (10..35).map(|n| format!("f{n}")).collect::<Vec<_>>());

    let patch = "*** Begin Patch\n*** Update File: big.py\n@@\n     return 29\n \n def f30():\n-    return 30\n+    return 0\n*** End Patch";
    let patching = tool("PreToolUse", "apply_patch", json!({"command": patch}));
    assert_eq!(notes(told(&repo, "codex", patching))[..2], ["f30", "f10"]);
}

#[test]
fn a_shell_command_hears_once_of_the_notes_that_it_made_stale_and_of_no_others() {
    let repo = Repo::project();
    repo.write("notes.txt", "gone soon\n");
    repo.commit_all("Add notes");
    repo.learn(&["server", "port", "3000", "--file", "src/server.js:1-1"]);
    repo.learn(&["admin", "port", "8080", "--file", "src/server.js:2-2"]);
    repo.learn(&["notes", "say", "gone soon", "--file", "notes.txt:1-1"]);
    repo.write("src/server.js", repo.read("src/server.js").replace("8080", "9090"));
    repo.commit_all("Move the admin port");
    let after =
        || told(&repo, "claude-code", shell("PostToolUse", "Bash", "tool_response", json!({})));
    assert_eq!(after(), "");

    repo.write("src/server.js", repo.read("src/server.js").replace("3000", "4000"));
    let text = after();
    assert!(
        text.contains("src/server.js made 1 note stale") && text.contains("server port: 3000"),
        "{text}"
    );
    std::fs::remove_file(repo.dir.join("notes.txt")).unwrap();
    let text = after();
    assert!(text.contains("notes.txt made 1 note stale") && !text.contains("port"), "{text}");
    assert_eq!(after(), "");
}

#[test]
fn a_subagent_gets_a_short_briefing_and_every_briefing_fits_in_the_harnesss_unit() {
    let repo = Repo::project();
    let text = "Перед выпуском проверьте очередь 🚀🚀🚀🚀. ".repeat(8);
    let note =
        |n| json!({"subject": format!("Правило {n}"), "predicate": "gotcha", "object": text});
    repo.write_batch((0..60).map(note)).success();
    let for_task = repo.typed("context очередь").success().stdout;
    let titles = for_task.lines().filter(|line| line.starts_with("- [") && line.ends_with(')'));
    assert!(titles.count() <= 6 && for_task.matches("): Перед").count() > 20, "{for_task}");

    pin_all(&repo);
    let codex = told(&repo, "codex", start("startup"));
    let claude = told(&repo, "claude-code", start("startup"));
    assert!((6000..=8000).contains(&codex.len()), "{}", codex.len());
    assert!((6000..=8000).contains(&claude.encode_utf16().count()));

    let subagent =
        json!({"hook_event_name": "SubagentStart", "session_id": "s1", "agent_id": "a1"});
    let short = told(&repo, "claude-code", subagent);
    assert!(short.contains("Перед") && short.encode_utf16().count() <= 2500, "{short}");
}

#[test]
fn a_briefing_has_what_the_user_told_this_agent_and_the_last_session_on_the_branch() {
    let repo = project();
    let claude = repo.as_agent("claude-code");
    claude.learn(&["Changelog", "preference", "Always add an entry.", "--told", "--shared"]);
    claude.learn(&["Staging", "note", "Staging is shared with sales.", "--told", "--shared"]);
    for (id, branch, day) in
        [("old", "main", 1), ("last", "main", 2), ("other", "topic", 3), ("s1", "main", 4)]
    {
        let message = json!({"role": "user", "text": "hi", "branch": branch, "timestamp": format!("2026-01-0{day}T10:00:00Z")});
        let session = json!({"source": "x", "session_id": id, "cwd": repo.dir, "title": format!("Work {id}"), "messages": [message]});
        repo.run("git-lore", &["sessions", "push"], session.to_string()).success();
    }
    let briefing = told(&repo, "claude-code", start("startup"));
    let last = "The last session on this branch ended on 2026-01-02: Work last (`git lore sessions show last`).";
    for expected in ["Always add an entry.", "## What the user told you", "shared with sales", last]
    {
        assert!(briefing.contains(expected), "{briefing}");
    }
    assert!(!told(&repo, "codex", start("startup")).contains("sales"));
}

#[test]
fn gemini_gets_the_briefing_that_a_clear_drops_with_the_next_prompt() {
    let repo = project();
    assert_eq!(told(&repo, "gemini", start("clear")), "");
    let next = json!({"hook_event_name": "BeforeAgent", "session_id": "s1", "prompt": "go on"});
    assert!(told(&repo, "gemini", next.clone()).contains("make db"));
    assert_eq!(told(&repo, "gemini", next), "");
}

#[test]
fn setup_adds_the_new_moments_to_older_settings_and_leaves_their_entries() {
    let repo = Repo::project();
    let entry =
        |command| json!({"matcher": "Edit", "hooks": [{"type": "command", "command": command}]});
    let old = entry("git lore hook claude-code");
    repo.write(".claude/settings.json", json!({"hooks": {"PostToolUse": [old]}}).to_string());
    for _ in 0..2 {
        repo.lore(&["setup", "claude-code"]).success();
    }
    let hooks =
        &serde_json::from_str::<Value>(&repo.read(".claude/settings.json")).unwrap()["hooks"];
    let after_tools = hooks["PostToolUse"].as_array().unwrap();
    assert_eq!(
        (after_tools.len(), &after_tools[0]),
        (3, &entry("git -c alias.lore=!# lore hook claude-code"))
    );
    assert_eq!(after_tools[2]["matcher"], "Read");
    assert_eq!(after_tools[1]["matcher"], "Bash|PowerShell");
    for event in ["UserPromptSubmit", "PostToolUseFailure", "SubagentStart"] {
        assert_eq!(hooks[event].as_array().unwrap().len(), 1, "{event}");
    }
}

#[test]
fn a_record_that_cannot_be_kept_costs_no_briefing_and_makes_no_noise() {
    let repo = project();
    repo.write(".git/lore/deliveries", "a file in the folder's place");
    let subagent =
        json!({"hook_event_name": "SubagentStart", "session_id": "s1", "agent_id": "a1"});
    for payload in [start("startup"), subagent] {
        assert!(told(&repo, "claude-code", payload).contains("make db"));
    }
    for payload in [prompt("go on"), shell("PostToolUse", "Bash", "tool_response", json!({}))] {
        assert_eq!(told(&repo, "claude-code", payload), "");
    }
}

/// What a new session of Codex, or of Claude Code, is told after this command.
fn after_command(repo: &Repo, harness: &str, input: Value, output: &str) -> String {
    let mut payload = tool("PostToolUse", "Bash", input.clone());
    payload["session_id"] =
        blake3::hash(format!("{harness}{input}{output}").as_bytes()).to_hex().as_str().into();
    payload["tool_response"] =
        if harness == "codex" { json!(output) } else { json!({"stdout": output}) };
    told(repo, harness, payload)
}

#[test]
fn output_shows_a_failure_where_the_code_is_missing_or_hidden() {
    let repo = project();
    let failure = "db.c:3:5: error: integration tests hang: connection refused\n";
    let passed = "Error: integration tests hang: connection refused\n3 passed in 0.1s\n";
    let missing = "cat: integration tests hang: No such file or directory\n";
    for (harness, line, output, fails) in [
        ("codex", "make check", failure, true),
        ("codex", "pytest", passed, false),
        ("codex", "cat old.log", failure, false),
        ("codex", "cd src && git log | grep error", failure, false),
        ("codex", "cat gone", missing, true),
        ("claude-code", "make check 2>&1 | tail -5", failure, true),
        ("claude-code", "make check || true", failure, true),
        ("claude-code", "cd src && make check", failure, false),
        ("claude-code", "grep error old.log | head", failure, false),
    ] {
        let text = after_command(&repo, harness, json!({"command": line}), output);
        assert_eq!(text.contains("Database first"), fails, "{harness}, {line}: {text}");
    }
}

#[test]
fn a_command_that_shows_a_file_brings_its_notes_once() {
    let repo = Repo::project();
    repo.learn(&["server", "port", "3000", "--file", "src/server.js:1-1"]);
    repo.learn(&["No logging", "pattern", "Return errors.", "--file", "src/"]);
    let brings = |input: Value| {
        let text = after_command(&repo, "codex", input, "");
        assert_eq!(text.contains("No logging"), text.contains("server port: 3000"), "{text}");
        text.contains("2 notes on src/server.js")
    };
    for line in [
        "cat src/server.js",
        "cd src && sed -n '1,20p' server.js",
        "bash -lc 'nl -ba \"src/server.js\" | head -n 5'",
        "tail -n 2 <src/../src/server.js 2>/dev/null",
        "rg -n -C 2 PORT src/server.js src/server.js",
        "grep -e PORT src/server.js",
        "cd src; git --no-pager show HEAD:src/server.js",
        "git -C src show HEAD:./server.js",
    ] {
        assert!(brings(json!({"command": line})), "{line}");
    }
    assert!(brings(json!({"cmd": ["bash", "-lc", "less server.js"], "workdir": "src"})));
    for line in [
        "ls src/server.js; echo cat src/server.js",
        "rg PORT src",
        "grep -A 2 src/server.js README.md",
        "grep -l PORT src/server.js",
        "sed -i s/x/x/ src/server.js",
        "cat src/server.js >copy",
        "cat <<E\ncat src/server.js\nE",
    ] {
        assert!(!brings(json!({"command": line})), "{line}");
    }

    let read = tool("PostToolUse", "Bash", json!({"command": "cat src/server.js"}));
    assert!(told(&repo, "claude-code", read.clone()).contains("server port: 3000"));
    assert_eq!(told(&repo, "claude-code", read), "");
    let edit = tool("PreToolUse", "Edit", json!({"file_path": "src/server.js"}));
    assert_eq!(told(&repo, "claude-code", edit), "");
}

fn read_in_gemini(repo: &Repo, content: String) -> String {
    let mut read = tool("AfterTool", "read_file", json!({"file_path": "src/server.js"}));
    read["tool_response"] = json!({"llmContent": content});
    told(repo, "gemini", read)
}

#[test]
fn a_note_that_the_harness_would_cut_off_waits_for_the_next_read() {
    let repo = Repo::project();
    repo.teach("server port 3000 --file src/server.js:1");
    assert_eq!(read_in_gemini(&repo, "x".repeat(70_000)), "");
    assert!(read_in_gemini(&repo, "x".into()).contains("server port: 3000"));
}

#[test]
fn subagents_that_cannot_be_told_apart_each_get_a_files_notes() {
    let repo = Repo::project();
    let delegate = |event| told(&repo, "gemini", tool(event, "invoke_agent", json!({})));
    delegate("BeforeTool");
    delegate("BeforeTool");
    read_in_gemini(&repo, "x".into());
    repo.teach("server port 3000 --file src/server.js:1");
    let is_told = || read_in_gemini(&repo, "x".into()).contains("server port: 3000");
    assert!(is_told() && is_told());
    delegate("AfterTool");
    delegate("AfterTool");
    assert!(is_told() && !is_told());
}

#[test]
fn a_fresh_clones_session_is_briefed_once_its_memory_is_there() {
    let team = crate::team::Team::new();
    team.dev.sync();
    let clone = team.plain_clone("cloud");
    assert!(told(&clone, "claude-code", start("startup")).contains("Your briefing follows"));
    clone.typed("status").success();
    let prompt =
        json!({"hook_event_name": "UserPromptSubmit", "session_id": "s1", "prompt": "Hello"});
    assert!(told(&clone, "claude-code", prompt.clone()).contains("3000"));
    assert_eq!(told(&clone, "claude-code", prompt), "");
}

#[test]
fn a_viewer_in_a_loop_has_not_failed_and_a_cut_output_still_has() {
    let repo = Repo::project();
    repo.learn(&["frobnic_init is not defined", "gotcha", "Run make gen."]);
    let output =
        "Traceback (most recent call last):\nNameError: name 'frobnic_init' is not defined\n";
    for line in ["for f in *.log; do cat $f; done", "find . -name '*.log' | xargs cat"] {
        assert_eq!(after_command(&repo, "codex", json!({"command": line}), output), "");
    }
    let cut = format!(
        "...output truncated...\n\nFull output saved to: /data/share/tool-output/tool_2cc2\n\n{output}"
    );
    assert!(
        after_command(&repo, "codex", json!({"command": "python3 a.py"}), &cut)
            .contains("make gen")
    );
}

#[test]
fn the_most_specific_of_a_files_notes_come_first() {
    let repo = Repo::project();
    let places = [
        ("Wide", "**/*.js"),
        ("Folder", "src/**/*.js"),
        ("File", "src/server.js"),
        ("Line", "src/server.js:1"),
    ];
    for (title, place) in places {
        repo.learn(&[title, "gotcha", "Text", "--file", place]);
    }
    let read = tool("PostToolUse", "Read", json!({"file_path": "src/server.js"}));
    let text = told(&repo, "claude-code", read);
    let positions = places.map(|(title, _)| text.find(&format!("] {title}")).unwrap());
    assert!(positions.iter().rev().is_sorted(), "{text}");
}

#[test]
fn one_variable_turns_memory_off_for_a_run() {
    let repo = Repo::project();
    repo.teach("server port 3000");
    let off = repo.with_env("LORE_OFF", "1");
    assert_eq!(told(&off, "claude-code", start("startup")), "");
    assert_eq!(
        crate::mcp::Client::new(&off).request("tools/list", json!({}))["result"]["tools"],
        json!([])
    );
    assert_ne!(told(&repo.with_env("LORE_OFF", "0"), "claude-code", start("startup")), "");
}
