//! An entry that was deleted from the default branch's file and is there again, as after `git revert`.

use std::collections::HashSet;

use super::deletion::DELETED;
use super::{Applier, name};
use crate::error::Result;
use crate::git::Commit;
use crate::loremd::FILE_NAME;
use crate::loremd::history::Current;
use crate::memory::Notice;
use crate::model::{ClaimId, Event, Key, Standing, Tier};
use crate::ops::lorefile::put;
use crate::ops::lorefile::versions::{Editor, Versions};
use crate::ops::notes::revise::{Reviser, Revision};
use crate::support::dates;

impl Applier<'_, '_, '_> {
    /// Brings the note back if the merge of its entry is the later word on it.
    pub(super) fn bring_back(
        &mut self,
        current: &Current<'_, Editor>,
        key: &Key,
        gone: &Standing,
        editor: &Editor,
    ) -> Result<()> {
        let merge = self.merge_of(editor)?;
        let Editor::Committed(commit) = &merge else { return Ok(()) };
        let ends = Vec::from_iter(gone.retractions.iter().chain(&gone.ended_by).copied());
        for end in &ends {
            if self.is_later(key.event(end), commit)? {
                return Ok(());
            }
        }
        let was_deleted = ends.iter().any(|end| key.event(end).reason() == Some(DELETED))
            || self.deleted_before(commit)?.contains(&current.entry.id);
        if !was_deleted {
            self.result.notices.push(Notice::StaysRetracted(name(&gone.claim)));
            return Ok(());
        }
        let memory = self.memory;
        let stamp = self.stamp_of_merge(editor)?;
        let checker = self.checker_for(&merge);
        let reviser = Reviser { memory, checker, stamp };
        let mut event = reviser.next_version(key, gone, Revision::default()).event;
        event.body.tier = Some(Tier::APPROVED);
        event.body.waits = false;
        event.body.overrides.clone_from(&gone.retractions);
        if let Some(details) = &current.entry.details {
            put::writer(&mut event.writer, &details.origin);
        }
        self.result.edited.push(gone.claim.as_ref().clone());
        self.record_as_seen(&gone.claim, event.into_any(), ends)
    }

    fn is_later(&self, end: &Event, merge: &Commit) -> Result<bool> {
        let git = &self.memory.git;
        if let Some(seen) = git.known_commit(end.code.commit.as_deref())
            && git.is_ancestor(merge.id, seen)?
        {
            return Ok(true);
        }
        let time = end.writer.time.as_deref().and_then(dates::instant);
        Ok(time.is_none_or(|time| time > merge.committer.time))
    }

    /// The texts that the file had lost before the merge. An export that lags memory can add a
    /// retracted note for the first time, and that is no comeback.
    fn deleted_before(&mut self, merge: &Commit) -> Result<&HashSet<ClaimId>> {
        if !self.deleted_before.contains_key(&merge.id) {
            let mut deleted = HashSet::new();
            if let Some(parent) = self.memory.git.parents(merge)?.first() {
                let mut versions = Versions::new(self.memory, FILE_NAME);
                let file = versions.well_formed_at(parent.id)?.unwrap_or_default();
                let outcome = versions.history(parent.id, None)?.outcome(&file);
                deleted.extend(outcome.deleted.iter().map(|(claim, _)| claim.id()));
            }
            self.deleted_before.insert(merge.id, deleted);
        }
        Ok(&self.deleted_before[&merge.id])
    }
}
