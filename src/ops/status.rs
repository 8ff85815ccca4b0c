//! The state of memory in a few counts.

use serde::Serialize;

use super::{Lore, Scope};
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
        let (mut stale, mut pending_retractions) = (0, 0);
        for key in catalog.keys(Tag::Perishable)? {
            let key = view.key(key)?;
            stale += key.live().filter(|standing| checker.is_stale(&key, standing)).count();
        }
        for key in catalog.keys(Tag::PendingRemoval)? {
            pending_retractions +=
                view.key(key)?.live().filter(|standing| !standing.pending_removals.is_empty()).count();
        }
        Ok(Status {
            active: catalog.count(State::Active)?,
            draft: catalog.count(State::Draft)?,
            contested: catalog.count(State::Contested)?,
            stale,
            unpushed: 0,
            pending_retractions,
            agents: self.unpromoted()?,
            commit: view.base.as_ref().map(|commit| commit.id.to_string()),
        })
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
