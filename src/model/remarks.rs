//! What comments without text say about a claim: that it is unreviewed, renewed or pinned.
//!
//! They change what is served and never the fold, so release 0.1.0 gives the same states.

use super::{Event, EventId, Key, Kind, Standing};

impl Event {
    /// An agent's word that the claim holds for this observation's evidence.
    pub fn into_renewal(self) -> Self {
        let remark = self.by_same_writer(Kind::Commented);
        let Self { branch, commit, base, evidence, .. } = self;
        Self { renews: true, branch, commit, base, evidence, ..remark }
    }
}

impl Key {
    /// The claim's comments that have the mark and are not undone, oldest first.
    fn remarks<'a>(
        &'a self,
        standing: &'a Standing,
        has_mark: fn(&Event) -> bool,
    ) -> impl DoubleEndedIterator<Item = (EventId, &'a Event)> {
        standing.remarks.iter().map(|id| (*id, self.event(id))).filter(move |(_, it)| has_mark(it))
    }

    /// Whether the claim once came to main with no person's act.
    pub fn was_shared(&self, standing: &Standing) -> bool {
        self.remarks(standing, |event| event.unreviewed).next().is_some()
    }

    pub fn is_unreviewed(&self, standing: &Standing) -> bool {
        standing.state.is_live() && self.was_shared(standing) && !self.is_persons(standing)
    }

    pub fn renewals<'a>(
        &'a self,
        standing: &'a Standing,
    ) -> impl DoubleEndedIterator<Item = (EventId, &'a Event)> {
        self.remarks(standing, |event| event.renews && !event.evidence.is_empty())
    }

    /// A pin passes to a later text of the note only if a person wrote or approved that text.
    pub fn is_pinned(&self, standing: &Standing) -> bool {
        if !self.traits.has_pins || !standing.state.is_accepted() || !self.is_persons(standing) {
            return false;
        }
        let mut marks = self
            .events()
            .rev()
            .filter(|(id, event)| (event.pins || event.unpins) && self.undone_by(id).is_none());
        let mut lineage = None;
        let is_in_line = |(_, event): &(EventId, &Event)| {
            let lineage = lineage.get_or_insert_with(|| self.lineage(standing.id));
            event.claim.is_some_and(|claim| lineage.contains(&claim))
        };
        marks.find(is_in_line).is_some_and(|(_, event)| event.pins)
    }
}
