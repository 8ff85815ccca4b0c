//! Cues: when someone will need a claim, in everyday words.

use std::collections::BTreeSet;

use super::{Actor, Cardinality, ClaimId, Event, Key, Standing, State};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cue<'a> {
    pub text: &'a str,
    pub by: Option<Actor>,
}

impl Cue<'_> {
    pub fn is_by_person(&self) -> bool {
        self.by == Some(Actor::Person)
    }
}

impl Event {
    /// The same event, carrying a cue that somebody gave in another one.
    pub fn carrying(self, cue: Option<Cue<'_>>) -> Self {
        let when_by = cue.and_then(|cue| cue.by).filter(|by| Some(*by) != self.by);
        Self { when: cue.map(|cue| cue.text.to_owned()), when_by, ..self }
    }
}

impl Key {
    /// The latest cue of the claim or of a text that it replaced. Any of a person's comes first.
    pub fn cue(&self, standing: &Standing) -> Option<Cue<'_>> {
        if !self.traits.has_cues {
            return None;
        }
        self.cue_among(&self.lineage(standing.id)).or_else(|| {
            // A merge can put one text in another's place when neither writer knew of the other.
            let may_have_won = self.cardinality == Cardinality::One && standing.state.is_accepted();
            let losers = self.standings.iter().filter(|other| other.state == State::Superseded);
            may_have_won.then(|| self.cue_among(&losers.map(|it| it.id).collect()))?
        })
    }

    fn cue_among(&self, claims: &BTreeSet<ClaimId>) -> Option<Cue<'_>> {
        let events: Vec<_> = match claims.first() {
            Some(only) if claims.len() == 1 => self.events_about(Some(*only)).collect(),
            _ => self.events().collect(),
        };
        let mut cues = events.into_iter().rev().filter_map(|(id, event)| {
            let counts = claims.contains(&event.claim?) && self.undone_by(&id).is_none();
            let cue = Cue { text: event.when.as_deref()?, by: event.when_by.or(event.by) };
            counts.then_some(cue)
        });
        let latest = cues.next()?;
        Some([latest].into_iter().chain(cues).find(Cue::is_by_person).unwrap_or(latest))
    }

    /// The claim, and those that it took the place of, directly or not.
    pub(super) fn lineage(&self, claim: ClaimId) -> BTreeSet<ClaimId> {
        let mut lineage = BTreeSet::from([claim]);
        if self
            .events_about(Some(claim))
            .all(|(_, it)| it.overrides.is_empty() && it.replaces.is_none())
        {
            return lineage;
        }
        for (id, event) in self.events().rev() {
            let is_in_line = event.claim.is_some_and(|own| lineage.contains(&own));
            if !is_in_line || !self.is_support(event) || self.undone_by(&id).is_some() {
                continue;
            }
            // A new value also names the values that were long gone, and inherits nothing of those.
            let ended = event.overrides.iter().filter(|old| self.ended_by(old) == Some(id));
            let earlier = ended.filter_map(|old| self.log.events.get(old)?.claim);
            lineage.extend(earlier.chain(event.replaces));
        }
        lineage
    }
}
