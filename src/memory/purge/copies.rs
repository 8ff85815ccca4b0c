//! The notes that still hold a purged secret, in every store that agents are served from.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::memory::{Memory, Notice, Scope, Store};
use crate::model::{ClaimId, Key};
use crate::secrets::Fingerprints;
use crate::store::View;

#[derive(Default)]
pub struct Copies {
    pub ids: Vec<ClaimId>,
    pub notices: Vec<Notice>,
}

impl Copies {
    /// What `search` finds in each store. The global one knows of no project, and is searched alone.
    pub fn find(
        memory: &Memory,
        search: impl Fn(Store, &View<'_>) -> Result<Vec<ClaimId>>,
    ) -> Result<Self> {
        let read = |store: &Memory, scope: &Scope| search(store.store, &store.view(scope)?);
        let team = memory.team();
        let first = if memory.is_global() { memory } else { &team };
        let mut copies = Self::default();
        copies.add(first.store, read(first, &Scope::everyone())?);
        for store in Store::BESIDE {
            match first.read_beside(store, &Scope::everyone(), read) {
                Ok(ids) => copies.add(store, ids.unwrap_or_default()),
                Err(left_out) => copies.notices.push(left_out),
            }
        }
        Ok(copies)
    }

    pub fn holding(memory: &Memory, secrets: &Fingerprints) -> Result<Self> {
        if secrets.is_empty() {
            return Ok(Self::default());
        }
        Self::find(memory, |_, view| {
            let mut ids = Vec::new();
            for key in view.scan()? {
                let key = key?;
                ids.extend(quoting(&key, |text| secrets.are_in(text)));
            }
            Ok(ids)
        })
    }

    fn add(&mut self, store: Store, ids: Vec<ClaimId>) {
        if ids.is_empty() {
            return;
        }
        self.ids.extend(&ids);
        self.notices.push(match store {
            Store::Project => Notice::Copies(ids),
            Store::Personal => Notice::OwnCopies("personal", ids),
            Store::Global => Notice::OwnCopies("global", ids),
        });
    }
}

/// The key's claims that have such a text in themselves, their cited lines or their reasons.
pub fn quoting(key: &Key, quotes: impl Fn(&str) -> bool) -> BTreeSet<ClaimId> {
    let mut ids = BTreeSet::new();
    for (id, claim) in key.log.claims.iter() {
        if quotes(&claim.subject) || quotes(&claim.object) {
            ids.insert(*id);
        }
    }
    for (_, event) in key.events() {
        if event.texts().into_iter().any(&quotes) {
            // A revert is about the claims of the events that it undoes.
            let undone = event.overrides().iter().filter_map(|id| key.log.events.get(id)?.claim);
            ids.extend(event.claim.or(undone.min()));
        }
    }
    ids
}
