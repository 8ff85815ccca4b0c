//! Fuzzing the adapters, by way of files and the real store.

use serde_json::{Value, json};

use super::browse::TextWindow;
use super::intake::Intake;
use super::store::Store;
use crate::fuzz::{for_mutants, mutated_json};
use crate::harness;
use crate::harness::transcript::{Container, Transcript};

fn records() -> Vec<Value> {
    let call = json!({"type": "tool_use", "id": "c", "name": "Skill", "input": {"skill": "é"},
        "arguments": "{\"a\":[1]}"});
    let result = json!({"type": "tool_result", "tool_use_id": "c",
        "content": "<persisted-output>\n/s/tool-results/é"});
    let message = json!({"role": "user", "model": "m",
        "content": [{"type": "text", "text": "<user_query>é</user_query>"}, call, result]});
    let time = "2026-01-01T00:00:00Z";
    let mut records = vec![
        json!({"sessionId": "s", "session_id": "s", "projectHash": "h", "kind": "subagent",
            "cwd": "~/é", "messages": [message]}),
        json!({"type": "gemini", "id": "1", "content": [{"text": "a"}],
            "toolCalls": [{"name": "n", "result": [{"text": "r"}]}]}),
        json!({"$rewindTo": "1"}),
        json!({"$set": {"messages": [{"type": "gemini", "id": "2", "content": "a"}]}}),
        json!({"type": "queue-operation", "operation": "enqueue", "content": "é\n<a>"}),
        json!({"type": "queue-operation", "operation": "popAll"}),
        json!({"type": "event_msg", "payload": {"type": "thread_rolled_back", "num_turns": 1}}),
        json!({"type": "user.message", "id": "e", "data": {"content": "<reminder>é</reminder>é"}}),
        json!({"kind": 0, "v": {"workingDirectory": "file:///%C3%A9", "requests": []}}),
        json!({"kind": 2, "k": ["requests"], "i": 0, "v": [{"message": {"text": "é"}}]}),
        json!({"type": "session_meta", "payload": {"id": "s", "forked_from_id": "s"},
            "timestamp": 1.5}),
        json!({"type": "turn_context", "payload": {"turn_id": "1"}}),
        json!({"type": "response_item",
            "payload": {"type": "a_output", "output": "{\"output\":\"x\",\"metadata\":{}}"}}),
    ];
    let shared = |kind| {
        json!({"type": kind, "role": kind, "uuid": "u", "isSidechain": true,
            "timestamp": time, "message": message})
    };
    records.extend(["user", "assistant", "message"].map(shared));
    records
}

#[test]
fn transcripts() {
    let records = records();
    let file = tempfile::NamedTempFile::new().unwrap();
    let clean: String = records.iter().map(|record| format!("{record}\n")).collect();
    let store = Store::scratch().unwrap();
    for_mutants(&[&clean], |bytes, chance| {
        let source = chance.choice(Vec::from_iter(harness::sources())).unwrap();
        let container = if chance.u8(..4) == 0 { Container::Document } else { Container::Lines };
        let misshapen: String =
            records.iter().map(|record| format!("{}\n", mutated_json(record, chance))).collect();
        let bytes = if chance.bool() { bytes } else { misshapen.as_bytes() };
        let transcript = Transcript { path: file.path().to_owned(), container, source };
        // Read as it grows or at once, a file must give the same messages.
        let [grown, whole] = [chance.usize(..=bytes.len()), 0].map(|first| {
            let mut intake = Intake::rehearse(&store).unwrap();
            let ends_value = |length: &usize| bytes[..*length].ends_with(b"\n");
            for length in [(0..=first).rfind(ends_value).unwrap_or(0), bytes.len()] {
                std::fs::write(&file, &bytes[..length]).unwrap();
                transcript.read(&mut intake, None, &mut |_| {}).unwrap();
            }
            let report = |message| {
                store.report(message, TextWindow { start: 0, bytes: 3 }).unwrap().message_id
            };
            let ids: Vec<_> = store
                .messages("1 ORDER BY position", [])
                .unwrap()
                .into_iter()
                .map(report)
                .collect();
            intake.finish(file.path()).unwrap();
            ids
        });
        assert!(
            container == Container::Document || source.is_log_of_changes || grown == whole,
            "{}: {}",
            source.name,
            bytes.escape_ascii()
        );
    });
}
