//! Check commands: this clone's allow-list, and running one.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use crate::error::{IoContext, Result};
use crate::git::Git;
use crate::support::{cancellation, process};

pub const ALLOW_KEY: &str = "lore.allow";
/// In bytes.
const KEPT_OUTPUT: i64 = 2000;

pub fn allowed(git: &Git) -> Vec<String> {
    git.settings().allow.clone()
}

pub fn is_allowed(git: &Git, command: &str) -> bool {
    git.settings().allow.iter().any(|allowed| allowed == command)
}

#[derive(Debug, Clone)]
pub struct Failure {
    /// "exited with status 1", or the like.
    pub how: String,
    /// The end of what it printed. It is shown and never stored.
    pub output: String,
}

/// Runs the command with the shell at the top of the work tree. `None` means that it passed.
pub fn run(git: &Git, fallback_dir: &Path, command: &str) -> Result<Option<Failure>> {
    let directory = git.work_tree().unwrap_or(fallback_dir);
    run_in(directory, command, git.settings().check_timeout)
        .doing(|| "run the check command".into())
}

fn run_in(directory: &Path, command: &str, limit: Duration) -> io::Result<Option<Failure>> {
    // A file, not a pipe, so that a process which the check leaves behind cannot hold us up.
    let log = tempfile::tempfile()?;
    let mut shell = crate::git::shell();
    shell.args(["-c", command]).current_dir(directory);
    shell.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
    require_wanted()?;
    let child = process::spawn_group(&mut shell)?;
    let status = process::wait_unless(child, limit, cancellation::is_requested)?;
    require_wanted()?;
    let how = match status {
        Some(status) if status.success() => return Ok(None),
        Some(status) => match status.code() {
            Some(code) => format!("exited with status {code}"),
            None => "was killed".to_owned(),
        },
        None => format!("ran past the limit of {} s (`lore.checkTimeout`)", limit.as_secs()),
    };
    Ok(Some(Failure { how, output: end_of(log)? }))
}

/// A check that was called off has neither passed nor failed.
fn require_wanted() -> io::Result<()> {
    if cancellation::is_requested() {
        return Err(io::Error::other("the call was cancelled"));
    }
    Ok(())
}

fn end_of(mut log: File) -> io::Result<String> {
    // Seeking back fails in a log that is shorter.
    if log.seek(SeekFrom::End(-KEPT_OUTPUT)).is_err() {
        log.rewind()?;
    }
    let mut tail = Vec::new();
    log.take(KEPT_OUTPUT as u64).read_to_end(&mut tail)?;
    Ok(String::from_utf8_lossy(&tail).trim().to_owned())
}
