//! The one way to make a new version of a note. It keeps all that the change does not name.
//!
//! Every command and front end that changes a note describes the change as a [`Revision`], and
//! hands that to a [`Reviser`].

mod grounds;
mod version;

use std::sync::Arc;

pub use self::grounds::{Grounds, cite_again};
pub use self::version::Version;
use super::cue::{self, CueChange};
use super::place::{admit, check_removal_from_team, refuse_new_credential, why_draft, why_no_news};
use super::support::{Details, require_dates_in_order};
use crate::code::anchors::{Checker, MOST_RENEWALS};
use crate::error::{Error, Result};
use crate::memory::exchange::rulings::command_for;
use crate::memory::{Memory, Notice, absorbed};
use crate::model::{
    Cardinality, Claim, ClaimId, Event, Key, Observed, Stamp, Standing, State, Superseded, Tier,
    authority,
};
use crate::step::Step;
use crate::store::Transaction;
use crate::support::text::{excerpt, shell_word};

/// What a change names. The default names nothing.
#[derive(Default, Clone)]
pub struct Revision {
    /// The new title, category and text.
    pub claim: Option<Claim>,
    /// The evidence that takes the place of the old.
    pub grounds: Option<Grounds>,
    pub details: Details,
    pub dropped: Dropped,
    pub cue: Option<CueChange>,
    /// The other notes that the new version stands for.
    pub absorbs: Vec<ClaimId>,
    pub word: Word,
}

/// The details that the new version is to be without.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub struct Dropped {
    pub falsifier: bool,
    pub valid_from: bool,
    pub until: bool,
}

/// How far the writer speaks for the new version.
#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub enum Word {
    /// The writer says that it is true.
    #[default]
    Own,
    /// An agent says so, and has it from its user.
    Told,
    /// Its check command has passed.
    Tested,
    /// The writer only moves the note, or a link in it. That raises no tier, and accepts no draft.
    Moved { told: bool },
}

impl Word {
    pub fn of(told: bool) -> Self {
        if told { Self::Told } else { Self::Own }
    }
}

/// Who revises, and the code that they judge by.
pub struct Reviser<'a, 'c> {
    pub memory: &'a Memory,
    pub checker: &'a Checker<'c>,
    pub stamp: Stamp,
}

pub struct Revised {
    pub claim: Arc<Claim>,
    /// Whether the note's text, evidence or details have changed.
    pub is_news: bool,
    pub notices: Vec<Notice>,
}

impl<'a, 'c> Reviser<'a, 'c> {
    /// The caller, judging by the work tree.
    pub fn new(memory: &'a Memory, checker: &'a Checker<'c>) -> Result<Self> {
        Ok(Self { memory, checker, stamp: memory.stamp()?.clone() })
    }

    /// Records the new version of `old`, a live claim of `key`.
    pub fn revise(
        &self,
        transaction: &mut Transaction<'_>,
        key: &Key,
        old: &Standing,
        revision: Revision,
    ) -> Result<Revised> {
        require_live(key, old)?;
        let cue_change = revision.cue.clone();
        let removal = match &revision.claim {
            Some(new) if self.memory.is_personal() && new.id() != old.id => {
                check_removal_from_team(&self.memory.team(), new, revision.word == Word::Told)?
            }
            _ => None,
        };
        let mut revised = if revision.names_only_the_cue(old) {
            Revised { claim: old.claim.clone(), is_news: false, notices: Vec::new() }
        } else {
            self.record(transaction, key, old, self.next_version(key, old, revision))?
        };
        revised.notices.extend(removal);
        if let Some(change) = &cue_change {
            let outcome = cue::change(&self.stamp, transaction, &revised.claim, change)?;
            revised.notices.extend(outcome.notice());
        }
        Ok(revised)
    }

    fn record(
        &self,
        transaction: &mut Transaction<'_>,
        key: &Key,
        old: &Standing,
        version: Version,
    ) -> Result<Revised> {
        let Version { claim, event, keeps_evidence, mut notices } = version;
        require_dates_in_order(event.body.valid_from.as_deref(), event.body.until.as_deref())?;
        refuse_new_credential(transaction, &claim)?;
        let observed = event.body.clone();
        let is_news = if claim.id() == old.id {
            self.record_again(transaction, key, old, event)?
        } else if claim.key() == old.claim.key() {
            let rivals = self.rivals(key, old, &event.body);
            self.record_against(transaction, key, &claim, event, &rivals)?
        } else {
            self.record_under_other_key(transaction, key, old, &claim, event)?
        };
        if is_news && keeps_evidence && claim.id() != old.id {
            carry_renewals(transaction, key, old, &claim)?;
        }
        let after = transaction.key(claim.key())?;
        match after.standing(claim.id()) {
            Some(new) if is_news => notices.extend(self.what_remains(&after, new, &observed)),
            Some(new) => notices.push(why_no_news(&after, new, &observed, self.checker)),
            None => {}
        }
        Ok(Revised { claim, is_news, notices })
    }

    /// The values that a new version competes with. A revision settles no dispute.
    fn rivals<'k>(&self, key: &'k Key, old: &'k Standing, new: &Observed) -> Vec<&'k Standing> {
        // A merged note takes nothing away until a person accepts it.
        if new.absorbs != key.absorbed(old) && !new.absorbs.is_empty() {
            return Vec::new();
        }
        let is_rival = |other: &&Standing| {
            // A draft is meant to take the place of its rivals, and an agent keeps one draft.
            old.state == State::Draft || other.state == State::Draft && self.stamp.is_by_agent()
        };
        key.rivals(old).filter(is_rival).chain([old]).collect()
    }

    fn record_against(
        &self,
        transaction: &mut Transaction<'_>,
        key: &Key,
        claim: &Claim,
        event: Event<Observed>,
        rivals: &[&Standing],
    ) -> Result<bool> {
        let id = claim.id();
        let rivals: Vec<&Standing> =
            rivals.iter().copied().filter(|rival| rival.id != id).collect();
        match admit(transaction, key, (claim, id), event, &rivals, self.checker)? {
            Some(admitted) => transaction.record(claim, admitted).map(|_| true),
            None => Ok(false),
        }
    }

    /// The text stays, and its evidence or its details change.
    fn record_again(
        &self,
        transaction: &mut Transaction<'_>,
        key: &Key,
        old: &Standing,
        mut event: Event<Observed>,
    ) -> Result<bool> {
        // The old lines must not go on lending the claim their tier, or keeping it stale.
        let is_weaker = old.tier == Tier::OBSERVED && event.body.tier != Some(Tier::OBSERVED);
        let had_evidence = key.basis(old).any(|earlier| !earlier.evidence().is_empty());
        let drops_evidence = had_evidence && event.body.evidence.is_empty();
        let drops = |field: fn(&Observed) -> &Option<String>| {
            field(&event.body).is_none()
                && key.latest(old, |earlier| field(earlier).as_ref()).is_some()
        };
        let drops_detail =
            drops(|own| &own.falsifier) || drops(|own| &own.valid_from) || drops(|own| &own.until);
        let outdoes_old = old.state.is_accepted() && (is_weaker || drops_evidence) || drops_detail;
        if self.stamp.is_by_person() && outdoes_old {
            event.body.overrides = [&old.supports[..], &old.pending_removals].concat();
            if old.state == State::Draft {
                event.body.overrides.extend(authority::approve_draft(key, old).overrides);
            }
            return transaction.record(&old.claim, event).map(|_| true);
        }
        let rivals = if old.state == State::Draft { key.rivals(old).collect() } else { Vec::new() };
        self.record_against(transaction, key, &old.claim, event, &rivals)
    }

    /// A new title or category is a new key, so the old claim needs an event of its own.
    fn record_under_other_key(
        &self,
        transaction: &mut Transaction<'_>,
        key: &Key,
        old: &Standing,
        claim: &Claim,
        mut event: Event<Observed>,
    ) -> Result<bool> {
        if let Some(rival) = contesting(key, old) {
            return Err(Error::input(format!(
                "note {} is contested by note {}: \"{}\"",
                old.id.short(),
                rival.id.short(),
                excerpt(&rival.claim.object, 80)
            ))
            .with_hint(format!(
                "a person settles that first, with `{}`",
                command_for(&old.claim, "ID")
            )));
        }
        let tier = if self.stamp.is_by_agent() { event.body.tier } else { None };
        let ending = Superseded { successor: Some(claim.id()), tier, ..Superseded::default() };
        let ending = authority::supersede(key, old, self.stamp.saying(ending));
        let is_asked = self.stamp.is_by_agent() && absorbed::is_awaited(&transaction.view, old.id)?;
        if is_asked {
            return Err(waits_already(old));
        }
        let Some(ending) = ending else { return Err(waits_already(old)) };
        // A rename that waits is one draft, so that nobody can accept half of it.
        if ending.body.waits {
            event.body.waits = true;
            event.body.absorbs.push(old.id);
        }
        let there = transaction.key(claim.key())?;
        let rivals = authority::rivals(&there, claim.id(), None);
        self.record_against(transaction, &there, claim, event, &rivals)?;
        if !ending.body.waits {
            transaction.record(&old.claim, ending)?;
        }
        Ok(true)
    }

    /// What the writer may have expected the revision to settle, and it has not.
    fn what_remains(&self, key: &Key, new: &Standing, observed: &Observed) -> Vec<Notice> {
        let mut notices = Vec::from_iter(why_draft(key, new, observed));
        if self.checker.is_stale(key, new) && !self.checker.judge(key, new).is_expired {
            notices.push(Notice::StaysStale(new.id));
        }
        if let Some(rival) = contesting(key, new) {
            let resolve = command_for(&new.claim, &new.id.short());
            notices.push(Notice::StaysContested(rival.id, rival.claim.object.clone(), resolve));
        }
        notices
    }
}

impl Revision {
    fn names_only_the_cue(&self, old: &Standing) -> bool {
        let Details { scope, test, scale, falsifier, on, valid_from, until } = &self.details;
        self.claim.as_ref().is_none_or(|claim| *claim == *old.claim)
            && self.grounds.is_none()
            && self.dropped == Dropped::default()
            && scope.is_empty()
            && scale.is_none()
            && [test, falsifier, on, valid_from, until].iter().all(|detail| detail.is_none())
    }
}

fn waits_already(old: &Standing) -> Error {
    let id = old.id.short();
    Error::input(format!("a rename or retraction of note {id} already waits for a person"))
        .with_steps("ask a person to settle it with {}", [Step::Run("review".into())])
}

fn contesting<'k>(key: &'k Key, own: &'k Standing) -> Option<&'k Standing> {
    if own.state != State::Contested || key.cardinality == Cardinality::Many {
        return None;
    }
    key.rivals(own).find(|rival| rival.state == State::Contested)
}

/// A note that is fresh on an agent's word stays so, and on that agent's word alone.
pub fn carry_renewals(
    transaction: &mut Transaction<'_>,
    key: &Key,
    old: &Standing,
    new: &Claim,
) -> Result<()> {
    let latest: Vec<_> = key.renewals(old).rev().take(MOST_RENEWALS).collect();
    for (_, renewal) in latest.into_iter().rev() {
        transaction.record(new, renewal.clone())?;
    }
    Ok(())
}

pub fn require_live(key: &Key, old: &Standing) -> Result<()> {
    if old.state.is_live() {
        return Ok(());
    }
    let error =
        Error::input(format!("note {} is {}, so nothing was changed", old.id.short(), old.state));
    Err(match key.live().next() {
        Some(now) => {
            error.with_steps("read the text that stands now with {}", [Step::Show(now.id.short())])
        }
        None => error.with_steps(
            "{} shows what became of it",
            [Step::Blame(shell_word(&old.claim.subject))],
        ),
    })
}

pub fn is_derived(key: &Key, standing: &Standing) -> bool {
    key.basis(standing).flat_map(Event::evidence).any(|anchor| anchor.derived)
}

/// Refuses to reword a claim that is no longer live, or that the code itself yields.
pub fn require_rewordable(key: &Key, old: &Standing) -> Result<()> {
    require_live(key, old)?;
    if is_derived(key, old) {
        return Err(Error::input(format!("note {} is derived from the code", old.id.short()))
            .with_steps("change the code, and run {}", [Step::Run("ingest".into())]));
    }
    Ok(())
}
