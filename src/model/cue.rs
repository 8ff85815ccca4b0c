//! Cues: when someone will need a claim, in everyday words.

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
        self.log.events.values().find(|event| event.when.is_some())?;
        self.cue_among(&self.lineage(standing.id)).or_else(|| {
            // A merge can put one text in another's place when neither writer knew of the other.
            let has_lost = |other: &&Standing| other.state == State::Superseded;
            let losers: Vec<_> = self.standings.iter().filter(has_lost).map(|it| it.id).collect();
            self.cue_among(&losers)
                .filter(|_| self.cardinality == Cardinality::One && standing.state.is_accepted())
        })
    }

    fn cue_among(&self, claims: &[ClaimId]) -> Option<Cue<'_>> {
        let mut cues = self.events().rev().filter_map(|(id, event)| {
            let counts = claims.contains(&event.claim?) && self.undone_by(&id).is_none();
            let cue = Cue { text: event.when.as_deref()?, by: event.when_by.or(event.by) };
            counts.then_some(cue)
        });
        let latest = cues.next()?;
        Some([latest].into_iter().chain(cues).find(Cue::is_by_person).unwrap_or(latest))
    }

    /// The claim, and those that it took the place of, directly or not.
    pub(super) fn lineage(&self, claim: ClaimId) -> Vec<ClaimId> {
        let mut lineage = vec![claim];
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
