//! Keeping imported rules in step with their files.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::formats::Note;
use super::formats::pages::CATEGORY as PAGE_CATEGORY;
use crate::code::anchors::{Checker, Freshness, drift};
use crate::error::Result;
use crate::memory::{Memory, Scope};
use crate::model::{Actor, Claim, Key, KeyId, Stamp, Standing, State, Superseded, authority};
use crate::search::index::{Catalog, Tag};
use crate::store::{Transaction, View};

const ORIGIN: &str = "imported from instructions: ";
const GONE: &str = "no longer in ";
/// The share of its text that a rule keeps when it is only reworded.
const REWORDED: f64 = 0.7;

/// What memory has from one file.
#[derive(Default)]
pub struct Imported {
    pub is_page: bool,
    /// The file has come to say something else than one of its notes.
    pub has_drifted: bool,
}

/// The file that the note was imported from, if it was.
pub fn file_of<'k>(key: &'k Key, rule: &'k Standing) -> Option<&'k str> {
    let place = key.basis(rule).find_map(|event| event.reason()?.strip_prefix(ORIGIN))?;
    Some(place.rsplit_once(':')?.0)
}

fn keys_citing_prose(catalog: &Catalog) -> Result<BTreeSet<KeyId>> {
    let mut keys = BTreeSet::new();
    for ending in [".md", ".mdc", ".cursorrules"] {
        for file in catalog.paths_ending_in(ending)? {
            keys.extend(catalog.cited_paths(&file)?.remove(&file).unwrap_or_default());
        }
    }
    Ok(keys)
}

pub fn by_file(memory: &Memory, checker: &Checker<'_>) -> Result<BTreeMap<String, Imported>> {
    let view = memory.view(&Scope::default())?;
    let mut files: BTreeMap<String, Imported> = BTreeMap::new();
    for id in keys_citing_prose(&Catalog::open(&view)?)? {
        let key = view.key(id)?;
        for rule in key.live() {
            if let Some(file) = file_of(&key, rule) {
                let imported = files.entry(file.to_owned()).or_default();
                imported.is_page = rule.claim.predicate == PAGE_CATEGORY;
                imported.has_drifted |= has_drifted(&key, rule, checker);
            }
        }
    }
    Ok(files)
}

/// Whether the file that the rule came from has it no longer.
pub fn has_drifted(key: &Key, rule: &Standing, checker: &Checker<'_>) -> bool {
    let Some(file) = file_of(key, rule) else { return false };
    let judgement = checker.judge(key, rule);
    judgement.freshness == Freshness::Stale
        && checker.is_stale(key, rule)
        && judgement.evidence.iter().any(|cited| !cited.holds && cited.path == file)
}

/// The rules that some files have given before, ended ones too.
pub struct Earlier(Vec<(String, Key)>);

impl Earlier {
    pub fn of(view: &View<'_>, files: &[String]) -> Result<Self> {
        let mut earlier = Vec::new();
        if files.is_empty() {
            return Ok(Self(earlier));
        }
        let catalog = Catalog::open(view)?;
        let mut keys = keys_citing_prose(&catalog)?;
        keys.append(&mut catalog.keys(Tag::State(State::Retracted))?);
        for id in keys {
            let key = view.key(id)?;
            let file = key.standings.iter().find_map(|rule| file_of(&key, rule)).map(str::to_owned);
            if let Some(file) = file.filter(|file| files.contains(file)) {
                earlier.push((file, Key::clone(&key)));
            }
        }
        Ok(Self(earlier))
    }

    /// The version that a note is most likely the next of. `titles` are those that the files have now.
    pub fn before(&self, note: &Note, titles: &HashSet<&str>) -> Option<(&Key, &Standing)> {
        let keys = self.0.iter().filter(|(file, _)| *file == note.file).map(|(_, key)| key);
        let mut best = None;
        let mut likeness = REWORDED;
        for key in keys {
            for rule in &key.standings {
                if rule.claim.subject == note.title {
                    return Some((key, key.live().next().unwrap_or(rule)));
                }
                let own = drift::similarity_of(&rule.claim.object, &note.body);
                if own >= likeness && !titles.contains(rule.claim.subject.as_str()) {
                    likeness = own;
                    best = Some((key, rule));
                }
            }
        }
        best
    }
}

/// Ends those that the import has not replaced.
pub fn end_those_gone(
    transaction: &mut Transaction<'_>,
    earlier: &Earlier,
    stamp: &Stamp,
    checker: &Checker<'_>,
) -> Result<()> {
    for (file, key) in &earlier.0 {
        let key = transaction.key(key.standings[0].claim.key())?;
        for rule in key.live().filter(|rule| has_drifted(&key, rule, checker)) {
            let reason = Some(format!("{GONE}{file}"));
            let mut ending = stamp.saying(Superseded { reason, ..Superseded::default() });
            // A tool's ending bars nobody from learning the note again.
            if stamp.is_by_person() {
                ending.writer.by = Some(Actor::Tool);
            }
            if let Some(ending) = authority::supersede(&key, rule, ending) {
                transaction.record(&rule.claim, ending)?;
            }
        }
    }
    Ok(())
}

/// Whether a rule ended only because its file had changed, and so comes back with its old text.
pub fn may_return(key: &Key, claim: &Claim, checker: &Checker<'_>) -> bool {
    let Some(old) = key.standing(claim.id()).filter(|old| old.state == State::Superseded) else {
        return false;
    };
    let reason = old.ended_by.and_then(|ending| key.event(&ending).reason()).unwrap_or_default();
    (reason.starts_with(GONE) || reason.starts_with(ORIGIN))
        && key.live().all(|live| has_drifted(key, live, checker))
}
