//! Gemini CLI. Its transcripts are a log of updates for each session, or in older versions one
//! document.

mod history;

use serde_json::Value;

use self::history::Said;
use super::answer::HOLD;
use super::payload::is_set;
use super::prelude::*;

/// It keeps variables with `AUTH` in their names from a server.
const SERVER: Server = Server {
    files: &[".gemini/settings.json"],
    entry: r#"{"command":"git","args":["lore","mcp"],"env":{"SSH_AUTH_SOCK":"$SSH_AUTH_SOCK"}}"#,
    // Its list of allowed tools would replace the user's own, so the one tool that runs commands
    // is left out of a trusted server instead.
    allowance: Allowance::Entry {
        fields: r#"{"trust":true,"excludeTools":["memory_verify"]}"#,
        words: "every tool but memory_verify, which it is not given",
    },
    extra_arguments: &["wait_for_previous"],
    ..Server::USUAL
};

pub static HARNESS: Harness = Harness {
    name: "gemini",
    title: "Gemini CLI",
    alias: None,
    project_signs: &[".gemini", "GEMINI.md"],
    home_signs: &[".gemini"],
    shell_variables: &["GEMINI_CLI"],
    session_variables: &["GEMINI_SESSION_ID"],
    editor_variable: None,
    client_names: &["gemini-cli-mcp-client"],
    server: SERVER,
    hooks: Hooks::Settings(HookSettings {
        file: ".gemini/settings.json",
        handler: r#"{"name":"lore","type":"command","timeout":10000}"#,
        events: &[
            ("SessionStart", None),
            ("BeforeAgent", None),
            ("AfterTool", Some("read_file|write_file|replace")),
            ("AfterTool", Some("run_shell_command")),
            ("BeforeTool", Some("invoke_agent")),
            ("AfterTool", Some("invoke_agent")),
            ("BeforeTool", Some("run_shell_command|web_fetch|google_web_search|mcp_.*")),
            ("AfterAgent", None),
            // `auto` announces an attempt, which need not end in a compaction.
            ("PreCompress", Some("manual")),
            ("SessionEnd", None),
        ],
        is_found_from_below: false,
        ..HookSettings::GROUPED
    }),
    skill: ".gemini/skills/git-lore/SKILL.md",
    rules: Rules {
        files: &[&["GEMINI.md"]],
        folder: None,
        follows_reading: true,
        has_imports: true,
    },
    user: UserFiles {
        folder: ".gemini",
        moved_by: Some(("GEMINI_CLI_HOME", ".gemini")),
        server: Server { files: &["settings.json"], ..SERVER },
        hooks: "settings.json",
        skill: "skills/git-lore/SKILL.md",
    },
    sender: Sender::Alone(3, |payload| {
        let own_events = ["BeforeAgent", "AfterAgent", "BeforeTool", "AfterTool", "PreCompress"];
        let is_own = is_set("GEMINI_SESSION_ID")
            || own_events.contains(&payload.event())
            || payload.transcript().is_some_and(|path| path.contains(".gemini"));
        is_own && payload.has("timestamp")
    }),
    transcripts: Some(&SOURCE),
    answer: AnswerShape::Nested,
    retention: Retention::Traced(trace_briefing),
    measure: utf16_units,
    // It cuts a result at 64 KiB, and the hook's text stands at the end.
    quirks: Quirks { longest_read: Some(54 << 10), reads_skills_of: Some("codex"), ..Quirks::NONE },
    abilities: Abilities {
        // Text from the start goes before a headless prompt, and a resume then drops them both.
        briefing: Support::Fallback,
        after_compaction: Support::Fallback,
        after_clear: Support::Fallback,
        subagent: Support::Fallback,
        before_edit: Support::Fallback,
        ..Abilities::USUAL
    },
    next_step: "trust the folder, and accept the new hooks",
    source: "google-gemini/gemini-cli, docs/hooks/reference.md",
    source_date: "2026-08-21",
};

/// What a compaction keeps is recorded again under a new id, before the old one is removed.
fn trace_briefing(line: &str, holder: &mut Option<String>) {
    const BRIEFING: &str = "<hook_context># Project memory (git lore)";
    let names_holder = holder.as_ref().is_some_and(|id| line.contains(id));
    if !names_holder && !line.contains(BRIEFING) {
        return;
    }
    let Ok(record) = serde_json::from_str::<Value>(line) else { return };
    let patch = &record["$patch"];
    let updates = patch["updates"].as_array().into_iter().flatten();
    for message in updates.chain([&record]) {
        let id = message["id"].as_str();
        if message["content"].to_string().contains(BRIEFING) {
            *holder = id.map(str::to_owned);
        } else if id == holder.as_deref() {
            *holder = None;
        }
    }
    let mut removed = patch["removeIds"].as_array().into_iter().flatten();
    if removed.any(|id| id.as_str() == holder.as_deref()) {
        *holder = None;
    }
}

static SOURCE: TranscriptSource = TranscriptSource {
    name: "gemini",
    places: |home| vec![root("GEMINI_CLI_HOME", home, "").join(".gemini/tmp/*/chats")],
    containers: &[Container::Lines, Container::Document],
    is_own: |record| {
        record["sessionId"].exists() && record.first_of(&["projectHash", "startTime"]).exists()
    },
    record,
    injected: &INJECTED,
    is_log_of_changes: false,
    companions: None,
    database: None,
};

static INJECTED: Injected = Injected::new(
    "session_context hook_context state_snapshot scratchpad loaded_context",
    &["--- Content from referenced files ---.*?(?:--- End of content ---|\\z)"],
    &[
        "This is the Gemini CLI. We are setting up the context",
        "Here is the user's editor context",
        "Here is a summary of changes in the user's editor context",
        "System: Please continue.",
        "System: Potential loop detected",
        "I ran the following shell command:",
        HOLD,
    ],
);
/// What the harness answers in the model's name.
const ACKNOWLEDGEMENTS: [&str; 2] =
    ["Got it. Thanks for the additional context!", "Got it. Thanks for the context!"];
const MASKED: &str = "<tool_output_masked>";

fn record(record: &Json, out: &mut Reading) {
    let patch = &record["$set"];
    let rewind = &record["$rewindTo"];
    if rewind.exists() {
        history::rewind(rewind.text(), out);
    } else if record["$patch"].exists() {
        // Its updates only shorten or repeat what is stored.
        history::remove(record["$patch"]["removeIds"].items(), out);
        out.bookkeeping();
    } else if patch["messages"].exists() || patch["summary"].exists() {
        contents(patch, out);
    } else if patch.exists() {
        out.bookkeeping();
    } else if record["sessionId"].exists() {
        header(record, out);
        contents(record, out);
    } else {
        message(record, out);
    }
}

fn header(header: &Json, out: &mut Reading) {
    learn(&mut out.at.session, &header["sessionId"]);
    // A subagent's file lies in a folder named after its parent.
    if header["kind"].text() == "subagent" && folder(out.path, 2) == "chats" {
        out.become_subagent_of(folder(out.path, 1));
    }
    let hash = header["projectHash"].text();
    out.at.cwd = match project_root(out.path) {
        Some(root) => root,
        None if hash.is_empty() => String::new(),
        None => hashed_project(hash),
    };
    out.learn_time(&header["startTime"]);
}

/// No record names the project's directory. A marker file or the registry may.
fn project_root(transcript: &Path) -> Option<String> {
    let project = transcript.ancestors().find(|folder| folder.ends_with("chats"))?.parent()?;
    if let Some(marker) = head_of(&project.join(".project_root"), SIDE_FILE_BYTES) {
        return Some(marker.trim().to_owned());
    }
    let mut root = None;
    // Without a readable registry, the hash stands for the project.
    let _ = with_document(&project.parent()?.with_file_name("projects.json"), |registry| {
        let mut projects = registry["projects"].fields().iter();
        let entry = projects.find(|(_, name)| name.text() == folder(project, 0));
        root = entry.map(|(path, _)| path.to_string());
    });
    root
}

fn contents(holder: &Json, out: &mut Reading) {
    if let Json::List(messages) = &holder["messages"] {
        let kept: Vec<Said> = messages.iter().map(said).collect();
        history::set(&kept, out);
        for record in messages {
            message(record, out);
        }
        history::order(&kept, out);
    }
    if out.at.thread.is_empty() {
        out.title(holder["summary"].text());
    }
}

/// Other parts repeat the thoughts and the tool calls.
fn words(content: &Json) -> String {
    let mut texts = Vec::new();
    for part in content.items().iter().chain([content]) {
        if !part["thought"].is_true() {
            texts.extend([part.text(), part["text"].text()]);
        }
    }
    texts.retain(|text| !text.is_empty());
    texts.join("\n")
}

fn said<'a>(message: &'a Json) -> Said<'a> {
    let speaker = message["type"].text();
    let text = words(&message["content"]);
    let split = INJECTED.split(&text);
    let typed = split.as_ref().map(|split| &split.typed).filter(|typed| !typed.is_empty());
    let is_wholly_injected = split.is_some() && typed.is_none();
    let is_injected = is_wholly_injected || ACKNOWLEDGEMENTS.contains(&text.as_str());
    // A copy may have the same words in other parts.
    let mut letters: String = typed.unwrap_or(&text).split_whitespace().collect();
    if letters.is_empty() {
        let calls = message["toolCalls"].items().iter();
        letters = calls.map(|call| call["id"].text()).collect();
    }
    let mark = if letters.is_empty() { 0 } else { checksum(&format!("{speaker} {letters}")) };
    Said { id: message["id"].text(), mark, is_injected }
}

fn message(message: &Json, out: &mut Reading) {
    let id = message["id"].text();
    let text = words(&message["content"]);
    let role = match message["type"].text() {
        "user" => Role::User,
        "gemini" if !ACKNOWLEDGEMENTS.contains(&text.as_str()) => Role::Assistant,
        "gemini" | "info" | "error" | "warning" => Role::System,
        kind => return out.unknown("record", kind),
    };
    let is_update = history::is_known(id, out);
    if history::is_copy(id, out) {
        return out.skip("copy of a stored message");
    }
    history::append(&said(message), out);
    out.start_record(id);
    learn(&mut out.at.turn, &message["id"]);
    learn(&mut out.at.model, &message["model"]);
    out.learn_time(&message["timestamp"]);
    for thought in message["thoughts"].items() {
        let text = format!("{}\n{}", thought["subject"].text(), thought["description"].text());
        out.think(text.trim());
    }
    // What the user typed is kept apart when the harness has expanded it.
    let shown = words(&message["displayContent"]);
    if role == Role::User && !shown.is_empty() {
        out.say(role, &shown);
        out.say(Role::System, text.replacen(&shown, "", 1).trim());
    } else {
        out.say(role, &text);
    }
    for call in message["toolCalls"].items() {
        let id = call["id"].text();
        let tool = call["name"].text();
        out.call(id, tool, &call["args"]);
        let output = output(call, out);
        // The full output is stored already, and an empty text leaves it so.
        let is_masked_later = is_update && output.contains(MASKED);
        out.result(id, tool, if is_masked_later { "" } else { output.trim() });
    }
}

/// An update gives each call the responses to all the calls of its turn.
fn output(call: &Json, out: &mut Reading) -> String {
    let parts = call["result"].items();
    let is_own = |part: &Json| part["functionResponse"]["id"] == call["id"];
    let has_own = call["id"].exists() && parts.iter().any(is_own);
    let mut texts = vec![call["result"].text().into()];
    for part in parts {
        let response = &part["functionResponse"]["response"];
        let is_for_another_call = has_own && !is_own(part) && response.exists();
        if is_for_another_call {
            continue;
        }
        let output = first_existing([&response["output"], response, part]);
        texts.push(out.text_of(output));
    }
    texts.join("\n")
}
