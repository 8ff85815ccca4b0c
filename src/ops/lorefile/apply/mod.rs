//! Turning what people did to the file into events.
//!
//! Each edit is recorded as made against the version that its author saw. Where memory has moved on
//! since, the merge ladder judges the two, as it would two clones.

mod deletion;

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::lookup::{Markers, stored};
use super::versions::Editor;
use crate::code::anchors::{Checker, Code};
use crate::error::{ErrorKind, Result};
use crate::git::Oid;
use crate::loremd::Dialect;
use crate::loremd::history::Current;
use crate::memory::exchange::rulings::Rulings;
use crate::memory::{Memory, Notice};
use crate::model::{
    Actor, Byline, Cardinality, Claim, ClaimId, CodeVersion, Event, EventId, Key, KeyId, KeyLog,
    Kind, Observed, Stamp, Standing, State, Superseded, Tier, authority, ladder, policy,
};
use crate::ops::notes::place::{Observation, place_checked};
use crate::ops::notes::revise::{Reviser, Revision, Version, carry_renewals};
use crate::secrets::{self, Suspects};
use crate::store::Transaction;
use crate::support::dates;
use crate::support::text::excerpt;

pub struct Applier<'a, 'l, 't> {
    pub memory: &'l Memory,
    pub transaction: &'a mut Transaction<'t>,
    pub checker: &'a Checker<'l>,
    pub dialect: Dialect,
    /// An agent's import makes only drafts and requests.
    pub by_agent: bool,
    /// The stored claims that the file's entries stand for. They are never ended.
    pub present: HashSet<ClaimId>,
    pub markers: Markers,
    pub checkers: HashMap<Oid, Checker<'l>>,
    /// The `many` keys, without the new values of the file.
    pub keys_before: HashMap<KeyId, Arc<Key>>,
    pub result: Applied,
}

#[derive(Default)]
pub struct Applied {
    /// The claims that hand edits added, changed or removed. Approvals are not among them.
    pub edited: Vec<Claim>,
    pub approved: Vec<Claim>,
    pub rulings: Rulings,
    pub notices: Vec<Notice>,
    pub has_purged_text: bool,
    /// The runs of `propose` that have reached the default branch, each with who merged it.
    merged_proposals: Vec<(String, Editor)>,
}

impl<'l> Applier<'_, 'l, '_> {
    /// `is_reviewed` says that the entry stands in the default branch's file.
    pub fn entry(&mut self, current: &Current<'_, Editor>, is_reviewed: bool) -> Result<()> {
        let counts = (self.result.edited.len(), self.result.approved.len());
        match self.apply_entry(current, is_reviewed) {
            Err(error) if error.kind() == ErrorKind::Denied => {
                self.result.edited.truncate(counts.0);
                self.result.approved.truncate(counts.1);
                self.result.notices.push(Notice::Skipped(
                    format!("left out {}", name(&current.entry.claim)),
                    error,
                ));
                Ok(())
            }
            applied => applied,
        }
    }

    fn apply_entry(&mut self, current: &Current<'_, Editor>, is_reviewed: bool) -> Result<()> {
        let Current { entry, by, earlier } = current;
        let editor = by.clone().unwrap_or(Editor::WorkTree);
        let key = self.key_of(&entry.claim)?;
        if policy::is_setting(&entry.claim) {
            let is_known = key.standing(entry.claim.id()).is_some_and(|it| it.state.is_accepted());
            let is_edit = !is_known && matches!(by, Some(Editor::WorkTree));
            self.result.notices.extend(is_edit.then(|| Notice::PolicyInFile(name(&entry.claim))));
            return Ok(());
        }
        let mut replaced = self.resolve_all(earlier)?;
        let Some(known) = stored(&key, &entry.claim, self.dialect) else {
            // A committed entry may come from a version that had other rules, so it draws only a
            // warning.
            if matches!(by, Some(Editor::WorkTree)) {
                secrets::refuse_claim(&entry.claim)
                    .map_err(|error| error.at(format_args!("line {}", entry.line)))?;
            } else if !self.transaction.is_purged(&entry.claim)? {
                let mut suspects = Suspects::default();
                suspects.add(Some(entry.claim.id()), secrets::find_in_claim(&entry.claim));
                self.result.notices.extend(suspects.purge_warning().map(Notice::Remark));
            }
            if replaced.is_empty()
                && let Some(marker) = &entry.marker
                && self.transaction.view.base.is_some()
            {
                let holder = self.markers.holder(&self.transaction.view, marker)?;
                replaced = self.resolve_all(holder.as_slice())?;
            }
            return self.write(&entry.claim, entry.marker.clone(), &replaced, &editor, is_reviewed);
        };

        let was_never_accepted =
            !key.supports_of(known.id).iter().any(|id| key.event(id).activates());
        let awaits_approval = match key.is_proposal(known) {
            true => {
                is_reviewed
                    && was_never_accepted
                    && (known.state == State::Superseded
                        || authority::removal_by_person(&key, known).is_none())
            }
            false => known.state == State::Draft,
        };
        let live: Vec<(Arc<Key>, ClaimId)> = replaced
            .into_iter()
            .filter(|(key, id)| key.standing(*id).is_some_and(|old| old.state.is_accepted()))
            .collect();
        // Memory may have gone this way before and come back; then the file is behind, not ahead.
        let has_news = || -> Result<bool> {
            for (old_key, old) in &live {
                if matches!(editor, Editor::WorkTree)
                    || !key.log.saw(&known.basis, &old_key.supports_of(*old))
                        && !self.was_reaffirmed(old_key, *old, &editor)?
                {
                    return Ok(true);
                }
            }
            Ok(false)
        };
        if self.by_agent {
            Ok(())
        } else if awaits_approval {
            self.approve(&key, known, &editor)?;
            self.end_in_other_keys(&known.claim, &live, &editor)
        } else if known.state == State::Superseded && by.is_some() && has_news()? {
            self.write(&known.claim, entry.marker.clone(), &live, &editor, is_reviewed)
        } else {
            if known.state == State::Retracted && matches!(by, Some(Editor::WorkTree)) {
                self.result.notices.push(Notice::StaysRetracted(name(&entry.claim)));
            }
            Ok(())
        }
    }

    /// The file's other new values have no bearing on a new value of a `many` key.
    fn key_of(&mut self, claim: &Claim) -> Result<Arc<Key>> {
        let id = claim.key();
        if !self.transaction.is_unopposed(claim)? {
            return self.transaction.key(id);
        }
        Ok(match self.keys_before.entry(id) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(slot) => slot.insert(self.transaction.key(id)?).clone(),
        })
    }

    /// The stored claims that earlier texts stood for, unless the file still has them.
    fn resolve_all(&mut self, texts: &[Claim]) -> Result<Vec<(Arc<Key>, ClaimId)>> {
        let mut found = Vec::new();
        for text in texts {
            let key = self.transaction.key(text.key())?;
            let id = stored(&key, text, self.dialect)
                .map(|standing| standing.id)
                .filter(|id| !self.present.contains(id) && !policy::is_setting(text));
            found.extend(id.map(|id| (key, id)));
        }
        Ok(found)
    }

    fn write(
        &mut self,
        claim: &Claim,
        marker: Option<String>,
        replaced: &[(Arc<Key>, ClaimId)],
        editor: &Editor,
        is_reviewed: bool,
    ) -> Result<()> {
        if self.transaction.is_purged(claim)? {
            self.result.has_purged_text = true;
            self.result.notices.push(Notice::PurgedInFile);
            return Ok(());
        }
        let standings =
            || replaced.iter().filter_map(|(key, id)| Some((&**key, key.standing(*id)?)));
        let is_renamed_after_retraction = |(_, old): (&Key, &Standing)| {
            old.state == State::Retracted && old.claim.key() != claim.key()
        };
        if !replaced.is_empty() && standings().all(is_renamed_after_retraction) {
            self.result.notices.push(Notice::RetractionWins(name(claim)));
            return Ok(());
        }
        let in_key: Vec<(&Key, &Standing)> =
            standings().filter(|(_, old)| old.claim.key() == claim.key()).collect();
        let proposal =
            standings().find(|(key, old)| old.state == State::Draft && key.is_proposal(old));
        self.present.insert(claim.id());
        if let Some((key, proposal)) = proposal
            && !self.by_agent
        {
            self.result.edited.push(claim.clone());
            self.reword_proposal(claim, marker, key, proposal, editor)?;
            if is_reviewed {
                let key = self.transaction.key(claim.key())?;
                if let Some(draft) = key.standing(claim.id()) {
                    self.approve(&key, draft, editor)?;
                }
            }
            let mut ended = replaced.to_vec();
            ended.retain(|(_, id)| is_reviewed || *id == proposal.id);
            return self.end_in_other_keys(claim, &ended, editor);
        }

        // Memory may have moved on from the text that was edited. It is still that text's edit.
        let earlier = standings().find(|(_, old)| old.state.is_live()).or(standings().next());
        let version = self.version_of(claim, earlier, self.stamp(editor), editor);
        let mut event = version.event;
        event.body.marker = marker;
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
        self.transaction.record(claim, event).map(drop)
    }

    fn approve(&mut self, key: &Key, draft: &Standing, editor: &Editor) -> Result<()> {
        let mut approval = authority::approve_draft(key, draft);
        approval.approves.clone_from(&draft.basis);
        let seen = key.log.ancestors(&draft.basis);
        approval.overrides.retain(|id| {
            seen.contains(id)
                && key.event(id).claim.is_none_or(|claim| !self.present.contains(&claim))
        });
        // It may have expired while it waited.
        approval.overrides.extend(&draft.retractions);
        self.result.merged_proposals.extend(
            key.latest(draft, |event| event.proposal.clone()).map(|run| (run, editor.clone())),
        );
        self.result.approved.push(draft.claim.as_ref().clone());
        let event = self.stamp(editor).saying(approval.into());
        self.record_as_seen(&draft.claim, event, draft.basis.clone())
    }

    /// A new title or category is a new key, so the old claim needs an event of its own.
    fn end_in_other_keys(
        &mut self,
        new: &Claim,
        replaced: &[(Arc<Key>, ClaimId)],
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
                authority::supersede(key, old, event)
                    .map(|event| self.transaction.record(&old.claim, event))
                    .transpose()?;
            } else if let Some(newer) = key.live().find(|live| !self.present.contains(&live.id)) {
                self.result.notices.push(Notice::RenamedAndChanged(name(&old.claim), newer.id));
            }
        }
        Ok(())
    }

    /// Records the event as made by someone who had seen only `seen`, and lets the ladder judge the
    /// rest.
    fn record_as_seen(
        &mut self,
        claim: &Claim,
        mut event: Event,
        seen: Vec<EventId>,
    ) -> Result<()> {
        if seen.is_empty() && self.transaction.is_unopposed(claim)? {
            return self.transaction.record_as_is(claim, event).map(drop);
        }
        let ours = self.transaction.log(claim.key())?;
        let known: BTreeSet<EventId> =
            ours.ancestors(&seen).into_iter().chain(seen.iter().copied()).collect();
        event.parents = seen;
        event.claim = Some(claim.id());
        let mut theirs = KeyLog {
            claims: ours.claims.clone(),
            events: ours
                .events
                .iter()
                .filter(|(id, _)| known.contains(id))
                .map(|(id, event)| (*id, event.clone()))
                .collect(),
        };
        theirs.claims.insert(claim.id(), Arc::new(claim.clone()));
        theirs.events.insert(self.transaction.record_as_is(claim, event.clone())?, Arc::new(event));
        let cardinality = self.transaction.cardinality(&claim.predicate)?;
        let merged = ladder::merge(&ours, &theirs, cardinality, &|key, standing| {
            self.checker.is_stale(key, standing)
        });
        self.result.rulings.record(self.transaction, claim.key(), merged, self.checker)
    }

    /// Judges by the code that an edit was committed with, so that every clone finds the same.
    fn checker_for(&mut self, editor: &Editor) -> &Checker<'l> {
        let Editor::Committed(commit) = editor else { return self.checker };
        let (git, now) = (&self.memory.git, self.memory.now);
        self.checkers
            .entry(commit.id)
            .or_insert_with(|| Checker::new(Code::at(git, Some(commit.id)), now))
    }

    /// Whether someone spoke for the claim from a checkout that already had the commit.
    fn was_reaffirmed(&self, key: &Key, claim: ClaimId, editor: &Editor) -> Result<bool> {
        let Editor::Committed(commit) = editor else { return Ok(false) };
        let is_live_support = |id: &EventId| {
            key.live().any(|live| {
                live.supports.contains(id)
                    && (live.id == claim || key.cardinality == Cardinality::One)
            })
        };
        let speakers =
            key.events().filter(|(id, event)| event.kind() == Kind::Undone || is_live_support(id));
        for later in speakers
            .filter_map(|(_, event)| self.memory.git.known_commit(event.code.commit.as_deref()))
        {
            if self.memory.git.is_ancestor(commit.id, later)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whoever made the change. For a commit, every clone gives the same one.
    fn stamp(&self, editor: &Editor) -> Stamp {
        let by = Some(if self.by_agent { Actor::Agent } else { Actor::Person });
        match editor {
            Editor::Committed(commit) if !self.by_agent => {
                let author = Some(commit.author.to_string());
                let time = Some(dates::format(commit.author.time));
                let writer = Byline { by, author, time, ..Byline::default() };
                let code =
                    CodeVersion { commit: Some(commit.id.to_string()), ..CodeVersion::default() };
                Stamp { code, ..Stamp::new(writer, ()) }
            }
            _ => match self.memory.stamp() {
                Ok(stamp) => stamp.clone(),
                // Without an identity this can only be a rehearsal; the commit would be refused.
                Err(_) => Stamp::new(Byline { by, ..Byline::default() }, ()),
            },
        }
    }
}

/// An agent's edit of the file is its bare word.
fn tier_of_request(stamp: &Stamp) -> Option<Tier> {
    if stamp.is_by_agent() { Some(Tier::INFERRED) } else { None }
}

pub fn name(claim: &Claim) -> String {
    format!("\"{}\" ({})", excerpt(&claim.subject, 70), excerpt(&claim.predicate, 24))
}
