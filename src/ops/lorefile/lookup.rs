//! Finding the stored claim that an entry stands for.

use std::cell::OnceCell;
use std::collections::HashSet;

use super::disk;
use crate::error::Result;
use crate::loremd::{self, Dialect, Document, is_same_text, marker};
use crate::memory::Memory;
use crate::memory::lookup::keys_marked;
use crate::model::{Claim, ClaimId, Key, Standing};
use crate::search::index::Catalog;
use crate::store::View;

/// The claim with this text, or with this text before a formatter went over it.
pub fn stored<'a>(key: &'a Key, claim: &Claim, dialect: Dialect) -> Option<&'a Standing> {
    if let Some(exact) = key.standing(claim.id())
        && exact.state.is_live()
    {
        return Some(exact);
    }
    key.standings
        .iter()
        .filter(|standing| is_same_text(&standing.claim.object, &claim.object, dialect))
        .min_by_key(|standing| standing.state)
}

/// The work tree's `.lore.md`. One that cannot be read has no entries.
pub fn in_work_tree(memory: &Memory) -> Document {
    let Ok(path) = disk::lore_file(memory) else { return Document::default() };
    let Ok(Some(bytes)) = disk::read_if_present(&path) else { return Document::default() };
    loremd::parse_bytes(&bytes).unwrap_or_default()
}

pub fn claims_in_file(memory: &Memory) -> HashSet<ClaimId> {
    in_work_tree(memory).entries.iter().map(|entry| entry.id).collect()
}

/// Looks markers up, for edits whose earlier version is not at hand.
#[derive(Default)]
pub struct Markers(OnceCell<Catalog>);

impl Markers {
    /// The accepted claim that an export would put under the marker.
    pub fn holder(&self, view: &View<'_>, wanted: &str) -> Result<Option<Claim>> {
        let catalog = match self.0.get() {
            Some(catalog) => catalog,
            None => {
                let catalog = Catalog::open(view)?;
                self.0.get_or_init(|| catalog)
            }
        };
        for id in keys_marked(catalog, wanted)? {
            let key = view.key(id)?;
            if let Some(standing) = holder_in(&key, wanted) {
                return Ok(Some(standing.claim.as_ref().clone()));
            }
        }
        Ok(None)
    }
}

/// A proposal that carries the marker comes before the claim that it would replace.
fn holder_in<'a>(key: &'a Key, wanted: &str) -> Option<&'a Standing> {
    let proposed = key.live().find(|live| {
        key.is_proposal(live) && key.latest(live, |event| event.marker.as_deref()) == Some(wanted)
    });
    if proposed.is_some() {
        return proposed;
    }
    let accepted: Vec<ClaimId> =
        key.live().filter(|live| live.state.is_accepted()).map(|live| live.id).collect();
    let markers = marker::assign(key, &accepted);
    let (holder, _) = markers.into_iter().find(|(_, marker)| marker == wanted)?;
    key.standing(holder)
}
