//! What people did to the file, over any number of versions.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::details::Details;
use super::read::{Document, Entry};
use crate::model::{Claim, ClaimId, KeyId};

/// Gathers steps, oldest first. `W` says who made a step.
pub struct History<W> {
    introduced: HashMap<ClaimId, W>,
    departed: HashMap<ClaimId, Departure<W>>,
    /// For a text that stayed: what its details first were, and who last changed them.
    retouched: HashMap<ClaimId, (Option<Details>, W)>,
}

/// How a text left the file.
struct Departure<W> {
    claim: Claim,
    details: Option<Details>,
    /// What took its place, if anything.
    successor: Option<ClaimId>,
    by: W,
}

/// An entry of the last version.
pub struct Current<'a, W> {
    pub entry: &'a Entry,
    /// Who put this text there. `None` if it stood before the first step.
    pub by: Option<W>,
    /// The texts that it replaced.
    pub earlier: Vec<Claim>,
    /// Who changed its details and left its text.
    pub retouched_by: Option<W>,
    /// The details that it had before these changes, or that a text which it replaced had.
    pub earlier_details: Option<Details>,
    /// For each of `earlier`, its details before these changes and as it left the file.
    pub details_of_earlier: Vec<Option<(Details, Details)>>,
}

pub struct Outcome<'a, W> {
    pub current: Vec<Current<'a, W>>,
    pub deleted: Vec<(Claim, W)>,
}

impl<W: Clone> History<W> {
    pub fn new() -> Self {
        Self { introduced: HashMap::new(), departed: HashMap::new(), retouched: HashMap::new() }
    }

    /// One change of the file: a commit has a version for each of its parents.
    pub fn step(&mut self, before: &[&Document], after: &Document, by: &W) {
        let now = ids(after);
        let earlier: Vec<_> = before.iter().copied().map(ids).collect();
        for id in now.iter().filter(|id| earlier.iter().all(|ids| !ids.contains(id))) {
            self.introduced.insert(*id, by.clone());
        }
        self.note_retouches(before, after, by);
        for (document, had) in before.iter().zip(&earlier) {
            let by_marker: HashMap<&str, ClaimId> = after
                .entries
                .iter()
                .filter_map(|entry| Some((entry.marker.as_deref()?, entry.id)))
                .collect();
            let by_key: HashMap<KeyId, ClaimId> = after
                .entries
                .iter()
                .filter(|entry| !had.contains(&entry.id))
                .map(|entry| (entry.claim.key(), entry.id))
                .collect();
            for old in document.entries.iter().filter(|old| !now.contains(&old.id)) {
                let same_marker = old.marker.as_deref().and_then(|marker| by_marker.get(marker));
                let successor = same_marker.or(by_key.get(&old.claim.key())).copied();
                // A merge only repeats what its branch did, and the branch's commit has the credit.
                if before.len() < 2 || !self.departed.contains_key(&old.id) {
                    let departure = Departure {
                        claim: old.claim.clone(),
                        details: old.details.clone(),
                        successor,
                        by: by.clone(),
                    };
                    self.departed.insert(old.id, departure);
                }
            }
        }
    }

    fn note_retouches(&mut self, before: &[&Document], after: &Document, by: &W) {
        let details_by_id = |document: &Document| -> HashMap<ClaimId, Option<Details>> {
            document.entries.iter().map(|entry| (entry.id, entry.details.clone())).collect()
        };
        let earlier: Vec<_> = before.iter().copied().map(details_by_id).collect();
        for entry in &after.entries {
            let mut versions = earlier.iter().filter_map(|details| details.get(&entry.id));
            let Some(first) = versions.clone().next() else { continue };
            if versions.all(|details| *details != entry.details) {
                let retouch = self.retouched.entry(entry.id).or_insert((first.clone(), by.clone()));
                retouch.1 = by.clone();
            }
        }
    }

    pub fn outcome(self, last: &Document) -> Outcome<'_, W> {
        let mut current: Vec<_> = last
            .entries
            .iter()
            .map(|entry| Current {
                entry,
                by: self.introduced.get(&entry.id).cloned(),
                earlier: Vec::new(),
                details_of_earlier: Vec::new(),
                retouched_by: self.retouched.get(&entry.id).map(|(_, by)| by.clone()),
                earlier_details: self.retouched.get(&entry.id).and_then(|(first, _)| first.clone()),
            })
            .collect();
        let positions: HashMap<_, usize> =
            last.entries.iter().map(|entry| entry.id).zip(0..).collect();
        let mut departed: Vec<_> =
            self.departed.iter().filter(|(id, _)| !positions.contains_key(id)).collect();
        departed.sort_by_key(|(id, _)| **id);
        let mut deleted = Vec::new();
        for (id, first) in departed {
            let mut step = first;
            // Texts can replace each other in a circle, so the walk has a bound.
            for _ in 0..self.departed.len() {
                let Some(successor) = &step.successor else {
                    deleted.push((first.claim.clone(), step.by.clone()));
                    break;
                };
                if let Some(position) = positions.get(successor) {
                    current[*position].earlier.push(first.claim.clone());
                    let oldest = self.retouched.get(id).map_or(&first.details, |(old, _)| old);
                    let details = oldest.clone().zip(first.details.clone());
                    current[*position].details_of_earlier.push(details);
                    current[*position].earlier_details.clone_from(&step.details);
                    break;
                }
                let Some(next) = self.departed.get(successor) else { break };
                step = next;
            }
        }
        Outcome { current, deleted }
    }
}

/// Whether the document has a text or a marker that it can have got from `one` but not from
/// `other`.
pub fn descends_from(document: &Document, one: &Document, other: &Document) -> bool {
    fn shares<'a, T: Eq + Hash>(
        versions: [&'a Document; 3],
        part: impl Fn(&'a Entry) -> Option<T>,
    ) -> bool {
        let [own, one, other] = versions
            .map(|version| version.entries.iter().filter_map(&part).collect::<HashSet<_>>());
        own.intersection(&one).any(|shared| !other.contains(shared))
    }
    let versions = [document, one, other];
    shares(versions, |entry| Some(entry.id)) || shares(versions, |entry| entry.marker.as_deref())
}

/// How many entries differ between two versions.
pub fn distance(one: &Document, other: &Document) -> usize {
    ids(one).symmetric_difference(&ids(other)).count()
}

fn ids(document: &Document) -> HashSet<ClaimId> {
    document.entries.iter().map(|entry| entry.id).collect()
}
