//! The adapter for a harness's transcripts: where it keeps them, and what their records mean.

use std::path::{Path, PathBuf};

use super::{Container, Database, Injected, Json, Reading, with_first_records};
use crate::support::user_data;

/// How many records are looked at to tell whose a file is.
const TELLING_RECORDS: usize = 50;

type FindPaths = fn(&Path) -> Vec<PathBuf>;
type ReadDatabase = fn(&Database, &mut Reading) -> rusqlite::Result<()>;

pub struct TranscriptSource {
    pub name: &'static str,
    /// Its files and folders for this home directory. A part of a path may hold one `*`.
    pub places: FindPaths,
    pub containers: &'static [Container],
    /// Whether no other harness writes such a record.
    pub is_own: fn(&Json) -> bool,
    pub record: fn(&Json, &mut Reading),
    pub injected: &'static Injected,
    /// Its lines are changes to one document, which is then the only record.
    pub is_log_of_changes: bool,
    /// The other files that a document's messages lie in.
    pub companions: Option<FindPaths>,
    /// Tables of which any shows a database to be its own, and how to read one.
    pub database: Option<(&'static [&'static str], ReadDatabase)>,
}

/// The harness that wrote the file, going by its content.
pub fn recognize(
    path: &Path,
    container: Container,
) -> std::io::Result<Option<&'static TranscriptSource>> {
    let candidates =
        || crate::harness::sources().filter(|source| source.containers.contains(&container));
    if container == Container::Database {
        let tables = Database::open(path, None)
            .and_then(|database| database.tables())
            .map_err(std::io::Error::other)?;
        let is_writer = |source: &&TranscriptSource| {
            let Some((own_tables, _)) = source.database else { return false };
            tables.iter().any(|table| own_tables.contains(&table.as_str()))
        };
        return Ok(candidates().find(is_writer));
    }
    let mut found = None;
    with_first_records(path, container, TELLING_RECORDS, |record| {
        if found.is_none() {
            found = candidates().find(|source| (source.is_own)(record));
        }
    })?;
    Ok(found)
}

/// The directory that the variable names, or else this one in the home directory.
pub fn root(variable: &str, home: &Path, usual: &str) -> PathBuf {
    user_data::named_by(variable).unwrap_or_else(|| home.join(usual))
}

/// Where editors keep their settings, on each system.
pub fn settings_folders(home: &Path) -> [PathBuf; 3] {
    [
        root("XDG_CONFIG_HOME", home, ".config"),
        home.join("Library/Application Support"),
        root("APPDATA", home, "AppData/Roaming"),
    ]
}

/// When the file was made, or else last changed, in microseconds since 1970.
pub fn birth(path: &Path) -> i64 {
    let time = path.metadata().and_then(|file| file.created().or_else(|_| file.modified()));
    let since = time.ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    since.map_or(1, |since| since.as_micros() as i64)
}

/// The entries of a directory, in order. One that cannot be read has none: most that are tried
/// do not exist.
pub fn entries(directory: &Path) -> Vec<PathBuf> {
    let Ok(listing) = directory.read_dir() else { return Vec::new() };
    let mut entries: Vec<_> = listing.flatten().map(|entry| entry.path()).collect();
    entries.sort();
    entries
}

/// The name of the directory so many steps above a file.
pub fn folder(path: &Path, steps: usize) -> &str {
    path.ancestors()
        .nth(steps)
        .and_then(Path::file_name)
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}
