//! Retracting and approving.

use std::collections::{BTreeMap, BTreeSet};

use super::lookup::{Address, holds_claim};
use super::write::checked_text;
use super::{Change, Lore, Scope};
use crate::error::{Error, Result};
use crate::index::{Catalog, Tag};
use crate::model::{Cardinality, Claim, Event, Field, Key, KeyId, Kind, Standing, State, Tier, authority};
use crate::store::layout::Item;
use crate::store::refs::Line;
use crate::store::{Message, Transaction};
use crate::text::{count, excerpt};

pub struct Approval {
    pub change: Change,
    /// Keys where several drafts compete, and a person must pick one.
    pub undecided: usize,
}

impl Lore {
    /// Retracts a live claim of the caller's view, or for a person of `agent`'s view.
    pub fn retract(&self, id: &str, reason: Option<&str>, told: bool, agent: Option<&str>) -> Result<Change> {
        let scope = Scope::of_agent(agent);
        let seen = self.agent_lines(&scope)?;
        if self.caller.agent().is_some() && seen != [self.own_line()] {
            self.caller.require_person("retract --agent")?;
        }
        let reason = checked_text(Field::REASON, reason)?;
        let address = self.find_claim(&scope, id)?;
        // What the team has never seen is retracted where it lives, and stays unpublished.
        let line = match seen.first() {
            Some(agent) if !holds_claim(self, &Line::Main, address)? => agent.clone(),
            _ => self.own_line(),
        };
        let tier = self.caller.agent().map(|_| if told { Tier::TOLD } else { Tier::INFERRED });
        let event = Event { reason: reason.clone(), tier, ..self.event(Kind::Retracted)? };

        let checker = self.checker();
        let (committed, notice) = self.transact(&line, &seen, |transaction| {
            let key = transaction.key(address.key)?;
            let target = address.standing(&key)?;
            let id = target.id.short();
            let mut message = Message::about("Retract", [target.claim.as_ref()].into_iter());
            if let Some(reason) = &reason {
                message = message.line(format!("reason: {reason}"));
            }
            // A person may still retract what only a tool or a merge has ended, to keep agents from it.
            let is_settled = self.caller.agent().is_some() || authority::removal_by_person(&key, target).is_some();
            let stand_ins = checker.stand_ins(&key);
let stands_in = self.caller.agent().is_none() && stand_ins.iter().any(|old| old.id == target.id);
if !target.state.is_live() && is_settled && !stands_in {
                return Ok((message, Some(format!("claim {id} is {} already", target.state))));
            }
            let waiting = format!(
                "claim {id} ({}) outranks an agent's word: it stays until a person runs `git lore approve {id}`",
                target.tier
            );
            let Some(event) = authority::remove(&key, target, event.clone()) else {
                return Ok((message, Some(waiting)));
            };
            let orphan = stand_ins.first().filter(|_| target.state.is_live()).map(|old| {
format!("claim {}, which it superseded and which still holds here, is no longer served; write that again to keep it", old.id.short())
});
let notice = event.waits.then_some(waiting).or(orphan);
            transaction.record(&target.claim, event)?;
            Ok((message, notice))
        })?;
        Ok(Change::new(committed, &checker).with_notices(notice))
    }

    /// Approves drafts, or the retractions that wait on claims. The result goes to main.
    pub fn approve(&self, ids: &[&str], agent: Option<&str>) -> Result<Change> {
        self.caller.require_person("approve")?;
        let scope = Scope::of_agent(agent);
        let addresses: BTreeSet<Address> = self.find_claims(&scope, ids)?.into_iter().collect();
        let (committed, notices) = self.transact(&Line::Main, &self.agent_lines(&scope)?, |transaction| {
            let mut approved: Vec<Claim> = Vec::new();
            let mut notices = Vec::new();
            refuse_rival_drafts(transaction, &addresses)?;
            for address in &addresses {
                let key = transaction.key(address.key)?;
                let target = address.standing(&key)?;
                match self.approval_of(&key, target)? {
                    Some(event) => {
                        record_approval(transaction, &key, target, event)?;
                        approved.push(target.claim.as_ref().clone());
                    }
                    None => notices.push(format!("claim {} is {} already", target.id.short(), target.state)),
                }
            }
            Ok((Message::about("Approve", approved.iter()), notices))
        })?;
        Ok(Change::new(committed, &self.checker()).with_notices(notices))
    }

    fn approval_of(&self, key: &Key, target: &Standing) -> Result<Option<Event>> {
        let id = target.id.short();
        match authority::approve(key, target, self.event(Kind::Approved)?) {
            None if target.state == State::Contested => {
                Err(Error::input(format!("claim {id} is contested, not a draft"))
                    .with_hint(format!("choose it with `{}`", super::resolve::command_for(&target.claim, &id))))
            }
            None if !target.state.is_live() => {
                Err(Error::input(format!("claim {id} is {}, so there is nothing to approve", target.state))
                    .with_hint("to bring it back, write it again with `git lore write`"))
            }
            approval => Ok(approval),
        }
    }

    /// Approves every draft that has no rival draft, except proposals, which wait for their pull request.
    pub fn approve_all_drafts(&self, agent: Option<&str>) -> Result<Approval> {
        self.caller.require_person("approve")?;
        let scope = Scope::of_agent(agent);
        let keys = Catalog::open(&self.view(&scope)?)?.keys(Tag::State(State::Draft))?;
        let (committed, mut notices) = self.transact(&Line::Main, &self.agent_lines(&scope)?, |transaction| {
            let mut approved: Vec<Claim> = Vec::new();
            let mut notices = Vec::new();
            for key_id in &keys {
                let key = transaction.key(*key_id)?;
                let drafts: Vec<&Standing> = key
                    .live()
                    .filter(|live| live.state == State::Draft && key.basis(live).all(|event| event.proposal.is_none()))
                    .collect();
                if key.cardinality == Cardinality::One && drafts.len() > 1 {
                    let ids: Vec<String> = drafts.iter().map(|draft| draft.id.short()).collect();
                    let subject = excerpt(&drafts[0].claim.subject, 60);
                    notices.push(format!("{subject} has rival drafts; approve one of {} by its id", ids.join(", ")));
                    continue;
                }
                for draft in drafts {
                    record_approval(
                        transaction,
                        &key,
                        draft,
                        authority::approve_draft(&key, draft, self.event(Kind::Approved)?),
                    )?;
                    approved.push(draft.claim.as_ref().clone());
                }
            }
            Ok((Message::about("Approve", approved.iter()), notices))
        })?;
        let undecided = notices.len();
        if !keys.is_empty() && undecided == 0 && committed.changed.is_empty() {
            notices.push(
                "the drafts are proposals, which wait for their pull request; `approve ID` takes one now".to_owned(),
            );
        }
        if keys.is_empty() {
            let elsewhere = Catalog::open(&self.view(&Scope::everyone())?)?.count(State::Draft)?;
            notices.push(match elsewhere {
                0 => "there are no drafts".to_owned(),
                _ => format!("agents' refs hold {}; add `--agent NAME`, or promote first", count(elsewhere, "draft")),
            });
        }
        Ok(Approval { change: Change::new(committed, &self.checker()).with_notices(notices), undecided })
    }
}

/// Records the approval on main, with the events that it approves if they were on an agent's ref.
pub(super) fn record_approval(
    transaction: &mut Transaction<'_>,
    key: &Key,
    target: &Standing,
    event: Event,
) -> Result<()> {
    transaction.copy(
        target.claim.key(),
        event
            .approves
            .iter()
            .chain(&target.basis)
            .filter(|id| key.log.events.contains_key(id))
            .map(|id| Item::Event(*id)),
    )?;
    transaction.record(&target.claim, event).map(drop)
}

fn refuse_rival_drafts(transaction: &mut Transaction<'_>, addresses: &BTreeSet<Address>) -> Result<()> {
    let mut chosen: BTreeMap<KeyId, Address> = BTreeMap::new();
    for address in addresses {
        let key = transaction.key(address.key)?;
        let target = address.standing(&key)?;
        let competes =
            key.cardinality == Cardinality::One && target.state == State::Draft && target.pending_removals.is_empty();
        if competes && let Some(rival) = chosen.insert(address.key, *address) {
            let message = format!("{} and {} are rival values of one key", rival.claim.short(), address.claim.short());
            return Err(Error::input(message)
                .with_hint("approve one of them, or let the predicate hold many with `git lore ontology set`"));
        }
    }
    Ok(())
}
