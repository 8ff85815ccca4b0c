//! The user's own store, for knowledge that belongs to no project.

use std::path::PathBuf;

use super::{Memory, Store};
use crate::error::Result;
use crate::git::Git;
use crate::model::caller::Caller;
use crate::support::files::OnPath;

/// A bare repository in the user's data directory.
fn location() -> Result<PathBuf> {
    Ok(crate::support::user_data::directory()?.join("global.git"))
}

impl Memory {
    /// Opens the store, and makes it if need be.
    /// A project lends its author to a user who has no other.
    pub fn open_global(
        project: Option<&Git>,
        caller: Caller,
        now: jiff::Timestamp,
        current_dir: PathBuf,
    ) -> Result<Self> {
        let mut memory =
            Self::new(Git::open_private(&location()?, project)?, caller, now, current_dir);
        memory.store = Store::Global;
        Ok(memory)
    }

    /// The same caller's global store, if there is one and this is a project's memory.
    pub(super) fn global(&self) -> Result<Option<Self>> {
        if self.store != Store::Project {
            return Ok(None);
        }
        // Whoever has no home directory has no store.
        let Ok(path) = location() else { return Ok(None) };
        if !path.try_exists().on("open", &path)? {
            return Ok(None);
        }
        let mut global = Self::open_global(
            Some(&self.git),
            self.caller.clone(),
            self.now,
            self.current_dir.clone(),
        )?;
        global.dry_run = self.dry_run;
        Ok(Some(global))
    }
}
