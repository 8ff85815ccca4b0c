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
    let absolute = without_dots(&current_dir.join(given));
    // A path need not exist: it may be in a commit alone. Reading a file checks its bounds again.
    let real = absolute.real_path().unwrap_or(absolute);
    let other_top = other_worktree(top, &real);
    if let Ok(inside) = real.strip_prefix(other_top.as_deref().unwrap_or(top))
        && let Some(path) = with_forward_slashes(inside)
        && (path.is_empty() || is_contained(&path))
    {
        return Ok(path);
    }
    Err(Error::input(format!("{} is outside the repository's files", one_line(given)))
        .with_hint(format!("name a file below {}", top.display())))
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => {
                plain.pop();
            }
            Component::CurDir => {}
            _ => plain.push(part),
        }
    }
    plain
}

/// `None` if a name is not UTF-8.
fn with_forward_slashes(path: &Path) -> Option<String> {
    let names: Option<Vec<&str>> = path.iter().map(|name| name.to_str()).collect();
    Some(names?.join("/"))
}
