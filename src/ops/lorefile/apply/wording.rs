//! Storing an entry's new text, as a new note or as the next version of one.

use std::sync::Arc;

use super::{Applier, Replaced, name};
use crate::error::{ErrorKind, Result};
use crate::loremd::history::Current;
use crate::memory::Notice;
use crate::model::{Claim, EventId, Key, Observed, Stamp, Standing, State, Tier};
use crate::ops::lorefile::versions::Editor;
use crate::ops::notes::place::{Observation, place_checked};
use crate::ops::notes::revise::{Reviser, Revision, Version, carry_renewals};

impl Applier<'_, '_, '_> {
    pub(super) fn write(
        &mut self,
        claim: &Claim,
        current: &Current<'_, Editor>,
        replaced: &[Replaced],
        editor: &Editor,
        is_reviewed: bool,
    ) -> Result<()> {
        if self.transaction.is_purged(claim)? {
            self.result.has_purged_text = true;
            self.result.notices.push(Notice::PurgedInFile);
            return Ok(());
        }
        let is_renamed_after_retraction = |(_, old): (&Key, &Standing)| {
            old.state == State::Retracted && old.claim.key() != claim.key()
        };
        if !replaced.is_empty() && standings(replaced).all(is_renamed_after_retraction) {
            self.result.notices.push(Notice::RetractionWins(name(claim)));
            return Ok(());
        }
        self.present.insert(claim.id());
        let proposal = standings(replaced)
            .find(|(key, old)| old.state == State::Draft && key.is_proposal(old));
        // Only a person rewords a proposal. An agent's text is a draft of its own.
        let (key, proposal) = match proposal {
            Some(found) if !self.by_agent => found,
            _ => return self.write_version(claim, current, replaced, editor),
        };
        self.result.edited.push(claim.clone());
        self.reword_proposal(claim, current.entry.marker.clone(), key, proposal, editor)?;
        let mut ended = replaced.to_vec();
        if is_reviewed {
            let key = self.transaction.key(claim.key())?;
            if let Some(draft) = key.standing(claim.id()) {
                self.approve(&key, draft, &[], editor)?;
            }
        } else {
            // What the proposal would replace stays until it is merged.
            ended.retain(|(_, id)| *id == proposal.id);
        }
        self.end_in_other_keys(claim, &ended, editor)
    }

    /// Stores the text as its editor's own word.
    fn write_version(
        &mut self,
        claim: &Claim,
        current: &Current<'_, Editor>,
        replaced: &[Replaced],
        editor: &Editor,
    ) -> Result<()> {
        let in_key: Vec<(&Key, &Standing)> =
            standings(replaced).filter(|(_, old)| old.claim.key() == claim.key()).collect();
        // Memory may have moved on from the text that was edited. It is still that text's edit.
        let live = standings(replaced).find(|(_, old)| old.state.is_live());
        let earlier = live.or(standings(replaced).next());
        let version = self.version_of(claim, earlier, self.stamp(editor), editor);
        let mut event = version.event;
        self.put_details(&mut event, current, earlier, editor)?;
        event.body.marker.clone_from(&current.entry.marker);
        event.body.replaces = in_key.first().map(|(_, old)| old.id);
        if self.by_agent {
            let observation = Observation { claim: version.claim, event };
            match place_checked(self.transaction, &observation, self.checker) {
                Ok(true) => self.result.edited.push(claim.clone()),
                Ok(false) => return self.end_in_other_keys(claim, replaced, editor),
                Err(error) if error.kind() == ErrorKind::Denied => {
                    self.result.notices.push(Notice::Skipped(name(claim), error));
                    return Ok(());
                }
                Err(error) => return Err(error),
            }
        } else {
            self.result.edited.push(claim.clone());
            let seen: Vec<EventId> =
                in_key.iter().flat_map(|(key, old)| key.supports_of(old.id)).collect();
            // The text may be an export of a claim that has not arrived here yet; its own history
            // then wins.
            event.body.first_import = !self.transaction.has_claim(claim.key(), claim.id())?;
            event.body.overrides.clone_from(&seen);
            self.record_as_seen(claim, event.into_any(), seen)?;
        }
        if let Some((key, old)) = earlier
            && version.keeps_evidence
        {
            carry_renewals(self.transaction, key, old, claim)?;
        }
        self.end_in_other_keys(claim, replaced, editor)
    }

    /// The entry as a new version of the note that it rewords, or else as a new note.
    fn version_of(
        &mut self,
        claim: &Claim,
        earlier: Option<(&Key, &Standing)>,
        stamp: Stamp,
        editor: &Editor,
    ) -> Version {
        let memory = self.memory;
        let checker = self.checker_for(editor);
        if let Some((key, old)) = earlier {
            let revision = Revision { claim: Some(claim.clone()), ..Revision::default() };
            return Reviser { memory, checker, stamp }.next_version(key, old, revision);
        }
        let mut observed = Observed { tier: Some(Tier::INFERRED), ..Observed::default() };
        // An agent's note gets its names as it is placed.
        if stamp.is_by_person() {
            observed.tier = Some(Tier::APPROVED);
            observed.evidence = checker.prose_anchors(claim);
        }
        let event = stamp.saying(observed);
        Version {
            claim: Arc::new(claim.clone()),
            event,
            keeps_evidence: false,
            notices: Vec::new(),
        }
    }

    /// A reviewer's wording of a proposal stays that proposal, with its session and evidence.
    fn reword_proposal(
        &mut self,
        claim: &Claim,
        marker: Option<String>,
        key: &Key,
        proposal: &Standing,
        editor: &Editor,
    ) -> Result<()> {
        let Some(original) = key.basis(proposal).rfind(|event| event.is_proposal()) else {
            return Ok(());
        };
        let Some(proposed) = original.observed() else { return Ok(()) };
        let reviewer = self.stamp(editor).writer.author.unwrap_or("a reviewer".into());
        let mut event =
            self.version_of(claim, Some((key, proposal)), original.saying(()), editor).event;
        event.body.tier = Some(Tier::INFERRED);
        event.body.waits = true;
        event.body.reason = Some(format!("reworded in .lore.md by {reviewer}"));
        event.body.marker = marker;
        event.body.proposal.clone_from(&proposed.proposal);
        if proposal.claim.key() == claim.key() {
            event.body.replaces = proposed.replaces;
            event.body.overrides = [&proposal.supports[..], &proposed.proposes].concat();
        }
        self.transaction.record(claim, event)?;
        Ok(())
    }
}

fn standings(replaced: &[Replaced]) -> impl Iterator<Item = (&Key, &Standing)> {
    replaced.iter().filter_map(|(key, id)| Some((key.as_ref(), key.standing(*id)?)))
}
