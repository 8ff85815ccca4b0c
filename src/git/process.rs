//! Running the `git` binary.

use std::ffi::OsStr;
use std::io::Write;
use std::process::{Child, Command, Output, Stdio};

use super::{Git, Oid};
use crate::error::{Error, IoContext, Result};
use crate::support::process;

pub(super) const OLDEST_GIT: (u32, u32) = (2, 34);

/// What to do about a git that is missing or too old.
pub(super) fn hint_to_install() -> String {
    let (major, minor) = OLDEST_GIT;
    format!("put git {major}.{minor} or newer on PATH")
}

impl Git {
    /// A git command that acts on this repository, whatever the current directory is.
    pub(super) fn command(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
        let mut command = Command::new("git");
        command
            .current_dir(self.work_tree().unwrap_or(&self.git_dir))
            .env("GIT_DIR", &self.git_dir);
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

    /// The same, from a line of arguments of which none holds a space.
    pub(super) fn command_line(&self, line: &str) -> Command {
        self.command(line.split(' '))
    }

    /// The same repository, where git reaches no remote, not even for an object that a partial
    /// clone lacks.
    pub fn offline(self) -> Self {
        Self { is_offline: true, ..self }
    }

    pub fn is_offline(&self) -> bool {
        self.is_offline
    }

    /// Runs git and returns what it printed, less the final line end.
    pub(super) fn run(&self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        text(self.command(args))
    }

    /// The same, from a line of arguments of which none holds a space.
    pub(super) fn run_line(&self, line: &str) -> Result<String> {
        self.run(line.split(' '))
    }

    /// The commit that a revision names, in git's own syntax.
    pub fn resolve_commit(&self, revision: &str) -> Option<Oid> {
        let commit = format!("{revision}^{{commit}}");
        // Git fails if there is none.
        self.run(["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])
            .ok()?
            .parse()
            .ok()
    }

    pub fn add_config(&self, key: &str, value: &str) -> Result<()> {
        succeeded(self.edit_config(&["--add", "--", key, value])?)?;
        Ok(())
    }

    pub fn set_config(&self, key: &str, value: &str) -> Result<()> {
        succeeded(self.edit_config(&["--replace-all", "--", key, value])?)?;
        Ok(())
    }

    /// A key that only another file or `git -c` sets is no error.
    pub fn unset_config(&self, key: &str) -> Result<()> {
        const NO_SUCH_KEY: i32 = 5;
        let output = self.edit_config(&["--unset-all", "--", key])?;
        if output.status.code() != Some(NO_SUCH_KEY) {
            succeeded(output)?;
        }
        Ok(())
    }

    pub fn remove_config(&self, key: &str, value: &str) -> Result<()> {
        succeeded(self.edit_config(&["--fixed-value", "--unset-all", "--", key, value])?)?;
        Ok(())
    }

    fn edit_config(&self, edit: &[&str]) -> Result<Output> {
        shielded(self.command([&["config", "--local"], edit].concat()), Stdio::null())
    }

    /// The pager that git would use. Git fails if there is none.
    pub fn pager(&self) -> Option<String> {
        self.run(["var", "GIT_PAGER"]).ok()
    }

    /// The editor that git would use. Git fails if there is none.
    pub fn editor(&self) -> Option<String> {
        self.run(["var", "GIT_EDITOR"]).ok()
    }

    /// `git log --graph` over the tips, with each commit as a NUL and its id.
    pub fn draw_graph(&self, tips: &[Oid], limit: Option<usize>) -> Result<String> {
        let mut log = self
            .command_line("log --graph --no-color --no-show-signature --no-notes --format=%x00%H");
        log.args(limit.map(|limit| format!("--max-count={limit}")));
        log.args(tips.iter().map(Oid::to_string)).arg("--");
        text(log)
    }
}

/// What the command prints, less the final line end.
pub(super) fn text(command: Command) -> Result<String> {
    Ok(String::from_utf8_lossy(&capture(command, None)?).trim_end_matches('\n').to_owned())
}

/// Runs a git command to its end. A failure carries git's own words.
pub(super) fn capture(command: Command, input: Option<&[u8]>) -> Result<Vec<u8>> {
    succeeded(output(command, input)?)
}

/// Runs a short command in a process group of its own, so that a kill of ours cannot make it leave
/// a lock behind.
pub(super) fn shielded(mut command: Command, stdin: Stdio) -> Result<Output> {
    let _span = span(&command).entered();
    command
        .stdin(stdin)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .env("LANGUAGE", "en")
        .env("LC_MESSAGES", "C");
    started(process::spawn_group(&mut command))?.wait_with_output().doing(|| "wait for git".into())
}

fn started(child: std::io::Result<Child>) -> Result<Child> {
    child.doing(|| "run git".into()).map_err(|error| error.with_hint(hint_to_install()))
}

pub(super) fn succeeded(output: Output) -> Result<Vec<u8>> {
    if output.status.success() {
        return Ok(output.stdout);
    }
    Err(Error::repository(format!(
        "git failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    )))
}

pub(super) fn output(mut command: Command, input: Option<&[u8]>) -> Result<Output> {
    let _span = span(&command).entered();
    command
        .stdin(if input.is_some() { Stdio::piped() } else { Stdio::null() })
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = started(command.spawn())?;
    let stdin = child.stdin.take();
    std::thread::scope(|scope| {
        if let Some((mut stdin, input)) = stdin.zip(input) {
            // If git stops reading, its exit status tells why.
            scope.spawn(move || stdin.write_all(input));
        }
        child.wait_with_output().doing(|| "wait for git".into())
    })
}

/// The URL without a user name and password, fit to be shown or stored.
pub fn without_credentials(remote: &str) -> String {
    if let Some((scheme, rest)) = remote.split_once("://")
        && let Some((_, address)) = rest.rsplit_once('@')
    {
        return format!("{scheme}://{address}");
    }
    remote.to_owned()
}

/// Lasts as long as the child does.
pub(super) fn span(command: &Command) -> tracing::Span {
    tracing::info_span!("git", args = %traced_args(command))
}

/// A reflog's message and a setting's value may quote a claim.
fn traced_args(command: &Command) -> String {
    let args: Vec<&str> = command.get_args().map(|arg| arg.to_str().unwrap_or("?")).collect();
    let shown = |at: usize| match args[..at] {
        [.., "-m"] | ["config", .., "--", _] => "...".to_owned(),
        _ => without_credentials(args[at]),
    };
    (0..args.len()).map(shown).collect::<Vec<_>>().join(" ")
}

/// The ids in a listing of one to a line.
pub(super) fn ids_in(listing: &str) -> Vec<Oid> {
    listing.lines().filter_map(|line| line.parse().ok()).collect()
}
