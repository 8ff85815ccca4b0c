//! A stored session as the curator sees it: what was said, apart from what memory delivered.

use std::collections::HashSet;

use crate::error::{Error, Result};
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
        let (mut said, mut delivered, mut lookups) = (Vec::new(), Vec::new(), HashSet::new());
        store.each_in_session(row, |mut message| {
            let reads_export =
                || calls::paths_read(&message).iter().any(|it| it.ends_with(".lore.md"));
            let is_lookup = message.kind == Kind::Call
                && (!calls::lore_commands(&message).is_empty() || reads_export());
            lookups.extend(is_lookup.then(|| message.call.clone()));
            let is_memory =
                is_lookup || message.kind == Kind::Result && lookups.contains(&message.call);
            // What a harness injects is the team's instructions or our own briefing, and no news.
            let start = match is_memory || message.role == Role::System {
                true => Some(0),
                false => DELIVERIES.iter().filter_map(|mark| message.text.find(mark)).min(),
            };
            delivered.extend(start.map(|start| message.text.split_off(start)));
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
        let mut ranked: Vec<(u8, usize, usize)> = (0..self.said.len())
            .filter_map(|at| self.worth(at).map(|(rank, length)| (rank, at, length)))
            .collect();
        // What is learned tends to be said late.
        ranked.sort_by_key(|(rank, at, _)| (*rank, std::cmp::Reverse(*at)));
        let mut shown = Vec::new();
        for (_, at, length) in ranked {
            let turn = self.turn(at, length);
            if let Some(left) = budget.checked_sub(turn.len() + 2) {
                budget = left;
                shown.push((at, turn));
            }
        }
        shown.sort();
        shown.into_iter().map(|(_, turn)| turn).collect::<Vec<_>>().join("\n\n")
    }

    /// Its rank, and how many bytes of it to show.
    fn worth(&self, at: usize) -> Option<(u8, usize)> {
        let (message, next) = (&self.said[at], self.said.get(at + 1));
        let ends_turn =
            next.is_none_or(|next| next.role == Role::User || next.thread != message.thread);
        let explains =
            ["because", "the issue", "the problem", "root cause", "turns out", "the fix"];
        let opening = message.text[..message.text.floor_char_boundary(300)].to_lowercase();
        Some(match (message.role, message.kind) {
            (Role::User, Kind::Text) if message.thread.is_empty() => (0, 700),
            (Role::Assistant, Kind::Text) if explains.iter().any(|it| opening.contains(it)) => {
                (1, 900)
            }
            (Role::Assistant, Kind::Text) if ends_turn && message.thread.is_empty() => (2, 1400),
            (_, Kind::Result) if FAILURES.iter().any(|it| opening.contains(it)) => (3, 350),
            (Role::Assistant, Kind::Text) => (4, 400),
            (_, Kind::Call) if !calls::is_edit(message) => (5, 160),
            (_, Kind::Result) => (6, 200),
            _ => return None,
        })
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
        format!("[{speaker}] {}{}", &text[..cut], if cut < text.len() { " […]" } else { "" })
    }
}
