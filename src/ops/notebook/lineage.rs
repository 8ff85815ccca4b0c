//! The keys that one note has had, as renames moved it.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::index::{Catalog, Tag};
use crate::model::{ClaimId, Key, KeyId};
use crate::store::View;

/// The key and every key that a rename joins to it, before or after.
pub(super) fn of(view: &View<'_>, start: KeyId) -> Result<BTreeMap<KeyId, Key>> {
    let catalog = Catalog::open(view)?;
    let mut keys = BTreeMap::new();
    let mut pending = vec![start];
    while let Some(id) = pending.pop() {
        if keys.contains_key(&id) {
            continue;
        }
        let key = view.key(id)?;
        for claim in foreign_claims(&key) {
            pending.extend(catalog.keys(Tag::Id(&claim.to_string()))?);
        }
        keys.insert(id, key);
    }
    Ok(keys)
}

/// The claims of other keys that this key's events replace or give way to.
fn foreign_claims(key: &Key) -> impl Iterator<Item = ClaimId> {
    key.events()
        .filter(|(id, _)| key.undone_by(id).is_none())
        .flat_map(|(_, event)| event.replaces.into_iter().chain(event.successor))
        .filter(|claim| !key.log.claims.contains_key(claim))
}
