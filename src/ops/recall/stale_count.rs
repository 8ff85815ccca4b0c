//! Counting stale claims without judging them all again when neither they nor the code have
//! changed.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::evidence::{Checker, Freshness};
use crate::git::{Oid, default_branch};
use crate::index::{Catalog, Tag};
use crate::memory::Memory;
use crate::model::{KeyId, Standing};
use crate::store::{View, tree};

const CACHE: &str = "stale";
/// Up to this many keys, judging them is quicker than asking git whether the work tree has changed.
const FEW_KEYS: usize = 48;

/// The verdicts on one memory tree, for one state of the code.
#[derive(Serialize, Deserialize)]
struct Verdicts {
    code: String,
    tree: String,
    stale: BTreeMap<KeyId, Stale>,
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
    let judge = |view: &View<'_>,
                 keys: &BTreeSet<KeyId>,
                 stale: &mut BTreeMap<KeyId, Stale>|
     -> Result<()> {
        for id in keys {
            let key = view.key(*id)?;
            let is_stale = |it: &&Standing| checker.judge(&key, it).freshness == Freshness::Stale;
            let (written, derived): (Vec<_>, Vec<_>) =
                key.live().filter(is_stale).partition(|it| key.is_written(it));
            match (written.len(), derived.len()) {
                (0, 0) => stale.remove(id),
                (written, derived) => stale.insert(*id, Stale { written, derived }),
            };
        }
        Ok(())
    };
    let mut stale = BTreeMap::new();
    let perishable = catalog.keys(Tag::Perishable)?;
    if perishable.len() <= FEW_KEYS {
        return judge(view, &perishable, &mut stale).map(|()| stale);
    }

    let code = format!(
        "{} {:?} {:?} {}",
        memory.git.work_tree_stamp()?,
        default_branch(&memory.git),
        memory.git.shallow_commits(),
        checker.review()
    );
    let saved = memory
        .git
        .cache_file(CACHE)
        .read()
        .and_then(|json| serde_json::from_slice::<Verdicts>(&json).ok())
        .filter(|saved| saved.code == code);
    let reusable = saved.and_then(|saved| {
        let (old, new) = (Oid::from_hex(saved.tree.as_bytes()).ok()?, view.base_tree());
        let changed = [(old, new), (new, old)]
            .map(|(from, to)| tree::gained_keys(&memory.git, from, to).ok());
        let [Some(gained), Some(lost)] = changed else { return None };
        Some((saved.stale, &gained | &lost))
    });
    let mut pending;
    (stale, pending) = match reusable {
        Some(reusable) => reusable,
        None => (BTreeMap::new(), &perishable | &view.layer_keys()?),
    };
    if !pending.is_empty() {
        judge(&View::new(&memory.git, view.base.clone(), Vec::new()), &pending, &mut stale)?;
        let verdicts = Verdicts { code, tree: view.base_tree().to_string(), stale: stale.clone() };
        memory.git.cache_file(CACHE).write(serde_json::to_vec(&verdicts).unwrap_or_default());
    }
    // Dates pass, agents' refs move and the reader differs, with no change to the code or to main.
    pending = &(&catalog.keys(Tag::Dated)? | &catalog.keys(Tag::Renewed)?) | &view.layer_keys()?;
    judge(view, &pending, &mut stale).map(|()| stale)
}
