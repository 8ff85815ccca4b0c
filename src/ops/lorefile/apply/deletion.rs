//! What the absence of an entry from the file means.

use super::Applier;
use super::authorship::tier_of_request;
use crate::error::Result;
use crate::model::{Cardinality, Claim, Retracted, Standing, State, authority, policy};
use crate::ops::lorefile::lookup::stored;
use crate::ops::lorefile::versions::Editor;
use crate::search::index::{Catalog, Tag};

/// The reason of a retraction that a deleted entry stands for.
pub const DELETED: &str = "deleted from .lore.md";

impl Applier<'_, '_, '_> {
    /// The live claim that deleting this text from the file retracts.
    pub fn target_of_deletion(
        &mut self,
        deleted: &Claim,
        editor: &Editor,
    ) -> Result<Option<Claim>> {
        let key = self.transaction.key(deleted.key())?;
        let Some(old) = stored(&key, deleted, self.dialect) else { return Ok(None) };
        if self.present.contains(&old.id) || policy::is_setting(deleted) {
            return Ok(None);
        }
        let is_derived = old.supports.iter().all(|id| key.event(id).is_by_tool());
        let is_target = match old.state {
            State::Active | State::Contested => {
                !is_derived && (!self.by_agent || old.pending_removals.is_empty())
            }
            State::Draft => key.is_proposal(old),
            // Memory replaced the value while someone deleted its entry: the ladder has a rung for
            // that.
            State::Superseded => {
                let is_sole_heir = |live: &Standing| {
                    !self.present.contains(&live.id)
                        && old.ended_by.is_some_and(|end| live.supports.contains(&end))
                };
                !self.by_agent
                    && key.cardinality == Cardinality::One
                    && key.live().count() == 1
                    && key.live().all(is_sole_heir)
            }
            State::Retracted => false,
        };
        if !is_target
            || self.had_not_started(&key, old.id, editor)
            || self.was_reaffirmed(&key, old.id, editor)?
        {
            return Ok(None);
        }
        Ok(Some(old.claim.as_ref().clone()))
    }

    pub fn retract(&mut self, claim: &Claim, editor: &Editor) -> Result<()> {
        let key = self.transaction.key(claim.key())?;
        let stamp = self.stamp(editor);
        let event = stamp.saying(Retracted {
            tier: tier_of_request(&stamp),
            reason: Some(DELETED.into()),
            ..Retracted::default()
        });
        if let Some(target) = key.standing(claim.id())
            && let Some(event) = authority::retract(&key, target, event)
        {
            self.record_as_seen(claim, event.into_any(), key.supports_of(claim.id()))?;
            self.result.edited.push(claim.clone());
        }
        Ok(())
    }

    /// Proposals that a merged pull request no longer had.
    /// After a squash, only their absence shows it.
    pub fn dropped_proposals(&mut self) -> Result<Vec<(Claim, Editor)>> {
        let mut dropped = Vec::new();
        if self.result.merged_proposals.is_empty() {
            return Ok(dropped);
        }
        for id in Catalog::open(&self.transaction.view)?.keys(Tag::State(State::Draft))? {
            let key = self.transaction.key(id)?;
            for draft in key.live() {
                if draft.state != State::Draft || self.present.contains(&draft.id) {
                    continue;
                }
                let run = key.latest(draft, |event| event.proposal.as_ref());
                let merged =
                    self.result.merged_proposals.iter().find(|(merged, _)| Some(merged) == run);
                if let Some((_, editor)) = merged {
                    dropped.push((draft.claim.as_ref().clone(), editor.clone()));
                }
            }
        }
        Ok(dropped)
    }
}
