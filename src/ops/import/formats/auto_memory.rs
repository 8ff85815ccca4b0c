//! Claude Code's auto-memory: an index, and one file for each topic.

use super::markdown::title_and_body;
use super::{Files, Note, Reading, instructions};
use crate::support::front_matter::FrontMatter;

pub const INDEX: &str = "MEMORY.md";

pub fn read(files: &Files) -> Reading {
    let mut reading = Reading::default();
    for (file, text) in files {
        if file == INDEX {
            reading.notes.extend(notes_in_index(text, files));
        } else if let Some(note) = topic(file, text) {
            reading.notes.push(note);
        } else {
            reading
                .notices
                .push(format!("passed over {file}: it is about the user, not the project"));
        }
    }
    reading
}

/// What the index says besides pointing to topics.
fn notes_in_index(text: &str, files: &Files) -> Vec<Note> {
    let is_pointer = |line: &str| files.keys().any(|topic| line.contains(&format!("]({topic})")));
    let lines: Vec<&str> =
        text.lines().map(|line| if is_pointer(line) { "" } else { line }).collect();
    let mut reading = Reading::default();
    instructions::read(INDEX, &lines.join("\n"), &mut reading);
    // An index that only points to topics is no loss, so the notices are dropped.
    reading.notes
}

/// `None` for a topic about the user.
fn topic(file: &str, text: &str) -> Option<Note> {
    let mut lines: Vec<&str> = text.lines().collect();
    let settings = FrontMatter::take(&mut lines);
    let category = match settings.get("type").or(settings.get("metadata.type")) {
        Some("user") => return None,
        Some("feedback") => "convention",
        _ => "note",
    };
    let text = lines.join("\n");
    let (heading, body) = title_and_body(file, &text);
    Some(Note {
        file: file.to_owned(),
        title: settings.get("name").map_or(heading, str::to_owned),
        category: category.into(),
        body: body.to_owned(),
        cue: settings.get("description").map(str::to_owned),
        ..Note::default()
    })
}
