//! What `.lore.md` takes off a person's hands: its pull requests review and carry notes.

use std::cell::LazyCell;

use crate::code::anchors::{Checker, Freshness};
use crate::error::{Error, Result};
use crate::memory::abandoned::Abandoned;
use crate::memory::board::ClosedItems;
use crate::memory::{Memory, routed};
use crate::model::policy::Review;
use crate::model::{Standing, State};
use crate::ops::lorefile;
use crate::search::index::{Catalog, Tag};
use crate::store::View;

/// Counts of the drafts that wait for their pull request.
#[derive(Debug, Default)]
pub struct Proposals {
    /// Without those that serve the team already, or whose branch or work item has ended.
    pub waiting: usize,
    /// Those that serve the team already, as unreviewed drafts do if it reviews afterwards.
    pub served: usize,
    /// The reader's own drafts that ride in the file, and that no push has made proposals yet.
    pub unsent: usize,
    /// The stale ones in this checkout's `.lore.md`.
    pub stale_here: usize,
    /// The other stale ones: a reviewer took them out, or they are another branch's.
    pub stale_elsewhere: usize,
}

impl Proposals {
    pub fn count(
        memory: &Memory,
        view: &View<'_>,
        catalog: &Catalog,
        checker: &Checker<'_>,
    ) -> Result<Self> {
        let in_file = LazyCell::new(|| lorefile::claims_in_file(memory));
        let abandoned = LazyCell::new(|| Abandoned::open(memory));
        let closed = ClosedItems::of(view);
        let mut counts = Self::default();
        for id in catalog.keys(Tag::Proposed)? {
            let key = view.key(id)?;
            for proposal in key.live().filter(|live| key.is_proposal(live)) {
                if checker.review() == Review::After && key.is_unreviewed(proposal) {
                    counts.served += 1;
                } else if proposal.state == State::Draft && !closed.has_note(&key)? {
                    let abandoned = abandoned.as_ref().map_err(Error::clone)?;
                    counts.waiting += usize::from(abandoned.branch_of(&key, proposal).is_none());
                }
                if checker.judge(&key, proposal).freshness != Freshness::Stale {
                    continue;
                }
                if in_file.contains(&proposal.id) {
                    counts.stale_here += 1;
                } else {
                    counts.stale_elsewhere += 1;
                }
            }
        }
        for note in routed::all(memory) {
            let key = view.key(note.key)?;
            let is_unsent = |own: &Standing| own.state == State::Draft && !key.is_proposal(own);
            counts.unsent += usize::from(key.standing(note.claim).is_some_and(is_unsent));
        }
        Ok(counts)
    }
}

/// Whether the team's notes come and go with the code, so that nobody has to `init` or `sync`.
pub fn is_carried_by_file(memory: &Memory, review: Review) -> bool {
    review == Review::Before && lorefile::is_tracked(memory)
}
