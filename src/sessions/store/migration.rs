//! Bringing a store from format 1 to format 2.
//!
//! Format 1 has two shapes. Release 0.2.0 added tables to that of 0.1.0, and both could then write
//! to the same store.

use std::collections::BTreeSet;
use std::path::Path;

use rusqlite::types::Value;
use rusqlite::{Transaction, TransactionBehavior, params_from_iter};

use super::{FORMAT, SCHEMA, SessionRow, Store};
use crate::error::Result;
use crate::harness;
use crate::sessions::MessageId;

impl Store {
    /// All of it or nothing: the new number is part of the transaction.
    pub(super) fn migrate(&self) -> Result<()> {
        let transaction = Transaction::new_unchecked(&self.db, TransactionBehavior::Immediate)?;
        transaction.execute_batch(SCHEMA)?;
        // Release 0.1.0 forgot sessions without knowing these tables.
        for table in ["placements", "forks", "second_hand"] {
            let sql =
                format!("DELETE FROM {table} WHERE session NOT IN (SELECT row FROM sessions)");
            transaction.execute(&sql, [])?;
        }
        self.split_off_injected_text()?;
        transaction.execute("DELETE FROM counters WHERE name = 'mended'", [])?;
        transaction.pragma_update(None, "user_version", FORMAT)?;
        Ok(transaction.commit()?)
    }

    /// Release 0.1.0 stored much injected text as the user's. The counter `mended` is the row up to
    /// which 0.2.0 has put that right.
    fn split_off_injected_text(&self) -> Result<()> {
        let sql = "SELECT messages.row, messages.id, session, source FROM messages CROSS JOIN \
            sessions ON sessions.row = session WHERE role = 'user' AND kind = 'text' AND \
            messages.row > coalesce((SELECT value FROM counters WHERE name = 'mended'), 0)";
        let prompts: Vec<(i64, i64, SessionRow, String)> =
            self.rows(sql, [], |row| row.try_into())?;
        let mut last_row = self.counter("last_row")?;
        let mut changed = BTreeSet::new();
        for (row, id, session, source) in prompts {
            let Some(source) = harness::sources().find(|known| known.name == source) else {
                continue;
            };
            let sql = "SELECT text FROM messages WHERE row = ?";
            let text: String = self.column(sql, [row])?.pop().unwrap_or_default();
            let Some(split) = source.injected.split(&text) else { continue };
            // The index learns of a changed message by its new row.
            last_row += 1;
            if split.typed.is_empty() {
                let sql = "UPDATE messages SET row = ?, role = 'system' WHERE row = ?";
                self.execute(sql, (last_row, row))?;
            } else {
                let sql = "UPDATE messages SET row = ?, text = ? WHERE row = ?";
                self.execute(sql, (last_row, &split.typed, row))?;
                last_row += 1;
                let sql = "INSERT OR IGNORE INTO messages SELECT ?, ?, session, thread, position, \
                    time, 'system', kind, turn, branch, agent, skill, model, tool, call, rewound, \
                    ? FROM messages WHERE id = ?";
                self.execute(sql, (last_row, MessageId(id).injected().0, &split.injected, id))?;
            }
            self.withdraw(row, session, &text)?;
            changed.insert(session);
        }
        for session in changed {
            self.summarize(session)?;
        }
        self.set_last_row(last_row)
    }

    /// A store of format 1 for a reader that cannot migrate it. One that has every table is read as
    /// it is, and any other is migrated in memory.
    pub(super) fn without_migration(self) -> Result<Self> {
        // Another process may finish the migration at any moment.
        let snapshot = self.db.unchecked_transaction()?;
        if self.db.table_exists(None::<&str>, "placements")? {
            snapshot.finish()?;
            return Ok(self);
        }
        let copy = self.copy_in_memory()?;
        copy.migrate()?;
        Ok(copy)
    }

    fn copy_in_memory(&self) -> Result<Self> {
        let mut copy = Self::connect(Path::new(":memory:"), self.directory.clone())?;
        copy.is_copy = true;
        copy.create_tables()?;
        copy.db.execute_batch("PRAGMA temp_store = MEMORY; BEGIN")?;
        // Bookmarks and forgotten ids matter only to a writer.
        for table in ["sessions", "messages", "assessments", "withdrawn", "counters"] {
            let mut select = self.db.prepare(&format!("SELECT * FROM {table}"))?;
            let columns = select.column_count();
            let places = vec!["?"; columns].join(", ");
            let insert = format!("INSERT OR REPLACE INTO {table} VALUES ({places})");
            let mut rows = select.query([])?;
            while let Some(row) = rows.next()? {
                let fields: rusqlite::Result<Vec<Value>> =
                    (0..columns).map(|column| row.get(column)).collect();
                copy.execute(&insert, params_from_iter(fields?))?;
            }
        }
        copy.db.execute_batch("COMMIT")?;
        Ok(copy)
    }
}
