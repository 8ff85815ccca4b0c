//! The claims that no index has yet, in the form that an index would have them.
//!
//! They are kept in a small file, so that a read costs the keys that changed since the last read,
//! not since the index.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{self, Entry, Summary};
use super::upkeep::{LONGEST_TAIL, sole_agent};
use crate::error::Result;
use crate::git::Oid;
use crate::model::{KeyId, ontology};
use crate::search::fulltext::Analyzer;
use crate::store::{View, layout, tree};

/// With more keys than this, some index is due to catch up.
const MOST_KEYS: usize = 2 * LONGEST_TAIL;
/// Neither a term nor a tag holds it, since memory holds no such character.
const SEPARATOR: char = '\0';

pub struct Document {
    pub id_stub: u64,
    cue_stub: u64,
    pub summary: Summary,
    /// A space after each.
    pub terms: String,
    /// The separator after each.
    tags: String,
}

impl Document {
    fn new(entry: Entry<'_>, analyzer: &mut Analyzer) -> Self {
        let with_separator = |tag: &String| format!("{}{SEPARATOR}", tag.replace(SEPARATOR, ""));
        Self {
            id_stub: entry.id_stub,
            cue_stub: entry.cue_stub,
            summary: entry.summary,
            terms: entry.texts.iter().map(|text| analyzer.terms(text)).collect(),
            tags: entry.tags.iter().map(with_separator).collect(),
        }
    }

    pub fn content(&self) -> u64 {
        self.id_stub ^ self.cue_stub
    }

    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.tags.split_terminator(SEPARATOR)
    }
}

/// A key that is here, even with no documents, is masked in the indexes.
#[derive(Default)]
pub struct Overlay(pub BTreeMap<KeyId, Vec<Document>>);

impl Overlay {
    pub fn documents(&self) -> impl Iterator<Item = (KeyId, &Document)> {
        self.0.iter().flat_map(|(key, documents)| documents.iter().map(|document| (*key, document)))
    }

    pub fn keys_with(&self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = KeyId> {
        self.documents()
            .filter(move |(_, document)| document.tags().any(&is_wanted))
            .map(|(key, _)| key)
    }

    /// Reads the keys from git. Returns whether any of them belongs to the ontology.
    pub fn read(&mut self, view: &View<'_>, keys: BTreeSet<KeyId>) -> Result<bool> {
        let mut analyzer = Analyzer::new();
        let mut has_ontology = false;
        for id in keys {
            let key = view.key(id)?;
            has_ontology |=
                key.log.any_claim().is_none_or(|claim| claim.predicate == ontology::PREDICATE);
            let documents =
                document::entries(id, &key).map(|entry| Document::new(entry, &mut analyzer));
            self.0.insert(id, documents.collect());
        }
        Ok(has_ontology)
    }

    /// The kept overlay, brought up to the view, if it was made for indexes of these trees and
    /// little has changed. After any failure the caller makes it anew, and meets the error if it
    /// lasts.
    pub fn resume(view: &View<'_>, indexed: &str) -> Option<Self> {
        let file = view.git.cache_file(&cache_name(view)?);
        let stored = String::from_utf8(file.read()?).ok()?;
        let mut lines = stored.strip_prefix(indexed)?.strip_prefix('\n')?.split_terminator('\n');
        let trees: Vec<Oid> = lines
            .next()?
            .split_terminator(' ')
            .map(|hex| Oid::from_hex(hex.as_bytes()).ok())
            .collect::<Option<_>>()?;
        let changed = few_changed_keys(view, &trees)?;
        let mut overlay = Self::parse(lines)?;
        if !changed.is_empty() {
            // A change of cardinality folds other keys anew.
            let has_ontology = overlay.read(view, changed).ok()?;
            if has_ontology || overlay.0.len() > MOST_KEYS {
                return None;
            }
            overlay.keep(view, indexed);
        }
        Some(overlay)
    }

    /// Each line has a key's id, and after it the fields of one document, if the key has any.
    fn parse<'a>(lines: impl Iterator<Item = &'a str>) -> Option<Self> {
        const FIELDS: usize = 6;
        let mut overlay = Self::default();
        for line in lines {
            let mut fields = line.splitn(FIELDS, '\t');
            let documents = overlay.0.entry(KeyId::from_hex(fields.next()?)?).or_default();
            if let [id_stub, cue_stub, summary, terms, tags] = fields.collect::<Vec<_>>()[..] {
                documents.push(Document {
                    id_stub: id_stub.parse().ok()?,
                    cue_stub: cue_stub.parse().ok()?,
                    summary: Summary::unpack(summary.parse().ok()?),
                    terms: terms.to_owned(),
                    tags: tags.to_owned(),
                });
            }
        }
        Some(overlay)
    }

    pub fn keep(&self, view: &View<'_>, indexed: &str) {
        // A line feed in a tag, as from an odd path, would tear its line.
        let is_storable = self.0.len() <= MOST_KEYS
            && self.documents().all(|(_, document)| !document.tags.contains('\n'));
        if !is_storable || self.0.is_empty() {
            return;
        }
        let Some(name) = cache_name(view) else { return };
        let trees: String = view.trees().map(|tree| format!("{tree} ")).collect();
        let mut text = format!("{indexed}\n{trees}\n");
        for (key, documents) in &self.0 {
            if documents.is_empty() {
                text.push_str(&format!("{key}\n"));
            }
        }
        for (key, Document { id_stub, cue_stub, summary, terms, tags }) in self.documents() {
            let numbers = format!("{key}\t{id_stub}\t{cue_stub}\t{}\t", summary.pack());
            text.extend([&numbers, terms, "\t", tags, "\n"]);
        }
        view.git.cache_file(&name).write(text.into_bytes());
    }
}

/// One for main alone and one for each agent. A view of several agents has none.
fn cache_name(view: &View<'_>) -> Option<String> {
    if view.layers.is_empty() {
        Some("overlay".to_owned())
    } else {
        Some(format!("overlay-{}", sole_agent(view)?))
    }
}

fn few_changed_keys(view: &View<'_>, kept_trees: &[Oid]) -> Option<BTreeSet<KeyId>> {
    if kept_trees.len() != view.trees().count() {
        return None;
    }
    let mut keys = BTreeSet::new();
    for (then, now) in kept_trees.iter().copied().zip(view.trees()) {
        // Both ways, since a tree may have lost entries too.
        for (old, new) in [(then, now), (now, then)] {
            let is_few = tree::gained(view.git, old, new, &mut |difference| {
                keys.extend(layout::parse_path(difference.path).map(|(key, _)| key));
                Ok(keys.len() <= MOST_KEYS)
            });
            if !is_few.ok()? {
                return None;
            }
        }
    }
    Some(keys)
}
