//! Three-way merge of the file, entry by entry.

use std::collections::{BTreeMap, BTreeSet};

use super::edit::Editor;
use super::likeness::is_same_text;
use super::parts::PartMerge;
use super::read::{Dialect, Document, Entry, Stray, parse};
use super::render::{Item, entry_block};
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

    /// The lines of `own`, if that is the wanted entry.
    fn spelling(&self, own: Option<&Entry>, wanted: &Entry) -> Option<String> {
        let own = own.filter(|own| is_same_entry(own, wanted))?;
        Some(self.lines[own.span.clone()].join("\n"))
    }

    fn has_stray(&self, text: &str) -> bool {
        self.document.strays.iter().any(|stray| stray.text == text)
    }
}

/// An entry as the base, ours and theirs have it.
type EntryVersions<'a> = [Option<&'a Entry>; 3];

/// Ours, with what theirs changed. It conflicts only where both changed one part of an entry
/// differently, or one changed an entry that the other deleted.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Result<Merged> {
    let sides = [MergeSide::read(base)?, MergeSide::read(ours)?, MergeSide::read(theirs)?];
    let [_, our_side, their_side] = &sides;
    let dialect = our_side.document.dialect;
    let mut editor = Editor::new(ours, &our_side.document);
    let mut conflicts = 0;
    for versions in align(&sides).into_values() {
        let [_, mine, other] = versions;
        let block = |entry: &Entry| {
            let known =
                our_side.spelling(mine, entry).or_else(|| their_side.spelling(other, entry));
            known.unwrap_or_else(|| render(entry, dialect))
        };
        let merged = decide(versions, dialect);
        let mut text = merged.our_way.as_ref().map(block).unwrap_or_default();
        let mut place = merged.our_way.as_ref();
        if merged.is_conflict {
            conflicts += 1;
            text = conflict_block(&text, &merged.their_way.as_ref().map(block).unwrap_or_default());
            place = mine.or(other);
        }
        if let Some(mine) = mine {
            if !merged.is_conflict && place.is_some_and(|place| is_same_entry(mine, place)) {
                continue;
            }
            if place.is_some_and(|place| share_place(mine, place)) {
                editor.replace(mine, text);
                continue;
            }
            editor.remove_lines(&mine.span);
        }
        if let Some(place) = place {
            editor.insert(place.section, &place.claim, text);
        }
    }
    let preface = merge_strays(&sides, &mut editor);
    Ok(Merged { text: preface + &editor.finish(), conflicts })
}

/// The entry as it is if we win each conflict, and if they do. `None` where it is deleted.
#[derive(Default)]
struct EntryMerge {
    our_way: Option<Entry>,
    their_way: Option<Entry>,
    is_conflict: bool,
}

fn decide([was, mine, other]: EntryVersions<'_>, dialect: Dialect) -> EntryMerge {
    if let Some((mine, other)) = mine.zip(other) {
        let mut parts = PartMerge::default();
        let our_way = Some(parts.entry(was, mine, other, dialect));
        let their_way = Some(parts.entry(was, other, mine, dialect));
        return EntryMerge { our_way, their_way, is_conflict: parts.has_conflict };
    }
    let only = mine.or(other);
    match was.zip(only) {
        None => EntryMerge { our_way: only.cloned(), their_way: only.cloned(), is_conflict: false },
        Some((was, kept)) if reads_the_same(was, kept, dialect) => EntryMerge::default(),
        Some(_) => {
            EntryMerge { our_way: mine.cloned(), their_way: other.cloned(), is_conflict: true }
        }
    }
}

/// Whether a reader finds no difference in the title, the category, the text or the list.
fn reads_the_same(one: &Entry, other: &Entry, dialect: Dialect) -> bool {
    let lists = one.details.as_ref().zip(other.details.as_ref());
    one.claim.key() == other.claim.key()
        && is_same_text(&one.claim.object, &other.claim.object, dialect)
        && lists.is_none_or(|(one, other)| one.to_list() == other.to_list())
}

fn is_same_entry(one: &Entry, other: &Entry) -> bool {
    one.id == other.id
        && one.section == other.section
        && one.marker == other.marker
        && one.details == other.details
}

fn render(entry: &Entry, dialect: Dialect) -> String {
    let item = Item {
        section: entry.section,
        marker: entry.marker.clone().unwrap_or_default(),
        claim: entry.claim.clone(),
        details: entry.details.clone().unwrap_or_default(),
    };
    let block = entry_block(&item, dialect);
    match block.split_once('\n') {
        Some((_, unmarked)) if entry.marker.is_none() => unmarked.to_owned(),
        _ => block,
    }
}

fn share_place(one: &Entry, other: &Entry) -> bool {
    one.section == other.section && one.claim.key() == other.claim.key()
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
