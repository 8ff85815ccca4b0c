//! Projects other than the one that the caller is in.

use std::path::Path;

use super::{Git, overrides};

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
        let options = gix::open::Options::default().bail_if_untrusted(true).cli_overrides(given);
        Self::from_gix(options.open(top).ok()?).ok()
    }
}
