//! Finding the stored claim that an entry stands for.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::disk;
use crate::error::Result;
use crate::loremd::{self, Dialect, is_same_text, marker};
use crate::memory::Memory;
use crate::model::{Claim, ClaimId, Key, Standing};
use crate::search::index::{Catalog, Tag};
use crate::store::View;

/// The claim with this text, or with this text before a formatter went over it.
pub fn stored<'a>(key: &'a Key, claim: &Claim, dialect: Dialect) -> Option<&'a Standing> {
    let alike = || {
        key.standings
            .iter()
            .filter(|standing| is_same_text(&standing.claim.object, &claim.object, dialect))
            .min_by_key(|standing| standing.state)
    };
    key.standing(claim.id()).filter(|exact| exact.state.is_live()).or_else(alike)
}

/// The claims of the work tree's `.lore.md`. One that cannot be read has none.
pub fn claims_in_file(memory: &Memory) -> HashSet<ClaimId> {
    let read =
        || loremd::parse_bytes(&disk::read_if_present(&disk::lore_file(memory).ok()?).ok()??).ok();
    read().iter().flat_map(|document| &document.entries).map(|entry| entry.id).collect()
}

/// Looks markers up, for edits whose earlier version is not at hand.
#[derive(Default)]
pub struct Markers(OnceCell<Catalog>);

impl Markers {
    /// The accepted claim that an export would put under the marker.
    pub fn holder(&self, view: &View<'_>, wanted: &str) -> Result<Option<Claim>> {
        let catalog = match self.0.get() {
            Some(catalog) => catalog,
            None => Catalog::open(view).map(|catalog| self.0.get_or_init(|| catalog))?,
        };
        // Our own markers start with the first digits of a key's or a claim's id.
        let digits = wanted[..13].replace('-', "");
        let mut keys = catalog.keys(Tag::Marker(wanted))?;
        keys.extend(
            catalog
                .keys_by_prefix(Tag::Id(&digits))?
                .into_iter()
                .chain(catalog.keys_by_prefix(Tag::KeyStart(&digits))?),
        );
        for id in keys {
            let key = view.key(id)?;
            let shown: Vec<ClaimId> =
                key.live().filter(|live| live.state.is_accepted()).map(|live| live.id).collect();
            let holder = marker::assign(&key, &shown)
                .into_iter()
                .find(|(_, marker)| marker == wanted)
                .map(|(claim, _)| claim);
            let proposed = || {
                key.live().find(|live| {
                    key.is_proposal(live)
                        && key.latest(live, |event| event.marker.as_deref()) == Some(wanted)
                })
            };
            if let Some(standing) = proposed().or(holder.and_then(|claim| key.standing(claim))) {
                return Ok(Some(standing.claim.as_ref().clone()));
            }
        }
        Ok(None)
    }
}
