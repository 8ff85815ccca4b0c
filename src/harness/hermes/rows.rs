//! Which of a session's rows are copies. To compact, Hermes makes the rows inactive and inserts
//! what it keeps again, in the same session or in a child. Older versions give the copies new
//! times.

use std::collections::HashMap;

use crate::harness::prelude::*;

/// The most rows that are kept from the start of a session, ahead of the summary.
const LONGEST_HEAD: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum RowState {
    Active,
    Compacted,
    Undone,
}

pub struct MessageRow {
    pub state: RowState,
    /// Of what a copy keeps: it may shorten a tool's arguments and output.
    mark: u32,
    /// What names the message in all its copies.
    name: Option<String>,
    is_summary: bool,
}

impl MessageRow {
    pub fn of(row: &Json) -> Self {
        let state = match (row["active"].count(), row["compacted"].count()) {
            (Some(0), Some(1..)) => RowState::Compacted,
            (Some(0), _) => RowState::Undone,
            _ => RowState::Active,
        };
        let content = row["content"].text();
        let answered = row["tool_call_id"].text();
        let calls = row["tool_calls"].decoded();
        let calls: String = calls.items().iter().map(|call| call["id"].text()).collect();
        let words = if answered.is_empty() { content.trim() } else { answered };
        let mark = checksum(&format!("{} {calls} {words}", row["role"].text()));
        let name = match row.first_of(&["message_uid"]) {
            Json::Null => milliseconds(&row["timestamp"]).map(|time| format!("{time} {mark}")),
            uid => Some(uid.plain().into_owned()),
        };
        Self { state, mark, name, is_summary: super::has_summary(content) }
    }
}

pub fn fates(rows: &[MessageRow]) -> Vec<Fate> {
    let mut fates = Vec::with_capacity(rows.len());
    // For each row, the first of its copies, which may be itself.
    let mut originals = Vec::with_capacity(rows.len());
    // The latest inactive row with each name.
    let mut inactive: HashMap<&str, usize> = HashMap::new();
    // Within the rows that a compaction inserted: the earlier rows that the next one may copy.
    let mut copied = 0..0;
    let mut is_after_compacted = false;
    for (at, row) in rows.iter().enumerate() {
        let may_start_copies =
            row.state == RowState::Active || row.is_summary || starts_head(rows, at);
        if is_after_compacted
            && may_start_copies
            && (copied.is_empty() || row.state == RowState::Active)
        {
            copied = 0..at;
        }
        let is_alike =
            |old: &usize| rows[*old].mark == row.mark && rows[*old].state == RowState::Compacted;
        let named = row.name.as_deref().and_then(|name| inactive.get(name)).copied();
        let source = named.or_else(|| copied.clone().find(is_alike));
        match source {
            Some(source) => copied.start = copied.start.max(source + 1),
            None if row.is_summary => {}
            None => copied = 0..0,
        }
        let original = source.map_or(at, |source| originals[source]);
        originals.push(original);
        fates.push(if source.is_some() { Fate::Copy } else { Fate::Undone });
        // The original of a kept row may be marked as if it were undone.
        if row.state != RowState::Undone {
            fates[original] = Fate::Kept;
            is_after_compacted = row.state == RowState::Compacted;
        }
        if row.state != RowState::Active
            && let Some(name) = &row.name
        {
            inactive.insert(name, at);
        }
    }
    fates
}

/// Whether the first rows of the session come again here, and then a summary.
fn starts_head(rows: &[MessageRow], at: usize) -> bool {
    let pairs = rows[at..].iter().zip(&rows[..at]).take(LONGEST_HEAD);
    let length = pairs.take_while(|(row, first)| row.mark == first.mark).count();
    length > 0 && rows.get(at + length).is_some_and(|row| row.is_summary)
}
