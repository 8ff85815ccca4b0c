//! Which events of a key have force, and which event ends which. The first half of the fold.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Cardinality, ClaimId, Event, EventId, KeyLog, Kind};

#[derive(Debug, Clone, Default)]
pub struct Effects {
    pub order: Vec<EventId>,
    /// Undone events, each with the first event that undoes it.
    pub undone_by: BTreeMap<EventId, EventId>,
    /// Events that count: not undone, not waiting, and with something left to back.
    pub in_force: BTreeSet<EventId>,
    /// Overridden events, each with the first event that overrides it.
    pub ended_by: BTreeMap<EventId, EventId>,
    /// Approved events, each with its first approval.
    pub approved_by: BTreeMap<EventId, EventId>,
}

/// An ending that counts only while it lies on no cycle.
struct ConditionalEnding {
    source: EventId,
    winners: Vec<EventId>,
    losers: Vec<EventId>,
}

/// First imports that give way, each with the ordinary observations that it gives way to.
type YieldedImports = BTreeMap<EventId, Vec<EventId>>;

impl Effects {
    pub fn of(log: &KeyLog, cardinality: Cardinality) -> Self {
        let mut effects = Self { order: log.causal_order(), ..Self::default() };
        effects.find_undone(log);
        let yielded = effects.yielded_imports(log);
        effects.find_in_force(log, &yielded);

        let mut endings = effects.end_directly(log, &yielded);
        if cardinality == Cardinality::One {
            endings.extend(effects.automatic_decisions(log, &yielded));
        }
        effects.apply_acyclic(log, &endings);
        effects.end_originals_of_proposals(log);
        effects
    }

    /// Takes in a last event that has force, and ends no more than it names.
    pub fn append(&mut self, id: EventId, event: &Event) {
        self.order.push(id);
        self.in_force.insert(id);
        for ended in event.overrides() {
            self.ended_by.entry(*ended).or_insert(id);
        }
    }

    pub fn is_present(&self, log: &KeyLog, id: &EventId) -> bool {
        log.events.contains_key(id) && !self.undone_by.contains_key(id)
    }

    /// Whether the event has force and nothing has overridden it.
    pub fn stands(&self, id: &EventId) -> bool {
        self.in_force.contains(id) && !self.ended_by.contains_key(id)
    }

    fn find_undone(&mut self, log: &KeyLog) {
        // Latest first: an undoing that is itself undone does nothing.
        for id in self.order.iter().rev() {
            let event = &log.events[id];
            if event.kind() == Kind::Undone && !self.undone_by.contains_key(id) {
                for target in event.overrides() {
                    self.undone_by.insert(*target, *id);
                    self.undone_by.extend(log.originals_of(target).map(|original| (original, *id)));
                }
            }
        }
    }

    fn yielded_imports(&self, log: &KeyLog) -> YieldedImports {
        let mut yielded = BTreeMap::new();
        // Most keys have no import, and never need this.
        let mut ordinary = None;
        for (import_id, import) in log.events.iter().filter(|(_, event)| event.is_first_import()) {
            let ordinary = ordinary.get_or_insert_with(|| ordinary_supports(log));
            let Some(supports) = ordinary.get(&import.claim) else { continue };
            // A revert that saw the import means to bring back what stood before.
            let saw_import = |support: &EventId| {
                let last_word = self.undone_by.get(support).unwrap_or(support);
                log.saw(&[*last_word], &[*import_id])
            };
            let originals: Vec<EventId> =
                supports.iter().filter(|id| !saw_import(id)).copied().collect();
            if !originals.is_empty() {
                yielded.insert(*import_id, originals);
            }
        }
        yielded
    }

    fn find_in_force(&mut self, log: &KeyLog, yielded: &YieldedImports) {
        // Latest first: an approval is settled before the removal that waits for it.
        for id in self.order.iter().rev() {
            let event = &log.events[id];
            let counts = match event.kind() {
                _ if self.undone_by.contains_key(id) || yielded.contains_key(id) => false,
                Kind::Approved | Kind::Decided => {
                    event.backed().iter().any(|backed| self.is_present(log, backed))
                }
                Kind::Retracted | Kind::Superseded => {
                    !event.waits() || self.approved_by.contains_key(id)
                }
                _ => true,
            };
            if counts {
                self.in_force.insert(*id);
                if event.kind() == Kind::Approved {
                    self.approved_by.extend(event.backed().iter().map(|approved| (*approved, *id)));
                }
            }
        }
    }

    /// Ends what the events in force override. Returns the endings that this implies for the
    /// observations to which an ended import gave way.
    fn end_directly(&mut self, log: &KeyLog, yielded: &YieldedImports) -> Vec<ConditionalEnding> {
        let mut implied = Vec::new();
        for id in &self.order {
            if !self.in_force.contains(id) {
                continue;
            }
            let event = &log.events[id];
            if !ends_directly(event) {
                continue;
            }
            for ended in event.overrides() {
                self.ended_by.entry(*ended).or_insert(*id);
                // Whoever replaced an imported claim meant the claim, under whichever observation.
                if let Some(originals) = yielded.get(ended) {
                    implied.push(ConditionalEnding {
                        source: *id,
                        winners: vec![*id],
                        losers: originals.clone(),
                    });
                }
            }
        }
        implied
    }

    /// Whoever ended a proposal meant the claim, and could not see the agent's own observations
    /// of it.
    fn end_originals_of_proposals(&mut self, log: &KeyLog) {
        for (ended, end) in self.ended_by.clone() {
            if log.events[&end].waits() {
                continue;
            }
            let Some(proposal) = log.events.get(&ended).and_then(|event| event.observed()) else {
                continue;
            };
            for original in &proposal.proposes {
                self.ended_by.entry(*original).or_insert(end);
            }
        }
    }

    fn automatic_decisions(
        &self,
        log: &KeyLog,
        yielded: &YieldedImports,
    ) -> Vec<ConditionalEnding> {
        let resolved: HashSet<Option<ClaimId>> = log
            .events
            .iter()
            .filter(|(id, event)| event.is_resolve() && self.stands(id))
            .map(|(_, event)| event.claim)
            .collect();
        let is_resolved =
            |id: &EventId| log.events.get(id).is_some_and(|event| resolved.contains(&event.claim));
        let with_originals = |ids: &[EventId]| -> Vec<EventId> {
            let originals = ids.iter().filter_map(|id| yielded.get(id)).flatten();
            ids.iter().chain(originals).copied().collect()
        };
        let mut endings = Vec::new();
        for id in &self.order {
            let event = &log.events[id];
            let counts = event.is_automatic_decision() && self.in_force.contains(id);
            // No machine overrules a person's choice.
            if counts && !event.overrides().iter().any(is_resolved) {
                endings.push(ConditionalEnding {
                    source: *id,
                    winners: with_originals(event.backed()),
                    losers: event.overrides().to_vec(),
                });
            }
        }
        endings
    }

    /// Clones can decide in a circle. Ignoring those endings leaves the key contested, not empty.
    fn apply_acyclic(&mut self, log: &KeyLog, endings: &[ConditionalEnding]) {
        if endings.is_empty() {
            return;
        }
        let beats = self.who_beats_whom(log, endings);
        for ending in endings {
            let beaten = reachable(&beats, &ending.losers);
            let is_on_cycle = ending
                .winners
                .iter()
                .any(|winner| beaten.contains(winner) && !self.undone_by.contains_key(winner));
            if is_on_cycle {
                self.drop_decision(log, ending.source);
                continue;
            }
            for loser in &ending.losers {
                self.ended_by.entry(*loser).or_insert(ending.source);
            }
        }
    }

    /// For each event, those that it ends, directly or if all of the endings count.
    fn who_beats_whom(
        &self,
        log: &KeyLog,
        endings: &[ConditionalEnding],
    ) -> BTreeMap<EventId, Vec<EventId>> {
        let mut beats: BTreeMap<EventId, Vec<EventId>> = BTreeMap::new();
        for (id, event) in log.events.iter() {
            if self.in_force.contains(id) && ends_directly(event) {
                beats.entry(*id).or_default().extend(event.overrides());
            }
        }
        for ending in endings {
            for winner in &ending.winners {
                if !self.undone_by.contains_key(winner) {
                    beats.entry(*winner).or_default().extend(&ending.losers);
                }
            }
        }
        beats
    }

    fn drop_decision(&mut self, log: &KeyLog, id: EventId) {
        if log.events[&id].is_automatic_decision() {
            self.in_force.remove(&id);
        }
    }
}

/// By claim: the approvals, and the active observations that are no first imports.
fn ordinary_supports(log: &KeyLog) -> BTreeMap<Option<ClaimId>, Vec<EventId>> {
    let mut by_claim: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (id, event) in log.events.iter() {
        // A draft counts only once approved: until then, the file is what approves it.
        let is_ordinary = match event.kind() {
            Kind::Observed => !event.is_first_import() && event.activates(),
            kind => kind == Kind::Approved,
        };
        if is_ordinary {
            by_claim.entry(event.claim).or_default().push(*id);
        }
    }
    by_claim
}

/// The events, and all that they beat, directly or not.
fn reachable(beats: &BTreeMap<EventId, Vec<EventId>>, start: &[EventId]) -> HashSet<EventId> {
    let mut reached: HashSet<EventId> = start.iter().copied().collect();
    let mut pending = start.to_vec();
    while let Some(id) = pending.pop() {
        for beaten in beats.get(&id).into_iter().flatten() {
            if reached.insert(*beaten) {
                pending.push(*beaten);
            }
        }
    }
    reached
}

/// Whether the event's `overrides` end those events outright.
fn ends_directly(event: &Event) -> bool {
    matches!(event.kind(), Kind::Observed | Kind::Approved | Kind::Retracted | Kind::Superseded)
        || event.kind() == Kind::Withheld
        || event.is_resolve()
}
