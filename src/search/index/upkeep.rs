//! Choosing the indexes that serve a view, and catching them up when too much has changed.

use std::collections::BTreeSet;
use std::path::Path;

use super::disk::{self, DiskIndex};
use super::document::Tag;
use crate::error::Result;
use crate::git::{Commit, LockFile};
use crate::model::caller::ref_segment;
use crate::model::{KeyId, ontology};
use crate::store::refs::{MAIN, MemoryRef};
use crate::store::{AGENT_TRAILER, View, tree};

/// Up to this many changed keys, an overlay is cheaper than a tantivy commit.
pub const LONGEST_TAIL: usize = 64;
/// An agent's index is dropped unless its work is this many times what has changed since.
const REBUILD_FACTOR: usize = 4;

pub struct Indexes {
    pub main: Option<DiskIndex>,
    /// One agent with much unpromoted work has an index of its own.
    pub agent: Option<DiskIndex>,
}

/// An index, and the keys that it lacks or has in an old state.
struct IndexState {
    index: Option<DiskIndex>,
    changed: BTreeSet<KeyId>,
}

pub fn open(view: &View<'_>) -> Indexes {
    let agent = sole_agent(view)
        .and_then(|agent| DiskIndex::open(view.git, &disk::agent_directory(view.git, &agent)));
    Indexes { main: DiskIndex::open(view.git, &disk::main_directory(view.git)), agent }
}

/// The indexes, caught up where that is due and possible, and the keys that they still have wrong
/// or lack.
pub fn bring_near(view: &View<'_>, indexes: Indexes) -> Result<(Indexes, BTreeSet<KeyId>)> {
    let main = of_main(view, indexes.main)?;
    let agent = of_layers(view, indexes.agent)?;
    let mut changed = &main.changed | &agent.changed;
    let ontology = agent.keys_with_predicate(ontology::PREDICATE)?;
    let refolded = [
        main.refolded_keys(view, changed.iter().chain(&ontology))?,
        agent.refolded_keys(view, changed.iter())?,
    ];
    changed.extend(refolded.into_iter().flatten());
    Ok((Indexes { main: main.index, agent: agent.index }, changed))
}

pub fn sole_agent(view: &View<'_>) -> Option<String> {
    let [layer] = &view.layers[..] else { return None };
    layer.trailer(AGENT_TRAILER).map(ref_segment)
}

fn of_main(view: &View<'_>, index: Option<DiskIndex>) -> Result<IndexState> {
    let base = View::new(view.git, view.base.clone(), Vec::new());
    let is_main = view.base.as_ref().map(|base| base.id) == view.git.read_ref(MAIN)?;
    let state = IndexState::of(&base, index, &|| base.all_keys())?;
    let is_far_behind = is_main && state.changed.len() > LONGEST_TAIL;
    if view.base.is_some() && (state.index.is_none() || is_far_behind) {
        return state.caught_up(&base, &disk::main_directory(view.git), &|| base.all_keys());
    }
    Ok(state)
}

fn of_layers(view: &View<'_>, index: Option<DiskIndex>) -> Result<IndexState> {
    let unindexed = || Ok(IndexState { index: None, changed: view.layer_keys()? });
    let Some(agent) = sole_agent(view) else { return unindexed() };
    let directory = disk::agent_directory(view.git, &agent);
    let state = IndexState::of(view, index, &|| view.layer_keys())?;
    if state.changed.len() <= LONGEST_TAIL {
        return Ok(state);
    }
    let tips = [view.git.read_ref(MAIN)?, view.git.read_ref(&MemoryRef::Agent(agent).ref_name())?];
    let viewed = [view.base.as_ref(), view.layers.first()].map(|commit| Some(commit?.id));
    // The index is not moved to a view of the past.
    if viewed != tips {
        return unindexed();
    }
    // Once main has moved, the agent's work may be promoted, and the index must not fill with
    // main's keys.
    if state.index.as_ref().is_some_and(|index| index.trees[0] != view.base_tree()) {
        let own = unindexed()?;
        if own.changed.len() < state.changed.len() * REBUILD_FACTOR {
            drop(state);
            if let Some(_lock) = try_lock(view) {
                // An index that stays only takes up room.
                let _ = std::fs::remove_dir_all(&directory);
            }
            return Ok(own);
        }
    }
    state.caught_up(view, &directory, &|| view.layer_keys())
}

/// `None` if another process is at the index, or the repository is read-only.
fn try_lock(view: &View<'_>) -> Option<std::fs::File> {
    view.git.open_lock(LockFile::Index).ok().filter(|lock| lock.try_lock().is_ok())
}

fn keys_changed_since(index: &DiskIndex, view: &View<'_>) -> Result<BTreeSet<KeyId>> {
    let mut changed = BTreeSet::new();
    for (then, now) in index.trees.iter().copied().zip(view.trees()) {
        if then != now {
            let git = view.git.apart()?;
            changed.append(&mut tree::gained_keys(&git, then, now)?);
            changed.append(&mut tree::gained_keys(&git, now, then)?);
        }
    }
    Ok(changed)
}

type Keys<'a> = &'a dyn Fn() -> Result<BTreeSet<KeyId>>;

impl IndexState {
    fn of(view: &View<'_>, index: Option<DiskIndex>, all_keys: Keys<'_>) -> Result<Self> {
        // Git may have pruned part of the tree that the index reflects.
        if let Some(index) = index
            && index.trees.len() == view.trees().count()
            && let Ok(changed) = keys_changed_since(&index, view)
        {
            return Ok(Self { index: Some(index), changed });
        }
        Ok(Self { index: None, changed: all_keys()? })
    }

    /// Stays as it is if the index cannot be locked or written, and the overlay then does more.
    fn caught_up(self, view: &View<'_>, directory: &Path, all_keys: Keys<'_>) -> Result<Self> {
        let Some(_lock) = try_lock(view) else { return Ok(self) };
        // Another process may have moved it on before the lock was taken.
        let trees = |index: &Option<DiskIndex>| index.as_ref().map(|index| index.trees.clone());
        let index = DiskIndex::open(view.git, directory);
        let now = if trees(&index) == trees(&self.index) {
            self
        } else {
            Self::of(view, index, all_keys)?
        };
        let changed = &now.changed | &now.refolded_keys(view, now.changed.iter())?;
        let updated = match now.index {
            // An index that cannot be updated may be damaged.
            Some(_) => DiskIndex::update(view, directory, &changed)
                .or_else(|_| DiskIndex::build(view, directory, &all_keys()?)),
            None => DiskIndex::build(view, directory, &changed),
        };
        if updated.is_err() {
            return Ok(now);
        }
        Self::of(view, DiskIndex::open(view.git, directory), all_keys)
    }

    fn keys_with_predicate(&self, predicate: &str) -> Result<Vec<KeyId>> {
        let mut keys = Vec::new();
        for segment in self.index.iter().flat_map(|index| &index.segments) {
            segment.tagged(&Tag::Predicate(predicate).term(), &mut |doc| {
                keys.push(segment.key(doc))
            })?;
        }
        Ok(keys)
    }

    /// The keys that fold differently now, because one of `changed` has changed their predicate's
    /// cardinality.
    fn refolded_keys<'k>(
        &self,
        view: &View<'_>,
        changed: impl Iterator<Item = &'k KeyId>,
    ) -> Result<BTreeSet<KeyId>> {
        let mut refolded = BTreeSet::new();
        let Some(index) = &self.index else { return Ok(refolded) };
        let Some(any) = view.commits().next() else { return Ok(refolded) };
        // Only the trees matter, so any commit can carry them.
        let then = index.trees.iter().map(|tree| Commit { tree: *tree, ..any.clone() });
        let indexed = View::new(view.git, None, then.collect());
        for key in changed {
            let claim = match view.any_claim(*key)? {
                Some(claim) => Some(claim),
                None => indexed.any_claim(*key)?,
            };
            let Some(claim) = claim else { continue };
            let Some(predicate) = ontology::described_predicate(&claim) else { continue };
            if view.cardinality(predicate)? != indexed.cardinality(predicate)? {
                refolded.extend(self.keys_with_predicate(predicate)?);
            }
        }
        Ok(refolded)
    }
}
