//! A message, whichever harness it came from.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The most bytes of a name or an id.
pub const LABEL_LIMIT: usize = 1024;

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

/// A hash of where the message stands in its session, so the same on every machine and after any re-read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MessageId(pub i64);

impl MessageId {
    pub const DIGITS: usize = 16;

    pub fn of(parts: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
        }
        let hash = hasher.finalize();
        Self(i64::from_be_bytes(std::array::from_fn(|at| hash.as_bytes()[at])))
    }

    /// The first and the last id that start with these digits.
    pub fn range(digits: &str) -> Option<(Self, Self)> {
        let is_hex = (1..=Self::DIGITS).contains(&digits.len())
            && digits.bytes().all(|c| c.is_ascii_hexdigit());
        let padded = |with: &str| {
            let whole = digits.to_owned() + &with.repeat(Self::DIGITS - digits.len());
            u64::from_str_radix(&whole, 16).ok().map(|id| Self(id as i64))
        };
        is_hex.then(|| padded("0").zip(padded("f"))).flatten()
    }
}

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Serialize for MessageId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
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
