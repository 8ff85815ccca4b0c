//! Which agent, session and client an MCP call comes from.

use super::session_link;
use crate::git::Git;
use crate::harness::{self, Shell};
use crate::model::caller::Agent;

const NAMELESS: &str = "mcp";

/// What holds for the whole life of the server.
pub struct Run {
    shell: Shell,
    /// The session, if the harness names none.
    id: String,
}

/// What one request says about its sender.
pub struct Origin {
    /// Name and version.
    pub client: Option<(String, String)>,
    pub thread: Option<String>,
}

impl Run {
    pub fn from_environment() -> Self {
        Self { shell: Shell::current(), id: format!("mcp-{:012x}", fastrand::u64(..1 << 48)) }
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
        let label = client
            .map_or_else(|| harness.to_owned(), |(name, version)| format!("{name} {version}"));
        Agent::new(self.shell.agent_name.as_deref().unwrap_or(harness), Some(session), Some(&label))
    }
}

fn is_given(text: &str) -> bool {
    !text.trim().is_empty()
}
