//! What an agent may do with the server without asking, once `setup` has run.

use super::payload::Payload;
use crate::support::process;

/// They search memory and write notes. A write's check runs only if a person has allowed that very
/// command in the clone.
pub const TOOLS: [&str; 9] = [
    "memory_search",
    "memory_context",
    "memory_show",
    "memory_blame",
    "memory_status",
    "memory_write",
    "memory_edit",
    "session_search",
    "session_read",
];

/// How a harness is told so.
#[derive(Clone, Copy)]
pub enum Allowance {
    /// It does not ask, or no way is known.
    None,
    /// By `permissions.allow` beside the hooks, where each tool has this before its name.
    Rules(&'static str),
    /// By these fields of the server's entry, as JSON, which allow what the words say.
    Entry { fields: &'static str, words: &'static str },
    /// By the hook's answer to a request, in which each tool has this before its name.
    Hook(&'static str),
}

impl Allowance {
    /// What it allows, for a person.
    pub fn words(self) -> Option<String> {
        match self {
            Self::None => None,
            Self::Entry { words, .. } => Some(words.to_owned()),
            Self::Rules(_) | Self::Hook(_) => Some(TOOLS.join(", ")),
        }
    }

    pub fn grants(self, request: &Payload) -> bool {
        let Self::Hook(prefix) = self else { return false };
        let tool = request.tool_name().strip_prefix(prefix);
        tool.is_some_and(|tool| TOOLS.contains(&tool)) && !is_denied_by_user()
    }
}

/// Copilot CLI lets a hook overrule `--deny-tool`, and does not tell the hook of it.
fn is_denied_by_user() -> bool {
    process::ancestors().any(|process| {
        let mut rules =
            process.arguments.iter().skip_while(|word| !word.starts_with("--deny-tool"));
        rules.any(|word| word.contains("lore"))
    })
}
