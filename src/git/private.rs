//! A bare repository that belongs to the user and to no project.

use std::path::Path;

use super::{Git, overrides};
use crate::error::{Error, IoContext, Result};
use crate::support::files::OnPath;

impl Git {
    /// Opens the repository at exactly this path, whatever `GIT_DIR` says, and makes it if it is
    /// not there.
    #[tracing::instrument(name = "open_repository", skip_all)]
    pub fn open_private(path: &Path, project: Option<&Self>) -> Result<Self> {
        if !path.exists() {
            create_private(path)?;
        }
        let mut settings = Vec::new();
        // Asking for the project's whole identity would read the system's table of time zones.
        let of_project = |key: String| project?.config(&key);
        for role in ["author", "committer"] {
            for part in ["name", "email"] {
                let value = of_project(format!("author.{part}"))
                    .or_else(|| of_project(format!("user.{part}")));
                settings
                    .extend(value.map(|value| format!("gitoxide.{role}.{part}Fallback={value}")));
            }
        }
        settings.push("core.sharedRepository=umask".to_owned());
        let given = overrides::from_command_line(|git| git.env("GIT_DIR", path))?;
        let options = gix::open::Options::default().cli_overrides(given).config_overrides(settings);
        Self::from_gix(options.open(path).map_err(|cause| cannot_open(path, cause))?)
    }

    /// For a repository of which nothing may leave the machine.
    pub fn sealed(self) -> Self {
        Self { is_sealed: true, ..self.offline() }
    }

    pub fn is_sealed(&self) -> bool {
        self.is_sealed
    }
}

/// It is made aside and moved into place, so that a parallel command never meets half of one.
fn create_private(path: &Path) -> Result<()> {
    let parent = path.parent().unwrap_or(path);
    std::fs::create_dir_all(parent).on("write to", parent)?;
    let scratch = tempfile::tempdir_in(parent).on("write to", parent)?;
    gix::init_bare(scratch.path()).map_err(|cause| cannot_open(path, cause))?;
    crate::support::user_data::restrict(scratch.path(), 0o700)
        .doing(|| format!("make {} private", path.display()))?;
    match std::fs::rename(scratch.path(), path) {
        // A parallel command was first.
        Err(_) if path.exists() => Ok(()),
        renamed => renamed.on("create", path),
    }
}

fn cannot_open(path: &Path, cause: gix::Error) -> Error {
    Error::repository(format!("cannot open {}: {cause}", path.display()))
}
