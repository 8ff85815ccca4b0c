//! What a session's row says about its messages: their number, their times, and a title.

use super::{SessionRow, Store};
use crate::error::Result;
use crate::support::text::excerpt;

pub const TITLE_LIMIT: usize = 200;

impl Store {
    /// Counts the session's messages anew. If it has no title, its first prompt gives one.
    pub(in crate::sessions) fn summarize(&self, session: SessionRow) -> Result<()> {
        let sql = "UPDATE sessions SET assessed = 0, (messages, started, ended) = (SELECT \
            count(*), coalesce(min(time), 0), coalesce(max(time), 0) FROM messages WHERE \
            session = ?1 AND NOT rewound) WHERE row = ?1";
        self.execute(sql, [session.0])?;
        let sql = "SELECT text FROM messages WHERE session = (SELECT row FROM sessions WHERE \
            row = ? AND title = '') AND thread = '' AND role = 'user' AND NOT rewound \
            ORDER BY position LIMIT 1";
        if let Some(prompt) = self.column::<String>(sql, [session.0])?.pop() {
            let sql = "UPDATE sessions SET title = ? WHERE row = ?";
            self.execute(sql, (title_of(&prompt), session.0))?;
        }
        Ok(())
    }

    /// Notes that a row is gone, so that the index hears of it even if this process is killed. A
    /// title that came from the row goes too, and [`Self::summarize`] finds another.
    pub(in crate::sessions) fn withdraw(
        &self,
        row: i64,
        session: SessionRow,
        prompt: &str,
    ) -> Result<()> {
        self.execute("INSERT OR IGNORE INTO withdrawn VALUES (?)", [row])?;
        let sql = "UPDATE sessions SET title = '' WHERE row = ? AND title = ?";
        self.execute(sql, (session.0, title_of(prompt)))
    }
}

fn title_of(prompt: &str) -> String {
    // A prompt can be megabytes long, and only its start is wanted.
    let start = &prompt[..prompt.floor_char_boundary(8 * TITLE_LIMIT)];
    excerpt(start, TITLE_LIMIT)
}
