//! A stored session as the curator sees it: what was said, apart from what memory delivered.

use std::collections::HashSet;

use crate::error::{Error, Result};
use crate::harness::reason_for_refusal;
use crate::memory::Memory;
use crate::ops::jobs::answer::is_quoted;
use crate::ops::jobs::ledger::{self, OPENING};
use crate::ops::usage::calls;
use crate::secrets;
use crate::sessions::browse::SessionReport;
use crate::sessions::{Kind, Role, SessionRow, Store, Stored};
use crate::support::text::excerpt;

/// How the hook's texts start. Some harnesses add them to a prompt or to a tool's output.
const DELIVERIES: [&str; 4] =
    ["git lore has ", "git lore: ", "# Project memory (git lore)", OPENING];
const FAILURES: [&str; 8] =
    ["error", "failed", "fail:", "panic", "exception", "not found", "denied", "fatal"];
const EXPLANATIONS: [&str; 6] =
    ["because", "the issue", "the problem", "root cause", "turns out", "the fix"];
/// How much of a message is searched for a failure or an explanation.
const OPENING_BYTES: usize = 300;
const BETWEEN_TURNS: &str = "\n\n";

/// What a message is worth to the curator.
struct Worth {
    /// The lower, the sooner it is shown.
    rank: u8,
    /// How much of it to show.
    bytes: usize,
}

pub struct Conversation {
    pub row: SessionRow,
    pub report: SessionReport,
    pub said: Vec<Stored>,
    delivered: Vec<String>,
}

impl Conversation {
    pub fn named(memory: &Memory, store: &Store, name: &str) -> Result<Self> {
        let row = store.find_session(name)?;
        if !ledger::sessions_of(memory, store)?.contains(&row) {
            return Err(Error::denied(format!(
                "session {} is another project's",
                excerpt(name, 80)
            ))
            .with_hint("curate it in that project"));
        }
        Self::read(store, row)
    }

    pub fn read(store: &Store, row: SessionRow) -> Result<Self> {
        let mut said = Vec::new();
        let mut delivered = Vec::new();
        let mut lookups = HashSet::new();
        store.each_in_session(row, |mut message| {
            message.text = without_private(&message.text);
            if message.kind == Kind::Result
                && let Some(reason) = reason_for_refusal(&message.text)
            {
                message.text = format!("(refusing a tool call) {reason}");
                (message.role, message.kind) = (Role::User, Kind::Text);
            }
            let is_lookup = looks_up_memory(&message);
            if is_lookup {
                lookups.insert(message.call.clone());
            }
            let answers_lookup = message.kind == Kind::Result && lookups.contains(&message.call);
            // What a harness injects is the team's instructions or our own briefing, and no news.
            let delivery_start = if is_lookup || answers_lookup || message.role == Role::System {
                Some(0)
            } else {
                DELIVERIES.iter().filter_map(|mark| message.text.find(mark)).min()
            };
            if let Some(start) = delivery_start {
                delivered.push(message.text.split_off(start));
            }
            if !message.text.trim().is_empty() && !message.rewound {
                said.push(message);
            }
            Ok(())
        })?;
        Ok(Self { row, report: store.session(row)?, said, delivered })
    }

    /// The message that has the quote, a user's if there is one.
    pub fn quoting(&self, quote: &str) -> Result<&Stored> {
        if self.delivered.iter().any(|text| is_quoted(quote, text)) {
            return Err(Error::input("its quote is from what memory or the harness delivered"));
        }
        let holders = self.said.iter().filter(|message| is_quoted(quote, &message.text));
        holders
            .min_by_key(|message| message.role != Role::User)
            .ok_or_else(|| Error::input("its quote does not stand word for word in the session"))
    }

    /// The turns that matter most and fit, in their order.
    pub fn within(&self, mut budget: usize) -> String {
        let mut ranked: Vec<(usize, Worth)> =
            (0..self.said.len()).filter_map(|at| Some((at, self.worth(at)?))).collect();
        // What is learned tends to be said late.
        ranked.sort_by_key(|(at, worth)| (worth.rank, std::cmp::Reverse(*at)));
        let mut shown = Vec::new();
        for (at, worth) in ranked {
            let turn = self.turn(at, worth.bytes);
            if let Some(left) = budget.checked_sub(turn.len() + BETWEEN_TURNS.len()) {
                budget = left;
                shown.push((at, turn));
            }
        }
        shown.sort();
        let turns: Vec<String> = shown.into_iter().map(|(_, turn)| turn).collect();
        turns.join(BETWEEN_TURNS)
    }

    /// `None` for a message that is never shown.
    fn worth(&self, at: usize) -> Option<Worth> {
        let message = &self.said[at];
        let next = self.said.get(at + 1);
        let ends_turn =
            next.is_none_or(|next| next.role == Role::User || next.thread != message.thread);
        let in_main_thread = message.thread.is_empty();
        let opening =
            message.text[..message.text.floor_char_boundary(OPENING_BYTES)].to_lowercase();
        let opening_has = |words: &[&str]| words.iter().any(|word| opening.contains(word));
        let worth = match (message.role, message.kind) {
            (Role::User, Kind::Text) if in_main_thread => Worth { rank: 0, bytes: 700 },
            (Role::Assistant, Kind::Text) if opening_has(&EXPLANATIONS) => {
                Worth { rank: 1, bytes: 900 }
            }
            (Role::Assistant, Kind::Text) if ends_turn && in_main_thread => {
                Worth { rank: 2, bytes: 1400 }
            }
            (_, Kind::Result) if opening_has(&FAILURES) => Worth { rank: 3, bytes: 350 },
            (Role::Assistant, Kind::Text) => Worth { rank: 4, bytes: 400 },
            (_, Kind::Call) if !calls::is_edit(message) => Worth { rank: 5, bytes: 160 },
            (_, Kind::Result) => Worth { rank: 6, bytes: 200 },
            _ => return None,
        };
        Some(worth)
    }

    fn turn(&self, at: usize, length: usize) -> String {
        let message = &self.said[at];
        let speaker = match message.kind {
            Kind::Call => format!("call of {}", excerpt(&message.tool, 40)),
            _ => message.role.name().to_owned(),
        };
        // The store may have been filled without redaction, or by older rules.
        let (text, _) = secrets::redact(message.text.trim());
        let cut = text.floor_char_boundary(length);
        let ellipsis = if cut < text.len() { " […]" } else { "" };
        format!("[{speaker}] {}{ellipsis}", &text[..cut])
    }
}

/// The text without what stands between `<private>` tags. One that is not closed runs to the end.
pub fn without_private(text: &str) -> String {
    const OPEN: &str = "<private>";
    const CLOSE: &str = "</private>";
    let lowered = text.to_ascii_lowercase();
    let mut tags = Vec::from_iter(lowered.match_indices(OPEN).chain(lowered.match_indices(CLOSE)));
    tags.sort_unstable();
    let mut kept = String::new();
    let mut from = 0;
    let mut depth = 0_usize;
    for (at, tag) in tags {
        if depth == 0 {
            kept += &text[from..at];
        }
        depth = if tag == OPEN { depth + 1 } else { depth.saturating_sub(1) };
        from = at + tag.len();
    }
    if depth == 0 { kept + &text[from..] } else { kept }
}

/// Whether it is a call that runs `git lore` or reads an export.
fn looks_up_memory(message: &Stored) -> bool {
    if message.kind != Kind::Call {
        return false;
    }
    !calls::lore_commands(message).is_empty()
        || calls::paths_read(message).iter().any(|path| path.ends_with(".lore.md"))
}
