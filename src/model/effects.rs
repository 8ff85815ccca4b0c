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
struct Verdict {
    source: EventId,
    winners: Vec<EventId>,
    losers: Vec<EventId>,
}

impl Effects {
    pub fn of(log: &KeyLog, cardinality: Cardinality) -> Self {
        let mut force = Self { order: log.causal_order(), ..Self::default() };
        force.find_undone(log);
        let yielded = force.yielded_imports(log);
        force.find_in_force(log, &yielded);

        let mut verdicts = Vec::new();
        for id in force.order.iter().filter(|id| force.in_force.contains(id)) {
            let event = &log.events[id];
            if !ends_directly(event) {
                continue;
            }
            for ended in event.overrides() {
                force.ended_by.entry(*ended).or_insert(*id);
                // Whoever replaced an imported claim meant the claim, under whichever observation.
                if let Some(originals) = yielded.get(ended) {
                    verdicts.push(Verdict {
                        source: *id,
                        winners: vec![*id],
                        losers: originals.clone(),
                    });
                }
            }
        }
        if cardinality == Cardinality::One {
            verdicts.extend(force.automatic_decisions(log, &yielded));
        }
        force.apply_acyclic(log, &verdicts);
        // Whoever ended a proposal meant the claim, and could not see the agent's own observations
        // of it.
        for (proposal, end) in
            force.ended_by.clone().into_iter().filter(|(_, end)| !log.events[end].waits())
        {
            let observed = log.events.get(&proposal).and_then(|event| event.observed());
            for original in observed.into_iter().flat_map(|proposal| &proposal.proposes) {
                force.ended_by.entry(*original).or_insert(end);
            }
        }
        force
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
                self.undone_by.extend(event.overrides().iter().map(|target| (*target, *id)));
            }
        }
    }

    /// First imports that give way, each with the ordinary observations that it gives way to.
    fn yielded_imports(&self, log: &KeyLog) -> BTreeMap<EventId, Vec<EventId>> {
        // A draft counts only once approved: until then, the file is what approves it.
        let is_ordinary = |event: &Event| match event.kind() {
            Kind::Observed => !event.is_first_import() && event.activates(),
            kind => kind == Kind::Approved,
        };
        let mut yielded = BTreeMap::new();
        let mut ordinary: Option<BTreeMap<Option<ClaimId>, Vec<EventId>>> = None;
        for (import_id, import) in log.events.iter().filter(|(_, event)| event.is_first_import()) {
            let ordinary = ordinary.get_or_insert_with(|| {
                let mut by_claim: BTreeMap<_, Vec<_>> = BTreeMap::new();
                for (id, event) in log.events.iter().filter(|(_, event)| is_ordinary(event)) {
                    by_claim.entry(event.claim).or_default().push(*id);
                }
                by_claim
            });
            let originals: Vec<EventId> = ordinary
                .get(&import.claim)
                .into_iter()
                .flatten()
                // A revert that saw the import means to bring back what stood before.
                .filter(|id| !log.saw(&[*self.undone_by.get(id).unwrap_or(id)], &[*import_id]))
                .copied()
                .collect();
            if !originals.is_empty() {
                yielded.insert(*import_id, originals);
            }
        }
        yielded
    }

    fn find_in_force(&mut self, log: &KeyLog, yielded: &BTreeMap<EventId, Vec<EventId>>) {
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

    fn automatic_decisions(
        &self,
        log: &KeyLog,
        yielded: &BTreeMap<EventId, Vec<EventId>>,
    ) -> Vec<Verdict> {
        let resolved: HashSet<Option<ClaimId>> = log
            .events
            .iter()
            .filter(|(id, event)| event.is_resolve() && self.stands(id))
            .map(|(_, event)| event.claim)
            .collect();
        let is_resolved =
            |id: &EventId| log.events.get(id).is_some_and(|event| resolved.contains(&event.claim));
        let with_originals = |ids: &[EventId]| -> Vec<EventId> {
            ids.iter()
                .chain(ids.iter().filter_map(|id| yielded.get(id)).flatten())
                .copied()
                .collect()
        };
        self.order
            .iter()
            .map(|id| (id, &log.events[id]))
            .filter(|(id, event)| event.is_automatic_decision() && self.in_force.contains(id))
            .filter(|(_, event)| !event.overrides().iter().any(is_resolved))
            .map(|(id, event)| Verdict {
                source: *id,
                winners: with_originals(event.backed()),
                losers: event.overrides().to_vec(),
            })
            .collect()
    }

    /// Clones can decide in a circle. Ignoring those verdicts leaves the key contested, not empty.
    fn apply_acyclic(&mut self, log: &KeyLog, verdicts: &[Verdict]) {
        if verdicts.is_empty() {
            return;
        }
        let mut beats: BTreeMap<EventId, Vec<EventId>> = BTreeMap::new();
        for (id, event) in log
            .events
            .iter()
            .filter(|(id, event)| self.in_force.contains(id) && ends_directly(event))
        {
            beats.entry(*id).or_default().extend(event.overrides());
        }
        for verdict in verdicts {
            for winner in
                verdict.winners.iter().filter(|winner| !self.undone_by.contains_key(winner))
            {
                beats.entry(*winner).or_default().extend(&verdict.losers);
            }
        }
        for verdict in verdicts {
            let mut reached: HashSet<EventId> = verdict.losers.iter().copied().collect();
            let mut pending = verdict.losers.clone();
            while let Some(id) = pending.pop() {
                pending.extend(
                    beats.get(&id).into_iter().flatten().filter(|next| reached.insert(**next)),
                );
            }
            if verdict
                .winners
                .iter()
                .any(|winner| reached.contains(winner) && !self.undone_by.contains_key(winner))
            {
                self.drop_decision(log, verdict.source);
                continue;
            }
            for loser in &verdict.losers {
                self.ended_by.entry(*loser).or_insert(verdict.source);
            }
        }
    }

    fn drop_decision(&mut self, log: &KeyLog, id: EventId) {
        if log.events[&id].is_automatic_decision() {
            self.in_force.remove(&id);
        }
    }
}

/// Whether the event's `overrides` end those events outright.
fn ends_directly(event: &Event) -> bool {
    matches!(event.kind(), Kind::Observed | Kind::Approved | Kind::Retracted | Kind::Superseded)
        || event.is_resolve()
}
