//! Gemini CLI. Its transcripts are a log of updates for each session, or in older versions one
//! document.

use super::payload::is_set;
use super::prelude::*;

/// It keeps variables with `AUTH` in their names from a server.
const SERVER: Server = Server {
    files: &[".gemini/settings.json"],
    entry: r#"{"command":"git","args":["lore","mcp"],"env":{"SSH_AUTH_SOCK":"$SSH_AUTH_SOCK"}}"#,
    extra_arguments: &["wait_for_previous"],
    ..Server::USUAL
};

pub static HARNESS: Harness = Harness {
    name: "gemini",
    title: "Gemini CLI",
    project_signs: &[".gemini", "GEMINI.md"],
    home_signs: &[".gemini"],
    shell_variables: &["GEMINI_CLI"],
    session_variable: Some("GEMINI_SESSION_ID"),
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
            // `auto` announces an attempt, which need not end in a compaction.
            ("PreCompress", Some("manual")),
            ("SessionEnd", None),
        ],
        ..HookSettings::GROUPED
    }),
    skill: ".gemini/skills/git-lore/SKILL.md",
    user: UserFiles {
        folder: ".gemini",
        moved_by: Some(("GEMINI_CLI_HOME", ".gemini")),
        server: Server { files: &["settings.json"], ..SERVER },
        hooks: "settings.json",
        skill: "skills/git-lore/SKILL.md",
    },
    sender: Sender::Alone(3, |payload| {
        let own_events = ["BeforeAgent", "BeforeTool", "AfterTool", "PreCompress"];
        let is_own = is_set("GEMINI_SESSION_ID")
            || own_events.contains(&payload.event())
            || payload.transcript().is_some_and(|path| path.contains(".gemini"));
        is_own && payload.has("timestamp")
    }),
    transcripts: Some(&SOURCE),
    answer: AnswerShape::Nested,
    measure: utf16_units,
    abilities: Abilities {
        after_compaction: Support::Fallback,
        after_clear: Support::Fallback,
        subagent: Support::None,
        before_edit: Support::Fallback,
        shell_identity: Support::Partial,
        ..Abilities::USUAL
    },
    next_step: "trust the folder, and accept the new hooks",
    source: "google-gemini/gemini-cli, docs/hooks/reference.md",
    source_date: "2026-08-21",
};

static SOURCE: Source = Source {
    name: "gemini",
    places: |home| vec![root("GEMINI_CLI_HOME", home, "").join(".gemini/tmp/*/chats")],
    containers: &[Container::Lines, Container::Document],
    is_own: |record| {
        record["sessionId"].exists() && record.first_of(&["projectHash", "startTime"]).exists()
    },
    record,
    companions: None,
    database: None,
};

fn record(record: &Json, out: &mut Reading) {
    let (patch, rewind) = (&record["$set"], &record["$rewindTo"]);
    if rewind.exists() {
        out.rewind(rewind.text());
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
    let hash = Some(header["projectHash"].text()).filter(|hash| !hash.is_empty());
    out.at.cwd = project_root(out.path).or_else(|| hash.map(hashed_project)).unwrap_or_default();
    out.learn_time(&header["startTime"]);
}

/// No record names the project's directory. A marker file or the registry may.
fn project_root(transcript: &Path) -> Option<String> {
    let project = transcript.ancestors().find(|folder| folder.ends_with("chats"))?.parent()?;
    if let Some(marker) = head_of(&project.join(".project_root"), 4096) {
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
    holder["messages"].items().iter().for_each(|one| message(one, out));
    if out.at.thread.is_empty() {
        out.title(holder["summary"].text());
    }
}

fn message(message: &Json, out: &mut Reading) {
    let role = match message["type"].text() {
        "user" => Role::User,
        "gemini" => Role::Assistant,
        "info" | "error" | "warning" => Role::System,
        kind => return out.unknown("record", kind),
    };
    out.start_record(message["id"].text());
    learn(&mut out.at.turn, &message["id"]);
    learn(&mut out.at.model, &message["model"]);
    out.learn_time(&message["timestamp"]);
    for thought in message["thoughts"].items() {
        out.think(
            format!("{}\n{}", thought["subject"].text(), thought["description"].text()).trim(),
        );
    }
    // Other parts repeat the tool calls.
    let content = &message["content"];
    let parts = content.items().iter().chain([content]);
    let texts: Vec<&str> = parts
        .flat_map(|part| [part.text(), part["text"].text()])
        .filter(|text| !text.is_empty())
        .collect();
    out.say(role, &texts.join("\n"));
    for call in message["toolCalls"].items() {
        let (id, tool) = (call["id"].text(), call["name"].text());
        out.call(id, tool, &call["args"]);
        let mut texts = vec![call["result"].text().into()];
        for part in call["result"].items() {
            let response = &part["functionResponse"]["response"];
            let output = [&response["output"], response].into_iter().find(|it| it.exists());
            texts.push(out.text_of(output.unwrap_or(part)));
        }
        out.result(id, tool, texts.join("\n").trim());
    }
}
