//! Approving drafts and waiting retractions.

use std::collections::{BTreeMap, BTreeSet};

use super::personal;
use super::renew::bring_marks;
use crate::error::{Error, Result};
use crate::memory::board::ClosedItems;
use crate::memory::lookup::Address;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::{
    Approved, Cardinality, Claim, Event, EventId, Key, KeyId, Standing, State, authority, policy,
};
use crate::search::index::{Catalog, Tag};
use crate::step::Step;
use crate::store::layout::Item;
use crate::store::refs::MemoryRef;
use crate::store::{Message, Transaction};
use crate::support::text::shell_word;

pub struct Approval {
    pub change: Change,
    /// Keys where several drafts compete, and a person must pick one.
    pub undecided: usize,
}

/// Approves drafts or the retractions that wait on claims, and shares personal notes. The result
/// goes to main.
pub fn approve(memory: &Memory, ids: &[&str], agent: Option<&str>) -> Result<Change> {
    memory.caller.require_person("approve")?;
    if memory.is_personal() {
        return personal::share(memory, ids);
    }
    let scope = Scope::of_agent(agent);
    let Some((own_store, own)) = memory.personal_among(&scope, ids)? else {
        return approve_teams(memory, ids, &scope);
    };
    let others: Vec<&str> = ids.iter().copied().filter(|id| !own.contains(id)).collect();
    let mut change =
        if others.is_empty() { Change::default() } else { approve_teams(memory, &others, &scope)? };
    change.join(personal::share(&own_store, &own)?);
    Ok(change)
}

fn approve_teams(memory: &Memory, ids: &[&str], scope: &Scope) -> Result<Change> {
    let addresses: BTreeSet<Address> = memory.find_claims(scope, ids)?.into_iter().collect();
    let (committed, notices) =
        memory.transact(&MemoryRef::Main, &memory.agent_refs(scope)?, |transaction| {
            let mut approved: Vec<Claim> = Vec::new();
            let mut notices = Vec::new();
            refuse_rival_drafts(transaction, &addresses)?;
            for address in &addresses {
                let key = transaction.key(address.key)?;
                let target = address.standing(&key)?;
                match approval_of(&key, target)? {
                    Some(event) => {
                        record_approval(memory, transaction, &key, target, event)?;
                        approved.push(target.claim.as_ref().clone());
                    }
                    None => notices.push(Notice::AlreadyIn(target.id, target.state)),
                }
            }
            Ok((Message::about("Approve", approved.iter()), notices))
        })?;
    Ok(Change::new(committed, &memory.checker()).with_notices(notices))
}

fn approval_of(key: &Key, target: &Standing) -> Result<Option<Approved>> {
    let id = target.id.short();
    match authority::approve(key, target) {
        None if target.state == State::Contested => {
            Err(Error::input(format!("note {id} is contested, not a draft")).with_hint(format!(
                "choose it with `{}`",
                crate::memory::exchange::rulings::command_for(&target.claim, &id)
            )))
        }
        None if !target.state.is_live() => Err(Error::input(format!(
            "note {id} is {}, so there is nothing to approve",
            target.state
        ))
        .with_steps("to bring it back, write it again with {}", [Step::Write])),
        approval => Ok(approval),
    }
}

/// Approves every draft and unreviewed claim that has no rival draft, except proposals, which wait
/// for their pull request.
pub fn approve_all_drafts(memory: &Memory, agent: Option<&str>) -> Result<Approval> {
    approve_where(memory, &Scope::of_agent(agent), &|_, _| true)
}

/// The same, for those that rest on an observation that `is_chosen`.
pub fn approve_where(
    memory: &Memory,
    scope: &Scope,
    is_chosen: &dyn Fn(&EventId, &Event) -> bool,
) -> Result<Approval> {
    memory.caller.require_person("approve")?;
    let view = memory.view(scope)?;
    let catalog = Catalog::open(&view)?;
    let closed = ClosedItems::of(&view);
    let closed_drafts = closed.drafts(&view, &catalog)?;
    let mut keys =
        &catalog.keys(Tag::State(State::Draft))? | &catalog.keys(Tag::Unreviewed(State::Active))?;
    keys.retain(|key| !closed_drafts.contains_key(key));
    let (committed, mut notices) =
        memory.transact(&MemoryRef::Main, &memory.agent_refs(scope)?, |transaction| {
            let mut approved: Vec<Claim> = Vec::new();
            let mut notices = Vec::new();
            for key_id in &keys {
                let key = transaction.key(*key_id)?;
                let is_wanted =
                    |draft: &Standing| draft.basis.iter().any(|id| is_chosen(id, key.event(id)));
                for draft in drafts_to_approve(&key, &is_wanted, &mut notices) {
                    let approval = authority::approve_draft(&key, draft);
                    record_approval(memory, transaction, &key, draft, approval)?;
                    approved.push(draft.claim.as_ref().clone());
                }
            }
            Ok((Message::about("Approve", approved.iter()), notices))
        })?;
    let undecided =
        notices.iter().filter(|notice| matches!(notice, Notice::RivalDrafts(..))).count();
    if !keys.is_empty() && notices.is_empty() && committed.changed.is_empty() {
        notices.push(Notice::OnlyProposals);
    }
    if keys.is_empty() {
        let everyone = memory.view(&Scope::everyone())?;
        let elsewhere = closed.count_other_drafts(&everyone, &Catalog::open(&everyone)?)?;
        notices.push(match elsewhere {
            0 => Notice::NoDrafts,
            _ => Notice::DraftsOnAgents(elsewhere),
        });
    }
    Ok(Approval {
        change: Change::new(committed, &memory.checker()).with_notices(notices),
        undecided,
    })
}

/// The wanted drafts and unreviewed claims of a key, unless it takes a person's choice.
fn drafts_to_approve<'k>(
    key: &'k Key,
    is_wanted: &dyn Fn(&Standing) -> bool,
    notices: &mut Vec<Notice>,
) -> Vec<&'k Standing> {
    let is_draft = |live: &Standing| live.state == State::Draft;
    let is_open = |live: &&Standing| {
        let is_unreviewed = live.state == State::Active && key.is_unreviewed(live);
        (is_draft(live) || is_unreviewed) && !key.is_only_proposed(live)
    };
    let mut open: Vec<&Standing> = key.live().filter(is_open).collect();
    if !open.iter().any(|live| is_wanted(live)) {
        return Vec::new();
    }
    if policy::is_setting(&open[0].claim) {
        notices.push(Notice::PolicyLeftOut(open[0].id));
        return Vec::new();
    }
    if key.cardinality == Cardinality::One {
        let has_rival = |own: &Standing, among: &[&Standing]| {
            among.iter().any(|other| other.id != own.id && !key.are_apart(own, other))
        };
        // A draft beside an active claim is meant to take its place.
        let drafts = Vec::from_iter(open.iter().copied().filter(|live| is_draft(live)));
        open.retain(|live| is_draft(live) || !has_rival(live, &drafts));
        let rivals = Vec::from_iter(open.iter().copied().filter(|live| has_rival(live, &open)));
        if let Some(first) = rivals.first() {
            let ids = Vec::from_iter(rivals.iter().map(|draft| draft.id));
            open.retain(|live| !ids.contains(&live.id));
            notices.push(Notice::RivalDrafts(first.claim.subject.clone(), ids));
        }
    }
    open.retain(|live| is_wanted(live));
    open
}

/// Records the approval on main, with the events that it approves if they were on an agent's ref.
pub fn record_approval(
    memory: &Memory,
    transaction: &mut Transaction<'_>,
    key: &Key,
    target: &Standing,
    approval: Approved,
) -> Result<()> {
    let events = approval.approves.iter().chain(&target.basis);
    let stored = events.filter(|id| key.log.events.contains_key(id));
    transaction.copy(target.claim.key(), stored.map(|id| Item::Event(*id)))?;
    bring_marks(transaction, key, target)?;
    let sets_policy = policy::is_setting(&target.claim);
    transaction.record(&target.claim, memory.event(Approved { sets_policy, ..approval })?)?;
    Ok(())
}

fn refuse_rival_drafts(
    transaction: &mut Transaction<'_>,
    addresses: &BTreeSet<Address>,
) -> Result<()> {
    let mut chosen: BTreeMap<KeyId, Vec<Standing>> = BTreeMap::new();
    for address in addresses {
        let key = transaction.key(address.key)?;
        let target = address.standing(&key)?;
        let competes = key.cardinality == Cardinality::One
            && target.state == State::Draft
            && target.pending_removals.is_empty();
        if !competes {
            continue;
        }
        let earlier = chosen.entry(address.key).or_default();
        if let Some(rival) = earlier.iter().find(|other| !key.are_apart(target, other)) {
            let message = format!(
                "{} and {} are rival values under one title",
                rival.id.short(),
                address.claim.short()
            );
            let category = shell_word(&target.claim.predicate);
            return Err(Error::input(message).with_steps(
                "approve one of them, or let the category hold many with {}",
                [Step::Run(format!("ontology set {category} many"))],
            ));
        }
        earlier.push(target.clone());
    }
    Ok(())
}
