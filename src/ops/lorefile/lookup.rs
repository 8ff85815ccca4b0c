//! Finding the stored claim that an entry stands for.

use std::cell::OnceCell;

use crate::error::Result;
use crate::index::{Catalog, Tag};
use crate::loremd::{Dialect, is_same_text, marker};
use crate::model::{Claim, ClaimId, Key, Standing};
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

/// The live claims of a key that wait for their pull request.
pub fn is_proposal(key: &Key, standing: &Standing) -> bool {
    !standing.state.is_accepted() && key.basis(standing).any(|event| event.proposal.is_some())
}

/// Looks markers up, for edits whose earlier version is not at editor.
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
                    is_proposal(&key, live)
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
