//! Three-way merge of the file, entry by entry.

use std::collections::{BTreeMap, BTreeSet};

use super::edit::Editor;
use super::likeness::is_same_text;
use super::read::{Document, Entry, Stray, parse};
use crate::error::Result;
use crate::model::KeyId;

pub struct Merged {
    pub text: String,
    pub conflicts: usize,
}

struct Side<'a> {
    lines: Vec<&'a str>,
    document: Document,
}

impl Side<'_> {
    fn block(&self, entry: Option<&Entry>) -> String {
        entry.map(|entry| self.lines[entry.span.clone()].join("\n")).unwrap_or_default()
    }
}

/// Ours, with what theirs changed. It conflicts only where both changed one entry differently.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Result<Merged> {
    let side = |text| {
        Ok::<_, crate::Error>(Side { lines: str::lines(text).collect(), document: parse(text)? })
    };
    let sides = [side(base)?, side(ours)?, side(theirs)?];
    let [base_side, our_side, their_side] = &sides;
    let dialect = our_side.document.dialect;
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

    let mut editor = Editor::new(ours, &our_side.document);
    let mut conflicts = 0;
    for [was, mine, other] in align(&sides).into_values() {
        let takes_theirs = if same(mine, other) {
            remarks(mine) == remarks(was) && remarks(other) != remarks(was)
        } else {
            same(mine, was)
        };
        let block = if takes_theirs {
            their_side.block(other)
        } else if same(mine, other) || same(other, was) {
            continue;
        } else {
            conflicts += 1;
            let parts = [
                "<<<<<<< ours",
                &our_side.block(mine),
                "=======",
                &their_side.block(other),
                ">>>>>>> theirs",
            ];
            parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
        };
        let stays_put = |mine: &Entry| {
            !takes_theirs
                || other.is_some_and(|other| {
                    (other.section, other.claim.key()) == (mine.section, mine.claim.key())
                })
        };
        match mine {
            Some(mine) if stays_put(mine) => editor.replace(mine, block),
            _ => {
                mine.inspect(|mine| editor.remove_lines(&mine.span));
                other.inspect(|other| editor.insert(other.section, &other.claim, block));
            }
        }
    }

    let has = |side: &Side, text: &str| side.document.strays.iter().any(|stray| stray.text == text);
    for Stray { span, text, .. } in &our_side.document.strays {
        if has(base_side, text) && !has(their_side, text) {
            editor.remove_lines(span);
        }
    }
    let mut preface = String::new();
    for Stray { text, after, .. } in &their_side.document.strays {
        match after {
            _ if has(base_side, text) || has(our_side, text) => {}
            None => preface.extend([text, "\n\n"]),
            Some(_) => editor.append(text.clone()),
        }
    }
    Ok(Merged { text: preface + &editor.finish(), conflicts })
}

/// Each entry's three versions. An entry is known by its marker, or else by its title and category.
fn align<'a>(sides: &'a [Side; 3]) -> BTreeMap<String, [Option<&'a Entry>; 3]> {
    let all = || sides.iter().flat_map(|side| &side.document.entries);
    let mut markers: BTreeMap<KeyId, BTreeSet<&str>> = BTreeMap::new();
    for entry in all() {
        markers.entry(entry.claim.key()).or_default().extend(entry.marker.as_deref());
    }
    let mut aligned: BTreeMap<String, [Option<&Entry>; 3]> = BTreeMap::new();
    for (position, side) in sides.iter().enumerate() {
        let (marked, unmarked): (Vec<_>, _) =
            side.document.entries.iter().partition(|entry| entry.marker.is_some());
        for entry in marked.into_iter().chain(unmarked) {
            let key = entry.claim.key();
            let of_key = markers
                .get(&key)
                .filter(|markers| markers.len() == 1)
                .and_then(|markers| markers.first())
                .map(|marker| (*marker).to_owned());
            let mut names =
                [entry.marker.clone(), of_key, Some(key.to_string())].into_iter().flatten();
            let free = names
                .find(|name| aligned.get(name).is_none_or(|versions| versions[position].is_none()));
            aligned.entry(free.unwrap_or_else(|| entry.claim.id().to_string())).or_default()
                [position] = Some(entry);
        }
    }
    aligned
}
