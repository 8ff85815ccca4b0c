//! Fetching a remote's memory, whatever kind of clone this is.

use crate::error::Result;
use crate::git::{Connection, Depth, Oid, code_ref, default_branch};
use crate::memory::{Memory, Remote, RemoteState};
use crate::ops::lorefile;
use crate::store::refs::MemoryRef;
use crate::store::tracking::synced_ref;
use crate::store::{layout, tree};

/// Brings the remote's main and agents' refs under `refs/lore-synced/`, and merges nothing.
pub fn fetch_memory(memory: &Memory, remote: &Remote) -> Result<Option<Oid>> {
    let connection = remote.connect(&memory.git);
    fetch_agents(remote, connection)?;
    fetch_ref(memory, remote, connection, &MemoryRef::Main)
}

pub fn fetch_agents(remote: &Remote, connection: Connection<'_>) -> Result<()> {
    let every_agent = MemoryRef::Agent("*".into());
    let folder = remote.tracking_ref(&MemoryRef::Agent(String::new()));
    let fetched_by_git = connection.git.refs_under(&folder)?;
    let refspec = (remote.their_ref(&every_agent), remote.synced_ref(&every_agent));
    connection.fetch(&[refspec], Depth::New)?;
    RemoteState::update(connection.git, |state| {
        for (agent, commit) in fetched_by_git {
            state.set_outdated(&format!("{folder}{agent}"), Some(commit));
        }
    });
    Ok(())
}

/// Fetches the ref with all its history and blobs, whatever kind of clone this is.
#[tracing::instrument(skip_all)]
pub fn fetch_ref(
    memory: &Memory,
    remote: &Remote,
    connection: Connection<'_>,
    refname: &MemoryRef,
) -> Result<Option<Oid>> {
    let their_ref = remote.their_ref(refname);
    let tracking = remote.tracking_ref(refname);
    let synced = remote.synced_ref(refname);
    let before = CopiesBefore::read(memory, &tracking)?;
    // A dry run moves no ref, or the next command would merge what it brought.
    let destination = if memory.dry_run { String::new() } else { synced.clone() };
    let wanted = [(their_ref.clone(), destination)];
    let peeked = if memory.dry_run { connection.peek(&their_ref)? } else { None };
    let depth = if has_cut_history(memory) { Depth::Uncut } else { Depth::New };
    let mut with_code = wanted.to_vec();
    if *refname == MemoryRef::Main && depth == Depth::New {
        with_code.extend(default_branch_refspec(memory, remote));
    }
    let is_missing = connection.fetch(&with_code, depth)?.contains(&their_ref);
    if is_missing {
        move_synced_ref(memory, &synced, before.synced, None)?;
    }
    if !memory.dry_run {
        let is_memory_remote = remote.is_for_memory(&memory.git);
        RemoteState::update(&memory.git, |state| {
            state.set_outdated(&tracking, before.fetched);
            if is_memory_remote {
                state.last_contact = Some(memory.now.as_second());
                state.urls.insert(remote.name.clone(), remote.url(&memory.git));
            }
        });
    }
    let theirs =
        if memory.dry_run || is_missing { peeked } else { memory.git.read_ref(&synced)? };
    if let Some(theirs) = theirs
        && lacks_blobs(memory, theirs)?
    {
        connection.fetch(&wanted, Depth::Again)?;
        // Without its tree, a commit at the cut could not be told from code.
        if has_cut_history(memory) {
            connection.fetch(&wanted, Depth::Uncut)?;
        }
    }
    Ok(theirs)
}

/// Brings the default branch along when its `.lore.md` may hold reviewers' edits. A partial clone
/// leaves that to its own fetches, since ours take no filter.
fn default_branch_refspec(memory: &Memory, remote: &Remote) -> Option<(String, String)> {
    let branch = default_branch(&memory.git)
        .filter(|branch| branch.remote.as_ref() == Some(&remote.address))?;
    if memory.dry_run || memory.git.is_partial_clone() || !lorefile::is_tracked(memory) {
        return None;
    }
    Some((format!("refs/heads/{}", branch.name), code_ref(&remote.address)))
}

pub fn has_cut_history(memory: &Memory) -> bool {
    let is_memory = |id: &Oid| {
        memory.git.commit(*id).is_ok_and(|commit| {
            !commit.parents.is_empty()
                && matches!(layout::format_version(&memory.git, commit.tree), Ok(Some(_)))
        })
    };
    memory.git.shallow_commits().iter().any(is_memory)
}

/// Whether a plain fetch in a partial clone has left out some of the commit's new objects.
pub fn lacks_blobs(memory: &Memory, theirs: Oid) -> Result<bool> {
    if !memory.git.is_partial_clone() {
        return Ok(false);
    }
    let ours = MemoryRef::Main.tip(&memory.git)?.map_or(memory.git.empty_tree(), |ours| ours.tree);
    let all_there = tree::gained(&memory.git, ours, memory.git.commit(theirs)?.tree, &mut |new| {
        Ok(memory.git.has_object(new.leaf.id))
    });
    // A tree that cannot be read was left out too.
    Ok(!all_there.unwrap_or(false))
}

/// What the two copies of a remote's ref held before the remote was reached.
pub struct CopiesBefore {
    pub fetched: Option<Oid>,
    pub synced: Option<Oid>,
}

impl CopiesBefore {
    pub fn read(memory: &Memory, tracking: &str) -> Result<Self> {
        let fetched = memory.git.read_ref(tracking)?;
        let synced = memory.git.read_ref(&synced_ref(tracking))?;
        Ok(Self { fetched, synced })
    }

    /// Notes what the remote holds, unless another sync has done so meanwhile.
    pub fn replace_with(self, memory: &Memory, tracking: &str, tip: Option<Oid>) -> Result<()> {
        if !memory.dry_run {
            move_synced_ref(memory, &synced_ref(tracking), self.synced, tip)?;
            RemoteState::update(&memory.git, |state| state.set_outdated(tracking, self.fetched));
        }
        Ok(())
    }
}

fn move_synced_ref(
    memory: &Memory,
    name: &str,
    old: Option<Oid>,
    commit: Option<Oid>,
) -> Result<()> {
    if memory.dry_run || old == commit {
        return Ok(());
    }
    if let Some(commit) = commit {
        memory.git.writer()?.swap_ref(name, old, commit, "lore: sync")?;
    } else if let Some(old) = old {
        memory.git.writer()?.delete_ref(name, old)?;
    }
    Ok(())
}
