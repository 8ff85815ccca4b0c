//! Which agent, session and client a call comes from.

use crate::git::Git;
use crate::harness::session_link;
use crate::model::caller::{Agent, Caller};

/// What clients call themselves, and the name that the same harness has in its hooks and its shell.
/// One harness must have one ref, or its briefing would miss what it wrote through a tool.
const HARNESS_NAMES: [(&str, &str); 5] = [
    ("codex-mcp-client", "codex"),
    ("gemini-cli-mcp-client", "gemini"),
    ("cursor-vscode", "cursor"),
    ("Visual Studio Code", "vscode"),
    ("Visual Studio Code - Insiders", "vscode"),
];
const NAMELESS: &str = "mcp";

/// What holds for the whole life of the server.
pub struct Run {
    chosen_name: Option<String>,
    /// The harness that the environment shows, if any.
    harness: Option<String>,
    /// The harness's session when it started the server, or else an id of this run.
    session: String,
}

/// What one request says about its sender.
pub struct Origin {
    /// Name and version.
    pub client: Option<(String, String)>,
    pub thread: Option<String>,
}

impl Run {
    pub fn from_environment() -> Self {
        let variable =
            |name: &str| std::env::var_os(name).map(|value| value.to_string_lossy().into_owned());
        let caller =
            Caller::from_environment(|name| variable(name).filter(|_| name != "LORE_SESSION"));
        // An agent whose harness gives no id has its name as its session.
        let session = caller
            .agent()
            .filter(|agent| agent.session != agent.name)
            .map(|agent| agent.session.clone());
        Self {
            chosen_name: variable("LORE_SESSION").filter(|name| is_given(name)),
            harness: caller.agent().map(|agent| agent.name.clone()),
            session: session.unwrap_or_else(|| format!("mcp-{:012x}", fastrand::u64(..1 << 48))),
        }
    }

    pub fn agent(&self, origin: &Origin, git: Option<&Git>) -> Agent {
        let client = origin.client.as_ref().filter(|(name, _)| is_given(name));
        let harness = match client {
            Some((name, _)) => HARNESS_NAMES
                .iter()
                .find(|(own, _)| own == name)
                .map_or(name.as_str(), |known| known.1),
            None => self.harness.as_deref().unwrap_or(NAMELESS),
        };
        // The environment is frozen at the server's start; a hook knows of a session begun since.
        let session = origin
            .thread
            .clone()
            .filter(|id| is_given(id))
            .or_else(|| session_link::current(git?, harness));
        let label = client
            .map_or_else(|| harness.to_owned(), |(name, version)| format!("{name} {version}"));
        Agent::new(
            self.chosen_name.as_deref().unwrap_or(harness),
            Some(session.as_deref().unwrap_or(&self.session)),
            Some(&label),
        )
    }
}

fn is_given(text: &str) -> bool {
    !text.trim().is_empty()
}
