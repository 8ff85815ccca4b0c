//! The steps of a sync, in their order.

use std::time::{Duration, Instant};

use serde::Serialize;

use super::fetch::{fetch_memory, fetch_ref};
use super::run::{Direction, Request, Run, Sync};
use crate::error::{Error, Result};
use crate::git::{Oid, Pushed, Rejection};
use crate::memory::exchange::unpromoted;
use crate::memory::purge::scrub;
use crate::memory::troubles::TroubleKind;
use crate::memory::{Memory, Notice, Remote, RemoteState};
use crate::model::caller::ref_segment;
use crate::ops::import;
use crate::store::refs::{self, MemoryRef};

/// Each round of a race has a winner, so this is about the number of clones that may push at once.
const PUSH_ATTEMPTS: u64 = 200;
/// How often a remote that is busy and does not move is tried again.
const MOST_STALLS: u64 = 8;
const WAIT_GROWTH: f64 = 1.5;
const MOST_ROUNDS_TO_WAIT: u32 = 32;
const LONGEST_WAIT: Duration = Duration::from_secs(20);
const NO_CUSTOM_REFS: &str = "if the host takes only branches, keep memory on one with \
    `git config lore.remoteRef refs/heads/lore`";

#[derive(Serialize)]
pub struct Fetched {
    pub remote: String,
    /// The name by which commands read what was fetched.
    pub rev: String,
    pub commit: Option<String>,
}

/// Fetches a remote's memory, and merges nothing.
pub fn fetch(memory: &Memory, remote: &str) -> Result<Fetched> {
    let remote = Remote::choose(&memory.git, Some(remote))?;
    let commit = fetch_memory(memory, &remote)?.map(|id| id.to_string());
    Ok(Fetched { remote: remote.label(), rev: format!("{}/main", remote.name), commit })
}

pub fn remote_label(memory: &Memory, remote: Option<&str>) -> Result<String> {
    Ok(Remote::choose(&memory.git, remote)?.label())
}

/// Syncs with the named remote, or else with the memory remote.
pub fn sync(memory: &Memory, remote: Option<&str>, request: &Request) -> Result<Sync> {
    let remote = Remote::choose(&memory.git, remote)?;
    let followed = match import::follow_rules(memory) {
        Ok(change) => change.notices,
        Err(error) => vec![Notice::Skipped("left the imported rules as they were".into(), error)],
    };
    let mut sync = sync_with(memory, &remote, request)?;
    sync.merge.change.notices.extend(followed);
    if request.trigger.is_asked_for() && request.direction != Direction::Pull {
        let carried: Vec<String> = request.agents.iter().map(|name| ref_segment(name)).collect();
        sync.merge.change.notices.extend(unpromoted::left_behind(memory, &carried));
    }
    Ok(sync)
}

/// For a sync that nobody waits for: a failure stays on record until one succeeds.
pub fn sync_unattended(memory: &Memory, remote: Option<&str>, request: &Request) -> Result<Sync> {
    let outcome = sync(memory, remote, request);
    if let Err(error) = &outcome {
        note_failed_sync(memory, remote, request, error);
    }
    outcome
}

/// Only the memory remote has a record, since no later sync need reach another.
pub fn note_failed_sync(memory: &Memory, remote: Option<&str>, request: &Request, error: &Error) {
    let Some(for_memory) = Remote::for_memory(&memory.git) else { return };
    if remote.is_some_and(|named| named != for_memory.address) {
        return;
    }
    let is_pull = request.direction == Direction::Pull;
    memory.note_failure(if is_pull { TroubleKind::Pull } else { TroubleKind::Sync }, error);
}

#[tracing::instrument(skip_all)]
pub fn sync_with(memory: &Memory, remote: &Remote, request: &Request) -> Result<Sync> {
    let mut run = Run::new(memory, remote, request);
    let outcome = run.exchange_all();
    let notices = &run.report.merge.change.notices;
    // An error carries no notices, and the next sync would not give them again.
    if outcome.is_err() {
        memory.keep_notices(notices);
    } else {
        memory.keep_notices_of_agent(notices);
    }
    outcome?;
    if run.remote.is_for_memory(&memory.git) {
        note_synced(memory);
        if request.direction != Direction::Push {
            memory.note_success(TroubleKind::Pull);
        }
        if request.direction != Direction::Pull {
            memory.note_success(TroubleKind::Sync);
        }
    }
    Ok(run.report)
}

/// From now on the clone is no fresh one, and its checks work offline.
fn note_synced(memory: &Memory) {
    let state = RemoteState::load(&memory.git);
    if memory.dry_run || state.has_synced && state.first_fetch_failed.is_none() {
        return;
    }
    RemoteState::update(&memory.git, |state| {
        state.has_synced = true;
        state.first_fetch_failed = None;
    });
}

impl Run<'_> {
    fn exchange_all(&mut self) -> Result<()> {
        let memory = self.memory;
        let request = self.request;
        self.exchange(&MemoryRef::Main)?;
        let pushed_on_main = self.report.pushed;
        for name in &request.agents {
            let name = refs::find_agent(&memory.git, name)?.unwrap_or_else(|| ref_segment(name));
            self.exchange(&MemoryRef::Agent(name))?;
        }
        if request.direction == Direction::Pull || memory.dry_run {
            return Ok(());
        }
        // A purge may have landed while the agents' refs were on their way.
        if request.direction == Direction::Both && self.report.pushed != pushed_on_main {
            self.exchange(&MemoryRef::Main)?;
        }
        match self.purge_agents() {
            Err(error) if !self.is_purge() => {
                let what = "an agent's ref may still hold purged text";
                self.tell([Notice::Skipped(what.into(), error)]);
            }
            purged => purged?,
        }
        scrub::release_rewritten(memory)
    }

    /// Fetches, merges and pushes one ref, and starts again when another clone has pushed first.
    fn exchange(&mut self, refname: &MemoryRef) -> Result<()> {
        let git = &self.memory.git;
        let tracking = self.remote.tracking_ref(refname);
        let mut race = Race::default();
        loop {
            let started = Instant::now();
            let last_merged = RemoteState::load(git).merged(&tracking);
            let last_seen = last_merged.or(self.remote.last_seen(git, refname)?);
            let fetched = fetch_ref(self.memory, &self.remote, self.connection(), refname)?;
            if fetched.is_none() && *refname == MemoryRef::Main && self.turn_to_branch()? {
                continue;
            }
            race.check_that_remote_moved(fetched)?;
            if fetched.is_none()
                && let Some(had) = last_seen
            {
                self.report_rewind(refname, had);
            }
            let theirs = match self.request.direction {
                Direction::Push => match fetched {
                    Some(tip) => Some(self.unmerged(tip)?),
                    None => None,
                },
                _ => self.pull(refname, fetched, last_seen)?,
            };
            if *refname == MemoryRef::Main && race.attempts == 0 {
                self.keep_up();
            }
            if let MemoryRef::Agent(name) = refname
                && fetched.is_none()
            {
                refs::require_agent(git, name)?;
            }
            if self.request.direction == Direction::Pull {
                return Ok(());
            }
            match self.push(refname, theirs)? {
                Pushed::Done => {
                    self.note_restored(refname);
                    return Ok(());
                }
                Pushed::Rejected(Rejection::Declined, error) => {
                    return Err(refused(fetched, error));
                }
                Pushed::Rejected(why, error) => {
                    race.back_off(started.elapsed(), fetched, why, error)?
                }
            }
        }
    }
}

/// Tells a push that lost a race, and is worth another try, from one that the remote refuses.
#[derive(Default)]
struct Race {
    attempts: u64,
    /// Rejections after which the remote had not moved.
    stalls: u64,
    /// The next try starts at a random moment within this time.
    window: Duration,
    /// What the remote had before the last push, and why it rejected that.
    lost: Option<(Option<Oid>, Rejection, Error)>,
}

impl Race {
    /// The wait is measured in rounds, so that clones spread out alike over a slow link and a fast one.
    fn back_off(
        &mut self,
        round: Duration,
        fetched: Option<Oid>,
        why: Rejection,
        rejection: Error,
    ) -> Result<()> {
        self.attempts += 1;
        if self.attempts == PUSH_ATTEMPTS {
            return Err(rejection);
        }
        self.lost = Some((fetched, why, rejection));
        let grown = self.window.mul_f64(WAIT_GROWTH);
        self.window = grown.clamp(round, round * MOST_ROUNDS_TO_WAIT).min(LONGEST_WAIT);
        std::thread::sleep(self.window.mul_f64(fastrand::f64()));
        Ok(())
    }

    /// A rejection was a lost race only if the remote has moved, or was busy about to.
    fn check_that_remote_moved(&mut self, fetched: Option<Oid>) -> Result<()> {
        let Some((before, why, error)) = self.lost.take() else { return Ok(()) };
        if before != fetched {
            return Ok(());
        }
        self.stalls += 1;
        if self.stalls <= MOST_STALLS && why == Rejection::Busy {
            return Ok(());
        }
        Err(refused(fetched, error))
    }
}

fn refused(fetched: Option<Oid>, error: Error) -> Error {
    if fetched.is_none() { error.with_hint(NO_CUSTOM_REFS) } else { error }
}
