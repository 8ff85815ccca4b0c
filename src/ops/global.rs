//! The user's own store, for knowledge that belongs to no project.

use std::path::PathBuf;

use super::{Lore, Scope};
use crate::caller::Caller;
use crate::error::Result;
use crate::git::Git;

/// A bare repository in the user's data directory.
fn location() -> Result<PathBuf> {
    Ok(crate::user_data::directory()?.join("global.git"))
}

impl Lore {
    /// Opens the store, and makes it if need be. A project lends its author to a user who has no other.
    pub fn open_global(
        project: Option<&Git>,
        caller: Caller,
        now: jiff::Timestamp,
        current_dir: PathBuf,
    ) -> Result<Self> {
        let mut lore = Self::new(Git::open_private(&location()?, project)?, caller, now, current_dir);
        lore.is_global = true;
        Ok(lore)
    }

    /// The same caller's global store. `None` if there is none and `create` is false, or if this is it.
    pub fn global(&self, create: bool) -> Result<Option<Self>> {
        if self.is_global || !create && !location().is_ok_and(|path| path.exists()) {
            return Ok(None);
        }
        let mut global = Self::open_global(Some(&self.git), self.caller.clone(), self.now, self.current_dir.clone())?;
        global.dry_run = self.dry_run;
        Ok(Some(global))
    }

    /// The global store, for a read that should take it in. The project's past has no part in it.
    pub(super) fn global_beside(&self, scope: &Scope) -> Option<(Self, Scope)> {
        let global = self.global(false).ok().flatten().filter(|_| scope.rev.is_none() && scope.as_of.is_none())?;
        Some((global, Scope { all_agents: scope.all_agents, ..Scope::default() }))
    }
}
