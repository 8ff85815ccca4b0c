//! Clearing purged text out of the agents' refs on a remote.

use super::exchange::Options;
use super::fetch;
use crate::error::Result;
use crate::git::{Connection, Pushed};
use crate::memory::{Memory, Remote, RemoteState, scrub};
use crate::store::refs::MemoryRef;

/// Each failure means that an agent's ref was pushed to in that very moment.
const AGENT_ATTEMPTS: usize = 5;

/// Takes purged text out of the agents' refs on the remote, once for each new tombstone.
///
/// It comes after main is pushed. So whoever pushes an agent's ref meanwhile is seen here, or sees the tombstone.
pub fn purge_remote_agents(
    memory: &Memory,
    remote: &Remote,
    options: &Options,
) -> Result<Option<String>> {
    let tombstones = scrub::tombstones(memory)?.len();
    let is_done =
        RemoteState::load(&memory.git).agents_purged.get(&remote.name) == Some(&tombstones);
    if tombstones == 0 || is_done && !options.purging {
        return Ok(None);
    }
    let connection = remote.connect(&memory.git, options.attended);
    let mut outcome = rewrite_remote_agents(memory, remote, connection)?;
    for _ in 1..AGENT_ATTEMPTS {
        if matches!(outcome, Pushed::Rejected(_)) {
            outcome = rewrite_remote_agents(memory, remote, connection)?;
        }
    }
    // The old histories came in again with the fetch.
    let notice = scrub::scrub_if_needed(memory)?;
    if let Pushed::Rejected(error) = outcome {
        return Err(error);
    }
    RemoteState::update(&memory.git, |state| {
        state.agents_purged.extend([(remote.name.clone(), tombstones)])
    });
    Ok(notice)
}

fn rewrite_remote_agents(
    memory: &Memory,
    remote: &Remote,
    connection: Connection<'_>,
) -> Result<Pushed> {
    fetch::fetch_agents(remote, connection)?;
    for (name, theirs) in
        memory.git.refs_under(&remote.tracking_ref(&MemoryRef::Agent(String::new())))?
    {
        let clean = scrub::without_purged(memory, memory.git.commit(theirs)?)?;
        if clean.id == theirs {
            continue;
        }
        let pushed =
            connection.push(clean.id, &remote.their_ref(&MemoryRef::Agent(name)), Some(theirs))?;
        if matches!(pushed, Pushed::Rejected(_)) {
            return Ok(pushed);
        }
    }
    Ok(Pushed::Done)
}
