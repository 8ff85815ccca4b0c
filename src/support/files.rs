//! Changing files in ways that the standard library leaves to its caller.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{IoContext, Result};

/// Writes in one step, so that a crash leaves the old bytes or the new.
/// Without `permissions` the file is private.
pub fn replace(path: &Path, bytes: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    let directory = path.parent().unwrap_or(path);
    fs::create_dir_all(directory)?;
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    file.write_all(bytes)?;
    if let Some(permissions) = permissions {
        file.as_file().set_permissions(permissions)?;
    }
    file.as_file().sync_data()?;
    file.persist(path).map_err(|failed| failed.error)?;
    Ok(())
}

/// Writes a file of the user's. One that exists keeps its permissions, and a link stays a link.
pub fn save(path: &Path, text: &str) -> io::Result<()> {
    match path.metadata() {
        Ok(old) if old.is_file() => {
            replace(&path.real_path()?, text.as_bytes(), Some(old.permissions()))
        }
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => fs::write(path, text),
    }
}

/// `None` only if there is no such file. One that cannot be read is an error.
pub fn read_if_present(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

/// Removes the file or the folder at the path, if there is one.
pub fn remove(path: &Path) -> io::Result<()> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    match removed {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// Makes the directory's entries durable. Only Unix can open a directory to do so.
pub fn sync_directory(path: &Path) -> Result<()> {
    use io::ErrorKind::{InvalidInput, NotFound};
    if !cfg!(unix) {
        return Ok(());
    }
    match fs::File::open(path).and_then(|directory| directory.sync_all()) {
        // `git pack-refs` has moved the entry on already, or the file system has no such sync.
        Err(error) if matches!(error.kind(), NotFound | InvalidInput) => Ok(()),
        synced => synced.on("sync", path),
    }
}

pub trait RealPath {
    /// As `canonicalize`, but on Windows without the `\\?\` that git cannot take.
    fn real_path(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real_path(&self) -> io::Result<PathBuf> {
        dunce::canonicalize(self)
    }
}

/// Windows neither removes nor replaces a file while any process has it mapped.
pub const MAPPING_PINS_FILES: bool = cfg!(windows);

/// Names the file that an I/O error is about.
pub trait OnPath<T> {
    fn on(self, verb: &str, path: &Path) -> Result<T>;
}

impl<T> OnPath<T> for io::Result<T> {
    fn on(self, verb: &str, path: &Path) -> Result<T> {
        self.doing(|| format!("{verb} {}", path.display()))
    }
}
