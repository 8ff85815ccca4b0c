//! Creating files and folders in the git directory, with the modes that git would give them.

#![cfg_attr(not(unix), expect(dead_code, unused_variables, reason = "only Unix has modes"))]

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// What `core.sharedRepository` asks for.
/// Everything that is created in the git directory goes through this.
#[derive(Debug, Default, Clone, Copy)]
pub enum Sharing {
    #[default]
    Umask,
    /// These permissions, besides those that the umask leaves.
    AtLeast(u32),
    Exactly(u32),
}

/// A file's mode, before the umask and the sharing apply.
#[derive(Debug, Clone, Copy)]
pub enum Mode {
    ReadOnly = 0o444,
    Plain = 0o666,
    Executable = 0o777,
}

impl Sharing {
    /// For a file that other code has just created.
    pub fn adjust(self, path: &Path) -> io::Result<()> {
        #[cfg(unix)]
        if !matches!(self, Self::Umask) {
            use std::os::unix::fs::PermissionsExt;
            let meta = path.metadata()?;
            let old = meta.permissions().mode() & 0o7777;
            let new = self.shared_mode(old, meta.is_dir());
            if new != old {
                return fs::set_permissions(path, fs::Permissions::from_mode(new));
            }
        }
        Ok(())
    }

    fn shared_mode(self, old: u32, is_dir: bool) -> u32 {
        let (Self::AtLeast(mut granted) | Self::Exactly(mut granted)) = self else { return old };
        let is_read_only = old & 0o200 == 0;
        if is_read_only {
            granted &= !0o222;
        }
        let kept = if matches!(self, Self::Exactly(_)) { old & !0o777 } else { old };
        let mut new = kept | granted;

        // Whoever may read a folder or a program may also enter or run it.
        let execute_where_read = |mode: u32| (mode & 0o444) >> 2;
        let is_program = old & 0o100 != 0;
        if is_dir {
            new |= execute_where_read(new);
        } else if is_program {
            new |= execute_where_read(granted);
        }

        // With setgid, what a folder gains belongs to its group. The BSDs do that unasked.
        let is_open_to_group = new & 0o060 != 0;
        if is_dir && is_open_to_group && !cfg!(any(target_os = "freebsd", target_os = "openbsd")) {
            new |= 0o2000;
        }
        new
    }

    pub fn create_dir_all(self, path: &Path) -> io::Result<()> {
        match self.with_parents(path, || fs::create_dir(path)) {
            Ok(()) => self.adjust(path),
            Err(_) if path.is_dir() => Ok(()),
            failed => failed,
        }
    }

    /// Creates the file and its folders, and fails if the file is there.
    pub fn create_new(self, path: &Path, mode: Mode) -> io::Result<File> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode as u32);
        self.create_with(path, options.write(true))
    }

    /// Opens the file for writing, and creates it and its folders if need be.
    pub fn open(self, path: &Path, options: &OpenOptions) -> io::Result<File> {
        match options.open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                match self.create_with(path, options) {
                    Err(error) if error.kind() == ErrorKind::AlreadyExists => options.open(path),
                    created => created,
                }
            }
            opened => opened,
        }
    }

    /// Writes in one step, so that a reader or a kill meets the old bytes or the new.
    pub fn replace(self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.draft(path, bytes, Mode::Plain)?.persist(path)?;
        Ok(())
    }

    /// The same, and a power cut leaves no torn file either.
    pub fn replace_synced(self, path: &Path, bytes: &[u8], mode: Mode) -> io::Result<()> {
        let draft = self.draft(path, bytes, mode)?;
        draft.as_file().sync_data()?;
        draft.persist(path)?;
        Ok(())
    }

    /// A temporary file with these bytes, in the folder of `path`.
    pub(super) fn draft(self, path: &Path, bytes: &[u8], mode: Mode) -> io::Result<NamedTempFile> {
        let folder = path.parent().unwrap_or(path);
        let mut file =
            tempfile::Builder::new().make_in(folder, |path| self.create_new(path, mode))?;
        file.as_file_mut().write_all(bytes)?;
        Ok(file)
    }

    fn create_with(self, path: &Path, options: &OpenOptions) -> io::Result<File> {
        let file = self.with_parents(path, || options.clone().create_new(true).open(path))?;
        self.adjust(path)?;
        Ok(file)
    }

    /// Makes the folders above `path` if `create` misses them.
    /// `git pack-refs` removes empty ones at any moment.
    pub(super) fn with_parents<T>(
        self,
        path: &Path,
        create: impl Fn() -> io::Result<T>,
    ) -> io::Result<T> {
        let is_missing = |error: &io::Error| error.kind() == ErrorKind::NotFound;
        for _ in 0..3 {
            let outcome = create();
            let Some(parent) = path.parent() else { return outcome };
            if !outcome.as_ref().is_err_and(is_missing) {
                return outcome;
            }
            if let Err(error) = self.create_dir_all(parent)
                && !is_missing(&error)
            {
                return Err(error);
            }
        }
        create()
    }
}
