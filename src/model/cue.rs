//! Cues: when someone will need a claim, in everyday words.

use std::collections::BTreeSet;

use super::{Cardinality, ClaimId, Cue, Event, Key, Standing, State};

impl Key {
    pub fn cue(&self, standing: &Standing) -> Option<&str> {
        self.word_on_cue(standing)?.text
    }

    /// The latest word on the claim or on a text that it replaced. Any of a person's comes first.
    pub fn word_on_cue(&self, standing: &Standing) -> Option<Cue<'_>> {
        if !self.traits.has_cues {
            return None;
        }
        if let Some(cue) = self.cue_among(&self.lineage(standing.id)) {
            return Some(cue);
        }
        // A merge can put one text in another's place when neither writer knew of the other.
        if self.cardinality == Cardinality::Many || !standing.state.is_accepted() {
            return None;
        }
        let losers = self
            .standings
            .iter()
            .filter(|other| other.state == State::Superseded && !self.are_apart(standing, other));
        self.cue_among(&losers.map(|loser| loser.id).collect())
    }

    fn cue_among(&self, claims: &BTreeSet<ClaimId>) -> Option<Cue<'_>> {
        let events: Vec<_> = match claims.first() {
            Some(only) if claims.len() == 1 => self.events_about(Some(*only)).collect(),
            _ => self.events().collect(),
        };
        let mut latest = None;
        for (id, event) in events.into_iter().rev() {
            let is_about_them = event.claim.is_some_and(|claim| claims.contains(&claim));
            if !is_about_them || self.undone_by(&id).is_some() {
                continue;
            }
            let cue = event.word_on_cue();
            if cue.is_some_and(|cue| cue.is_by_person()) {
                return cue;
            }
            latest = latest.or(cue);
            if event.renames().is_some() {
                break;
            }
        }
        latest
    }

    /// The claim, and those that it took the place of, directly or not.
    pub fn lineage(&self, claim: ClaimId) -> BTreeSet<ClaimId> {
        let mut lineage = BTreeSet::from([claim]);
        let replaces_nothing =
            |event: &Event| event.overrides().is_empty() && replaced_by(event).is_none();
        if self.events_about(Some(claim)).all(|(_, event)| replaces_nothing(event)) {
            return lineage;
        }
        for (id, event) in self.events().rev() {
            let is_in_line = event.claim.is_some_and(|own| lineage.contains(&own));
            if !is_in_line || !self.is_support(event) || self.undone_by(&id).is_some() {
                continue;
            }
            // A new value also names the values that were long gone, and inherits nothing of those.
            let ended = event.overrides().iter().filter(|old| self.ended_by(old) == Some(id));
            let earlier = ended.filter_map(|old| self.log.events.get(old)?.claim);
            lineage.extend(earlier.chain(replaced_by(event)));
        }
        lineage
    }
}

fn replaced_by(event: &Event) -> Option<ClaimId> {
    event.observed()?.replaces
}
