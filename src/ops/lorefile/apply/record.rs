//! Recording approvals and endings, and events that are made against an earlier state of memory.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::authorship::tier_of_request;
use super::{Applier, Replaced, name};
use crate::error::Result;
use crate::memory::Notice;
use crate::model::{Claim, Event, EventId, Key, KeyLog, Standing, Superseded, authority, ladder};
use crate::ops::lorefile::versions::Editor;

impl Applier<'_, '_, '_> {
    /// `replaced` are the texts whose entries it took the place of, whatever its writer had seen.
    pub(super) fn approve(
        &mut self,
        key: &Key,
        draft: &Standing,
        replaced: &[Replaced],
        editor: &Editor,
    ) -> Result<()> {
        let mut approval = authority::approve_draft(key, draft);
        approval.approves.clone_from(&draft.basis);
        let mut parents = draft.basis.clone();
        parents.extend(replaced.iter().flat_map(|(_, old)| key.supports_of(*old)));
        let mut seen = key.log.ancestors(&parents);
        seen.extend(parents.iter().filter(|id| !draft.basis.contains(id)));
        approval.overrides.retain(|id| {
            seen.contains(id)
                && key.event(id).claim.is_none_or(|claim| !self.present.contains(&claim))
        });
        // It may have expired while it waited.
        approval.overrides.extend(&draft.retractions);
        if let Some(run) = key.latest(draft, |event| event.proposal.clone()) {
            self.result.merged_proposals.push((run, editor.clone()));
        }
        self.result.approved.push(draft.claim.as_ref().clone());
        let merge = self.merge_of(editor)?;
        let event = self.stamp(&merge).saying(approval.into());
        self.record_as_seen(&draft.claim, event, parents)
    }

    /// A new title or category is a new key, so the old claim needs an event of its own.
    pub(super) fn end_in_other_keys(
        &mut self,
        new: &Claim,
        replaced: &[Replaced],
        editor: &Editor,
    ) -> Result<()> {
        for (key, id) in replaced {
            let Some(old) = key.standing(*id).filter(|old| old.claim.key() != new.key()) else {
                continue;
            };
            let stamp = self.stamp(editor);
            let event = stamp.saying(Superseded {
                successor: Some(new.id()),
                tier: tier_of_request(&stamp),
                ..Superseded::default()
            });
            if old.state.is_live() {
                if let Some(event) = authority::supersede(key, old, event) {
                    self.transaction.record(&old.claim, event)?;
                }
            } else if let Some(newer) = key.live().find(|live| !self.present.contains(&live.id)) {
                self.result.notices.push(Notice::RenamedAndChanged(name(&old.claim), newer.id));
            }
        }
        Ok(())
    }

    /// Records the event as made by someone who had seen only `seen`, and lets the ladder judge the
    /// rest.
    pub(super) fn record_as_seen(
        &mut self,
        claim: &Claim,
        mut event: Event,
        seen: Vec<EventId>,
    ) -> Result<()> {
        if seen.is_empty() && self.transaction.is_unopposed(claim)? {
            self.transaction.record_as_is(claim, event)?;
            return Ok(());
        }
        let ours = self.transaction.log(claim.key())?;
        let known: BTreeSet<EventId> =
            ours.ancestors(&seen).into_iter().chain(seen.iter().copied()).collect();
        event.parents = seen;
        event.claim = Some(claim.id());
        let known_events = ours.events.iter().filter(|(id, _)| known.contains(id));
        let events = known_events.map(|(id, event)| (*id, event.clone())).collect();
        let mut theirs = KeyLog { claims: ours.claims.clone(), events, ..KeyLog::default() };
        theirs.claims.insert(claim.id(), Arc::new(claim.clone()));
        let id = self.transaction.record_as_is(claim, event.clone())?;
        theirs.events.insert(id, Arc::new(event));
        let cardinality = self.transaction.cardinality(&claim.predicate)?;
        let merged = ladder::merge(&ours, &theirs, cardinality, &|key, standing| {
            self.checker.is_stale(key, standing)
        });
        self.result.rulings.record(self.transaction, claim.key(), merged, self.checker)
    }
}
