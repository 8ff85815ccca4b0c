//! Keeping code out of memory. An event gets hashes in place of cited lines and of the name of an
//! unpushed branch, since its id fixes its bytes long before anyone knows where it will be sent.

use std::collections::HashMap;

use crate::error::Result;
use crate::git::{Git, is_hashed_branch};
use crate::model::{Anchor, Event};

const MOST_BYTES_OF_FILES: usize = 4 << 20;

/// What one transaction has taken out of its events.
#[derive(Default)]
pub struct Withholding {
    /// By its name, how a branch is stored.
    branches: HashMap<String, String>,
    /// By their hash, the cited lines that the code's history cannot give back.
    lines: HashMap<String, String>,
    /// By path, the committed bytes of the files that were lately cited.
    files: HashMap<String, Vec<u8>>,
    bytes_of_files: usize,
}

impl Withholding {
    pub fn take_from(&mut self, git: &Git, event: &mut Event) {
        // Nothing leaves a personal store, and its lines must outlive the clone that had them.
        if git.is_sealed() {
            return;
        }
        for branch in event.branches_mut() {
            *branch = self.branch(git, branch);
        }
        for anchor in event.evidence_mut() {
            if let Some(lines) = anchor.take_lines()
                && let Some(hash) = &anchor.lines_hash
                && !self.lines.contains_key(hash)
                && !self.are_committed(git, anchor, &lines)
            {
                self.lines.insert(hash.clone(), lines);
            }
        }
    }

    pub fn branch(&mut self, git: &Git, name: &str) -> String {
        if is_hashed_branch(name) {
            return name.to_owned();
        }
        self.branches.entry(name.to_owned()).or_insert_with(|| git.storable_branch(name)).clone()
    }

    fn are_committed(&mut self, git: &Git, anchor: &Anchor, lines: &str) -> bool {
        if self.bytes_of_files > MOST_BYTES_OF_FILES && !self.files.contains_key(&anchor.path) {
            self.files.clear();
            self.bytes_of_files = 0;
        }
        let bytes = self.files.entry(anchor.path.clone()).or_insert_with(|| {
            let bytes = committed_bytes(git, &anchor.path).unwrap_or_default();
            self.bytes_of_files += bytes.len();
            bytes
        });
        memchr::memmem::find(bytes, lines.as_bytes()).is_some()
    }

    /// Keeps for this clone what only it can know.
    pub fn save(&self, git: &Git) -> Result<()> {
        for (name, stored) in &self.branches {
            if name != stored {
                git.withhold(stored, name)?;
            }
        }
        for (hash, lines) in &self.lines {
            git.withhold(hash, lines)?;
        }
        Ok(())
    }
}

fn committed_bytes(git: &Git, path: &str) -> Option<Vec<u8>> {
    let tree = git.commit(git.head()?).ok()?.tree;
    git.blob(git.entry_at(tree, path.as_bytes()).ok()??.id).ok()
}
