//! Which checkout and project hold a path, where worktrees and submodules lie inside each other.

use std::path::{Path, PathBuf};

use crate::support::files::RealPath;

/// The top of the innermost one. The path need not exist.
pub fn checkout_of(path: &Path) -> Option<PathBuf> {
    let real = path.ancestors().find_map(|folder| folder.real_path().ok())?;
    let is_top = |folder: &&Path| gix::discover::is_git(&folder.join(".git")).is_ok();
    real.ancestors().find(is_top).map(Path::to_owned)
}

/// The main work tree of the repository that holds or held the path, so that all its worktrees are
/// one project.
pub fn project_of(path: &Path) -> Option<PathBuf> {
    if !path.is_absolute() {
        return None;
    }
    let top = checkout_of(path)?;
    Some(main_work_tree(&top).unwrap_or(top))
}

/// `None` unless this is a linked worktree, since only that has these files.
fn main_work_tree(top: &Path) -> Option<PathBuf> {
    let git_dir = gix::discover::path::from_gitdir_file(&top.join(".git")).ok()?;
    let link = std::fs::read_to_string(git_dir.join("commondir")).ok()?;
    let common = git_dir.join(link.trim()).real_path().ok()?;
    if common.ends_with(".git") { common.parent().map(Path::to_owned) } else { Some(common) }
}

/// The checkout that holds the path, if it is another worktree of the repository at `top`.
pub fn other_worktree(top: &Path, path: &Path) -> Option<PathBuf> {
    checkout_of(path).filter(|other| other != top && project_of(other) == project_of(top))
}

/// The checkout that has this one as a submodule.
pub fn superproject(top: &Path) -> Option<PathBuf> {
    let outer = checkout_of(top.parent()?)?;
    let source = gix::config::Source::Local;
    let modules =
        gix::config::File::from_path_no_includes(outer.join(".gitmodules"), source).ok()?;
    let mut paths =
        modules.sections_by_name("submodule")?.filter_map(|module| module.value("path"));
    let is_submodule = paths.any(|path| outer.join(path.to_string()) == top);
    if is_submodule { Some(outer) } else { None }
}
