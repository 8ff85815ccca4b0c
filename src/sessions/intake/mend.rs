//! Release 0.1.0 stored much injected text as the user's. This needs no transcript to put it right.

use super::Intake;
use crate::error::Result;
use crate::harness;
use crate::sessions::{MessageId, SessionRow};

impl Intake<'_> {
    /// Looks at the rows that were stored since this version last wrote.
    pub(super) fn mend_prompts(&mut self) -> Result<()> {
        let sql = "SELECT messages.row, messages.id, session, source FROM messages CROSS JOIN \
            sessions ON sessions.row = session WHERE role = 'user' AND kind = 'text' AND \
            messages.row > coalesce((SELECT value FROM counters WHERE name = 'mended'), 0)";
        let prompts: Vec<(i64, i64, SessionRow, String)> =
            self.store.rows(sql, [], |row| row.try_into())?;
        for (row, id, session, source) in prompts {
            let Some(source) = harness::sources().find(|known| known.name == source) else {
                continue;
            };
            let sql = "SELECT text FROM messages WHERE row = ?";
            let text: String = self.store.column(sql, [row])?.pop().unwrap_or_default();
            let Some(split) = source.injected.split(&text) else { continue };
            let (role, own) =
                if split.typed.is_empty() { ("system", &text) } else { ("user", &split.typed) };
            self.last_row += 1;
            let sql = "UPDATE messages SET row = ?, role = ?, text = ? WHERE row = ?";
            self.store.execute(sql, (self.last_row, role, own, row))?;
            if !split.typed.is_empty() {
                self.last_row += 1;
                let sql = "INSERT OR IGNORE INTO messages SELECT ?, ?, session, thread, position, \
                    time, 'system', kind, turn, branch, agent, skill, model, tool, call, rewound, \
                    ? FROM messages WHERE id = ?";
                let injected = MessageId(id).injected().0;
                self.store.execute(sql, (self.last_row, injected, &split.injected, id))?;
            }
            self.withdraw(row, session, &text)?;
            self.totals.updated += 1;
        }
        Ok(())
    }
}
