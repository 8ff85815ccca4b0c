//! Paths as memory stores them: relative to the top of the work tree, with forward slashes.

use std::path::{Component, Path, PathBuf};

use crate::error::{Error, Result};
use crate::git::other_worktree;
use crate::support::files::RealPath;

use crate::support::text::one_line;

/// Whether a stored path stays among the project's files. Stored paths can come from anyone.
pub fn is_contained(path: &str) -> bool {
    let is_plain =
        |name: &str| !matches!(name, "" | "." | "..") && !name.eq_ignore_ascii_case(".git");
    path.split(['/', '\\']).all(is_plain)
        && Path::new(path).components().all(|part| matches!(part, Component::Normal(_)))
}

/// The stored form of a path that a user gave from `current_dir`. The top itself is the empty path.
/// A file of another worktree has the path that it has there.
pub fn to_stored(top: &Path, current_dir: &Path, given: &str) -> Result<String> {
    let mut absolute = PathBuf::new();
    for part in current_dir.join(given).components() {
        match part {
            Component::ParentDir => drop(absolute.pop()),
            Component::CurDir => {}
            _ => absolute.push(part),
        }
    }
    // A path need not exist: it may be in a commit alone. Reading a file checks its bounds again.
    let real = absolute.real_path().unwrap_or(absolute);
    let names = |inside: &Path| -> Option<String> {
        Some(inside.iter().map(|name| name.to_str()).collect::<Option<Vec<_>>>()?.join("/"))
    };
    real.strip_prefix(other_worktree(top, &real).as_deref().unwrap_or(top))
        .ok()
        .and_then(names)
        .filter(|path| path.is_empty() || is_contained(path))
        .ok_or_else(|| {
            Error::input(format!("{} is outside the repository's files", one_line(given)))
                .with_hint(format!("name a file below {}", top.display()))
        })
}
