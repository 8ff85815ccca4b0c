//! Everything stored under one key, and the causal order of its events.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

use litemap::LiteMap;

use super::{Claim, ClaimId, Event, EventId};

#[derive(Debug, Clone)]
pub struct KeyLog {
    pub claims: LiteMap<ClaimId, Arc<Claim>>,
    pub events: LiteMap<EventId, Arc<Event>>,
}

impl Default for KeyLog {
    /// Most keys have one entry of each, for which a B-tree would take a node of eleven.
    fn default() -> Self {
        Self { claims: LiteMap::with_capacity(1), events: LiteMap::with_capacity(1) }
    }
}

impl KeyLog {
    /// Any claim of the key: all share its subject and predicate.
    pub fn any_claim(&self) -> Option<&Claim> {
        self.claims.values().next().map(Arc::as_ref)
    }

    pub fn absorb(&mut self, other: &Self) {
        self.claims.extend(other.claims.clone());
        self.events.extend(other.events.clone());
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
