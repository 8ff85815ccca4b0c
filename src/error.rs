//! The one error type: a cause, and what to do next.

use std::fmt;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What kind of thing went wrong.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The caller's input cannot be used as given.
    Input,
    /// No claim, commit, agent or session has the given name.
    NotFound,
    /// The caller may not do this.
    Denied,
    /// The repository cannot be opened or is not set up for the operation.
    Repository,
    /// Stored memory is damaged.
    Damaged,
    /// Stored memory was written by a newer version.
    NewerFormat,
    /// A remote could not be reached, or refused.
    Remote,
    /// Reading or writing a file failed.
    Io,
}

/// A failure. It displays as its cause; [`Error::hint`] gives the next step.
#[derive(Debug, Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    hint: Option<String>,
}

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What the user can do about it.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_deref()
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None }
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, message)
    }

    pub(crate) fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub(crate) fn denied(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Denied, message)
    }

    pub(crate) fn repository(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Repository, message)
    }

    pub(crate) fn damaged(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Damaged, message).with_hint("run `git lore doctor --fix`")
    }

    pub(crate) fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Makes the commands in the hint act on the user's own store.
    pub(crate) fn in_global_store(mut self) -> Self {
        self.hint = self.hint.map(|hint| {
            hint.replace("`git lore --global ", "`git lore ")
                .replace("`git lore ", "`git lore --global ")
        });
        self
    }

    /// Says where the failure was, such as the line of a batch.
    pub(crate) fn at(mut self, place: impl fmt::Display) -> Self {
        self.message = format!("{place}: {}", self.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Names the action that an I/O error interrupted.
pub(crate) trait IoContext<T> {
    fn doing(self, action: impl FnOnce() -> String) -> Result<T>;
}

impl<T> IoContext<T> for std::io::Result<T> {
    fn doing(self, action: impl FnOnce() -> String) -> Result<T> {
        use std::io::ErrorKind::{
            NotFound, PermissionDenied, QuotaExceeded, ReadOnlyFilesystem, StorageFull,
        };
        self.map_err(|cause| {
            let error = Error::new(ErrorKind::Io, format!("cannot {}: {cause}", action()));
            match cause.kind() {
                StorageFull | QuotaExceeded => {
                    error.with_hint("free some disk space and run the command again")
                }
                PermissionDenied | ReadOnlyFilesystem => {
                    error.with_hint("check the permissions of that path")
                }
                NotFound => error.with_hint("check the path"),
                _ => error,
            }
        })
    }
}
