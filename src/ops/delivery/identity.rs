//! Which agent, session, client and directory an MCP call or a command comes from.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use super::{project, session_link};
use crate::error::{Error, IoContext, Result};
use crate::git::{Git, checkout_of, other_worktree};
use crate::harness::{self, Shell};
use crate::model::caller::{Agent, Caller, SERVER_RUN_PREFIX};
use crate::support::files::RealPath;

const NAMELESS: &str = "mcp";

/// What holds for the whole life of the server.
pub struct Run {
    shell: Shell,
    /// It was started outside any repository, or in the home directory.
    pub is_adrift: bool,
    /// The session, if the harness names none.
    id: String,
    /// For a server outside any repository: the project that a call last named.
    last_project: Mutex<Option<PathBuf>>,
}

/// What one request says about its sender.
pub struct Origin {
    /// Name and version.
    pub client: Option<(String, String)>,
    pub thread: Option<String>,
    /// The folder that is open in the client.
    pub root: Option<PathBuf>,
}

impl Run {
    pub fn from_environment() -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        let is_adrift = checkout_of(&here).is_none() || Some(here) == std::env::home_dir();
        Self {
            shell: Shell::current(),
            is_adrift,
            id: format!("{SERVER_RUN_PREFIX}{:012x}", fastrand::u64(..1 << 48)),
            last_project: Mutex::default(),
        }
    }

    /// Where the call is to run. Paths that lead there from elsewhere are made absolute.
    pub fn directory(&self, origin: &Origin, paths: Vec<&mut String>) -> Result<PathBuf> {
        let here = origin
            .root
            .as_deref()
            .unwrap_or(Path::new("."))
            .real_path()
            .doing(|| "find the current directory".into())?;
        let own = checkout_of(&here);
        let start = own.as_deref().and_then(|own| moved_to(origin, own)).unwrap_or(here);

        let files: Vec<PathBuf> = paths.iter().map(|path| start.join(path.as_str())).collect();
        let mut directory = project::directory_for(&start, &files);
        if own.is_none()
            && let Ok(mut last) = self.last_project.lock()
        {
            if files.iter().any(|file| checkout_of(file).as_ref() == Some(&directory)) {
                *last = Some(directory.clone());
            }
            directory = last.clone().unwrap_or(directory);
        }
        if directory == start {
            return Ok(directory);
        }
        for (path, file) in paths.into_iter().zip(files) {
            if checkout_of(&file).is_some_and(|top| top.starts_with(&directory)) {
                *path = file.to_string_lossy().into_owned();
            }
        }
        Ok(directory)
    }

    pub fn agent(&self, origin: &Origin, git: Option<&Git>) -> Agent {
        let client = origin.client.as_ref().filter(|(name, _)| is_given(name));
        // One harness must have one ref, or its briefing would miss what it wrote through a tool.
        let harness = match client {
            Some((name, _)) => harness::all()
                .find(|harness| harness.client_names.contains(&name.as_str()))
                .map_or(name.as_str(), |harness| harness.name),
            None => self.shell.harness.unwrap_or(NAMELESS),
        };
        // The environment is frozen at the server's start; a hook knows of a session begun since.
        let thread = origin.thread.clone().filter(|id| is_given(id));
        let session = thread.or_else(|| session_link::current(git?, harness));
        let session = session.as_ref().or(self.shell.session.as_ref()).unwrap_or(&self.id);
        let label = match client {
            Some((name, version)) => format!("{name} {version}"),
            None => harness.to_owned(),
        };
        Agent::new(self.shell.agent_name.as_deref().unwrap_or(harness), Some(session), Some(&label))
    }
}

/// Who runs this command.
pub fn caller_in_shell(git: Option<&Git>) -> Caller {
    let mut shell = Shell::current();
    shell.session = shell.session.or_else(|| session_link::above(git?, shell.harness?));
    shell.caller()
}

/// The worktree that the hook last saw the agent in, if its harness leaves the server behind.
fn moved_to(origin: &Origin, own: &Path) -> Option<PathBuf> {
    let (client_name, _) = origin.client.as_ref()?;
    let harness = harness::named(client_name)?;
    if !harness.server.stays_behind {
        return None;
    }
    // Without a second worktree there is nowhere to go, and no need to open the repository.
    let git_dir = own.join(".git");
    if git_dir.is_dir() && !git_dir.join("worktrees").exists() {
        return None;
    }
    let last_seen = session_link::checkout(&Git::open_project(own)?, harness.name)?;
    other_worktree(own, &last_seen)
}

/// Of the folders that a client has open, the first that leads to memory, or else to a repository.
pub fn best_root(roots: impl Iterator<Item = PathBuf>) -> Option<PathBuf> {
    roots.min_by_key(|root| match checkout_of(root).map(project::with_memory) {
        Some(Some(_)) => 0,
        None if !project::projects_in(root).is_empty() => 1,
        Some(None) => 2,
        None => 3,
    })
}

/// In a folder of several projects, says how to choose one.
pub fn with_way_in(error: Error, directory: &Path) -> Error {
    if checkout_of(directory).is_some() {
        return error;
    }
    let projects = project::projects_in(directory);
    let names: Vec<&str> = projects.iter().filter_map(|top| top.file_name()?.to_str()).collect();
    if names.is_empty() {
        return error;
    }
    let names = names.join(", ");
    error.with_hint(format!("call memory_context with a project's folder in \"files\": {names}"))
}

fn is_given(text: &str) -> bool {
    !text.trim().is_empty()
}
