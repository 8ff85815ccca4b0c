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
        let mut live: Vec<&Standing> =
            self.live().filter(|live| self.dates_allow(live, moment)).collect();
        let past = self.standings.iter().filter(|old| self.held_before_its_end(old, moment));
        if self.cardinality == Cardinality::Many {
            let is_corrected = |old: &Standing| {
                self.replacement_of(old)
                    .is_some_and(|new| self.dates_allow(new, moment) && self.is_dated(new))
            };
            live.extend(past.filter(|old| !is_corrected(old)));
            return live;
        }
        if live.iter().any(|live| live.state.is_accepted() && self.is_dated(live)) {
            return live;
        }
        let past: Vec<&Standing> = past.collect();
        let is_last = |old: &Standing| {
            self.replacement_of(old).is_none_or(|new| past.iter().all(|other| other.id != new.id))
        };
        match past.iter().copied().find(|old| is_last(old)) {
            Some(last) => vec![last],
            None => live,
        }
    }

    /// Whether the claim's first day comes after the moment.
    pub fn starts_after(&self, standing: &Standing, moment: Timestamp) -> bool {
        self.traits.has_dates && self.valid_from(standing).is_some_and(|start| start > moment)
    }

    fn valid_from(&self, standing: &Standing) -> Option<Timestamp> {
        self.latest(standing, |observed| dates::instant(observed.valid_from.as_deref()?))
    }

    fn valid_until<'a>(&'a self, standing: &'a Standing) -> Option<&'a str> {
        self.latest(standing, |observed| observed.until.as_deref())
    }

    fn is_dated(&self, standing: &Standing) -> bool {
        self.latest(standing, |observed| observed.valid_from.as_ref().or(observed.until.as_ref()))
            .is_some()
    }

    fn dates_allow(&self, standing: &Standing, moment: Timestamp) -> bool {
        self.valid_from(standing).is_none_or(|start| start <= moment)
            && self.valid_until(standing).is_none_or(|end| !dates::has_passed(end, moment))
    }

    /// Whether the value gave way to one with another first day, and so was no mistake.
    pub fn is_earlier_value(&self, old: &Standing) -> bool {
        if old.state != State::Superseded || !old.tier.starts_active() {
            return false;
        }
        let replaced_from = self.replacement_of(old).and_then(|new| self.valid_from(new));
        replaced_from.is_some() && replaced_from != self.valid_from(old)
    }

    /// The claim whose event ended this one.
    fn replacement_of(&self, old: &Standing) -> Option<&Standing> {
        let ending = self.event(&old.ended_by?);
        self.standing(ending.claim?)
    }

    /// Whether the value is superseded today, and was true at that moment.
    fn held_before_its_end(&self, old: &Standing, moment: Timestamp) -> bool {
        if old.state != State::Superseded
            || !self.was_accepted(old)
            || !self.dates_allow(old, moment)
        {
            return false;
        }
        // Without a date that ends it, a superseded value was wrong rather than outdated.
        let replaced_from = self.replacement_of(old).and_then(|new| self.valid_from(new));
        self.valid_until(old).is_some() || replaced_from.is_some_and(|start| start > moment)
    }
}
