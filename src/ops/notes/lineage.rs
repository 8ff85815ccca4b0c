//! The keys that one note has had, as renames moved it.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Result;
use crate::memory::lookup::Address;
use crate::model::{ClaimId, Key, KeyId};
use crate::search::index::{Catalog, Tag};
use crate::store::View;

/// Each renamed claim with its successor. Reverted renames are left out.
pub struct Renames(Vec<(Address, ClaimId)>);

impl Renames {
    pub fn load(view: &View<'_>, catalog: &Catalog) -> Result<Self> {
        let mut renames = Vec::new();
        for id in catalog.keys(Tag::Renamed)? {
            let key = view.key(id)?;
            for (_, event) in key.events().filter(|(event, _)| key.undone_by(event).is_none()) {
                if let Some(claim) = event.claim
                    && let Some(successor) = event.successor()
                {
                    renames.push((Address { key: id, claim }, successor));
                }
            }
        }
        Ok(Self(renames))
    }

    /// The claims that became this one, the latest first.
    pub fn before(&self, claim: ClaimId) -> Vec<Address> {
        let mut earlier: Vec<Address> = Vec::new();
        let mut pending = vec![claim];
        while let Some(later) = pending.pop() {
            for (old, _) in self.0.iter().filter(|(_, successor)| *successor == later) {
                if old.claim != claim && !earlier.contains(old) {
                    earlier.push(*old);
                    pending.push(old.claim);
                }
            }
        }
        earlier
    }
}

/// The version that a note began as, before all its edits and renames.
pub fn first_version(view: &View<'_>, renames: &Renames, latest: Address) -> Result<Address> {
    let mut visited = BTreeSet::from([latest]);
    let mut version = latest;
    let mut key = view.key(version.key)?;
    loop {
        let taught = key.events_about(Some(version.claim)).find_map(|(_, event)| event.observed());
        let replaced = taught.and_then(|observed| observed.replaces);
        let earlier = match replaced.filter(|claim| key.log.claims.contains_key(claim)) {
            Some(claim) => Some(Address { key: version.key, claim }),
            None => renames.before(version.claim).first().copied(),
        };
        let Some(earlier) = earlier else { return Ok(version) };
        // A note may have gone back to an earlier text or title.
        if !visited.insert(earlier) {
            return Ok(version);
        }
        if earlier.key != version.key {
            key = view.key(earlier.key)?;
        }
        version = earlier;
    }
}

/// The key and every key that a rename joins to it, before or after.
pub fn of(view: &View<'_>, start: KeyId) -> Result<BTreeMap<KeyId, Key>> {
    let catalog = Catalog::open(view)?;
    let renames = Renames::load(view, &catalog)?;
    let mut keys = BTreeMap::new();
    let mut pending = vec![start];
    while let Some(id) = pending.pop() {
        if keys.contains_key(&id) {
            continue;
        }
        let key = view.key(id)?;
        for (old, successor) in &renames.0 {
            if old.key == id {
                pending.extend(catalog.keys(Tag::Id(&successor.to_string()))?);
            } else if key.log.claims.contains_key(successor) {
                pending.push(old.key);
            }
        }
        keys.insert(id, key);
    }
    Ok(keys)
}
