//! The fold: from a key's events to the state of each of its claims.

use std::sync::Arc;

use super::effects::Effects;
use super::key::{EventsByClaim, Traits};
use super::{
    Body, Cardinality, Claim, ClaimId, Event, EventId, Key, KeyLog, Kind, Rung, Standing, State,
    Tier, trust,
};

/// What has become of a claim.
struct Fate {
    state: State,
    ended_by: Option<EventId>,
    pending_removals: Vec<EventId>,
    /// The supports that give the claim its tier and its evidence.
    weighed: Vec<EventId>,
}

impl Key {
    pub fn fold(log: KeyLog, cardinality: Cardinality) -> Self {
        let effects = Effects::of(&log, cardinality);
        let mut traits = Traits::default();
        for event in log.events.values() {
            traits = traits.with(event);
        }
        let mut key =
            Self { log, cardinality, standings: Vec::new(), effects, traits, by_claim: None };
        let mut by_claim = EventsByClaim::new();
        for (id, event) in key.events() {
            by_claim.entry(event.claim).or_default().push(id);
        }
        key.standings = by_claim
            .iter()
            .filter_map(|(claim, events)| key.fold_claim((*claim)?, events))
            .collect();
        key.standings.shrink_to_fit();
        if key.log.events.len() > Self::FEW_EVENTS {
            key.by_claim = Some(Box::new(by_claim));
        }
        key.mark_contested();
        key
    }

    /// The key with a further event that has seen all others, at the cost of the claims that this
    /// touches. `None` if it takes a whole fold.
    pub fn followed_by(
        mut self,
        claim: Arc<Claim>,
        id: EventId,
        event: Arc<Event>,
    ) -> Option<Self> {
        self.traits = self.traits.with(&event);
        if !self.can_append(&event) {
            return None;
        }
        let own = event.claim?;
        let ended = event.overrides().iter().filter(|old| self.ended_by(old).is_none());
        let mut touched = Vec::from_iter(ended.filter_map(|old| self.log.events.get(old)?.claim));
        touched.push(own);
        self.effects.append(id, &event);
        if let Some(by_claim) = &mut self.by_claim {
            by_claim.entry(Some(own)).or_default().push(id);
        }
        self.log.claims.insert(own, claim);
        self.log.events.insert(id, event);
        for claim in touched {
            self.refold_claim(claim);
        }
        self.mark_contested();
        Some(self)
    }

    /// Whether the event affects no more than its own claim and the events that it overrides.
    fn can_append(&self, event: &Event) -> bool {
        match &event.body {
            Body::Observed(observed) if observed.overrides.is_empty() => !observed.first_import,
            Body::Observed(_) => !self.traits.has_indirect_ends,
            _ => event.overrides().is_empty() && event.backed().is_empty() && !event.is_removal(),
        }
    }

    fn refold_claim(&mut self, claim: ClaimId) {
        let events = Vec::from_iter(self.events_about(Some(claim)).map(|(id, _)| id));
        let Some(standing) = self.fold_claim(claim, &events) else { return };
        match self.standings.binary_search_by_key(&claim, |known| known.id) {
            Ok(at) => self.standings[at] = standing,
            Err(at) => self.standings.insert(at, standing),
        }
    }

    fn mark_contested(&mut self) {
        if self.cardinality == Cardinality::Many {
            return;
        }
        let disputed = self.disputed();
        let mut states = Vec::new();
        for (at, standing) in self.standings.iter().enumerate() {
            if standing.state.is_accepted() {
                // A dispute in one package leaves the others alone.
                let is_involved = disputed.iter().any(|value| !self.are_apart(standing, value));
                states.push((at, if is_involved { State::Contested } else { State::Active }));
            }
        }
        for (at, state) in states {
            self.standings[at].state = state;
        }
    }

    /// Where a claim stands, given its events in causal order. `None` for a task, and for a claim
    /// that nothing has spoken for.
    fn fold_claim(&self, id: ClaimId, events: &[EventId]) -> Option<Standing> {
        let claim = self.log.claims.get(&id)?.clone();
        if claim.is_task() {
            return None;
        }
        let all_supports = self.select(events, |_, event| self.is_support(event));
        if all_supports.is_empty() {
            return None;
        }
        let retractions = self
            .select(events, |id, event| event.kind() == Kind::Retracted && self.effects.stands(id));
        // A retraction also covers the supports that its writer never saw.
        let supports = if retractions.is_empty() {
            self.select(events, |id, event| self.is_support(event) && self.effects.stands(id))
        } else {
            Vec::new()
        };
        let fate = if supports.is_empty() {
            self.fate_of_ended(&all_supports, &retractions)
        } else {
            self.fate_of_live(&supports, events)
        };

        let carried = self.with_backed(&fate.weighed, fate.state);
        let basis =
            self.select(events, |id, event| event.kind() == Kind::Observed && carried.contains(id));
        let tier = self.strongest_tier(fate.weighed.iter().chain(&basis));
        let in_force = events.iter().filter(|id| self.is_in_force(id));
        let trust = trust::of(in_force.map(|id| self.event(id)));
        let marks = self.select(events, |id, event| {
            matches!(event.kind(), Kind::Shared | Kind::Renewed) && self.is_in_force(id)
        });
        Some(Standing {
            id,
            claim,
            state: fate.state,
            tier,
            trust,
            supports,
            basis,
            retractions,
            pending_removals: fate.pending_removals,
            marks,
            ended_by: fate.ended_by,
        })
    }

    fn select(
        &self,
        events: &[EventId],
        is_wanted: impl Fn(&EventId, &Event) -> bool,
    ) -> Vec<EventId> {
        events.iter().filter(|id| is_wanted(id, self.event(id))).copied().collect()
    }

    /// For a claim that none of its supports keeps live.
    fn fate_of_ended(&self, all_supports: &[EventId], retractions: &[EventId]) -> Fate {
        let last_in_force = all_supports.iter().rfind(|id| self.is_in_force(id)).copied();
        let ended_by = match retractions.last() {
            Some(retraction) => Some(*retraction),
            None => self.end_of(last_in_force, all_supports),
        };
        let last_support = last_in_force.or(all_supports.last().copied());
        Fate {
            state: self.dead_state(ended_by),
            ended_by,
            pending_removals: Vec::new(),
            weighed: Vec::from_iter(last_support),
        }
    }

    fn fate_of_live(&self, supports: &[EventId], events: &[EventId]) -> Fate {
        let pending_removals = self.select(events, |id, event| {
            event.is_removal()
                && !self.is_in_force(id)
                && self.effects.is_present(&self.log, id)
                && !self.effects.ended_by.contains_key(id)
        });
        // A draft's evidence must not vouch for an active claim.
        let activating = self.select(supports, |_, event| event.activates());
        if activating.is_empty() {
            Fate {
                state: State::Draft,
                ended_by: None,
                pending_removals,
                weighed: supports.to_vec(),
            }
        } else {
            Fate { state: State::Active, ended_by: None, pending_removals, weighed: activating }
        }
    }

    /// A support that is no observation is a person's approval or resolve.
    fn strongest_tier<'a>(&self, supports: impl Iterator<Item = &'a EventId>) -> Tier {
        let tier_of = |id: &EventId| match self.event(id).observed() {
            Some(observed) => observed.tier.unwrap_or(Tier::INFERRED),
            None => Tier::APPROVED,
        };
        supports.map(tier_of).min().unwrap_or(Tier::INFERRED)
    }

    /// The supports and all that they back: an approval carries the evidence of what it approved.
    fn with_backed(&self, supports: &[EventId], state: State) -> Vec<EventId> {
        let mut carried = supports.to_vec();
        let mut next = 0;
        while let Some(id) = carried.get(next).copied() {
            for backed in self.event(&id).backed() {
                let usable = self.log.events.contains_key(backed)
                    && !(state.is_live() && self.undone_by(backed).is_some());
                if usable && !carried.contains(backed) {
                    carried.push(*backed);
                }
            }
            next += 1;
        }
        carried
    }

    fn end_of(&self, last_in_force: Option<EventId>, supports: &[EventId]) -> Option<EventId> {
        match last_in_force {
            Some(last) => self.effects.ended_by.get(&last).copied(),
            None => supports.iter().rev().find_map(|id| self.undone_by(id)),
        }
    }

    fn dead_state(&self, ended_by: Option<EventId>) -> State {
        match ended_by.map(|id| self.event(&id)) {
            Some(end) if end.kind() == Kind::Superseded => State::Superseded,
            Some(end) if end.is_automatic_decision() && end.rung() != Some(Rung::Retraction) => {
                State::Superseded
            }
            Some(end) if self.is_support(end) => State::Superseded,
            _ => State::Retracted,
        }
    }

    /// The active values that have a rival with which they may not stand together.
    fn disputed(&self) -> Vec<&Standing> {
        let active = || self.standings.iter().filter(|standing| standing.state.is_accepted());
        let has_rival = |one: &&Standing| {
            active().any(|other| other.id != one.id && !self.stand_together(one, other))
        };
        active().filter(has_rival).collect()
    }
}
