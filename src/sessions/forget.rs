//! Removing a session for good.

use serde::Serialize;

use super::browse::SessionReport;
use super::index::Indexer;
use super::store::Store;
use crate::error::Result;

#[derive(Debug, Serialize)]
pub struct Forgotten {
    pub session: SessionReport,
    /// Sessions that were forked from it or started by it. They stay, and may quote it.
    pub children: Vec<String>,
}

/// Erases its text from the store and the index, and notes its id so that no later run reads it again.
pub fn forget(name: &str, dry_run: bool) -> Result<Forgotten> {
    let store = Store::open_to_write(dry_run || Store::open()?.is_none())?;
    let row = store.find_session(name)?;
    let session = store.session(row)?;
    let (source, id) = (&session.source, &session.session_id);
    let children = store.rows(
        "SELECT id FROM sessions WHERE source = ? AND parent = ?",
        (source, id),
        |row| row.get(0),
    )?;
    if !dry_run {
        let indexer = Indexer::open(&store)?;
        let transaction = store.db.unchecked_transaction()?;
        transaction.execute("INSERT OR IGNORE INTO forgotten VALUES (?, ?)", (source, id))?;
        let turns = "INSERT OR IGNORE INTO forgotten_turns SELECT ?, ?, turn FROM messages WHERE session = ? AND turn != ''";
        transaction.execute(turns, (source, id, row.0))?;
        for table in ["messages WHERE session", "assessments WHERE session", "sessions WHERE row"] {
            transaction.execute(&format!("DELETE FROM {table} = ?"), [row.0])?;
        }
        transaction.execute("UPDATE counters SET value = random() WHERE name = 'epoch'", [])?;
        transaction.commit()?;
        indexer.erase(&store, row).inspect_err(|_| store.discard_index())?;
        store.erase_old_pages()?;
    }
    Ok(Forgotten { session, children })
}
