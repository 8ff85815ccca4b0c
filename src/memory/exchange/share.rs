//! Taking agents' work to main with no person's act, for a team that reviews afterwards.
//!
//! An agent still writes its own ref first. What a kill leaves there is shared by the next sync.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::code::anchors::{Checker, Freshness};
use crate::error::Result;
use crate::git::Commit;
use crate::memory::Memory;
use crate::model::caller::Agent;
use crate::model::policy::{self, Review};
use crate::model::{
    Byline, Claim, ClaimId, Event, EventId, Key, KeyId, Kind, Shared, Standing, State, authority,
    ontology,
};
use crate::store::refs::{self, MemoryRef};
use crate::store::{Message, Transaction, View};

/// An agent's events about one claim that may go to main.
struct Offer {
    key: KeyId,
    claim: Arc<Claim>,
    /// In causal order. Never empty.
    events: Vec<(EventId, Event)>,
    /// The team's agents are not served the claim yet.
    is_new: bool,
}

/// Shares what a commit to the agent's ref changed, and folds those keys again.
pub fn what_changed(
    memory: &Memory,
    agent: &MemoryRef,
    changed: &mut [(Arc<Key>, ClaimId)],
) -> Result<usize> {
    if View::of_main(&memory.git)?.review()? == Review::Before {
        return Ok(0);
    }
    let id_of = |key: &Key| key.log.any_claim().map(Claim::key);
    let keys: BTreeSet<KeyId> = changed.iter().filter_map(|(key, _)| id_of(key)).collect();
    let shared = from_ref(memory, agent, Some(keys))?;
    let view = memory.view(&Default::default())?;
    let mut folded: BTreeMap<KeyId, Arc<Key>> = BTreeMap::new();
    for (key, _) in changed.iter_mut().filter(|_| shared > 0) {
        let Some(id) = id_of(key) else { continue };
        *key = match folded.entry(id) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(slot) => slot.insert(Arc::new(view.key(id)?)).clone(),
        };
    }
    Ok(shared)
}

/// Shares what was written before the policy was set, or before its file was tracked.
pub fn catch_up(memory: &Memory) -> Result<usize> {
    if memory.dry_run || View::of_main(&memory.git)?.review()? == Review::Before {
        return Ok(0);
    }
    let agents = refs::agent_names(&memory.git)?.into_iter().map(MemoryRef::Agent);
    agents.map(|agent| from_ref(memory, &agent, None)).sum()
}

fn from_ref(memory: &Memory, agent: &MemoryRef, keys: Option<BTreeSet<KeyId>>) -> Result<usize> {
    let Some(tip) = agent.tip(&memory.git)? else { return Ok(0) };
    let (main, checker) = (View::of_main(&memory.git)?, memory.checker());
    let view = View::new(&memory.git, main.base.clone(), vec![tip.clone()]);
    let (mut offers, mut successors_that_wait) = (Vec::new(), BTreeSet::new());
    for id in keys.map_or_else(|| view.layer_keys(), Ok)? {
        let (seen, on_main) = (view.key(id)?, main.key(id)?);
        for standing in &seen.standings {
            let renames = standing.pending_removals.iter();
            successors_that_wait.extend(renames.filter_map(|id| seen.event(id).successor()));
            offers.extend(offer(&seen, &on_main, standing, &checker)?);
        }
    }
    // One commit for each session, so that the log says whose work it is.
    let mut sessions: BTreeMap<_, Vec<Offer>> = BTreeMap::new();
    for offer in offers.into_iter().filter(|it| !successors_that_wait.contains(&it.claim.id())) {
        let writer = offer
            .events
            .last()
            .and_then(|(_, it)| it.writer.agent.clone().zip(it.writer.session.clone()));
        sessions.entry(writer).or_default().push(offer);
    }
    let mut shared = 0;
    for (writer, offers) in sessions {
        let is_caller = |it: &&Agent| writer.as_ref().is_some_and(|(_, own)| *own == it.session);
        let earlier = writer.as_ref().map(|(name, session)| Agent::new(name, Some(session), None));
        let writer = memory.caller.agent().filter(is_caller).or(earlier.as_ref());
        let identity = || memory.git.identity();
        let (_, taken) =
            memory.transact_as(writer, &identity, &MemoryRef::Main, &[], |transaction| {
                let mut taken = Vec::new();
                for offer in &offers {
                    taken
                        .extend(take(transaction, &tip, offer, &checker)?.then_some(&*offer.claim));
                }
                Ok((Message::about("Share", taken.iter().copied()), taken.len()))
            })?;
        shared += taken;
    }
    Ok(shared)
}

fn offer(
    seen: &Key,
    on_main: &Key,
    standing: &Standing,
    checker: &Checker<'_>,
) -> Result<Option<Offer>> {
    let claim = &standing.claim;
    let is_for_people = policy::is_setting(claim)
        || ontology::described_predicate(claim).is_some()
        || claim.subject.starts_with(ontology::WORK_PREFIX)
        || !standing.state.is_accepted() && !seen.absorbed(standing).is_empty();
    let mut events: Vec<(EventId, &Event)> = seen
        .events_about(Some(standing.id))
        .filter(|(id, event)| {
            event.is_by_agent()
                && !on_main.log.events.contains_key(id)
                && seen.undone_by(id).is_none()
        })
        .collect();
    if is_for_people || events.is_empty() {
        return Ok(None);
    }
    let known = on_main.standing(standing.id);
    let is_open = known.is_some_and(|known| on_main.is_unreviewed(known));
    let is_accepted = known.is_some_and(|known| known.state.is_accepted());
    let is_new = !is_open
        && !is_accepted
        && standing.state.is_live()
        && standing.pending_removals.is_empty()
        && known.is_none_or(|known| authority::removal_by_person(on_main, known).is_none())
        && cites_tracked_code(seen, standing, checker)?;
    events.retain(|(_, event)| match event.kind() {
        Kind::Retracted | Kind::Superseded => is_open && !event.waits(),
        _ if is_new || is_open => true,
        Kind::Observed => {
            is_accepted && !event.waits() && event.evidence().iter().any(|it| it.is_span())
        }
        Kind::Renewed | Kind::Cued => is_accepted,
        _ => false,
    });
    let events: Vec<_> = events.into_iter().map(|(id, event)| (id, event.clone())).collect();
    Ok((!events.is_empty()).then(|| Offer {
        key: claim.key(),
        claim: claim.clone(),
        events,
        is_new,
    }))
}

fn cites_tracked_code(key: &Key, standing: &Standing, checker: &Checker<'_>) -> Result<bool> {
    for anchor in key.basis(standing).flat_map(|event| event.evidence()).filter(|it| it.is_span()) {
        if checker.code().is_tracked(&anchor.path)? {
            return Ok(checker.judge(key, standing).freshness == Freshness::Fresh);
        }
    }
    Ok(false)
}

/// Returns whether main took the offer. It is judged under the lock, on main as it is now.
fn take(
    transaction: &mut Transaction<'_>,
    tip: &Commit,
    offer: &Offer,
    checker: &Checker<'_>,
) -> Result<bool> {
    let (before, id) = (transaction.key(offer.key)?, offer.claim.id());
    let mut log = before.log.clone();
    log.claims.insert(id, offer.claim.clone());
    log.events.extend(offer.events.iter().map(|(id, event)| (*id, Arc::new(event.clone()))));
    let after = Key::fold(log, transaction.cardinality(&offer.claim.predicate)?);
    let is_news = after.log.events.len() > before.log.events.len();
    if !is_news
        || transaction.is_purged(&offer.claim)?
        || needs_person(&before, &after, offer, checker)
    {
        return Ok(false);
    }
    let ids: Vec<EventId> = offer.events.iter().map(|(id, _)| *id).collect();
    transaction.take(offer.key, tip, &ids)?;
    if let Some((last, source)) = offer.events.last().filter(|_| offer.is_new) {
        // It has no session, so that the mark stays for as long as any session's observation does.
        let writer = Byline {
            author: source.writer.author.clone(),
            time: source.writer.time.clone(),
            ..Byline::of_tool()
        };
        let mark = Event { parents: vec![*last], ..Event::new(writer, Shared {}) };
        transaction.record_as_is(&offer.claim, mark)?;
    }
    Ok(true)
}

fn needs_person(before: &Key, after: &Key, offer: &Offer, checker: &Checker<'_>) -> bool {
    let touches_persons = before.live().any(|was| {
        let now = after.standing(was.id).map(|now| now.state);
        now != Some(was.state) && (before.is_persons(was) || now == Some(State::Contested))
    });
    // A draft may stand beside what it corrects, if that is stale and no person's.
    let is_disputed = |own: &Standing| {
        after.rivals(own).any(|rival| {
            own.state != State::Draft
                || !rival.state.is_accepted()
                || after.is_persons(rival)
                || !checker.is_stale(after, rival)
        })
    };
    let own = after.standing(offer.claim.id());
    touches_persons
        || offer.is_new && own.is_none_or(|own| !own.state.is_live() || is_disputed(own))
}
