//! The commit that removed each folder, cached so that a new commit costs no new search.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{Destination, destination_of};
use crate::error::Result;
use crate::git::{CacheFile, Git, Oid, Rename, hash_of_path};

/// Past this many new commits, git's own search is the faster.
const MOST_NEW_COMMITS: usize = 500;

/// For one commit of the code.
pub struct Removals {
    stored: Stored,
    /// Only a work tree has one, so that a look at an old commit does not displace it.
    cache: Option<CacheFile>,
    /// By the commit at which an earlier search was made.
    gaps: HashMap<Oid, Option<Gap>>,
    /// By the commits that were compared. One commit often moves many folders.
    renames: HashMap<(Oid, Oid), Vec<Rename>>,
    has_news: bool,
}

#[derive(Default, Serialize, Deserialize)]
struct Stored {
    /// Where a shallow clone was cut. More history may show more.
    cut: Vec<String>,
    folders: BTreeMap<String, Search>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Search {
    made_at: String,
    removal: Option<String>,
    destination: Option<Destination>,
}

/// How the history of today differs from that of an earlier search.
struct Gap {
    /// The trees that the new commits started from.
    trees: Vec<Oid>,
    /// The commits that only the earlier history has.
    left: Vec<String>,
}

impl Removals {
    pub fn open(git: &Git, work_tree: Option<&Path>) -> Self {
        let name = work_tree.map(|top| format!("moves-{}", hash_of_path(&top.to_string_lossy())));
        let cache = name.map(|name| git.cache_file(&name));
        let json = cache.as_ref().and_then(CacheFile::read).unwrap_or_default();
        let cut: Vec<String> = git.shallow_commits().iter().map(Oid::to_string).collect();
        let stored = match serde_json::from_slice::<Stored>(&json) {
            Ok(stored) if stored.cut == cut => stored,
            _ => Stored { cut, ..Stored::default() },
        };
        Self { stored, cache, gaps: HashMap::new(), renames: HashMap::new(), has_news: false }
    }

    /// For a folder that `head` lacks.
    pub fn destination(
        &mut self,
        git: &Git,
        folder: &str,
        head: Oid,
    ) -> Result<Option<Destination>> {
        let made_at = head.to_string();
        if let Some(earlier) = self.stored.folders.get(folder).cloned() {
            if earlier.made_at == made_at {
                return Ok(earlier.destination);
            }
            if self.still_holds(git, folder, &earlier, head) {
                let destination = earlier.destination.clone();
                self.stored.folders.insert(folder.to_owned(), Search { made_at, ..earlier });
                self.has_news = true;
                return Ok(destination);
            }
        }
        let removal = git.last_change_in(folder, head)?;
        let destination = match removal {
            Some(removal) => self.destination_in(git, folder, removal)?,
            None => None,
        };
        let removal = removal.map(|commit| commit.to_string());
        let search = Search { made_at, removal, destination: destination.clone() };
        self.stored.folders.insert(folder.to_owned(), search);
        // A hook that runs out of time must not have to start over.
        self.save();
        Ok(destination)
    }

    /// Where the commit that removed the folder put its files.
    fn destination_in(
        &mut self,
        git: &Git,
        folder: &str,
        removal: Oid,
    ) -> Result<Option<Destination>> {
        for parent in git.parents(&git.commit(removal)?)? {
            let entry = git.entry_at(parent.tree, folder.as_bytes())?;
            if !entry.is_some_and(|entry| entry.mode.is_tree()) {
                continue;
            }
            let renames = match self.renames.entry((parent.id, removal)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(slot) => slot.insert(git.renames_between(parent.id, removal)?),
            };
            return destination_of(git, folder, parent.id, renames);
        }
        Ok(None)
    }

    fn save(&mut self) {
        self.has_news = false;
        if let Some(cache) = &self.cache {
            cache.write(serde_json::to_vec(&self.stored).unwrap_or_default());
        }
    }

    fn still_holds(&mut self, git: &Git, folder: &str, earlier: &Search, head: Oid) -> bool {
        let Some(then) = git.known_commit(Some(&earlier.made_at)) else { return false };
        let gap = match self.gaps.entry(then) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(Gap::between(git, then, head)),
        };
        let Some(gap) = gap else { return false };
        if earlier.removal.as_ref().is_some_and(|removal| gap.left.contains(removal)) {
            return false;
        }
        gap.trees.iter().all(|tree| matches!(git.entry_at(*tree, folder.as_bytes()), Ok(None)))
    }
}

impl Drop for Removals {
    fn drop(&mut self) {
        if self.has_news {
            self.save();
        }
    }
}

impl Gap {
    /// `None` if it is too wide, or cannot be read.
    fn between(git: &Git, then: Oid, now: Oid) -> Option<Self> {
        let new = git.commits_beyond(now, &[then]).ok()?;
        if new.len() > MOST_NEW_COMMITS {
            return None;
        }
        let mut trees = Vec::new();
        for commit in new {
            let parents = git.parents(&git.commit(commit).ok()?).ok()?;
            trees.extend(parents.iter().map(|parent| parent.tree));
        }
        let left = git.commits_beyond(then, &[now]).ok()?.iter().map(Oid::to_string).collect();
        Some(Self { trees, left })
    }
}
