//! The fold: from a key's events to the state of each of its claims.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::effects::Effects;
use super::{
    Area, Body, Cardinality, Claim, ClaimId, Event, EventId, KeyLog, Kind, Observed, Rung, Tier,
    trust,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Active,
    Contested,
    Draft,
    Superseded,
    Retracted,
}

impl State {
    pub const ALL: [Self; 5] =
        [Self::Active, Self::Contested, Self::Draft, Self::Superseded, Self::Retracted];
    pub const LIVE: [Self; 3] = [Self::Active, Self::Contested, Self::Draft];

    pub fn is_live(self) -> bool {
        self <= Self::Draft
    }

    /// Active, or would be if no other value were.
    pub fn is_accepted(self) -> bool {
        self <= Self::Contested
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["active", "contested", "draft", "superseded", "retracted"][*self as usize])
    }
}

/// Where one claim stands.
#[derive(Debug, Clone)]
pub struct Standing {
    pub id: ClaimId,
    pub claim: Arc<Claim>,
    pub state: State,
    pub tier: Tier,
    pub trust: f64,
    /// The observations, approvals and resolves that keep a live claim live.
    pub supports: Vec<EventId>,
    /// The observations whose evidence and dates speak for the claim, oldest first.
    pub basis: Vec<EventId>,
    /// Retractions that cover the claim. Writing it again must name them.
    pub retractions: Vec<EventId>,
    /// Removals that wait for a person.
    pub pending_removals: Vec<EventId>,
    /// The events that shared or renewed it and are not undone, oldest first.
    pub marks: Vec<EventId>,
    /// The event that ended a claim which is no longer live.
    pub ended_by: Option<EventId>,
}

/// A key with its fold done.
#[derive(Debug, Clone)]
pub struct Key {
    pub log: KeyLog,
    pub cardinality: Cardinality,
    /// Sorted by claim id. A task has none.
    pub standings: Vec<Standing>,
    effects: Effects,
    pub traits: Traits,
    /// In causal order. A key with few events does without it.
    by_claim: Option<Box<EventsByClaim>>,
}

type EventsByClaim = BTreeMap<Option<ClaimId>, Vec<EventId>>;

/// What any event of a key has, which spares most keys a search for it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Traits {
    pub has_pins: bool,
    pub has_cues: bool,
    pub has_dates: bool,
    /// An ending may reach other events than those that it names.
    has_indirect_ends: bool,
}

impl Traits {
    fn with(self, event: &Event) -> Self {
        let observed = event.observed();
        let is_dated = observed.is_some_and(|own| own.valid_from.is_some() || own.until.is_some());
        let ends_indirectly = event.is_automatic_decision()
            || observed.is_some_and(|own| own.first_import || !own.proposes.is_empty());
        Self {
            has_pins: self.has_pins || event.word_on_pin() == Some(true),
            has_cues: self.has_cues || event.word_on_cue().is_some(),
            has_dates: self.has_dates || is_dated,
            has_indirect_ends: self.has_indirect_ends || ends_indirectly,
        }
    }
}

impl Key {
    /// Up to this many events, going through all of them costs less than keeping track.
    pub const FEW_EVENTS: usize = 16;
    /// A write reads all that its key has held. At this many values, that doubles its time.
    pub const LONG_HISTORY: usize = 200;

    pub fn fold(log: KeyLog, cardinality: Cardinality) -> Self {
        let effects = Effects::of(&log, cardinality);
        let traits =
            log.events.values().fold(Traits::default(), |traits, event| traits.with(event));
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
        key.by_claim = (key.log.events.len() > Self::FEW_EVENTS).then(|| Box::new(by_claim));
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
        let is_plain = match &event.body {
            Body::Observed(observed) if observed.overrides.is_empty() => !observed.first_import,
            Body::Observed(_) => !self.traits.has_indirect_ends,
            _ => event.overrides().is_empty() && event.backed().is_empty() && !event.is_removal(),
        };
        if !is_plain {
            return None;
        }
        let own = event.claim?;
        let ended = event.overrides().iter().filter(|old| self.ended_by(old).is_none());
        let mut touched = Vec::from_iter(ended.filter_map(|old| self.log.events.get(old)?.claim));
        touched.push(own);
        self.effects.append(id, &event);
        self.by_claim.iter_mut().for_each(|all| all.entry(Some(own)).or_default().push(id));
        self.log.claims.insert(own, claim);
        self.log.events.insert(id, event);
        for claim in touched {
            let events = Vec::from_iter(self.events_about(Some(claim)).map(|(id, _)| id));
            let Some(standing) = self.fold_claim(claim, &events) else { continue };
            match self.standings.binary_search_by_key(&claim, |known| known.id) {
                Ok(at) => self.standings[at] = standing,
                Err(at) => self.standings.insert(at, standing),
            }
        }
        self.mark_contested();
        Some(self)
    }

    fn mark_contested(&mut self) {
        if self.cardinality == Cardinality::One {
            let state = if self.is_disputed() { State::Contested } else { State::Active };
            self.standings
                .iter_mut()
                .filter(|it| it.state.is_accepted())
                .for_each(|it| it.state = state);
        }
    }

    pub fn standing(&self, claim: ClaimId) -> Option<&Standing> {
        let at = self.standings.binary_search_by_key(&claim, |standing| standing.id).ok()?;
        self.standings.get(at)
    }

    pub fn live(&self) -> impl Iterator<Item = &Standing> {
        self.standings.iter().filter(|standing| standing.state.is_live())
    }

    pub fn is_live(&self, claim: ClaimId) -> bool {
        self.standing(claim).is_some_and(|standing| standing.state.is_live())
    }

    /// An event that this key's fold has named.
    pub fn event(&self, id: &EventId) -> &Event {
        &self.log.events[id]
    }

    /// Every event, in causal order.
    pub fn events(&self) -> impl DoubleEndedIterator<Item = (EventId, &Event)> {
        self.effects.order.iter().map(|id| (*id, self.event(id)))
    }

    /// The events about a claim, or about none, in causal order.
    pub fn events_about(
        &self,
        claim: Option<ClaimId>,
    ) -> impl DoubleEndedIterator<Item = (EventId, &Event)> {
        let ids = match &self.by_claim {
            Some(all) => all.get(&claim).map_or(&[][..], Vec::as_slice),
            None => &self.effects.order,
        };
        ids.iter().map(|id| (*id, self.event(id))).filter(move |(_, event)| event.claim == claim)
    }

    /// Every event that has spoken for the claim, whatever became of it.
    pub fn supports_of(&self, claim: ClaimId) -> Vec<EventId> {
        self.events_about(Some(claim))
            .filter(|(_, event)| self.is_support(event))
            .map(|(id, _)| id)
            .collect()
    }

    pub fn basis<'a>(
        &'a self,
        standing: &'a Standing,
    ) -> impl DoubleEndedIterator<Item = &'a Event> + Clone {
        standing.basis.iter().map(|id| self.event(id))
    }

    /// Whether a person or an agent observed the claim, and not only `ingest`.
    pub fn is_written(&self, standing: &Standing) -> bool {
        self.basis(standing).any(|event| !event.is_by_tool())
    }

    /// Whether a person wrote, approved or chose the live claim, or it stood in `.lore.md`.
    pub fn is_persons(&self, standing: &Standing) -> bool {
        standing
            .supports
            .iter()
            .map(|id| self.event(id))
            .any(|event| event.is_by_person() || event.is_first_import() && event.activates())
    }

    /// Whether the claim waits for its pull request.
    pub fn is_proposal(&self, standing: &Standing) -> bool {
        !standing.state.is_accepted() && self.basis(standing).any(Event::is_proposal)
    }

    /// The approval that an import made when the proposal's pull request was merged.
    /// It is on no branch, and has the commit that brought the entry.
    pub fn merge_of_proposal(&self, observation: &EventId) -> Option<&Event> {
        let approval = self.event(&self.approved_by(observation)?);
        let is_merge = self.event(observation).is_proposal() && approval.code.branch.is_none();
        if is_merge { Some(approval) } else { None }
    }

    /// The other live values that cannot be accepted together with this one.
    pub fn rivals<'a>(&'a self, standing: &'a Standing) -> impl Iterator<Item = &'a Standing> {
        let replaced = self.latest(standing, |event| event.replaces);
        let any = if self.cardinality == Cardinality::One { &self.standings[..] } else { &[] };
        let named = replaced.filter(|_| any.is_empty()).and_then(|old| self.standing(old));
        let kept = self.kept_beside(standing);
        any.iter().chain(named).filter(move |other| {
            other.state.is_live() && other.id != standing.id && !kept.contains(&other.id)
        })
    }

    /// The other live values that a resolve has allowed to stand together with this one.
    pub fn kept_beside(&self, standing: &Standing) -> Vec<ClaimId> {
        if self.cardinality == Cardinality::Many {
            return Vec::new();
        }
        let others = self.live().filter(|other| self.stand_together(standing, other));
        others.map(|other| other.id).collect()
    }

    fn stand_together(&self, one: &Standing, other: &Standing) -> bool {
        let keeps = |keeper: &Standing, kept: &Standing| {
            let events = keeper.supports.iter().chain(&keeper.basis);
            events.map(|id| self.event(id)).any(|event| event.beside().contains(&kept.id))
        };
        keeps(one, other) || keeps(other, one)
    }

    /// The newest value that an observation of the claim gives for a field.
    pub fn latest<'a, T>(
        &'a self,
        standing: &'a Standing,
        field: impl Fn(&'a Observed) -> Option<T>,
    ) -> Option<T> {
        self.basis(standing).rev().filter_map(Event::observed).find_map(field)
    }

    /// The files that the claim is a rule for, if it has any.
    pub fn scope<'a>(&'a self, standing: &'a Standing) -> Option<&'a [Area]> {
        self.latest(standing, |event| Some(&event.scope[..]).filter(|scope| !scope.is_empty()))
    }

    /// The other notes that the claim was merged from.
    pub fn absorbed<'a>(&'a self, standing: &'a Standing) -> &'a [ClaimId] {
        let observations = self.basis(standing).filter_map(Event::observed);
        let mut lists = observations.map(|observed| &observed.absorbs[..]);
        lists.rfind(|ids| !ids.is_empty()).unwrap_or_default()
    }

    pub fn undone_by(&self, event: &EventId) -> Option<EventId> {
        self.effects.undone_by.get(event).copied()
    }

    pub fn ended_by(&self, event: &EventId) -> Option<EventId> {
        self.effects.ended_by.get(event).copied()
    }

    pub fn approved_by(&self, event: &EventId) -> Option<EventId> {
        self.effects.approved_by.get(event).copied()
    }

    pub fn is_in_force(&self, event: &EventId) -> bool {
        self.effects.in_force.contains(event)
    }

    /// Whether the event speaks for its claim: an observation, a resolve, or an approval of those.
    pub fn is_support(&self, event: &Event) -> bool {
        let is_removal = |id| self.log.events.get(id).is_some_and(|backed| backed.is_removal());
        match &event.body {
            Body::Observed(_) => true,
            Body::Approved(approved) => !approved.approves.iter().any(is_removal),
            _ => event.is_resolve(),
        }
    }

    fn fold_claim(&self, id: ClaimId, events: &[EventId]) -> Option<Standing> {
        let claim = self.log.claims.get(&id)?.clone();
        if claim.is_task() {
            return None;
        }
        let select = |wanted: &dyn Fn(&EventId, &Event) -> bool| -> Vec<EventId> {
            events.iter().filter(|id| wanted(id, self.event(id))).copied().collect()
        };
        let all_supports = select(&|_, event| self.is_support(event));
        let last_support = *all_supports.last()?;
        let retractions =
            select(&|id, event| event.kind() == Kind::Retracted && self.effects.stands(id));
        let mut supports = select(&|id, event| self.is_support(event) && self.effects.stands(id));
        if !retractions.is_empty() {
            supports.clear();
        }

        let mut pending_removals = Vec::new();
        let (state, ended_by, weighed) = if supports.is_empty() {
            let last = all_supports.iter().rev().find(|id| self.is_in_force(id)).copied();
            let ended_by = retractions.last().copied().or_else(|| self.end_of(last, &all_supports));
            (self.dead_state(ended_by), ended_by, vec![last.unwrap_or(last_support)])
        } else {
            pending_removals = select(&|id, event| {
                event.is_removal()
                    && !self.is_in_force(id)
                    && self.effects.is_present(&self.log, id)
                    && !self.effects.ended_by.contains_key(id)
            });
            // A draft's evidence must not vouch for an active claim.
            let active: Vec<EventId> =
                supports.iter().filter(|id| self.event(id).activates()).copied().collect();
            if active.is_empty() {
                (State::Draft, None, supports.clone())
            } else {
                (State::Active, None, active)
            }
        };

        let carried = self.with_backed(&weighed, state);
        let basis = select(&|id, event| event.kind() == Kind::Observed && carried.contains(id));
        let tier_of = |id: &EventId| match self.event(id).observed() {
            Some(observed) => observed.tier.unwrap_or(Tier::INFERRED),
            None => Tier::APPROVED,
        };
        let tier = weighed.iter().chain(&basis).map(tier_of).min().unwrap_or(Tier::INFERRED);
        let trust =
            trust::of(events.iter().filter(|id| self.is_in_force(id)).map(|id| self.event(id)));
        Some(Standing {
            marks: select(&|id, event| {
                matches!(event.kind(), Kind::Shared | Kind::Renewed) && self.is_in_force(id)
            }),
            id,
            claim,
            state,
            tier,
            trust,
            supports,
            basis,
            retractions,
            pending_removals,
            ended_by,
        })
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

    /// Whether two active values stand together that no resolve has allowed to.
    fn is_disputed(&self) -> bool {
        let active: Vec<&Standing> =
            self.standings.iter().filter(|standing| standing.state.is_accepted()).collect();
        active
            .iter()
            .enumerate()
            .any(|(at, one)| active[..at].iter().any(|other| !self.stand_together(one, other)))
    }
}
