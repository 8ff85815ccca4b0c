//! Sending a ref to the remote.

use super::fetch::CopiesBefore;
use super::from_file;
use super::run::{Direction, Run, Theirs, Traffic};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Commit, Oid, Pushed};
use crate::memory::exchange::incoming;
use crate::memory::purge::scrub;
use crate::memory::{Memory, Notice, Remote};
use crate::step::Step;
use crate::store::purged;
use crate::store::refs::{self, MemoryRef};

/// Commits on main that the memory remote lacked when it was last seen.
pub fn unpushed(memory: &Memory, remote: &Remote) -> Result<usize> {
    let Some(main) = memory.git.read_ref(refs::MAIN)? else { return Ok(0) };
    match remote.last_seen(&memory.git, &MemoryRef::Main)? {
        Some(theirs) if theirs == main => Ok(0),
        theirs => Ok(memory.git.commits_beyond(main, theirs.as_slice())?.len()),
    }
}

impl Run<'_> {
    /// The remote's commit, for a push without a pull. A purge on either side needs the pull.
    pub fn unmerged(&self, tip: Oid) -> Result<Theirs> {
        let git = &self.memory.git;
        let tree = git.commit(tip)?.tree;
        let ours = scrub::tombstones(self.memory)?;
        let may_resend =
            !self.request.agents.is_empty() && !purged::tombstones(git, tree)?.is_subset(&ours);
        if may_resend || purged::holds_any(git, tree, &ours)? {
            return Err(self.needs_pull());
        }
        Ok(Theirs { tip, clean: tip, purged_elsewhere: None })
    }

    #[tracing::instrument(skip_all)]
    pub fn push(&mut self, refname: &MemoryRef, theirs: Option<Theirs>) -> Result<Pushed> {
        let memory = self.memory;
        let git = &memory.git;
        if !memory.dry_run && *refname == MemoryRef::Main {
            from_file::name_author(memory)?;
        }
        self.tell(scrub::scrub_if_needed(memory)?);
        let Some(ours) = refname.tip(git)? else { return Ok(Pushed::Done) };
        let known = theirs.map(|theirs| theirs.clean);
        // The one forced push: over a history that differs from ours only by purged text.
        let replaced = theirs.filter(|theirs| theirs.tip != theirs.clean).map(|theirs| theirs.tip);
        if let Some(theirs) = theirs {
            if replaced.is_none() && git.is_ancestor(ours.id, theirs.clean)? {
                return Ok(Pushed::Done);
            }
            self.check_may_push(&ours, theirs)?;
        }
        let outgoing = self.outgoing(&ours, known)?;
        if !memory.dry_run {
            let tracking = self.remote.tracking_ref(refname);
            let fetched = git.read_ref(&tracking)?;
            let pushed =
                self.connection().push(ours.id, &self.remote.their_ref(refname), replaced)?;
            if matches!(pushed, Pushed::Rejected(..)) {
                return Ok(pushed);
            }
            if replaced.is_some() && !self.is_purge() {
                self.tell([Notice::PurgeFinished(self.remote.label())]);
            }
            // What a sync has fetched during the push may be older than this.
            let synced = git.read_ref(&self.remote.synced_ref(refname))?;
            CopiesBefore { fetched, synced }.replace_with(memory, &tracking, Some(ours.id))?;
            self.note_merged(refname, ours.id);
        }
        self.report.pushed.add(outgoing);
        Ok(Pushed::Done)
    }

    fn check_may_push(&self, ours: &Commit, theirs: Theirs) -> Result<()> {
        if let Some(tombstone) = theirs.purged_elsewhere
            && !self.is_purge()
        {
            let step = Step::Run(format!("purge {}", tombstone.claim.short()));
            return Err(self
                .refusal("still holds text that was purged elsewhere, so nothing was pushed")
                .with_steps("a person confirms the purge with {}; then sync again", [step]));
        }
        if self.request.direction == Direction::Push
            && !self.memory.git.is_ancestor(theirs.clean, ours.id)?
        {
            return Err(self.needs_pull());
        }
        Ok(())
    }

    /// What goes out. A dry run counts in the merge that it has not made.
    fn outgoing(&self, ours: &Commit, theirs: Option<Oid>) -> Result<Traffic> {
        let lacks_merge = match theirs {
            Some(theirs) if self.memory.dry_run => !self.memory.git.is_ancestor(theirs, ours.id)?,
            _ => false,
        };
        if lacks_merge && incoming::is_disposable(self.memory, ours)? {
            return Ok(Traffic::default());
        }
        let traffic = self.traffic(ours, theirs)?;
        Ok(Traffic { commits: traffic.commits + usize::from(lacks_merge), ..traffic })
    }

    fn needs_pull(&self) -> Error {
        self.refusal("has memory that this clone has not merged")
            .with_steps("run {} without {}", [Step::Run("sync".into()), Step::Flag("push")])
    }

    fn refusal(&self, cause: &str) -> Error {
        Error::new(ErrorKind::Remote, format!("{} {cause}", self.remote.label()))
    }
}
