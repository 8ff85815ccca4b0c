//! Refusing a git that is too old, which would otherwise fail in ways that name no cause.

use std::process::Command;

use super::{Git, hash_of_path, process};
use crate::error::{Error, Result};

impl Git {
    /// Git is asked once for each `PATH`. One that is missing is told of when it is needed.
    pub fn require_supported(&self) -> Result<()> {
        let path = format!("{:?}", std::env::var_os("PATH"));
        let approval = self.cache_file(&format!("git-{}", hash_of_path(&path)));
        if approval.read().is_some() {
            return Ok(());
        }
        let mut command = Command::new("git");
        command.arg("version");
        let Ok(answer) = process::text(command) else { return Ok(()) };
        if version_in(&answer).is_some_and(|version| version < process::OLDEST_GIT) {
            let cause = format!("{answer} is too old for git lore");
            return Err(Error::repository(cause).with_hint(process::hint_to_install()));
        }
        // A read leaves nothing in a repository that has no memory.
        if self.cache_dir().exists() {
            approval.write(Vec::new());
        }
        Ok(())
    }
}

/// As in `git version 2.39.5 (Apple Git-154)`.
fn version_in(answer: &str) -> Option<(u32, u32)> {
    let mut numbers = answer.strip_prefix("git version ")?.split('.');
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}
