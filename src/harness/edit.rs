//! Which lines of a file an editing tool changes.

use super::payload::{Moment, PATCH_FIELDS, Payload};
use crate::support::text::{LineIndex, with_line_feeds};

/// Where a tool's input has the text of the file, either before the edit or after it.
struct Side {
    fields: [&'static str; 3],
    /// What starts the lines of a patch that only this side has.
    sign: char,
}

const BEFORE_EDIT: Side = Side { fields: ["old_string", "oldString", "old_str"], sign: '-' };
const AFTER_EDIT: Side = Side { fields: ["new_string", "newString", "new_str"], sign: '+' };
/// Of a text that stands in many places.
const MOST_PLACES: usize = 20;

/// Text to find in the file, and how many lines at its start and end only give the context.
struct Hunk {
    text: String,
    context_before: u32,
    context_after: u32,
}

impl Payload {
    /// The first and last line of each change, in the file as it is at this moment.
    pub fn edited_lines(&self, file: &str) -> Vec<(u32, u32)> {
        let side = if self.moment() == Moment::AfterTool { &AFTER_EDIT } else { &BEFORE_EDIT };
        let mut hunks = Vec::new();
        self.each_input_text(|field, text| hunks.extend(hunks_in(field, text, side)));
        let file = with_line_feeds(file);
        let index = LineIndex::of(&file);
        let mut edited = Vec::new();
        for hunk in hunks.iter().filter(|hunk| !hunk.text.trim().is_empty()) {
            for (start, _) in file.match_indices(&hunk.text).take(MOST_PLACES) {
                let (first, last) = index.lines(start..start + hunk.text.len());
                let first = first + hunk.context_before;
                let last = last.saturating_sub(hunk.context_after);
                // A pure insertion lies between two lines, and touches both.
                edited.push((first.min(last), first.max(last)));
            }
        }
        edited
    }
}

fn hunks_in(field: &str, text: &str, side: &Side) -> Vec<Hunk> {
    if side.fields.contains(&field) {
        let text = with_line_feeds(text).trim_matches('\n').to_owned();
        return vec![Hunk { text, context_before: 0, context_after: 0 }];
    }
    if !PATCH_FIELDS.contains(&field) {
        return Vec::new();
    }
    let lines: Vec<&str> = text.lines().collect();
    let sections = lines.split(|line| line.starts_with("@@") || line.starts_with("*** "));
    sections.filter_map(|section| hunk_of_patch(section, side)).collect()
}

/// `None` if these lines of a patch change nothing.
fn hunk_of_patch(lines: &[&str], side: &Side) -> Option<Hunk> {
    let is_change = |line: &&str| line.starts_with(['+', '-']);
    let context_before = lines.iter().position(is_change)? as u32;
    let context_after = lines.iter().rev().position(is_change)? as u32;
    let mut in_file = Vec::new();
    for line in lines {
        if !is_change(line) || line.starts_with(side.sign) {
            in_file.push(line.get(1..).unwrap_or_default());
        }
    }
    Some(Hunk { text: in_file.join("\n"), context_before, context_after })
}
