//! Searching the object store for memory commits whose ref has lost its log too.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::error::Result;
use crate::git::{Commit, Oid, ReflogEntry};
use crate::memory::Memory;
use crate::model::caller::ref_segment;
use crate::ops::import;
use crate::store::refs::{self, AGENTS, MemoryRef};
use crate::store::{AGENT_TRAILER, fork_point};

/// The logs of memory refs, by ref name.
pub type Reflogs = BTreeMap<String, Vec<ReflogEntry>>;

/// How the reason of a reflog entry starts when `git lore` moved the ref.
pub const OWN_MOVE: &str = "lore: ";

/// How the titles start of the only commits that an agent makes on a ref other than its own.
const MADE_FOR_OTHERS: [&str; 3] = ["Propose ", "Start the memory", SYNC_MERGE];
const SYNC_MERGE: &str = "Merge the memory ";

/// The newest commit of each line of work that this clone may have written and main does not reach.
pub fn strays(
    memory: &Memory,
    logs: &Reflogs,
    on_main: &[Commit],
) -> Result<Vec<(MemoryRef, Commit)>> {
    let git = &memory.git;
    let commits = unreached_commits(memory, on_main)?;

    let parents: HashSet<&Oid> = commits.values().flat_map(|commit| &commit.parents).collect();
    let mut heads: BTreeSet<Oid> =
        commits.keys().filter(|id| !parents.contains(id)).copied().collect();
    heads.extend(git.refs_under(AGENTS)?.into_iter().map(|(_, id)| id));
    // An agent that was merged may have lost its ref all the same.
    // Any other merged side was never ours.
    let merged: BTreeSet<Oid> =
        commits.values().filter_map(|commit| commit.parents.get(1)).copied().collect();

    let mut emails: HashSet<String> =
        logs.values().flatten().map(|entry| entry.who.email.clone()).collect();
    // Where git knows no user, only the logs say who has worked here.
    emails.extend(git.identity().ok().map(|(_, committer)| committer.email));
    let mut strays = BTreeSet::new();
    for head in heads.union(&merged) {
        let first_parent = |commit: &&Commit| commits.get(commit.parents.first()?);
        let chain: Vec<&Commit> = std::iter::successors(commits.get(head), first_parent).collect();
        let mut newest: BTreeMap<MemoryRef, Oid> = BTreeMap::new();
        let mut refname = MemoryRef::Main;
        for commit in chain.into_iter().rev() {
            if let Some(agent) = agent_of(memory, commit)? {
                refname = MemoryRef::Agent(agent);
            }
            if emails.contains(&commit.committer.email)
                && !was_logged_then(memory, logs, &refname, commit)
            {
                newest.insert(refname.clone(), commit.id);
            }
        }
        for (refname, id) in newest {
            if refname != MemoryRef::Main || heads.contains(head) {
                strays.insert((refname, id));
            }
        }
    }
    Ok(strays.into_iter().map(|(refname, id)| (refname, commits[&id].clone())).collect())
}

/// The memory commits in the object store that are outside main, agents' refs and archives.
fn unreached_commits(memory: &Memory, on_main: &[Commit]) -> Result<HashMap<Oid, Commit>> {
    let git = &memory.git;
    let on_main: HashSet<Oid> = on_main.iter().map(|commit| commit.id).collect();
    let archived = import::archived_tips(memory)?;
    let outside = git.commits_outside_refs(&[refs::MAIN, &format!("{AGENTS}*")], &archived)?;
    // The rest is code, or what `git gc` has left only a part of.
    let readable = |id: Oid| Some((id, refs::memory_commit(git, id, "a commit").ok()?));
    Ok(outside.into_iter().filter(|id| !on_main.contains(id)).filter_map(readable).collect())
}

/// The agent whose own ref the commit was made on.
fn own_agent(commit: &Commit) -> Option<String> {
    let is_for_others = MADE_FOR_OTHERS.iter().any(|start| commit.title().starts_with(start));
    if is_for_others {
        return None;
    }
    commit.trailer(AGENT_TRAILER).map(ref_segment)
}

/// The agent whose ref the commit was made on, by the agent or by a person who went on from its
/// work.
fn agent_of(memory: &Memory, commit: &Commit) -> Result<Option<String>> {
    let is_on_agents_ref =
        |parent: &Commit| fork_point(parent).is_some() || own_agent(parent).is_some();
    let mut next = Some(commit.clone());
    while let Some(commit) = next {
        if let Some(agent) = own_agent(&commit) {
            return Ok(Some(agent));
        }
        // Both sides of a sync are the same ref, while a promotion's second parent is another's.
        let own_parents = if commit.title().starts_with(SYNC_MERGE) { 2 } else { 1 };
        next = memory.git.parents(&commit)?.into_iter().take(own_parents).find(is_on_agents_ref);
    }
    Ok(None)
}

/// Whether the ref's log was being kept when the commit was made. The log then has the last word: a
/// commit that it lacks lost a race, had its writer killed, or came from elsewhere.
fn was_logged_then(memory: &Memory, logs: &Reflogs, refname: &MemoryRef, commit: &Commit) -> bool {
    let Some(first) = logs.get(&refname.ref_name()).and_then(|log| log.first()) else {
        return false;
    };
    // Dates count in seconds, but a commit is also later than the one that it builds on.
    let builds_on_first = || {
        let Ok(made) = memory.git.commit(first.new) else { return false };
        first.reason == format!("{OWN_MOVE}{}", made.title())
            && memory.git.is_ancestor(first.new, commit.id).unwrap_or(false)
    };
    first.who.time < commit.committer.time
        || first.who.time == commit.committer.time && builds_on_first()
}
