//! What git knows about the files of the work tree.

use super::Git;
use crate::error::{Error, Result};

impl Git {
    /// Whether an ignore rule covers the file and it is not tracked in spite of that.
    pub fn is_ignored(&self, path: &str) -> Result<bool> {
        let failed =
            |cause: gix::Error| Error::repository(format!("cannot read the ignore rules: {cause}"));
        let no_index = gix::index::State::new(self.repo.object_hash());
        let source = gix::worktree::stack::state::ignore::Source::WorktreeThenIdMappingIfNotSkipped;
        let mut rules = self.repo.excludes(&no_index, None, source).map_err(failed)?;
        let is_excluded = rules.at_path(path, None).map_err(failed)?.is_excluded();
        Ok(is_excluded
            && self.run(["--literal-pathspecs", "ls-files", "--cached", "--", path])?.is_empty())
    }
}
