//! Answering a harness's hook: the briefing, the claims on a file, the reminder to save, and indexing the session.

mod files;
mod record;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use self::record::Record;
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::git::{Git, project_of};
use crate::harness::payload::{Moment, Payload, Tool};
use crate::harness::table::Support;
use crate::harness::{Harness, answer, session_link};
use crate::memory::{Memory, Scope};
use crate::model::caller::{Agent, Caller};
use crate::ops::recall;
use crate::ops::recall::briefing::{DEFAULT_BUDGET, Request};
use crate::ops::sync::{self, Startup};
use crate::sessions::sources;
use crate::support::process;
use crate::support::text::excerpt;

/// How every answer starts that stands in for the real one.
pub const FAILURE: &str = "git lore could not answer";

const SAVE_AS_YOU_GO: &str = "Save what you learn as you go, with `memory_write` or `git lore write`: \
    compaction can come without warning.";
const SAVE_AFTER_COMPACTION: &str = "Your context was just compacted. If the summary holds something reusable that \
    memory lacks, save it now with `memory_write` or `git lore write`.";
const SAVE_BEFORE_COMPACTION: &str = "git lore: compaction drops what this session has not saved. Save what is \
    reusable, not obvious and verified with `memory_write` or `git lore write`.";

/// Harnesses do not say how full the context is, so growth of the transcript stands in for that.
const TRANSCRIPT_BYTES_PER_REMINDER: u64 = 500_000;
/// The briefing comes without what a lock holds up, and the next command merges that.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

pub struct Call {
    pub harness: &'static Harness,
    /// The harness whose settings hold the command, if the command says so.
    pub registered_for: Option<&'static Harness>,
    pub payload: Payload,
    /// The value of `LORE_SESSION`.
    pub agent_name: Option<String>,
}

impl Call {
    /// The text to answer with, which is often empty.
    pub fn respond(&self) -> Result<String> {
        let moment = self.payload.moment();
        let is_about_files = match (moment, self.payload.tool()) {
            (Moment::Other, _) => return Ok(String::new()),
            (Moment::BeforeTool | Moment::AfterTool, Tool::Edit) => true,
            (Moment::AfterTool, Tool::Read) => {
                self.harness.abilities.before_edit == Support::Fallback
            }
            _ => false,
        };
        let memory = self.open();
        let is_parting = matches!(moment, Moment::BeforeCompaction | Moment::End);
        match &memory {
            _ if !is_parting => {}
            Ok(memory) => self.index_transcript(Some(&memory.git))?,
            // The settings that cannot be read may be the ones that forbid indexing.
            Err(error)
                if self.directory().is_ok_and(|directory| project_of(&directory).is_some()) =>
            {
                return Err(error.clone());
            }
            Err(_) => self.index_transcript(None)?,
        }
        let memory = match memory {
            _ if moment == Moment::End => return Ok(String::new()),
            Ok(memory) if self.is_answered_by_own_hook(&memory.git) => return Ok(String::new()),
            Ok(memory) => memory,
            Err(error) if moment == Moment::Start => return Err(error),
            // A setting can go bad in the middle of a session.
            Err(error) if is_about_files && error.kind() == ErrorKind::Input => return Err(error),
            // The start of the session has said why.
            Err(_) => return Ok(String::new()),
        };
        if moment == Moment::Start {
            return self.start(&memory);
        }
        let listener = [Some(self.harness.name), self.payload.session(), self.payload.subagent()];
        Record::update(&memory.git, &format!("{listener:?}"), |record| {
            if moment == Moment::BeforeCompaction {
                record.is_owed_briefing =
                    self.harness.abilities.after_compaction == Support::Fallback;
                record.reminded_at = self.payload.transcript_size().unwrap_or_default();
                return Ok(SAVE_BEFORE_COMPACTION.to_owned());
            }
            if !answer::reaches_model(self.harness, moment) {
                return Ok(String::new());
            }
            let mut parts = Vec::new();
            if is_about_files {
                let is_after_edit =
                    moment == Moment::AfterTool && self.payload.tool() == Tool::Edit;
                parts = files::news(&memory, record, &self.payload.files(), is_after_edit)?;
            }
            if std::mem::take(&mut record.is_owed_briefing) {
                parts.push(SAVE_AFTER_COMPACTION.to_owned());
                return self.briefing(&memory, parts);
            }
            let size = self.payload.transcript_size().unwrap_or_default();
            if size.saturating_sub(record.reminded_at) >= TRANSCRIPT_BYTES_PER_REMINDER {
                record.reminded_at = size;
                parts.push(SAVE_BEFORE_COMPACTION.to_owned());
            }
            Ok(parts.join("\n\n"))
        })
    }

    fn agent(&self) -> Agent {
        let name = self.agent_name.as_deref().unwrap_or(self.harness.name);
        Agent::new(name, self.payload.session(), Some(self.harness.name))
    }

    fn directory(&self) -> Result<PathBuf> {
        let directory = self.payload.directory().map_or_else(std::env::current_dir, Ok);
        directory.and_then(std::fs::canonicalize).doing(|| "find the current directory".into())
    }

    fn open(&self) -> Result<Memory> {
        let directory = self.directory()?;
        let git = Git::discover(&directory)?.offline().waiting_at_most(LOCK_TIMEOUT);
        Ok(Memory::new(git, Caller::Agent(self.agent()), jiff::Timestamp::now(), directory))
    }

    /// A harness that runs another's hooks besides its own would hear everything twice.
    fn is_answered_by_own_hook(&self, git: &Git) -> bool {
        let own_hooks =
            || std::fs::read_to_string(git.work_tree()?.join(self.harness.hook_file())).ok();
        self.registered_for.is_some_and(|other| other.name != self.harness.name)
            && own_hooks().is_some_and(|hooks| hooks.contains(&self.harness.hook_command()))
    }

    fn start(&self, memory: &Memory) -> Result<String> {
        if let Some(session) = self.payload.session().filter(|_| !self.payload.is_probe()) {
            session_link::note(&memory.git, self.harness.name, session);
            session_link::remove_old_files(&record::directory(&memory.git));
        }
        let mut notes = Vec::new();
        if sync::is_fresh_clone(memory)? {
            self.in_background(&["status"])?;
            return Ok("git lore: this is a fresh clone, and its memory is being fetched in the background. \
                Call `memory_context` or run `git lore context` in a moment for your briefing."
                .to_owned());
        } else if memory.git.is_partial_clone() || !memory.git.shallow_commits().is_empty() {
            self.in_background(&["status"])?;
            notes.push("In this partial or shallow clone, any newer memory is being fetched in the background.".into());
        } else {
            let notices = sync::start_up(memory, Startup::Full);
            notes.extend(
                notices.iter().take(3).map(|notice| format!("Note: {}", excerpt(notice, 300))),
            );
        }
        notes.push(
            if self.payload.follows_compaction() { SAVE_AFTER_COMPACTION } else { SAVE_AS_YOU_GO }
                .to_owned(),
        );
        self.briefing(memory, notes)
    }

    /// The briefing and then the notes, together within the budget.
    fn briefing(&self, memory: &Memory, mut notes: Vec<String>) -> Result<String> {
        if self.harness.abilities.shell_identity == Support::None {
            notes.push(format!(
                "In a shell, put `LORE_SESSION={}` before each `git lore` command.",
                self.agent().name
            ));
        }
        let notes = notes.join("\n");
        let budget = DEFAULT_BUDGET.saturating_sub(notes.chars().count() + 2);
        let request =
            Request { task: String::new(), files: Vec::new(), scales: Vec::new(), budget };
        Ok(format!(
            "{}\n\n{notes}",
            recall::brief(memory, &Scope::default(), &request)?.text.trim_end()
        ))
    }

    /// Leaves the work to another process: a harness gives a hook as little as a second at the end of a session.
    fn index_transcript(&self, git: Option<&Git>) -> Result<()> {
        let is_wanted =
            |git: &Git| git.settings().index_sessions && !self.is_answered_by_own_hook(git);
        let Some(source) =
            sources::named(self.harness.name).ok().filter(|_| git.is_none_or(is_wanted))
        else {
            return Ok(());
        };
        let transcript = self.payload.transcript().filter(|path| Path::new(path).is_file());
        let which = match (transcript, self.payload.session()) {
            (Some(path), _) => ["--", path],
            (None, Some(session)) => ["--session", session],
            (None, None) => return Ok(()),
        };
        self.in_background(
            &[&["sessions", "index", "--live", "--source", source.name], &which[..]].concat(),
        )
    }

    /// Starts a `git lore` command that outlives the hook, and holds none of the harness's pipes.
    pub fn in_background(&self, arguments: &[&str]) -> Result<()> {
        let start = || {
            let mut command = Command::new(std::env::current_exe()?);
            command.args(arguments).env("LORE_SESSION", self.agent().name);
            command.current_dir(self.payload.directory().unwrap_or_else(|| ".".into()));
            process::spawn_group(
                command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()),
            )
        };
        start().map(drop).doing(|| format!("start `git lore {}`", arguments.join(" ")))
    }
}

pub fn describe_failure(error: &Error) -> String {
    let hint = error.hint().map(|hint| format!(" Hint: {hint}.")).unwrap_or_default();
    excerpt(&format!("{FAILURE}: {error}.{hint}"), 1000)
}
