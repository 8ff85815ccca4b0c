//! Asking a remote whether it still has its memory, without fetching any.

use super::fetch::CopiesBefore;
use crate::error::Result;
use crate::git::{Git, Oid};
use crate::memory::{Memory, Remote, RemoteState};
use crate::store::refs::MemoryRef;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holding {
    /// It has what it had when it was last seen.
    Same,
    /// Its main is gone, or stands at an earlier commit.
    Less,
    /// Only a fetch can say what has changed.
    Other,
}

pub fn survey(memory: &Memory, remote: &Remote) -> Result<Holding> {
    let git = &memory.git;
    let main = &MemoryRef::Main;
    let tracking = remote.tracking_ref(main);
    let before = CopiesBefore::read(memory, &tracking)?;
    let last_seen = remote.last_seen(git, main)?;
    let had = RemoteState::load(git).merged(&tracking).or(last_seen);
    let tip = remote.connect_unattended(git).peek(&remote.their_ref(main))?;

    let holding = if had.is_some_and(|had| is_less(git, tip, had)) {
        Holding::Less
    } else if tip == last_seen {
        Holding::Same
    } else {
        Holding::Other
    };
    // No ref can hold a commit that has not been fetched.
    let latest_known = if holding == Holding::Other { last_seen } else { tip };
    before.replace_with(memory, &tracking, latest_known)?;
    if memory.dry_run {
        return Ok(holding);
    }
    RemoteState::update(git, |state| {
        // At a new URL, other memory may be somebody else's.
        if holding != Holding::Other {
            state.urls.insert(remote.name.clone(), remote.url(git));
        }
        if holding == Holding::Less
            && let Some(had) = had
        {
            state.set_lost(&tracking, had);
        } else if let Some(lost) = state.lost(&tracking)
            && let Some(tip) = tip
            && git.is_ancestor(lost, tip).unwrap_or(false)
        {
            state.set_restored(&tracking);
        }
    });
    Ok(holding)
}

fn is_less(git: &Git, tip: Option<Oid>, had: Oid) -> bool {
    let Some(tip) = tip else { return true };
    // A commit that this clone lacks is no earlier one.
    tip != had && git.is_ancestor(tip, had).unwrap_or(false)
}
