//! Withdrawing a claim.

use schemars::JsonSchema;
use serde::Deserialize;

use super::audience::Audience;
use super::text::checked_text;
use crate::error::Result;
use crate::memory::lookup::holds_claim;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::{Field, Retracted, authority};
use crate::store::Message;
use crate::store::refs::MemoryRef;

#[derive(Default, Deserialize, JsonSchema)]
pub struct Request {
    /// Claim id or prefix
    pub id: String,
    pub reason: Option<String>,
    /// The user said so
    #[serde(default)]
    pub told: bool,
    #[serde(default)]
    pub shared: bool,
    /// For a person: look for the claim in this agent's view.
    #[serde(skip)]
    pub agent: Option<String>,
}

/// Retracts a live claim of the caller's view.
#[tracing::instrument(skip_all)]
pub fn retract(memory: &Memory, request: &Request) -> Result<Change> {
    let Request { id, reason, told, shared, agent } = request;
    let audience = Audience { told: *told, shared: *shared };
    let personal = audience.other_store(memory, id)?;
    let memory = personal.as_ref().unwrap_or(memory);
    let scope = Scope::of_agent(agent.as_deref());
    let seen = memory.agent_refs(&scope)?;
    let by_agent = memory.caller.agent().is_some();
    if by_agent && agent.is_some() && seen != [memory.own_ref()] {
        memory.caller.require_person("retract --agent")?;
    }
    let reason = checked_text(Field::REASON, reason.as_deref())?;
    if reason.is_some() {
        audience.require_fit(memory, id)?;
    }
    let address = memory.find_claim(&scope, id)?;
    // What the team has never seen is retracted where it lives, and stays unpublished.
    let refname = match seen.first() {
        Some(agent) if !holds_claim(memory, &MemoryRef::Main, address)? => agent.clone(),
        _ => memory.own_ref(),
    };
    let tier = if by_agent { Some(memory.tier_of_word(*told)) } else { None };
    let event = memory.event(Retracted { reason: reason.clone(), tier, ..Retracted::default() })?;

    let checker = memory.checker();
    let (committed, notice) = memory.transact(&refname, &seen, |transaction| {
        let key = transaction.key(address.key)?;
        let target = address.standing(&key)?;

        let mut message = Message::about("Retract", [target.claim.as_ref()].into_iter());
        if let Some(reason) = &reason {
            message = message.line(format!("reason: {reason}"));
        }
        // A person may still retract what only a tool or a merge has ended, to keep agents from it.
        let is_settled = by_agent || authority::removal_by_person(&key, target).is_some();
        let stand_ins = checker.stand_ins(&key);
        let stands_in = !by_agent && stand_ins.iter().any(|old| old.id == target.id);
        if !target.state.is_live() && is_settled && !stands_in {
            return Ok((message, Some(Notice::AlreadyIn(target.id, target.state))));
        }
        // The request is on the agent's ref, where `approve` looks only if it is told to.
        let asker = memory.caller.agent();
        let waiting = asker.map(|agent| Notice::RetractionWaits(target.id, agent.name.clone()));
        let Some(event) = authority::retract(&key, target, event.clone()) else {
            return Ok((message, waiting));
        };
        let notice = if event.body.waits {
            waiting
        } else if target.state.is_live() {
            stand_ins.first().map(|old| Notice::NoLongerServed(old.id))
        } else {
            None
        };
        transaction.record(&target.claim, event)?;
        Ok((message, notice))
    })?;
    Ok(Change::new(committed, &checker).with_notices(notice))
}
