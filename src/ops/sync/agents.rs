//! Clearing purged text out of the agents' refs on a remote.

use super::fetch::fetch_agents;
use super::run::Run;
use crate::error::Result;
use crate::git::{Pushed, Rejection};
use crate::memory::RemoteState;
use crate::memory::purge::scrub;
use crate::store::refs::MemoryRef;

/// Each failure means that an agent's ref was pushed to in that very moment.
const ATTEMPTS: usize = 5;

impl Run<'_> {
    /// Runs once for each new tombstone, after main is pushed. So whoever pushes an agent's ref
    /// meanwhile is seen here, or sees the tombstone.
    pub fn purge_agents(&mut self) -> Result<()> {
        let git = &self.memory.git;
        let name = self.remote.name.clone();
        let tombstones = scrub::tombstones(self.memory)?.len();
        let is_done = || RemoteState::load(git).agents_purged.get(&name) == Some(&tombstones);
        if tombstones == 0 || !self.is_purge() && is_done() {
            return Ok(());
        }
        let mut outcome = self.rewrite_agents()?;
        for _ in 1..ATTEMPTS {
            if matches!(outcome, Pushed::Rejected(why, _) if why != Rejection::Declined) {
                outcome = self.rewrite_agents()?;
            }
        }
        // The old histories came in again with the fetch.
        self.tell(scrub::scrub_if_needed(self.memory)?);
        if let Pushed::Rejected(_, error) = outcome {
            return Err(error);
        }
        RemoteState::update(git, |state| {
            state.agents_purged.insert(name, tombstones);
        });
        Ok(())
    }

    fn rewrite_agents(&self) -> Result<Pushed> {
        let git = &self.memory.git;
        let remote = &self.remote;
        fetch_agents(remote, self.connection())?;
        for (name, tip) in git.refs_under(&remote.synced_ref(&MemoryRef::Agent(String::new())))? {
            let clean = scrub::without_purged(self.memory, git.commit(tip)?)?;
            if clean.id != tip {
                let their_ref = remote.their_ref(&MemoryRef::Agent(name));
                let pushed = self.connection().push(clean.id, &their_ref, Some(tip))?;
                if matches!(pushed, Pushed::Rejected(..)) {
                    return Ok(pushed);
                }
            }
        }
        Ok(Pushed::Done)
    }
}
