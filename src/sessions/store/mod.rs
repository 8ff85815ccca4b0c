//! The SQLite database that holds the text of every session. `docs/reference/format.md` describes it.

mod migration;
mod open;
mod summary;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;

use rusqlite::types::{FromSql, FromSqlResult, ValueRef};
use rusqlite::{Connection, ErrorCode, Params, Row};

pub(super) use self::open::open_lock;
pub(super) use self::summary::TITLE_LIMIT;
use super::{Kind, MessageId, Role};
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::support::{files, user_data};

const FORMAT: i64 = 2;
const DATABASE: &str = "sessions.db";
const SCHEMA: &str = include_str!("schema.sql");
const SELECT_MESSAGES: &str = "SELECT row, id, session, thread, position, time, role, kind, \
    branch, agent, skill, model, tool, call, rewound, text FROM messages WHERE";

pub struct Store {
    pub(super) directory: PathBuf,
    pub(super) db: Connection,
    /// Held by the one process that may change the store or its index.
    lock: Option<File>,
    /// It was migrated in memory, so the index on disk must not follow it.
    is_copy: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SessionRow(pub i64);

impl SessionRow {
    /// For `IN (…)`.
    pub(super) fn sql_list(rows: &[Self]) -> String {
        let numbers: Vec<String> = rows.iter().map(|row| row.0.to_string()).collect();
        numbers.join(",")
    }
}

impl FromSql for SessionRow {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        value.as_i64().map(Self)
    }
}

/// A message as the store has it. Empty text means unknown.
#[derive(Debug, Clone)]
pub struct Stored {
    pub row: i64,
    pub id: MessageId,
    pub session: SessionRow,
    pub thread: String,
    pub position: i64,
    pub time: i64,
    pub role: Role,
    pub kind: Kind,
    pub branch: String,
    pub agent: String,
    pub skill: String,
    pub model: String,
    pub tool: String,
    pub call: String,
    pub rewound: bool,
    pub text: String,
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        // A store without a location is the stand-in, whose failure is still worth telling.
        let path = location().unwrap_or_default().join(DATABASE);
        let (kind, hint) = match cause.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => {
                (ErrorKind::Io, "free some disk space and run the command again")
            }
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => (
                ErrorKind::Damaged,
                "restore it from a backup, or move it aside and run `git lore sessions index` to \
                    start a new one",
            ),
            _ => (ErrorKind::Io, "check the permissions and the free space of that path"),
        };
        Self::new(kind, format!("cannot use the session store {}: {cause}", path.display()))
            .with_hint(hint)
    }
}

pub(super) fn location() -> Result<PathBuf> {
    Ok(user_data::directory()?.join("sessions"))
}

impl Store {
    pub fn is_stand_in(&self) -> bool {
        self.directory.as_os_str().is_empty()
    }

    fn format(&self) -> Result<i64> {
        let format: i64 = self.db.query_row("PRAGMA user_version", [], |row| row.get(0))?;
        if format > FORMAT {
            let cause = format!(
                "the session store has format {format}, and this version reads up to {FORMAT}"
            );
            return Err(Error::new(ErrorKind::NewerFormat, cause)
                .with_hint("install a newer git lore; the store was left as it is"));
        }
        Ok(format)
    }

    pub(super) fn counter(&self, name: &str) -> Result<i64> {
        Ok(self
            .db
            .query_row("SELECT value FROM counters WHERE name = ?", [name], |row| row.get(0))?)
    }

    pub(super) fn set_last_row(&self, row: i64) -> Result<()> {
        self.execute("UPDATE counters SET value = ? WHERE name = 'last_row'", [row])
    }

    pub(super) fn execute(&self, sql: &str, parameters: impl Params) -> Result<()> {
        self.db.prepare_cached(sql)?.execute(parameters)?;
        Ok(())
    }

    /// The first column of each row.
    pub(super) fn column<T: FromSql>(&self, sql: &str, parameters: impl Params) -> Result<Vec<T>> {
        self.rows(sql, parameters, |row| row.get(0))
    }

    pub(super) fn rows<T>(
        &self,
        sql: &str,
        parameters: impl Params,
        read: impl FnMut(&Row<'_>) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.db.prepare_cached(sql)?;
        statement.query_map(parameters, read)?.map(|row| Ok(row?)).collect()
    }

    /// Visits the messages that the rest of a query, from after `WHERE`, selects.
    pub(super) fn each_message(
        &self,
        selection: &str,
        parameters: impl Params,
        mut visit: impl FnMut(Stored) -> Result<()>,
    ) -> Result<()> {
        let mut statement = self.db.prepare_cached(&format!("{SELECT_MESSAGES} {selection}"))?;
        for message in statement.query_map(parameters, stored)? {
            visit(message?)?;
        }
        Ok(())
    }

    pub(super) fn messages(&self, selection: &str, parameters: impl Params) -> Result<Vec<Stored>> {
        self.rows(&format!("{SELECT_MESSAGES} {selection}"), parameters, stored)
    }

    /// Visits a session's messages, one thread after the other.
    pub fn each_in_session(
        &self,
        session: SessionRow,
        visit: impl FnMut(Stored) -> Result<()>,
    ) -> Result<()> {
        self.each_message(
            "session = ? AND NOT rewound ORDER BY thread, position, row",
            [session.0],
            visit,
        )
    }

    /// The session's tool calls that may be calls of `git lore`.
    pub fn lore_calls(&self, session: SessionRow) -> Result<Vec<Stored>> {
        let selection = "session = ? AND kind = 'call' AND (tool LIKE '%memory%' OR instr(text, \
            'lore') OR instr(text, 'memory_')) ORDER BY thread, position";
        self.messages(selection, [session.0])
    }

    pub fn assessment(&self, session: SessionRow) -> Result<Option<String>> {
        Ok(self.column("SELECT json FROM assessments WHERE session = ?", [session.0])?.pop())
    }

    /// The sessions that have changed since they were assessed, by project.
    pub fn unassessed(&self) -> Result<BTreeMap<String, Vec<SessionRow>>> {
        let mut by_project: BTreeMap<String, Vec<SessionRow>> = BTreeMap::new();
        let sql = "SELECT project, row FROM sessions WHERE NOT assessed";
        for (project, row) in self.rows(sql, [], |row| row.try_into())? {
            by_project.entry(project).or_default().push(row);
        }
        Ok(by_project)
    }

    /// Marks the sessions as assessed, and keeps what was found for any of them.
    pub fn save_assessments(
        &self,
        sessions: &[SessionRow],
        found: &[(SessionRow, String)],
    ) -> Result<()> {
        let transaction = self.db.unchecked_transaction()?;
        for session in sessions {
            transaction.execute("UPDATE sessions SET assessed = 1 WHERE row = ?", [session.0])?;
        }
        for (session, json) in found {
            transaction
                .execute("INSERT OR REPLACE INTO assessments VALUES (?, ?)", (session.0, json))?;
        }
        Ok(transaction.commit()?)
    }

    /// Those of the sessions that had begun by then and had not ended, give or take the slack.
    pub fn running_at(
        &self,
        mut sessions: Vec<SessionRow>,
        time: i64,
        slack: i64,
    ) -> Result<Vec<SessionRow>> {
        let running = self.sessions_where(
            &format!("{time} BETWEEN started - {slack} AND ended + {slack}"),
            &[],
        )?;
        sessions.retain(|session| running.binary_search(session).is_ok());
        Ok(sessions)
    }

    /// Until this is done, deleted text is still in the file and its log.
    pub(super) fn erase_old_pages(&self) -> Result<()> {
        let is_blocked: bool =
            self.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))?;
        if is_blocked {
            return Err(Error::new(
                ErrorKind::Io,
                "the text is gone from the store, but a reader keeps its bytes on disk",
            )
            .with_hint("they are erased when the other program closes the store"));
        }
        Ok(())
    }

    pub(super) fn index_directory(&self) -> PathBuf {
        self.directory.join("index")
    }

    pub fn remove_index(&self) -> Result<()> {
        files::remove(&self.index_directory())
            .doing(|| format!("remove {}", self.index_directory().display()))
    }

    /// An index that stays is found unsound, or fails the next one to be made, which reports it.
    pub(super) fn discard_index(&self) {
        let _ = self.remove_index();
    }
}

fn stored(row: &Row<'_>) -> rusqlite::Result<Stored> {
    Ok(Stored {
        row: row.get(0)?,
        id: MessageId(row.get(1)?),
        session: row.get(2)?,
        thread: row.get(3)?,
        position: row.get(4)?,
        time: row.get(5)?,
        role: Role::named(row.get_ref(6)?.as_str()?),
        kind: Kind::named(row.get_ref(7)?.as_str()?),
        branch: row.get(8)?,
        agent: row.get(9)?,
        skill: row.get(10)?,
        model: row.get(11)?,
        tool: row.get(12)?,
        call: row.get(13)?,
        rewound: row.get(14)?,
        text: row.get(15)?,
    })
}
