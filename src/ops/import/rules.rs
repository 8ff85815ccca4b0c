//! Keeping imported rules in step with their files.

use crate::code::anchors::{Checker, Freshness};
use crate::error::Result;
use crate::memory::{Memory, Scope};
use crate::model::{Actor, Claim, Key, KeyId, Stamp, Standing, State, Superseded, authority};
use crate::search::index::Catalog;
use crate::store::Transaction;

const ORIGIN: &str = "imported from instructions: ";
const GONE: &str = "no longer in ";

/// A rule whose file has come to say something else.
pub struct Drifted {
    pub file: String,
    key: KeyId,
}

pub fn drifted(memory: &Memory, checker: &Checker<'_>) -> Result<Vec<Drifted>> {
    let view = memory.view(&Scope::default())?;
    let catalog = Catalog::open(&view)?;
    let mut drifted = Vec::new();
    for ending in [".md", ".mdc", ".cursorrules"] {
        for file in catalog.paths_ending_in(ending)? {
            for id in catalog.cited_paths(&file)?.remove(&file).unwrap_or_default() {
                let key = view.key(id)?;
                if key.live().any(|rule| drifted_from(&key, rule, checker).as_ref() == Some(&file))
                {
                    drifted.push(Drifted { file: file.clone(), key: id });
                }
            }
        }
    }
    Ok(drifted)
}

/// The file that the rule came from, if that has it no longer.
fn drifted_from(key: &Key, rule: &Standing, checker: &Checker<'_>) -> Option<String> {
    let place = key.basis(rule).find_map(|event| event.reason()?.strip_prefix(ORIGIN))?;
    let judgement = checker.judge(key, rule);
    if judgement.freshness != Freshness::Stale || !checker.is_stale(key, rule) {
        return None;
    }
    let mut broken = judgement.evidence.into_iter().filter(|cited| !cited.holds);
    broken.find(|cited| place.starts_with(&format!("{}:", cited.path))).map(|cited| cited.path)
}

/// Ends those that the import has not replaced.
pub fn end_those_gone(
    transaction: &mut Transaction<'_>,
    drifted: &[Drifted],
    stamp: &Stamp,
    checker: &Checker<'_>,
) -> Result<()> {
    for Drifted { file, key } in drifted {
        let key = transaction.key(*key)?;
        for rule in key.live().filter(|rule| drifted_from(&key, rule, checker).is_some()) {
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
        && key.live().all(|live| drifted_from(key, live, checker).is_some())
}
