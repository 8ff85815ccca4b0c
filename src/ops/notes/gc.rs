//! Retracting drafts that nobody approved in time.

use jiff::{SignedDuration, Timestamp};

use crate::code::anchors::{Checker, Freshness};
use crate::error::Result;
use crate::memory::lookup::{Address, holds_claim};
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::policy::Review;
use crate::model::{
    Actor, Cardinality, Claim, Event, EventId, Key, Kind, Standing, State, authority,
};
use crate::search::index::{Catalog, Tag};
use crate::store::refs::{self, MemoryRef};
use crate::store::{Message, View};
use crate::support::text::count;

pub const DEFAULT_TTL_DAYS: u32 = 30;
/// Release 0.1.0 gives the same one.
const REASON: &str = "a draft that nobody approved within";

/// A person sweeps main and every agent's ref; an agent sweeps its own.
pub fn gc(memory: &Memory, ttl_days: u32) -> Result<Change> {
    let cutoff = cutoff(memory, ttl_days);
    let reason = Some(format!("{REASON} {}", count(ttl_days as usize, "day")));
    let refnames = if memory.caller.agent().is_some() {
        vec![memory.own_ref()]
    } else {
        refs::all_refs(&memory.git)?
    };
    let keys = Catalog::open(&memory.view(&Scope::everyone())?)?.keys(Tag::State(State::Draft))?;
    let checker = memory.checker();
    let mut change =
        if memory.caller.agent().is_none() { restore(memory)? } else { Change::default() };
    for refname in &refnames {
        let (committed, ()) = memory.transact(refname, &[], |transaction| {
            let mut swept: Vec<Claim> = Vec::new();
            let layer_keys = transaction.view.layer_keys()?;
            for key_id in if *refname == MemoryRef::Main { &keys } else { &layer_keys } {
                let key = transaction.key(*key_id)?;
                for draft in key.live().filter(|live| is_due(&key, live, cutoff, &checker)) {
                    if *refname != MemoryRef::Main
                        && holds_claim(
                            memory,
                            &MemoryRef::Main,
                            Address { key: *key_id, claim: draft.id },
                        )?
                    {
                        continue;
                    }
                    let retraction = Event {
                        by: Some(Actor::Tool),
                        reason: reason.clone(),
                        ..memory.event(Kind::Retracted)?
                    };
                    if let Some(event) = authority::remove(&key, draft, retraction) {
                        transaction.record(&draft.claim, event)?;
                        swept.push(draft.claim.as_ref().clone());
                    }
                }
            }
            Ok((Message::about("Expire", swept.iter()), ()))
        })?;
        change.add(committed, &checker);
    }
    let removed =
        if memory.caller.agent().is_none() { remove_idle_refs(memory, cutoff)? } else { 0 };
    Ok(change.with_notices((removed > 0).then_some(Notice::IdleRefsRemoved(removed))))
}

/// How many claims of the view, and of the agents' refs that the caller sweeps, `gc` would retract.
pub fn count_expiring(
    memory: &Memory,
    view: &View<'_>,
    catalog: &Catalog,
    checker: &Checker<'_>,
) -> Result<usize> {
    let everyone =
        memory.caller.agent().is_none().then(|| memory.view(&Scope::everyone())).transpose()?;
    let (view, cutoff) = (everyone.as_ref().unwrap_or(view), cutoff(memory, DEFAULT_TTL_DAYS));
    let mut expiring = 0;
    for id in &catalog.keys(Tag::State(State::Draft))? | &view.layer_keys()? {
        let key = view.key(id)?;
        expiring += key.live().filter(|live| is_due(&key, live, cutoff, checker)).count();
    }
    Ok(expiring)
}

/// Undoes the expiry of unreviewed drafts that still hold, which release 0.1.0 knows nothing of.
/// Every clone writes the same event, and does so only once, so a person's revert of it stands.
pub fn restore(memory: &Memory) -> Result<Change> {
    let (main, checker) = (View::of_main(&memory.git)?, memory.checker());
    let is_wanted = main.review()? == Review::After;
    let keys =
        if is_wanted { Catalog::open(&main)?.keys(Tag::Expired)? } else { Default::default() };
    if keys.is_empty() {
        return Ok(Change::default());
    }
    let (committed, ()) = memory.mirror(|transaction| {
        let mut restored = Vec::new();
        for id in &keys {
            let key = transaction.key(*id)?;
            let is_expiry = |id: &EventId| {
                let Event { by, reason, .. } = key.event(id);
                *by == Some(Actor::Tool) && reason.as_ref().is_some_and(|it| it.starts_with(REASON))
            };
            let is_wrongly_expired = |it: &&Standing| {
                !it.retractions.is_empty()
                    && it.retractions.iter().all(is_expiry)
                    && key.was_shared(it)
                    && key.rivals(it).next().is_none()
                    && it.trust >= 0.0
                    && checker.judge(&key, it).freshness == Freshness::Fresh
            };
            let most = if key.cardinality == Cardinality::One { 1 } else { usize::MAX };
            for draft in key.standings.iter().filter(is_wrongly_expired).take(most) {
                let undoing = Event {
                    kind: Kind::Undone,
                    by: Some(Actor::Tool),
                    reason: Some("the team reviews afterwards, and this draft still holds".into()),
                    overrides: draft.retractions.clone(),
                    ..Event::default()
                };
                transaction.add_event(*id, undoing)?;
                restored.push(draft.claim.as_ref().clone());
            }
        }
        Ok((Message::about("Restore", restored.iter()), ()))
    })?;
    let restored = committed.changed.len();
    Ok(Change::new(committed, &checker)
        .with_notices((restored > 0).then_some(Notice::Restored(restored))))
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
    let Some(main) = MemoryRef::Main.tip(&memory.git)?.filter(|_| !memory.dry_run) else {
        return Ok(0);
    };
    // However short the drafts' time, a ref stays for the default time.
    let cutoff =
        cutoff.min(memory.now - SignedDuration::from_hours(i64::from(DEFAULT_TTL_DAYS) * 24));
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
    key.basis(draft).chain(key.renewals(draft).map(|(_, event)| event)).all(|event| {
        event
            .time
            .as_deref()
            .and_then(|time| time.parse::<Timestamp>().ok())
            .is_some_and(|time| time <= cutoff)
    })
}
