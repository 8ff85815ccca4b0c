//! Taking parts out of an event, and leaving all that the fold reads.

use super::{Body, Event};
use crate::model::{Anchor, EventId};

impl Event {
    /// It names its original, so that no other entry has the same blob, which a purge may erase.
    pub fn to_redacted_blob(&self, original: EventId) -> Vec<u8> {
        [format!("redacts = \"{original}\"\n").into_bytes(), self.to_blob()].concat()
    }

    pub fn evidence_mut(&mut self) -> &mut [Anchor] {
        match &mut self.body {
            Body::Observed(observed) => &mut observed.evidence,
            Body::Renewed(renewed) => &mut renewed.evidence,
            _ => &mut [],
        }
    }

    /// The names of code branches that it holds.
    pub fn branches_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let cited = match &mut self.body {
            Body::Observed(observed) => observed.cited_branch.as_mut(),
            _ => None,
        };
        self.code.branch.as_mut().into_iter().chain(cited)
    }

    pub fn erase_cue(&mut self) {
        match &mut self.body {
            Body::Observed(observed) => {
                observed.when = None;
                observed.when_by = None;
            }
            Body::Cued(cued) => cued.when = None,
            _ => {}
        }
    }

    /// Erases all that its writer typed or cited, but for a cue.
    pub fn erase_texts(&mut self) {
        match &mut self.body {
            Body::Observed(observed) => {
                observed.reason = None;
                observed.test = None;
                observed.falsifier = None;
                observed.on = None;
                observed.package = None;
                observed.evidence.clear();
                observed.scope.clear();
            }
            Body::Renewed(renewed) => renewed.evidence.clear(),
            Body::Superseded(superseded) => superseded.reason = None,
            Body::Retracted(retracted) => retracted.reason = None,
            Body::Held(witnessed) | Body::Contradicted(witnessed) => witnessed.reason = None,
            Body::Commented(commented) => commented.reason = None,
            Body::Decided(decided) => decided.reason = None,
            Body::Undone(undone) => undone.reason = None,
            Body::TaskStep(step) => step.reason = None,
            Body::Approved(_)
            | Body::Withheld(_)
            | Body::Cued(_)
            | Body::Pinned(_)
            | Body::Unpinned(_)
            | Body::Shared(_)
            | Body::Unknown => {}
        }
    }
}
