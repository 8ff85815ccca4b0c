//! A harness's SQLite database, read without disturbing the harness.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags, Params, Result};

use super::records::decompressed;
use super::{Json, Reading};

/// The byte of the header that tells the journal mode, and its value in write-ahead mode.
const WRITE_VERSION: usize = 18;
const WRITE_AHEAD: u8 = 2;

pub struct Database<'a> {
    connection: Connection,
    only: Option<&'a str>,
}

pub fn log_of(path: &Path) -> PathBuf {
    let mut log = path.as_os_str().to_owned();
    log.push("-wal");
    log.into()
}

/// The path as SQLite takes it with parameters.
pub fn uri_of(path: &Path) -> String {
    let mut uri = "file:".to_owned();
    for byte in path.as_os_str().as_encoded_bytes() {
        uri.push_str(&format!("%{byte:02x}"));
    }
    uri
}

impl<'a> Database<'a> {
    pub fn open(path: &Path, only: Option<&'a str>) -> Result<Self> {
        let mut header = [0; WRITE_VERSION + 1];
        let has_header = File::open(path).and_then(|mut file| file.read_exact(&mut header)).is_ok();
        // Nobody has it open. Even a reader would make a log beside it, and could not in a
        // read-only folder.
        let is_at_rest =
            has_header && header[WRITE_VERSION] == WRITE_AHEAD && !log_of(path).exists();
        let connection = Connection::open_with_flags(
            format!("{}?immutable={}", uri_of(path), u8::from(is_at_rest)),
            OpenFlags::SQLITE_OPEN_READ_ONLY
                | OpenFlags::SQLITE_OPEN_URI
                | OpenFlags::SQLITE_OPEN_NO_MUTEX,
        )?;
        connection.busy_timeout(Duration::from_secs(2))?;
        Ok(Self { connection, only })
    }

    pub fn tables(&self) -> Result<Vec<String>> {
        let mut list = self
            .connection
            .prepare("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name")?;
        list.query_map([], |row| row.get(0))?.collect()
    }

    pub fn columns(&self, table: &str) -> Result<Vec<String>> {
        self.connection
            .prepare("SELECT name FROM pragma_table_info(?)")?
            .query_map([table], |row| row.get(0))?
            .collect()
    }

    pub fn has(&self, table: &str) -> Result<bool> {
        Ok(!self.columns(table)?.is_empty())
    }

    /// More columns for a query: the sum of each of these that the table has.
    pub fn totals(&self, table: &str, names: &[&str]) -> Result<String> {
        let columns = self.columns(table)?;
        let present = names.iter().filter(|name| columns.iter().any(|column| column == *name));
        Ok(present.map(|name| format!(", total({name})")).collect())
    }

    /// Visits each row as an object, so that a column which this version of the harness lacks reads
    /// as null.
    pub fn each_row(
        &self,
        sql: &str,
        parameters: impl Params,
        mut visit: impl FnMut(&Json),
    ) -> Result<()> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let names: Vec<String> = statement.column_names().map(str::to_owned).collect();
        let mut rows = statement.query(parameters)?;
        while let Some(row) = rows.next()? {
            let mut fields = Vec::with_capacity(names.len());
            for (column, name) in names.iter().enumerate() {
                fields.push((Cow::Owned(name.clone()), json_of(row.get_ref(column)?)));
            }
            visit(&Json::Object(fields));
        }
        Ok(())
    }

    /// Calls `read` for each session that has changed. The query gives a session's id as `id`, and
    /// in its other columns anything that changes when the session does.
    pub fn each_changed_session(
        &self,
        sql: &str,
        reading: &mut Reading,
        mut read: impl FnMut(&str, &mut Reading) -> Result<()>,
    ) -> Result<()> {
        let mut sessions = Vec::new();
        self.each_row(sql, [], |row| {
            let id = row["id"].plain().into_owned();
            let state = format!("{:x}", crc32fast::hash(row.plain().as_bytes()));
            sessions.push((id, state));
        })?;
        // Two generations of tables can hold the same session.
        let table = crc32fast::hash(sql.as_bytes());
        for (id, state) in sessions {
            if self.only.is_some_and(|only| only != id) {
                continue;
            }
            let note = format!("{table:x} {id}");
            if !id.is_empty() && reading.notes.get(&note) != Some(&state) {
                reading.start_session(&id);
                // A session is read as it stood at one moment, by however many queries.
                let snapshot = self.connection.unchecked_transaction()?;
                read(&id, reading)?;
                snapshot.finish()?;
                reading.notes.insert(note, state);
            }
        }
        Ok(())
    }

    /// Like [`Self::each_row`], for rows that are records of a transcript.
    pub fn each_record(
        &self,
        sql: &str,
        parameters: impl Params,
        reading: &mut Reading,
        mut visit: impl FnMut(&Json, &mut Reading),
    ) -> Result<()> {
        self.each_row(sql, parameters, |row| {
            reading.start_record("");
            visit(row, reading);
            reading.commit_if_due();
        })
    }
}

fn json_of(column: ValueRef<'_>) -> Json<'_> {
    match column {
        ValueRef::Null => Json::Null,
        ValueRef::Integer(number) => Json::Integer(number.into()),
        ValueRef::Real(number) => Json::Number(number),
        ValueRef::Text(bytes) | ValueRef::Blob(bytes) => Json::Text(match decompressed(bytes) {
            Some(plain) => String::from_utf8_lossy(&plain).into_owned().into(),
            None => String::from_utf8_lossy(bytes),
        }),
    }
}
