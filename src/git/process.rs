//! Running the `git` binary.

use std::ffi::OsStr;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use super::{Git, Oid};
use crate::error::{Error, IoContext, Result};

impl Git {
    /// A git command that acts on this repository, whatever the current directory is.
    pub(super) fn command(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = Command::new("git");
        command.current_dir(self.work_tree().unwrap_or(&self.git_dir)).env("GIT_DIR", &self.git_dir);
        match self.work_tree() {
            Some(work_tree) => command.env("GIT_WORK_TREE", work_tree),
            None => command.env_remove("GIT_WORK_TREE"),
        };
        if self.is_offline {
            // No transport has this name.
            command.env("GIT_ALLOW_PROTOCOL", "none");
        }
        command.args(args);
        command
    }

    /// The same repository, where git reaches no remote, not even for an object that a partial clone lacks.
    pub fn offline(self) -> Self {
        Self { is_offline: true, ..self }
    }

    /// Runs git and returns what it printed, less the final line end.
    pub(super) fn run(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        capture(self.command(args), None).map(|bytes| String::from_utf8_lossy(&bytes).trim_end_matches('\n').to_owned())
    }

    /// The commit that a revision names, in git's own syntax.
    pub fn resolve_commit(&self, revision: &str) -> Option<Oid> {
        let hex = self
            .run(["rev-parse", "--verify", "--quiet", "--end-of-options", &format!("{revision}^{{commit}}")])
            .ok()?;
        Oid::from_hex(hex.as_bytes()).ok()
    }

    pub fn add_config(&self, key: &str, value: &str) -> Result<()> {
        self.run(["config", "--local", "--add", "--", key, value]).map(drop)
    }

    pub fn set_config(&self, key: &str, value: &str) -> Result<()> {
        self.run(["config", "--local", "--replace-all", "--", key, value]).map(drop)
    }

    pub fn unset_config(&self, key: &str) -> Result<()> {
        self.run(["config", "--local", "--unset-all", "--", key]).map(drop)
    }

    pub fn remove_config(&self, key: &str, value: &str) -> Result<()> {
        self.run(["config", "--local", "--fixed-value", "--unset-all", "--", key, value]).map(drop)
    }

    /// The pager that git would use.
    pub fn pager(&self) -> Option<String> {
        self.run(["var", "GIT_PAGER"]).ok()
    }

    /// The editor that git would use.
    pub fn editor(&self) -> Option<String> {
        self.run(["var", "GIT_EDITOR"]).ok()
    }

    /// `git log --graph` over the tips, with each commit as a NUL and its id.
    pub fn draw_graph(&self, tips: &[Oid], limit: Option<usize>) -> Result<String> {
        let options =
            ["log", "--graph", "--no-color", "--no-show-signature", "--no-notes", "--format=%x00%H"].map(String::from);
        let limit = limit.map(|limit| format!("--max-count={limit}"));
        self.run(options.into_iter().chain(limit).chain(tips.iter().map(Oid::to_string)).chain(["--".into()]))
    }
}

/// Runs a git command to its end. A failure carries git's own words.
pub(super) fn capture(command: Command, input: Option<&[u8]>) -> Result<Vec<u8>> {
    let output = output(command, input)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(Error::repository(format!("git failed: {}", String::from_utf8_lossy(&output.stderr).trim())))
}

pub(super) fn output(mut command: Command, input: Option<&[u8]>) -> Result<Output> {
    command
        .stdin(if input.is_some() { Stdio::piped() } else { Stdio::null() })
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child =
        command.spawn().doing(|| "run git".into()).map_err(|error| error.with_hint("put git 2.39 or newer on PATH"))?;
    let stdin = child.stdin.take();
    std::thread::scope(|scope| {
        if let Some((mut stdin, input)) = stdin.zip(input) {
            // If git stops reading, its exit status tells why.
            scope.spawn(move || stdin.write_all(input));
        }
        child.wait_with_output().doing(|| "wait for git".into())
    })
}
