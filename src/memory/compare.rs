//! The claims that differ between two views.

use serde::Serialize;

use super::ClaimReport;
use crate::code::anchors::Checker;
use crate::error::Result;
use crate::model::{Key, Standing, State, Tier, ontology};
use crate::search::index::{Catalog, Tag};
use crate::store::{View, tree};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Movement {
    /// It became live.
    Added,
    /// It stopped being live.
    Removed,
    /// It stayed live, with another state, tier, trust or evidence.
    Changed,
}

#[derive(Debug, Serialize)]
pub struct Differing {
    #[serde(flatten)]
    pub claim: ClaimReport,
    pub change: Movement,
    /// Null if the claim was unknown before.
    pub before: Option<Before>,
}

#[derive(Debug, Serialize)]
pub struct Before {
    pub state: State,
    pub tier: Tier,
}

pub fn compare(old: &View<'_>, new: &View<'_>, checker: &Checker<'_>) -> Result<Vec<Differing>> {
    let mut keys = tree::gained_keys(old.git, old.base_tree(), new.base_tree())?;
    keys.extend(tree::gained_keys(old.git, new.base_tree(), old.base_tree())?);
    keys.extend(old.layer_keys()?.into_iter().chain(new.layer_keys()?));
    let mut differing = Vec::new();
    let mut refolded = Vec::new();
    for id in &keys {
        let was = old.key(*id)?;
        let now = new.key(*id)?;
        let any_claim = now.log.any_claim().or(was.log.any_claim());
        // A change of cardinality changes the fold of every key with that predicate.
        if let Some(predicate) = any_claim.and_then(ontology::described_predicate)
            && old.cardinality(predicate)? != new.cardinality(predicate)?
        {
            refolded.extend(Catalog::open(new)?.keys(Tag::Predicate(predicate))?);
        }
        compare_key(&was, &now, checker, &mut differing);
    }
    for id in refolded.into_iter().filter(|id| !keys.contains(id)) {
        compare_key(&old.key(id)?, &new.key(id)?, checker, &mut differing);
    }
    let order = |one: &Differing| {
        (
            one.claim.subject.clone(),
            one.claim.predicate.clone(),
            one.change != Movement::Removed,
            one.claim.id,
        )
    };
    differing.sort_by_cached_key(order);
    Ok(differing)
}

fn compare_key(was: &Key, now: &Key, checker: &Checker<'_>, differing: &mut Vec<Differing>) {
    let mut push = |key: &Key, standing: &Standing, change: Movement| {
        let before = was
            .standing(standing.id)
            .map(|before| Before { state: before.state, tier: before.tier });
        differing.push(Differing {
            claim: ClaimReport::new(key, standing, checker),
            change,
            before,
        });
    };

    for before in was.live() {
        match now.standing(before.id) {
            None => push(was, before, Movement::Removed),
            Some(after) if !after.state.is_live() => push(now, after, Movement::Removed),
            Some(after) if has_changed(before, after) => push(now, after, Movement::Changed),
            Some(_) => {}
        }
    }
    for after in now.live().filter(|after| !was.is_live(after.id)) {
        push(now, after, Movement::Added);
    }
}

fn has_changed(before: &Standing, after: &Standing) -> bool {
    before.state != after.state
        || before.tier != after.tier
        || before.trust != after.trust
        || before.basis != after.basis
        || before.pending_removals.is_empty() != after.pending_removals.is_empty()
}
