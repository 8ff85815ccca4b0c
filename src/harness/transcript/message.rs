//! A message, whichever harness it came from.

use serde::{Deserialize, Serialize};

/// The most bytes of a name or an id.
pub const LABEL_LIMIT: usize = 1024;
/// The most bytes kept of one message.
pub const TEXT_LIMIT: usize = 4 << 20;
/// A shorter id may come again in another session by chance.
pub const UNIQUE_ID_LENGTH: usize = 32;
/// The source that holds copies of other harnesses' sessions.
pub const SECOND_HAND: &str = "lore-db";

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
    pub const NAMES: [&str; 4] =
        [Self::User.name(), Self::Assistant.name(), Self::Tool.name(), Self::System.name()];

    pub const fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
            Self::System => "system",
        }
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
        match self {
            Self::Text => "text",
            Self::Thinking => "thinking",
            Self::Call => "call",
            Self::Result => "result",
            Self::Summary => "summary",
        }
    }

    pub fn named(name: &str) -> Self {
        Self::ALL.into_iter().find(|kind| kind.name() == name).unwrap_or(Self::Text)
    }
}

/// What a transcript has said so far about the messages that follow. Empty text means unknown.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct MessageSetting {
    pub session: String,
    /// Whose session it is, if the transcript is another tool's copy of it.
    pub harness: String,
    /// Of two sessions that hold the same message, the one born first keeps it. It is 0 for a
    /// session that is known to copy none.
    pub born: i64,
    /// The session that this one was forked from or started by.
    pub parent: String,
    /// A subagent's own conversation within the session.
    pub thread: String,
    /// The whole session is a subagent's.
    #[serde(default)]
    pub is_delegated: bool,
    pub turn: String,
    pub cwd: String,
    pub branch: String,
    /// The repository's URL and a commit in it, by which it is known once the directory has gone.
    pub remote: String,
    pub commit: String,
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
    /// What the harness put into the same text. It is stored as a message of its own.
    pub injected: &'a str,
    /// The role and the text that the transcript gives, from which an id is made.
    pub recorded: (Role, &'a str),
    /// What a fork's copy of the record has in common with it, if anything.
    pub origin: &'a str,
    pub fate: Fate,
}

impl<'a> Message<'a> {
    pub fn new(role: Role, kind: Kind, text: &'a str) -> Self {
        Self {
            key: None,
            role,
            kind,
            tool: "",
            call: "",
            text,
            injected: "",
            recorded: (role, text),
            origin: "",
            fate: Fate::Kept,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Kept,
    /// Stored, but no part of the conversation.
    Undone,
    /// It repeats another message, and is not stored.
    Copy,
}

/// Messages that turn out to be no part of the conversation. Copies are removed, and the text of
/// the others stays.
#[derive(Clone, Copy)]
pub enum Undo<'a> {
    /// This turn and all after it.
    FromTurn(&'a str),
    FromMessage(i64),
    Message(i64),
    /// Those up to this time that the session's transcript, just read whole, no longer has.
    Unseen {
        until: i64,
    },
    CopiedTurn(&'a str),
    CopiedMessage(i64),
}
