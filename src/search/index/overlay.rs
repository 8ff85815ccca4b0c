//! The claims that no index has yet, in the form that an index would have them.
//!
//! They are kept in a small file, so that a read costs the keys that changed since the last read,
//! not since the index.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{self, Summary};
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
        let (mut analyzer, mut has_ontology) = (Analyzer::new(), false);
        for id in keys {
            let key = view.key(id)?;
            has_ontology |=
                key.log.any_claim().is_none_or(|claim| claim.predicate == ontology::PREDICATE);
            let documents = document::entries(id, &key).map(|entry| Document {
                id_stub: entry.id_stub,
                cue_stub: entry.cue_stub,
                summary: entry.summary,
                terms: entry.texts.iter().map(|text| analyzer.terms(text)).collect(),
                tags: entry
                    .tags
                    .iter()
                    .map(|tag| format!("{}{SEPARATOR}", tag.replace(SEPARATOR, "")))
                    .collect(),
            });
            self.0.insert(id, documents.collect());
        }
        Ok(has_ontology)
    }

    /// The kept overlay, brought up to the view, if it was made for indexes of these trees and
    /// little has changed. After any failure the caller makes it anew, and meets the error if it
    /// lasts.
    pub fn resume(view: &View<'_>, indexed: &str) -> Option<Self> {
        let stored = String::from_utf8(view.git.cache_file(&cache_name(view)?).read()?).ok()?;
        let mut lines = stored.strip_prefix(indexed)?.strip_prefix('\n')?.split_terminator('\n');
        let trees: Vec<Oid> = lines
            .next()?
            .split_terminator(' ')
            .map(|hex| Oid::from_hex(hex.as_bytes()).ok())
            .collect::<Option<_>>()?;
        let changed = few_changed_keys(view, &trees)?;
        let mut overlay = Self::default();
        for line in lines {
            let mut fields = line.splitn(6, '\t');
            let documents = overlay.0.entry(KeyId::from_hex(fields.next()?)?).or_default();
            if let [id_stub, cue_stub, summary, terms, tags] = fields.collect::<Vec<_>>()[..] {
                let (id_stub, summary) =
                    (id_stub.parse().ok()?, Summary::unpack(summary.parse().ok()?));
                documents.push(Document {
                    id_stub,
                    cue_stub: cue_stub.parse().ok()?,
                    summary,
                    terms: terms.to_owned(),
                    tags: tags.to_owned(),
                });
            }
        }
        if !changed.is_empty() {
            // A change of cardinality folds other keys anew.
            if overlay.read(view, changed).ok()? || overlay.0.len() > MOST_KEYS {
                return None;
            }
            overlay.keep(view, indexed);
        }
        Some(overlay)
    }

    pub fn keep(&self, view: &View<'_>, indexed: &str) {
        // A line feed in a tag, as from an odd path, would tear its line.
        let is_storable = self.0.len() <= MOST_KEYS
            && self.documents().all(|(_, document)| !document.tags.contains('\n'));
        let Some(name) = cache_name(view).filter(|_| is_storable && !self.0.is_empty()) else {
            return;
        };
        let mut text = format!(
            "{indexed}\n{}\n",
            view.trees().map(|tree| format!("{tree} ")).collect::<String>()
        );
        text.extend(
            self.0
                .iter()
                .filter(|(_, documents)| documents.is_empty())
                .map(|(key, _)| format!("{key}\n")),
        );
        for (key, Document { id_stub, cue_stub, summary, terms, tags }) in self.documents() {
            text.extend([
                &format!("{key}\t{id_stub}\t{cue_stub}\t{}\t", summary.pack()),
                terms,
                "\t",
                tags,
                "\n",
            ]);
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

fn few_changed_keys(view: &View<'_>, then: &[Oid]) -> Option<BTreeSet<KeyId>> {
    let mut keys = BTreeSet::new();
    for (old, new) in
        then.iter().copied().zip(view.trees()).flat_map(|(then, now)| [(then, now), (now, then)])
    {
        let is_few = tree::gained(view.git, old, new, &mut |difference| {
            keys.extend(layout::parse_path(difference.path).map(|(key, _)| key));
            Ok(keys.len() <= MOST_KEYS)
        });
        is_few.ok()?.then_some(())?;
    }
    (then.len() == view.trees().count()).then_some(keys)
}
