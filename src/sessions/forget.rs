//! Removing sessions: for good, or because they have grown old.

use serde::Serialize;

use super::browse::SessionReport;
use super::index::Indexer;
use super::store::{SessionRow, Store};
use crate::error::Result;

#[derive(Debug, Serialize)]
pub struct Forgotten {
    /// The session that was named, if one was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<SessionReport>,
    /// Sessions that were forked from them or started by them. They stay, and may quote them.
    pub children: Vec<String>,
    pub count: usize,
    pub sessions: Vec<SessionReport>,
}

impl Store {
    /// What forgetting the sessions would remove and leave.
    pub fn to_forget(&self, rows: &[SessionRow]) -> Result<Forgotten> {
        let sessions: Vec<_> = rows.iter().map(|row| self.session(*row)).collect::<Result<_>>()?;
        let list = SessionRow::sql_list(rows);
        let sql = format!(
            "SELECT child.id FROM sessions AS child JOIN sessions AS own \
             ON own.id = child.parent AND own.source = child.source \
             WHERE own.row IN ({list}) AND child.row NOT IN ({list}) ORDER BY own.row, child.row"
        );
        let children = self.column(&sql, [])?;
        Ok(Forgotten { session: None, children, count: sessions.len(), sessions })
    }

    /// The sessions whose last message, undone or not, is older than this.
    pub fn sessions_before(&self, time: i64) -> Result<Vec<SessionRow>> {
        let last = "(SELECT max(time) FROM messages WHERE session = sessions.row)";
        self.sessions_where(&format!("ended < {time} AND {last} < {time}"), &[])
    }

    /// Erases their text from the store and the index, and notes their ids so that no later run
    /// reads them again.
    pub fn forget(&self, rows: &[SessionRow]) -> Result<()> {
        let notes = [
            "INSERT OR IGNORE INTO forgotten SELECT source, id FROM sessions WHERE row IN ROWS",
            "INSERT OR IGNORE INTO forgotten_turns SELECT source, sessions.id, turn FROM messages \
             JOIN sessions ON sessions.row = session WHERE session IN ROWS AND turn != ''",
        ];
        self.erase(rows, &notes)?;
        self.erase_old_pages()
    }

    /// Erases the sessions that ended before this time, and counts them. One that is taken up again
    /// is stored from there on.
    pub fn expire(&self, time: i64) -> Result<usize> {
        let rows = self.sessions_before(time)?;
        if !rows.is_empty() {
            let notes = [
                "INSERT OR REPLACE INTO expired SELECT source, id, (SELECT max(time) FROM messages \
                 WHERE session = sessions.row) FROM sessions WHERE row IN ROWS",
                "DELETE FROM origins WHERE session IN ROWS",
            ];
            self.erase(&rows, &notes)?;
            // A reader only puts this off until it closes the store.
            let _ = self.erase_old_pages();
        }
        Ok(rows.len())
    }

    /// `notes` run first, with the list of sessions in place of `ROWS`.
    fn erase(&self, rows: &[SessionRow], notes: &[&str]) -> Result<()> {
        let indexer = Indexer::open(self)?;
        let list = format!("({})", SessionRow::sql_list(rows));
        let transaction = self.db.unchecked_transaction()?;
        for sql in notes {
            transaction.execute(&sql.replace("ROWS", &list), [])?;
        }
        for table in ["messages", "assessments", "placements", "forks", "second_hand"] {
            transaction.execute(&format!("DELETE FROM {table} WHERE session IN {list}"), [])?;
        }
        transaction.execute(&format!("DELETE FROM sessions WHERE row IN {list}"), [])?;
        transaction.execute("UPDATE counters SET value = random() WHERE name = 'epoch'", [])?;
        transaction.commit()?;
        indexer.erase(self, rows).inspect_err(|_| self.discard_index())
    }
}
