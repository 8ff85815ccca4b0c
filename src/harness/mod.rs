//! Coding agents' harnesses. Each has one file that holds all that is particular to it.

pub mod allowance;
pub mod answer;
mod command;
mod description;
mod edit;
mod failure;
pub mod instructions;
pub mod job;
pub mod payload;
pub mod refusal;
pub mod reports;
pub mod transcript;

mod claude_code;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod hermes;
mod lore_db;
mod openclaw;
mod opencode;
mod vscode;

use std::io::{IsTerminal, stderr, stdin, stdout};
use std::path::PathBuf;

pub use self::description::*;
use self::payload::Payload;
use self::transcript::TranscriptSource;
use crate::error::{Error, Result};
use crate::model::caller::{Agent, Caller};
use crate::support::text::excerpt;

/// What a harness's file needs.
mod prelude {
    pub use std::path::{Path, PathBuf};

    pub use super::allowance::Allowance;
    pub use super::description::*;
    pub use super::transcript::*;
}

enum Registered {
    Whole(&'static Harness),
    /// We read its transcripts, and cannot set it up.
    Transcripts(&'static TranscriptSource),
}

static REGISTER: [Registered; 10] = [
    Registered::Whole(&claude_code::HARNESS),
    Registered::Whole(&codex::HARNESS),
    Registered::Whole(&gemini::HARNESS),
    Registered::Whole(&cursor::HARNESS),
    Registered::Whole(&opencode::HARNESS),
    Registered::Whole(&vscode::HARNESS),
    Registered::Transcripts(&openclaw::SOURCE),
    // Its hooks name a second copy of a chat, which lacks the output of tools.
    Registered::Transcripts(&vscode::chat::SOURCE),
    // Ahead of Hermes, whose table it has too.
    Registered::Transcripts(&lore_db::SOURCE),
    Registered::Transcripts(&hermes::SOURCE),
];

/// The harnesses that can be set up.
pub fn all() -> impl Iterator<Item = &'static Harness> {
    REGISTER.iter().filter_map(|entry| match *entry {
        Registered::Whole(harness) => Some(harness),
        Registered::Transcripts(_) => None,
    })
}

pub fn sources() -> impl Iterator<Item = &'static TranscriptSource> {
    REGISTER.iter().filter_map(|entry| match *entry {
        Registered::Whole(harness) => harness.transcripts,
        Registered::Transcripts(source) => Some(source),
    })
}

/// Whether a prompt is what Claude Code sends in the user's name, and keeps as theirs.
pub fn is_relayed(prompt: &str) -> bool {
    prompt.starts_with("Implement the following plan:") || prompt == "Tool loaded."
}

/// By its name, its alias or its title, in any case.
pub fn named(name: &str) -> Option<&'static Harness> {
    let plain = |text: &str| text.to_lowercase().replace([' ', '-', '_'], "");
    all().find(|harness| {
        let mut names = [harness.name, harness.title].into_iter().chain(harness.alias);
        names.any(|known| plain(known) == plain(name))
    })
}

pub fn source_named(name: &str) -> Result<&'static TranscriptSource> {
    let plain = name.to_lowercase().replace([' ', '_'], "-");
    let plain = plain.trim_end_matches("-cli");
    let found = sources()
        .find(|source| [source.name, source.name.trim_end_matches("-code")].contains(&plain));
    found.ok_or_else(|| {
        let names: Vec<_> = sources().map(|source| source.name).collect();
        Error::input(format!("`{}` is not a source of sessions", excerpt(name, 40)))
            .with_hint(format!("use one of {}", names.join(", ")))
    })
}

/// Who is calling a hook whose command has this name.
pub fn sender_of(payload: &Payload, named: Option<&'static Harness>) -> Option<&'static Harness> {
    // Other harnesses run the usual one's hooks too, so only its name leaves a doubt.
    if named.is_some_and(|harness| !matches!(harness.sender, Sender::Usual)) {
        return named;
    }
    let rank = |harness: &&Harness| match harness.sender {
        Sender::Alone(rank, sends) if named.is_none() && sends(payload) => Some(rank),
        Sender::Borrower(rank, sends) if sends(payload) => Some(rank),
        Sender::Usual => Some(0),
        _ => None,
    };
    all().max_by_key(rank)
}

/// What the environment says about the caller.
pub struct Shell {
    /// The name that the user gave the agent.
    pub agent_name: Option<String>,
    pub harness: Option<&'static str>,
    pub session: Option<String>,
}

impl Shell {
    pub fn current() -> Self {
        let has_terminal =
            || stdin().is_terminal() || stdout().is_terminal() || stderr().is_terminal();
        Self::with(
            |name| Some(std::env::var_os(name)?.to_string_lossy().into_owned()),
            has_terminal,
        )
    }

    fn with(variable: fn(&str) -> Option<String>, has_terminal: fn() -> bool) -> Self {
        let variable = |name: &str| variable(name).filter(|value| !value.trim().is_empty());
        let session =
            |harness: &Harness| harness.session_variables.iter().find_map(|name| variable(name));
        let harness = all().find(|harness| {
            let is_marked = |name: &str| variable(name).is_some();
            session(harness).is_some()
                || harness.shell_variables.iter().any(|name| is_marked(name))
                || (harness.editor_variable.is_some_and(is_marked) && !has_terminal())
        });
        Self {
            agent_name: variable("LORE_SESSION"),
            harness: harness.map(|harness| harness.name),
            session: harness.and_then(session),
        }
    }

    pub fn caller(&self) -> Caller {
        match self.agent_name.as_deref().or(self.harness) {
            Some(name) => Caller::Agent(Agent::new(name, self.session.as_deref(), self.harness)),
            None => Caller::Person,
        }
    }
}

/// The folder that the harness was started in. Claude Code tells it, and others have followed.
pub fn project_directory() -> Option<PathBuf> {
    crate::support::user_data::named_by("CLAUDE_PROJECT_DIR")
}

pub fn caller_from_environment() -> Caller {
    Shell::current().caller()
}

/// Whether the user has turned memory off for this run of a harness.
pub fn is_memory_off() -> bool {
    std::env::var_os("LORE_OFF").is_some_and(|value| !value.is_empty() && value != "0")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files_row(harness: &Harness) -> String {
        let servers = harness.servers().map(|server| server.files.join("` or `"));
        let server = servers.collect::<Vec<_>>().join("` and `");
        let Harness { name, skill, .. } = harness;
        let hooks = harness.hook_file();
        format!("| `{name}` | `{server}` | `{hooks}` | `{skill}` | {} |\n", harness.next_step)
    }

    #[test]
    fn the_harness_gives_the_session_and_lore_session_the_name() {
        let shell = Shell::with(
            |name| match name {
                "LORE_SESSION" => Some("Reviewer".into()),
                "CODEX_THREAD_ID" => Some("t-1".into()),
                _ => None,
            },
            || true,
        );
        let agent =
            Agent { name: "reviewer".into(), session: "t-1".into(), client: Some("codex".into()) };
        assert_eq!(shell.caller(), Caller::Agent(agent));
        assert_eq!(Shell::with(|_| Some(String::new()), || false).caller(), Caller::Person);
    }

    #[test]
    fn an_editors_marker_shows_an_agent_only_without_a_terminal_or_with_more() {
        let bare = |name: &str| if name == "CLAUDECODE" { Some("1".into()) } else { None };
        let child =
            |name: &str| if name == "CLAUDE_CODE_CHILD_SESSION" { Some("1".into()) } else { None };
        assert_eq!(Shell::with(bare, || true).harness, None);
        assert_eq!(Shell::with(bare, || false).harness, Some("claude-code"));
        assert_eq!(Shell::with(child, || true).harness, Some("claude-code"));
    }

    #[test]
    fn the_docs_show_this_table() {
        let rows: String = all().map(files_row).collect();
        let is_there =
            include_str!("../../docs/reference/harnesses.md").contains(&format!("---|\n{rows}\n"));
        assert!(is_there, "docs/reference/harnesses.md needs these rows:\n{rows}");
    }
}
