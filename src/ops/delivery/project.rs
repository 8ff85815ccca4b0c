//! Which project an agent is working on, wherever it has gone since its harness started.

use std::iter::successors;
use std::path::{Path, PathBuf};

use crate::git::{Git, checkout_of, other_worktree, superproject};
use crate::memory::has_personal_notes;
use crate::{harness, loremd};

/// The directory to open, for an agent in `start` that names these absolute paths.
pub fn directory_for(start: &Path, files: &[PathBuf]) -> PathBuf {
    let own = checkout_of(start);
    let top = of_files(files, own.as_deref()).or_else(|| without_files(start, own.as_deref()));
    match top {
        Some(top) if own.as_ref() != Some(&top) => top,
        _ => start.to_owned(),
    }
}

/// The other checkout that the files lead to, if it is one to follow them into.
fn of_files(files: &[PathBuf], own: Option<&Path>) -> Option<PathBuf> {
    let top = files.iter().find_map(|file| checkout_of(file))?;
    if own == Some(top.as_path()) {
        return None;
    }
    let worktree = own.and_then(|own| other_worktree(own, &top));
    worktree.or_else(|| with_memory(top))
}

/// `None` to stay.
fn without_files(start: &Path, own: Option<&Path>) -> Option<PathBuf> {
    let opened = harness::project_directory().and_then(|named| checkout_of(&named));
    let Some(own) = own else {
        return opened.or_else(|| only_project_in(start));
    };
    let is_at_home = match &opened {
        Some(opened) => opened == own || other_worktree(own, opened).is_some(),
        None => superproject(own).is_none(),
    };
    if is_at_home { None } else { with_memory(own.to_owned()).or(opened) }
}

fn only_project_in(folder: &Path) -> Option<PathBuf> {
    let mut projects = projects_in(folder);
    if projects.len() == 1 { projects.pop() } else { None }
}

/// The checkouts with memory that lie directly in the folder.
pub fn projects_in(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = std::fs::read_dir(folder) else { return Vec::new() };
    let children = entries.flatten().map(|entry| entry.path());
    let mut projects: Vec<PathBuf> =
        children.filter(|top| top.join(".git").exists() && has_memory(top)).collect();
    projects.sort();
    projects
}

/// A submodule without memory is part of the project around it.
pub fn with_memory(top: PathBuf) -> Option<PathBuf> {
    successors(Some(top), |top| superproject(top)).find(|top| has_memory(top))
}

fn has_memory(top: &Path) -> bool {
    if top.join(loremd::FILE_NAME).exists() {
        return true;
    }
    let Some(git) = Git::open_project(top) else { return false };
    git.refs_under("refs/lore/").is_ok_and(|refs| !refs.is_empty()) || has_personal_notes(&git)
}
