//! Everything stored under one key, and the causal order of its events.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use litemap::LiteMap;

use super::{Claim, ClaimId, Event, EventId};

#[derive(Debug, Clone)]
pub struct KeyLog {
    pub claims: LiteMap<ClaimId, Arc<Claim>>,
    pub events: LiteMap<EventId, Arc<Event>>,
    /// The events that are known only from a redacted copy.
    pub redacted: LiteMap<EventId, Fullness>,
}

/// Of two redacted copies of an event, the fuller counts. It is a blob's length, and then its hash.
pub type Fullness = (usize, u64);

impl Default for KeyLog {
    /// Most keys have one entry of each, for which a B-tree would take a node of eleven.
    fn default() -> Self {
        Self {
            claims: LiteMap::with_capacity(1),
            events: LiteMap::with_capacity(1),
            redacted: LiteMap::new(),
        }
    }
}

impl KeyLog {
    /// Any claim of the key: all share its subject and predicate.
    pub fn any_claim(&self) -> Option<&Claim> {
        self.claims.values().next().map(Arc::as_ref)
    }

    pub fn absorb(&mut self, other: &Self) {
        self.claims.extend(other.claims.clone());
        for (id, event) in other.events.iter() {
            if let Some(fullness) = other.redacted.get(id) {
                self.add_redacted(*id, event.clone(), *fullness);
            } else {
                self.add_event(*id, event.clone());
            }
        }
    }

    /// Whether the event itself is here, and no mere copy of it.
    pub fn has_whole(&self, id: &EventId) -> bool {
        self.events.contains_key(id) && !self.redacted.contains_key(id)
    }

    /// Returns whether the log lacked it.
    pub fn add_event(&mut self, id: EventId, event: Arc<Event>) -> bool {
        let was_redacted = self.redacted.remove(&id).is_some();
        self.events.insert(id, event).is_none() || was_redacted
    }

    /// A redacted copy goes by its original's id, so that other events name it as they would that.
    pub fn add_redacted(&mut self, id: EventId, copy: Arc<Event>, fullness: Fullness) {
        let has_fuller = self.redacted.get(&id).is_some_and(|known| *known >= fullness);
        if !self.has_whole(&id) && !has_fuller {
            self.events.insert(id, copy);
            self.redacted.insert(id, fullness);
        }
    }

    /// No hash vouches for what a copy names, so forged ones could name each other.
    pub fn drop_circular_copies(&mut self) {
        if self.redacted.is_empty() {
            return;
        }
        let ordered: HashSet<EventId> = self.causal_order().into_iter().collect();
        self.events.retain(|id, _| ordered.contains(id) || !self.redacted.contains_key(id));
        self.redacted.retain(|id, _| ordered.contains(id));
    }

    /// The latest events: those that no other event names.
    pub fn heads(&self) -> Vec<EventId> {
        let named: HashSet<&EventId> =
            self.events.values().flat_map(|event| event.named_events()).collect();
        self.events.keys().filter(|id| !named.contains(id)).copied().collect()
    }

    /// If the event is a proposal, the stored observations of its session that it is a copy of.
    pub fn originals_of(&self, id: &EventId) -> impl Iterator<Item = EventId> {
        let copy = self.events.get(id);
        let proposed = copy.and_then(|copy| copy.observed()).map(|own| &own.proposes[..]);
        let is_original = move |id: &EventId| {
            let Some((event, copy)) = self.events.get(id).zip(copy) else { return false };
            event.observed().is_some() && event.writer.witness() == copy.writer.witness()
        };
        proposed.unwrap_or_default().iter().copied().filter(is_original)
    }

    /// Every event that the writers of `events` had seen.
    pub fn ancestors(&self, events: &[EventId]) -> HashSet<EventId> {
        let mut seen = HashSet::new();
        let mut pending = events.to_vec();
        while let Some(id) = pending.pop() {
            let Some(event) = self.events.get(&id) else { continue };
            for named in event.named_events() {
                if seen.insert(*named) {
                    pending.push(*named);
                }
            }
        }
        seen
    }

    /// Whether the writer of any of `later` had seen any of `earlier`.
    pub fn saw(&self, later: &[EventId], earlier: &[EventId]) -> bool {
        let seen = self.ancestors(later);
        earlier.iter().any(|id| seen.contains(id))
    }

    /// Each event after all that it names. Ids break ties, so every clone gets one order.
    pub fn causal_order(&self) -> Vec<EventId> {
        self.order_by(|_| ())
    }

    /// The causal order, with ties broken by `rank` and then by id.
    pub fn order_by<'a, R: Ord>(&'a self, rank: impl Fn(&'a Event) -> R) -> Vec<EventId> {
        if self.events.len() < 2 {
            return self.events.keys().copied().collect();
        }
        let mut unplaced: BTreeMap<EventId, usize> = BTreeMap::new();
        let mut followers: BTreeMap<EventId, Vec<EventId>> = BTreeMap::new();
        let mut ready = BTreeSet::new();
        for (id, event) in self.events.iter() {
            for named in event.named_events().filter(|named| self.events.contains_key(named)) {
                *unplaced.entry(*id).or_default() += 1;
                followers.entry(*named).or_default().push(*id);
            }
            if !unplaced.contains_key(id) {
                ready.insert((rank(event), *id));
            }
        }
        let mut order = Vec::with_capacity(self.events.len());
        while let Some((_, id)) = ready.pop_first() {
            order.push(id);
            for follower in followers.remove(&id).unwrap_or_default() {
                let waiting_for = unplaced.entry(follower).or_default();
                *waiting_for -= 1;
                if *waiting_for == 0 {
                    ready.insert((rank(&self.events[&follower]), follower));
                }
            }
        }
        order
    }
}
