//! Memory that a ref of this clone once held and no longer does, and bringing it back.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::strays::{OWN_MOVE, Reflogs, strays};
use crate::error::{ErrorKind, Result};
use crate::git::{Commit, Oid};
use crate::memory::exchange::admit;
use crate::memory::exchange::incoming::{self, Listing};
use crate::memory::exchange::rulings::Merge;
use crate::memory::{Memory, Notice, Remote, RemoteState};
use crate::model::Event;
use crate::store::layout::{self, FORMAT_PATH, Item};
use crate::store::purged::{self, Tombstone};
use crate::store::refs::{self, MemoryRef, REMOTES};
use crate::store::tracking;
use crate::store::tree;
use crate::store::validate::{self, Secrets};

pub struct Loss {
    pub refname: MemoryRef,
    pub commit: Commit,
    /// Claims, events and tombstones that only this commit has.
    pub entries: usize,
}

struct Search<'a> {
    memory: &'a Memory,
    /// For each commit judged so far, whether it and its history keep the format's rules.
    is_sound: HashMap<Oid, bool>,
    candidates: Vec<(MemoryRef, Commit)>,
}

/// What is lost, in the order in which to restore it.
pub fn losses(memory: &Memory, logs: &Reflogs) -> Result<Vec<Loss>> {
    let on_main = memory.git.history(memory.git.read_ref(refs::MAIN)?.as_slice())?;
    let is_sound = on_main.iter().map(|commit| (commit.id, true)).collect();
    let mut search = Search { memory, is_sound, candidates: Vec::new() };
    search.in_reflogs(logs);
    search.in_tracking_refs()?;
    let known: HashSet<Oid> = search.candidates.iter().map(|(_, commit)| commit.id).collect();
    for (refname, commit) in strays(memory, logs, &on_main)? {
        if !known.contains(&commit.id) && search.would_admit(&refname, &commit) {
            search.candidates.push((refname, commit));
        }
    }
    let mut losses = search.losses(&known)?;
    losses.sort_by_key(|loss| loss.refname.clone());
    Ok(losses)
}

/// Merges the commit into its ref as `sync` would. Returns what the user should be told.
pub fn restore(memory: &Memory, Loss { refname, commit, .. }: &Loss) -> Result<Vec<Notice>> {
    let mut merge = Merge::default();
    let label = format!("the memory that {refname} had lost");
    incoming::take(memory, refname, commit, &label, Listing::Nothing, &mut merge)?;
    Ok(merge.notices_with_conflicts())
}

impl Search<'_> {
    /// Each value that `git lore` gave a ref and did not itself move on from.
    fn in_reflogs(&mut self, logs: &Reflogs) {
        for (name, log) in logs {
            let Some(refname) = MemoryRef::of_ref(name) else { continue };
            let mut built_on = None;
            for entry in log.iter().rev().filter(|entry| entry.reason.starts_with(OWN_MOVE)) {
                // When a value is past saving, the one before it is the next best.
                let is_covered = built_on == Some(entry.new) || self.consider(&refname, entry.new);
                let is_fast_forward = entry.reason == "lore: fast-forward";
                built_on = if is_covered && !is_fast_forward { entry.old } else { None };
            }
        }
    }

    /// What each ref held when it was last merged with a remote's, or pushed.
    fn in_tracking_refs(&mut self) -> Result<()> {
        let state = RemoteState::load(&self.memory.git);
        for name in tracking::names(&self.memory.git)? {
            let refname = name
                .rsplit_once("/agent/")
                .map_or(MemoryRef::Main, |(_, agent)| MemoryRef::Agent(agent.to_owned()));
            if let Some(merged) = state.merged(&format!("{REMOTES}{name}")) {
                self.consider(&refname, merged);
            }
        }
        Ok(())
    }

    fn consider(&mut self, refname: &MemoryRef, id: Oid) -> bool {
        // `git gc` or a purge may have erased it.
        let Ok(commit) = refs::memory_commit(&self.memory.git, id, "a reflog") else {
            return false;
        };
        let is_sound = self.has_sound_history(&commit, Secrets::Tolerated);
        if is_sound {
            self.candidates.push((refname.clone(), commit));
        }
        is_sound
    }

    /// Nothing shows that a stray commit was ever accepted here, so it must pass as one from
    /// elsewhere does.
    fn would_admit(&mut self, refname: &MemoryRef, commit: &Commit) -> bool {
        if *refname == MemoryRef::Main {
            let admitted = admit::admit(self.memory, commit.id, "a lost commit", Secrets::Refused);
            let lacks_signature = admitted.is_err_and(|error| error.kind() == ErrorKind::Denied);
            if lacks_signature {
                return false;
            }
        }
        self.has_sound_history(commit, Secrets::Refused)
    }

    fn has_sound_history(&mut self, tip: &Commit, secrets: Secrets) -> bool {
        let git = &self.memory.git;
        let mut pending = vec![tip.id];
        while let Some(&id) = pending.last() {
            if self.is_sound.contains_key(&id) {
                pending.pop();
                continue;
            }
            // An object that cannot be read is what makes a history unsound.
            let Ok(commit) = git.commit(id) else {
                self.is_sound.insert(id, false);
                continue;
            };
            let waiting = pending.len();
            pending.extend(
                commit.parents.iter().filter(|parent| !self.is_sound.contains_key(*parent)),
            );
            if pending.len() == waiting {
                let is_sound = commit.parents.iter().all(|parent| self.is_sound[parent])
                    && validate::commit(git, &commit, secrets)
                        .is_ok_and(|problems| problems.is_empty());
                self.is_sound.insert(id, is_sound);
            }
        }
        self.is_sound[&tip.id]
    }

    /// The candidates that hold something which their ref, main and newer candidates all lack.
    /// Those that are not `known` to have been here count only if no remote has them.
    fn losses(mut self, known: &HashSet<Oid>) -> Result<Vec<Loss>> {
        let memory = self.memory;
        let git = &memory.git;
        let main = MemoryRef::Main.tip(git)?.map_or(git.empty_tree(), |main| main.tree);
        let mut tombstones = purged::tombstones(git, main)?;
        for (_, commit) in &self.candidates {
            tombstones.extend(purged::tombstones(git, commit.tree)?);
        }
        let tips: Vec<Oid> = self.candidates.iter().map(|(_, commit)| commit.id).collect();
        let age: HashMap<Oid, usize> =
            git.history(&tips)?.iter().enumerate().map(|(age, commit)| (commit.id, age)).collect();
        self.candidates.sort_by_key(|(refname, commit)| (refname.clone(), age.get(&commit.id)));

        let mut losses: Vec<Loss> = Vec::new();
        for (refname, commit) in self.candidates {
            let earlier = losses
                .iter()
                .filter(|loss| loss.refname == refname || loss.refname == MemoryRef::Main);
            let mut holders: Vec<Oid> = earlier.map(|loss| loss.commit.tree).collect();
            holders.extend(refname.tip(git)?.map(|tip| tip.tree));
            let entries = count_lacking(memory, &commit, main, &holders, &tombstones)?;
            if entries > 0
                && !incoming::is_disposable(memory, &commit)?
                && (known.contains(&commit.id) || !is_on_a_remote(memory, &refname, commit.id))
            {
                losses.push(Loss { refname, commit, entries });
            }
        }
        Ok(losses)
    }
}

/// How many entries of the commit are in none of the trees, and were not purged.
fn count_lacking(
    Memory { git, .. }: &Memory,
    commit: &Commit,
    main: Oid,
    others: &[Oid],
    tombstones: &BTreeSet<Tombstone>,
) -> Result<usize> {
    let mut lacking = 0;
    tree::gained(git, main, commit.tree, &mut |difference| {
        let mut is_missed = difference.other.is_none() && difference.path != FORMAT_PATH;
        for tree in others {
            is_missed = is_missed && git.entry_at(*tree, difference.path)?.is_none();
        }
        if let Some((key, item)) = layout::parse_path(difference.path)
            && tombstones.iter().any(|tombstone| tombstone.key == key)
        {
            let claim = match item {
                Item::Claim(claim) => Some(claim),
                // An event that names no claim may be about the purged one.
                _ => Event::from_blob(&git.blob(difference.leaf.id)?)
                    .ok()
                    .and_then(|event| event.claim),
            };
            is_missed &= claim.is_some_and(|claim| !tombstones.contains(&Tombstone { key, claim }));
        }
        if is_missed {
            lacking += 1;
        }
        Ok(true)
    })?;
    Ok(lacking)
}

/// A dry run, or a clone from a local path, leaves a remote's commits here without a ref.
fn is_on_a_remote(Memory { git, .. }: &Memory, refname: &MemoryRef, commit: Oid) -> bool {
    let mut remotes: Vec<Remote> =
        git.remotes().iter().filter_map(|name| Remote::choose(git, Some(name)).ok()).collect();
    remotes.extend(Remote::for_memory(git).filter(|remote| !remote.is_configured));
    // A remote that does not answer, or has moved on, proves nothing.
    remotes.iter().any(|remote| {
        let theirs = remote.connect_unattended(git).peek(&remote.their_ref(refname));
        let Ok(Some(theirs)) = theirs else { return false };
        git.is_ancestor(commit, theirs).unwrap_or(false)
    })
}
