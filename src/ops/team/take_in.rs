//! Taking in a commit of the remote: by a fast-forward where that will do, and else by a merge.

use super::sync::{Options, Sync};
use super::{Ledger, Remote};
use crate::error::Result;
use crate::git::{Commit, Oid};
use crate::ops::merge::merge_message;
use crate::ops::resolve::Stop;
use crate::ops::{Lore, diff};
use crate::store::View;
use crate::store::purged::{self, Tombstone};
use crate::store::refs::Line;
use crate::store::validate::Secrets;

/// What the remote has on one ref.
#[derive(Clone, Copy)]
pub(super) struct Theirs {
    pub tip: Oid,
    /// The same history without purged text. If that is another commit, `tip` has been erased here.
    pub clean: Oid,
    /// A claim that it holds, which neither its own tombstones nor a person in this clone purged.
    pub purged_elsewhere: Option<Tombstone>,
}

impl Lore {
    /// Checks and merges a commit of the remote.
    pub(super) fn take_in(
        &self,
        remote: &Remote,
        line: &Line,
        theirs: Oid,
        last_seen: Option<Oid>,
        options: &Options,
        sync: &mut Sync,
    ) -> Result<Theirs> {
        let tracking = remote.tracking_ref(line);
        let label = format!("the memory of {}", remote.label());
        let is_merged =
            |theirs: Oid| line.tip(&self.git)?.map_or(Ok(false), |ours| self.git.is_ancestor(theirs, ours.id));
        let arrived = match is_merged(theirs)? {
            true => self.git.commit(theirs)?,
            false => {
                // A purge takes in what it is about to remove, whichever command finishes it.
                let is_purging = options.purging
                    || purged::holds_any(&self.git, self.git.commit(theirs)?.tree, &self.tombstones()?)?;
                let secrets = if is_purging { Secrets::Tolerated } else { Secrets::Refused };
                let (arrived, doubts) = self.admit_with_doubts(theirs, &label, secrets)?;
                sync.merge.change.notices.extend(doubts.only_current.purge_warning());
                arrived
            }
        };
        if let Some(last_seen) = last_seen.filter(|last_seen| *last_seen != theirs)
            && self.went_backwards(last_seen, &arrived)?
        {
            self.report_rewind(remote, line, sync);
        }
        let purged_elsewhere = if *line == Line::Main { self.purged_elsewhere(&arrived)? } else { None };
        let (clean, notices) = self.obey_tombstones(arrived)?;
        sync.merge.change.notices.extend(notices);
        if !is_merged(clean.id)? {
            let ours = line.tip(&self.git)?.or(Line::Main.tip(&self.git)?);
            sync.pulled.add(self.traffic(&clean, ours.map(|ours| ours.id))?);
            if !self.fast_forward(line, &clean, options, sync)? {
                self.merge_keeping_conflicts(line, &clean, &label, sync)?;
            }
        }
        self.note_merged(&tracking, Some(theirs));
        self.release_rewritten()?;
        Ok(Theirs { tip: theirs, clean: clean.id, purged_elsewhere })
    }

    /// A tombstone from a fork or an archive must not be enough to rewrite the team's history.
    fn purged_elsewhere(&self, arrived: &Commit) -> Result<Option<Tombstone>> {
        let (ours, theirs) = (self.tombstones()?, purged::tombstones(&self.git, arrived.tree)?);
        for tombstone in ours.difference(&theirs) {
            if tombstone.has_text_in(&self.git, arrived.tree)?
                && !Ledger::load(&self.git).purged_here.contains(&tombstone.name())
            {
                return Ok(Some(*tombstone));
            }
        }
        Ok(None)
    }

    pub(in crate::ops) fn fast_forward(
        &self,
        line: &Line,
        theirs: &Commit,
        options: &Options,
        sync: &mut Sync,
    ) -> Result<bool> {
        let writer = (!self.dry_run).then(|| self.git.writer()).transpose()?;
        let ours = line.tip(&self.git)?;
        if let Some(ours) = &ours
            && !self.is_disposable(ours)?
            && !self.git.is_ancestor(ours.id, theirs.id)?
        {
            return Ok(false);
        }
        if let Some(writer) = writer {
            if !writer.swap_ref(&line.ref_name(), ours.as_ref().map(|ours| ours.id), theirs.id, "lore: fast-forward")? {
                return Ok(false);
            }
            sync.merge.change.commit = Some(theirs.id.to_string());
        }
        if options.lists_claims {
            let old = ours.or(Line::Main.tip(&self.git)?.filter(|_| *line != Line::Main));
            let (old, new) =
                (View::new(&self.git, old, Vec::new()), View::new(&self.git, Some(theirs.clone()), Vec::new()));
            sync.merge
                .change
                .claims
                .extend(diff::compare(&old, &new, &self.checker())?.into_iter().map(|differing| differing.claim));
        }
        Ok(true)
    }

    /// Whether the commit only stands in for the team's memory: an empty start, or one with no author.
    pub(super) fn is_disposable(&self, ours: &Commit) -> Result<bool> {
        Ok(ours.parents.is_empty() && (self.git.tree(ours.tree)?.len() == 1 || ours.author.is_placeholder()))
    }

    pub(in crate::ops) fn merge_keeping_conflicts(
        &self,
        line: &Line,
        theirs: &Commit,
        label: &str,
        sync: &mut Sync,
    ) -> Result<()> {
        let (committed, rulings) = self.transact(line, &[], |transaction| {
            let mut rulings = Default::default();
            self.merge_into(transaction, theirs, &mut rulings)?;
            Ok((merge_message(&format!("Merge {label}"), &rulings), rulings))
        })?;
        sync.merge.change.add(committed, &self.checker());
        sync.merge.rulings.decisions.extend(rulings.decisions);
        if !rulings.conflicts.is_empty() {
            sync.merge.rulings.conflicts.extend(rulings.conflicts);
            if !self.dry_run {
                Stop::new(Vec::new(), &sync.merge.rulings.conflicts).save(&self.git)?;
            }
        }
        Ok(())
    }
}
