//! Memory as a person looks through it: paged lists, a note with its surroundings, and its health.

pub mod browse;
pub mod filter;
pub mod health;
pub mod note;
pub mod seen;
pub mod waiting;

use crate::error::Result;
use crate::memory::compare::{Differing, compare};
use crate::memory::{Memory, Remote};
use crate::store::View;
use crate::store::refs::MemoryRef;

/// The range for `diff` that shows what one commit did, on whichever ref it is.
pub fn own_range(memory: &Memory, commit: &str) -> String {
    let known = memory.git.known_commit(Some(commit)).and_then(|id| memory.git.commit(id).ok());
    let parent = known.and_then(|known| known.parents.first().copied());
    parent.map_or(commit.to_owned(), |parent| format!("{parent}..{commit}"))
}

/// What main would add to the remote's memory, as that was last fetched.
pub fn unpushed(memory: &Memory) -> Result<Vec<Differing>> {
    let git = &memory.git;
    let fetched = match Remote::for_memory(git) {
        Some(remote) => remote.last_seen(git, &MemoryRef::Main)?,
        None => None,
    };
    let theirs = fetched.map(|id| git.commit(id)).transpose()?;
    let with_ours = View::new(git, theirs.clone(), Vec::from_iter(MemoryRef::Main.tip(git)?));
    compare(&View::new(git, theirs, Vec::new()), &with_ours, &memory.checker())
}
