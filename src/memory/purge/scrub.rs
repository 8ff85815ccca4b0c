//! Taking purged text out of this clone: its refs, reflogs, caches and objects.

use std::collections::BTreeSet;

use super::copies::Copies;
use super::erasure::Erasure;
use super::secrets;
use crate::error::{Error, Result};
use crate::git::{Commit, Oid, StateFile, Writer};
use crate::memory::{Memory, Notice, Remote, RemoteState};
use crate::search::index;
use crate::store::purged::{self, Tombstone};
use crate::store::refs::{self, MemoryRef, REMOTES, SYNCED};
use crate::store::rewrite::{Rewritten, rewrite};
use crate::support::files::{self, OnPath};

/// Holds a rewritten history until it is merged or pushed, so that `git gc` leaves it alone.
const REWRITTEN: &str = "refs/lore-rewritten";

/// Main's tombstones, and those of a scrub that was cut short.
pub fn tombstones(memory: &Memory) -> Result<BTreeSet<Tombstone>> {
    let mut tombstones = Erasure::load(&memory.git)?.tombstones;
    if let Some(main) = MemoryRef::Main.tip(&memory.git)? {
        tombstones.extend(purged::tombstones(&memory.git, main.tree)?);
    }
    Ok(tombstones)
}

/// Applies the tombstones of main and of the arriving commits to all of them. Each commit becomes
/// its twin, before any of the history that they share is erased. Returns notices.
pub fn obey_tombstones(memory: &Memory, arrived: &mut [&mut Commit]) -> Result<Vec<Notice>> {
    let mut tombstones = tombstones(memory)?;
    let known = tombstones.len();
    for commit in &*arrived {
        tombstones.extend(purged::tombstones(&memory.git, commit.tree)?);
    }
    if tombstones.is_empty() || memory.dry_run {
        return Ok(Vec::new());
    }
    let fetched: Vec<Oid> = arrived.iter().map(|commit| commit.id).collect();
    for commit in &mut *arrived {
        **commit = twin(memory, commit.clone(), &tombstones)?;
    }
    // A tombstone that is new here is worth a look at every reflog too.
    let has_news = tombstones.len() > known;
    let past = if has_news { past_tips(memory)? } else { Vec::new() };
    let mut notices = Vec::new();
    if needs_scrub(memory, [&fetched[..], &past].concat(), &tombstones)? {
        if has_news {
            notices.push(Notice::Scrubbed);
        }
        let arriving = arrived.first().map(|first| &**first);
        notices.extend(scrub(memory, tombstones, &fetched, arriving)?);
        if has_news {
            notices.extend(Copies::holding(memory, &secrets::known(memory)?)?.notices);
        }
    }
    Ok(notices)
}

/// Scrubs the clone if any of its refs holds purged text, as after a purge that was killed.
pub fn scrub_if_needed(memory: &Memory) -> Result<Option<Notice>> {
    let tombstones = tombstones(memory)?;
    if tombstones.is_empty() || memory.dry_run || !needs_scrub(memory, Vec::new(), &tombstones)? {
        return Ok(None);
    }
    scrub(memory, tombstones, &[], None)
}

fn needs_scrub(
    memory: &Memory,
    more_tips: Vec<Oid>,
    tombstones: &BTreeSet<Tombstone>,
) -> Result<bool> {
    if Erasure::path(&memory.git).exists() {
        return Ok(true);
    }
    let tips = [more_tips, present_tips(memory)?].concat();
    let (tainted, _) = split_by_text(memory, tips, tombstones)?;
    Ok(!tainted.is_empty())
}

/// The commit, or its twin in a history without the text that it or main has tombstones for.
pub fn without_purged(memory: &Memory, commit: Commit) -> Result<Commit> {
    let mut tombstones = tombstones(memory)?;
    tombstones.extend(purged::tombstones(&memory.git, commit.tree)?);
    twin(memory, commit, &tombstones)
}

fn twin(memory: &Memory, commit: Commit, tombstones: &BTreeSet<Tombstone>) -> Result<Commit> {
    if memory.dry_run || !purged::holds_any(&memory.git, commit.tree, tombstones)? {
        return Ok(commit);
    }
    let mut writer = memory.git.writer()?;
    let main = MemoryRef::Main.tip(&memory.git)?;
    let clean = Vec::from_iter(main.as_ref().map(|main| main.id));
    let beside = Vec::from_iter(main.as_ref().map(|main| main.tree));
    let rewritten = rewrite(&memory.git, &mut writer, &[commit.id], &clean, tombstones)?;
    let twin = rewritten.new_tip(&memory.git, &mut writer, commit.id, &beside)?;
    hold_rewritten(memory, &writer, twin)?;
    memory.git.commit(twin)
}

pub fn hold_rewritten(memory: &Memory, writer: &Writer<'_>, tip: Oid) -> Result<()> {
    writer.swap_ref(REWRITTEN, memory.git.read_ref(REWRITTEN)?, tip, "lore: rewrite")?;
    Ok(())
}

/// Lets go of the last twin, once it is merged or pushed.
pub fn release_rewritten(memory: &Memory) -> Result<()> {
    if let Some(twin) = memory.git.read_ref(REWRITTEN)?
        && !memory.dry_run
    {
        memory.git.writer()?.delete_ref(REWRITTEN, twin)?;
    }
    Ok(())
}

/// Rewrites this clone's refs, and erases the old history from reflogs, caches and the disk.
/// `fetched` are further commits to erase, and `arriving` is about to be merged.
pub fn scrub(
    memory: &Memory,
    tombstones: BTreeSet<Tombstone>,
    fetched: &[Oid],
    arriving: Option<&Commit>,
) -> Result<Option<Notice>> {
    let mut writer = memory.git.writer()?;
    let mut erasure = Erasure::load(&memory.git)?;
    let mut tips = [fetched, &past_tips(memory)?].concat();
    // These histories may be half erased, and the rest of them is on the list.
    tips.retain(|tip| !erasure.objects.contains(tip));
    tips.extend(present_tips(memory)?.into_iter().chain(arriving.map(|commit| commit.id)));
    erasure.tombstones.extend(tombstones);
    let (tainted, clean) = split_by_text(memory, tips, &erasure.tombstones)?;
    secrets::learn(&memory.git, &writer, &erasure.tombstones, &tainted)?;
    let rewritten = rewrite(&memory.git, &mut writer, &tainted, &clean, &erasure.tombstones)?;
    for hash in &rewritten.cited_lines {
        memory.git.forget_withheld(hash)?;
    }
    erasure.roots.extend(&rewritten.roots);
    erasure.objects.extend(&rewritten.doomed);
    erasure.save(&memory.git)?;

    move_refs(memory, &mut writer, &rewritten, arriving)?;
    index::discard(&memory.git)?;
    // Copies of the exported file, and logged searches, may hold the text too.
    forget_bases(memory)?;
    memory.forget_reads()?;
    memory.forget_quoting_troubles();
    erasure.finish(&memory.git, &writer)
}

/// Takes every ref of memory off the old history, and clears its log.
fn move_refs(
    memory: &Memory,
    writer: &mut Writer<'_>,
    rewritten: &Rewritten,
    arriving: Option<&Commit>,
) -> Result<()> {
    let mut beside = Vec::from_iter(arriving.map(|commit| commit.tree));
    for name in memory_refs(memory)? {
        if let Some(old) = memory.git.read_ref(&name)?
            && rewritten.has_changed(old)
        {
            if name == refs::MAIN || name.starts_with(refs::AGENTS) {
                let new = rewritten.new_tip(&memory.git, writer, old, &beside)?;
                if !writer.swap_ref(&name, Some(old), new, "lore: purge")? {
                    let message = format!("{name} moved while purged text was taken out of it");
                    return Err(Error::repository(message).with_hint("run the command again"));
                }
            } else {
                // The remote's refs are fetched again when they are needed.
                writer.delete_ref(&name, old)?;
            }
        }
        if name == refs::MAIN {
            beside.extend(MemoryRef::Main.tip(&memory.git)?.map(|main| main.tree));
        }
        writer.clear_reflog(&name)?;
    }
    Ok(())
}

/// This clone's own refs, main first, and then its copies of remotes' refs.
fn memory_refs(memory: &Memory) -> Result<Vec<String>> {
    let mut names: Vec<String> =
        refs::all_refs(&memory.git)?.iter().map(MemoryRef::ref_name).collect();
    let branch = Remote::for_memory(&memory.git).and_then(|remote| remote.branch_tracking_ref());
    let agents_on_branches = branch.as_ref().map(|branch| format!("{branch}-agent/"));
    for prefix in agents_on_branches.into_iter().chain([REMOTES, SYNCED].map(String::from)) {
        for (name, _) in memory.git.refs_under(&prefix)? {
            names.push(format!("{prefix}{name}"));
        }
    }
    names.extend(branch);
    names.push(REWRITTEN.to_owned());
    Ok(names)
}

fn present_tips(memory: &Memory) -> Result<Vec<Oid>> {
    let mut tips = Vec::new();
    for name in memory_refs(memory)? {
        tips.extend(memory.git.read_ref(&name)?);
    }
    Ok(tips)
}

/// After a forced update, only a reflog or the record of the last merge leads to the old history.
fn past_tips(memory: &Memory) -> Result<Vec<Oid>> {
    let tracking =
        Remote::for_memory(&memory.git).map(|remote| remote.tracking_ref(&MemoryRef::Main));
    let last_merged =
        tracking.and_then(|tracking| RemoteState::load(&memory.git).merged(&tracking));
    let mut tips = Vec::new();
    for name in memory_refs(memory)? {
        tips.extend(memory.git.reflog_values(&name));
    }
    tips.extend(last_merged);
    Ok(tips)
}

/// The memory commits that hold purged text, and those that do not.
fn split_by_text(
    memory: &Memory,
    commits: Vec<Oid>,
    tombstones: &BTreeSet<Tombstone>,
) -> Result<(Vec<Oid>, Vec<Oid>)> {
    let mut tainted = Vec::new();
    let mut clean = Vec::new();
    for id in BTreeSet::from_iter(commits) {
        // A reflog also names commits that are gone, or that never were memory.
        let Ok(commit) = refs::memory_commit(&memory.git, id, "a ref") else { continue };
        if purged::holds_any(&memory.git, commit.tree, tombstones)? {
            tainted.push(id);
        } else {
            clean.push(id);
        }
    }
    Ok((tainted, clean))
}

fn forget_bases(memory: &Memory) -> Result<()> {
    let bases = memory.git.state_path(StateFile::Bases);
    files::remove(&bases).on("remove", &bases)
}
