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

        let (mut replaced, mut commit) = (Vec::new(), None);
        let mut records = listing.split(|byte| *byte == 0).map(String::from_utf8_lossy);
        while let Some(record) = records.next() {
            match record.split(' ').collect::<Vec<_>>()[..] {
                [mode, _, old, new, _] => {
                    let path = records.next().filter(|_| mode.starts_with(":100"));
                    replaced.extend(path.zip(id(old)).map(|(path, old)| Replaced {
                        path: path.into_owned(),
                        old,
                        new: id(new),
                        commit,
                    }));
                }
                _ => commit = id(&record),
            }
        }
        Ok(replaced)
    }
}
