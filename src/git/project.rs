//! Which repository a directory belongs to, for directories other than the one that the caller is
//! in.

use std::path::{Path, PathBuf};

use super::{Git, overrides};
use crate::support::files::RealPath;

/// The main work tree of the repository that holds or held the path, so that all its worktrees are
/// one project.
pub fn project_of(path: &Path) -> Option<PathBuf> {
    let real = path
        .ancestors()
        .find_map(|folder| folder.real_path().ok())
        .filter(|_| path.is_absolute())?;
    let top =
        real.ancestors().find(|folder| gix::discover::is_git(&folder.join(".git")).is_ok())?;
    // Only a linked worktree has these files.
    let common_dir = || {
        let git_dir = gix::discover::path::from_gitdir_file(&top.join(".git")).ok()?;
        let common = git_dir
            .join(std::fs::read_to_string(git_dir.join("commondir")).ok()?.trim())
            .real_path()
            .ok()?;
        if common.ends_with(".git") { common.parent().map(Path::to_owned) } else { Some(common) }
    };
    Some(common_dir().unwrap_or_else(|| top.to_owned()))
}

/// The SHA-256 by which some harnesses name a project.
pub fn hash_of_path(path: &str) -> String {
    let mut hasher = gix::hash::hasher(gix::hash::Kind::Sha256);
    hasher.update(path.as_bytes());
    // Only SHA-1 can fail, on a collision.
    hasher.try_finalize().map(|hash| hash.to_string()).unwrap_or_default()
}

impl Git {
    /// The repository of exactly this project, whatever `GIT_DIR` says, if it is the user's own and
    /// its settings are sound. A command that is run there says what is wrong otherwise.
    #[tracing::instrument(name = "open_repository", skip_all)]
    pub fn open_project(top: &Path) -> Option<Self> {
        let given =
            overrides::from_command_line(|git| git.current_dir(top).env_remove("GIT_DIR")).ok()?;
        Self::from_gix(
            gix::open::Options::default()
                .bail_if_untrusted(true)
                .cli_overrides(given)
                .open(top)
                .ok()?,
        )
        .ok()
    }
}
