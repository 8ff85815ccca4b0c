//! Counting stale claims. Only those are judged again that a change to memory or the code can touch.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::code::anchors::{Checker, Code, Freshness, Reads, hashed_words};
use crate::code::extract::Patterns;
use crate::error::Result;
use crate::git::{Git, Oid, default_branch, hash_of_path};
use crate::memory::Memory;
use crate::model::{KeyId, Standing};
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

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Stale {
    pub written: usize,
    pub derived: usize,
}

fn total(by_key: &BTreeMap<KeyId, Stale>) -> Stale {
    let sum = |part: fn(&Stale) -> usize| by_key.values().map(part).sum();
    Stale { written: sum(|it| it.written), derived: sum(|it| it.derived) }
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
    let (git, mut verdicts) = (&memory.git, Verdicts::default());
    if catalog.count_tagged(Tag::Perishable)? <= FEW_KEYS {
        verdicts.judge(view, &catalog.keys(Tag::Perishable)?, checker)?;
        return Ok(verdicts.stale);
    }
    let state = State {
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
    };
    let cache =
        git.cache_file(&format!("stale-{}", hash_of_path(&format!("{:?}", git.work_tree()))));
    verdicts = cache.read().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default();
    if verdicts.state != state {
        let pending = match verdicts.outdated(&state, catalog, git) {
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
    let pending =
        &(&catalog.keys(Tag::Dated)? | &catalog.keys(Tag::Renewed)?) | &view.layer_keys()?;
    verdicts.judge(view, &pending, checker)?;
    Ok(verdicts.stale)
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
            let is_stale = |it: &&Standing| checker.judge(&key, it).freshness == Freshness::Stale;
            let (written, derived): (Vec<_>, Vec<_>) =
                key.live().filter(is_stale).partition(|it| key.is_written(it));
            match (written.len(), derived.len()) {
                (0, 0) => self.stale.remove(id),
                (written, derived) => self.stale.insert(*id, Stale { written, derived }),
            };
            match checker.code().take_reads() {
                reads if reads.is_empty() => self.reads.remove(id),
                reads => self.reads.insert(*id, reads),
            };
        }
        Ok(())
    }

    /// The keys whose verdicts may be wrong in the new state. `None` if any may be.
    fn outdated(&self, now: &State, catalog: &Catalog, git: &Git) -> Option<BTreeSet<KeyId>> {
        let then = &self.state;
        let [old, new] = [then, now].map(|state| Oid::from_hex(state.memory_tree.as_bytes()).ok());
        let mut keys =
            &tree::gained_keys(git, old?, new?).ok()? | &tree::gained_keys(git, new?, old?).ok()?;

        let head = |state: &State| match &state.head {
            Some(hex) => git.known_commit(Some(hex)).map(|id| Code::at(git, Some(id))),
            None => Some(Code::at(git, None)),
        };
        let (old, new) = (head(then)?, head(now)?);
        let mut changed = new.changed_since(&old);
        let uncommitted = then.uncommitted.keys().chain(now.uncommitted.keys());
        changed.extend(
            uncommitted
                .filter(|path| then.uncommitted.get(*path) != now.uncommitted.get(*path))
                .cloned(),
        );
        if changed.contains(Patterns::FILE) || new.has_gaps() {
            return None;
        }
        let is_there = |state: &State, code: &Code<'_>, path: &str| {
            state
                .uncommitted
                .get(path)
                .map_or_else(|| code.committed_blob(path).is_some(), Option::is_some)
        };
        let (mut has_other_files, mut folders) = (false, BTreeSet::new());
        for path in &changed {
            keys.append(&mut catalog.keys(Tag::Path(path)).ok()?);
            // A submodule changes as a whole.
            keys.append(&mut catalog.keys_by_prefix(Tag::Path(&format!("{path}/"))).ok()?);
            if is_there(then, &old, path) != is_there(now, &new, path) {
                has_other_files = true;
                folders.extend(path.match_indices('/').map(|(end, _)| &path[..end]));
            }
        }
        for folder in folders {
            keys.append(&mut catalog.keys(Tag::Path(folder)).ok()?);
        }

        let has_other_history = (&then.head, &then.history) != (&now.head, &now.history);
        let (code, mut words) = (Code::current(git), FxHashSet::default());
        for path in changed.iter().filter(|_| !has_other_history && !self.reads.is_empty()) {
            words.extend(hashed_words(&code.read(path).unwrap_or_default()));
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
