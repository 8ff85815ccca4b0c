//! Carrying out a person's answer to a question of the review queue. Each answer is one commit.

use std::collections::BTreeSet;

use super::approve::record_approval;
use super::edit::Edit;
use super::queue::{Question, QuestionKind};
use super::renew::{self, OnRefusal, bring_along};
use super::renewals;
use crate::error::{Error, Result};
use crate::memory::lookup::Address;
use crate::memory::{Change, ClaimReport, Memory, Scope};
use crate::model::{
    ClaimId, Field, Key, KeyId, Observed, Retracted, Standing, Tier, Undone, authority,
};
use crate::ops::notes;
use crate::ops::notes::revise::{Grounds, Reviser, Revision};
use crate::ops::notes::text::checked_text;
use crate::step::Step;
use crate::store::layout::Item;
use crate::store::refs::MemoryRef;
use crate::store::{Message, Transaction};
use crate::support::text::excerpt;

/// Approves a draft or a retraction, or anchors a stale claim to today's lines.
pub fn answer_yes(memory: &Memory, question: &Question) -> Result<Change> {
    if question.kind == QuestionKind::Stale {
        let address = Address { key: question.key, claim: question.claim().id };
        return match question.renewals.first() {
            Some(shown) => renewals::approve_shown(memory, address, shown.event),
            None => {
                renew::re_anchor(memory, &[address], question.agent.as_deref(), OnRefusal::Fail)
            }
        };
    }
    answer(memory, &question.into(), |transaction, key, target| {
        if question.kind == QuestionKind::Abandoned {
            bring_along(transaction, key, target)?;
            let without_code =
                Revision { grounds: Some(Grounds::of_anchors(Vec::new())), ..Revision::default() };
            let checker = memory.checker();
            let reviser = Reviser::new(memory, &checker)?;
            reviser.revise(transaction, key, target, without_code)?;
            return Ok(Message::about("Keep", [target.claim.as_ref()].into_iter()));
        }
        let approval = match question.kind {
            QuestionKind::Replacement | QuestionKind::Learned => {
                authority::approve_draft(key, target)
            }
            _ => authority::approve(key, target).ok_or_else(overtaken)?,
        };
        record_approval(memory, transaction, key, target, approval)?;
        let verb = if question.kind == QuestionKind::Retraction {
            "Approve the retraction of"
        } else {
            "Approve"
        };
        Ok(Message::about(verb, [target.claim.as_ref()].into_iter()))
    })
}

/// Retracts a draft or a stale claim.
pub fn answer_no(memory: &Memory, question: &Question, reason: Option<&str>) -> Result<Change> {
    let is_new = matches!(question.kind, QuestionKind::Replacement | QuestionKind::Learned);
    if is_new
        && !question.replaces.is_empty()
        && let Some(agent) = &question.agent
    {
        return undo_replacement(memory, question, agent, reason);
    }
    if is_new || matches!(question.kind, QuestionKind::Draft | QuestionKind::Unreviewed) {
        return reject(memory, question, reason);
    }
    let request = notes::retract::Request {
        id: question.claim().id.to_string(),
        reason: reason.map(str::to_owned),
        agent: question.agent.clone(),
        ..Default::default()
    };
    notes::retract(memory, &request)
}

/// On main, so that it holds for every agent and not only for the one that wrote the note.
fn reject(memory: &Memory, question: &Question, reason: Option<&str>) -> Result<Change> {
    let reason = checked_text(Field::REASON, reason)?;
    answer(memory, &question.into(), |transaction, key, target| {
        let rejection = Retracted { rejects: true, reason: reason.clone(), ..Retracted::default() };
        let rejection = authority::retract(key, target, memory.event(rejection)?);
        bring_along(transaction, key, target)?;
        transaction.record(&target.claim, rejection.ok_or_else(overtaken)?)?;
        let message = Message::about("Reject", [target.claim.as_ref()].into_iter());
        Ok(reason.iter().fold(message, |message, reason| message.line(format!("reason: {reason}"))))
    })
}

/// A retraction would leave the person's claim superseded, so the agent's observations are undone.
fn undo_replacement(
    memory: &Memory,
    question: &Question,
    agent: &str,
    reason: Option<&str>,
) -> Result<Change> {
    memory.caller.require_person("review")?;
    let reason = checked_text(Field::REASON, reason)?;
    let refname = MemoryRef::Agent(agent.to_owned());
    let (committed, ()) = memory.transact(&refname, &[], |transaction| {
        let key = transaction.key(question.key)?;
        let live = key.standing(question.claim().id).filter(|target| target.state.is_live());
        let target = live.ok_or_else(overtaken)?;
        let undone =
            Undone { reason: reason.clone(), reverts: None, overrides: target.supports.clone() };
        transaction.record_on_key(question.key, memory.event(undone)?)?;
        Ok((Message::about("Turn down", [target.claim.as_ref()].into_iter()), ()))
    })?;
    Ok(Change::new(committed, &memory.checker()))
}

/// Turns down a waiting retraction: the claim stays, on the person's word.
pub fn answer_keep(memory: &Memory, question: &Question) -> Result<Change> {
    answer(memory, &question.into(), |transaction, key, target| {
        bring_along(transaction, key, target)?;
        if target.state.is_accepted() {
            // Only the request is dismissed: the cited lines go on deciding whether the claim is
            // fresh.
            let word = Observed {
                tier: Some(Tier::APPROVED),
                overrides: target.pending_removals.clone(),
                ..Observed::default()
            };
            transaction.record(&target.claim, memory.event(word)?)?;
        } else {
            let approval = authority::approve_draft(key, target);
            record_approval(memory, transaction, key, target, approval)?;
        }
        Ok(Message::about("Keep", [target.claim.as_ref()].into_iter()))
    })
}

/// Revises the claim with the person's words.
pub fn answer_with(memory: &Memory, question: &Question, edit: &Edit) -> Result<Change> {
    reword(memory, &question.into(), edit)
}

/// The same for a claim on main that nobody has asked about.
#[cfg(feature = "ui")]
pub fn rewrite(memory: &Memory, id: &str, edit: &Edit) -> Result<Change> {
    let address = memory.find_claim(&Scope::default(), id)?;
    let key = memory.view(&Scope::default())?.key(address.key)?;
    let standing = address.standing(&key)?;
    if !standing.state.is_live() {
        return Err(Error::input(format!("the note is {} already", standing.state)));
    }
    let claim = &ClaimReport::new(&key, standing, &memory.checker());
    let removals = standing.pending_removals.len();
    let shown = Shown { claim, when: key.cue(standing), key: address.key, agent: None, removals };
    reword(memory, &shown, edit)
}

fn reword(memory: &Memory, shown: &Shown<'_>, edit: &Edit) -> Result<Change> {
    let checker = memory.checker();
    let revision = edit.revision(memory, checker.code(), shown.claim)?;
    let reviser = Reviser::new(memory, &checker)?;
    let mut notices = Vec::new();
    let change = answer(memory, shown, |transaction, key, target| {
        let revised = reviser.revise(transaction, key, target, revision.clone())?;
        if revised.is_news {
            bring_along(transaction, key, target)?;
        }
        notices = revised.notices;
        Ok(Message::about("Edit", [revised.claim.as_ref()].into_iter()))
    })?;
    memory.embed_in_background();
    Ok(change.with_notices(notices))
}

/// Settles a conflict in favour of `kept`. `agent` is the one that the queue was made for.
pub fn answer_conflict(
    memory: &Memory,
    question: &Question,
    kept: &[ClaimId],
    reason: &str,
    agent: Option<&str>,
) -> Result<Change> {
    memory.caller.require_person("review")?;
    let checked_reason = checked_text(Field::REASON, Some(reason))?;
    let shown: BTreeSet<ClaimId> = question.claims.iter().map(|value| value.claim.id).collect();
    let any = question.claim();
    let title = format!("Resolve {} ({})", excerpt(&any.subject, 60), excerpt(&any.predicate, 24));
    let seen = memory.agent_refs(&Scope::of_agent_or_all(agent))?;
    let (committed, ()) = memory.transact(&MemoryRef::Main, &seen, |transaction| {
        let key = transaction.key(question.key)?;
        let live_now: BTreeSet<ClaimId> = key.live().map(|live| live.id).collect();
        if live_now != shown {
            return Err(overtaken());
        }
        let claims = key.log.claims.keys().map(|id| Item::Claim(*id));
        let events = key.log.events.keys().map(|id| Item::Event(*id));
        transaction.copy(question.key, claims.chain(events))?;
        let winners: Vec<&Standing> = key.live().filter(|live| kept.contains(&live.id)).collect();
        let decisions = authority::resolve(&key, &winners, checked_reason.as_deref());
        for (decision, winner) in decisions.into_iter().zip(&winners) {
            transaction.record(&winner.claim, memory.event(decision)?)?;
        }
        Ok((Message::new(title.clone()).line(format!("reason: {reason}")), ()))
    })?;
    Ok(Change::new(committed, &memory.checker()))
}

/// A claim as a person saw it.
struct Shown<'a> {
    claim: &'a ClaimReport,
    when: Option<&'a str>,
    key: KeyId,
    agent: Option<&'a str>,
    removals: usize,
}

impl<'a> From<&'a Question> for Shown<'a> {
    fn from(question: &'a Question) -> Self {
        Self {
            claim: question.claim(),
            when: question.claims[0].when.as_deref(),
            key: question.key,
            agent: question.agent.as_deref(),
            removals: question.requests.len(),
        }
    }
}

/// Changes main, if the claim still stands as the person was shown it.
fn answer(
    memory: &Memory,
    shown: &Shown<'_>,
    mut change: impl FnMut(&mut Transaction<'_>, &Key, &Standing) -> Result<Message>,
) -> Result<Change> {
    memory.caller.require_person("review")?;
    let seen = memory.agent_refs(&Scope::of_agent(shown.agent))?;
    let (committed, ()) = memory.transact(&MemoryRef::Main, &seen, |transaction| {
        let key = transaction.key(shown.key)?;
        let is_as_shown = |now: &&Standing| {
            now.state == shown.claim.state
                && ClaimReport::new(&key, now, &memory.checker()).terms() == shown.claim.terms()
                && key.cue(now) == shown.when
                && now.pending_removals.len() == shown.removals
        };
        let target = key.standing(shown.claim.id).filter(is_as_shown).ok_or_else(overtaken)?;
        Ok((change(transaction, &key, target)?, ()))
    })?;
    Ok(Change::new(committed, &memory.checker()))
}

fn overtaken() -> Error {
    Error::input("memory has changed since this was shown, so the answer was not recorded")
        .with_steps(
            "skip it, and run {} again to see it as it is now",
            [Step::Run("review".into())],
        )
}
