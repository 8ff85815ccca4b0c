//! The authority ladder: what a write, a retraction or an approval may override.
//!
//! Each function completes an event from what its writer sees of the key.

use std::collections::BTreeSet;

use super::{
    Anchor, Approved, Cardinality, ClaimId, Decided, Event, EventId, Key, Observed, Retracted,
    Rung, Standing, State, Superseded, Tier, package, policy,
};

/// The reason with which the tool ends a proposal whose entry a squash merge has left behind.
pub const MERGED_WITHOUT: &str = "its pull request was merged without it";

const GONE_TO_NAME: usize = 8;
/// Looking further back would make a batch on one key cost by the square.
const SUPPORTS_TO_READ: usize = 500;

pub enum Admission {
    Record(Box<Event<Observed>>),
    /// Memory says all of this already.
    Known,
    /// A person removed the claim with this event, and the writer is not a person.
    Barred(EventId),
}

/// Places an observation, which has its tier, evidence and writer filled in.
/// It competes with `rivals`, and leaves the key's other live values alone.
pub fn observe(
    key: &Key,
    claim: ClaimId,
    mut event: Event<Observed>,
    rivals: &[&Standing],
    is_stale: &dyn Fn(&Standing) -> bool,
) -> Admission {
    let own = key.standing(claim);
    let by_person = event.is_by_person();
    if !by_person && let Some(removal) = bar(key, claim) {
        return Admission::Barred(removal);
    }
    let unmet = unmet_rejections(key, claim);

    let tier = event.body.tier.unwrap_or(Tier::INFERRED);
    let beats = |rival: &Standing| {
        by_person || tier.is_at_least(rival.tier) || tier.starts_active() && is_stale(rival)
    };
    // Among personal notes, the later word replaces the earlier.
    if !event.body.personal {
        event.body.waits |= !tier.starts_active() || !rivals.iter().all(|rival| beats(rival));
    }
    let waits = event.body.waits;

    // A draft displaces only other drafts, and none that is stronger.
    let is_displaced =
        |rival: &Standing| !waits || rival.state == State::Draft && tier.is_at_least(rival.tier);
    let displaced: Vec<ClaimId> =
        rivals.iter().filter(|rival| is_displaced(rival)).map(|rival| rival.id).collect();
    let dismissed = match own {
        Some(own) if by_person => &own.pending_removals[..],
        _ => &[],
    };
    if displaced.is_empty()
        && dismissed.is_empty()
        && own.is_some_and(|own| adds_nothing(key, own, &event.body))
    {
        return Admission::Known;
    }

    let is_weaker = |support: &Event| {
        !support.activates() && support.tier().is_some_and(|theirs| tier.is_at_least(theirs))
    };
    let ended = displaced.iter().flat_map(|rival| supports_in_package(key, *rival, &event.body));
    let ended = ended.filter(|id| !waits || !key.event(id).activates());
    let gone = lately_gone(key, claim, &event.body, |support| !waits || is_weaker(support));
    let lifted = own.iter().flat_map(|own| &own.retractions).chain(dismissed).chain(&unmet);
    event.body.overrides = ended.chain(gone).chain(lifted.copied()).collect();
    Admission::Record(Box::new(event))
}

/// Places a retraction. `None` if a removal is asked for already.
pub fn retract(
    key: &Key,
    target: &Standing,
    mut event: Event<Retracted>,
) -> Option<Event<Retracted>> {
    event.body.waits |= is_outranked(key, &event, event.body.tier, target);
    event.body.overrides = ended_by_removal(key, target, event.body.waits)?;
    Some(event)
}

/// Places a supersession by a claim of another key. `None` if a removal is asked for already.
pub fn supersede(
    key: &Key,
    target: &Standing,
    mut event: Event<Superseded>,
) -> Option<Event<Superseded>> {
    event.body.waits |= is_outranked(key, &event, event.body.tier, target);
    event.body.overrides = ended_by_removal(key, target, event.body.waits)?;
    Some(event)
}

fn is_outranked<B>(key: &Key, removal: &Event<B>, tier: Option<Tier>, target: &Standing) -> bool {
    removal.is_by_agent()
        && !key.is_personal(target)
        && !tier.unwrap_or(Tier::INFERRED).is_at_least(target.tier)
}

fn ended_by_removal(key: &Key, target: &Standing, waits: bool) -> Option<Vec<EventId>> {
    if !waits {
        Some(key.supports_of(target.id))
    } else if target.pending_removals.is_empty() {
        Some(Vec::new())
    } else {
        None
    }
}

/// The approval of what waits on a claim: its removal if one was asked for, else the draft itself.
pub fn approve(key: &Key, target: &Standing) -> Option<Approved> {
    if !target.pending_removals.is_empty() {
        return Some(Approved {
            approves: target.pending_removals.clone(),
            overrides: key.supports_of(target.id),
            sets_policy: false,
        });
    }
    if target.state == State::Draft || is_open_to_approval(key, target) {
        return Some(approve_draft(key, target));
    }
    None
}

/// Whether an active claim still gains from a person's word.
fn is_open_to_approval(key: &Key, target: &Standing) -> bool {
    let is_idle_policy = || {
        policy::is_setting(&target.claim)
            && !target.supports.iter().any(|id| key.event(id).sets_policy())
    };
    target.state == State::Active && (key.is_unreviewed(target) || is_idle_policy())
}

pub fn approve_draft(key: &Key, draft: &Standing) -> Approved {
    let replaced = key.latest(draft, |observed| observed.replaces);
    let kept = key.kept_beside(draft);
    let mut overrides = match (key.cardinality, replaced) {
        // A claim that is active already has displaced what it was meant to.
        _ if draft.state == State::Active => Vec::new(),
        (Cardinality::One, _) => supports_where(key, |other| {
            other != draft.id && !kept.contains(&other) && !is_apart(key, other, draft)
        }),
        (Cardinality::Many, Some(old)) if old != draft.id => key.supports_of(old),
        (Cardinality::Many, _) => Vec::new(),
    };
    overrides.extend(&draft.pending_removals);
    Approved { approves: draft.supports.clone(), overrides, sets_policy: false }
}

/// A person's choice among the values of a key: one decision for each value that is kept.
pub fn resolve(key: &Key, kept: &[&Standing], reason: Option<&str>) -> Vec<Decided> {
    let overrides = supports_where(key, |claim| {
        kept.iter().all(|winner| winner.id != claim)
            && (kept.is_empty() || !kept.iter().all(|winner| is_apart(key, claim, winner)))
    });
    let decision = |winner: &&Standing| Decided {
        rung: Some(Rung::Resolve),
        reason: reason.map(str::to_owned),
        winners: if winner.supports.is_empty() {
            winner.basis.clone()
        } else {
            winner.supports.clone()
        },
        beside: kept.iter().map(|other| other.id).filter(|other| *other != winner.id).collect(),
        overrides: overrides.iter().chain(&winner.retractions).copied().collect(),
    };
    kept.iter().map(decision).collect()
}

/// The event that keeps all but a person from writing the claim.
pub fn bar(key: &Key, claim: ClaimId) -> Option<EventId> {
    let Some(own) = key.standing(claim) else {
        return unmet_rejections(key, claim).first().copied();
    };
    // A reviewer's deletion that a squash has hidden is in no person's name, and bars all the same.
    let is_left_behind = |id: &&EventId| {
        let ending = key.event(id);
        ending.is_by_tool() && ending.reason() == Some(MERGED_WITHOUT)
    };
    let mut endings = own.retractions.iter().chain(&own.ended_by);
    removal_by_person(key, own).or_else(|| endings.find(is_left_behind).copied())
}

/// A teammate's rejection comes without the note.
fn unmet_rejections(key: &Key, claim: ClaimId) -> Vec<EventId> {
    if key.standing(claim).is_some() {
        return Vec::new();
    }
    let is_about_it =
        |(id, other): &(EventId, &Event)| other.claim == Some(claim) && key.is_in_force(id);
    key.rejections().filter(is_about_it).map(|(id, _)| id).collect()
}

/// The event by which a person retracted, superseded or reverted the claim.
pub fn removal_by_person(key: &Key, standing: &Standing) -> Option<EventId> {
    for id in standing.retractions.iter().chain(&standing.ended_by) {
        let ending = key.event(id);
        // A merge that accepted another agent's text has passed no judgement on this one.
        if ending.is_by_person() && !(key.is_support(ending) && key.is_acceptance_by_merge(ending))
        {
            return Some(*id);
        }
        // To approve another value is not to remove this one.
        if let Some(approval) = key.approved_by(id)
            && !key.is_support(ending)
        {
            return Some(approval);
        }
    }
    None
}

/// The persons' claims that were accepted, and that an agent's or a tool's claim has now ended.
pub fn replaced_persons<'a>(
    before: &'a Key,
    after: &'a Key,
    claim: ClaimId,
) -> impl Iterator<Item = &'a Standing> {
    let is_ended_by_claim = move |old: &&Standing| {
        let Some(end) = after.standing(old.id).and_then(|now| now.ended_by) else { return false };
        let end = after.event(&end);
        // A merge's decision is about no claim, and names its winner by an event.
        let backed = end.backed().first().and_then(|id| after.log.events.get(id));
        let winner = end.claim.or(backed.and_then(|backed| backed.claim));
        !end.is_by_person() && winner == Some(claim)
    };
    let is_newcomer =
        after.standing(claim).is_some_and(|new| new.state.is_live() && !after.is_persons(new));
    let accepted = before.live().filter(move |old| is_newcomer && old.state.is_accepted());
    accepted.filter(|old| before.is_persons(old)).filter(is_ended_by_claim)
}

/// The live values that a new one competes with.
pub fn rivals(key: &Key, claim: ClaimId, replaces: Option<ClaimId>) -> Vec<&Standing> {
    let mut rivals: Vec<&Standing> = match key.cardinality {
        Cardinality::One => key.live().collect(),
        Cardinality::Many => replaces.and_then(|old| key.standing(old)).into_iter().collect(),
    };
    rivals.retain(|other| other.id != claim && other.state.is_live());
    rivals
}

/// A new value also names values that are gone already, so that undoing their end cannot bring them
/// back. To name them all would take room by the square. So it names the latest, and the latest
/// from before the last session and the last moment, since a revert takes back a whole one of those.
fn lately_gone(
    key: &Key,
    claim: ClaimId,
    new: &Observed,
    may_end: impl Fn(&Event) -> bool,
) -> BTreeSet<EventId> {
    let mut named = BTreeSet::new();
    if key.cardinality == Cardinality::Many {
        return named;
    }
    let mut supports = key.events().rev().filter(|(_, event)| key.is_support(event)).peekable();
    let Some(&(_, last)) = supports.peek() else { return named };
    let is_gone = |other: ClaimId| {
        other != claim
            && key.standing(other).is_none_or(|old| !old.state.is_live() && !key.is_apart(old, new))
    };
    let mut room_for_latest = GONE_TO_NAME;
    let mut room_for_other_sessions = GONE_TO_NAME;
    let mut room_for_other_moments = GONE_TO_NAME;
    for (id, event) in supports.take(SUPPORTS_TO_READ) {
        let is_other_session = event.writer.session != last.writer.session;
        let is_other_moment = event.writer.time != last.writer.time;
        let has_room = room_for_latest > 0
            || is_other_session && room_for_other_sessions > 0
            || is_other_moment && room_for_other_moments > 0;
        if has_room && event.claim.is_some_and(is_gone) && may_end(event) {
            named.insert(id);
            room_for_latest = room_for_latest.saturating_sub(1);
            if is_other_session {
                room_for_other_sessions = room_for_other_sessions.saturating_sub(1);
            }
            if is_other_moment {
                room_for_other_moments = room_for_other_moments.saturating_sub(1);
            }
        }
    }
    named
}

fn is_apart(key: &Key, claim: ClaimId, other: &Standing) -> bool {
    key.standing(claim).is_some_and(|standing| key.are_apart(standing, other))
}

/// One text may have been written about several packages. It then ends only for the new value's.
fn supports_in_package(key: &Key, rival: ClaimId, new: &Observed) -> Vec<EventId> {
    let mut supports = key.supports_of(rival);
    let Some(package) = &new.package else { return supports };
    let package_of = |id: &EventId| key.event(id).observed()?.package.as_ref();
    let is_revision = new.replaces == Some(rival);
    if !is_revision && supports.iter().any(|id| package_of(id) == Some(package)) {
        supports.retain(|id| package_of(id).is_none_or(|own| own == package));
    }
    supports
}

fn supports_where(key: &Key, wanted: impl Fn(ClaimId) -> bool) -> Vec<EventId> {
    key.events()
        .filter(|(_, event)| key.is_support(event) && event.claim.is_some_and(&wanted))
        .map(|(id, _)| id)
        .collect()
}

/// Whether the observation would leave a live claim as it is.
/// Reading memory back in must not grow it.
fn adds_nothing(key: &Key, own: &Standing, event: &Observed) -> bool {
    if !own.state.is_live() || own.state == State::Draft && !event.waits {
        return false;
    }
    if own.state.is_accepted() && event.waits {
        return true;
    }
    let is_known = |field: fn(&Observed) -> Option<&String>| {
        field(event).is_none() || field(event) == key.latest(own, field)
    };
    let is_further_package = |package: &str| {
        let whereabouts = key.whereabouts(own);
        let known = whereabouts.packages();
        package != package::TOP && !known.is_empty() && !known.contains(&package)
    };
    own.tier.is_at_least(event.tier.unwrap_or(Tier::INFERRED))
        && !event.package.as_deref().is_some_and(is_further_package)
        && (event.evidence.is_empty()
            || key.basis(own).any(|earlier| Anchor::are_same(earlier.evidence(), &event.evidence)))
        && (event.scale.is_none() || event.scale == key.latest(own, |earlier| earlier.scale))
        && (event.scope.is_empty() || Some(&event.scope[..]) == key.scope(own))
        && is_known(|event| event.test.as_ref())
        && is_known(|event| event.falsifier.as_ref())
        && is_known(|event| event.on.as_ref())
        && is_known(|event| event.valid_from.as_ref())
        && is_known(|event| event.until.as_ref())
}
