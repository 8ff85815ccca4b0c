//! What this clone keeps for itself of the code that memory names only by a hash: lines that were
//! not committed when they were cited, and the names of branches that were not pushed.

use std::path::PathBuf;

use super::{Git, StateFile};
use crate::error::{IoContext, Result};
use crate::support::files;

impl Git {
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
