//! What marks say about a claim: that it is unreviewed, renewed or pinned.
//!
//! They change how a claim is served, and never its state.

use super::{Event, EventId, Key, Kind, Standing};

impl Key {
    /// The claim's marks of one kind that are not undone, oldest first.
    fn marks<'a>(
        &'a self,
        standing: &'a Standing,
        kind: Kind,
    ) -> impl DoubleEndedIterator<Item = (EventId, &'a Event)> {
        let marks = standing.marks.iter().map(|id| (*id, self.event(id)));
        marks.filter(move |(_, event)| event.kind() == kind)
    }

    /// Whether the claim came to main with no person's act, and no person has accepted it since.
    pub fn is_unreviewed(&self, standing: &Standing) -> bool {
        standing.state.is_live()
            && self.marks(standing, Kind::Shared).next().is_some()
            && !self.is_persons(standing)
    }

    pub fn renewals<'a>(
        &'a self,
        standing: &'a Standing,
    ) -> impl DoubleEndedIterator<Item = (EventId, &'a Event)> {
        self.marks(standing, Kind::Renewed).filter(|(_, event)| !event.evidence().is_empty())
    }

    /// A pin passes to a later text of the note only if a person wrote or approved that text.
    pub fn is_pinned(&self, standing: &Standing) -> bool {
        self.traits.has_pins
            && standing.state.is_accepted()
            && self.is_persons(standing)
            && self.inherits_pin(standing)
    }

    /// Whether a claim that has been replaced was pinned until then.
    pub fn was_pinned(&self, old: &Standing) -> bool {
        self.inherits_pin(old)
            && self.supports_of(old.id).iter().any(|id| self.event(id).is_by_person())
    }

    /// Whether the last word on the claim, or on a text that it replaced, was to pin it.
    pub fn inherits_pin(&self, standing: &Standing) -> bool {
        if !self.traits.has_pins {
            return false;
        }
        let lineage = self.lineage(standing.id);
        for (id, event) in self.events().rev() {
            let Some(pins) = event.word_on_pin() else { continue };
            let is_in_line = event.claim.is_some_and(|claim| lineage.contains(&claim));
            if is_in_line && self.undone_by(&id).is_none() {
                return pins;
            }
        }
        false
    }
}
