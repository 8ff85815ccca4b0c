//! The state of memory in a few counts.

use jiff::Timestamp;
use serde::Serialize;

use super::team::{self, Ledger, Remote};
use super::{Lore, Scope};
use crate::dates;
use crate::error::Result;
use crate::index::{Catalog, Tag};
use crate::model::State;
use crate::store::View;
use crate::store::refs::{self, Line};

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

impl Lore {
    pub fn status(&self, scope: &Scope) -> Result<Status> {
        let (view, checker) = (self.view(scope)?, self.checker_for(scope)?);
        let catalog = Catalog::open(&view)?;
        let stale = self.count_stale(&view, &catalog, &checker)?;
        let mut pending_retractions = 0;
        for key in catalog.keys(Tag::PendingRemoval)? {
            pending_retractions +=
                view.key(key)?.live().filter(|standing| !standing.pending_removals.is_empty()).count();
        }
        let remote = Remote::for_memory(&self.git);
        Ok(Status {
            active: catalog.count(State::Active)?,
            draft: catalog.count(State::Draft)?,
            contested: catalog.count(State::Contested)?,
            stale,
            unpushed: remote.as_ref().map_or(Ok(0), |remote| self.unpushed(remote))?,
            remote: remote.as_ref().map(Remote::label),
            initialized: team::init::has_run(&self.git),
            last_fetch: Ledger::load(&self.git)
                .last_contact
                .and_then(|seconds| Timestamp::from_second(seconds).ok())
                .map(dates::format),
            advice: self.staleness_advice(),
            pending_retractions,
            agents: self.unpromoted()?,
            commit: view.base.as_ref().map(|commit| commit.id.to_string()),
        })
    }

    /// Without `init`, nothing keeps a clone's memory current, and its reader should know.
    pub(super) fn staleness_advice(&self) -> Option<String> {
        let remote = Remote::for_memory(&self.git).filter(|_| !team::init::has_run(&self.git))?;
        let was_fetched = matches!(self.git.read_ref(&remote.tracking_ref(&Line::Main)), Ok(Some(_)));
        let age = match Ledger::load(&self.git).last_contact.filter(|_| was_fetched) {
            Some(then) => {
                format!("was last fetched from {} {}", remote.label(), dates::ago(self.now.as_second() - then))
            }
            None => {
                let started = Line::Main.tip(&self.git).ok()??.committer.time.as_second();
                format!(
                    "was last changed {}, and has never been fetched from {}",
                    dates::ago(self.now.as_second() - started),
                    remote.label()
                )
            }
        };
        Some(format!(
            "This memory {age}. Run `git lore sync` to refresh it, or `git lore init` to have pull and push carry it."
        ))
    }

    pub(super) fn unpromoted(&self) -> Result<Vec<AgentStatus>> {
        let main = Line::Main.tip(&self.git)?;
        let mut agents = Vec::new();
        for name in refs::agent_names(&self.git)? {
            let tip = Line::Agent(name.clone()).tip(&self.git)?;
            let unpromoted = View::new(&self.git, main.clone(), tip.into_iter().collect()).layer_keys()?.len();
            agents.extend((unpromoted > 0).then_some(AgentStatus { name, unpromoted }));
        }
        Ok(agents)
    }
}
