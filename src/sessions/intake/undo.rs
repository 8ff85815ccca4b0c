//! Taking stored messages out of their conversation, and putting them in order.

use rusqlite::Params;
use rustc_hash::FxHashSet;

use super::Intake;
use crate::error::Result;
use crate::harness::transcript::Undo;
use crate::sessions::{MessageId, SessionRow};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Removal {
    /// The text stays, for `get`.
    Hide,
    Delete,
    /// A new row takes its place.
    Replace,
}

impl Intake<'_> {
    pub(super) fn undo(&mut self, session: SessionRow, thread: &str, undo: Undo) -> Result<()> {
        // When a transcript is read again, what comes later in it is stored already.
        let last = if self.repeats.is_some() { self.last_position } else { i64::MAX };
        let from = |column: &str| {
            format!(
                "session = ?1 AND thread = ?2 AND position BETWEEN (SELECT min(position) FROM \
                 messages WHERE session = ?1 AND thread = ?2 AND {column} = ?3) AND ?4"
            )
        };
        match undo {
            Undo::FromTurn("") | Undo::CopiedTurn("") => Ok(()),
            Undo::FromTurn(turn) => {
                self.remove(Removal::Hide, &from("turn"), (session.0, thread, turn, last))
            }
            Undo::FromMessage(id) => {
                self.remove(Removal::Hide, &from("id"), (session.0, thread, id, last))
            }
            Undo::Message(id) => {
                self.remove(Removal::Hide, "id IN (?, ?)", [id, MessageId(id).injected().0])
            }
            Undo::Unseen { until } => self.hide_unseen(session, until),
            Undo::CopiedTurn(turn) => {
                let selection = "session = ? AND thread = ? AND turn = ?";
                self.remove(Removal::Delete, selection, (session.0, thread, turn))
            }
            Undo::CopiedMessage(id) => self.remove_message(MessageId(id)),
        }
    }

    fn hide_unseen(&mut self, session: SessionRow, until: i64) -> Result<()> {
        let order = self.seen.remove(&session).unwrap_or_default();
        let seen: FxHashSet<i64> = order.iter().flat_map(|id| [id.0, id.injected().0]).collect();
        let sql = "SELECT id FROM messages WHERE session = ? AND time <= ? AND NOT rewound";
        for id in self.store.column::<i64>(sql, [session.0, until])? {
            if !seen.contains(&id) {
                self.remove(Removal::Hide, "id = ?", [id])?;
            }
        }
        self.reorder(&order)
    }

    pub(super) fn remove_message(&mut self, id: MessageId) -> Result<()> {
        self.remove(Removal::Delete, "id IN (?, ?)", [id.0, id.injected().0])
    }

    pub(super) fn remove(
        &mut self,
        removal: Removal,
        selection: &str,
        parameters: impl Params,
    ) -> Result<()> {
        let sql = format!(
            "SELECT row, session, position, rewound, iif(role = 'user', text, '') FROM messages \
             WHERE {selection}"
        );
        let found: Vec<(i64, SessionRow, i64, bool, String)> =
            self.store.rows(&sql, parameters, |row| row.try_into())?;
        for (row, session, position, is_hidden, prompt) in found {
            let sql = match removal {
                Removal::Hide if is_hidden => continue,
                Removal::Hide => "UPDATE messages SET rewound = 1 WHERE row = ?",
                Removal::Delete | Removal::Replace => "DELETE FROM messages WHERE row = ?",
            };
            self.store.execute(sql, [row])?;
            self.store.withdraw(row, session, &prompt)?;
            self.changed.insert(session, true);
            // A copy that this very run stored is no new message after all.
            if removal == Removal::Delete && position > self.first_row {
                self.totals.messages = self.totals.messages.saturating_sub(1);
            }
        }
        Ok(())
    }

    /// Deals the positions that the messages have out to them in this order.
    pub(super) fn reorder(&self, order: &[MessageId]) -> Result<()> {
        let mut placed: Vec<(MessageId, i64)> = Vec::new();
        let mut met = FxHashSet::default();
        for &id in order {
            if !met.insert(id) {
                continue;
            }
            let sql = "SELECT position FROM messages WHERE id = ?";
            if let Some(position) = self.store.column(sql, [id.0])?.pop() {
                placed.push((id, position));
            }
        }
        let mut positions: Vec<i64> = placed.iter().map(|(_, position)| *position).collect();
        positions.sort_unstable();
        for ((id, old), new) in placed.into_iter().zip(positions) {
            if old != new {
                let sql = "UPDATE messages SET position = ? WHERE id IN (?, ?)";
                self.store.execute(sql, [new, id.0, id.injected().0])?;
            }
        }
        Ok(())
    }
}
