//! Retracting drafts that nobody approved in time.

use jiff::{SignedDuration, Timestamp};

use crate::code::anchors::Checker;
use crate::error::Result;
use crate::memory::board::ClosedItems;
use crate::memory::lookup::{Address, holds_claim};
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::policy::Review;
use crate::model::{Actor, Claim, Event, Key, Retracted, Standing, State, authority};
use crate::search::index::{Catalog, Tag};
use crate::store::refs::{self, MemoryRef};
use crate::store::{Message, View};
use crate::support::text::count;

pub const DEFAULT_TTL_DAYS: u32 = 30;

/// A person sweeps main and every agent's ref; an agent sweeps its own.
pub fn gc(memory: &Memory, ttl_days: u32) -> Result<Change> {
    let cutoff = cutoff(memory, ttl_days);
    let reason =
        Some(format!("a draft that nobody approved within {}", count(ttl_days as usize, "day")));
    let refnames = if memory.caller.agent().is_some() {
        vec![memory.own_ref()]
    } else {
        refs::all_refs(&memory.git)?
    };
    let keys = Catalog::open(&memory.view(&Scope::everyone())?)?.keys(Tag::State(State::Draft))?;
    let checker = memory.checker();
    let mut change = Change::default();
    for refname in &refnames {
        let (committed, ()) = memory.transact(refname, &[], |transaction| {
            let mut swept: Vec<Claim> = Vec::new();
            let closed = ClosedItems::of(&transaction.view);
            let layer_keys = transaction.view.layer_keys()?;
            for key_id in if *refname == MemoryRef::Main { &keys } else { &layer_keys } {
                let key = transaction.key(*key_id)?;
                if closed.has_note(&key)? {
                    continue;
                }
                for draft in key.live().filter(|live| is_due(&key, live, cutoff, &checker)) {
                    // What main has is swept there.
                    let address = Address { key: *key_id, claim: draft.id };
                    if *refname != MemoryRef::Main
                        && holds_claim(memory, &MemoryRef::Main, address)?
                    {
                        continue;
                    }
                    let mut retraction = memory
                        .event(Retracted { reason: reason.clone(), ..Retracted::default() })?;
                    retraction.writer.by = Some(Actor::Tool);
                    if let Some(event) = authority::retract(&key, draft, retraction) {
                        transaction.record(&draft.claim, event)?;
                        swept.push(draft.claim.as_ref().clone());
                    }
                }
            }
            Ok((Message::about("Expire", swept.iter()), ()))
        })?;
        change.add(committed, &checker);
    }
    if memory.caller.agent().is_none() {
        let removed = remove_idle_refs(memory, cutoff)?;
        if removed > 0 {
            change.notices.push(Notice::IdleRefsRemoved(removed));
        }
    }
    Ok(change)
}

#[derive(Default)]
pub struct Expiring {
    pub drafts: usize,
    /// Those of the drafts that wait for their pull request.
    pub proposals: usize,
}

/// How many claims of the view, and of the agents' refs that the caller sweeps, `gc` would retract.
pub fn count_expiring(
    memory: &Memory,
    view: &View<'_>,
    catalog: &Catalog,
    checker: &Checker<'_>,
) -> Result<Expiring> {
    let view = match memory.caller.agent() {
        None => &memory.view(&Scope::everyone())?,
        Some(_) => view,
    };
    let cutoff = cutoff(memory, DEFAULT_TTL_DAYS);
    let closed = ClosedItems::of(view);
    let mut expiring = Expiring::default();
    for id in &catalog.keys(Tag::State(State::Draft))? | &view.layer_keys()? {
        let key = view.key(id)?;
        let due = Vec::from_iter(key.live().filter(|live| is_due(&key, live, cutoff, checker)));
        if !due.is_empty() && !closed.has_note(&key)? {
            expiring.drafts += due.len();
            expiring.proposals += due.iter().filter(|draft| key.is_proposal(draft)).count();
        }
    }
    Ok(expiring)
}

fn cutoff(memory: &Memory, ttl_days: u32) -> Timestamp {
    let ttl = SignedDuration::from_hours(i64::from(ttl_days) * 24);
    memory.now.checked_sub(ttl).unwrap_or(Timestamp::MIN)
}

fn is_due(key: &Key, live: &Standing, cutoff: Timestamp, checker: &Checker<'_>) -> bool {
    let is_kept = || {
        key.is_unreviewed(live)
            && checker.review() == Review::After
            && live.trust >= 0.0
            && !checker.is_stale(key, live)
    };
    live.state == State::Draft && is_older(key, live, cutoff) && !is_kept()
}

fn remove_idle_refs(memory: &Memory, cutoff: Timestamp) -> Result<usize> {
    if memory.dry_run {
        return Ok(0);
    }
    let Some(main) = MemoryRef::Main.tip(&memory.git)? else { return Ok(0) };
    // However short the drafts' time, a ref stays for the default time.
    let cutoff = cutoff.min(self::cutoff(memory, DEFAULT_TTL_DAYS));
    let view = View::new(&memory.git, Some(main.clone()), Vec::new());
    let writer = memory.git.writer()?;
    let mut removed = 0;
    for refname in refs::agent_names(&memory.git)?.into_iter().map(MemoryRef::Agent) {
        if let Some(tip) = refname.tip(&memory.git)?.filter(|tip| tip.committer.time < cutoff)
            && view.has_merged(&tip)?
            && memory.git.is_ancestor(tip.id, main.id)?
        {
            removed += usize::from(writer.delete_ref(&refname.ref_name(), tip.id)?);
        }
    }
    Ok(removed)
}

/// A draft whose time cannot be read is not shown to be old, and stays.
fn is_older(key: &Key, draft: &Standing, cutoff: Timestamp) -> bool {
    let is_old = |event: &Event| {
        let Some(time) = &event.writer.time else { return false };
        time.parse::<Timestamp>().is_ok_and(|time| time <= cutoff)
    };
    key.basis(draft).all(is_old) && key.renewals(draft).all(|(_, event)| is_old(event))
}
