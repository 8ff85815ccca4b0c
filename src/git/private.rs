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
        let failed = |cause: gix::Error| {
            Error::repository(format!("cannot open {}: {cause}", path.display()))
        };
        if !path.exists() {
            let parent = path.parent().unwrap_or(path);
            // Made aside and moved into place, so that a parallel command never meets half of one.
            let scratch = std::fs::create_dir_all(parent)
                .and_then(|()| tempfile::tempdir_in(parent))
                .on("write to", parent)?;
            gix::init_bare(scratch.path()).map_err(failed)?;
            crate::support::user_data::restrict(scratch.path(), 0o700)
                .doing(|| format!("make {} private", path.display()))?;
            std::fs::rename(scratch.path(), path)
                .or_else(|error| if path.exists() { Ok(()) } else { Err(error) })
                .on("create", path)?;
        }
        // Without an identity there, the first write asks for one.
        let fallback = project.and_then(|project| project.identity().ok()).map(|(author, _)| {
            ["author", "committer"].map(|role| {
                [
                    format!("gitoxide.{role}.nameFallback={}", author.name),
                    format!("gitoxide.{role}.emailFallback={}", author.email),
                ]
            })
        });
        Self::from_gix(
            gix::open::Options::default()
                .cli_overrides(overrides::from_command_line(|git| git.env("GIT_DIR", path))?)
                .config_overrides(
                    fallback
                        .into_iter()
                        .flatten()
                        .flatten()
                        .chain(["core.sharedRepository=umask".into()]),
                )
                .open(path)
                .map_err(failed)?,
        )
    }
}
