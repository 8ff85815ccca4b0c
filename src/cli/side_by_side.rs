//! Cited lines as they were, beside the lines as they are.

use std::ops::Range;

use similar::{DiffTag, TextDiff};

use super::terminal::{self, Terminal};
use crate::ops::review::verify::LineChange;
use crate::support::text::printable;

const COLUMN_WIDTH: usize = 56;

pub fn side_by_side(ui: &mut Terminal, change: &LineChange) {
    let new_text = change.new.as_deref().unwrap_or_default();
    let old = numbered_lines(&change.old, change.old_start);
    let new = numbered_lines(new_text, change.new_start);
    ui.line(ui.paint(
        terminal::FAINT,
        format_args!(
            "    {:COLUMN_WIDTH$}   {}",
            "     cited",
            if new.is_empty() { "nothing like it is left" } else { "     now" }
        ),
    ));
    let old_lines: Vec<&str> = change.old.lines().collect();
    let new_lines: Vec<&str> = new_text.lines().collect();
    for op in TextDiff::from_slices(&old_lines, &new_lines).ops() {
        let (tag, old_range, new_range) = op.as_tag_tuple();
        for row in 0..old_range.len().max(new_range.len()) {
            print_row(ui, tag, cell(&old, &old_range, row), cell(&new, &new_range, row));
        }
    }
}

fn numbered_lines(text: &str, start: Option<u32>) -> Vec<String> {
    (start.unwrap_or(1)..)
        .zip(printable(text).lines())
        .map(|(number, line)| format!("{number:>4} {}", line.replace('\t', "  ")))
        .collect()
}

/// One side of a row, which is empty once that side's range has run out.
fn cell<'a>(lines: &'a [String], range: &Range<usize>, row: usize) -> &'a str {
    if row >= range.len() {
        return "";
    }
    lines.get(range.start + row).map_or("", String::as_str)
}

/// A cell that is wider than its column goes on below.
fn print_row(ui: &mut Terminal, tag: DiffTag, left: &str, right: &str) {
    let left_pieces = wrapped(left);
    let right_pieces = wrapped(right);
    for at in 0..left_pieces.len().max(right_pieces.len()) {
        let left = left_pieces.get(at).map_or("", String::as_str);
        let right = right_pieces.get(at).map_or("", String::as_str);
        let line = match tag {
            DiffTag::Equal => format!("    {left:COLUMN_WIDTH$}   {right}"),
            _ => format!(
                "    {} | {}",
                ui.paint(terminal::BAD, format_args!("{left:COLUMN_WIDTH$}")),
                ui.paint(terminal::GOOD, right)
            ),
        };
        ui.line(line.trim_end());
    }
}

fn wrapped(text: &str) -> Vec<String> {
    let chars: Vec<char> = text.chars().collect();
    chars.chunks(COLUMN_WIDTH).map(String::from_iter).collect()
}
