//! Counting stale claims. Only those are judged again that a change to memory or the code can touch.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::code::anchors::{Checker, Code, Freshness, Reads, hashed_words};
use crate::code::extract::Patterns;
use crate::error::Result;
use crate::git::{Git, Oid, default_branch, hash_of_path};
use crate::memory::Memory;
use crate::model::{Key, KeyId};
use crate::search::index::{Catalog, Tag};
use crate::store::{View, tree};

/// Up to this many keys, judging them is quicker than asking git whether the work tree has changed.
const FEW_KEYS: usize = 48;

/// The verdicts on one memory tree, for one state of the code.
#[derive(Default, Serialize, Deserialize)]
struct Verdicts {
    state: State,
    stale: BTreeMap<KeyId, Stale>,
    reads: BTreeMap<KeyId, Reads>,
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
struct State {
    memory_tree: String,
    head: Option<String>,
    /// What else tells stale code from code that has not arrived.
    history: String,
    uncommitted: BTreeMap<String, Option<String>>,
}

impl State {
    fn current(git: &Git, view: &View<'_>, checker: &Checker<'_>) -> Result<Self> {
        Ok(Self {
            memory_tree: view.base_tree().to_string(),
            head: git.head().map(|id| id.to_string()),
            history: format!(
                "{:?} {:?} {:?} {}",
                git.current_branch(),
                default_branch(git),
                git.shallow_commits(),
                checker.review()
            ),
            uncommitted: git.uncommitted_files()?,
        })
    }

    /// The keys that differ in the two memory trees. `None` if either cannot be read.
    fn changed_keys(&self, now: &Self, git: &Git) -> Option<BTreeSet<KeyId>> {
        let old = Oid::from_hex(self.memory_tree.as_bytes()).ok()?;
        let new = Oid::from_hex(now.memory_tree.as_bytes()).ok()?;
        let mut keys = tree::gained_keys(git, old, new).ok()?;
        keys.append(&mut tree::gained_keys(git, new, old).ok()?);
        Some(keys)
    }

    /// `None` if the commit is gone.
    fn code_at_head<'a>(&self, git: &'a Git) -> Option<Code<'a>> {
        let commit = match &self.head {
            Some(hex) => Some(git.known_commit(Some(hex))?),
            None => None,
        };
        Some(Code::at(git, commit))
    }

    fn has_file(&self, at_head: &Code<'_>, path: &str) -> bool {
        match self.uncommitted.get(path) {
            Some(content) => content.is_some(),
            None => at_head.committed_blob(path).is_some(),
        }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Stale {
    pub written: usize,
    pub derived: usize,
}

fn total(by_key: &BTreeMap<KeyId, Stale>) -> Stale {
    Stale {
        written: by_key.values().map(|stale| stale.written).sum(),
        derived: by_key.values().map(|stale| stale.derived).sum(),
    }
}

pub fn count_stale(
    memory: &Memory,
    view: &View<'_>,
    catalog: &Catalog,
    checker: &Checker<'_>,
) -> Result<Stale> {
    stale_keys(memory, view, catalog, checker).map(|stale| total(&stale))
}

pub fn stale_keys(
    memory: &Memory,
    view: &View<'_>,
    catalog: &Catalog,
    checker: &Checker<'_>,
) -> Result<BTreeMap<KeyId, Stale>> {
    let git = &memory.git;
    let project = memory.project_git();
    if catalog.count_tagged(Tag::Perishable)? <= FEW_KEYS {
        let mut verdicts = Verdicts::default();
        verdicts.judge(view, &catalog.keys(Tag::Perishable)?, checker)?;
        return Ok(verdicts.stale);
    }
    let state = State::current(project, view, checker)?;
    let work_tree = hash_of_path(&format!("{:?}", project.work_tree()));
    let cache = git.cache_file(&format!("stale-{work_tree}"));
    let stored = cache.read().and_then(|json| serde_json::from_slice(&json).ok());
    let mut verdicts: Verdicts = stored.unwrap_or_default();
    if verdicts.state != state {
        let pending = match verdicts.outdated(&state, catalog, memory) {
            Some(outdated) => outdated,
            None => {
                verdicts = Verdicts::default();
                &catalog.keys(Tag::Perishable)? | &view.layer_keys()?
            }
        };
        verdicts.judge(&View::new(git, view.base.clone(), Vec::new()), &pending, checker)?;
        verdicts.state = state;
        cache.write(serde_json::to_vec(&verdicts).unwrap_or_default());
    }
    // Dates pass, agents' refs move and the reader differs, with no change to the code or to main.
    let mut pending = catalog.keys(Tag::Dated)?;
    pending.append(&mut catalog.keys(Tag::Renewed)?);
    pending.append(&mut view.layer_keys()?);
    verdicts.judge(view, &pending, checker)?;
    Ok(verdicts.stale)
}

fn count_in_key(key: &Key, checker: &Checker<'_>) -> Stale {
    let mut stale = Stale { written: 0, derived: 0 };
    for standing in key.live() {
        if checker.judge(key, standing).freshness != Freshness::Stale {
            continue;
        }
        if key.is_written(standing) {
            stale.written += 1;
        } else {
            stale.derived += 1;
        }
    }
    stale
}

impl Verdicts {
    #[tracing::instrument(name = "judge_keys", skip_all, fields(keys = keys.len()))]
    fn judge(
        &mut self,
        view: &View<'_>,
        keys: &BTreeSet<KeyId>,
        checker: &Checker<'_>,
    ) -> Result<()> {
        checker.code().take_reads();
        for id in keys {
            let key = view.key(*id)?;
            let stale = count_in_key(&key, checker);
            if stale.written + stale.derived == 0 {
                self.stale.remove(id);
            } else {
                self.stale.insert(*id, stale);
            }
            let reads = checker.code().take_reads();
            if reads.is_empty() {
                self.reads.remove(id);
            } else {
                self.reads.insert(*id, reads);
            }
        }
        Ok(())
    }

    /// The keys whose verdicts may be wrong in the new state. `None` if any may be.
    fn outdated(&self, now: &State, catalog: &Catalog, memory: &Memory) -> Option<BTreeSet<KeyId>> {
        let then = &self.state;
        let mut keys = then.changed_keys(now, &memory.git)?;

        let git = memory.project_git();
        let old = then.code_at_head(git)?;
        let new = now.code_at_head(git)?;
        let mut changed = new.changed_since(&old);
        for path in then.uncommitted.keys().chain(now.uncommitted.keys()) {
            if then.uncommitted.get(path) != now.uncommitted.get(path) {
                changed.insert(path.clone());
            }
        }
        if changed.contains(Patterns::FILE) || new.has_gaps() {
            return None;
        }
        let mut has_other_files = false;
        let mut folders = BTreeSet::new();
        for path in &changed {
            keys.append(&mut catalog.keys(Tag::Path(path)).ok()?);
            // A submodule changes as a whole.
            keys.append(&mut catalog.keys_by_prefix(Tag::Path(&format!("{path}/"))).ok()?);
            if then.has_file(&old, path) != now.has_file(&new, path) {
                has_other_files = true;
                folders.extend(path.match_indices('/').map(|(end, _)| &path[..end]));
            }
        }
        for folder in folders {
            keys.append(&mut catalog.keys(Tag::Path(folder)).ok()?);
        }

        let has_other_history = then.head != now.head || then.history != now.history;
        let code = Code::current(git);
        let mut words = FxHashSet::default();
        if !has_other_history && !self.reads.is_empty() {
            for path in &changed {
                words.extend(hashed_words(&code.read(path).unwrap_or_default()));
            }
        }
        let is_touched = |reads: &Reads| {
            reads.history && has_other_history
                || reads.listing && has_other_files
                || !changed.is_empty() && reads.may_see(|path| changed.contains(path), &words)
        };
        keys.extend(self.reads.iter().filter(|(_, reads)| is_touched(reads)).map(|(id, _)| *id));
        Some(keys)
    }
}
