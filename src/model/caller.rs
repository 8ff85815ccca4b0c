//! Who is calling: a person, or an agent in one of its sessions.

use super::frozen;
use crate::error::{Error, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Caller {
    Person,
    Agent(Agent),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Agent {
    /// One lower-case path segment: it picks the agent's ref.
    pub name: String,
    pub session: String,
    pub client: Option<String>,
}

/// A harness's name, the variables that show it, and the one that holds its session id.
const HARNESS_VARIABLES: [(&str, &[&str], &str); 3] = [
    ("claude-code", &["CLAUDECODE"], "CLAUDE_CODE_SESSION_ID"),
    ("codex", &[], "CODEX_THREAD_ID"),
    ("gemini", &["GEMINI_CLI"], "GEMINI_SESSION_ID"),
];

const LABEL_LIMIT: usize = 200;

impl Caller {
    pub fn from_environment(variable: impl Fn(&str) -> Option<String>) -> Self {
        let set = |name: &str| variable(name).filter(|value| !value.trim().is_empty());
        let harness = HARNESS_VARIABLES.iter().find(|(_, markers, session)| {
            set(session).is_some() || markers.iter().any(|marker| set(marker).is_some())
        });
        let client = harness.map(|(client, ..)| *client);
        match set("LORE_SESSION").as_deref().or(client) {
            None => Self::Person,
            Some(name) => Self::Agent(Agent::new(
                name,
                harness.and_then(|(.., session)| set(session)).as_deref(),
                client,
            )),
        }
    }

    pub fn agent(&self) -> Option<&Agent> {
        match self {
            Self::Person => None,
            Self::Agent(agent) => Some(agent),
        }
    }

    pub fn require_person(&self, command: &str) -> Result<()> {
        match self.agent() {
            None => Ok(()),
            Some(agent) => Err(Error::denied(format!(
                "`{command}` is for people, and this shell belongs to agent {}",
                agent.name
            ))
            .with_hint("ask a person to run it in a terminal of their own")),
        }
    }
}

impl Agent {
    pub fn new(name: &str, session: Option<&str>, client: Option<&str>) -> Self {
        Self {
            name: ref_segment(name),
            session: frozen::label(session.unwrap_or(name), LABEL_LIMIT),
            client: client.map(|client| frozen::label(client, LABEL_LIMIT)),
        }
    }
}

/// The name as one segment of a ref that is valid on every file system.
pub fn ref_segment(name: &str) -> String {
    let lowered = frozen::lowercase(frozen::trim(name));
    let mut segment = String::new();
    for c in lowered.chars().take(64) {
        if c.is_ascii_alphanumeric()
            || c == '_'
            || c == '.' && segment.ends_with(|last: char| last != '.')
        {
            segment.push(c);
        } else if !segment.is_empty() {
            segment.push('-');
        }
    }
    let segment = segment.trim_end_matches(['.', '-']).replace(".lock", "-lock");
    if lowered.is_ascii() && lowered.len() <= 64 && !segment.is_empty() {
        return segment;
    }
    // Too much of the name is lost to tell agents apart without a hash.
    let stem = if segment.is_empty() { "agent" } else { &segment[..segment.len().min(48)] };
    format!("{stem}-{:.8}", blake3::hash(lowered.as_bytes()).to_hex().as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_gives_one_valid_and_stable_segment() {
        for (name, segment) in [
            ("Alice", "alice"),
            ("a/b", "a-b"),
            ("../x..y.lock", "x.-y-lock"),
            (" gpt-4.1 ", "gpt-4.1"),
        ] {
            assert_eq!(ref_segment(name), segment);
        }
        assert_ne!(ref_segment("甲"), ref_segment("乙"));
        for name in ["甲", "...", &"long".repeat(40)] {
            assert_eq!(ref_segment(&ref_segment(name)), ref_segment(name));
        }
    }

    #[test]
    fn the_harness_gives_the_session_and_lore_session_the_name() {
        let caller = Caller::from_environment(|name| match name {
            "LORE_SESSION" => Some("Reviewer".into()),
            "CODEX_THREAD_ID" => Some("t-1".into()),
            _ => None,
        });
        assert_eq!(
            caller,
            Caller::Agent(Agent {
                name: "reviewer".into(),
                session: "t-1".into(),
                client: Some("codex".into())
            })
        );
        assert_eq!(Caller::from_environment(|_| Some(String::new())), Caller::Person);
    }
}
