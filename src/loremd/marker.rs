//! The UUIDs that name entries.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Cardinality, ClaimId, Event, EventId, Key};

/// The marker in lower case, if the text is one.
pub fn parse(text: &str) -> Option<String> {
    text.parse().ok().as_ref().map(uuid::fmt::Hyphenated::to_string)
}

/// A version 8 UUID made from the start of a hash.
pub fn from_hash(hash: &[u8]) -> String {
    uuid::Builder::from_custom_bytes(std::array::from_fn(|at| hash[at])).as_uuid().to_string()
}

/// A distinct marker for each of the claims, the same on every clone.
///
/// A claim keeps the marker that it was imported under. A new value of a `one` key takes the key's,
/// so that an edit stays one entry. Any other claim's comes from its id.
pub fn assign(key: &Key, claims: &[ClaimId]) -> BTreeMap<ClaimId, String> {
    let recorded = |(_, event): (EventId, &Event)| parse(event.observed()?.marker.as_deref()?);
    // A rename takes the key's marker away with it.
    let was_renamed =
        key.events().any(|(id, event)| event.successor().is_some() && key.is_in_force(&id));
    let of_key =
        key.log.any_claim().filter(|_| key.cardinality == Cardinality::One && !was_renamed).map(
            |claim| {
                key.events().rev().find_map(recorded).unwrap_or_else(|| from_hash(&claim.key().0))
            },
        );
    let mut taken = BTreeSet::new();
    let mut markers = BTreeMap::new();
    for claim in claims {
        if let Some(marker) = key.events_about(Some(*claim)).rev().find_map(recorded)
            && taken.insert(marker.clone())
        {
            markers.insert(*claim, marker);
        }
    }
    for claim in claims {
        markers.entry(*claim).or_insert_with(|| {
            of_key
                .clone()
                .filter(|marker| taken.insert(marker.clone()))
                .unwrap_or_else(|| from_hash(&claim.0))
        });
    }
    markers
}
