//! For a reader that may move no ref: whether a clone or a fetch has left memory to bring in.

use super::is_fresh_clone;
use crate::error::Result;
use crate::memory::{Memory, Notice, Remote, RemoteState};
use crate::ops::lorefile;
use crate::store::refs::{self, MemoryRef};
use crate::store::tracking::Copies;

pub fn left_waiting(memory: &Memory) -> Option<Notice> {
    match is_waiting(memory) {
        Ok(true) => Some(Notice::NotBroughtIn),
        Ok(false) => None,
        Err(error) => Some(Notice::Failed(error)),
    }
}

fn is_waiting(memory: &Memory) -> Result<bool> {
    if is_fresh_clone(memory)? || lorefile::import::has_changed_on_default_branch(memory)? {
        return Ok(true);
    }
    let git = &memory.git;
    let Some(remote) = Remote::for_memory(git) else { return Ok(false) };
    let tracking = remote.tracking_ref(&MemoryRef::Main);
    let state = RemoteState::load(git);
    let merged = state.merged(&tracking);
    let main = git.read_ref(refs::MAIN)?;
    let mut tips = Vec::from_iter(Copies::read(git, &state, &tracking)?.latest());
    if let Some(branch) = remote.branch_tracking_ref() {
        tips.extend(git.read_ref(&branch)?);
    }
    for fetched in tips {
        let Some(main) = main else { return Ok(true) };
        if merged != Some(fetched) && !git.is_ancestor(fetched, main)? {
            return Ok(true);
        }
    }
    Ok(false)
}
