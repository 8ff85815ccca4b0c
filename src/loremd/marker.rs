//! The UUIDs that name entries.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Cardinality, ClaimId, Event, EventId, Key};

/// The marker in lower case, if the text is one.
pub fn parse(text: &str) -> Option<String> {
    let uuid: uuid::fmt::Hyphenated = text.parse().ok()?;
    Some(uuid.to_string())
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
    let mut taken = BTreeSet::new();
    let mut markers = BTreeMap::new();
    for claim in claims {
        if let Some(marker) = last_recorded(key.events_about(Some(*claim)))
            && taken.insert(marker.clone())
        {
            markers.insert(*claim, marker);
        }
    }
    // It goes to the first claim that has none of its own.
    let mut spare = marker_of_key(key).filter(|marker| !taken.contains(marker));
    for claim in claims {
        markers
            .entry(*claim)
            .or_insert_with(|| spare.take().unwrap_or_else(|| from_hash(&claim.0)));
    }
    markers
}

fn marker_of_key(key: &Key) -> Option<String> {
    // A rename takes the key's marker away with it.
    let was_renamed =
        key.events().any(|(id, event)| event.successor().is_some() && key.is_in_force(&id));
    if was_renamed || key.cardinality == Cardinality::Many {
        return None;
    }
    let claim = key.log.any_claim()?;
    Some(last_recorded(key.events()).unwrap_or_else(|| from_hash(&claim.key().0)))
}

fn last_recorded<'a>(
    events: impl DoubleEndedIterator<Item = (EventId, &'a Event)>,
) -> Option<String> {
    events.rev().find_map(|(_, event)| parse(event.observed()?.marker.as_deref()?))
}
