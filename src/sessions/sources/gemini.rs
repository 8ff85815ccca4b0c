//! Gemini CLI: a log of updates for each session, or in older versions one document.

use std::path::Path;

use super::{Source, folder, no_companions, root};
use crate::sessions::filter::hashed_project;
use crate::sessions::message::Role;
use crate::sessions::read::{Container, Json, Reading, head_of, learn, with_document};

pub static SOURCE: Source = Source {
    name: "gemini",
    places: |home| vec![root("GEMINI_CLI_HOME", home, "").join(".gemini/tmp/*/chats")],
    containers: &[Container::Lines, Container::Document],
    is_own: |record| {
        record["sessionId"].exists() && record.first_of(&["projectHash", "startTime"]).exists()
    },
    record,
    companions: no_companions,
    tables: &[],
    database: None,
};

fn record(record: &Json<'_>, out: &mut Reading<'_, '_>) {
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

fn header(header: &Json<'_>, out: &mut Reading<'_, '_>) {
    learn(&mut out.at.session, &header["sessionId"]);
    // A subagent's file lies in a folder named after its parent.
    if header["kind"].text() == "subagent" && folder(out.path, 2) == "chats" {
        out.at.agent = std::mem::replace(&mut out.at.session, folder(out.path, 1).to_owned());
        out.at.thread.clone_from(&out.at.agent);
    }
    let hash = Some(header["projectHash"].text()).filter(|hash| !hash.is_empty());
    out.at.cwd = project_root(out.path).or_else(|| hash.map(hashed_project)).unwrap_or_default();
    out.learn_time(&header["startTime"]);
}

/// No record names the project's directory. A marker file or the registry may.
fn project_root(transcript: &Path) -> Option<String> {
    let project = transcript.ancestors().find(|folder| folder.ends_with("chats"))?.parent()?;
    let mut root = head_of(&project.join(".project_root"), 4096).map(|text| text.trim().to_owned());
    if root.is_none() {
        let _ = with_document(&project.parent()?.with_file_name("projects.json"), |registry| {
            let entry = registry["projects"]
                .fields()
                .iter()
                .find(|(_, name)| name.text() == folder(project, 0));
            root = entry.map(|(path, _)| path.to_string());
        });
    }
    root
}

fn contents(holder: &Json<'_>, out: &mut Reading<'_, '_>) {
    holder["messages"].items().iter().for_each(|one| message(one, out));
    if out.at.thread.is_empty() {
        out.title(holder["summary"].text());
    }
}

fn message(message: &Json<'_>, out: &mut Reading<'_, '_>) {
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
            texts.push(
                out.text_of(
                    [&response["output"], response, part]
                        .into_iter()
                        .find(|it| it.exists())
                        .unwrap_or(part),
                ),
            );
        }
        out.result(id, tool, texts.join("\n").trim());
    }
}
