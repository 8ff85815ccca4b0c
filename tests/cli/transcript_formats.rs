//! Each harness's transcripts, found where that harness keeps them.

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::shorthand::columns;
use crate::transcript::{Transcript, append};
use crate::world::{Repo, World, samples};

const EXCHANGE: [&str; 4] = [
    "user text: list files",
    "assistant call shell: command: ls",
    "tool result shell: a.txt",
    "assistant text: one file",
];

pub fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// Open, in write-ahead mode, as a running harness has it.
pub fn database(repo: &Repo, path: &str, sql: &str) -> Connection {
    repo.home().write(path, "");
    let connection = Connection::open(repo.home().dir.join(path)).unwrap();
    connection
        .execute_batch(&format!(
            "PRAGMA journal_mode = WAL; {}",
            sql.replace("$DIR", repo.dir.to_str().unwrap())
        ))
        .unwrap();
    connection
}

/// Indexes twice, and lists the sessions of the project.
#[track_caller]
pub fn index(repo: &Repo) -> Vec<String> {
    assert_eq!(repo.sessions("index")["unreadable"], json!([]));
    assert_eq!(repo.sessions("index")["sessions"], 0);
    let mut sessions = columns(&repo.sessions("list")["sessions"], "source session_id");
    sessions.sort();
    sessions
}

#[test]
fn claude_code_with_subagents_compaction_and_saved_output() {
    let repo = Repo::project();
    let saved =
        "<persisted-output>\nFull output saved to: /old/home/s1/tool-results/t.txt\nPreview";
    Transcript::new(&repo, "s1")
        .user("list files")
        .tool("shell", json!({"command": "ls"}), saved)
        .say("one file")
        .with(json!({"isCompactSummary": true}))
        .user("we listed files")
        .save();
    repo.home().write(".claude/projects/p/s1/tool-results/t.txt", "a.txt");
    let subagent =
        Transcript::new(&repo, "s1").with(json!({"isSidechain": true})).user("dig").say("dug");
    repo.home().write(
        ".claude/projects/p/s1/subagents/workflows/w/agent-a1.jsonl",
        subagent.lines.concat(),
    );
    assert_eq!(index(&repo), ["claude-code s1"]);
    assert_eq!(
        repo.conversation("s1"),
        [
            &EXCHANGE[..],
            &["system summary: we listed files", "system text: dig", "assistant text: dug"]
        ]
        .concat()
    );
    let id = &repo.hits("dug --agent a1", "message_id")[0];
    assert_eq!(
        columns(&repo.sessions(&format!("context {id}"))["messages"], "text"),
        ["dig", "dug"]
    );
}

#[test]
fn codex_with_forks_archives_and_scripts() {
    let repo = Repo::project();
    let wrap = |kind: &str, payload: Value| json!({"timestamp": "2026-01-01T00:00:00Z", "type": kind, "payload": payload});
    let said = |role: &str, text: &str| json!({"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]});
    let items = [
        said("user", "list files"),
        json!({"type": "function_call", "name": "shell", "call_id": "c", "arguments": r#"{"command":["ls"]}"#}),
        json!({"type": "function_call_output", "call_id": "c", "output": r#"{"output":"a.txt","metadata":{}}"#}),
        said("assistant", "one file"),
    ];
    let mut parent = vec![
        wrap("session_meta", json!({"id": "p", "cwd": repo.dir})),
        wrap("turn_context", json!({"turn_id": "1"})),
    ];
    parent.extend(items.iter().map(|item| wrap("response_item", item.clone())));
    parent.push(wrap("event_msg", json!({"type": "agent_message", "message": "one file"})));
    parent.push(wrap("compacted", json!({"message": "", "replacement_history": items})));
    let own = [
        wrap("turn_context", json!({"turn_id": "2"})),
        wrap("response_item", said("user", "<environment_context>x</environment_context>")),
        wrap(
            "response_item",
            json!({"type": "custom_tool_call", "name": "exec", "input": "run()"}),
        ),
        wrap(
            "event_msg",
            json!({"type": "item_completed", "item": {"type": "CommandExecution", "command": ["pwd"], "stdout": "/"}}),
        ),
    ];
    let header = [wrap("session_meta", json!({"id": "f", "cwd": repo.dir, "forked_from_id": "p"}))];
    let home = repo.home();
    home.write(".codex/sessions/2026/01/01/rollout-1.jsonl", lines(&parent));
    let fork = lines(&[&header[..], &parent, &own].concat());
    home.write(
        ".codex/sessions/2026/01/02/rollout-2.jsonl.zst",
        zstd::encode_all(fork.as_bytes(), 1).unwrap(),
    );
    home.write(
        ".codex/archived_sessions/rollout-0.jsonl",
        lines(&[&[json!({"id": "old", "cwd": repo.dir})], &items[..]].concat()),
    );
    assert_eq!(index(&repo), ["codex f", "codex old", "codex p"]);
    assert_eq!([repo.conversation("p"), repo.conversation("old")], [EXCHANGE, EXCHANGE]);
    assert_eq!(
        repo.conversation("f")[1..],
        ["assistant call exec: run()", "assistant call shell: pwd", "tool result shell: /"]
    );
    assert!(repo.conversation("f")[0].starts_with("system"));

    // The same words at the same time are still a new message, and moving the file adds none.
    let live = home.dir.join(".codex/sessions/2026/01/01/rollout-1.jsonl");
    append(&live, &lines(&parent[2..3]));
    assert_eq!(repo.sessions("index")["messages"], 1);
    std::fs::rename(live, home.dir.join(".codex/archived_sessions/rollout-1.jsonl")).unwrap();
    assert_eq!((&repo.sessions("index")["messages"], repo.conversation("p").len()), (&json!(0), 5));

    // A fork does not bring back a parent that is forgotten.
    repo.sessions("forget p");
    let header = [wrap("session_meta", json!({"id": "g", "cwd": repo.dir, "forked_from_id": "p"}))];
    home.write(
        ".codex/sessions/2026/01/03/rollout-3.jsonl",
        lines(&[&header[..], &parent, &own].concat()),
    );
    repo.sessions("index");
    assert_eq!(repo.conversation("g"), repo.conversation("f"));
}

#[test]
fn gemini_with_updates_and_rewinds() {
    let repo = Repo::project();
    let result = json!([{"functionResponse": {"response": {"output": "a.txt"}}}]);
    let messages = [
        json!({"id": "1", "type": "user", "content": [{"text": "list files"}]}),
        json!({"id": "2", "type": "gemini", "toolCalls": [{"id": "c", "name": "shell", "args": {"command": "ls"}, "result": result}]}),
        json!({"id": "3", "type": "gemini", "content": "one file"}),
    ];
    let log = [
        &[json!({"sessionId": "g", "projectHash": "x"})],
        &messages[..2],
        &[
            json!({"id": "3", "type": "gemini", "content": "one"}),
            json!({"id": "4", "type": "user", "content": "regret"}),
        ],
        &[
            json!({"$rewindTo": "4"}),
            messages[2].clone(),
            json!({"id": "5", "type": "user", "content": "thanks"}),
        ],
    ];
    let home = repo.home();
    home.write(".gemini/tmp/slug/.project_root", repo.dir.to_str().unwrap());
    home.write(".gemini/tmp/slug/chats/session-1.jsonl", lines(&log.concat()));
    home.write(
        ".gemini/tmp/slug/chats/session-1.json",
        format!("{:#}", json!({"sessionId": "g", "projectHash": "x", "messages": messages})),
    );
    let hash = repo.run("sha256sum", &[], repo.dir.to_str().unwrap()).stdout[..64].to_owned();
    home.write(
        &format!(".gemini/tmp/{hash}/chats/s.json"),
        json!({"sessionId": "h", "projectHash": hash, "messages": messages}).to_string(),
    );
    assert_eq!(index(&repo), ["gemini g", "gemini h"]);
    assert_eq!(repo.sessions("show h")["session"]["project"], "$WORLD/project");
    let expected = [&EXCHANGE[..], &["user text: thanks"]].concat();
    assert_eq!(
        (repo.conversation("g"), repo.hits("regret", "text").len()),
        (expected.iter().map(|line| line.to_string()).collect(), 0)
    );
    home.write(".gemini/tmp/slug/chats/session-1.jsonl", format!("\n{}", lines(&log.concat())));
    index(&repo);
    assert_eq!(repo.conversation("g"), expected);
}

#[test]
fn cursor_from_files_and_from_the_editor() {
    let repo = World::new().repo("my.app-2");
    let encoded = repo.dir.to_str().unwrap().replace(['/', '.'], "-").replace("--", "-");
    let said = |role: &str, block: Value| json!({"role": role, "message": {"content": [block]}});
    let records = [
        said("user", json!({"type": "text", "text": "<user_query>\nlist files\n</user_query>"})),
        said("assistant", json!({"type": "text", "text": "[REDACTED]"})),
        said("assistant", json!({"type": "tool_use", "name": "shell", "input": {"command": "ls"}})),
        json!({"type": "turn_ended"}),
    ];
    repo.home().write(
        &format!(".cursor/projects/{}/agent-transcripts/c/c.jsonl", &encoded[1..]),
        lines(&records),
    );
    let _editor = database(
        &repo,
        ".config/Cursor/User/globalStorage/state.vscdb",
        r#"CREATE TABLE cursorDiskKV (key TEXT UNIQUE, value BLOB); INSERT INTO cursorDiskKV VALUES
        ('composerData:e', '{"name":"Files","fullConversationHeadersOnly":[{"bubbleId":"z"},{"bubbleId":"a"}]}'),
        ('bubbleId:e:a', '{"type":2,"rawText":"one file"}'), ('bubbleId:e:b', NULL), ('bubbleId:e:c', '{'),
        ('bubbleId:e:z', '{"type":1,"text":"list files","workspaceProjectDir":"$DIR"}')"#,
    );
    assert_eq!(index(&repo), ["cursor c", "cursor e"]);
    assert_eq!(repo.conversation("c"), EXCHANGE[..2]);
    assert_eq!(repo.conversation("e"), [EXCHANGE[0], EXCHANGE[3]]);
}

#[test]
fn opencode_in_three_generations_and_in_use() {
    let repo = Repo::project();
    let tool = json!({"type": "tool", "tool": "shell", "callID": "c", "state": {"input": {"command": "ls"}, "output": "a.txt"}});
    for (path, content) in [
        ("session/p/s0", json!({"id": "s0", "directory": repo.dir})),
        ("message/s0/m1", json!({"role": "user"})),
        ("message/s0/m2", json!({"role": "assistant"})),
        ("part/m1/p1", json!({"type": "text", "text": "list files"})),
        ("part/m2/p2", tool.clone()),
        ("part/m2/p3", json!({"type": "text", "text": "one file"})),
    ] {
        repo.home()
            .write(&format!(".local/share/opencode/storage/{path}.json"), content.to_string());
    }
    let live = database(
        &repo,
        ".local/share/opencode/opencode.db",
        &format!(
            r#"CREATE TABLE session (id, directory); CREATE TABLE session_v2 (id, directory); CREATE TABLE account (token);
            CREATE TABLE message (id, session_id, time_created, data);
            CREATE TABLE part (id, message_id, session_id, time_created, time_updated, data);
            CREATE TABLE session_message (id, session_id, type, seq, time_created, time_updated, data);
            INSERT INTO session VALUES ('s1', '$DIR'); INSERT INTO session_v2 VALUES ('s2', '$DIR');
            INSERT INTO message VALUES ('m1', 's1', 1, '{{"role":"user"}}'), ('m2', 's1', 2, '{{"role":"assistant"}}');
            INSERT INTO part VALUES ('p1', 'm1', 's1', 1, 1, '{{"type":"text","text":"list files"}}'), ('p2', 'm2', 's1', 2, 2, '{tool}'),
                ('p3', 'm2', 's1', 3, 3, '{{"type":"text","text":"one"}}'), ('old', 'm1', 's2', 1, 1, '{{"type":"text","text":"stale"}}');
            INSERT INTO session_message VALUES ('a', 's2', 'user', 1, 1, 1, '{{"text":"list files"}}'),
                ('b', 's2', 'assistant', 2, 2, 2, '{{"content":[{tool},{{"type":"text","text":"one file"}}]}}');"#
        ),
    );
    assert_eq!(repo.sessions("index --session s2")["sessions"], 1);
    assert_eq!(index(&repo), ["opencode s0", "opencode s1", "opencode s2"]);
    live.execute_batch(
        r#"BEGIN; UPDATE part SET time_updated = 9, data = '{"type":"text","text":"one file"}' WHERE id = 'p3'"#,
    )
    .unwrap();
    assert_eq!(repo.sessions("index")["updated"], 0);
    live.execute_batch("COMMIT").unwrap();
    assert_eq!(repo.sessions("index")["updated"], 1);
    assert_eq!(["s0", "s1", "s2"].map(|session| repo.conversation(session)), [EXCHANGE; 3]);
}

#[test]
fn openclaw_from_archives_and_a_database_that_drops_rows() {
    let repo = Repo::project();
    let said = |id: &str, message: Value| json!({"type": "message", "id": id, "message": message});
    let events = |id: &str| {
        [
            json!({"type": "session", "id": id, "cwd": repo.dir}),
            said("1", json!({"role": "user", "content": "list files"})),
            said(
                "2",
                json!({"role": "assistant", "content": [{"type": "toolCall", "id": "c", "name": "shell", "arguments": {"command": "ls"}}]}),
            ),
            said(
                "3",
                json!({"role": "toolResult", "toolCallId": "c", "content": [{"type": "text", "text": "a.txt"}]}),
            ),
            said(
                "4",
                json!({"role": "assistant", "content": [{"type": "text", "text": "one file"}]}),
            ),
        ]
    };
    repo.home().write(
        ".openclaw/agents/main/sessions/f.jsonl.reset.2026-01-01T00-00-00.000Z",
        lines(&events("f")),
    );
    let live = database(
        &repo,
        ".openclaw/agents/main/agent/openclaw-agent.sqlite",
        "CREATE TABLE transcript_events (session_id, seq, event_json)",
    );
    for (seq, event) in (0..).zip(events("d")) {
        live.execute("INSERT INTO transcript_events VALUES ('d', ?, ?)", (seq, event.to_string()))
            .unwrap();
    }
    assert_eq!(index(&repo), ["openclaw d", "openclaw f"]);
    live.execute_batch("DELETE FROM transcript_events WHERE seq < 3").unwrap();
    index(&repo);
    assert_eq!([repo.conversation("f"), repo.conversation("d")], [EXCHANGE, EXCHANGE]);
    assert_eq!(repo.hits("list --agent main", "role").len(), 2);
}

#[test]
fn hermes_keeps_what_compression_overwrites_and_waits_out_a_lock() {
    let repo = Repo::project();
    let live = database(
        &repo,
        ".hermes/profiles/work/state.db",
        r#"CREATE TABLE sessions (id, cwd); INSERT INTO sessions VALUES ('h', '$DIR');
        CREATE TABLE messages (id, session_id, role, content, tool_calls, tool_call_id, timestamp); INSERT INTO messages VALUES
        (1, 'h', 'user', char(0) || 'json:[{"type":"text","text":"list files"}]', NULL, NULL, 1767225609.5),
        (2, 'h', 'assistant', NULL, '[{"id":"c","function":{"name":"shell","arguments":"{\"command\":\"ls\"}"}}]', NULL, 1767225601),
        (3, 'h', 'tool', 'a.txt', NULL, 'c', 1767225602), (4, 'h', 'assistant', 'one file', NULL, NULL, 1767225603)"#,
    );
    assert_eq!(index(&repo), ["hermes h"]);
    live.execute_batch(
        "PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE; UPDATE messages SET content = 'pruned' WHERE id = 3",
    )
    .unwrap();
    assert!(repo.typed("sessions index").success().stderr.contains("locked"));
    live.execute_batch("COMMIT").unwrap();
    index(&repo);
    assert_eq!(repo.conversation("h"), [&EXCHANGE[..], &["tool result shell: pruned"]].concat());
    live.execute_batch("ALTER TABLE sessions ADD title; UPDATE sessions SET title = 'Named later'")
        .unwrap();
    index(&repo);
    assert_eq!(repo.sessions("show h")["session"]["title"], "Named later");
}

#[test]
fn openclaw_reads_compressed_events_up_to_a_limit() {
    let repo = Repo::project();
    let live = database(
        &repo,
        ".openclaw/agents/main/agent/openclaw-agent.sqlite",
        "CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd)",
    );
    let packed = |text: &str| {
        let event = json!({"type": "message", "message": {"role": "assistant", "content": text}});
        zstd::encode_all(event.to_string().as_bytes(), 1).unwrap()
    };
    let frames = [packed(&"x".repeat(17 << 20)), packed("cut")[..9].to_vec(), packed("read")];
    for (seq, frame) in (0..).zip(frames) {
        live.execute("INSERT INTO transcript_events VALUES ('s', ?, NULL, ?)", (seq, frame))
            .unwrap();
    }
    let skipped = json!({"event that is damaged or over 16 MiB": 2});
    assert_eq!(repo.sessions("index")["skipped"], skipped);
    assert_eq!(repo.conversation("s"), ["assistant text: read"]);
}

#[test]
fn a_fork_in_openclaw_or_copilot_leaves_out_what_it_copied() {
    let repo = Repo::project();
    for (session, parent, own) in [("a", None, "left"), ("b", Some("a"), "right")] {
        let time = "2026-01-01T00:00:00Z";
        let mut openclaw = vec![
            json!({"type": "session", "id": session, "parentSession": parent, "timestamp": time}),
        ];
        let mut copilot = vec![
            json!({"type": "session.start", "data": {"sessionId": session}, "timestamp": time}),
        ];
        for text in ["shared", own] {
            openclaw.push(json!({"type": "message", "id": text,
                "message": {"role": "user", "content": text}}));
            copilot.push(json!({"type": "user.message", "id": text, "data": {"content": text}}));
        }
        repo.home()
            .write(&format!(".openclaw/agents/main/sessions/{session}.jsonl"), lines(&openclaw));
        repo.home().write(&format!(".copilot/session-state/{session}.jsonl"), lines(&copilot));
    }
    assert_eq!(repo.sessions("index")["messages"], 6);
    assert_eq!(repo.hits("shared --all-projects", "session_id"), ["a", "a"]);
}

#[test]
fn copilot_with_a_subagent_and_a_rewind() {
    let repo = Repo::project();
    let call = json!({"toolCallId": "c", "name": "shell", "toolName": "shell",
        "arguments": {"command": "ls"}});
    let events = [
        ("session.start", json!({"sessionId": "c"})),
        ("user.message", json!({"content": "list files", "transformedContent": "<x>list files"})),
        ("assistant.message", json!({"content": "", "toolRequests": [call]})),
        ("tool.execution_start", call.clone()),
        ("assistant.message", json!({"content": "dug", "parentToolCallId": "c"})),
        ("tool.execution_complete", json!({"toolCallId": "c", "result": {"content": "a.txt"}})),
        ("assistant.message", json!({"content": "one file"})),
        ("user.message", json!({"content": "regret"})),
        ("session.snapshot_rewind", json!({"upToEventId": "7"})),
        ("user.message", json!({"content": "how to", "source": "skill-pdf"})),
    ];
    let events = events.into_iter().enumerate();
    let events =
        events.map(|(id, (kind, data))| json!({"type": kind, "id": id.to_string(), "data": data}));
    let home = repo.home();
    home.write(".copilot/session-state/c/events.jsonl", lines(&Vec::from_iter(events)));
    home.write(".copilot/session-state/c/workspace.yaml", format!("cwd: {}\n", repo.dir.display()));
    assert_eq!(index(&repo), ["copilot c"]);
    let more = ["system text: how to", "assistant text: dug"];
    assert_eq!(repo.conversation("c"), [&EXCHANGE[..], &more].concat());
}

#[test]
fn vscode_from_a_document_and_from_its_log_of_changes() {
    let repo = World::new().repo("my app");
    let asked = |id: &str, text: &str| json!({"requestId": id, "message": {"text": text}});
    let parts = json!([
        {"kind": "toolInvocationSerialized", "toolId": "run", "invocationMessage": "Running"},
        {"value": "one "}, {"kind": "inlineReference", "name": "file"}]);
    let result = json!({"metadata": {
        "toolCallRounds": [{"toolCalls": [{"id": "c", "name": "shell",
            "arguments": r#"{"command":"ls"}"#}]}],
        "toolCallResults": {"c": {"content": [
            {"value": {"node": {"children": [{"text": "a.txt"}]}}}]}}}});
    let whole = json!({"requestId": "1", "message": {"text": "list files"},
        "response": parts, "result": result});
    let folder = repo.home().dir.join(".config/Code/User/workspaceStorage/w");
    let write =
        |name: &str, text: String| repo.home().write(folder.join(name).to_str().unwrap(), text);
    let uri = format!("file://{}", repo.dir.display()).replace(' ', "%20");
    write("workspace.json", json!({"folder": uri}).to_string());
    write("chatSessions/d.json", json!({"sessionId": "d", "requests": [whole]}).to_string());
    let mut log = vec![
        json!({"kind": 0, "v": {"sessionId": "l", "requests": []}}),
        json!({"kind": 2, "k": ["requests"], "v": [asked("1", "list files")]}),
        json!({"kind": 2, "k": ["pendingRequests"], "v": [{"request": asked("2", "regret")}]}),
        json!({"kind": 2, "k": ["requests", 0, "response"], "v": [parts[0], {"value": "on"}]}),
    ];
    write("chatSessions/l.jsonl", lines(&log));
    assert_eq!(index(&repo), ["vscode d", "vscode l"]);
    assert_eq!(repo.conversation("d"), EXCHANGE);
    assert_eq!(
        repo.conversation("l")[1..],
        ["assistant call run: Running", "assistant text: on", "user text: regret"]
    );
    log.extend([
        json!({"kind": 2, "k": ["requests", 0, "response"], "i": 1, "v": [parts[1], parts[2]]}),
        json!({"kind": 1, "k": ["requests", 0, "result"], "v": result}),
        json!({"kind": 3, "k": ["pendingRequests"]}),
        json!({"kind": 1, "k": ["customTitle"], "v": "Files"}),
        json!({"kind": 1, "k": ["requests", 4_000_000_000_u64], "v": 1}),
    ]);
    write("chatSessions/l.jsonl", lines(&log));
    let skipped = json!({"change that does not fit its document": 1});
    assert_eq!(repo.sessions("index")["skipped"], skipped);
    assert_eq!(repo.conversation("l"), EXCHANGE);
    assert_eq!(repo.sessions("show l")["session"]["title"], "Files");
}

#[test]
fn another_tools_database_gives_way_to_the_transcripts_themselves() {
    let repo = Repo::project();
    let codex = "00000000-0000-0000-0000-000000000001";
    let _peer = database(
        &repo,
        ".lore/lore.db",
        &r#"CREATE TABLE sessions (session_id, source);
        CREATE TABLE source_files (source_file_id, source, session_id, kind, agent_file);
        CREATE TABLE messages (message_id, source_file_id, session_id, uuid, seq,
            role, project, text);
        CREATE TABLE tool_calls (message_id, tool_use_id, tool_name, input, result);
        INSERT INTO sessions VALUES ('both', 'claude-code'), ('later', 'claude-code'),
            ('$X', 'codex');
        INSERT INTO messages VALUES ('b', 'b', 'both', '', 0, 'user', '$DIR', 'copied'),
            ('l', 'l', 'later', '', 0, 'user', '$DIR', '[Request interrupted by user]'),
            ('1', 'x', '$X', '', 1, 'user', '$DIR', 'list files'),
            ('2', 'x', '$X', '', 2, 'assistant', '$DIR', 'shell {"command":"ls"}'),
            ('3', 'x', '$X', '', 3, 'system', '$DIR', 'a.txt'),
            ('4', 'x', '$X', '', 4, 'assistant', '$DIR', 'one file');
        INSERT INTO tool_calls VALUES ('2', 'c', 'shell', '{"command":"ls"}', NULL),
            ('3', 'c', '', '', 'a.txt')"#
            .replace("$X", &format!("rollout-2026-{codex}")),
    );
    Transcript::new(&repo, "both").user("original").save();
    assert_eq!(index(&repo), ["claude-code both", "claude-code later", &format!("codex {codex}")]);
    assert_eq!(repo.conversation(codex), EXCHANGE);
    assert_eq!(repo.conversation("both"), ["user text: original"]);
    assert_eq!(repo.conversation("later"), ["system text: [Request interrupted by user]"]);
    Transcript::new(&repo, "later").user("found again").save();
    index(&repo);
    assert_eq!(repo.conversation("later"), ["user text: found again"]);
    assert_eq!(columns(&repo.sessions("list --source lore-db")["sessions"], "source"), ["codex"]);
}

#[test]
fn a_document_reports_the_text_that_it_cuts() {
    let repo = Repo::project();
    let messages = json!([{"role": "user", "content": "a ".repeat(3 << 20)}]);
    repo.write("session_1.json", json!({"session_id": "h", "messages": messages}).to_string());
    let skipped = json!({"end of a long string in a record over 4 MiB": 1});
    assert_eq!(repo.sessions("index session_1.json")["skipped"], skipped);
}

#[test]
#[ignore = "needs sample files in $GIT_LORE_SAMPLES"]
fn the_samples_are_each_known_by_their_content() {
    let folder = samples("transcripts");
    for source in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap()) {
        let report =
            World::new().dir("empty").json(&["sessions", "index", source.path().to_str().unwrap()]);
        let (name, files) =
            (source.file_name().into_string().unwrap(), source.path().read_dir().unwrap().count());
        assert_eq!(report["sources"], json!({name: files}), "{report}");
        assert!(
            report["messages"].as_u64() >= Some(4)
                && report["skipped"]["line that is not JSON"].is_null(),
            "{report}"
        );
    }
}
