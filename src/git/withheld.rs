//! What this clone keeps for itself of the code that memory names only by a hash: lines that were
//! not committed when they were cited, and the names of branches that were not pushed.

use std::path::PathBuf;

use super::{Git, StateFile};
use crate::error::Result;
use crate::support::files::{self, OnPath};
use crate::support::text::short_hash;

impl Git {
    pub fn withhold(&self, hash: &str, text: &str) -> Result<()> {
        let path = self.withheld_path(hash);
        if path.exists() {
            return Ok(());
        }
        self.sharing().replace(&path, text.as_bytes()).on("write", &path)
    }

    pub fn withheld(&self, hash: &str) -> Option<String> {
        std::fs::read_to_string(self.withheld_path(hash)).ok()
    }

    pub fn forget_withheld(&self, hash: &str) -> Result<()> {
        let path = self.withheld_path(hash);
        files::remove(&path).on("remove", &path)
    }

    /// The hash may come from a remote, so it is no name of a file as it is.
    fn withheld_path(&self, hash: &str) -> PathBuf {
        self.state_path(StateFile::Withheld).join(short_hash(hash, 32))
    }
}
