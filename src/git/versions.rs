//! The versions of files that the history of the code has replaced.

use super::{Git, Oid, process};
use crate::error::Result;

/// A file's blob before a commit changed or deleted it.
pub struct Replaced {
    pub path: String,
    pub old: Oid,
    pub new: Option<Oid>,
    /// `None` for a change that is not committed.
    pub commit: Option<Oid>,
}

impl Git {
    /// What the commit and its first parents replaced, newest first. A rename is a deletion.
    pub fn replaced_files(&self, tip: Oid) -> Result<Vec<Replaced>> {
        let commits = self.run_line(&format!("rev-list --first-parent --parents {tip} --"))?;
        let pairs: String = commits
            .lines()
            .map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ") + "\n")
            .collect();
        let diff = self.command_line(
            "diff-tree --stdin -r -z --raw --no-abbrev --no-renames --diff-filter=DMT",
        );
        let listing = process::capture(diff, Some(pairs.as_bytes()))?;
        let id = |hex: &str| Oid::from_hex(hex.as_bytes()).ok().filter(|id| !id.is_null());

        let mut replaced = Vec::new();
        let mut commit = None;
        // A commit's id is followed by two records for each change: its modes and ids, and its path.
        let mut records = listing.split(|byte| *byte == 0).map(String::from_utf8_lossy);
        while let Some(record) = records.next() {
            let fields: Vec<&str> = record.split(' ').collect();
            let [old_mode, _, old, new, _] = fields[..] else {
                commit = id(&record);
                continue;
            };
            let Some(path) = records.next() else { break };
            let was_regular_file = old_mode.starts_with(":100");
            if was_regular_file && let Some(old) = id(old) {
                replaced.push(Replaced { path: path.into_owned(), old, new: id(new), commit });
            }
        }
        Ok(replaced)
    }
}
