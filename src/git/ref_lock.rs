//! Git's `.lock` files, made so that the next writer can prove one to be ours and dead.
//!
//! Each of ours holds this clone's mark from the moment that it exists, and exists only while its
//! maker holds the writers' lock. So whoever holds that lock and finds the mark has found what a
//! killed writer left.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::wait::Wait;
use super::{Mode, Writer};
use crate::error::{IoContext, Result};
use crate::support::files::{self, OnPath};

const MARK_FILE: &str = "lock-mark";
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
        let (mark, mut wait) = (self.mark().doing(action)?, Wait::for_git(self.git, &path));
        loop {
            match self.git.sharing().with_parents(&path, || self.create_lock(&path, &mark)) {
                Ok(()) => return Ok(RefLock { locked: locked.to_owned(), mark }),
                Err(error) if error.kind() != ErrorKind::AlreadyExists => {
                    return Err(error).doing(action);
                }
                Err(_) if remove_if_marked(locked, &mark).on("remove", &path)? => {}
                Err(_) => wait.pause()?,
            }
        }
    }

    fn create_lock(&self, path: &Path, mark: &[u8]) -> io::Result<()> {
        let (sharing, original) = (self.git.sharing(), self.mark_path());
        let or = |error: io::Error, next: &dyn Fn() -> io::Result<()>| match error.kind() {
            ErrorKind::AlreadyExists | ErrorKind::NotFound => Err(error),
            _ => next(),
        };
        // For a file system without hard links, and for one that cannot rename without replacing
        // either.
        let rename = || {
            Ok(sharing.draft(&original, mark, Mode::Plain)?.persist_noclobber(path).map(drop)?)
        };
        let write = || {
            sharing
                .create_new(path, Mode::Plain)?
                .write_all(mark)
                .inspect_err(|_| drop(fs::remove_file(path)))
        };
        fs::hard_link(&original, path)
            .or_else(|error| or(error, &rename))
            .or_else(|error| or(error, &write))
    }

    fn mark_path(&self) -> PathBuf {
        self.git.state_dir().join(MARK_FILE)
    }

    /// It is random, since a clone that shares these refs through a link has a writers' lock of its
    /// own.
    fn mark(&self) -> io::Result<Vec<u8>> {
        let path = self.mark_path();
        if let Some(mark) =
            files::read_if_present(&path)?.filter(|mark| mark.starts_with(MARK_START.as_bytes()))
        {
            return Ok(mark);
        }
        let mark = format!("{MARK_START}{:032x}\n", fastrand::u128(..)).into_bytes();
        self.git.sharing().replace_synced(&path, &mark, Mode::Plain).map(|()| mark)
    }

    /// Removes a killed writer's locks from all refs, since they stop plain git too.
    pub(super) fn clear_dead_locks(&self) -> io::Result<()> {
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

/// A lock that cannot be read is not known to be ours.
fn remove_if_marked(locked: &Path, mark: &[u8]) -> io::Result<bool> {
    let lock = with_suffix(locked, ".lock");
    if !fs::read(&lock).is_ok_and(|content| content == mark) {
        return Ok(false);
    }
    files::remove(&with_suffix(locked, "..lock"))?;
    fs::remove_file(lock).map(|()| true)
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}
