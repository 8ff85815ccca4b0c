//! A folded key, and what can be asked of it.

use std::collections::BTreeMap;

use super::effects::Effects;
use super::{
    Area, Body, Cardinality, ClaimId, Event, EventId, KeyLog, Observed, Standing, State, Tier,
};

/// A key with its fold done.
#[derive(Debug, Clone)]
pub struct Key {
    pub log: KeyLog,
    pub cardinality: Cardinality,
    /// Sorted by claim id. A task has none.
    pub standings: Vec<Standing>,
    pub(super) effects: Effects,
    pub traits: Traits,
    /// In causal order. A key with few events does without it.
    pub(super) by_claim: Option<Box<EventsByClaim>>,
}

pub(super) type EventsByClaim = BTreeMap<Option<ClaimId>, Vec<EventId>>;

/// What any event of a key has, which spares most keys a search for it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Traits {
    pub has_pins: bool,
    pub has_cues: bool,
    pub has_dates: bool,
    pub has_packages: bool,
    has_rejections: bool,
    /// An ending may reach other events than those that it names.
    pub(super) has_indirect_ends: bool,
}

impl Traits {
    pub(super) fn with(self, event: &Event) -> Self {
        let observed = event.observed();
        let is_dated = observed.is_some_and(|own| own.valid_from.is_some() || own.until.is_some());
        let ends_indirectly = event.is_automatic_decision()
            || observed.is_some_and(|own| own.first_import || !own.proposes.is_empty());
        Self {
            has_pins: self.has_pins || event.word_on_pin() == Some(true),
            has_cues: self.has_cues || event.word_on_cue().is_some(),
            has_dates: self.has_dates || is_dated,
            has_packages: self.has_packages || observed.is_some_and(|own| own.package.is_some()),
            has_rejections: self.has_rejections || is_rejection(event),
            has_indirect_ends: self.has_indirect_ends || ends_indirectly,
        }
    }
}

fn is_rejection(event: &Event) -> bool {
    event.is_by_person() && matches!(&event.body, Body::Retracted(own) if own.rejects)
}

/// The reason of the team's copy of a personal note.
pub const SHARED_FROM_PERSONAL: &str = "shared from a personal note";
/// The reason with which its personal copy then ends.
pub const SHARED_WITH_TEAM: &str = "shared with the team";

impl Key {
    /// Up to this many events, going through all of them costs less than keeping track.
    pub const FEW_EVENTS: usize = 16;
    /// A write reads all that its key has held. At this many values, that doubles its time.
    pub const LONG_HISTORY: usize = 200;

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

    pub fn is_accepted(&self, claim: ClaimId) -> bool {
        self.standing(claim).is_some_and(|standing| standing.state.is_accepted())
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

    /// Whether the claim is a note of a personal store.
    pub fn is_personal(&self, standing: &Standing) -> bool {
        self.basis(standing).filter_map(Event::observed).any(|observed| observed.personal)
    }

    /// Whether a claim that has ended was more than a draft.
    pub fn was_accepted(&self, old: &Standing) -> bool {
        old.tier.starts_active() || self.is_personal(old)
    }

    /// Whether the user said it, in a draft or a personal note. What was imported does not count.
    pub fn is_told(&self, standing: &Standing) -> bool {
        if !self.is_personal(standing) {
            return standing.state == State::Draft && standing.tier == Tier::TOLD;
        }
        standing.state.is_live()
            && [Tier::APPROVED, Tier::TOLD].contains(&standing.tier)
            && self.basis(standing).any(|event| event.reason().is_none())
    }

    /// For a note that the team has accepted, the event in which one user told or shared it.
    pub fn telling_of_shared<'k>(&'k self, standing: &'k Standing) -> Option<&'k Event> {
        if !standing.state.is_accepted() || self.is_personal(standing) {
            return None;
        }
        self.basis(standing).find(|event| {
            let is_told = event.observed().is_some_and(|own| own.tier == Some(Tier::TOLD));
            is_told || event.reason() == Some(SHARED_FROM_PERSONAL)
        })
    }

    /// A person's rejections in review, those that were undone too. Their claims may be missing.
    pub fn rejections(&self) -> impl Iterator<Item = (EventId, &Event)> {
        let searched = if self.traits.has_rejections { usize::MAX } else { 0 };
        self.events().take(searched).filter(|(_, event)| is_rejection(event))
    }

    /// Whether the claim waits for its pull request.
    pub fn is_proposal(&self, standing: &Standing) -> bool {
        !standing.state.is_accepted() && self.basis(standing).any(Event::is_proposal)
    }

    /// Whether nothing but its pull request has brought the claim here. One that was promoted too,
    /// or shared unreviewed, is also a draft like any other.
    pub fn is_only_proposed(&self, standing: &Standing) -> bool {
        self.is_proposal(standing) && self.basis(standing).all(Event::is_proposal)
    }

    /// The approval that an import made when the proposal's pull request was merged.
    /// It is on no branch, and has the commit that brought the entry.
    pub fn merge_of_proposal(&self, observation: &EventId) -> Option<&Event> {
        let approval = self.event(&self.approved_by(observation)?);
        let is_merge = self.event(observation).is_proposal() && approval.code.branch.is_none();
        if is_merge { Some(approval) } else { None }
    }

    /// Whether the event is a merge's acceptance of what an agent put into `.lore.md`.
    pub fn is_acceptance_by_merge(&self, event: &Event) -> bool {
        let is_proposal =
            |id: &EventId| self.log.events.get(id).is_some_and(|own| own.is_proposal());
        let is_agents = event.writer.agent.is_some() || event.backed().iter().any(is_proposal);
        event.is_by_person()
            && is_agents
            && event.code.branch.is_none()
            && event.code.commit.is_some()
    }

    /// That acceptance of a live claim, if nothing else speaks for it.
    pub fn accepting_merge<'a>(&'a self, standing: &'a Standing) -> Option<&'a Event> {
        let mut supports =
            standing.supports.iter().map(|id| self.event(id)).filter(|event| event.is_by_person());
        if supports.clone().all(|event| self.is_acceptance_by_merge(event)) {
            supports.next_back()
        } else {
            None
        }
    }

    /// The other live values that cannot be accepted together with this one.
    pub fn rivals<'a>(&'a self, standing: &'a Standing) -> impl Iterator<Item = &'a Standing> {
        let replaced = self.latest(standing, |event| event.replaces);
        let candidates = match self.cardinality {
            Cardinality::One => &self.standings[..],
            Cardinality::Many => match replaced.and_then(|old| self.standing(old)) {
                Some(old) => std::slice::from_ref(old),
                None => &[],
            },
        };
        let kept = self.kept_beside(standing);
        candidates.iter().filter(move |other| {
            other.state.is_live() && other.id != standing.id && !kept.contains(&other.id)
        })
    }

    /// The other live values that a resolve has kept with this one, or that are another package's.
    pub fn kept_beside(&self, standing: &Standing) -> Vec<ClaimId> {
        if self.cardinality == Cardinality::Many {
            return Vec::new();
        }
        let others = self.live().filter(|other| self.stand_together(standing, other));
        others.map(|other| other.id).collect()
    }

    pub(super) fn stand_together(&self, one: &Standing, other: &Standing) -> bool {
        let keeps = |keeper: &Standing, kept: &Standing| {
            let events = keeper.supports.iter().chain(&keeper.basis);
            events.map(|id| self.event(id)).any(|event| event.beside().contains(&kept.id))
        };
        keeps(one, other) || keeps(other, one) || self.are_apart(one, other)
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
        let observations = self.basis(standing).filter_map(Event::observed);
        let mut scopes = observations.map(|observed| &observed.scope[..]);
        scopes.rfind(|scope| !scope.is_empty())
    }

    /// The notes of other keys that accepting the claim ends.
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
}
