//! The work on agents' refs that a promote would bring to main.

use std::collections::HashSet;

use serde::Serialize;

use super::{Memory, Notice};
use crate::error::Result;
use crate::model::{Event, EventId, Key, Kind};
use crate::store::View;
use crate::store::refs::{self, MemoryRef};

#[derive(Debug, Serialize)]
pub struct AgentStatus {
    pub name: String,
    /// Keys that a promote would add to.
    pub unpromoted: usize,
}

/// Those for whom a promote would change what anyone is served.
pub fn agents(memory: &Memory) -> Result<Vec<AgentStatus>> {
    let (main, mut agents) = (View::of_main(&memory.git)?, Vec::new());
    for name in refs::agent_names(&memory.git)? {
        let tip = MemoryRef::Agent(name.clone()).tip(&memory.git)?;
        let view = View::new(&memory.git, main.base.clone(), tip.into_iter().collect());
        let (mut unpromoted, mut matters) = (0, false);
        for key in view.layer_keys()? {
            let (on_main, seen) = (main.key(key)?, view.key(key)?);
            let changes = would_change(&on_main, &seen);
            matters |= changes;
            unpromoted += usize::from(changes || seen.log.events.len() > on_main.log.events.len());
        }
        agents.extend(matters.then_some(AgentStatus { name, unpromoted }));
    }
    Ok(agents)
}

/// What a push should say about the agents whose refs it does not carry.
pub fn left_behind(memory: &Memory, carried: &[String]) -> Option<Notice> {
    // The push is done, and `status` tells of a ref that cannot be read.
    let mut agents = agents(memory).ok()?;
    agents.retain(|agent| !carried.contains(&agent.name));
    let changes = agents.iter().map(|agent| agent.unpromoted).sum();
    (changes > 0)
        .then(|| Notice::StayBehind(changes, agents.into_iter().map(|it| it.name).collect()))
}

fn would_change(on_main: &Key, seen: &Key) -> bool {
    let live = |key: &Key| Vec::from_iter(key.live().map(|it| (it.id, it.state, it.tier)));
    let proposed: HashSet<&EventId> =
        on_main.events().flat_map(|(_, event)| &event.proposes).collect();
    let is_news = |(id, event): (EventId, &Event)| {
        let own =
            event.claim.and_then(|claim| seen.standing(claim)).filter(|it| it.state.is_live());
        let Some(own) = own.filter(|_| !on_main.log.events.contains_key(&id)) else { return false };
        let cue = |key: &Key| Some(key.cue(key.standing(own.id)?)?.text.to_owned());
        match event.kind {
            Kind::Observed => own.supports.contains(&id) && !proposed.contains(&id),
            // A renewal is approved, not promoted.
            Kind::Commented => event.reason.is_some() || cue(on_main) != cue(seen),
            _ => seen.undone_by(&id).is_none(),
        }
    };
    live(on_main) != live(seen) || seen.events().any(is_news)
}
