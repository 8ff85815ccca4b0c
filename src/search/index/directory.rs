//! Tantivy's folder, with the modes that the rest of the git directory has.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    Directory, DirectoryLock, FileHandle, Lock, MmapDirectory, WatchCallback, WatchHandle, WritePtr,
};

use crate::git::{Mode, Sharing};

#[derive(Debug, Clone)]
pub struct SharedDirectory {
    inner: MmapDirectory,
    root: PathBuf,
    sharing: Sharing,
}

impl SharedDirectory {
    /// Creates the folder if need be.
    pub fn open(root: &Path, sharing: Sharing) -> tantivy::Result<Self> {
        sharing.create_dir_all(root)?;
        Ok(Self { inner: MmapDirectory::open(root)?, root: root.to_owned(), sharing })
    }
}

impl Directory for SharedDirectory {
    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        let file = self.inner.open_write(path)?;
        self.sharing
            .adjust(&self.root.join(path))
            .map_err(|cause| OpenWriteError::wrap_io_error(cause, path.to_owned()))?;
        Ok(file)
    }

    /// Tantivy's own would make a file that only its owner can read.
    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        self.sharing.replace_synced(&self.root.join(path), data, Mode::Plain)
    }

    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        let path = self.root.join(&lock.filepath);
        self.sharing.open(&path, File::options().write(true)).map_err(LockError::wrap_io_error)?;
        self.inner.acquire_lock(lock)
    }

    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        self.inner.get_file_handle(path)
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.inner.delete(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.inner.exists(path)
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        self.inner.atomic_read(path)
    }

    fn sync_directory(&self) -> io::Result<()> {
        self.inner.sync_directory()
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.inner.watch(callback)
    }
}
