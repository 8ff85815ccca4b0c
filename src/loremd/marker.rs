//! The UUIDs that name entries.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Cardinality, ClaimId, Key};

/// The marker in lower case, if the text is one.
pub fn parse(text: &str) -> Option<String> {
    let is_uuid = text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
        && text.bytes().all(|byte| byte == b'-' || byte.is_ascii_hexdigit());
    is_uuid.then(|| text.to_ascii_lowercase())
}

/// A version 8 UUID made from the start of a hash.
pub fn from_hash(hash: &[u8]) -> String {
    let mut bytes: [u8; 16] = std::array::from_fn(|at| hash[at]);
    bytes[6] = bytes[6] & 0x0f | 0x80;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    let hex = format!("{:032x}", u128::from_be_bytes(bytes));
    [&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-")
}

/// A distinct marker for each of the claims, the same on every clone.
///
/// A claim keeps the marker that it was imported under. A new value of a `one` key takes the key's,
/// so that an edit stays one entry. Any other claim's comes from its id.
pub fn assign(key: &Key, claims: &[ClaimId]) -> BTreeMap<ClaimId, String> {
    let recorded = |claim: Option<ClaimId>| {
        let mut events =
            key.events().rev().filter(|(_, event)| claim.is_none() || event.claim == claim);
        events.find_map(|(_, event)| parse(event.marker.as_deref()?))
    };
    // A rename takes the key's marker away with it.
    let was_renamed =
        key.events().any(|(id, event)| event.successor.is_some() && key.is_in_force(&id));
    let of_key = key
        .log
        .any_claim()
        .filter(|_| key.cardinality == Cardinality::One && !was_renamed)
        .map(|claim| recorded(None).unwrap_or_else(|| from_hash(&claim.key().0)));
    let mut taken = BTreeSet::new();
    let mut markers = BTreeMap::new();
    for claim in claims {
        markers.extend(
            recorded(Some(*claim))
                .filter(|marker| taken.insert(marker.clone()))
                .map(|marker| (*claim, marker)),
        );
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
