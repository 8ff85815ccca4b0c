//! The one way for a front end to open a memory.

use std::path::Path;
use std::time::Duration;

use crate::error::{IoContext, Result};
use crate::git::Git;
pub use crate::git::on_long_wait;
use crate::harness::job;
pub use crate::memory::Store;
use crate::memory::{Memory, Notice};
use crate::model::caller::Caller;
pub use crate::ops::sync::Startup;
use crate::ops::sync::{is_fresh_clone, start_up};
use crate::support::files::{OnPath, RealPath};

#[derive(Default)]
pub struct Opening<'a> {
    /// The default is the current directory.
    pub directory: Option<&'a Path>,
    pub store: Store,
    pub startup: Startup,
    pub dry_run: bool,
    /// For a caller that nothing may hold up: no remote is reached, and a lock is given this long.
    pub patience: Option<Duration>,
}

impl Opening<'_> {
    /// It takes in nothing that a clone or a fetch has left waiting.
    pub fn as_is() -> Self {
        Self { startup: Startup::Skip, ..Self::default() }
    }

    /// Opens the memory, and brings in what a clone or a fetch has left waiting. `caller` is given
    /// the project, since a harness may have left word of its session there.
    #[tracing::instrument(skip_all)]
    pub fn open(
        self,
        caller: impl FnOnce(Option<&Git>) -> Caller,
    ) -> Result<(Memory, Vec<Notice>)> {
        let directory = match self.directory {
            Some(named) => named.real_path().on("open", named)?,
            None => Path::new(".").real_path().doing(|| "find the current directory".into())?,
        };
        let project = Git::discover(&directory);
        let now = jiff::Timestamp::now();
        let caller = caller(project.as_ref().ok());
        let mut memory = match self.store {
            Store::Project | Store::Personal => Memory::new(project?, caller, now, directory),
            // It works outside a repository too.
            Store::Global => Memory::open_global(project.as_ref().ok(), caller, now, directory)?,
        };
        memory.git.require_supported()?;
        if let Some(limit) = self.patience {
            memory.git = memory.git.offline().waiting_at_most(limit);
        }
        // A dry run moves no ref, except that a fresh clone needs memory to rehearse on.
        let starts = self.startup != Startup::Skip
            && !job::is_inside()
            && (!self.dry_run || is_fresh_clone(&memory)?);
        let notices = if starts { start_up(&memory, self.startup) } else { Vec::new() };
        memory.dry_run = self.dry_run;
        if self.store == Store::Personal {
            memory = memory.into_personal()?;
        }
        Ok((memory, notices))
    }
}
