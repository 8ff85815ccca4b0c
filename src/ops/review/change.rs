//! What cited lines have turned into.

use similar::{ChangeTag, TextDiff};

use crate::code::anchors::{AnchorKind, Code, Located, drift};
use crate::memory::{ClaimReport, Memory};
use crate::support::text::{count, excerpt};

/// For an agent, which can open the file.
const BRIEF_LINES: usize = 6;
const BRIEF_WIDTH: usize = 100;

pub struct Successor {
    pub start: u32,
    pub end: u32,
    pub text: String,
}

impl Successor {
    pub fn of(located: &Located, code: &Code<'_>) -> Option<Self> {
        // What may not be cited is not shown either.
        code.refuse_credential_file(&located.path, &located.path).ok()?;
        let file = code.file(&located.path)?;
        let definition = located.symbol.as_deref().and_then(|symbol| file.definition(symbol));
        let (start, end) = match (definition, located.snippet.as_deref()) {
            (Some(definition), _) => (definition.start, definition.end),
            (None, Some(_)) if located.kind == AnchorKind::File => {
                (1, file.text.lines().count() as u32)
            }
            (None, snippet) => {
                let place = drift::successor(&file.text, snippet?, located.start.unwrap_or(1))?;
                (place.start, place.end)
            }
        };
        let lines = file.text.lines().take(end as usize).skip(start as usize - 1);
        Some(Self { start, end, text: lines.collect::<Vec<_>>().join("\n") })
    }
}

/// What became of cited lines that no longer hold.
pub enum Drift {
    /// With the share of its text that it has in common with the cited lines, if those were stored.
    Alike(Successor, Option<f64>),
    NothingAlike,
    /// The file is gone, or no lines were cited.
    Unknown,
}

impl Drift {
    pub fn of(memory: &Memory, located: &Located) -> Self {
        let code = Code::current(memory.project_git());
        let old = located.snippet.as_deref().filter(|old| !old.is_empty());
        match Successor::of(located, &code) {
            Some(new) => {
                let similarity = old.map(|old| drift::similarity_of(old, &new.text));
                Self::Alike(new, similarity)
            }
            None if old.is_some() && code.read(&located.path).is_some() => Self::NothingAlike,
            None => Self::Unknown,
        }
    }
}

/// Up to `most` lines of the file as it is now, after the line with this number.
#[cfg(feature = "ui")]
pub fn lines_after(memory: &Memory, path: &str, line: u32, most: usize) -> Vec<String> {
    let code = Code::current(memory.project_git());
    if code.refuse_credential_file(path, path).is_err() {
        return Vec::new();
    }
    let Some(text) = code.read(path) else { return Vec::new() };
    text.lines().skip(line as usize).take(most).map(str::to_owned).collect()
}

/// The first lines that were removed from a stale claim's evidence, or added to it.
pub fn in_brief(claim: &ClaimReport, code: &Code<'_>) -> Vec<String> {
    let mut changed = claim.evidence.iter().filter(|located| !located.holds);
    let old_and_new = |located: &Located| {
        let old = located.snippet.clone()?;
        let new = Successor::of(located, code)?.text;
        Some((old + "\n", new + "\n"))
    };
    let Some((old, new)) = changed.find_map(old_and_new) else { return Vec::new() };
    let diff = TextDiff::from_lines(&old, &new);
    let mut lines: Vec<String> = diff
        .iter_all_changes()
        .filter(|line| line.tag() != ChangeTag::Equal && !line.value().trim().is_empty())
        .map(|line| format!("{} {}", line.tag(), excerpt(line.value(), BRIEF_WIDTH)))
        .collect();
    if lines.len() > BRIEF_LINES {
        let rest = lines.len() - BRIEF_LINES;
        lines.truncate(BRIEF_LINES);
        lines.push(format!("and {}", count(rest, "more changed line")));
    }
    lines
}
