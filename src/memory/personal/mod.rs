//! One person's notes on a project. They lie outside its repository, so that no push can send them.

mod places;

use std::path::Path;

use super::{Memory, Store};
use crate::error::{Error, IoContext, Result};
use crate::git::{Git, Repository};
use crate::harness::job;

/// Whether the user has a personal store for the project with this repository.
pub fn has_personal_notes(project: &Git) -> bool {
    places::find(|| Repository::of(project)).is_ok_and(|found| found.is_some())
}

impl Memory {
    /// The same caller's personal store, if there is one and this is the project's memory.
    pub fn personal(&self) -> Result<Option<Self>> {
        // A job's model sees only what its prompt holds, since some answers go to the team.
        if self.store != Store::Project || job::is_inside() {
            return Ok(None);
        }
        let found = places::find(|| Repository::of(&self.git))?;
        found.map(|path| self.personal_at(&path)).transpose()
    }

    /// The personal store in place of the project's memory. Where there is none, it reads as empty.
    pub fn into_personal(self) -> Result<Self> {
        job::require_outside()?;
        match self.personal()? {
            Some(personal) => Ok(personal),
            None => self.empty_personal(),
        }
    }

    /// The personal store, which is made if need be.
    pub fn personal_for_writing(&self) -> Result<Self> {
        if self.is_global() {
            return Err(Error::input("a note is personal or global, and cannot be both")
                .with_hint("a personal note is about one project; drop one of the two"));
        }
        let team = self.team();
        if self.dry_run {
            return team.into_personal();
        }
        job::require_outside()?;
        team.personal_at(&places::find_or_create(Repository::of(&team.git))?)
    }

    /// The project's memory, from its personal store or from itself.
    pub fn team(&self) -> Self {
        self.with_git(self.project_git().clone())
    }

    fn personal_at(&self, path: &Path) -> Result<Self> {
        let mut git = Git::open_private(path, Some(&self.git))?.sealed();
        if let Some(limit) = self.git.settings().lock_timeout {
            git = git.waiting_at_most(limit);
        }
        let mut personal = self.with_git(git);
        personal.store = Store::Personal;
        personal.project = Some(self.git.clone());
        Ok(personal)
    }

    fn empty_personal(&self) -> Result<Self> {
        let folder = tempfile::tempdir().doing(|| "make a temporary folder".into())?;
        let mut personal = self.personal_at(&folder.path().join("empty.git"))?;
        personal.stand_in = Some(folder);
        Ok(personal)
    }
}
