//! Claude Code's auto-memory: an index, and one file for each topic.

use super::markdown::{take_front_matter, title_and_body};
use super::{Files, Note, Reading, instructions};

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
        let settings = take_front_matter(&mut lines);
        let get = |wanted: &str| {
            let value = &settings.iter().find(|(name, _)| *name == wanted)?.1;
            Some(value.trim_matches(['"', '\'']).to_owned()).filter(|value| !value.is_empty())
        };
        let nested =
            || Some(get("metadata")?.split_once("type:")?.1.split_whitespace().next()?.to_owned());
        let category = match get("type").or_else(nested).as_deref() {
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
            title: get("name").unwrap_or(heading),
            category: category.into(),
            body: body.to_owned(),
            cue: get("description"),
            ..Note::default()
        });
    }
    reading
}
