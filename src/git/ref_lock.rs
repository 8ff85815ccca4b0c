//! Git's `.lock` files, made so that the next writer can prove one to be ours and dead.
//!
//! Each of ours holds this clone's mark from the moment that it exists, and exists only while its
//! maker holds the writers' lock. So whoever holds that lock and finds the mark has found what a
//! killed writer left.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::wait::Wait;
use super::{Mode, StateFile, Writer};
use crate::error::{IoContext, Result};
use crate::support::files::{self, OnPath};

const MARK_START: &str = "held by git lore ";

/// While it lives, git leaves the locked file alone.
pub(super) struct RefLock {
    locked: PathBuf,
    mark: Vec<u8>,
}

impl RefLock {
    /// Where the file's next content is written.
    /// No ref can have this name, and git and gix pass over it.
    pub fn draft_path(&self) -> PathBuf {
        with_suffix(&self.locked, "..lock")
    }
}

impl Drop for RefLock {
    fn drop(&mut self) {
        // What stays is cleared by the next writer.
        let _ = remove_if_marked(&self.locked, &self.mark);
    }
}

impl Writer<'_> {
    /// Locks a ref's file or `packed-refs`, and waits while git holds it.
    #[tracing::instrument(skip(self))]
    pub(super) fn lock_file(&self, locked: &Path) -> Result<RefLock> {
        let path = with_suffix(locked, ".lock");
        let action = || format!("create {}", path.display());
        let mark = self.mark().doing(action)?;
        let mut wait = Wait::for_git(self.git, &path);
        loop {
            match self.git.sharing().with_parents(&path, || self.create_lock(&path, &mark)) {
                Ok(()) => return Ok(RefLock { locked: locked.to_owned(), mark }),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                Err(error) => return Err(error).doing(action),
            }
            let was_dead = remove_if_marked(locked, &mark).on("remove", &path)?;
            if !was_dead {
                wait.pause()?;
            }
        }
    }

    /// Takes the first way that the file system offers.
    fn create_lock(&self, path: &Path, mark: &[u8]) -> io::Result<()> {
        match fs::hard_link(self.mark_path(), path) {
            Err(error) if may_be_unsupported(&error) => {}
            linked => return linked,
        }
        match self.rename_into_lock(path, mark) {
            Err(error) if may_be_unsupported(&error) => self.write_lock(path, mark),
            renamed => renamed,
        }
    }

    /// For a file system without hard links.
    fn rename_into_lock(&self, path: &Path, mark: &[u8]) -> io::Result<()> {
        let draft = self.git.sharing().draft(&self.mark_path(), mark, Mode::Plain)?;
        draft.persist_noclobber(path)?;
        Ok(())
    }

    /// For one that cannot rename without replacing either.
    fn write_lock(&self, path: &Path, mark: &[u8]) -> io::Result<()> {
        let mut file = self.git.sharing().create_new(path, Mode::Plain)?;
        let written = file.write_all(mark);
        if written.is_err() {
            let _ = fs::remove_file(path);
        }
        written
    }

    fn mark_path(&self) -> PathBuf {
        self.git.state_path(StateFile::LockMark)
    }

    /// It is random, since a clone that shares these refs through a link has a writers' lock of its
    /// own.
    fn mark(&self) -> io::Result<Vec<u8>> {
        let path = self.mark_path();
        if let Some(mark) = files::read_if_present(&path)?
            && mark.starts_with(MARK_START.as_bytes())
        {
            return Ok(mark);
        }
        let mark = format!("{MARK_START}{:032x}\n", fastrand::u128(..)).into_bytes();
        self.git.sharing().replace_synced(&path, &mark, Mode::Plain)?;
        Ok(mark)
    }

    /// Removes a killed writer's locks from all refs, since they stop plain git too.
    pub(super) fn clear_dead_locks(&self) -> io::Result<()> {
        // A lock is a hard link to the mark, so the count of links tells whether any is left.
        #[cfg(unix)]
        let is_linked = self
            .mark_path()
            .metadata()
            .is_ok_and(|meta| std::os::unix::fs::MetadataExt::nlink(&meta) > 1);
        #[cfg(not(unix))]
        let is_linked = false;
        if !is_linked {
            return Ok(());
        }
        let mark = self.mark()?;
        remove_if_marked(&self.git.common_dir.join("packed-refs"), &mark)?;
        // Git removes folders meanwhile.
        for entry in walkdir::WalkDir::new(self.git.common_dir.join("refs")).into_iter().flatten() {
            if entry.path().extension().is_some_and(|extension| extension == "lock") {
                remove_if_marked(&entry.path().with_extension(""), &mark)?;
            }
        }
        // A backup may hold a link too, which must not cost every later write this search.
        fs::remove_file(self.mark_path())
    }
}

/// Any failure may mean that, unless the lock is taken or its folder is missing.
fn may_be_unsupported(error: &io::Error) -> bool {
    !matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::NotFound)
}

/// A lock that cannot be read is not known to be ours.
fn remove_if_marked(locked: &Path, mark: &[u8]) -> io::Result<bool> {
    let lock = with_suffix(locked, ".lock");
    if !fs::read(&lock).is_ok_and(|content| content == mark) {
        return Ok(false);
    }
    files::remove(&with_suffix(locked, "..lock"))?;
    fs::remove_file(lock)?;
    Ok(true)
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}
