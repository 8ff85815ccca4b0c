//! Claude Code's auto-memory: an index, and one file for each topic.

use super::markdown::title_and_body;
use super::{Files, Note, Reading, instructions};
use crate::support::front_matter::FrontMatter;

pub const INDEX: &str = "MEMORY.md";

pub fn read(files: &Files) -> Reading {
    let mut reading = Reading::default();
    for (file, text) in files {
        let mut lines: Vec<&str> = text.lines().collect();
        if file == INDEX {
            let is_pointer =
                |line: &&mut &str| files.keys().any(|it| line.contains(&format!("]({it})")));
            lines.iter_mut().filter(is_pointer).for_each(|line| *line = "");
            // An index that only points to topics is no loss.
            let mut own = Reading::default();
            instructions::read(file, &lines.join("\n"), &mut own);
            reading.notes.extend(own.notes);
            continue;
        }
        let settings = FrontMatter::take(&mut lines);
        let category = match settings.get("type").or(settings.get("metadata.type")) {
            Some("user") => {
                reading
                    .notices
                    .push(format!("passed over {file}: it is about the user, not the project"));
                continue;
            }
            Some("feedback") => "convention",
            _ => "note",
        };
        let text = lines.join("\n");
        let (heading, body) = title_and_body(file, &text);
        reading.notes.push(Note {
            file: file.clone(),
            title: settings.get("name").map_or(heading, str::to_owned),
            category: category.into(),
            body: body.to_owned(),
            cue: settings.get("description").map(str::to_owned),
            ..Note::default()
        });
    }
    reading
}
