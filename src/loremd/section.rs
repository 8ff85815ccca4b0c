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

/// The lines between the first `kinds` kinds of marker.
fn find_among(lines: &[&str], kinds: usize) -> Result<Option<Range<usize>>> {
    for (begin, end) in &MARKERS[..kinds] {
        let Some(first) =
            lines.iter().position(|line| line.trim_start_matches('\u{feff}').starts_with(begin))
        else {
            continue;
        };
        return match lines[first..].iter().position(|line| line.trim_end() == *end) {
            Some(length) => Ok(Some(first + 1..first + length)),
            None if *end != END => Ok(Some(first + 1..lines.len())),
            None => {
                Err(Error::input(format!("line {}: the git-lore section has no end", first + 1))
                    .with_hint(format!("put `{END}` on a line after its last entry")))
            }
        };
    }
    Ok(None)
}

/// The lines that hold entries, if the file marks them off.
pub fn find(lines: &[&str]) -> Result<Option<Range<usize>>> {
    find_among(lines, MARKERS.len())
}

pub fn has_own(text: &str) -> bool {
    !matches!(find_among(&text.lines().collect::<Vec<_>>(), 1), Ok(None))
}

/// The user's text, byte for byte, around a section that holds `body`.
pub fn embed(text: &str, body: &str) -> Result<String> {
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let inner = if body.is_empty() { "\n".to_owned() } else { format!("\n{body}\n\n") }
        .replace('\n', line_end);
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    Ok(match find_among(&lines, 1)? {
        Some(section) => {
            [lines[..section.start].concat(), inner, lines[section.end..].concat()].concat()
        }
        None => {
            let gap = line_end.repeat(if text.is_empty() {
                0
            } else {
                1 + usize::from(!text.ends_with('\n'))
            });
            format!("{text}{gap}{BEGIN}{line_end}{inner}{END}{line_end}")
        }
    })
}
