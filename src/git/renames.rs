//! Git's own detection of renamed files.

use super::{Git, Oid, process};
use crate::error::Result;

pub struct Rename {
    pub from: String,
    pub to: String,
}

impl Git {
    /// The last commit that changed anything in the folder.
    pub fn last_change_in(&self, folder: &str, tip: Oid) -> Result<Option<Oid>> {
        // Git follows a merge's side that has the result. In a shallow clone that side may end
        // before the change, and then only the merge itself shows it.
        for walk in ["", " --first-parent"] {
            let mut list = self
                .command_line(&format!("--literal-pathspecs rev-list --max-count=1{walk} {tip}"));
            list.args(["--", folder]);
            if let Some(commit) = process::ids_in(&process::text(list)?).pop() {
                return Ok(Some(commit));
            }
        }
        Ok(None)
    }

    pub fn renames_between(&self, old: Oid, new: Oid) -> Result<Vec<Rename>> {
        self.renames("diff-tree -r", &format!("{old} {new}"))
    }

    pub fn staged_renames(&self, head: Oid) -> Result<Vec<Rename>> {
        self.renames("diff-index --cached", &head.to_string())
    }

    fn renames(&self, diff: &str, sides: &str) -> Result<Vec<Rename>> {
        // Comparing the content of files would make a partial clone download them.
        let likeness = if self.is_partial_clone() { "-M100%" } else { "-M" };
        let line = format!("{diff} {likeness} --diff-filter=R --name-status -z {sides} --");
        let listing = process::capture(self.command_line(&line), None)?;
        let listing = String::from_utf8_lossy(&listing);
        let fields: Vec<&str> = listing.split_terminator('\0').collect();
        let (records, _) = fields.as_chunks();
        let rename = |[_, from, to]: &[&str; 3]| Rename { from: (*from).into(), to: (*to).into() };
        Ok(records.iter().map(rename).collect())
    }
}
