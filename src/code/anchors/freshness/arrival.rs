//! Telling code that has changed from code that has not arrived in this checkout.

use super::{Checker, Located};
use crate::code::anchors::reach::Observation;
use crate::git::{Commit, Git};
use crate::model::{EventId, Key, KeyId, Kind, Standing};
use crate::store::origin::Origins;
use crate::store::{BRANCH_TRAILER, CODE_TRAILER, refs};
use crate::support::dates;

impl Checker<'_> {
    pub(super) fn observation(&self, key: &Key, id: &EventId) -> Observation {
        let cited = key.event(id).cited_at();
        let merge = key.merge_of_proposal(id);
        Observation {
            branch: cited.branch.map(str::to_owned),
            commit: cited.commit.map(str::to_owned),
            base: cited.base.map(str::to_owned),
            time: cited.time.and_then(dates::instant),
            was_merged: key.event(id).is_proposal() && key.approved_by(id).is_some(),
            merged_by: merge.and_then(|merge| self.code.git.known_commit(merge.cited_at().commit)),
        }
    }

    /// Whether this checkout once had every piece of the observation's evidence that it lacks now.
    pub(super) fn has_arrived(
        &self,
        key: &Key,
        standing: &Standing,
        id: &EventId,
        evidence: &[Located],
    ) -> bool {
        let event = key.event(id);
        let mut observed = self.observation(key, id);
        // A derived event leaves its branch and commit to the memory commit that added it.
        if event.kind() == Kind::Observed && event.evidence().iter().any(|anchor| anchor.derived) {
            let origin = self.origin_of(standing.claim.key(), *id);
            let trailer = |name: &str| origin.as_ref()?.trailer(name).map(str::to_owned);
            observed.branch = trailer(BRANCH_TRAILER);
            observed.commit = trailer(CODE_TRAILER);
        }
        let mut missing =
            event.evidence().iter().zip(evidence).filter(|(_, located)| !located.holds);
        missing.all(|(anchor, _)| {
            let anchor = self.with_lines(anchor, event, standing.id);
            self.revisions.has_reached(&self.code, &anchor, standing.id, &observed)
        })
    }

    /// The memory commit that added an entry. Damaged memory has none.
    fn origin_of(&self, key: KeyId, event: EventId) -> Option<Commit> {
        let git = self.code.git;
        let mut origins = self.origins.borrow_mut();
        let origins = origins.get_or_insert_with(|| Origins::new(git, readable_tips(git)));
        origins.of(key, event).ok().flatten()
    }
}

fn readable_tips(git: &Git) -> Vec<Commit> {
    let refnames = refs::all_refs(git).unwrap_or_default();
    refnames.iter().filter_map(|refname| refname.tip(git).ok().flatten()).collect()
}
