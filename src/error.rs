//! The one error type: a cause, and what to do next.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use crate::step::{self, Step, Wording};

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
    hint: Option<Box<Hint>>,
    source: Option<Arc<std::io::Error>>,
}

// An error never changes once it is made, whatever its source holds.
impl UnwindSafe for Error {}
impl RefUnwindSafe for Error {}

#[derive(Debug, Clone)]
struct Hint {
    /// With a `{}` for each step.
    sentence: String,
    steps: Vec<Step>,
    for_command_line: String,
}

impl Error {
    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What the user can do about it.
    pub fn hint(&self) -> Option<&str> {
        self.hint.as_ref().map(|hint| hint.for_command_line.as_str())
    }

    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), hint: None, source: None }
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
        Self::new(ErrorKind::Damaged, message)
            .with_steps("run {}", [Step::Run("doctor --fix".into())])
    }

    pub(crate) fn with_hint(self, hint: impl Into<String>) -> Self {
        self.with_steps(hint, [])
    }

    /// A hint with a `{}` for each step, which the front end names.
    pub(crate) fn with_steps(
        mut self,
        sentence: impl Into<String>,
        steps: impl Into<Vec<Step>>,
    ) -> Self {
        let sentence = sentence.into();
        let steps = steps.into();
        let for_command_line = step::fill(&sentence, &steps, Step::as_command);
        self.hint = Some(Box::new(Hint { sentence, steps, for_command_line }));
        self
    }

    pub(crate) fn hint_for(&self, say: Wording) -> Option<String> {
        self.hint.as_ref().map(|hint| step::fill(&hint.sentence, &hint.steps, say))
    }

    /// The cause, and the hint on a line below it.
    pub(crate) fn with_next_step(&self, say: Wording) -> String {
        match self.hint_for(say) {
            Some(hint) => format!("{self}\n  {hint}"),
            None => self.to_string(),
        }
    }

    /// Whether the file system refused for want of a right.
    pub(crate) fn is_refused_access(&self) -> bool {
        use std::io::ErrorKind::{PermissionDenied, ReadOnlyFilesystem};
        self.source
            .as_ref()
            .is_some_and(|cause| matches!(cause.kind(), PermissionDenied | ReadOnlyFilesystem))
    }

    /// The same refusal, as one that a command over many claims may skip and report.
    pub(crate) fn into_denial(self) -> Self {
        Self { kind: ErrorKind::Denied, ..self }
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

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.source.as_deref().map(|source| source as _)
    }
}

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
            let kind = cause.kind();
            let message = format!("cannot {}: {cause}", action());
            let error =
                Error { source: Some(Arc::new(cause)), ..Error::new(ErrorKind::Io, message) };
            match kind {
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
