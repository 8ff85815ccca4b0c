//! Removing a session for good.

use serde::Serialize;

use super::browse::SessionReport;
use super::index::Indexer;
use super::store::{SessionRow, Store};
use crate::error::Result;

#[derive(Debug, Serialize)]
pub struct Forgotten {
    pub session: SessionReport,
    /// Sessions that were forked from it or started by it. They stay, and may quote it.
    pub children: Vec<String>,
}

impl Store {
    /// What forgetting the session would remove and leave.
    pub fn to_forget(&self, row: SessionRow) -> Result<Forgotten> {
        let session = self.session(row)?;
        let sql = "SELECT id FROM sessions WHERE source = ? AND parent = ?";
        let children = self.column(sql, (&session.source, &session.session_id))?;
        Ok(Forgotten { session, children })
    }

    /// Erases its text from the store and the index, and notes its id so that no later run reads it
    /// again.
    pub fn forget(&self, row: SessionRow) -> Result<()> {
        let indexer = Indexer::open(self)?;
        let transaction = self.db.unchecked_transaction()?;
        for sql in [
            "INSERT OR IGNORE INTO forgotten SELECT source, id FROM sessions WHERE row = ?",
            "INSERT OR IGNORE INTO forgotten_turns SELECT source, sessions.id, turn FROM messages \
             JOIN sessions ON sessions.row = session WHERE session = ? AND turn != ''",
            "DELETE FROM messages WHERE session = ?",
            "DELETE FROM assessments WHERE session = ?",
            "DELETE FROM sessions WHERE row = ?",
        ] {
            transaction.execute(sql, [row.0])?;
        }

        transaction.execute("UPDATE counters SET value = random() WHERE name = 'epoch'", [])?;
        transaction.commit()?;
        indexer.erase(self, row).inspect_err(|_| self.discard_index())?;
        self.erase_old_pages()
    }
}
