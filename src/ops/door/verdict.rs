//! Which claims may leave, and how much of each event.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::readable::Readable;
use crate::error::{Error, Result};
use crate::git::{Oid, hashed_branch};
use crate::memory::board::ItemPart;
use crate::model::ontology::WORK_PREFIX;
use crate::model::task::Steps;
use crate::model::{
    Body, Claim, ClaimId, Event, EventId, Key, KeyId, Kind, Rung, Standing, State, Tier,
};
use crate::ops::judge;
use crate::secrets::Fingerprints;
use crate::store::View;
use crate::store::layout::{self, Item};

/// What becomes of a claim that the remote lacks.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Fate {
    Leaves,
    /// It tells of code that the remote cannot read yet. Nothing about it leaves.
    Waits,
    /// It holds a purged secret. Nothing about it leaves until it is withdrawn.
    Barred,
    /// It was taken back before it left. What it did to other claims leaves, and its text stays.
    Withdrawn,
}

/// What becomes of an entry that does not leave as it is.
pub enum Exception {
    Stays,
    /// This blob leaves in its place.
    Redacted(Vec<u8>),
}

#[derive(Default)]
pub struct Verdicts {
    pub exceptions: BTreeMap<KeyId, BTreeMap<Item, Exception>>,
    /// Whether anything leaves at all.
    pub has_news: bool,
    pub waiting: usize,
    /// The live claims that stay for a purged secret.
    pub barred: Vec<ClaimId>,
    /// The retractions that stand on claims which stay.
    pub open_retractions: Vec<(Arc<Claim>, Vec<EventId>)>,
}

pub struct Judge<'a, 'm> {
    pub view: View<'a>,
    /// The tree that the remote has on the ref.
    pub base: Oid,
    /// That and the other trees of memory that the remote has held.
    pub there: Vec<Oid>,
    /// The memory of other remotes. What is in it has left, or has come from there.
    pub elsewhere: Vec<Oid>,
    pub readable: &'a Readable<'m>,
    /// A note may have been written before this clone learned of them.
    pub purged: Fingerprints,
}

/// A key, with the fate of each of its claims.
struct Case {
    id: KeyId,
    key: Key,
    fates: BTreeMap<ClaimId, Fate>,
}

impl Judge<'_, '_> {
    pub fn all(&self, keys: BTreeSet<KeyId>) -> Result<Verdicts> {
        let mut verdicts = Verdicts::default();
        for id in keys {
            let key = self.view.key(id)?;
            let mut fates = BTreeMap::new();
            for (claim_id, claim) in key.log.claims.iter() {
                let fate = self.fate(id, &key, *claim_id, claim)?;
                fates.insert(*claim_id, fate);
                let Some(standing) = key.standing(*claim_id) else { continue };
                if fate == Fate::Waits && standing.state.is_live() {
                    verdicts.waiting += 1;
                } else if fate == Fate::Barred && standing.state.is_live() {
                    verdicts.barred.push(*claim_id);
                } else if fate == Fate::Withdrawn
                    && !standing.retractions.is_empty()
                    && key.rejections().all(|(id, _)| !standing.retractions.contains(&id))
                {
                    verdicts.open_retractions.push((claim.clone(), standing.retractions.clone()));
                }
            }
            self.judge_entries(&Case { id, key, fates }, &mut verdicts)?;
        }
        Ok(verdicts)
    }

    fn judge_entries(&self, case: &Case, verdicts: &mut Verdicts) -> Result<()> {
        let git = self.view.git;
        let theirs: BTreeSet<Item> =
            layout::items(git, self.base, case.id)?.into_iter().map(|(item, _)| item).collect();
        for (item, blob) in layout::items(git, self.view.base_tree(), case.id)? {
            if theirs.contains(&item) {
                continue;
            }
            let mut exception = self.exception(case, item, blob)?;
            if let Some(Exception::Redacted(copy)) = &exception
                && item.event().is_some_and(|id| theirs.contains(&Item::redacted(id, copy)))
            {
                exception = Some(Exception::Stays);
            }
            verdicts.has_news |= !matches!(exception, Some(Exception::Stays));
            if let Some(exception) = exception {
                verdicts.exceptions.entry(case.id).or_default().insert(item, exception);
            }
        }
        Ok(())
    }

    fn fate(&self, key_id: KeyId, key: &Key, id: ClaimId, claim: &Claim) -> Result<Fate> {
        if self.is_in(&self.there, key_id, Item::Claim(id))? {
            return Ok(Fate::Leaves);
        }
        let Claim { subject, predicate, object } = claim;
        if [subject, predicate, object].iter().any(|text| self.purged.are_in(text)) {
            let has_ended = key.standing(id).is_some_and(|own| !own.state.is_live());
            return Ok(if has_ended { Fate::Withdrawn } else { Fate::Barred });
        }
        if let Some(sources) = files_derived_from(key, id) {
            for path in sources {
                if self.readable.yields(path, id)? {
                    return Ok(Fate::Leaves);
                }
            }
            return Ok(Fate::Waits);
        }
        let is_withdrawn = match key.standing(id) {
            Some(standing) => is_withdrawn(key, standing) && !self.stands_in(key, standing),
            None => !claim.is_task() || !is_task_in_use(key, claim),
        };
        let has_left = || -> Result<bool> {
            Ok(self.is_in(&self.elsewhere, key_id, Item::Claim(id))?
                || self.readable.has_entry(claim))
        };
        if is_withdrawn && !has_left()? {
            return Ok(Fate::Withdrawn);
        }
        let names_branch = claim.subject.starts_with(WORK_PREFIX)
            && claim.predicate == ItemPart::Branch.predicate();
        if names_branch && !self.readable.knows_branch(&claim.object) {
            return Ok(Fate::Waits);
        }
        if !is_withdrawn && self.readable.has_left_work_tree(id) && !has_left()? {
            return Ok(Fate::Waits);
        }
        let Some(proposal) = key.standing(id).filter(|own| key.is_proposal(own)) else {
            return Ok(Fate::Leaves);
        };
        // What was promoted too need not wait for its branch, as long as its entry stands.
        let is_promoted = !key.is_only_proposed(proposal) && self.readable.is_in_work_tree(id);
        if !is_promoted && !has_left()? {
            return Ok(Fate::Waits);
        }
        Ok(Fate::Leaves)
    }

    /// A value that a branch has replaced is still the team's, while their code states it.
    fn stands_in(&self, key: &Key, old: &Standing) -> bool {
        let is_stated = |event: &Event| {
            event.tier() == Some(Tier::OBSERVED) && self.readable.default_branch_has(event, old.id)
        };
        let is_elsewhere = |new: &Standing| {
            key.basis(new).all(|event| !self.readable.default_branch_has(event, new.id))
        };
        old.state == State::Superseded
            && key.basis(old).any(is_stated)
            && key.live().any(is_elsewhere)
    }

    /// `None` if the entry leaves as it is.
    fn exception(&self, case: &Case, item: Item, blob: Oid) -> Result<Option<Exception>> {
        let id = match item {
            Item::Claim(id) if case.fates.get(&id) == Some(&Fate::Leaves) => return Ok(None),
            Item::Claim(_) => return Ok(Some(Exception::Stays)),
            Item::Event(id) | Item::Redacted(id, _) => id,
        };
        if self.is_in(&self.there, case.id, item)? {
            return Ok(None);
        }
        let event = match (item, case.key.log.events.get(&id)) {
            (Item::Event(_), Some(event)) => Event::clone(event),
            // It has been read once already, for the fold.
            _ => Event::from_blob(&self.view.git.blob(blob)?).map_err(Error::damaged)?,
        };
        let fate = match event.claim {
            Some(claim) => case.fates.get(&claim).copied().unwrap_or(Fate::Withdrawn),
            None => Fate::Leaves,
        };
        if matches!(fate, Fate::Waits | Fate::Barred) || self.is_private(case)? {
            return Ok(Some(Exception::Stays));
        }
        let mut copy = event.clone();
        self.take_code_from(&mut copy);
        if !self.is_in(&self.elsewhere, case.id, item)? {
            self.take_withdrawn_from(case, id, fate, &mut copy)?;
        }
        self.take_purged_from(&mut copy);
        // Only a redacted copy may be about a claim that is missing.
        let needs_claim = fate == Fate::Withdrawn && matches!(item, Item::Event(_));
        if copy == event && !needs_claim {
            return Ok(None);
        }
        Ok(Some(Exception::Redacted(copy.to_redacted_blob(id))))
    }

    /// Whether the remote is to hear nothing of the key.
    fn is_private(&self, Case { id, key, fates }: &Case) -> Result<bool> {
        if fates.is_empty() || fates.values().any(|fate| *fate == Fate::Leaves) {
            return Ok(false);
        }
        for (rejection, _) in key.rejections() {
            if key.is_in_force(&rejection) {
                return Ok(false);
            }
            let has_left = !layout::forms_of(self.view.git, self.base, *id, rejection)?.is_empty();
            if has_left {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// An event of format 1 holds its cited lines, and any may name a branch of another remote.
    fn take_code_from(&self, event: &mut Event) {
        for anchor in event.evidence_mut() {
            anchor.take_lines();
        }
        if judge::has_quote(event) {
            event.erase_texts();
        }
        for branch in event.branches_mut() {
            if !self.readable.knows_branch(branch) {
                *branch = hashed_branch(branch);
            }
        }
    }

    fn take_purged_from(&self, event: &mut Event) {
        if event.word_on_cue().and_then(|cue| cue.text).is_some_and(|cue| self.purged.are_in(cue)) {
            event.erase_cue();
        }
        if event.texts().iter().any(|text| self.purged.are_in(text)) {
            event.erase_texts();
        }
    }

    fn take_withdrawn_from(
        &self,
        case: &Case,
        id: EventId,
        fate: Fate,
        event: &mut Event,
    ) -> Result<()> {
        let key = &case.key;
        let is_undone = key.undone_by(&id).is_some();
        if let Some(cue) = event.word_on_cue().and_then(|cue| cue.text)
            && (is_undone || !case.has_use_for_cue(id, cue))
        {
            event.erase_cue();
        }
        // A note's discussion stays with it through its versions.
        let is_discussion = event.kind() == Kind::Commented
            && event.claim.is_some_and(|claim| case.is_version_of_served(claim));
        let is_about_withdrawn = fate == Fate::Withdrawn && !is_discussion;
        let standing = event.claim.and_then(|claim| key.standing(claim));
        // The claim was written again, and what it first rested on is no part of it.
        let is_outlived = standing
            .is_some_and(|own| own.state.is_live() && !own.basis.contains(&id))
            && key.ended_by(&id).is_some();
        if is_undone
            || is_outlived
            || is_about_withdrawn
            || self.reverts_only_what_stays(case.id, event)?
        {
            event.erase_texts();
        }
        if let Body::Observed(observed) = &mut event.body
            && let Some(standing) = standing
            && (standing.basis.contains(&id) || key.ended_by(&id).is_some())
        {
            let falsifier = key.latest(standing, |latest| latest.falsifier.as_ref());
            observed.falsifier.take_if(|own| falsifier != Some(own));
            let triggers = key.latest(standing, |latest| latest.on.as_ref());
            observed.on.take_if(|own| triggers != Some(own));
        }
        Ok(())
    }

    /// The reason for such a revert tells of text that the remote never had.
    fn reverts_only_what_stays(&self, key: KeyId, event: &Event) -> Result<bool> {
        if event.kind() != Kind::Undone {
            return Ok(false);
        }
        for undone in event.overrides() {
            if self.is_in(&self.there, key, Item::Event(*undone))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_in(&self, trees: &[Oid], key: KeyId, item: Item) -> Result<bool> {
        let path = layout::path(key, item);
        for tree in trees {
            if self.view.git.entry_at(*tree, &path)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Case {
    /// The claims that the team may be served.
    fn served(&self) -> impl Iterator<Item = &Standing> {
        self.key.standings.iter().filter(|standing| {
            self.fates.get(&standing.id) == Some(&Fate::Leaves)
                && (standing.state.is_live() || self.key.is_earlier_value(standing))
        })
    }

    /// A cue that a rename did not see has yet to follow the note to its new title.
    fn has_use_for_cue(&self, id: EventId, cue: &str) -> bool {
        let key = &self.key;
        let is_cue_of = |standing: &Standing| key.cue(standing) == Some(cue);
        let is_unaware_rename = |(rename, event): (EventId, &Event)| {
            event.successor().is_some() && !key.log.saw(&[rename], &[id])
        };
        self.served().any(is_cue_of)
            || key.events().any(is_unaware_rename) && key.standings.iter().any(is_cue_of)
    }

    fn is_version_of_served(&self, claim: ClaimId) -> bool {
        self.served().any(|standing| self.key.lineage(standing.id).contains(&claim))
    }
}

/// Whether somebody took the claim back. To lose a merge is not that.
fn is_withdrawn(key: &Key, standing: &Standing) -> bool {
    if standing.state.is_live() || key.is_earlier_value(standing) {
        return false;
    }
    let ending = standing.ended_by.map(|id| key.event(&id));
    !ending.is_some_and(|ending| {
        ending.is_automatic_decision() || ending.rung() == Some(Rung::Correction)
    })
}

/// A task that a later plan left out was edited away. An item's own steps have no such plan.
fn is_task_in_use(key: &Key, task: &Claim) -> bool {
    let steps = Steps::of_key(key).about(task.id());
    let is_item = task.subject.ends_with('#');
    if is_item { steps.events().next().is_some() } else { steps.plan().is_some() }
}

/// The files that `ingest` found the claim in, if nobody has written it too.
fn files_derived_from(key: &Key, claim: ClaimId) -> Option<Vec<&str>> {
    let mut paths = Vec::new();
    for (_, event) in key.events_about(Some(claim)) {
        let Some(observed) = event.observed() else { continue };
        let anchor = observed.evidence.first().filter(|anchor| anchor.derived)?;
        paths.push(anchor.path.as_str());
    }
    if paths.is_empty() { None } else { Some(paths) }
}
