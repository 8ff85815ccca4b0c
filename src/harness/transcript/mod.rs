//! Reading one transcript from where the last run stopped, whatever holds it: lines, a document or
//! a database.

mod database;
mod injected;
mod json;
mod message;
mod mutations;
mod reading;
mod records;
mod source;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use serde::{Deserialize, Serialize};

pub use database::{Database, log_of, uri_of};
pub use injected::{Injected, inside};
pub use json::{Json, first_existing, milliseconds};
pub use message::*;
pub use reading::{Reading, Sink, checksum, learn, stem};
pub use records::each_value;
pub use source::*;

use self::records::Records;
use crate::error::Result;

/// Raise this when adapters learn to read the same files better: each is then read again.
const ADAPTERS: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Container {
    /// JSON Lines, compressed or not.
    Lines,
    /// One JSON value.
    Document,
    Database,
}

impl Container {
    pub fn of(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let (_, extension) = name.rsplit_once('.')?;
        match extension {
            "json" => Some(Self::Document),
            "db" | "sqlite" | "sqlite3" | "vscdb" => Some(Self::Database),
            "lock" | "tmp" => None,
            // Archives add to the name, as in `a.jsonl.reset.2026-01-01.zst`.
            _ if name.contains(".jsonl") => Some(Self::Lines),
            _ => None,
        }
    }
}

pub struct Transcript {
    pub path: PathBuf,
    pub container: Container,
    pub source: &'static TranscriptSource,
}

/// How far a transcript has been read, and what it had said by then.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Bookmark {
    /// The version of the adapters that read the file. A stored bookmark may have none.
    adapters: u32,
    /// Sizes and times of its files when it was read to its end.
    stamp: String,
    offset: u64,
    /// Of all the bytes before the offset, which tells a grown file from a rewritten one.
    checksum: u32,
    setting: MessageSetting,
    notes: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ReadOutcome {
    Unchanged,
    New,
    Grown,
    Rewritten,
    /// What was read before the failure is kept, and the next run tries the rest.
    Unreadable(String),
}

impl Transcript {
    /// Changes whenever there may be something new to read.
    pub fn stamp(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        let companions = match self.container {
            Container::Database => vec![database::log_of(&self.path)],
            Container::Document => {
                self.source.companions.map_or_else(Vec::new, |find| find(&self.path))
            }
            Container::Lines => Vec::new(),
        };
        // A file that has gone changes the stamp by its absence.
        for path in std::iter::once(&self.path).chain(&companions) {
            let Ok(file) = path.metadata() else { continue };
            let state =
                format!("{} {:?} {};", file.len(), file.modified().ok(), change_time(&file));
            hasher.update(state.as_bytes());
        }
        hasher.finalize().to_hex()[..16].to_owned()
    }

    /// With `only`, a database yields just that session. `progress` hears of each stretch of the
    /// file that is done.
    pub fn read(
        &self,
        sink: &mut dyn Sink,
        only: Option<&str>,
        progress: &mut dyn FnMut(u64),
    ) -> Result<ReadOutcome> {
        let stamp = self.stamp();
        let mut old = sink.bookmark(&self.path, self.source.name)?;
        let outcome = if old.is_some() { ReadOutcome::Rewritten } else { ReadOutcome::New };
        let is_outdated = old.as_ref().is_some_and(|old| old.adapters != ADAPTERS);
        if is_outdated {
            old = None;
        }
        if old.as_ref().is_some_and(|old| old.stamp == stamp) {
            return Ok(ReadOutcome::Unchanged);
        }
        sink.start_transcript(self.source.name, self.modified());
        let mut reading = Reading::new(&self.path, self.source.injected, sink);
        let mut mark = Bookmark { adapters: ADAPTERS, ..Bookmark::default() };
        let read = match self.container {
            Container::Database => {
                reading.notes = old.unwrap_or_default().notes;
                self.read_database(&mut reading, only).map_err(io::Error::other).map(|()| outcome)
            }
            Container::Document => {
                reading.document(&self.path, self.source.record).map(|()| outcome)
            }
            Container::Lines if self.source.is_log_of_changes => {
                self.read_log_of_changes(&mut reading).map(|()| outcome)
            }
            Container::Lines => self.resume(old, &mut reading).and_then(|(records, grown)| {
                self.read_lines(records, &mut reading, &mut mark, progress)?;
                Ok(grown.unwrap_or(outcome))
            }),
        };
        let is_partial = only.is_some() && self.container == Container::Database;
        if read.is_ok() && !is_partial {
            mark.stamp = stamp;
        }
        if is_outdated {
            reading.put_in_order();
        }
        reading.save(mark);
        reading.finish()?;
        Ok(read.unwrap_or_else(|cause| ReadOutcome::Unreadable(cause.to_string())))
    }

    /// In milliseconds since 1970.
    fn modified(&self) -> i64 {
        // Reading the file reports whatever keeps its time from us.
        let modified = self.path.metadata().and_then(|file| file.modified()).unwrap_or(UNIX_EPOCH);
        modified.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
    }

    fn read_log_of_changes(&self, reading: &mut Reading) -> io::Result<()> {
        let document = mutations::replay(&self.path, reading)?;
        (self.source.record)(&document, reading);
        Ok(())
    }

    fn read_database(&self, reading: &mut Reading, only: Option<&str>) -> rusqlite::Result<()> {
        let Some((_, read)) = self.source.database else { return Ok(()) };
        read(&Database::open(&self.path, only)?, reading)
    }

    /// The records after the bookmark, if the file still starts as it did; otherwise all of them.
    fn resume(
        &self,
        old: Option<Bookmark>,
        reading: &mut Reading,
    ) -> io::Result<(Records, Option<ReadOutcome>)> {
        if let Some(old) = old.filter(|old| old.offset > 0) {
            let mut records = Records::open(&self.path)?;
            if records.pass(old.offset)? == Some(old.checksum) {
                reading.at = old.setting;
                reading.notes = old.notes;
                reading.sink.resume();
                return Ok((records, Some(ReadOutcome::Grown)));
            }
        }
        Ok((Records::open(&self.path)?, None))
    }

    fn read_lines(
        &self,
        mut records: Records,
        reading: &mut Reading,
        mark: &mut Bookmark,
        progress: &mut dyn FnMut(u64),
    ) -> io::Result<()> {
        (mark.offset, mark.checksum) = records.position();
        while !reading.has_failed()
            && let Some(line) = records.next_line()?
        {
            if !line.is_ended && (line.is_too_long || !each_value(line.bytes, &mut |_| {})) {
                reading.skip("half-written last line, left for the next run");
                break;
            }
            let mut record = |record: &Json| {
                reading.start_record("");
                (self.source.record)(record, reading);
            };
            if line.is_too_long {
                reading.skip("record over 16 MiB");
            } else if !each_value(line.bytes, &mut record) {
                reading.skip("line that is not JSON");
            } else if line.is_shortened {
                reading.skip_long_string();
            }
            let before = mark.offset;
            (mark.offset, mark.checksum) = records.position();
            progress(mark.offset - before);
            if reading.sink.is_commit_due() {
                reading.save(mark.clone());
            }
        }
        Ok(())
    }
}

/// A copy that keeps size and time, as `cp -p` makes, still moves this.
fn change_time(file: &std::fs::Metadata) -> String {
    #[cfg(unix)]
    return {
        use std::os::unix::fs::MetadataExt;
        format!("{}.{}", file.ctime(), file.ctime_nsec())
    };
    #[cfg(not(unix))]
    format!("{:?}", file.created().ok())
}

/// Calls `visit` with the JSON value that the file holds, and says whether a string in it was cut.
pub fn with_document(path: &Path, mut visit: impl FnMut(&Json)) -> io::Result<bool> {
    let mut records = Records::open(path)?;
    match records.rest()? {
        Some(whole) if whole.is_too_long => {
            Err(io::Error::other("it is one JSON document of over 64 MiB"))
        }
        Some(whole) if each_value(whole.bytes, &mut visit) => Ok(whole.is_shortened),
        _ => Err(io::Error::other("it is not JSON, or is still being written")),
    }
}

/// Calls `visit` with up to this many records from the start of a file of JSON.
pub fn with_first_records(
    path: &Path,
    container: Container,
    most: usize,
    mut visit: impl FnMut(&Json),
) -> io::Result<()> {
    if container == Container::Document {
        with_document(path, visit)?;
        return Ok(());
    }
    let mut records = Records::open(path)?;
    for _ in 0..most {
        let Some(line) = records.next_line()? else { break };
        each_value(line.bytes, &mut visit);
    }
    Ok(())
}

/// Enough of a file that only says where a session ran.
pub const SIDE_FILE_BYTES: usize = 4096;

/// The start of a text file beside a transcript, which is read without it if need be.
pub fn head_of(path: &Path, bytes: usize) -> Option<String> {
    let mut head = Vec::new();
    File::open(path).ok()?.take(bytes as u64).read_to_end(&mut head).ok()?;
    Some(String::from_utf8_lossy(&head).into_owned())
}
