//! Changing some entries of a file and leaving every other line as it is.

use std::collections::{BTreeMap, BTreeSet};

use super::read::{Document, Entry, Section, USUAL_CATEGORIES};
use super::render::{SortKey, category_heading, section_heading, sort_key};
use crate::model::Claim;

/// Where an entry belongs. The fields are in the order in which they count.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct EntryRank {
    section: Section,
    category: SortKey,
    title: SortKey,
}

impl EntryRank {
    fn of(section: Section, claim: &Claim) -> Self {
        Self { section, category: sort_key(&claim.predicate), title: sort_key(&claim.subject) }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct AddedEntry {
    rank: EntryRank,
    predicate: String,
    block: String,
}

/// Lines to leave out, and what takes their place.
struct ReplacedLines {
    end: usize,
    block: Option<String>,
}

/// The blocks to put before each line.
type Inserts = BTreeMap<usize, Vec<String>>;

pub struct Editor<'a> {
    lines: Vec<&'a str>,
    document: &'a Document,
    /// By their first line.
    replaced: BTreeMap<usize, ReplacedLines>,
    added: Vec<AddedEntry>,
    trailing: Vec<String>,
}

impl<'a> Editor<'a> {
    pub fn new(text: &'a str, document: &'a Document) -> Self {
        Self {
            lines: text.lines().collect(),
            document,
            replaced: BTreeMap::new(),
            added: Vec::new(),
            trailing: Vec::new(),
        }
    }

    pub fn remove_lines(&mut self, span: &std::ops::Range<usize>) {
        self.replaced.insert(span.start, ReplacedLines { end: span.end, block: None });
    }

    pub fn replace(&mut self, entry: &Entry, block: String) {
        self.replaced
            .insert(entry.span.start, ReplacedLines { end: entry.span.end, block: Some(block) });
    }

    pub fn insert(&mut self, section: Section, claim: &Claim, block: String) {
        let rank = EntryRank::of(section, claim);
        self.added.push(AddedEntry { rank, predicate: claim.predicate.clone(), block });
    }

    pub fn append(&mut self, text: String) {
        self.trailing.push(text);
    }

    pub fn finish(mut self) -> String {
        let mut inserts = self.place_additions();
        self.drop_empty_headings(&inserts);
        let end = self.end();
        inserts.entry(end).or_default().append(&mut self.trailing);
        let mut output = EditedLines::default();
        let mut at = 0;
        // The place after the last line can have inserts too.
        while at <= self.lines.len() {
            for block in inserts.get(&at).into_iter().flatten() {
                output.insert(block);
            }
            if let Some(replaced) = self.replaced.get(&at) {
                match &replaced.block {
                    Some(block) => output.push(block),
                    None => output.needs_gap = true,
                }
                at = replaced.end;
            } else {
                if let Some(line) = self.lines.get(at) {
                    output.keep(line);
                }
                at += 1;
            }
        }
        let text = output.lines.join("\n");
        super::apart::keep_apart(text.trim_end_matches('\n').to_owned() + "\n")
    }

    fn end(&self) -> usize {
        self.document.section.as_ref().map_or(self.lines.len(), |section| section.end)
    }

    /// The added entries, with the headings that they need.
    fn place_additions(&mut self) -> Inserts {
        let ranked = |entry: &'a Entry| (EntryRank::of(entry.section, &entry.claim), entry);
        let entries: Vec<_> = self.document.entries.iter().map(ranked).collect();
        let mut added = std::mem::take(&mut self.added);
        added.sort();
        let mut headed: BTreeSet<Section> =
            self.document.section_headings.keys().copied().collect();
        let mut inserts = Inserts::new();
        let share_category = |one: &AddedEntry, next: &AddedEntry| {
            one.rank.section == next.rank.section && one.predicate == next.predicate
        };
        for group in added.chunk_by(share_category) {
            let EntryRank { section, category, .. } = &group[0].rank;
            let in_section: Vec<_> =
                entries.iter().filter(|(rank, _)| rank.section == *section).collect();
            let in_category: Vec<_> =
                in_section.iter().filter(|(rank, _)| rank.category == *category).collect();
            if let Some((_, last)) = in_category.last() {
                for new in group {
                    let next = in_category.iter().find(|(rank, _)| *rank > new.rank);
                    let at = next.map_or(last.span.end, |(_, next)| next.span.start);
                    inserts.entry(at).or_default().push(new.block.clone());
                }
                continue;
            }
            let headings = self.document.category_headings.iter();
            let mut headings = headings.filter(|(_, (own, _))| own == section);
            if let Some((line, _)) =
                headings.clone().find(|(_, (_, name))| *name == group[0].predicate)
            {
                inserts
                    .entry(line + 1)
                    .or_default()
                    .extend(group.iter().map(|new| new.block.clone()));
                continue;
            }
            let later_category = headings.find(|(_, (_, name))| sort_key(name) > *category);
            let at = later_category.map_or_else(|| self.end_of(*section), |(line, _)| *line);
            let blocks = inserts.entry(at).or_default();
            if in_section.is_empty() && headed.insert(*section) {
                blocks.push(section_heading(*section));
            }
            blocks.push(category_heading(&group[0].predicate));
            blocks.extend(group.iter().map(|new| new.block.clone()));
        }
        inserts
    }

    /// The line at which the next section starts, or the entries end.
    fn end_of(&self, section: Section) -> usize {
        let later = self.document.section_headings.iter().find(|(other, _)| **other > section);
        later.map_or(self.end(), |(_, line)| *line)
    }

    /// Whether the entry's headings are among those of a new file, which is to become that again.
    fn is_one_of_the_start(&self, entry: &Entry) -> bool {
        let headings = &self.document.category_headings;
        let has_heading = |usual: &&str| headings.values().any(|(_, name)| name == usual);
        entry.section == Section::Current
            && USUAL_CATEGORIES.contains(&entry.claim.predicate.as_str())
            && USUAL_CATEGORIES.iter().all(has_heading)
    }

    fn drop_empty_headings(&mut self, inserts: &Inserts) {
        let gains_entry = |line: usize| {
            let first = inserts.get(&line).and_then(|blocks| blocks.first());
            first.is_some_and(|block| !block.starts_with('#'))
        };
        let is_gone = |entry: &Entry| {
            let replaced = self.replaced.get(&entry.span.start);
            replaced.is_some_and(|lines| lines.block.is_none())
                && !gains_entry(entry.span.start)
                && !gains_entry(entry.span.end)
        };
        let categories = self.document.entries.chunk_by(|one, next| one.heading == next.heading);
        let mut empty: Vec<usize> = categories
            .filter(|entries| entries.iter().all(is_gone) && !self.is_one_of_the_start(&entries[0]))
            .filter_map(|entries| entries[0].heading)
            .collect();
        for entries in self.document.entries.chunk_by(|one, next| one.section == next.section) {
            let Some(&heading) = self.document.section_headings.get(&entries[0].section) else {
                continue;
            };
            let last = entries.last().map_or(heading, |last| last.span.end).max(heading);
            let mut headings = self.document.category_headings.iter();
            let keeps_heading = headings.any(|(line, (section, _))| {
                *section == entries[0].section && !empty.contains(line)
            });
            // What is added at its end stands after the blank line that follows its last entry.
            let gains_any = inserts.range(heading + 1..last + 2).next().is_some();
            if entries.iter().all(is_gone) && !gains_any && !keeps_heading {
                empty.push(heading);
            }
        }
        for line in empty {
            self.remove_lines(&(line..line + 1));
        }
    }
}

/// After a change, one blank line stands between blocks, whatever stood there before.
#[derive(Default)]
struct EditedLines<'a> {
    lines: Vec<&'a str>,
    needs_gap: bool,
}

impl<'a> EditedLines<'a> {
    fn insert(&mut self, block: &'a str) {
        self.needs_gap = true;
        self.push(block);
        self.needs_gap = true;
    }

    /// A line of the old text.
    fn keep(&mut self, line: &'a str) {
        let is_old_gap = self.needs_gap && line.trim().is_empty();
        if !is_old_gap {
            self.push(line);
        }
    }

    fn push(&mut self, text: &'a str) {
        if self.needs_gap && self.lines.last().is_some_and(|line| !line.trim().is_empty()) {
            self.lines.push("");
        }
        self.needs_gap = false;
        self.lines.push(text);
    }
}
