//! Undoing a person's answer, so that what it was about waits again.

use super::revert::{revert_all, revert_commit};
use crate::error::Result;
use crate::memory::exchange::reverts::{Targets, added_by, held_by};
use crate::memory::{Change, Memory};
use crate::model::{Claim, Event, Kind};
use crate::store::refs::{self, MemoryRef};
use crate::store::{Message, View};

/// Main only gains entries. So the agents' events that the commit brought there are undone, and
/// each agent's ref gets copies of its own.
pub fn take_back(memory: &Memory, revision: &str) -> Result<Change> {
    let git = &memory.git;
    let Some(commit) = git.known_commit(Some(revision)).map(|id| git.commit(id)).transpose()?
    else {
        return revert_commit(memory, revision, None);
    };
    let added = added_by(git, &commit)?;
    let on_main = held_by(git, &MemoryRef::Main, &added)?;
    let mut copies = Vec::new();
    for name in refs::agent_names(git)? {
        let refname = MemoryRef::Agent(name.clone());
        let own = to_copy(memory, &name, &held_by(git, &refname, &on_main)?)?;
        if !own.is_empty() {
            copies.push((refname, own));
        }
    }
    if copies.is_empty() {
        return revert_commit(memory, revision, None);
    }
    let mut change = revert_all(memory, &commit, added)?;
    for (refname, events) in copies {
        let (committed, ()) = memory.transact_unnamed(&refname, |transaction| {
            for (claim, event) in &events {
                transaction.record(claim, event.clone())?;
            }
            Ok((Message::about("Put back", events.iter().map(|(claim, _)| claim)), ()))
        })?;
        change.add(committed, &memory.checker());
    }
    Ok(change)
}

/// The agent's events among these that nothing but a person's answer has ended, in their order.
fn to_copy(memory: &Memory, agent: &str, brought: &Targets) -> Result<Vec<(Claim, Event)>> {
    let tip = MemoryRef::Agent(agent.to_owned()).tip(&memory.git)?;
    let own = View::new(&memory.git, tip, Vec::new());
    let mut copies = Vec::new();
    for (id, events) in brought {
        let key = own.key(*id)?;
        for (id, event) in key.events().filter(|(id, _)| events.contains(id)) {
            let is_standing = key.undone_by(&id).is_none() && key.ended_by(&id).is_none();
            if let Some(claim) = event.claim.and_then(|claim| key.log.claims.get(&claim))
                && event.is_by_agent()
                && event.kind() != Kind::Undone
                && is_standing
            {
                copies.push((Claim::clone(claim), event.clone()));
            }
        }
    }
    Ok(copies)
}
