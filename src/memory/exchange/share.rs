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
    Anchor, Byline, Claim, ClaimId, Event, EventId, Key, KeyId, Kind, Shared, Standing, State,
    authority, ontology,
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

/// An agent's name and one of its sessions.
type AgentSession = (String, String);

impl Offer {
    /// Who wrote its last event.
    fn session(&self) -> Option<AgentSession> {
        let (_, last) = self.events.last()?;
        last.writer.agent.clone().zip(last.writer.session.clone())
    }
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
    if shared == 0 {
        return Ok(0);
    }
    let mut folded: BTreeMap<KeyId, Arc<Key>> = BTreeMap::new();
    for (key, _) in changed {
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
    let mut shared = 0;
    for name in refs::agent_names(&memory.git)? {
        shared += from_ref(memory, &MemoryRef::Agent(name), None)?;
    }
    Ok(shared)
}

/// Shares the keys, or else all that the ref adds to main. Returns how many claims main took.
fn from_ref(memory: &Memory, agent: &MemoryRef, keys: Option<BTreeSet<KeyId>>) -> Result<usize> {
    let Some(tip) = agent.tip(&memory.git)? else { return Ok(0) };
    let main = View::of_main(&memory.git)?;
    let checker = memory.checker();
    let view = View::new(&memory.git, main.base.clone(), vec![tip.clone()]);
    let keys = match keys {
        Some(keys) => keys,
        None => view.layer_keys()?,
    };
    // One commit for each session, so that the log says whose work it is.
    let mut sessions: BTreeMap<_, Vec<Offer>> = BTreeMap::new();
    for offer in offers(&view, &main, keys, &checker)? {
        sessions.entry(offer.session()).or_default().push(offer);
    }
    let mut shared = 0;
    for (session, offers) in sessions {
        let writer = session.map(|session| writer_of(memory, &session));
        let identity = || memory.git.identity();
        let take_all = |transaction: &mut Transaction<'_>| {
            let mut taken = Vec::new();
            for offer in &offers {
                if take(transaction, &tip, offer, &checker)? {
                    taken.push(&*offer.claim);
                }
            }
            Ok((Message::about("Share", taken.iter().copied()), taken.len()))
        };
        let (_, taken) =
            memory.transact_as(writer.as_ref(), &identity, &MemoryRef::Main, &[], take_all)?;
        shared += taken;
    }
    Ok(shared)
}

/// The client is known only of the caller's own session.
fn writer_of(memory: &Memory, (name, session): &AgentSession) -> Agent {
    match memory.caller.agent() {
        Some(caller) if caller.session == *session => caller.clone(),
        _ => Agent::new(name, Some(session), None),
    }
}

fn offers(
    view: &View<'_>,
    main: &View<'_>,
    keys: BTreeSet<KeyId>,
    checker: &Checker<'_>,
) -> Result<Vec<Offer>> {
    let mut offers = Vec::new();
    // While a rename waits for a person, so does the claim under the new name.
    let mut successors_that_wait = BTreeSet::new();
    for id in keys {
        let seen = view.key(id)?;
        let on_main = main.key(id)?;
        for standing in &seen.standings {
            let renames = standing.pending_removals.iter();
            successors_that_wait.extend(renames.filter_map(|id| seen.event(id).successor()));
            offers.extend(offer(&seen, &on_main, standing, checker)?);
        }
    }
    offers.retain(|offer| !successors_that_wait.contains(&offer.claim.id()));
    Ok(offers)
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
        && known.is_none_or(|known| authority::bar(on_main, known.id).is_none())
        && cites_tracked_code(seen, standing, checker)?;
    events.retain(|(_, event)| match event.kind() {
        Kind::Retracted | Kind::Superseded => is_open && !event.waits(),
        _ if is_new || is_open => true,
        Kind::Observed => {
            is_accepted && !event.waits() && event.evidence().iter().any(Anchor::is_span)
        }
        Kind::Renewed | Kind::Cued => is_accepted,
        _ => false,
    });
    if events.is_empty() {
        return Ok(None);
    }
    let events = events.into_iter().map(|(id, event)| (id, event.clone())).collect();
    Ok(Some(Offer { key: claim.key(), claim: claim.clone(), events, is_new }))
}

fn cites_tracked_code(key: &Key, standing: &Standing, checker: &Checker<'_>) -> Result<bool> {
    for anchor in key.basis(standing).flat_map(Event::evidence) {
        if anchor.is_span() && checker.code().is_tracked(&anchor.path)? {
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
    let before = transaction.key(offer.key)?;
    let mut log = before.log.clone();
    log.claims.insert(offer.claim.id(), offer.claim.clone());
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
    if offer.is_new
        && let Some((last, source)) = offer.events.last()
    {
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
