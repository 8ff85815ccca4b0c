//! Anchoring a stale claim to the lines that its evidence has turned into.

use std::collections::BTreeSet;

#[cfg(feature = "ui")]
use super::queue::Question;
use super::renewals;
use crate::code::anchors::{AnchorKind, Checker, Citation, Freshness};
use crate::error::{Error, Result};
use crate::memory::lookup::Address;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::policy::Review;
use crate::model::{ClaimId, Key, Kind, Renewed, Standing, Tier};
use crate::ops::notes::place::has_lost_its_value;
use crate::ops::notes::revise::{Grounds, Reviser, Revision, cite_again};
use crate::step::Step;
use crate::store::layout::Item;
use crate::store::{Message, Transaction, View};
use crate::support::text::{one_line, shell_word};

/// What to do about a claim that cannot be renewed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnRefusal {
    Fail,
    Skip,
}

/// Observes stale claims again, citing the lines most like those that they cited. Where an agent
/// has renewed one, a person accepts the lines that the agent checked.
pub fn accept(memory: &Memory, addresses: &[Address], on_refusal: OnRefusal) -> Result<Change> {
    let mut rest = BTreeSet::from_iter(addresses.iter().copied());
    let mut change = Change::default();
    if memory.caller.agent().is_none() {
        change = renewals::approve_renewals_among(memory, &mut rest)?;
    }
    let rest = Vec::from_iter(addresses.iter().copied().filter(|address| rest.contains(address)));
    if !rest.is_empty() {
        change.absorb(re_anchor(memory, &rest, None, on_refusal)?);
    }
    Ok(change)
}

/// The same in one commit, whatever agents have checked. A person may name the `agent` whose ref
/// has the claims.
pub(super) fn re_anchor(
    memory: &Memory,
    addresses: &[Address],
    agent: Option<&str>,
    on_refusal: OnRefusal,
) -> Result<Change> {
    let seen = memory.agent_refs(&Scope::of_agent(agent))?;
    let checker = memory.checker();
    let reviser = Reviser::new(memory, &checker)?;
    let (committed, notices) = memory.transact(&memory.own_ref(), &seen, |transaction| {
        let mut verb = "Renew";
        let mut claims = Vec::new();
        let mut notices = Vec::new();
        for address in addresses {
            let key = transaction.key(address.key)?;
            let target = address.standing(&key)?;
            match renew(&reviser, transaction, &key, target) {
                Ok(Outcome::Unchanged(notice)) => notices.push(notice),
                Ok(Outcome::Renewed) => {
                    if checker.review() == Review::Before {
                        notices.push(Notice::Renewed(target.id));
                    }
                    claims.push(target.claim.as_ref().clone());
                }
                Ok(Outcome::ReAnchored) => {
                    verb = "Re-anchor";
                    claims.push(target.claim.as_ref().clone());
                }
                Err(error) if on_refusal == OnRefusal::Fail => return Err(error),
                Err(error) => {
                    notices.push(Notice::Skipped(format!("note {}", target.id.short()), error));
                }
            }
        }
        Ok((Message::about(verb, claims.iter()), notices))
    })?;
    Ok(Change::new(committed, &checker).with_notices(notices))
}

enum Outcome {
    Unchanged(Notice),
    /// On an agent's word.
    Renewed,
    ReAnchored,
}

fn renew(
    reviser: &Reviser<'_, '_>,
    transaction: &mut Transaction<'_>,
    key: &Key,
    target: &Standing,
) -> Result<Outcome> {
    let id = target.id;
    let checker = reviser.checker;
    let Some(citations) = renewed_citations(reviser.memory, key, target, checker)? else {
        return Ok(Outcome::Unchanged(Notice::NotStale(id)));
    };
    let grounds = if citations.is_empty() {
        Grounds::of_anchors(checker.prose_anchors(&target.claim))
    } else {
        Grounds::cited(citations, &target.claim)
    };
    let revision = Revision { grounds: Some(grounds), ..Revision::default() };
    if reviser.stamp.is_by_agent() {
        let event = reviser.next_version(key, target, revision.clone()).event;
        if has_lost_its_value(key, target, &event.body, checker) {
            return Ok(Outcome::Unchanged(Notice::RenewalWaits(id)));
        }
        // Lines that state it are an observation, and a draft of its own it may simply write again.
        let is_the_teams = target.state.is_accepted() || key.is_unreviewed(target);
        let is_on_word = is_the_teams && event.body.tier != Some(Tier::OBSERVED);
        if is_on_word && !event.body.cites_code() {
            return Err(names_are_gone(id));
        }
        // A personal note takes any agent's word at once.
        if is_on_word && !reviser.memory.is_personal() {
            let renewal = event.saying(Renewed { evidence: event.body.evidence.clone() });
            transaction.record(&target.claim, renewal)?;
            return Ok(Outcome::Renewed);
        }
    }
    if !reviser.revise(transaction, key, target, revision)?.is_news {
        return Ok(Outcome::Unchanged(Notice::RenewalWaits(id)));
    }
    if reviser.stamp.is_by_person() {
        bring_along(transaction, key, target)?;
    }
    Ok(Outcome::ReAnchored)
}

/// What renewing a stale note would come to.
#[cfg(feature = "ui")]
pub enum Prospect {
    Renews,
    /// The lines that stated its value no longer do.
    LosesValue,
    Fails(Error),
}

#[cfg(feature = "ui")]
pub fn prospect(memory: &Memory, question: &Question) -> Result<Prospect> {
    let key = memory.view(&Scope::of_agent(question.agent.as_deref()))?.key(question.key)?;
    let target = Address { key: question.key, claim: question.claim().id }.standing(&key)?;
    let checker = memory.checker();
    let citations = match renewed_citations(memory, &key, target, &checker) {
        Ok(citations) => citations.unwrap_or_default(),
        Err(_) if !question.renewals.is_empty() => Vec::new(),
        Err(error) => return Ok(Prospect::Fails(error)),
    };
    if citations.is_empty() {
        return Ok(Prospect::Renews);
    }
    let revision =
        Revision { grounds: Some(Grounds::cited(citations, &target.claim)), ..Revision::default() };
    let event = Reviser::new(memory, &checker)?.next_version(&key, target, revision).event;
    let is_lost = has_lost_its_value(&key, target, &event.body, &checker);
    Ok(if is_lost { Prospect::LosesValue } else { Prospect::Renews })
}

fn names_are_gone(id: ClaimId) -> Error {
    Error::input(format!("note {} names something that is gone from the code", id.short()))
        .with_steps(
            "correct its text with {}, or write it again with {} for the lines that show it",
            [Step::Supersede, Step::Flag("file")],
        )
}

/// What a stale claim would cite now. `None` if it is not stale.
fn renewed_citations(
    memory: &Memory,
    key: &Key,
    target: &Standing,
    checker: &Checker<'_>,
) -> Result<Option<Vec<Citation>>> {
    let id = target.id.short();
    if !target.state.is_live() {
        return Err(Error::input(format!(
            "note {id} is {}, so there is nothing to anchor",
            target.state
        ))
        .with_steps("to bring it back, write it again with {}", [Step::Write]));
    }
    let judgement = checker.judge(key, target);
    if judgement.is_expired {
        let subject = shell_word(&target.claim.subject);
        let predicate = shell_word(&target.claim.predicate);
        return Err(Error::input(format!("note {id} is past its `--until` date")).with_steps(
            "if it still holds, write it again with a new date: {}",
            [Step::Run(format!("write {subject} {predicate} OBJECT --until DATE"))],
        ));
    }
    let is_stale = judgement.freshness == Freshness::Stale;
    if is_stale && judgement.evidence.iter().any(|located| located.kind == AnchorKind::Derived) {
        return Err(Error::input(format!(
            "note {id} is derived, and its file no longer yields it"
        ))
        .with_steps("run {}", [Step::Run("ingest".into())]));
    }
    if let Some(lost) = judgement
        .evidence
        .iter()
        .find(|located| located.kind == AnchorKind::Scope && !located.holds)
    {
        return Err(Error::input(format!("no file matches {} any more", one_line(&lost.path)))
            .with_steps(
                "write the note again with {} for its new scope, or retract it",
                [Step::Flag("file")],
            ));
    }
    if !is_stale {
        return Ok(None);
    }
    let mut citations = Vec::new();
    for located in &judgement.evidence {
        if !matches!(located.kind, AnchorKind::Name | AnchorKind::Scope) {
            citations.push(cite_again(memory, located, checker.code())?);
        }
    }
    Ok(Some(citations))
}

/// Copies a claim and its observations from an agent's ref, so that blame on main names who taught
/// it.
pub fn bring_along(transaction: &mut Transaction<'_>, key: &Key, target: &Standing) -> Result<()> {
    let events = target.basis.iter().chain(&target.pending_removals).map(|id| Item::Event(*id));
    transaction.copy(target.claim.key(), events.chain([Item::Claim(target.id)]))?;
    bring_marks(transaction, key, target)
}

/// The cue and the renewals of a note that main has yet to accept are a part of that note.
pub fn bring_marks(transaction: &mut Transaction<'_>, key: &Key, target: &Standing) -> Result<()> {
    let marks = key.events_about(Some(target.id)).filter(|(id, event)| {
        matches!(event.kind(), Kind::Cued | Kind::Renewed) && key.is_in_force(id)
    });
    let marks: Vec<Item> = marks.map(|(id, _)| Item::Event(id)).collect();
    if marks.is_empty() {
        return Ok(());
    }
    let id = target.claim.key();
    let on_main = View::of_main(transaction.view.git)?.key(id)?;
    if on_main.standing(target.id).is_some_and(|known| known.state.is_accepted()) {
        return Ok(());
    }
    transaction.copy(id, marks)
}
