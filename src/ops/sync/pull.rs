//! Checking a fetched commit, and merging it.

use super::from_file;
use super::run::{Run, Theirs, Trigger};
use crate::error::Result;
use crate::git::{Commit, Oid};
use crate::memory::exchange::admit;
use crate::memory::exchange::incoming::{self, Listing};
use crate::memory::purge::{scrub, secrets};
use crate::memory::{Notice, RemoteState};
use crate::ops::lorefile;
use crate::store::purged::{self, Tombstone};
use crate::store::refs::MemoryRef;
use crate::store::validate::Secrets;

impl Run<'_> {
    #[tracing::instrument(skip_all)]
    pub fn pull(
        &mut self,
        refname: &MemoryRef,
        fetched: Option<Oid>,
        last_seen: Option<Oid>,
    ) -> Result<Option<Theirs>> {
        let memory = self.memory;
        let theirs = match fetched {
            Some(tip) => Some(self.merge_tip(refname, tip, last_seen)?),
            None => None,
        };
        let may_start = self.request.trigger != Trigger::Background && !memory.dry_run;
        if fetched.or(last_seen).is_none() && may_start && from_file::has_only_file(memory)? {
            self.tell(lorefile::start_from_file(memory)?);
        }
        if *refname == MemoryRef::Main {
            from_file::import_reviewed_file(memory, &mut self.report.merge);
        }
        Ok(theirs)
    }

    pub fn merge_tip(
        &mut self,
        refname: &MemoryRef,
        tip: Oid,
        last_seen: Option<Oid>,
    ) -> Result<Theirs> {
        let memory = self.memory;
        let git = &memory.git;
        let label = format!("the memory of {}", self.remote.label());
        let is_merged = |id: Oid| match refname.tip(git)? {
            Some(ours) => git.is_ancestor(id, ours.id),
            None => Ok(false),
        };
        let mut theirs = if is_merged(tip)? { git.commit(tip)? } else { self.admit(tip, &label)? };
        if let Some(last_seen) = last_seen
            && last_seen != tip
            && admit::went_backwards(memory, last_seen, &theirs)?
        {
            self.report_rewind(refname, last_seen);
        } else if let Some(lost) = RemoteState::load(git).lost(&self.remote.tracking_ref(refname))
            && !admit::went_backwards(memory, lost, &theirs)?
        {
            self.note_restored(refname);
        }
        let purged_elsewhere =
            if *refname == MemoryRef::Main { self.purged_elsewhere(&theirs)? } else { None };
        self.tell(scrub::obey_tombstones(memory, &mut [&mut theirs])?);
        if !is_merged(theirs.id)? {
            let ours = refname.tip(git)?.or(MemoryRef::Main.tip(git)?);
            let traffic = self.traffic(&theirs, ours.map(|ours| ours.id))?;
            self.report.pulled.add(traffic);
            self.tell(secrets::arriving(memory, &theirs)?);
            let listing = if self.request.trigger.is_asked_for() {
                Listing::ChangedClaims
            } else {
                Listing::Nothing
            };
            let source = format!("the memory of {}", self.remote.public_label());
            incoming::take(memory, refname, &theirs, &source, listing, &mut self.report.merge)?;
        }
        self.note_merged(refname, tip);
        scrub::release_rewritten(memory)?;
        Ok(Theirs { tip, clean: theirs.id, purged_elsewhere })
    }

    fn admit(&mut self, tip: Oid, label: &str) -> Result<Commit> {
        let memory = self.memory;
        let git = &memory.git;
        // A purge takes in what it is about to remove, whichever command finishes it.
        let is_purge = self.is_purge()
            || purged::holds_any(git, git.commit(tip)?.tree, &scrub::tombstones(memory)?)?;
        let policy = if is_purge { Secrets::Tolerated } else { Secrets::Refused };
        let (commit, suspects) = admit::admit_with_suspects(memory, tip, label, policy)?;
        self.tell(suspects.purge_warning().map(Notice::Remark));
        Ok(commit)
    }

    /// A tombstone from a fork or an archive must not be enough to rewrite the team's history.
    fn purged_elsewhere(&self, theirs: &Commit) -> Result<Option<Tombstone>> {
        let git = &self.memory.git;
        let known_there = purged::tombstones(git, theirs.tree)?;
        for tombstone in scrub::tombstones(self.memory)?.difference(&known_there) {
            if tombstone.has_text_in(git, theirs.tree)?
                && !RemoteState::load(git).purged_here.contains(&tombstone.name())
            {
                return Ok(Some(*tombstone));
            }
        }
        Ok(None)
    }
}
