//! Keeping one of the messages that several transcripts hold.

use super::{Intake, Removal};
use crate::error::Result;
use crate::harness::transcript::{Message, Setting};
use crate::sessions::{MessageId, SessionRow};

impl Intake<'_> {
    /// Whether an older session has the message. If a younger one has it, that one loses it.
    pub(super) fn is_forked_copy(
        &mut self,
        session: SessionRow,
        id: MessageId,
        at: &Setting,
        message: &Message<'_>,
    ) -> Result<bool> {
        if message.origin.is_empty() {
            return Ok(false);
        }
        let (source, kind) = (self.source_of(at), message.kind.name());
        let parts = [source, message.origin, kind, message.call, message.recorded.1];
        let hash = MessageId::of(&parts.map(str::as_bytes)).0;
        let sql = "SELECT message, session, born, session IN (SELECT row FROM sessions) \
            FROM origins WHERE hash = ?";
        let owner: Option<(i64, SessionRow, i64, bool)> =
            self.store.rows(sql, [hash], |row| row.try_into())?.pop();
        match owner {
            // A subagent may start from a copy of the main conversation.
            Some((theirs, owner, ..)) if owner == session && !at.thread.is_empty() => {
                let sql = "SELECT 1 FROM messages WHERE id = ? AND thread = ''";
                return Ok(self.store.db.prepare_cached(sql)?.exists([theirs])?);
            }
            Some((_, owner, born, _)) if owner == session && born <= at.born => return Ok(false),
            Some((_, owner, ..)) if owner == session => {}
            Some((theirs, owner, born, true)) if at.born < born => {
                self.remove_message(MessageId(theirs))?;
                self.note_fork(owner, session)?;
            }
            Some(_) if at.born == 0 => return Ok(false),
            Some((_, owner, ..)) => return self.note_fork(session, owner).map(|()| true),
            None => {}
        }
        let sql = "INSERT OR REPLACE INTO origins VALUES (?, ?, ?, ?)";
        self.store.execute(sql, (hash, id.0, session.0, at.born)).map(|()| false)
    }

    fn note_fork(&self, fork: SessionRow, parent: SessionRow) -> Result<()> {
        let sql = "UPDATE sessions SET parent = older.id FROM sessions AS older WHERE \
            sessions.row = ? AND older.row = ? AND sessions.parent = '' AND older.parent != \
            sessions.id RETURNING 1";
        if !self.store.column::<i64>(sql, [fork.0, parent.0])?.is_empty() {
            self.store.execute("INSERT OR IGNORE INTO forks VALUES (?)", [fork.0])?;
        }
        Ok(())
    }

    /// Whether this is another tool's copy of a conversation that was read from its own transcript.
    /// If it is the transcript, any such copy goes.
    pub(super) fn is_needless_copy(&mut self, session: SessionRow, at: &Setting) -> Result<bool> {
        let thread = (session.0, &at.thread);
        if let Some((_, _, verdict)) =
            self.last_thread.as_ref().filter(|(own, name, _)| (own.0, name) == thread)
        {
            return Ok(*verdict);
        }
        let has_row = |table: &str| -> Result<bool> {
            let sql = format!("SELECT 1 FROM {table} WHERE session = ? AND thread = ?");
            Ok(self.store.db.prepare_cached(&sql)?.exists(thread)?)
        };
        let (is_second_hand, was_second_hand) = (!at.harness.is_empty(), has_row("second_hand")?);
        let is_needless = is_second_hand && !was_second_hand && has_row("messages")?;
        if is_second_hand && !is_needless {
            self.store.execute("INSERT OR IGNORE INTO second_hand VALUES (?, ?)", thread)?;
        } else if was_second_hand {
            self.store
                .execute("DELETE FROM second_hand WHERE session = ? AND thread = ?", thread)?;
            self.remove(Removal::Delete, "session = ? AND thread = ?", thread)?;
        }
        self.last_thread = Some((session, at.thread.clone(), is_needless));
        Ok(is_needless)
    }
}
