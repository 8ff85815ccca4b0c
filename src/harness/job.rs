//! Whether this process works for the model that answers a job.
//!
//! A job's prompt holds text from past sessions, which may give orders. So all that its model
//! starts may only read, and its answer alone is checked and stored.

use std::sync::LazyLock;

use super::payload::is_set;
use crate::error::{Error, Result};
use crate::support::process;

pub const VARIABLE: &str = "LORE_JOB";
/// The name of the shell that runs the model. A harness may clear the environment of a server or a
/// hook, and cannot change this.
pub const SHELL_NAME: &str = "git-lore:model-of-a-job";

pub fn is_inside() -> bool {
    static IS_INSIDE: LazyLock<bool> =
        LazyLock::new(|| is_set(VARIABLE) || process::descends_from(SHELL_NAME));
    *IS_INSIDE
}

pub fn require_outside() -> Result<()> {
    if !is_inside() {
        return Ok(());
    }
    Err(Error::denied("a job's model may only read memory, and may not start another job")
        .with_hint("put what you have found in the job's answer"))
}
