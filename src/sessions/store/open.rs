//! Opening the store: to read, also where nothing can be written, or as its one writer.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::{DATABASE, FORMAT, SCHEMA, Store, location};
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::harness::transcript::{log_of, uri_of};
use crate::support::files::OnPath;
use crate::support::user_data;

impl Store {
    /// `None` until a session has been stored.
    pub fn open() -> Result<Option<Self>> {
        let Some(store) = Self::open_as_found()? else { return Ok(None) };
        if store.format()? != 1 {
            return Ok(Some(store));
        }
        // A reader neither waits for a writer nor fails for want of the right to write. The next
        // writer reports whatever is in the way.
        if store.migrate_unless_busy().unwrap_or(false) {
            return Self::open_as_found();
        }
        store.without_migration().map(Some)
    }

    fn open_as_found() -> Result<Option<Self>> {
        // Whoever has no home directory has no store.
        let Ok(directory) = location() else { return Ok(None) };
        let path = directory.join(DATABASE);
        if !path.try_exists().on("open", &path)? {
            return Ok(None);
        }
        let store = Self::connect_to_read(&path, directory)?;
        if store.format()? == 0 {
            return Ok(None);
        }
        store.db.execute_batch("PRAGMA temp_store = MEMORY")?;
        Ok(Some(store))
    }

    fn migrate_unless_busy(&self) -> Result<bool> {
        let lock = open_lock(&self.directory)?;
        if lock.try_lock().is_err() {
            return Ok(false);
        }
        Self::connect_to_write(self.directory.clone(), lock)?;
        Ok(true)
    }

    /// Even to read, SQLite makes two files beside the database, which a sandbox may not allow.
    fn connect_to_read(path: &Path, directory: PathBuf) -> Result<Self> {
        let store = Self::connect(path, directory)?;
        let probe = store.db.query_row("SELECT count(*) FROM sqlite_schema", [], |_| Ok(()));
        let code = probe.err().and_then(|cause| cause.sqlite_error_code());
        if !matches!(code, Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen)) {
            return Ok(store);
        }
        // No writer is at work, or both files would be there. A killed one may have left its log,
        // which SQLite reads without the other file if it believes that it is alone.
        let has_log = cfg!(unix) && log_of(path).metadata().is_ok_and(|log| log.len() > 0);
        let parameter = if has_log { "vfs=unix-none" } else { "immutable=1" };
        let db = Connection::open_with_flags(
            format!("{}?{parameter}", uri_of(path)),
            OpenFlags::SQLITE_OPEN_READ_ONLY
                | OpenFlags::SQLITE_OPEN_URI
                | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        )?;
        db.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
        Ok(Self { db, ..store })
    }

    /// The store, or an empty stand-in that leaves nothing on disk.
    pub fn open_or_empty() -> Result<Self> {
        Self::open()?.map_or_else(Self::scratch, Ok)
    }

    pub(in crate::sessions) fn scratch() -> Result<Self> {
        let store = Self::connect(Path::new(""), PathBuf::new())?;
        store.create_tables()?;
        Ok(store)
    }

    /// For a writer that must not make the store: where there is none, it gets the stand-in.
    pub fn open_to_change() -> Result<Self> {
        if Self::open_as_found()?.is_some() { Self::open_to_write() } else { Self::scratch() }
    }

    /// Makes the store if need be, and waits for any other writer.
    pub fn open_to_write() -> Result<Self> {
        let directory = location()?;
        user_data::create_private_directory(&directory).on("create", &directory)?;
        let lock = open_lock(&directory)?;
        lock.lock().doing(|| format!("lock {}", directory.display()))?;
        Self::connect_to_write(directory, lock)
    }

    /// Leaves the store in the current format. `lock` is held already.
    fn connect_to_write(directory: PathBuf, lock: File) -> Result<Self> {
        let path = directory.join(DATABASE);
        // SQLite gives its side files the permissions of this one.
        if !path.exists() {
            user_data::open_private_file(&path).on("create", &path)?;
        }
        let store = Self { lock: Some(lock), ..Self::connect(&path, directory)? };
        let format = store.format()?;
        if format == 0 {
            store.create_tables()?;
        }
        // These come before the migration, which must leave no old copy of a text that it moves.
        store.db.execute_batch(
            "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA cache_size = -32000",
        )?;
        if format == 1 {
            store.migrate()?;
        }
        Ok(store)
    }

    /// Becomes the writer if nobody else is. It is an error if this process may not write at all.
    pub(in crate::sessions) fn try_lock(&mut self) -> Result<bool> {
        if self.is_copy {
            return Err(Error::new(ErrorKind::Io, "a copy of the session store cannot be saved"));
        }
        if self.lock.is_none() {
            let lock = open_lock(&self.directory)?;
            if lock.try_lock().is_ok() {
                self.lock = Some(lock);
            }
        }
        Ok(self.lock.is_some())
    }

    pub(super) fn connect(path: &Path, directory: PathBuf) -> Result<Self> {
        let db = Connection::open_with_flags(
            path,
            OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        )?;
        db.busy_timeout(Duration::from_secs(10))?;
        Ok(Self { directory, db, lock: None, is_copy: false })
    }

    pub(super) fn create_tables(&self) -> Result<()> {
        Ok(self.db.execute_batch(&format!(
            "PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; BEGIN; {SCHEMA} PRAGMA \
                user_version = {FORMAT}; COMMIT"
        ))?)
    }
}

pub(in crate::sessions) fn open_lock(directory: &Path) -> Result<File> {
    let path = directory.join("write.lock");
    user_data::open_private_file(&path).on("open", &path)
}
