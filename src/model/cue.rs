//! Cues: when someone will need a claim, in everyday words.

use std::collections::BTreeSet;

use super::{Actor, Body, Cardinality, ClaimId, Event, Key, Observed, Standing, State};

/// Someone's word on a claim's cue.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cue<'a> {
    /// `None` if the word was to have no cue.
    pub text: Option<&'a str>,
    pub by: Option<Actor>,
}

impl<'a> Cue<'a> {
    pub(super) fn of(event: &'a Event) -> Option<Self> {
        match &event.body {
            Body::Cued(cued) => Some(Self { text: cued.when.as_deref(), by: event.writer.by }),
            Body::Observed(Observed { when: Some(text), when_by, .. }) => {
                Some(Self { text: Some(text), by: when_by.or(event.writer.by) })
            }
            _ => None,
        }
    }

    pub fn is_by_person(&self) -> bool {
        self.by == Some(Actor::Person)
    }
}

impl Event<Observed> {
    /// Carries a cue that somebody gave in another event.
    pub fn carry_cue(&mut self, cue: Option<Cue<'_>>) {
        self.body.when = None;
        self.body.when_by = None;
        let Some(Cue { text: Some(text), by }) = cue else { return };
        self.body.when = Some(text.to_owned());
        if by != self.writer.by {
            self.body.when_by = by;
        }
    }
}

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
        let losers = self.standings.iter().filter(|other| other.state == State::Superseded);
        self.cue_among(&losers.map(|loser| loser.id).collect())
    }

    fn cue_among(&self, claims: &BTreeSet<ClaimId>) -> Option<Cue<'_>> {
        let events: Vec<_> = match claims.first() {
            Some(only) if claims.len() == 1 => self.events_about(Some(*only)).collect(),
            _ => self.events().collect(),
        };
        let mut latest = None;
        for (id, event) in events.into_iter().rev() {
            let Some(cue) = Cue::of(event) else { continue };
            let is_about_them = event.claim.is_some_and(|claim| claims.contains(&claim));
            if !is_about_them || self.undone_by(&id).is_some() {
                continue;
            }
            if cue.is_by_person() {
                return Some(cue);
            }
            latest = latest.or(Some(cue));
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
