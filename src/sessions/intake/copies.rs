//! Keeping one of the messages that several transcripts hold.

use super::{Intake, Removal};
use crate::error::Result;
use crate::harness::transcript::{Message, MessageSetting};
use crate::sessions::{MessageId, SessionRow};

/// The stored message that others with the same origin and text are copies of.
struct Original {
    message: MessageId,
    session: SessionRow,
    born: i64,
    /// False once its session is forgotten.
    is_stored: bool,
}

/// The thread of the last message, which the next one most likely shares.
pub(super) struct LastThread {
    session: SessionRow,
    name: String,
    is_needless_copy: bool,
}

impl Intake<'_> {
    /// Whether an older session has the message. If a younger one has it, that one loses it.
    pub(super) fn is_forked_copy(
        &mut self,
        session: SessionRow,
        id: MessageId,
        at: &MessageSetting,
        message: &Message<'_>,
    ) -> Result<bool> {
        if message.origin.is_empty() {
            return Ok(false);
        }
        let (_, text) = message.recorded;
        let parts = [self.source_of(at), message.origin, message.kind.name(), message.call, text];
        let hash = MessageId::of(&parts.map(str::as_bytes)).0;
        if let Some(original) = self.original(hash)? {
            if original.session == session {
                // A subagent may start from a copy of the main conversation.
                if !at.thread.is_empty() {
                    let sql = "SELECT 1 FROM messages WHERE id = ? AND thread = ''";
                    return Ok(self.store.db.prepare_cached(sql)?.exists([original.message.0])?);
                }
                if original.born <= at.born {
                    return Ok(false);
                }
            } else if original.is_stored && at.born < original.born {
                self.remove_message(original.message)?;
                self.note_fork(original.session, session)?;
            } else if at.born == 0 {
                // The session is known to copy nothing, so the two agree by chance.
                return Ok(false);
            } else {
                self.note_fork(session, original.session)?;
                return Ok(true);
            }
        }
        let sql = "INSERT OR REPLACE INTO origins VALUES (?, ?, ?, ?)";
        self.store.execute(sql, (hash, id.0, session.0, at.born))?;
        Ok(false)
    }

    fn original(&self, hash: i64) -> Result<Option<Original>> {
        let sql = "SELECT message, session, born, session IN (SELECT row FROM sessions) \
            FROM origins WHERE hash = ?";
        let mut found = self.store.rows(sql, [hash], |row| {
            let (message, session, born, is_stored) = row.try_into()?;
            Ok(Original { message: MessageId(message), session, born, is_stored })
        })?;
        Ok(found.pop())
    }

    fn note_fork(&self, fork: SessionRow, parent: SessionRow) -> Result<()> {
        let sql = "UPDATE sessions SET parent = older.id FROM sessions AS older WHERE \
            sessions.row = ? AND older.row = ? AND sessions.parent = '' AND older.parent != \
            sessions.id RETURNING 1";
        let updated: Vec<i64> = self.store.column(sql, [fork.0, parent.0])?;
        if !updated.is_empty() {
            self.store.execute("INSERT OR IGNORE INTO forks VALUES (?)", [fork.0])?;
        }
        Ok(())
    }

    /// Whether this is another tool's copy of a conversation that was read from its own transcript.
    /// If it is the transcript, any such copy goes.
    pub(super) fn is_needless_copy(
        &mut self,
        session: SessionRow,
        at: &MessageSetting,
    ) -> Result<bool> {
        if let Some(last) = &self.last_thread
            && last.session == session
            && last.name == at.thread
        {
            return Ok(last.is_needless_copy);
        }
        let thread = (session.0, &at.thread);
        let has_row = |table: &str| -> Result<bool> {
            let sql = format!("SELECT 1 FROM {table} WHERE session = ? AND thread = ?");
            Ok(self.store.db.prepare_cached(&sql)?.exists(thread)?)
        };
        let is_second_hand = !at.harness.is_empty();
        let was_second_hand = has_row("second_hand")?;
        let is_needless = is_second_hand && !was_second_hand && has_row("messages")?;
        if is_second_hand && !is_needless {
            self.store.execute("INSERT OR IGNORE INTO second_hand VALUES (?, ?)", thread)?;
        } else if was_second_hand {
            self.store
                .execute("DELETE FROM second_hand WHERE session = ? AND thread = ?", thread)?;
            self.remove(Removal::Delete, "session = ? AND thread = ?", thread)?;
        }
        self.last_thread =
            Some(LastThread { session, name: at.thread.clone(), is_needless_copy: is_needless });
        Ok(is_needless)
    }
}
