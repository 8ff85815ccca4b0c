//! The state of memory in a few counts.

use jiff::Timestamp;
use serde::Serialize;

use super::stale_count;
use crate::error::Result;
use crate::index::{Catalog, Tag};
use crate::memory::{Memory, Remote, RemoteState, Scope};
use crate::model::State;
use crate::ops::{init, sync};
use crate::store::View;
use crate::store::refs::{self, MemoryRef};
use crate::support::dates;

#[derive(Debug, Serialize)]
pub struct Status {
    pub active: usize,
    pub draft: usize,
    pub contested: usize,
    /// Live claims whose evidence no longer holds, or whose date has passed.
    pub stale: usize,
    /// Commits on main that the memory remote lacks.
    pub unpushed: usize,
    /// The memory remote, if there is one.
    pub remote: Option<String>,
    /// Whether `init` has run in this clone.
    pub initialized: bool,
    pub last_fetch: Option<String>,
    /// How old the memory is and what to run, until `init` has run.
    pub advice: Option<String>,
    pub pending_retractions: usize,
    /// The agents that have something to promote.
    pub agents: Vec<AgentStatus>,
    /// The commit that was read; null where there is no memory yet.
    pub commit: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct AgentStatus {
    pub name: String,
    /// Keys that the agent has changed and main has not got.
    pub unpromoted: usize,
}

impl Status {
    pub fn passes_gate(&self) -> bool {
        self.stale == 0 && self.contested == 0
    }
}

pub fn status(memory: &Memory, scope: &Scope) -> Result<Status> {
    let (view, checker) = (memory.view(scope)?, memory.checker_for(scope)?);
    let catalog = Catalog::open(&view)?;
    let stale = stale_count::count_stale(memory, &view, &catalog, &checker)?;
    let mut pending_retractions = 0;
    for key in catalog.keys(Tag::PendingRemoval)? {
        pending_retractions +=
            view.key(key)?.live().filter(|standing| !standing.pending_removals.is_empty()).count();
    }
    let remote = Remote::for_memory(&memory.git);
    Ok(Status {
        active: catalog.count(State::Active)?,
        draft: catalog.count(State::Draft)?,
        contested: catalog.count(State::Contested)?,
        stale,
        unpushed: remote.as_ref().map_or(Ok(0), |remote| sync::unpushed(memory, remote))?,
        remote: remote.as_ref().map(Remote::label),
        initialized: init::has_run(&memory.git),
        last_fetch: RemoteState::load(&memory.git)
            .last_contact
            .and_then(|seconds| Timestamp::from_second(seconds).ok())
            .map(dates::format),
        advice: staleness_advice(memory),
        pending_retractions,
        agents: unpromoted(memory)?,
        commit: view.base.as_ref().map(|commit| commit.id.to_string()),
    })
}

/// Without `init`, nothing keeps a clone's memory current, and its reader should know.
pub fn staleness_advice(memory: &Memory) -> Option<String> {
    let remote = Remote::for_memory(&memory.git).filter(|_| !init::has_run(&memory.git))?;
    let was_fetched =
        matches!(memory.git.read_ref(&remote.tracking_ref(&MemoryRef::Main)), Ok(Some(_)));
    let age = match RemoteState::load(&memory.git).last_contact.filter(|_| was_fetched) {
        Some(then) => {
            format!(
                "was last fetched from {} {}",
                remote.label(),
                dates::ago(memory.now.as_second() - then)
            )
        }
        None => {
            let started = MemoryRef::Main.tip(&memory.git).ok()??.committer.time.as_second();
            format!(
                "was last changed {}, and has never been fetched from {}",
                dates::ago(memory.now.as_second() - started),
                remote.label()
            )
        }
    };
    Some(format!(
        "This memory {age}. Run `git lore sync` to refresh it, or `git lore init` to have pull \
            and push carry it."
    ))
}

pub fn unpromoted(memory: &Memory) -> Result<Vec<AgentStatus>> {
    let main = MemoryRef::Main.tip(&memory.git)?;
    let mut agents = Vec::new();
    for name in refs::agent_names(&memory.git)? {
        let tip = MemoryRef::Agent(name.clone()).tip(&memory.git)?;
        let unpromoted =
            View::new(&memory.git, main.clone(), tip.into_iter().collect()).layer_keys()?.len();
        agents.extend((unpromoted > 0).then_some(AgentStatus { name, unpromoted }));
    }
    Ok(agents)
}
