//! Checking a fetched commit, and merging it.

use super::exchange::{self, Options, Sync};
use crate::error::Result;
use crate::git::{Commit, Oid};
use crate::memory::{Memory, Remote, RemoteState, admit, incoming, scrub};
use crate::store::purged::{self, Tombstone};
use crate::store::refs::MemoryRef;
use crate::store::validate::Secrets;

/// What the remote has on one ref.
#[derive(Clone, Copy)]
pub struct Theirs {
    pub tip: Oid,
    /// The same history without purged text. If that is another commit, `tip` has been erased here.
    pub clean: Oid,
    /// A claim that it holds, which neither its own tombstones nor a person in this clone purged.
    pub purged_elsewhere: Option<Tombstone>,
}

/// Checks and merges a commit of the remote.
pub fn merge_tip(
    memory: &Memory,
    remote: &Remote,
    refname: &MemoryRef,
    theirs: Oid,
    last_seen: Option<Oid>,
    options: &Options,
    sync: &mut Sync,
) -> Result<Theirs> {
    let tracking = remote.tracking_ref(refname);
    let label = format!("the memory of {}", remote.label());
    let is_merged = |theirs: Oid| {
        refname.tip(&memory.git)?.map_or(Ok(false), |ours| memory.git.is_ancestor(theirs, ours.id))
    };
    let arrived = match is_merged(theirs)? {
        true => memory.git.commit(theirs)?,
        false => {
            // A purge takes in what it is about to remove, whichever command finishes it.
            let is_purging = options.purging
                || purged::holds_any(
                    &memory.git,
                    memory.git.commit(theirs)?.tree,
                    &scrub::tombstones(memory)?,
                )?;
            let secrets = if is_purging { Secrets::Tolerated } else { Secrets::Refused };
            let (arrived, doubts) = admit::admit_with_doubts(memory, theirs, &label, secrets)?;
            sync.merge.change.notices.extend(doubts.only_current.purge_warning());
            arrived
        }
    };
    if let Some(last_seen) = last_seen.filter(|last_seen| *last_seen != theirs)
        && admit::went_backwards(memory, last_seen, &arrived)?
    {
        exchange::report_rewind(remote, refname, sync);
    }
    let purged_elsewhere =
        if *refname == MemoryRef::Main { purged_elsewhere(memory, &arrived)? } else { None };
    let mut clean = arrived;
    sync.merge.change.notices.extend(scrub::obey_tombstones(memory, &mut [&mut clean])?);
    if !is_merged(clean.id)? {
        let ours = refname.tip(&memory.git)?.or(MemoryRef::Main.tip(&memory.git)?);
        sync.pulled.add(exchange::traffic(memory, &clean, ours.map(|ours| ours.id))?);
        if !incoming::fast_forward(memory, refname, &clean, options.listing, &mut sync.merge)? {
            incoming::merge_keeping_conflicts(memory, refname, &clean, &label, &mut sync.merge)?;
        }
    }
    exchange::note_merged(memory, &tracking, Some(theirs));
    scrub::release_rewritten(memory)?;
    Ok(Theirs { tip: theirs, clean: clean.id, purged_elsewhere })
}

/// A tombstone from a fork or an archive must not be enough to rewrite the team's history.
fn purged_elsewhere(memory: &Memory, arrived: &Commit) -> Result<Option<Tombstone>> {
    let (ours, theirs) =
        (scrub::tombstones(memory)?, purged::tombstones(&memory.git, arrived.tree)?);
    for tombstone in ours.difference(&theirs) {
        if tombstone.has_text_in(&memory.git, arrived.tree)?
            && !RemoteState::load(&memory.git).purged_here.contains(&tombstone.name())
        {
            return Ok(Some(*tombstone));
        }
    }
    Ok(None)
}
