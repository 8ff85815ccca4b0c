//! Waiting for a lock that someone else holds: for a bounded time, and not in silence.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::{OnceLock, mpsc};
use std::time::{Duration, Instant};

use super::{Git, LockFile};
use crate::error::{Error, IoContext, Result};
use crate::support::files::OnPath;

/// Git holds a lock for milliseconds, unless it is paused or was killed.
const FOR_GIT: Duration = Duration::from_secs(15);
/// The holder of a file lock is alive, and may be storing a large batch.
const FOR_OUR_OWN: Duration = Duration::from_secs(60);
const IN_SILENCE: Duration = Duration::from_secs(1);
const STEP: Duration = Duration::from_millis(10);

static LISTENER: OnceLock<fn(&str)> = OnceLock::new();

/// Has a front end told of every wait that a person would notice. The first listener stays.
pub fn on_long_wait(listener: fn(&str)) {
    LISTENER.get_or_init(|| listener);
}

pub(super) struct Wait<'a> {
    lock: &'a Path,
    limit: Duration,
    started: Instant,
    is_announced: bool,
}

impl<'a> Wait<'a> {
    fn new(lock: &'a Path, limit: Duration) -> Self {
        Self { lock, limit, started: Instant::now(), is_announced: false }
    }

    /// For one of git's `.lock` files, which says nothing about whether its owner lives.
    pub fn for_git(git: &Git, lock: &'a Path) -> Self {
        Self::new(lock, git.settings.lock_timeout.unwrap_or(FOR_GIT))
    }

    /// Sleeps before the next attempt, or fails if the time is up.
    pub fn pause(&mut self) -> Result<()> {
        self.go_on("another git process").map_err(|error| {
            error.with_hint(
                "let that process finish and run the command again; \
                 if no git is running, one was killed, and you can remove the file",
            )
        })?;
        std::thread::sleep(STEP);
        Ok(())
    }

    fn go_on(&mut self, holder: &str) -> Result<()> {
        let lock = self.lock.display();
        let seconds = self.limit.as_secs();
        let waited = self.started.elapsed();
        if waited >= self.limit {
            return Err(Error::repository(format!(
                "{holder} still holds {lock} after {seconds} s"
            )));
        }
        if waited >= IN_SILENCE && !self.is_announced {
            self.is_announced = true;
            if let Some(listener) = LISTENER.get() {
                listener(&format!("waiting up to {seconds} s for {holder} to release {lock}"));
            }
        }
        Ok(())
    }
}

/// Takes the system's lock on an open file. It is freed when the file is closed, even by a kill.
#[tracing::instrument(name = "wait_for_lock", skip(limit, file))]
pub fn lock_within(limit: Duration, file: File, path: &Path) -> Result<File> {
    let action = || format!("lock {}", path.display());
    match file.try_lock() {
        Ok(()) => return Ok(file),
        Err(TryLockError::Error(cause)) => return Err(cause).doing(action),
        Err(TryLockError::WouldBlock) => {}
    }
    // A thread queues for it, where polling could lose every turn.
    // If nobody waits any more, it lets go at once.
    let (sender, receiver) = mpsc::channel();
    let queue = move || {
        let locked = file.lock().map(|()| file);
        let _ = sender.send(locked);
    };
    std::thread::Builder::new().spawn(queue).doing(action)?;
    let mut wait = Wait::new(path, limit);
    loop {
        if let Ok(locked) = receiver.recv_timeout(STEP) {
            return locked.doing(action);
        }
        wait.go_on("another `git lore`").map_err(|error| {
            error.with_hint(
                "let it finish, or stop it, and run the command again; \
                 leave the file, which is free once that process ends",
            )
        })?;
    }
}

impl Git {
    /// The same repository, where no wait for a lock is longer than this.
    pub fn waiting_at_most(mut self, limit: Duration) -> Self {
        self.settings.lock_timeout =
            Some(self.settings.lock_timeout.map_or(limit, |set| set.min(limit)));
        self
    }

    pub fn open_lock(&self, lock: LockFile) -> Result<File> {
        let path = self.lock_path(lock);
        self.sharing().open(&path, File::options().read(true).append(true)).on("open", &path)
    }

    /// Waits for the lock and holds it until the file is dropped.
    pub fn lock(&self, lock: LockFile) -> Result<File> {
        let limit = self.settings.lock_timeout.unwrap_or(FOR_OUR_OWN);
        lock_within(limit, self.open_lock(lock)?, &self.lock_path(lock))
    }
}
