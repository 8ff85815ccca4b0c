//! The user's data directory, for what belongs to no repository and is nobody else's to read.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// The directory that a variable names, if it is an absolute path.
pub fn named_by(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute())
}

/// Where programs keep the user's data.
pub fn data_home() -> Option<PathBuf> {
    named_by("XDG_DATA_HOME").or_else(|| Some(std::env::home_dir()?.join(".local").join("share")))
}

pub fn directory() -> Result<PathBuf> {
    let missing = || {
        Error::input("there is no home directory for your own data")
            .with_hint("set HOME or XDG_DATA_HOME")
    };
    Ok(data_home().ok_or_else(missing)?.join("git-lore"))
}

pub fn create_private_directory(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)?;
    restrict(path, 0o700)
}

pub fn open_private_file(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).truncate(false).write(true).open(path)
}

/// Sets a Unix mode. Elsewhere, a home directory is private by inheritance.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn restrict(path: &Path, mode: u32) -> io::Result<()> {
    #[cfg(unix)]
    return std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode));
    #[cfg(not(unix))]
    Ok(())
}
