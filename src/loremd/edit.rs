//! Changing some entries of a file and leaving every other line as it is.

use std::collections::{BTreeMap, BTreeSet};

use super::read::{Document, Entry, Section};
use super::render::{category_heading, section_heading, sort_key};
use crate::model::Claim;

/// Where an entry belongs: its section, then its category, then its title.
type Rank = (Section, (String, String), (String, String));

/// The blocks to put before each line.
type Inserts = BTreeMap<usize, Vec<String>>;

fn rank(section: Section, claim: &Claim) -> Rank {
    (section, sort_key(&claim.predicate), sort_key(&claim.subject))
}

pub struct Editor<'a> {
    lines: Vec<&'a str>,
    document: &'a Document,
    /// Spans of lines to leave out, by their first line, each with what takes its place.
    replaced: BTreeMap<usize, (usize, Option<String>)>,
    added: Vec<(Rank, String, String)>,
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
        self.replaced.insert(span.start, (span.end, None));
    }

    pub fn replace(&mut self, entry: &Entry, block: String) {
        self.replaced.insert(entry.span.start, (entry.span.end, Some(block)));
    }

    pub fn insert(&mut self, section: Section, claim: &Claim, block: String) {
        self.added.push((rank(section, claim), claim.predicate.clone(), block));
    }

    pub fn append(&mut self, text: String) {
        self.trailing.push(text);
    }

    pub fn finish(mut self) -> String {
        let mut inserts = self.place_additions();
        self.drop_empty_headings(&inserts);
        let end = self.end();
        inserts.entry(end).or_default().append(&mut self.trailing);
        let mut out: Vec<&str> = Vec::new();
        // After a change, one blank line stands between blocks, whatever stood there before.
        let mut needs_gap = false;
        let mut at = 0;
        while at <= self.lines.len() {
            let (next, replacement) =
                self.replaced.get(&at).map_or((at + 1, None), |(end, block)| (*end, Some(block)));
            for block in inserts.get(&at).into_iter().flatten() {
                gap(&mut out);
                out.push(block);
                needs_gap = true;
            }
            match (replacement, self.lines.get(at)) {
                (Some(None), _) => needs_gap = true,
                (None, Some(line)) if needs_gap && line.trim().is_empty() => {}
                (replacement, line) => {
                    let Some(text) = replacement.and_then(Option::as_deref).or(line.copied())
                    else {
                        break;
                    };
                    if std::mem::take(&mut needs_gap) {
                        gap(&mut out);
                    }
                    out.push(text);
                }
            }
            at = next;
        }
        super::apart::keep_apart(out.join("\n").trim_end_matches('\n').to_owned() + "\n")
    }

    fn end(&self) -> usize {
        self.document.section.as_ref().map_or(self.lines.len(), |section| section.end)
    }

    /// The added entries, with the headings that they need.
    fn place_additions(&mut self) -> Inserts {
        let entries: Vec<_> = self
            .document
            .entries
            .iter()
            .map(|entry| (rank(entry.section, &entry.claim), entry))
            .collect();
        let mut added = std::mem::take(&mut self.added);
        added.sort();
        let mut sections: BTreeSet<Section> =
            self.document.section_headings.keys().copied().collect();
        let mut inserts = Inserts::new();
        for group in added.chunk_by(|one, next| (one.0.0, &one.1) == (next.0.0, &next.1)) {
            let ((section, category, _), predicate, _) = &group[0];
            let in_section: Vec<_> =
                entries.iter().filter(|(rank, _)| rank.0 == *section).collect();
            let in_category: Vec<_> =
                in_section.iter().filter(|(rank, _)| rank.1 == *category).collect();
            if let Some((_, last)) = in_category.last() {
                for (new, _, block) in group {
                    let at = in_category
                        .iter()
                        .find(|(rank, _)| rank > new)
                        .map_or(last.span.end, |(_, next)| next.span.start);
                    inserts.entry(at).or_default().push(block.clone());
                }
                continue;
            }
            let later_category = in_section
                .iter()
                .filter(|(rank, _)| rank.1 > *category)
                .find_map(|(_, entry)| entry.heading);
            let later_section = self
                .document
                .section_headings
                .iter()
                .find(|(other, _)| *other > section)
                .map(|(_, line)| *line);
            let blocks =
                inserts.entry(later_category.or(later_section).unwrap_or(self.end())).or_default();
            if in_section.is_empty() && sections.insert(*section) {
                blocks.push(section_heading(*section));
            }
            blocks.push(category_heading(predicate));
            blocks.extend(group.iter().map(|(.., block)| block.clone()));
        }
        inserts
    }

    fn drop_empty_headings(&mut self, inserts: &Inserts) {
        let gains_entry = |line: usize| {
            inserts
                .get(&line)
                .is_some_and(|blocks| blocks.first().is_some_and(|block| !block.starts_with('#')))
        };
        let is_gone = |entry: &Entry| {
            matches!(self.replaced.get(&entry.span.start), Some((_, None)))
                && !gains_entry(entry.span.start)
                && !gains_entry(entry.span.end)
        };
        let categories = self.document.entries.chunk_by(|one, next| one.heading == next.heading);
        let mut empty: Vec<usize> = categories
            .filter(|entries| entries.iter().all(is_gone))
            .filter_map(|entries| entries[0].heading)
            .collect();
        for entries in self.document.entries.chunk_by(|one, next| one.section == next.section) {
            let Some(&heading) = self.document.section_headings.get(&entries[0].section) else {
                continue;
            };
            let last = entries.last().map_or(heading, |last| last.span.end).max(heading);
            if entries.iter().all(is_gone) && inserts.range(heading + 1..last + 2).next().is_none()
            {
                empty.push(heading);
            }
        }
        self.replaced.extend(empty.into_iter().map(|line| (line, (line + 1, None))));
    }
}

fn gap(out: &mut Vec<&str>) {
    if out.last().is_some_and(|line| !line.trim().is_empty()) {
        out.push("");
    }
}
