//! Private names for what a fetch brings, so that a killed `git fetch` leaves no lock on a ref that
//! others use.

use std::fs::File;
use std::path::PathBuf;

use super::reflog::files_below;
use super::{Git, LockFile, Oid};
use crate::error::{Error, Result};
use crate::support::files::{self, OnPath};

/// Git never packs the refs below this, so removing their files is all that it takes to delete
/// them.
const FOLDER: &str = "refs/worktree";
const PREFIX: &str = "lore-fetch-";

/// The refs go when it is dropped. Until then they keep the new objects from `git gc`.
pub(super) struct Landing<'a> {
    git: &'a Git,
    name: String,
    _lock: File,
}

impl<'a> Landing<'a> {
    pub fn new(git: &'a Git) -> Result<Self> {
        let lock = git.open_lock(LockFile::Fetch)?;
        lock.lock_shared().on("lock", &git.lock_path(LockFile::Fetch))?;
        Ok(Self { git, name: format!("{FOLDER}/{PREFIX}{:016x}", fastrand::u64(..)), _lock: lock })
    }

    /// A reftable has one lock for all refs, so there git fetches the objects and only lists the
    /// refs.
    pub fn fetch_options(&self) -> &'static [&'static str] {
        if self.git.has_reftable { &["--dry-run", "--porcelain"] } else { &["--quiet"] }
    }

    pub fn private_name(&self, ours: &str) -> String {
        format!("{}/{ours}", self.name)
    }

    /// What has arrived, by the names that it is meant for. `printed` is the output of the fetch.
    pub fn arrivals(&self, printed: &[u8]) -> Result<Vec<(String, Oid)>> {
        let mut arrivals = Vec::new();
        if self.git.has_reftable {
            let private = format!(" {}/", self.name);
            for line in String::from_utf8_lossy(printed).lines() {
                let Some((ids, ours)) = line.split_once(&private) else { continue };
                let new_id = ids.rsplit(' ').next().unwrap_or(ids);
                arrivals.push(arrival(ours, new_id)?);
            }
        } else {
            let prefix = self.private_name("");
            for (name, hex) in files_below(&self.git.git_dir, &prefix)? {
                arrivals.push(arrival(&name[prefix.len()..], &String::from_utf8_lossy(&hex))?);
            }
        }
        Ok(arrivals)
    }
}

fn arrival(name: &str, hex: &str) -> Result<(String, Oid)> {
    match Oid::from_hex(hex.trim().as_bytes()) {
        Ok(id) => Ok((name.to_owned(), id)),
        Err(_) => Err(Error::repository(format!("git did not say what it fetched for {name}"))),
    }
}

impl Drop for Landing<'_> {
    fn drop(&mut self) {
        // What stays is cleared by the next writer.
        let _ = files::remove(&self.git.git_dir.join(&self.name));
    }
}

impl Git {
    /// Removes the private refs of killed fetches from every worktree, unless a fetch is running.
    pub(super) fn clear_dead_landings(&self) -> Result<()> {
        // Most repositories have neither folder.
        let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten();
        let git_dirs = entries(self.common_dir.join("worktrees")).map(|entry| entry.path());
        let landings: Vec<PathBuf> = git_dirs
            .chain([self.common_dir.clone()])
            .flat_map(|git_dir| entries(git_dir.join(FOLDER)))
            .filter(|entry| entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes()))
            .map(|entry| entry.path())
            .collect();
        // A landing is made under the lock and never used again, so those that were listed first
        // are dead.
        if landings.is_empty() || self.open_lock(LockFile::Fetch)?.try_lock().is_err() {
            return Ok(());
        }
        for path in &landings {
            files::remove(path).on("remove", path)?;
        }
        Ok(())
    }
}
