//! Keeping imported rules in step with their files.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::formats::Note;
use super::formats::pages::CATEGORY as PAGE_CATEGORY;
use crate::code::anchors::{Checker, Code, Freshness, drift};
use crate::error::Result;
use crate::harness::instructions::SCOPE_LINE;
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
    /// Its path before its folder was renamed.
    pub former: Option<String>,
}

/// The file that the note was imported from, if it was.
pub fn file_of<'k>(key: &'k Key, rule: &'k Standing) -> Option<&'k str> {
    let place = key.basis(rule).find_map(|event| event.reason()?.strip_prefix(ORIGIN))?;
    Some(place.rsplit_once(':')?.0)
}

fn path_now(code: &Code<'_>, file: &str) -> String {
    code.moved_path(file).unwrap_or_else(|| file.to_owned())
}

/// The rule's text as an import would give it, now that it stands in `file`.
fn text_in(key: &Key, rule: &Standing, file: &str) -> String {
    let folder_of = |file: &str| Some(format!("`{}/", file.rsplit_once('/')?.0));
    let object = &rule.claim.object;
    match (object.rsplit_once(SCOPE_LINE), file_of(key, rule).and_then(folder_of), folder_of(file))
    {
        (Some((text, globs)), Some(old), Some(new)) => {
            format!("{text}{SCOPE_LINE}{}", globs.replace(&old, &new))
        }
        _ => object.clone(),
    }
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
                let now = path_now(checker.code(), file);
                let has_moved = now != file;
                let imported = files.entry(now).or_default();
                if has_moved {
                    imported.former = Some(file.to_owned());
                }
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
    let is_own = |path: &str| path == file || path == path_now(checker.code(), file);
    judgement.freshness == Freshness::Stale
        && checker.is_stale(key, rule)
        && judgement.evidence.iter().any(|cited| !cited.holds && is_own(&cited.path))
}

/// The rules that some files have given before, ended ones too.
pub struct Earlier(Vec<(String, Key)>);

impl Earlier {
    pub fn of(view: &View<'_>, files: &[String], code: &Code<'_>) -> Result<Self> {
        let mut earlier = Vec::new();
        if files.is_empty() {
            return Ok(Self(earlier));
        }
        let catalog = Catalog::open(view)?;
        let mut keys = keys_citing_prose(&catalog)?;
        keys.append(&mut catalog.keys(Tag::State(State::Retracted))?);
        for id in keys {
            let key = view.key(id)?;
            let file = key.standings.iter().find_map(|rule| file_of(&key, rule));
            let file = file.map(|file| path_now(code, file));
            if let Some(file) = file.filter(|file| files.contains(file)) {
                earlier.push((file, Key::clone(&key)));
            }
        }
        Ok(Self(earlier))
    }

    fn keys_of(&self, note: &Note) -> impl Iterator<Item = &Key> {
        self.0.iter().filter(|(file, _)| *file == note.file).map(|(_, key)| key)
    }

    /// The rule that the note is, if it has only moved with its folder. A scope follows by itself.
    pub fn moved(&self, note: &Note) -> Option<&Claim> {
        let mut found = Vec::new();
        for key in self.keys_of(note) {
            for rule in &key.standings {
                let Some(file) = file_of(key, rule) else { continue };
                if text_in(key, rule, &note.file) == note.body {
                    let title = rule.claim.subject.replace(file, &note.file);
                    let fit = (title.starts_with(&note.title), rule.state.is_live());
                    found.push((fit, file, rule));
                }
            }
        }
        let (_, file, rule) = found.into_iter().max_by_key(|(fit, ..)| *fit)?;
        if file == note.file { None } else { Some(&rule.claim) }
    }

    /// The version that a note is most likely the next of. `titles` are those that the files have now.
    pub fn before(&self, note: &Note, titles: &HashSet<&str>) -> Option<(&Key, &Standing)> {
        let mut best = None;
        let mut likeness = REWORDED;
        for key in self.keys_of(note) {
            for rule in &key.standings {
                if rule.claim.subject == note.title {
                    return Some((key, key.live().next().unwrap_or(rule)));
                }
                let own = drift::similarity_of(&text_in(key, rule, &note.file), &note.body);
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
