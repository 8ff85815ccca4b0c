//! Changing files in ways that the standard library leaves to its caller.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::path::Path;

/// Writes in one step, so that a crash leaves the old bytes or the new. Without `permissions` the file is private.
pub fn replace(path: &Path, bytes: &[u8], permissions: Option<Permissions>) -> io::Result<()> {
    let directory = path.parent().unwrap_or(path);
    fs::create_dir_all(directory)?;
    let mut file = tempfile::NamedTempFile::new_in(directory)?;
    file.write_all(bytes)?;
    permissions.map_or(Ok(()), |permissions| file.as_file().set_permissions(permissions))?;
    file.as_file().sync_data()?;
    file.persist(path).map(drop).map_err(|failed| failed.error)
}

/// Writes a file of the user's. One that exists keeps its permissions, and a link stays a link.
pub fn save(path: &Path, text: &str) -> io::Result<()> {
    match path.metadata() {
        Ok(old) if old.is_file() => {
            replace(&path.canonicalize()?, text.as_bytes(), Some(old.permissions()))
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
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}
