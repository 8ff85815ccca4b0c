//! Carrying out a person's answer to a question of the review queue. Each answer is one commit.

use std::collections::BTreeSet;

use super::approve::record_approval;
use super::queue::{Question, QuestionKind};
use super::renew::{self, bring_along};
use crate::code::anchors::AnchorKind;
use crate::error::{Error, Result};
use crate::memory::{Change, ClaimReport, Memory, Notice, Scope};
use crate::model::{ClaimId, Event, Field, Key, KeyId, Kind, Standing, authority};
use crate::ops::notes;
use crate::ops::notes::write::{Observation, checked_text, new_claim, place};
use crate::step::Step;
use crate::store::layout::Item;
use crate::store::refs::MemoryRef;
use crate::store::{Message, Transaction};
use crate::support::text::excerpt;

/// Approves a draft or a retraction, or anchors a stale claim to today's lines.
pub fn answer_yes(memory: &Memory, question: &Question) -> Result<Change> {
    if question.kind == QuestionKind::Stale {
        return renew::accept(memory, &question.claim().id.to_string(), question.agent.as_deref());
    }
    answer(memory, &question.into(), |transaction, key, target| {
        if question.kind == QuestionKind::Abandoned {
            bring_along(transaction, target)?;
            let word = renew::observation_of(memory, &target.claim, Vec::new())?;
            renew::reaffirm(transaction, key, target, word)?;
            return Ok(Message::about("Keep", [target.claim.as_ref()].into_iter()));
        }
        let approval = memory.event(Kind::Approved)?;
        let event = match question.kind {
            QuestionKind::Replacement => authority::approve_draft(key, target, approval),
            _ => authority::approve(key, target, approval).ok_or_else(overtaken)?,
        };
        record_approval(transaction, key, target, event)?;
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
    if let Some(agent) =
        question.agent.as_ref().filter(|_| question.kind == QuestionKind::Replacement)
    {
        return undo_replacement(memory, question, agent, reason);
    }
    let (id, agent) = (question.claim().id.to_string(), question.agent.clone());
    notes::retract(
        memory,
        &notes::retract::Request { id, reason: reason.map(str::to_owned), told: false, agent },
    )
}

/// A retraction would leave the person's claim superseded, so the agent's observations are undone.
fn undo_replacement(
    memory: &Memory,
    question: &Question,
    agent: &str,
    reason: Option<&str>,
) -> Result<Change> {
    memory.caller.require_person("review")?;
    let event =
        Event { reason: checked_text(Field::REASON, reason)?, ..memory.event(Kind::Undone)? };
    let (committed, ()) =
        memory.transact(&MemoryRef::Agent(agent.to_owned()), &[], |transaction| {
            let key = transaction.key(question.key)?;
            let target = key
                .standing(question.claim().id)
                .filter(|it| it.state.is_live())
                .ok_or_else(overtaken)?;
            transaction.record_on_key(
                question.key,
                Event { overrides: target.supports.clone(), ..event.clone() },
            )?;
            Ok((Message::about("Turn down", [target.claim.as_ref()].into_iter()), ()))
        })?;
    Ok(Change::new(committed, &memory.checker()))
}

/// Turns down a waiting retraction: the claim stays, on the person's word.
pub fn answer_keep(memory: &Memory, question: &Question) -> Result<Change> {
    answer(memory, &question.into(), |transaction, key, target| {
        bring_along(transaction, target)?;
        if target.state.is_accepted() {
            // Only the request is dismissed: the cited lines go on deciding whether the claim is
            // fresh.
            let word = renew::observation_of(memory, &target.claim, Vec::new())?;
            transaction.record(
                &target.claim,
                Event { overrides: target.pending_removals.clone(), ..word },
            )?;
        } else {
            let approval = authority::approve_draft(key, target, memory.event(Kind::Approved)?);
            record_approval(transaction, key, target, approval)?;
        }
        Ok(Message::about("Keep", [target.claim.as_ref()].into_iter()))
    })
}

/// Supersedes the claim with the person's text, which cites whatever is left of the old evidence.
pub fn answer_with(memory: &Memory, question: &Question, object: &str) -> Result<Change> {
    reword(memory, &question.into(), &question.replaces, object)
}

/// The same for a claim on main that nobody has asked about.
#[cfg(feature = "ui")]
pub fn rewrite(memory: &Memory, id: &str, object: &str) -> Result<Change> {
    let address = memory.find_claim(&Scope::default(), id)?;
    let key = memory.view(&Scope::default())?.key(address.key)?;
    let standing = address.standing(&key)?;
    if !standing.state.is_live() {
        return Err(Error::input(format!("the note is {} already", standing.state)));
    }
    let claim = &ClaimReport::new(&key, standing, &memory.checker());
    let shown =
        Shown { claim, key: address.key, agent: None, removals: standing.pending_removals.len() };
    reword(memory, &shown, &[], object)
}

fn reword(
    memory: &Memory,
    shown: &Shown<'_>,
    rivals: &[ClaimReport],
    object: &str,
) -> Result<Change> {
    let old = shown.claim;
    let claim = new_claim(&old.subject, &old.predicate, object)?;
    let checker = memory.checker();
    let mut notices = Vec::new();
    let mut citations = Vec::new();
    for located in old.evidence.iter().filter(|located| located.kind != AnchorKind::Scope) {
        match renew::cite_again(memory, located, checker.code()) {
            Ok(citation) => citations.push(citation),
            Err(error) => notices.push(Notice::Skipped("one citation was left out".into(), error)),
        }
    }
    let event = Event {
        scale: old.scale,
        falsifier: old.falsifier.clone(),
        valid_from: old.valid_from.clone(),
        until: old.until.clone().filter(|_| !old.expired),
        ..renew::observation_of(memory, &claim, citations)?
    };
    let change = answer(memory, shown, |transaction, key, target| {
        bring_along(transaction, target)?;
        let marker = key.latest(target, |event| event.marker.clone());
        let event =
            Event { scope: key.scope(target).unwrap_or_default().to_vec(), ..event.clone() };
        // The edit of a draft also takes the place of what the draft was to replace.
        for replaced in [old.id].into_iter().chain(rivals.iter().map(|rival| rival.id)) {
            if replaced != claim.id() && transaction.key(shown.key)?.is_live(replaced) {
                let event =
                    Event { replaces: Some(replaced), marker: marker.clone(), ..event.clone() };
                place(
                    transaction,
                    &Observation { claim: claim.clone().into(), event, line: None },
                    &checker,
                )?;
            }
        }
        Ok(Message::about("Write", [&claim].into_iter()))
    })?;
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
    let event = Event {
        reason: checked_text(Field::REASON, Some(reason))?,
        ..memory.event(Kind::Decided)?
    };
    let shown: BTreeSet<ClaimId> = question.claims.iter().map(|value| value.claim.id).collect();
    let any = question.claim();
    let title = format!("Resolve {} ({})", excerpt(&any.subject, 60), excerpt(&any.predicate, 24));
    let (committed, ()) = memory.transact(
        &MemoryRef::Main,
        &memory.agent_refs(&Scope::of_agent_or_all(agent))?,
        |transaction| {
            let key = transaction.key(question.key)?;
            if key.live().map(|live| live.id).collect::<BTreeSet<_>>() != shown {
                return Err(overtaken());
            }
            let claims = key.log.claims.keys().map(|id| Item::Claim(*id));
            transaction.copy(
                question.key,
                claims.chain(key.log.events.keys().map(|id| Item::Event(*id))),
            )?;
            let winners: Vec<&Standing> =
                key.live().filter(|live| kept.contains(&live.id)).collect();
            for (decision, winner) in
                authority::resolve(&key, &winners, &event).into_iter().zip(&winners)
            {
                transaction.record(&winner.claim, decision)?;
            }
            Ok((Message::new(title.clone()).line(format!("reason: {reason}")), ()))
        },
    )?;
    Ok(Change::new(committed, &memory.checker()))
}

/// A claim as a person saw it.
struct Shown<'a> {
    claim: &'a ClaimReport,
    key: KeyId,
    agent: Option<&'a str>,
    removals: usize,
}

impl<'a> From<&'a Question> for Shown<'a> {
    fn from(question: &'a Question) -> Self {
        Self {
            claim: question.claim(),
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
    change: impl Fn(&mut Transaction<'_>, &Key, &Standing) -> Result<Message>,
) -> Result<Change> {
    memory.caller.require_person("review")?;
    let seen = memory.agent_refs(&Scope::of_agent(shown.agent))?;
    let (committed, ()) = memory.transact(&MemoryRef::Main, &seen, |transaction| {
        let key = transaction.key(shown.key)?;
        let is_as_shown = |now: &&Standing| {
            now.state == shown.claim.state && now.pending_removals.len() == shown.removals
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
