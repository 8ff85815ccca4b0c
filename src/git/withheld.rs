//! What this clone keeps for itself of the code that memory names only by a hash: lines that were
//! not committed when they were cited, and the names of branches that were not pushed.

use std::path::PathBuf;

use super::{Git, StateFile, code_remote, default_branch};
use crate::error::{IoContext, Result};
use crate::support::files;

/// No branch's name can start with this.
const HASHED: char = '~';
const BRANCH_DIGITS: usize = 16;

pub fn hashed_branch(name: &str) -> String {
    if is_hashed_branch(name) {
        return name.to_owned();
    }
    format!("{HASHED}{}", &blake3::hash(name.as_bytes()).to_hex()[..BRANCH_DIGITS])
}

pub fn is_hashed_branch(stored: &str) -> bool {
    stored.starts_with(HASHED)
}

/// Whether what memory has stored of a branch means the one with this name.
pub fn is_branch(stored: &str, name: &str) -> bool {
    stored == name || is_hashed_branch(stored) && stored == hashed_branch(name)
}

impl Git {
    /// A branch as memory may store it: by its name only if memory's remote knows that.
    pub fn storable_branch(&self, name: &str) -> String {
        let remote = self.settings.remote.clone().or_else(|| code_remote(self));
        let is_pushed = |remote: String| {
            matches!(self.read_ref(&format!("refs/remotes/{remote}/{name}")), Ok(Some(_)))
        };
        let is_default = || default_branch(self).is_some_and(|default| default.name == name);
        if remote.is_some_and(is_pushed) || is_default() {
            return name.to_owned();
        }
        hashed_branch(name)
    }

    pub fn withhold(&self, hash: &str, text: &str) -> Result<()> {
        let path = self.withheld_path(hash);
        if path.exists() {
            return Ok(());
        }
        self.sharing().replace(&path, text.as_bytes()).doing(|| format!("write {}", path.display()))
    }

    pub fn withheld(&self, hash: &str) -> Option<String> {
        std::fs::read_to_string(self.withheld_path(hash)).ok()
    }

    pub fn forget_withheld(&self, hash: &str) -> Result<()> {
        let path = self.withheld_path(hash);
        files::remove(&path).doing(|| format!("remove {}", path.display()))
    }

    /// The hash may come from a remote, so it is no name of a file as it is.
    fn withheld_path(&self, hash: &str) -> PathBuf {
        self.state_path(StateFile::Withheld).join(&blake3::hash(hash.as_bytes()).to_hex()[..32])
    }
}
