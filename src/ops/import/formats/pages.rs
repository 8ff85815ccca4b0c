//! A folder of Markdown notes, such as `memory-bank`: one note for each file.

use super::Note;
use super::markdown::title_and_body;
use crate::support::front_matter::FrontMatter;

pub const CATEGORY: &str = "note";

/// `None` for a file that has only a title.
pub fn read(file: &str, text: &str) -> Option<Note> {
    let mut lines: Vec<&str> = text.lines().collect();
    let settings = FrontMatter::take(&mut lines);
    let prose = lines.join("\n");
    let (heading, body) = title_and_body(file, &prose);
    if body.is_empty() {
        return None;
    }
    Some(Note {
        file: file.to_owned(),
        lines: Some((1, lines.len())),
        title: settings.get("title").map_or(heading, str::to_owned),
        category: CATEGORY.into(),
        body: body.to_owned(),
        cue: settings.get("description").map(str::to_owned),
        is_page: true,
        ..Note::default()
    })
}
