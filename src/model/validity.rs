//! What was true on a date, by `valid_from` and `until`.

use jiff::Timestamp;

use super::{Cardinality, Key, Standing, State};
use crate::support::dates;

impl Key {
    /// When the claim was last observed, if any observation of it says.
    pub fn last_observed(&self, standing: &Standing) -> Option<Timestamp> {
        self.basis(standing).rev().find_map(|event| dates::instant(event.writer.time.as_deref()?))
    }

    /// Live claims whose dates allow it, and superseded ones whose dates say so.
    pub fn true_at(&self, moment: Timestamp) -> Vec<&Standing> {
        let start =
            |it: &Standing| self.latest(it, |event| dates::instant(event.valid_from.as_deref()?));
        let end = |it: &Standing| self.latest(it, |event| event.until.clone());
        let covers = |it: &&Standing| {
            start(it).is_none_or(|start| start <= moment)
                && end(it).is_none_or(|end| !dates::has_passed(&end, moment))
        };
        let successor = |old: &Standing| self.standing(self.event(&old.ended_by?).claim?);
        // Without a date that ends it, a superseded value was wrong rather than outdated.
        let past = self.standings.iter().filter(covers).filter(|old| {
            let gave_way_later = successor(old).and_then(start).is_some_and(|start| start > moment);
            old.state == State::Superseded
                && old.tier.starts_active()
                && (end(old).is_some() || gave_way_later)
        });
        let mut live: Vec<&Standing> = self.live().filter(covers).collect();
        if self.cardinality == Cardinality::Many {
            let is_corrected = |old: &&Standing| {
                successor(old).is_some_and(|new| covers(&new) && is_dated(self, new))
            };
            live.extend(past.filter(|old| !is_corrected(old)));
        } else if !live.iter().any(|it| it.state.is_accepted() && is_dated(self, it)) {
            let past: Vec<&Standing> = past.collect();
            let is_last = |old: &&Standing| {
                successor(old).is_none_or(|new| past.iter().all(|other| other.id != new.id))
            };
            if let Some(last) = past.iter().copied().find(is_last) {
                return vec![last];
            }
        }
        live
    }
}

fn is_dated(key: &Key, standing: &Standing) -> bool {
    key.latest(standing, |observed| observed.valid_from.as_ref().or(observed.until.as_ref()))
        .is_some()
}
