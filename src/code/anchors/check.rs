//! Check commands: this clone's allow-list, and running one.

use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::process::Stdio;

use crate::error::{IoContext, Result};
use crate::git::Git;
use crate::support::process;

pub const ALLOW_KEY: &str = "lore.allow";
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
    let limit = git.settings().check_timeout;
    let attempt = || -> std::io::Result<Option<Failure>> {
        // A file, not a pipe, so that a process which the check leaves behind cannot hold us up.
        let mut log = tempfile::tempfile()?;
        let mut shell = crate::git::shell();
        shell.args(["-c", command]).current_dir(git.work_tree().unwrap_or(fallback_dir));
        shell.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        let how = match process::wait_at_most(process::spawn_group(&mut shell)?, limit)? {
            Some(status) if status.success() => return Ok(None),
            Some(status) => status
                .code()
                .map_or("was killed".to_owned(), |code| format!("exited with status {code}")),
            None => format!("ran past the limit of {} s (`lore.checkTimeout`)", limit.as_secs()),
        };
        log.seek(SeekFrom::End(-KEPT_OUTPUT)).or_else(|_| log.seek(SeekFrom::Start(0)))?;
        let mut tail = Vec::new();
        log.take(KEPT_OUTPUT as u64).read_to_end(&mut tail)?;
        Ok(Some(Failure { how, output: String::from_utf8_lossy(&tail).trim().to_owned() }))
    };
    attempt().doing(|| "run the check command".into())
}
