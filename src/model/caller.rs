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

/// Starts the session id that an MCP server makes up where its harness gives none.
pub const SERVER_RUN_PREFIX: &str = "mcp-";

const LABEL_LIMIT: usize = 200;
const SEGMENT_LIMIT: usize = 64;
/// How much of a name stands before its hash.
const STEM_LIMIT: usize = 48;

impl Caller {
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
    for c in lowered.chars().take(SEGMENT_LIMIT) {
        // A ref's segment neither starts with a dot nor has two in a row.
        let is_valid_dot = c == '.' && segment.ends_with(|last: char| last != '.');
        if c.is_ascii_alphanumeric() || c == '_' || is_valid_dot {
            segment.push(c);
        } else if !segment.is_empty() {
            segment.push('-');
        }
    }
    let segment = segment.trim_end_matches(['.', '-']).replace(".lock", "-lock");
    if lowered.is_ascii() && lowered.len() <= SEGMENT_LIMIT && !segment.is_empty() {
        return segment;
    }
    // Too much of the name is lost to tell agents apart without a hash.
    let stem = if segment.is_empty() { "agent" } else { &segment[..segment.len().min(STEM_LIMIT)] };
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
}
