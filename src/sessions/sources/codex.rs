//! Codex: a rollout file for each session. Messages have no ids, and most come twice.

use super::{Source, no_companions, root};
use crate::sessions::message::Role;
use crate::sessions::read::{Container, Json, Reading, learn};

pub static SOURCE: Source = Source {
    name: "codex",
    places: |home| {
        ["sessions", "archived_sessions"]
            .map(|name| root("CODEX_HOME", home, ".codex").join(name))
            .into()
    },
    containers: &[Container::Lines],
    is_own: |record| {
        record["payload"].exists() && record["type"].exists() || record["record_type"].exists()
    },
    record,
    companions: no_companions,
    tables: &[],
    database: None,
};

/// What the harness writes in the user's name.
const INJECTED: [&str; 4] =
    ["<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<turn_aborted>"];
const HAS_HEADER: &str = "has header";
const IS_INHERITED: &str = "inherited turn";
const RUNS_SCRIPTS: &str = "runs scripts";

fn record(record: &Json<'_>, out: &mut Reading<'_, '_>) {
    let payload = &record["payload"];
    out.learn_time(&record["timestamp"]);
    match (record["type"].text(), payload["type"].text()) {
        ("session_meta", _) => header(payload, out),
        ("turn_context", _) | ("event_msg", "task_started") => turn(payload, out),
        _ if out.notes.contains_key(IS_INHERITED) => out.skip("copy of a parent session's record"),
        ("response_item", _) => item(payload, out),
        ("event_msg", "thread_name_updated") => out.title(payload["thread_name"].text()),
        ("event_msg", "item_completed") if out.notes.contains_key(RUNS_SCRIPTS) => {
            completed(&payload["item"], out)
        }
        ("compacted", _) if !payload["message"].text().is_empty() => {
            out.summary(payload["message"].text())
        }
        ("event_msg" | "compacted" | "world_state", _) => out.bookkeeping(),
        (kind, _) if payload.exists() => out.unknown("record", kind),
        // Files from before October 2025 have no envelope.
        ("", _) if record["id"].exists() => header(record, out),
        ("", _) if record["record_type"].exists() => out.bookkeeping(),
        _ => item(record, out),
    }
}

/// A second header is the parent's, at the start of a copy of it.
fn header(header: &Json<'_>, out: &mut Reading<'_, '_>) {
    if out.notes.insert(HAS_HEADER.into(), String::new()).is_some() {
        if out.at.parent.is_empty() && header["id"].text() != out.at.session {
            learn(&mut out.at.parent, &header["id"]);
        }
        return out.bookkeeping();
    }
    learn(&mut out.at.session, &header["id"]);
    learn(&mut out.at.parent, header.first_of(&["forked_from_id", "parent_thread_id"]));
    learn(&mut out.at.cwd, &header["cwd"]);
    learn(&mut out.at.branch, &header["git"]["branch"]);
    learn(&mut out.at.agent, &header["agent_nickname"]);
}

fn turn(turn: &Json<'_>, out: &mut Reading<'_, '_>) {
    learn(&mut out.at.turn, &turn["turn_id"]);
    learn(&mut out.at.cwd, &turn["cwd"]);
    learn(&mut out.at.model, &turn["model"]);
    if turn["turn_id"].exists() && out.parent_has_turn() {
        out.notes.insert(IS_INHERITED.into(), String::new());
    } else {
        out.notes.remove(IS_INHERITED);
    }
}

fn item(item: &Json<'_>, out: &mut Reading<'_, '_>) {
    let call = item["call_id"].text();
    match item["type"].text() {
        "message" | "agent_message" => {
            for block in item["content"].items() {
                let is_injected =
                    INJECTED.iter().any(|tag| block["text"].text().trim_start().starts_with(tag));
                out.block(
                    if is_injected { Role::System } else { Role::named(item["role"].text()) },
                    block,
                );
            }
        }
        "reasoning" => {
            item["summary"].items().iter().for_each(|part| out.think(part["text"].text()))
        }
        "ghost_snapshot" => out.bookkeeping(),
        kind if kind.ends_with("_call") => {
            let tool = if item["name"].exists() {
                item["name"].text()
            } else {
                kind.trim_end_matches("_call")
            };
            if tool == "exec" {
                out.notes.insert(RUNS_SCRIPTS.into(), String::new());
            }
            out.call(
                call,
                tool,
                item.first_of(&["arguments", "input", "action", "revised_prompt"]),
            );
        }
        kind if kind.ends_with("_output") => {
            let output = item.first_of(&["output", "tools"]);
            // Older versions wrap a command's output in JSON of their own.
            let decoded = output.decoded();
            let text =
                out.text_of(if decoded["metadata"].exists() { &decoded["output"] } else { output });
            out.result(call, "", &text);
        }
        kind => out.unknown("record", kind),
    }
}

/// Where tools are called from a script, only these events say what it ran.
fn completed(item: &Json<'_>, out: &mut Reading<'_, '_>) {
    let (tool, input, output) = match item["type"].text() {
        "CommandExecution" => {
            ("shell", &item["command"], item.first_of(&["aggregated_output", "stdout"]))
        }
        "McpToolCall" => (item["tool"].text(), &item["arguments"], &item["result"]["content"]),
        _ => return out.bookkeeping(),
    };
    out.call(item["id"].text(), tool, input);
    let text = out.text_of(output);
    out.result(item["id"].text(), tool, &text);
}
