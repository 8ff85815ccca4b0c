//! Syncing that nobody attends: again and again, or once beside a session.

use std::time::{Duration, Instant};

use super::exchange::sync_unattended;
use super::run::{Request, Sync};
use crate::error::Result;
use crate::git::{LockFile, Oid};
use crate::memory::Memory;
use crate::store::refs;
use crate::support::files::OnPath;

/// How often this clone's own refs are looked at.
const TICK: Duration = Duration::from_millis(500);
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// One side pushes within a tick, so a note arrives well within a minute.
const LONGEST_PAUSE: Duration = Duration::from_secs(20);
const LONGEST_PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(120);

/// Says when the next sync is due.
#[derive(Default)]
pub struct Watch {
    pause: Duration,
}

impl Watch {
    /// Syncs once, and notes the refs as they were, so that a write meanwhile is not missed.
    pub fn round(
        &mut self,
        memory: &Memory,
        remote: Option<&str>,
        request: &Request,
    ) -> (Result<Sync>, Pause) {
        let refs = own_refs(memory);
        let outcome = sync_out_of_sight(memory, remote, request);
        self.pause = match &outcome {
            Ok(sync) if sync.pulled.commits + sync.pushed.commits > 0 => SHORTEST_PAUSE,
            Ok(_) => (self.pause * 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE),
            Err(_) => (self.pause * 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE_AFTER_FAILURE),
        };
        if outcome.as_ref().is_ok_and(|sync| sync.pulled.commits > 0) {
            memory.embed_in_background();
        }
        // Clones that were started together should not go on asking together.
        let length = self.pause.mul_f32(0.8 + 0.2 * fastrand::f32());
        (outcome, Pause { length, refs })
    }
}

pub struct Pause {
    length: Duration,
    refs: Vec<(String, Oid)>,
}

impl Pause {
    /// Ends early when this clone's memory changes.
    pub fn wait(self, memory: &Memory) {
        let start = Instant::now();
        loop {
            std::thread::sleep(TICK);
            if start.elapsed() >= self.length || own_refs(memory) != self.refs {
                return;
            }
        }
    }
}

/// Even a person's watcher may print where nobody looks.
fn sync_out_of_sight(memory: &Memory, remote: Option<&str>, request: &Request) -> Result<Sync> {
    let sync = sync_unattended(memory, remote, request)?;
    memory.keep_notices(&sync.merge.change.notices);
    Ok(sync)
}

/// Refs that cannot be read are the next sync's to report.
fn own_refs(memory: &Memory) -> Vec<(String, Oid)> {
    memory.git.refs_under(refs::OWN).unwrap_or_default()
}

/// For `lore.autoSync`. One runs and one waits; any more would find nothing left to do.
pub fn sync_in_turn(memory: &Memory, request: &Request) -> Result<()> {
    let path = memory.git.lock_path(LockFile::AutoSync);
    let queue = memory.git.open_lock(LockFile::AutoSyncQueue)?;
    let turn = memory.git.open_lock(LockFile::AutoSync)?;
    if queue.try_lock().is_err() {
        return Ok(());
    }
    turn.lock().on("lock", &path)?;
    drop(queue);
    let outcome = sync_out_of_sight(memory, None, request);
    memory.embed_in_background();
    outcome?;
    Ok(())
}
