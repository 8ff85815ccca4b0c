//! What a harness's file says about it. The hook and the set-up follow that.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::allowance::Allowance;
use super::payload::Payload;
use super::transcript::TranscriptSource;
use crate::support::user_data::named_by;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Support {
    Full,
    /// In some versions or set-ups of the harness.
    Partial,
    /// The harness has no event for it, so a neighbouring event stands in.
    Fallback,
    None,
}

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Abilities {
    pub briefing: Support,
    pub after_compaction: Support,
    pub after_clear: Support,
    pub subagent: Support,
    /// Notes for a prompt, and for the error of a command.
    pub prompt: Support,
    pub failure: Support,
    pub before_edit: Support,
    pub stale_warning: Support,
    pub save_reminder: Support,
    /// Whether commands in the agent's shell are known to be an agent's, and of which session.
    pub shell_identity: Support,
}

impl Abilities {
    /// All but the reminder, for which few harnesses have an event that reaches the model.
    pub const USUAL: Self = Self {
        briefing: Support::Full,
        after_compaction: Support::Full,
        after_clear: Support::Full,
        subagent: Support::Full,
        prompt: Support::Full,
        failure: Support::Full,
        before_edit: Support::Full,
        stale_warning: Support::Full,
        save_reminder: Support::Fallback,
        shell_identity: Support::Full,
    };
}

pub struct Harness {
    /// Also the name of its agent, unless `LORE_SESSION` gives another.
    pub name: &'static str,
    pub title: &'static str,
    pub alias: Option<&'static str>,
    /// Paths that show it to be in use, in the project and in the home directory.
    pub project_signs: &'static [&'static str],
    pub home_signs: &'static [&'static str],
    /// Any of these shows a shell to be its agent's, and so do those that hold the session's id,
    /// of which the first counts.
    pub shell_variables: &'static [&'static str],
    pub session_variables: &'static [&'static str],
    /// It sets this in a person's terminal too, in an editor or its own window. An agent's shell has no terminal.
    pub editor_variable: Option<&'static str>,
    /// What it calls itself to an MCP server, where that is not its name.
    pub client_names: &'static [&'static str],
    pub server: Server,
    pub hooks: Hooks,
    pub skill: &'static str,
    pub rules: Rules,
    pub user: UserFiles,
    pub sender: Sender,
    pub answer: AnswerShape,
    pub retention: Retention,
    /// The size of a text, as the harness counts it against its limit.
    pub measure: fn(&str) -> usize,
    pub transcripts: Option<&'static TranscriptSource>,
    pub quirks: Quirks,
    pub abilities: Abilities,
    /// What the user still has to do after the set-up.
    pub next_step: &'static str,
    /// The documentation that this was taken from.
    pub source: &'static str,
    pub source_date: &'static str,
}

/// The project's instructions that a harness gives its model by itself.
pub struct Rules {
    /// Read in each folder from the top down to where it starts. Of each list, the first that exists.
    pub files: &'static [&'static [&'static str]],
    /// It reads the rules in this folder too.
    pub folder: Option<&'static str>,
    /// When it reads a file, it adds the rules of that file's folders, and those for its glob.
    pub follows_reading: bool,
    /// It takes in a file that the rules name as `@path`.
    pub has_imports: bool,
}

impl Rules {
    pub const AGENTS: Self =
        Self { files: &[&["AGENTS.md"]], folder: None, follows_reading: false, has_imports: false };
}

pub struct Quirks {
    /// With more bytes of a file than this, the hook's text would not reach the model.
    pub longest_read: Option<usize>,
    /// It warns of a skill that it finds in that harness's folder too.
    pub reads_skills_of: Option<&'static str>,
    /// No hook is called when the user refuses a tool call. This finds their words in a line of the
    /// transcript.
    pub refusal_in: Option<fn(&str) -> Option<String>>,
}

impl Quirks {
    pub const NONE: Self = Self { longest_read: None, reads_skills_of: None, refusal_in: None };
}

pub struct Server {
    /// The first of these that exists is edited, or else the last.
    pub files: &'static [&'static str],
    pub key: &'static str,
    /// As JSON, also for a TOML file.
    pub entry: &'static str,
    /// What the harness adds to the arguments of every tool.
    pub extra_arguments: &'static [&'static str],
    /// The harness leaves it in the first checkout when the agent moves to a worktree.
    pub stays_behind: bool,
    pub allowance: Allowance,
    /// The `$schema` that the harness would add to a new file, and so dirty the work tree.
    pub schema: Option<&'static str>,
    /// For a second program that runs the same hooks.
    pub second: Option<&'static Server>,
}

impl Server {
    pub const USUAL: Self = Self {
        files: &[],
        key: "mcpServers",
        entry: r#"{"command":"git","args":["lore","mcp"]}"#,
        extra_arguments: &[],
        stays_behind: false,
        allowance: Allowance::None,
        schema: None,
        second: None,
    };
}

/// Where `setup --global` writes. The names are below `folder`, or the home directory after `~/`.
pub struct UserFiles {
    /// Below the home directory.
    pub folder: &'static str,
    /// A variable that moves the folder, and the folder's name below the path in it.
    pub moved_by: Option<(&'static str, &'static str)>,
    pub server: Server,
    pub hooks: &'static str,
    pub skill: &'static str,
}

impl UserFiles {
    /// The directory that a name starts from, and the rest of the name.
    pub fn locate<'a>(&self, name: &'a str) -> Option<(PathBuf, &'a str)> {
        let home = std::env::home_dir()?;
        let moved =
            self.moved_by.and_then(|(variable, below)| Some(named_by(variable)?.join(below)));
        if let Some(name) = name.strip_prefix("~/") {
            return Some((home, name));
        }
        // It lies beside the folder, and goes inside one that has been moved.
        if let Some(name) = name.strip_prefix("../") {
            return Some((moved.unwrap_or(home), name));
        }
        Some((moved.unwrap_or_else(|| home.join(self.folder)), name))
    }
}

pub enum Hooks {
    Settings(HookSettings),
    /// The harness runs no commands, so a plugin does.
    Plugin {
        file: &'static str,
        text: &'static str,
    },
}

pub struct HookSettings {
    pub file: &'static str,
    /// The file needs `"version": 1`.
    pub is_versioned: bool,
    /// Handlers lie in groups, which hold the matcher.
    pub is_grouped: bool,
    /// A handler's fields besides its command, as JSON.
    pub handler: &'static str,
    /// Each event, and the tools that it is limited to. More tools for an event get a new entry,
    /// since a harness would no longer trust one that changed.
    pub events: &'static [(&'static str, Option<&'static str>)],
    /// The events that allow no longer timeout than this.
    pub longest_timeouts: &'static [(&'static str, u64)],
    /// The harness finds the project's file when it starts in a subfolder.
    pub is_found_from_below: bool,
}

impl HookSettings {
    /// The layout of Claude Code's file, which others have followed.
    pub const GROUPED: Self = Self {
        file: "",
        is_versioned: false,
        is_grouped: true,
        handler: r#"{"type":"command","timeout":10}"#,
        events: &[],
        longest_timeouts: &[],
        is_found_from_below: true,
    };
}

/// How to tell that a payload is this harness's.
pub enum Sender {
    /// It runs only its own hooks, whose command names it.
    Named,
    /// The same, and this tells its payloads where the command names nobody. The highest rank wins.
    Alone(u8, fn(&Payload) -> bool),
    /// It also runs the hooks of the `Usual` harness, so the payload overrules that name.
    Borrower(u8, fn(&Payload) -> bool),
    /// The one to assume when no other matches.
    Usual,
}

/// What becomes of a briefing when its session goes on.
#[derive(Clone, Copy)]
pub enum Retention {
    /// A resumed session has lost it.
    UntilExit,
    UntilCompaction,
    /// The same, but no event tells of a compaction. This reads a line of the transcript, and keeps
    /// the id of the message that holds the briefing.
    Traced(fn(&str, &mut Option<String>)),
}

/// Where an answer holds the text for the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AnswerShape {
    /// `hookSpecificOutput.additionalContext`
    Nested,
    /// That and `additionalContext`, for two runtimes that read one file.
    NestedAndFlat,
    /// `additional_context`
    Snake,
}

/// As JavaScript counts.
pub fn utf16_units(text: &str) -> usize {
    text.encode_utf16().count()
}

impl Harness {
    pub fn hook_command(&self) -> String {
        format!("git lore hook {}", self.name)
    }

    /// Whether these settings run the hook, in any release's words.
    pub fn is_hooked_in(&self, file: &Path) -> bool {
        let words = format!("lore hook {}", self.name);
        // The harness runs no hooks from a file that cannot be read.
        std::fs::read_to_string(file).is_ok_and(|settings| settings.contains(&words))
    }

    /// The entries that a project gets.
    pub fn servers(&self) -> impl Iterator<Item = &Server> {
        std::iter::once(&self.server).chain(self.server.second)
    }

    /// Whether the hook is called when the agent is about to hand its turn back.
    pub fn hears_finish(&self) -> bool {
        let Hooks::Settings(settings) = &self.hooks else { return false };
        settings.events.iter().any(|(event, _)| ["Stop", "AfterAgent"].contains(event))
    }

    pub fn hook_file(&self) -> &'static str {
        match &self.hooks {
            Hooks::Settings(settings) => settings.file,
            Hooks::Plugin { file, .. } => file,
        }
    }
}
