//! Choosing the cases to put before a judge.

use std::collections::BTreeSet;

use super::case::Case;
use super::{PREFIX, scope_of};
use crate::code::anchors::Freshness;
use crate::error::{Error, Result};
use crate::memory::{ClaimReport, Memory};
use crate::model::{Cardinality, Claim, State};
use crate::ops::jobs::ledger::Ledger;
use crate::ops::notes;
use crate::search::index::{self, Catalog, Fingerprint, Tag, Vectors};
use crate::step::Step;
use crate::store::View;
use crate::support::text::{excerpt, short_hash};

const COMPARED_NOTES: usize = 1000;

/// A case comes up again when its code has changed.
pub fn question(case: &Case) -> String {
    format!("{PREFIX}{}", short_hash(case.text(), 16))
}

pub fn cases_named(
    memory: &Memory,
    names: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<Vec<Case>> {
    names.into_iter().map(|name| case_named(memory, name.as_ref())).collect()
}

fn case_named(memory: &Memory, name: &str) -> Result<Case> {
    let scope = scope_of(memory);
    let checker = memory.checker();
    let ids: Vec<&str> = name.splitn(2, '+').collect();
    let mut reports = Vec::new();
    for address in memory.find_claims(&scope, &ids)? {
        let key = memory.view(&scope)?.key(address.key)?;
        let standing = address.standing(&key)?;
        reports.push((standing.claim.as_ref().clone(), ClaimReport::new(&key, standing, &checker)));
    }
    let case = match &reports[..] {
        [(one, _), (other, _)] => Some(Case::Contradicts(one.clone(), other.clone())),
        only => only.first().and_then(|(_, report)| Case::holds(report, checker.code())),
    };
    case.ok_or_else(|| {
        Error::input(format!(
            "note {} is too long, or has no code to be judged against",
            excerpt(name, 64)
        ))
        .with_steps("decide it with {}", [Step::Run("review".into())])
    })
}

/// Stale notes, drafts, and then similar notes, without the questions that have been answered.
pub fn open_cases(memory: &Memory, most: usize) -> Result<Vec<Case>> {
    let view = memory.view(&scope_of(memory))?;
    let checker = memory.checker();
    let catalog = Catalog::open(&view)?;
    let asked: BTreeSet<String> = Ledger::read(memory)?.asked;
    let is_new = |case: &Case| !asked.contains(&question(case));
    let mut cases = Vec::new();
    for id in catalog.keys(Tag::Perishable)? {
        let key = view.key(id)?;
        for standing in key.live().filter(|live| key.is_written(live)) {
            let claim = ClaimReport::new(&key, standing, &checker);
            let is_fresh_draft = claim.state == State::Draft && claim.freshness == Freshness::Fresh;
            if claim.freshness == Freshness::Stale || is_fresh_draft {
                cases.extend(Case::holds(&claim, checker.code()).filter(is_new));
            }
        }
        if cases.len() >= most {
            cases.truncate(most);
            return Ok(cases);
        }
    }
    let room = most - cases.len();
    cases.extend(similar_notes(&view, &catalog)?.into_iter().filter(is_new).take(room));
    Ok(cases)
}

/// Each pair of near-duplicates, other than two values that compete for one key anyway.
fn similar_notes(view: &View<'_>, catalog: &Catalog) -> Result<Vec<Case>> {
    let notes = notes::notes(view, catalog, COMPARED_NOTES, |_, _| true)?;
    let vectors = Vectors::open(&index::vectors_location(view.git));
    let mut prints = Vec::new();
    for note in &notes {
        let content = index::content_of(&view.key(note.claim.key())?, note);
        let embedding = vectors.row(content).and_then(|row| vectors.get(row));
        prints.push(Fingerprint::new(&note.claim, embedding));
    }
    let mut cases = Vec::new();
    for places in index::alike_pairs(&prints) {
        let mut pair = places.map(|place| notes[place].claim.as_ref().clone());
        pair.sort_by_key(Claim::id);
        let [one, other] = pair;
        if one.key() != other.key() || view.cardinality(&one.predicate)? != Cardinality::One {
            cases.push(Case::Contradicts(one, other));
        }
    }
    Ok(cases)
}
