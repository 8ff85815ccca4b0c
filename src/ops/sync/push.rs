//! Sending a ref to the remote.

use super::fetch::CopiesBefore;
use super::from_file;
use super::run::{Direction, Run, Theirs, Traffic};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Commit, Oid, Pushed};
use crate::memory::exchange::incoming;
use crate::memory::purge::scrub;
use crate::memory::{Memory, Notice, Remote, RemoteState};
use crate::ops::door::{Departure, Door};
use crate::step::Step;
use crate::store::refs::{self, MemoryRef};
use crate::store::{Message, purged, tree};

/// Commits on main that the memory remote lacked when it was last seen, and has not been offered.
pub fn unpushed(memory: &Memory, remote: &Remote) -> Result<usize> {
    let git = &memory.git;
    let Some(main) = git.read_ref(refs::MAIN)? else { return Ok(0) };
    let theirs = remote.last_seen(git, &MemoryRef::Main)?;
    if theirs == Some(main) {
        return Ok(0);
    }
    let offered = RemoteState::load(git).offered(&remote.tracking_ref(&MemoryRef::Main));
    let Some(offered) = offered.filter(|offered| git.has_object(*offered)) else {
        return Ok(git.commits_beyond(main, theirs.as_slice())?.len());
    };
    // The remote gets copies of our commits, and none of a merge that adds nothing.
    let mut unpushed = 0;
    for id in git.commits_beyond(main, &Vec::from_iter(theirs.into_iter().chain([offered])))? {
        let commit = git.commit(id)?;
        if commit.parents.len() < 2
            || !tree::added(git, &commit, &git.parents(&commit)?)?.is_empty()
        {
            unpushed += 1;
        }
    }
    Ok(unpushed)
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
        let underway = self.request.underway.as_ref();
        let door = Door { memory, remote: &self.remote, refname, theirs: known, underway };
        let Some(Departure { ours, copies, waiting, barred }) = door.pass()? else {
            return Ok(Pushed::Done);
        };
        let (tip, outgoing) = match &copies {
            None => (Some(ours.id), self.outgoing(&ours, known)?),
            Some(copies) => {
                // A purge's history goes out even with nothing above it.
                let tip = copies.tip.or(replaced.and(known));
                (tip, Traffic { commits: copies.commits, claims: copies.claims })
            }
        };
        if !memory.dry_run {
            if let Some(tip) = tip {
                let pushed = self.send(refname, tip, replaced)?;
                if matches!(pushed, Pushed::Rejected(..)) {
                    return Ok(pushed);
                }
            }
            if let Some(sent) = copies.as_ref().and_then(|copies| copies.tip) {
                self.join(refname, sent)?;
            }
            if let Some(tip) = tip {
                self.note_merged(refname, tip);
            }
            let offered = copies.map(|_| ours.id);
            let tracking = self.remote.tracking_ref(refname);
            RemoteState::update(git, |state| state.set_offered(&tracking, offered));
        }
        if waiting > 0 && self.request.trigger.is_asked_for() && self.report.waiting == 0 {
            self.tell([Notice::WaitsForCode(waiting)]);
        }
        let is_told = |notice: &Notice| matches!(notice, Notice::HoldsPurged(_));
        if !barred.is_empty()
            && self.request.trigger.is_asked_for()
            && !self.report.merge.change.notices.iter().any(is_told)
        {
            self.tell([Notice::HoldsPurged(barred)]);
        }
        self.report.waiting = self.report.waiting.max(waiting);
        self.report.pushed.add(outgoing);
        Ok(Pushed::Done)
    }

    fn send(&mut self, refname: &MemoryRef, tip: Oid, replaced: Option<Oid>) -> Result<Pushed> {
        let git = &self.memory.git;
        let tracking = self.remote.tracking_ref(refname);
        let fetched = git.read_ref(&tracking)?;
        let pushed = self.connection().push(tip, &self.remote.their_ref(refname), replaced)?;
        if matches!(pushed, Pushed::Rejected(..)) {
            return Ok(pushed);
        }
        if replaced.is_some() && !self.is_purge() {
            self.tell([Notice::PurgeFinished(self.remote.label())]);
        }
        // What a sync has fetched during the push may be older than this.
        let synced = git.read_ref(&self.remote.synced_ref(refname))?;
        CopiesBefore { fetched, synced }.replace_with(self.memory, &tracking, Some(tip))?;
        Ok(pushed)
    }

    /// Makes the copies part of our history, as the next pull would. They say nothing new.
    fn join(&self, refname: &MemoryRef, sent: Oid) -> Result<()> {
        let sent = self.memory.git.commit(sent)?;
        let title = format!("Merge what was sent to {}", self.remote.public_label());
        self.memory.transact_unnamed(refname, |transaction| {
            transaction.absorb(&sent)?;
            Ok((Message::new(&title), ()))
        })?;
        Ok(())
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
