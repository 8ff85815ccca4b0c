//! A marked section of a file that is otherwise the user's, such as AGENTS.md.

use std::ops::Range;

use crate::error::{Error, Result};

pub const BEGIN_PREFIX: &str = "<!-- git-lore:begin";
const BEGIN: &str =
    "<!-- git-lore:begin (maintained by `git lore export`; your own text goes outside) -->";
pub const END: &str = "<!-- git-lore:end -->";

/// Our markers, then the other tool's, whose section may run to the end of the file.
const MARKERS: [(&str, &str); 3] = [
    (BEGIN_PREFIX, END),
    (
        "<!-- This section is maintained by the coding agent via lore",
        "<!-- End lore-managed section -->",
    ),
    ("<!-- This section is auto-maintained by lore", "<!-- End lore-managed section -->"),
];
const OWN_MARKERS: &[(&str, &str)] = &[MARKERS[0]];

/// The lines between the first of these pairs of markers that the file has.
fn find_among(lines: &[&str], markers: &[(&str, &str)]) -> Result<Option<Range<usize>>> {
    for (begin, end) in markers {
        let begins = |line: &&str| line.trim_start_matches('\u{feff}').starts_with(begin);
        let Some(first) = lines.iter().position(begins) else { continue };
        if let Some(length) = lines[first..].iter().position(|line| line.trim_end() == *end) {
            return Ok(Some(first + 1..first + length));
        }
        if *end == END {
            return Err(Error::input(format!(
                "line {}: the git-lore section has no end",
                first + 1
            ))
            .with_hint(format!("put `{END}` on a line after its last entry")));
        }
        return Ok(Some(first + 1..lines.len()));
    }
    Ok(None)
}

/// The lines that hold entries, if the file marks them off.
pub fn find(lines: &[&str]) -> Result<Option<Range<usize>>> {
    find_among(lines, &MARKERS)
}

pub fn has_own(text: &str) -> bool {
    let lines: Vec<&str> = text.lines().collect();
    // A section without an end counts too.
    !matches!(find_among(&lines, OWN_MARKERS), Ok(None))
}

/// The user's text, byte for byte, around a section that holds `body`.
pub fn embed(text: &str, body: &str) -> Result<String> {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let inner = if body.is_empty() { "\n".to_owned() } else { format!("\n{body}\n\n") };
    let inner = inner.replace('\n', line_end);
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    if let Some(section) = find_among(&lines, OWN_MARKERS)? {
        let before = lines[..section.start].concat();
        let after = lines[section.end..].concat();
        return Ok(format!("{before}{inner}{after}"));
    }
    // One blank line parts a new section from the user's text.
    let gap = match text.chars().last() {
        None => String::new(),
        Some('\n') => line_end.to_owned(),
        Some(_) => line_end.repeat(2),
    };
    Ok(format!("{text}{gap}{BEGIN}{line_end}{inner}{END}{line_end}"))
}
