//! A note that was merged from several. Its parts end in the commit that accepts it, and no
//! sooner, so the team has either all of them or the merged note.

use std::collections::BTreeSet;

use super::lookup::{Address, by_prefix};
use crate::error::Result;
use crate::model::{Event, Key, Pinned, Standing, Superseded, authority};
use crate::search::index::Catalog;
use crate::store::{Transaction, View};

/// The notes that accepting this one would end, besides the one that it replaces.
pub fn parts(view: &View<'_>, key: &Key, merged: &Standing) -> Result<Vec<Address>> {
    let ids = key.absorbed(merged);
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let catalog = Catalog::open(view)?;
    let mut parts = Vec::new();
    for id in ids {
        parts.extend(by_prefix(view, &catalog, &id.to_string())?);
    }
    Ok(parts)
}

/// Ends the parts of each merged note that the transaction accepts, by whichever operation.
pub(super) fn end_parts(transaction: &mut Transaction<'_>) -> Result<()> {
    let is_merged = |event: &Event| event.observed().is_some_and(|own| !own.absorbs.is_empty());
    let mut keys: Vec<_> = transaction.named_claims().iter().map(|(key, _)| *key).collect();
    keys.dedup();
    keys.retain(|key| transaction.has_staged(*key, is_merged));
    for id in BTreeSet::from_iter(keys) {
        let before = transaction.view.key(id)?;
        let after = transaction.key(id)?;
        for merged in after.live().filter(|live| live.state.is_accepted()) {
            let was_accepted =
                before.standing(merged.id).is_some_and(|was| was.state.is_accepted());
            let Some(acceptance) = merged.supports.last() else { continue };
            if was_accepted {
                continue;
            }
            for part in parts(&View::of_main(transaction.view.git)?, &after, merged)? {
                end_part(transaction, part, merged, after.event(acceptance))?;
            }
        }
    }
    Ok(())
}

fn end_part(
    transaction: &mut Transaction<'_>,
    part: Address,
    merged: &Standing,
    acceptance: &Event,
) -> Result<()> {
    let key = transaction.key(part.key)?;
    // A part that has been edited since says more than the merged note does, and stays.
    let Some(old) = key.standing(part.claim).filter(|old| old.state.is_live()) else {
        return Ok(());
    };
    let ending = Superseded { successor: Some(merged.id), ..Superseded::default() };
    if let Some(event) = authority::supersede(&key, old, acceptance.saying(ending)) {
        transaction.record(&old.claim, event)?;
    }
    if key.is_pinned(old) {
        transaction.record(&merged.claim, acceptance.saying(Pinned {}))?;
    }
    Ok(())
}
