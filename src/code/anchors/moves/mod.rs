//! Where a folder has moved to, by git's detection of renamed files.

mod removals;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};

use self::removals::Removals;
use crate::error::Result;
use crate::git::{Git, Oid, Rename};

/// What one state of the code has been found to say.
#[derive(Default)]
pub struct Moves {
    pub known: RefCell<HashMap<String, Option<Destination>>>,
    staged: OnceCell<Vec<Rename>>,
    removals: OnceCell<RefCell<Removals>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Destination {
    /// Empty for the top.
    pub folder: String,
    /// It was there before, with files of its own.
    pub is_merged: bool,
}

impl Moves {
    /// For a folder that `head` has, and the disk does not.
    pub fn staged(&self, git: &Git, folder: &str, head: Oid) -> Result<Option<Destination>> {
        let renames = self.staged.get_or_init(|| git.staged_renames(head).unwrap_or_default());
        destination_of(git, folder, head, renames)
    }

    /// For a folder that `head` lacks.
    pub fn committed(
        &self,
        git: &Git,
        work_tree: Option<&Path>,
        folder: &str,
        head: Oid,
    ) -> Result<Option<Destination>> {
        let removals = self.removals.get_or_init(|| Removals::open(git, work_tree).into());
        removals.borrow_mut().destination(git, folder, head)
    }
}

/// The folder that more than half of the files have gone to, each under the name that it had.
fn destination_of(
    git: &Git,
    folder: &str,
    before: Oid,
    renames: &[Rename],
) -> Result<Option<Destination>> {
    let root = git.commit(before)?.tree;
    let mut votes: BTreeMap<&str, usize> = BTreeMap::new();
    for rename in renames {
        if let Some(destination) = vote(folder, rename) {
            *votes.entry(destination).or_default() += 1;
        }
    }
    let Some((winner, count)) = votes.into_iter().max_by_key(|(_, count)| *count) else {
        return Ok(None);
    };
    let Some(old) = git.entry_at(root, folder.as_bytes())? else { return Ok(None) };
    if !old.mode.is_tree() || count * 2 <= git.tree_files(old.id)?.len() {
        return Ok(None);
    }
    let is_merged = winner.is_empty() || git.entry_at(root, winner.as_bytes())?.is_some();
    Ok(Some(Destination { folder: winner.to_owned(), is_merged }))
}

/// What stands in the place of the folder in the file's new path.
fn vote<'a>(folder: &str, rename: &'a Rename) -> Option<&'a str> {
    let rest = rename.from.strip_prefix(folder)?.strip_prefix('/')?;
    let above = rename.to.strip_suffix(rest)?;
    if above.is_empty() { Some(above) } else { above.strip_suffix('/') }
}
