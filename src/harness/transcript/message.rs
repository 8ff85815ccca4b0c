//! A message, whichever harness it came from.

use serde::{Deserialize, Serialize};

/// The most bytes of a name or an id.
pub const LABEL_LIMIT: usize = 1024;
/// The most bytes kept of one message.
pub const TEXT_LIMIT: usize = 4 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    User,
    Assistant,
    /// What a tool gave back.
    Tool,
    /// Text that the harness put into the conversation.
    System,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Text,
    Thinking,
    Call,
    Result,
    /// What a compaction kept.
    Summary,
}

impl Role {
    pub const NAMES: [&str; 4] = ["user", "assistant", "tool", "system"];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    pub fn named(name: &str) -> Self {
        [Self::User, Self::Assistant, Self::Tool]
            .into_iter()
            .find(|role| role.name() == name)
            .unwrap_or(Self::System)
    }
}

impl Kind {
    pub const ALL: [Self; 5] =
        [Self::Text, Self::Thinking, Self::Call, Self::Result, Self::Summary];

    pub fn name(self) -> &'static str {
        ["text", "thinking", "call", "result", "summary"][self as usize]
    }

    pub fn named(name: &str) -> Self {
        Self::ALL.into_iter().find(|kind| kind.name() == name).unwrap_or(Self::Text)
    }
}

/// What a transcript has said so far about the messages that follow. Empty text means unknown.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Setting {
    pub session: String,
    /// The session that this one was forked from or started by.
    pub parent: String,
    /// A subagent's own conversation within the session.
    pub thread: String,
    pub turn: String,
    pub cwd: String,
    pub branch: String,
    pub agent: String,
    pub skill: String,
    pub model: String,
    /// Milliseconds since 1970.
    pub time: Option<i64>,
}

/// What stands for a project of which a harness has kept only the SHA-256 of its path.
pub fn hashed_project(hash: &str) -> String {
    format!("sha256:{hash}")
}

pub struct Message<'a> {
    /// Its place in the thread. Without one, its time and text stand in.
    pub key: Option<&'a str>,
    pub role: Role,
    pub kind: Kind,
    pub tool: &'a str,
    /// Ties a result to its call.
    pub call: &'a str,
    pub text: &'a str,
}
