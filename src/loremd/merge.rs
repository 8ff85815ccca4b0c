//! Three-way merge of the file, entry by entry.

use std::collections::{BTreeMap, BTreeSet};

use super::edit::Editor;
use super::likeness::is_same_text;
use super::read::{Dialect, Document, Entry, Stray, parse};
use crate::error::Result;
use crate::model::KeyId;

pub struct Merged {
    pub text: String,
    pub conflicts: usize,
}

/// One of the three versions of the file.
struct MergeSide<'a> {
    lines: Vec<&'a str>,
    document: Document,
}

impl<'a> MergeSide<'a> {
    fn read(text: &'a str) -> Result<Self> {
        Ok(Self { lines: text.lines().collect(), document: parse(text)? })
    }

    fn block(&self, entry: Option<&Entry>) -> String {
        entry.map(|entry| self.lines[entry.span.clone()].join("\n")).unwrap_or_default()
    }

    fn has_stray(&self, text: &str) -> bool {
        self.document.strays.iter().any(|stray| stray.text == text)
    }
}

/// An entry as the base, ours and theirs have it.
type EntryVersions<'a> = [Option<&'a Entry>; 3];

enum EntryMerge {
    KeepOurs,
    TakeTheirs,
    Conflict,
}

/// Ours, with what theirs changed. It conflicts only where both changed one entry differently.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Result<Merged> {
    let sides = [MergeSide::read(base)?, MergeSide::read(ours)?, MergeSide::read(theirs)?];
    let [_, our_side, their_side] = &sides;
    let mut editor = Editor::new(ours, &our_side.document);
    let mut conflicts = 0;
    for versions in align(&sides).into_values() {
        let [_, mine, other] = versions;
        let (block, stays_put) = match decide(versions, our_side.document.dialect) {
            EntryMerge::KeepOurs => continue,
            EntryMerge::TakeTheirs => (their_side.block(other), share_place(mine, other)),
            EntryMerge::Conflict => {
                conflicts += 1;
                (conflict_block(&our_side.block(mine), &their_side.block(other)), true)
            }
        };
        if let Some(mine) = mine {
            if stays_put {
                editor.replace(mine, block);
                continue;
            }
            editor.remove_lines(&mine.span);
        }
        if let Some(other) = other {
            editor.insert(other.section, &other.claim, block);
        }
    }
    let preface = merge_strays(&sides, &mut editor);
    Ok(Merged { text: preface + &editor.finish(), conflicts })
}

fn decide([was, mine, other]: EntryVersions<'_>, dialect: Dialect) -> EntryMerge {
    let same = |one: Option<&Entry>, other: Option<&Entry>| match (one, other) {
        (Some(one), Some(other)) => {
            one.claim.key() == other.claim.key()
                && is_same_text(&one.claim.object, &other.claim.object, dialect)
        }
        _ => one.is_none() && other.is_none(),
    };
    let remarks = |entry: Option<&Entry>| {
        entry.map(|entry| (entry.section, entry.details.clone(), entry.marker.clone()))
    };
    if same(mine, other) {
        // The text agrees, and what stands around it is not worth a conflict.
        let only_they_changed = remarks(mine) == remarks(was) && remarks(other) != remarks(was);
        if only_they_changed { EntryMerge::TakeTheirs } else { EntryMerge::KeepOurs }
    } else if same(mine, was) {
        EntryMerge::TakeTheirs
    } else if same(other, was) {
        EntryMerge::KeepOurs
    } else {
        EntryMerge::Conflict
    }
}

fn share_place(one: Option<&Entry>, other: Option<&Entry>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => {
            one.section == other.section && one.claim.key() == other.claim.key()
        }
        _ => false,
    }
}

fn conflict_block(ours: &str, theirs: &str) -> String {
    let parts = ["<<<<<<< ours", ours, "=======", theirs, ">>>>>>> theirs"];
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// Takes over what they did to the text that is no entry. Returns what they put above all entries.
fn merge_strays([base, ours, theirs]: &[MergeSide; 3], editor: &mut Editor<'_>) -> String {
    for Stray { span, text, .. } in &ours.document.strays {
        if base.has_stray(text) && !theirs.has_stray(text) {
            editor.remove_lines(span);
        }
    }
    let mut preface = String::new();
    for Stray { text, after, .. } in &theirs.document.strays {
        if base.has_stray(text) || ours.has_stray(text) {
            continue;
        }
        match after {
            None => preface.extend([text, "\n\n"]),
            Some(_) => editor.append(text.clone()),
        }
    }
    preface
}

/// An entry is known by its marker, or else by its title and category.
fn align<'a>(sides: &'a [MergeSide; 3]) -> BTreeMap<String, EntryVersions<'a>> {
    let mut markers: BTreeMap<KeyId, BTreeSet<&str>> = BTreeMap::new();
    for entry in sides.iter().flat_map(|side| &side.document.entries) {
        markers.entry(entry.claim.key()).or_default().extend(entry.marker.as_deref());
    }
    let sole_marker = |key: KeyId| match markers.get(&key) {
        Some(of_key) if of_key.len() == 1 => of_key.first().map(ToString::to_string),
        _ => None,
    };
    let mut aligned: BTreeMap<String, EntryVersions<'_>> = BTreeMap::new();
    for (position, side) in sides.iter().enumerate() {
        // Those with a marker go first, so that no other takes their name.
        let (marked, unmarked): (Vec<_>, _) =
            side.document.entries.iter().partition(|entry| entry.marker.is_some());
        for entry in marked.into_iter().chain(unmarked) {
            let key = entry.claim.key();
            let names = [entry.marker.clone(), sole_marker(key), Some(key.to_string())];
            let is_free = |name: &String| {
                aligned.get(name).is_none_or(|versions| versions[position].is_none())
            };
            let free = names.into_iter().flatten().find(is_free);
            let name = free.unwrap_or_else(|| entry.claim.id().to_string());
            aligned.entry(name).or_default()[position] = Some(entry);
        }
    }
    aligned
}
