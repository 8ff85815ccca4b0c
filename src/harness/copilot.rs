//! GitHub's Copilot CLI: a JSON Lines file of events for each session.

use super::answer::HOLD;
use super::prelude::*;
use crate::support::text::is_among;

pub static SOURCE: TranscriptSource = TranscriptSource {
    name: "copilot",
    places: |home| {
        let state = root("COPILOT_HOME", home, ".copilot").join("session-state");
        vec![state.join("*.jsonl"), state.join("*/events.jsonl")]
    },
    containers: &[Container::Lines],
    // VS Code writes such events for its hooks, as a second copy of a chat.
    is_own: |record| {
        record["type"].text() == "session.start" && !record["data"]["vscodeVersion"].exists()
    },
    record: event,
    injected: &INJECTED,
    is_log_of_changes: false,
    companions: None,
    database: None,
};

static INJECTED: Injected = Injected::new(
    "current_datetime reminder system_reminder system-reminder system_notification skill-context \
     sql_tables todo_status tools_changed_notice agent_instructions ide_selection tagged_files",
    &[],
    &[HOLD],
);
/// The first words of the events that hold no conversation.
const BOOKKEEPING: &str = "abort assistant auto_mode_switch capabilities command commands \
    elicitation exit_plan_mode external_tool hook mcp model pending_messages permission sampling \
    session skill subagent system tool tool_search user_input";
const IS_PLACED: &str = "placed";

fn event(event: &Json, out: &mut Reading) {
    if out.note(IS_PLACED) {
        place(out);
    }
    let data = &event["data"];
    out.learn_time(&event["timestamp"]);
    out.start_record(event["id"].text());
    out.may_be_copy_of(event["id"].text());
    learn(&mut out.at.turn, &event["id"]);
    learn(&mut out.at.model, data.first_of(&["model", "newModel", "selectedModel"]));
    out.at.thread.clear();
    learn(&mut out.at.thread, &data["parentToolCallId"]);
    learn(&mut out.at.thread, &event["agentId"]);
    out.at.agent.clone_from(&out.at.thread);
    let call = data["toolCallId"].text();
    let content = data["content"].text();
    match event["type"].text() {
        "session.start" => {
            learn(&mut out.at.session, &data["sessionId"]);
            context(&data["context"], out);
        }
        "session.resume" => context(&data["context"], out),
        "session.context_changed" => context(data, out),
        "session.title_changed" => out.title(data["title"].text()),
        "session.compaction_complete" => out.summary(data["summaryContent"].text()),
        "session.snapshot_rewind" => out.take_back(Undo::FromTurn(data["upToEventId"].text())),
        "session.error" => out.say(Role::System, data["message"].text()),
        "system.notification" => out.say(Role::System, content),
        "user.message" => user_message(data, out),
        "skill.invoked" => learn(&mut out.at.skill, &data["name"]),
        "assistant.reasoning" => think(content, out),
        "assistant.message" => reply(data, out),
        // A call that the reply asked for is stored already.
        "tool.execution_start" => match out.notes.remove(&format!("asked {call}")) {
            Some(_) => out.bookkeeping(),
            None => out.call(call, data["toolName"].text(), &data["arguments"]),
        },
        "tool.execution_complete" => {
            let result = &data["result"];
            let error = &data["error"];
            let output = first_existing([&result["content"], result, &error["message"], error]);
            out.output(call, "", output);
        }
        kind if is_bookkeeping(kind) => out.bookkeeping(),
        kind => out.unknown("record", kind),
    }
}

fn user_message(data: &Json, out: &mut Reading) {
    let is_typed =
        ["", "user"].contains(&data["source"].text()) && !data["isAutopilotContinuation"].is_true();
    if is_typed {
        out.at.skill.clear();
    }
    out.say(if is_typed { Role::User } else { Role::System }, data["content"].text());
}

fn reply(data: &Json, out: &mut Reading) {
    think(data["reasoningText"].text(), out);
    out.say(Role::Assistant, data["content"].text());
    for request in data["toolRequests"].items() {
        let call = request["toolCallId"].text();
        out.note(&format!("asked {call}"));
        out.call(call, request["name"].text(), &request["arguments"]);
    }
}

fn is_bookkeeping(kind: &str) -> bool {
    let first_word = kind.split_once('.').map_or(kind, |(first, _)| first);
    is_among(BOOKKEEPING, first_word)
}

/// The same thought may come as an event of its own and in the reply.
fn think(text: &str, out: &mut Reading) {
    if text.is_empty() {
        return;
    }
    let mark = checksum(text).to_string();
    let last_mark = out.notes.insert("thought".into(), mark.clone());
    if last_mark != Some(mark) {
        out.think(text);
    }
}

/// Older versions name the directory only in a file beside the events.
fn place(out: &mut Reading) {
    out.at.born = birth(out.path);
    if stem(out.path) != "events" {
        return;
    }
    folder(out.path, 1).clone_into(&mut out.at.session);
    let workspace =
        head_of(&out.path.with_file_name("workspace.yaml"), SIDE_FILE_BYTES).unwrap_or_default();
    if let Some(cwd) = workspace.lines().find_map(|line| line.strip_prefix("cwd:")) {
        cwd.trim().trim_matches(['"', '\'']).clone_into(&mut out.at.cwd);
    }
}

fn context(context: &Json, out: &mut Reading) {
    learn(&mut out.at.cwd, &context["cwd"]);
    learn(&mut out.at.branch, &context["branch"]);
    learn(&mut out.at.commit, &context["headCommit"]);
}
