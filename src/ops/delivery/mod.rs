//! Bringing memory to an agent at the moments that its harness announces.

mod corrections;
mod files;
pub mod identity;
mod project;
mod readers;
mod record;
mod relevant;
mod session_link;
mod topic;
mod triggers;

use std::path::{Path, PathBuf};
use std::process::Command;

pub use self::corrections::{Correction, correction_to_save, restates};
pub use self::files::{FileNews, file_news};
pub use self::readers::Readers;
pub use self::record::{Record, Reminder};
pub use self::relevant::{Relevant, expect_prompt, for_error, for_prompt, newly_told};
pub use self::triggers::set_off;
use crate::error::{IoContext, Result};
use crate::git::{checkout_of, project_of};
use crate::harness::payload::{Moment, Payload, Tool};
use crate::harness::{self, Harness, Hooks};
pub use crate::memory::read_log::Delivered;
use crate::memory::{Memory, Notice};
use crate::model::caller::Agent;
use crate::ops::jobs::ledger::OPENING;
use crate::ops::sync::{self, Startup};
use crate::ops::work::templates::FOLDER as TEMPLATES_FOLDER;
use crate::sessions::Store;
use crate::sessions::browse::SessionReport;
use crate::sessions::filter::{Filter, Label};
use crate::store::refs::MemoryRef;
use crate::support::files::RealPath;
use crate::support::process;

/// One call of the hook.
pub struct Call {
    pub harness: &'static Harness,
    pub registration: Registration,
    pub payload: Payload,
    /// The value of `LORE_SESSION`.
    pub agent_name: Option<String>,
}

/// Whose settings hold the hook's command, as far as the command says.
#[derive(Clone, Copy)]
pub struct Registration {
    pub harness: Option<&'static Harness>,
    /// They are the user's, for all projects.
    pub is_global: bool,
}

/// How far memory is up to date when a session starts.
pub enum Start {
    /// There is none yet. It is being fetched in the background.
    FreshClone,
    /// Any newer memory is being fetched in the background.
    PartialClone,
    /// With the notices of bringing it in.
    Current(Vec<Notice>),
}

pub fn start(memory: &Memory, call: &Call) -> Result<Start> {
    let git = &memory.git;
    if !call.payload.is_probe() {
        note_session(memory, call);
        session_link::remove_old_files(&record::directory(git));
    }
    // A hook for all of the user's projects leaves the remotes of the others alone.
    let may_fetch =
        !call.registration.is_global || sync::shows_use(memory) || has_projects_hook(memory);
    let start = if may_fetch && sync::is_fresh_clone(memory)? {
        Start::FreshClone
    } else if may_fetch && (git.is_partial_clone() || !git.shallow_commits().is_empty()) {
        Start::PartialClone
    } else {
        let notices = sync::start_up(memory, Startup::Full);
        // What a pull has brought then has its vectors by the first prompt.
        if !call.payload.is_probe() {
            memory.embed_in_background();
        }
        return Ok(Start::Current(notices));
    };
    call.in_background(&["status"])?;
    Ok(start)
}

/// Whether a fresh clone's memory has yet to arrive, and there are no personal notes either.
pub fn has_nothing_yet(memory: &Memory) -> Result<bool> {
    let has_main = MemoryRef::Main.tip(&memory.git)?.is_some();
    Ok(!has_main && sync::is_fresh_clone(memory)? && !matches!(memory.personal(), Ok(Some(_))))
}

/// For the server and the agent's shell. A user may go back to an earlier session with any prompt.
pub fn note_session(memory: &Memory, call: &Call) {
    if let Some(session) = call.payload.session()
        && call.payload.subagent().is_none()
    {
        session_link::note(&memory.git, call.harness.name, session);
    }
}

/// Whether `setup` has run in the project, for any harness.
fn has_projects_hook(memory: &Memory) -> bool {
    let Some(top) = memory.git.work_tree() else { return false };
    // A project in the home directory has the user's files for its own.
    if Some(top) == std::env::home_dir().as_deref() {
        return false;
    }
    harness::all().any(|harness| harness.is_hooked_in(&top.join(harness.hook_file())))
}

/// A pull in the middle of a session may have brought the note that is asked for next.
/// What goes wrong here is told by the next command, and a conflict by `status`.
pub fn take_in_pull(memory: &Memory) {
    memory.keep_notices(&sync::after_pull(memory));
}

/// For `lore.autoSync`. A compaction starts no new session.
pub fn sync_in_background(memory: &Memory, call: &Call) -> Result<()> {
    let is_wanted = memory.git.settings().auto_sync
        && !call.payload.is_probe()
        && !call.payload.follows_compaction()
        && !call.is_answered_by_own_hook(memory);
    if is_wanted { call.in_background(&["sync", "--in-turn"]) } else { Ok(()) }
}

/// The latest indexed session on this branch, other than the caller's own or a job's.
pub fn last_session(memory: &Memory, call: &Call) -> Result<Option<SessionReport>> {
    let Some(store) = Store::open()? else { return Ok(None) };
    let Some(branch) = memory.git.current_branch() else { return Ok(None) };
    let Some(top) = project_of(&memory.current_dir) else { return Ok(None) };
    let filter = Filter {
        project: None,
        sessions: Some(store.sessions_of(&top)?),
        labels: vec![(Label::Branch, branch)],
        since: i64::MIN,
        until: i64::MAX,
    };
    store.latest(&filter, call.payload.session().unwrap_or_default(), OPENING)
}

/// Leaves the work to another process: a harness gives a hook as little as a second at the end of a
/// session.
pub fn index_transcript(opened: &Result<Memory>, call: &Call) -> Result<()> {
    let is_wanted = match opened {
        Ok(memory) => memory.git.settings().index_sessions && !call.is_answered_by_own_hook(memory),
        // The settings that cannot be read may be the ones that forbid indexing.
        Err(error) if call.directory().is_ok_and(|here| project_of(&here).is_some()) => {
            return Err(error.clone());
        }
        Err(_) => true,
    };
    if !is_wanted {
        return Ok(());
    }
    let Some(source) = call.harness.transcripts else { return Ok(()) };
    let transcript = call.payload.transcript().filter(|path| Path::new(path).is_file());
    let (option, value) = match (transcript, call.payload.session()) {
        (Some(path), _) => ("--", path),
        (None, Some(session)) => ("--session", session),
        (None, None) => return Ok(()),
    };
    let mut words = vec!["sessions", "index"];
    let curates = opened.as_ref().is_ok_and(|memory| {
        memory.git.settings().auto_curate == Some(true) && memory.model_command().is_some()
    });
    if curates
        && call.payload.moment() == Moment::End
        && let Some(session) = call.payload.session()
    {
        words.extend(["--then-curate", session]);
    }
    words.extend(["--live", "--source", source.name, option, value]);
    call.in_background(&words)
}

impl Call {
    pub fn agent(&self) -> Agent {
        let name = self.agent_name.as_deref().unwrap_or(self.harness.name);
        Agent::new(name, self.payload.session(), Some(self.harness.name))
    }

    /// What a person typed of the prompt. `None` if that is nothing.
    pub fn typed_prompt(&self) -> Option<String> {
        let prompt = self.payload.prompt()?.trim();
        let split = self.harness.transcripts.and_then(|source| source.injected.split(prompt));
        let typed = split.map_or_else(|| prompt.to_owned(), |split| split.typed);
        let is_typed =
            !typed.is_empty() && !harness::is_relayed(&typed) && !self.payload.follows_hold();
        if is_typed { Some(typed) } else { None }
    }

    /// Where the project's memory is to be opened.
    pub fn directory(&self) -> Result<PathBuf> {
        Ok(project::directory_for(&self.agents_directory()?, &self.files()?))
    }

    /// The files that the tool is used on.
    fn files(&self) -> Result<Vec<PathBuf>> {
        let start = self.agents_directory()?;
        let named = self.payload.files();
        Ok(named.iter().map(|file| start.join(file)).collect())
    }

    fn agents_directory(&self) -> Result<PathBuf> {
        let directory = self.payload.directory().map_or_else(std::env::current_dir, Ok);
        directory.and_then(|path| path.real_path()).doing(|| "find the current directory".into())
    }

    /// A harness may run another's hooks besides its own, and the user's besides the project's. So
    /// that it hears nothing twice, only the nearest answers.
    pub fn is_answered_by_own_hook(&self, memory: &Memory) -> bool {
        let Registration { harness: named, is_global } = self.registration;
        let own = self.harness;
        let folder = match &own.hooks {
            Hooks::Settings(hooks) if !hooks.is_found_from_below => harness::project_directory(),
            _ => None,
        };
        let folder = folder.as_deref().or(memory.git.work_tree());
        let in_project = |harness: &Harness| {
            folder.is_some_and(|folder| harness.is_hooked_in(&folder.join(harness.hook_file())))
        };
        // The other harness whose hook this one is running.
        let lender = named.filter(|other| other.name != own.name);
        let users_file = || own.user.locate(own.user.hooks).map(|(folder, name)| folder.join(name));
        // A project in the home directory has the user's files for its own.
        let is_home = || folder == std::env::home_dir().as_deref();
        match lender {
            Some(lender) => {
                in_project(own)
                    || users_file().is_some_and(|file| own.is_hooked_in(&file))
                    || is_global && in_project(lender) && !is_home()
            }
            None => is_global && in_project(own) && !is_home(),
        }
    }

    /// For `lore.guard`: the file of this edit that agents are to leave alone.
    pub fn guarded_file(&self, memory: &Memory) -> Option<PathBuf> {
        let is_edit =
            self.payload.moment() == Moment::BeforeTool && self.payload.tool() == Tool::Edit;
        if !is_edit || !memory.git.settings().guard {
            return None;
        }
        self.files().ok()?.into_iter().find(|file| is_guarded(memory, file))
    }

    /// A hook for all of the user's projects also runs where there is none.
    pub fn is_outside_its_projects(&self) -> bool {
        self.registration.is_global
            && self.directory().is_ok_and(|here| checkout_of(&here).is_none())
    }

    /// Starts a `git lore` command that outlives the hook, and holds none of the harness's pipes.
    pub fn in_background(&self, arguments: &[&str]) -> Result<()> {
        let start = || {
            let mut command = Command::new(std::env::current_exe()?);
            command.args(arguments).env("LORE_SESSION", self.agent().name);
            command.current_dir(self.directory().unwrap_or_else(|_| ".".into()));
            process::spawn_detached(&mut command)
        };
        start().doing(|| format!("start `git lore {}`", arguments.join(" ")))?;
        Ok(())
    }
}

/// Whether the file is a template, or part of this clone's own state.
fn is_guarded(memory: &Memory, file: &Path) -> bool {
    // The file need not exist yet, so links are followed in as much of its path as does.
    let real = file
        .ancestors()
        .find_map(|part| Some(part.real_path().ok()?.join(file.strip_prefix(part).ok()?)));
    let stored = file.to_str().and_then(|file| memory.stored_path(file).ok());
    real.is_some_and(|path| path.starts_with(memory.git.state_dir()))
        || stored.is_some_and(|path| path.starts_with(TEMPLATES_FOLDER))
}
