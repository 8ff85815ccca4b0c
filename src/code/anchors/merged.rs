//! Whether a version of a file took in a branch's work, although review changed the cited lines.

use std::collections::HashSet;
use std::path::Path;

use similar::{DiffTag, TextDiff};

use super::{Code, drift};
use crate::model::Anchor;

const MOST_NEW_FILES: usize = 50;
const RENAME_LIKENESS: f64 = 0.8;

/// What is known of the branch that an anchor was made on.
pub struct Branch<'a, 'g> {
    /// The default branch, at a time when it had not merged this one.
    pub base: &'a Code<'g>,
    /// For each ref that the branch still has: where it forked, and its tip.
    pub ends: Vec<(&'a Code<'g>, &'a Code<'g>)>,
}

impl Branch<'_, '_> {
    /// `later` is a version of the default branch that came after the base.
    pub fn is_in(&self, later: &Code<'_>, anchor: &Anchor) -> bool {
        let path = &anchor.path;
        let Some(now) = later.file(path) else { return false };
        let Some(before) = self.base.file(path) else { return true };
        let gained_symbol = anchor.symbol.as_deref().is_some_and(|symbol| {
            now.definition(symbol).is_some() && before.definition(symbol).is_none()
        });
        let likeness = |text: &str| {
            let found = drift::closest(text, anchor.snippet.as_deref()?, anchor.start?)?;
            Some(found.similarity)
        };
        if gained_symbol || likeness(&now.text) > likeness(&before.text) {
            return true;
        }
        // With no ref left to compare, only the place of the change can tell.
        if self.ends.is_empty() {
            return has_changed_at(anchor, &before.text, &now.text);
        }
        self.ends.iter().any(|(fork, tip)| {
            let at_fork = fork.read(path).unwrap_or_default();
            let at_tip = tip.read(path).unwrap_or_default();
            let added = &lines(&at_tip) - &lines(&at_fork);
            added.is_subset(&lines(&now.text)) && !added.is_subset(&lines(&before.text))
        })
    }
}

/// Whether lines were added or replaced where the anchor points.
fn has_changed_at(anchor: &Anchor, before: &str, now: &str) -> bool {
    let Some((start, end)) = anchor.start.zip(anchor.end) else { return false };
    TextDiff::from_lines(before, now).ops().iter().any(|change| {
        let new = change.new_range();
        let overlaps = new.start < end as usize && start as usize <= new.end;
        overlaps && matches!(change.tag(), DiffTag::Insert | DiffTag::Replace)
    })
}

/// Whether the branch's new file came to the default branch under another name.
pub fn has_renamed(base: &Code<'_>, trunk: &Code<'_>, anchor: &Anchor) -> bool {
    let Some(snippet) = &anchor.snippet else { return false };
    if base.has_path(&anchor.path) {
        return false;
    }
    let kind = Path::new(&anchor.path).extension();
    let mut new_files = trunk.changed_since(base);
    new_files.retain(|path| Path::new(path).extension() == kind && !base.has_path(path));
    new_files.iter().take(MOST_NEW_FILES).filter_map(|path| trunk.read(path)).any(|text| {
        drift::closest(&text, snippet, 1).is_some_and(|found| found.similarity >= RENAME_LIKENESS)
    })
}

fn lines(text: &str) -> HashSet<&str> {
    text.lines().map(str::trim).collect()
}
