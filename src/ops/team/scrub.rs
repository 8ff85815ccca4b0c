//! Taking purged text out of this clone: its refs, reflogs, caches and objects.

use std::collections::BTreeSet;

use super::erasure::Erasure;
use super::{Ledger, Remote};
use crate::error::{Error, Result};
use crate::git::{Commit, Oid};
use crate::index;
use crate::ops::Lore;
use crate::store::purged::{self, Tombstone};
use crate::store::refs::{self, Line, REMOTES};
use crate::store::rewrite::rewrite;

/// Holds a rewritten history until it is merged or pushed, so that `git gc` leaves it alone.
const REWRITTEN: &str = "refs/lore-rewritten";

impl Lore {
    /// Main's tombstones, and those of a scrub that was cut short.
    pub(super) fn tombstones(&self) -> Result<BTreeSet<Tombstone>> {
        let mut tombstones = Erasure::load(&self.git)?.tombstones;
        if let Some(main) = Line::Main.tip(&self.git)? {
            tombstones.extend(purged::tombstones(&self.git, main.tree)?);
        }
        Ok(tombstones)
    }

    /// Applies the tombstones of main and of an arriving commit to both. Returns the commit to merge, and notices.
    pub(in crate::ops) fn obey_tombstones(&self, arrived: Commit) -> Result<(Commit, Vec<String>)> {
        let mut tombstones = self.tombstones()?;
        let known = tombstones.len();
        tombstones.extend(purged::tombstones(&self.git, arrived.tree)?);
        if tombstones.is_empty() || self.dry_run {
            return Ok((arrived, Vec::new()));
        }
        let (has_news, fetched) = (tombstones.len() > known, arrived.id);
        let clean = self.without_purged(arrived)?;
        let mut tips = vec![fetched];
        // A tombstone that is new here is worth a look at every reflog too.
        if has_news {
            tips.extend(self.past_tips()?);
        }
        let mut notices = Vec::new();
        if self.needs_scrub(tips, &tombstones)? {
            notices.extend(
                has_news
                    .then(|| "a claim was purged: its text is now out of this clone's memory and history too".into()),
            );
            notices.extend(self.scrub(tombstones, &[fetched], Some(&clean))?);
        }
        Ok((clean, notices))
    }

    /// Scrubs the clone if any of its refs holds purged text, as after a purge that was killed.
    pub(super) fn scrub_if_needed(&self) -> Result<Option<String>> {
        let tombstones = self.tombstones()?;
        if tombstones.is_empty() || self.dry_run || !self.needs_scrub(Vec::new(), &tombstones)? {
            return Ok(None);
        }
        self.scrub(tombstones, &[], None)
    }

    fn needs_scrub(&self, more_tips: Vec<Oid>, tombstones: &BTreeSet<Tombstone>) -> Result<bool> {
        if Erasure::path(&self.git).exists() {
            return Ok(true);
        }
        Ok(!self.split_by_text([more_tips, self.present_tips()?].concat(), tombstones)?.0.is_empty())
    }

    /// The commit, or its twin in a history without the text that it or main has tombstones for.
    pub(in crate::ops) fn without_purged(&self, commit: Commit) -> Result<Commit> {
        let mut tombstones = self.tombstones()?;
        tombstones.extend(purged::tombstones(&self.git, commit.tree)?);
        if self.dry_run || !purged::holds_any(&self.git, commit.tree, &tombstones)? {
            return Ok(commit);
        }
        let mut writer = self.git.writer()?;
        let main = Line::Main.tip(&self.git)?;
        let (clean, beside): (Vec<Oid>, Vec<Oid>) = main.iter().map(|main| (main.id, main.tree)).unzip();
        let rewritten = rewrite(&self.git, &mut writer, &[commit.id], &clean, &tombstones)?;
        let twin = rewritten.new_tip(&self.git, &mut writer, commit.id, &beside)?;
        writer.swap_ref(REWRITTEN, self.git.read_ref(REWRITTEN)?, twin, "lore: purge")?;
        self.git.commit(twin)
    }

    /// Lets go of the last twin, once it is merged or pushed.
    pub(super) fn release_rewritten(&self) -> Result<()> {
        match self.git.read_ref(REWRITTEN)? {
            Some(twin) if !self.dry_run => self.git.writer()?.delete_ref(REWRITTEN, twin).map(drop),
            _ => Ok(()),
        }
    }

    /// Rewrites this clone's refs, and erases the old history from reflogs, caches and the disk.
    /// `fetched` are further commits to erase, and `arriving` is about to be merged.
    pub(super) fn scrub(
        &self,
        tombstones: BTreeSet<Tombstone>,
        fetched: &[Oid],
        arriving: Option<&Commit>,
    ) -> Result<Option<String>> {
        let mut writer = self.git.writer()?;
        let mut erasure = Erasure::load(&self.git)?;
        let mut tips = [fetched, &self.past_tips()?].concat();
        // These histories may be half erased, and the rest of them is on the list.
        tips.retain(|tip| !erasure.objects.contains(tip));
        tips.extend(self.present_tips()?.into_iter().chain(arriving.map(|commit| commit.id)));
        erasure.tombstones.extend(tombstones);
        let (tainted, clean) = self.split_by_text(tips, &erasure.tombstones)?;
        let rewritten = rewrite(&self.git, &mut writer, &tainted, &clean, &erasure.tombstones)?;
        erasure.roots.extend(&rewritten.roots);
        erasure.objects.extend(&rewritten.doomed);
        erasure.save(&self.git)?;

        let mut beside = Vec::from_iter(arriving.map(|commit| commit.tree));
        for name in self.memory_refs()? {
            if let Some(old) = self.git.read_ref(&name)?.filter(|old| rewritten.has_changed(*old)) {
                if name == refs::MAIN || name.starts_with(refs::AGENTS) {
                    let new = rewritten.new_tip(&self.git, &mut writer, old, &beside)?;
                    if !writer.swap_ref(&name, Some(old), new, "lore: purge")? {
                        return Err(Error::repository(format!("{name} moved while purged text was taken out of it"))
                            .with_hint("run the command again"));
                    }
                } else {
                    // The remote's refs are fetched again when they are needed.
                    writer.delete_ref(&name, old)?;
                }
            }
            if name == refs::MAIN {
                beside.extend(Line::Main.tip(&self.git)?.map(|main| main.tree));
            }
            writer.clear_reflog(&name)?;
        }
        index::discard(&self.git)?;
        // Copies of the exported file, and logged searches, may hold the text too.
        self.forget_bases()?;
        self.forget_reads()?;
        erasure.finish(&self.git, &writer)
    }

    /// This clone's own refs, main first, and then its copies of remotes' refs.
    fn memory_refs(&self) -> Result<Vec<String>> {
        let mut names: Vec<String> = refs::all_lines(&self.git)?.iter().map(Line::ref_name).collect();
        let branch = Remote::for_memory(&self.git).and_then(|remote| remote.branch_tracking_ref());
        for prefix in branch.iter().map(|branch| format!("{branch}-agent/")).chain([REMOTES.to_owned()]) {
            names.extend(self.git.refs_under(&prefix)?.into_iter().map(|(name, _)| format!("{prefix}{name}")));
        }
        names.extend(branch.into_iter().chain([REWRITTEN.to_owned()]));
        Ok(names)
    }

    fn present_tips(&self) -> Result<Vec<Oid>> {
        self.memory_refs()?.iter().filter_map(|name| self.git.read_ref(name).transpose()).collect()
    }

    /// After a forced update, only a reflog or the record of the last merge leads to the old history.
    fn past_tips(&self) -> Result<Vec<Oid>> {
        let tracking = Remote::for_memory(&self.git).map(|remote| remote.tracking_ref(&Line::Main));
        let last_merged = tracking.and_then(|tracking| Ledger::load(&self.git).merged(&tracking));
        Ok(self.memory_refs()?.iter().flat_map(|name| self.git.reflog_values(name)).chain(last_merged).collect())
    }

    /// The memory commits that hold purged text, and those that do not.
    fn split_by_text(&self, commits: Vec<Oid>, tombstones: &BTreeSet<Tombstone>) -> Result<(Vec<Oid>, Vec<Oid>)> {
        let (mut tainted, mut clean) = (Vec::new(), Vec::new());
        for id in BTreeSet::from_iter(commits) {
            // A reflog also names commits that are gone, or that never were memory.
            let Ok(commit) = refs::memory_commit(&self.git, id, "a ref") else { continue };
            if purged::holds_any(&self.git, commit.tree, tombstones)? { &mut tainted } else { &mut clean }.push(id);
        }
        Ok((tainted, clean))
    }
}
