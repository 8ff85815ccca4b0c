//! Which lines of a file an editing tool changes.

use serde_json::Value;

use super::payload::{Moment, PATCH_FIELDS, Payload};
use crate::support::text::{LineIndex, with_line_feeds};

const OLD_FIELDS: [&str; 3] = ["old_string", "oldString", "old_str"];
const NEW_FIELDS: [&str; 3] = ["new_string", "newString", "new_str"];
/// Of a text that stands in many places.
const MOST_PLACES: usize = 20;

/// Text to find in the file, and how many lines at its start and end only give the context.
struct Hunk(String, u32, u32);

impl Payload {
    /// The first and last line of each change, in the file as it is at this moment.
    pub fn edited_lines(&self, file: &str) -> Vec<(u32, u32)> {
        let is_done = self.moment() == Moment::AfterTool;
        let side = if is_done { (NEW_FIELDS, '+') } else { (OLD_FIELDS, '-') };
        let mut hunks = Vec::new();
        self.tool_inputs().for_each(|input| collect(&input, "patch", side, &mut hunks));
        let (file, mut edited) = (with_line_feeds(file), Vec::new());
        let index = LineIndex::of(&file);
        for Hunk(text, before, after) in hunks.iter().filter(|hunk| !hunk.0.trim().is_empty()) {
            for (start, _) in file.match_indices(text).take(MOST_PLACES) {
                let (first, last) = index.lines(start..start + text.len());
                // A pure insertion lies between two lines, and touches both.
                let (first, last) = (first + before, last.saturating_sub(*after));
                edited.push((first.min(last), first.max(last)));
            }
        }
        edited
    }
}

fn collect(value: &Value, field: &str, side: ([&str; 3], char), hunks: &mut Vec<Hunk>) {
    match value {
        Value::String(text) if side.0.contains(&field) => {
            hunks.push(Hunk(with_line_feeds(text).trim_matches('\n').to_owned(), 0, 0))
        }
        Value::String(patch) if PATCH_FIELDS.contains(&field) => {
            let lines: Vec<&str> = patch.lines().collect();
            for hunk in lines.split(|line| line.starts_with("@@") || line.starts_with("*** ")) {
                let is_context = |line: &&&str| !line.starts_with(['+', '-']);
                let before = hunk.iter().take_while(is_context).count();
                let after = hunk.iter().rev().take_while(is_context).count();
                let shown = hunk.iter().filter(|line| is_context(line) || line.starts_with(side.1));
                let text: Vec<&str> = shown.map(|line| line.get(1..).unwrap_or_default()).collect();
                hunks.extend(
                    (before < hunk.len())
                        .then(|| Hunk(text.join("\n"), before as u32, after as u32)),
                );
            }
        }
        Value::Array(items) => items.iter().for_each(|item| collect(item, field, side, hunks)),
        Value::Object(fields) => {
            fields.iter().for_each(|(field, value)| collect(value, field, side, hunks))
        }
        _ => {}
    }
}
