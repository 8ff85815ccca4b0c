//! One adapter for each harness: where it keeps its transcripts, and what their records mean.

mod claude_code;
mod codex;
mod cursor;
mod gemini;
mod hermes;
mod openclaw;
mod opencode;

use std::path::{Path, PathBuf};

use super::read::{Container, Database, Json, Reading, with_first_records};
use crate::error::{Error, Result};
use crate::support::text::excerpt;
use crate::support::user_data;

/// How many records are looked at to tell whose a file is.
const TELLING_RECORDS: usize = 50;

type ReadDatabase = fn(&Database<'_>, &mut Reading<'_, '_>) -> rusqlite::Result<()>;

pub struct Source {
    pub name: &'static str,
    /// Its files and folders for this home directory. A part of a path may hold one `*`.
    pub(super) places: fn(&Path) -> Vec<PathBuf>,
    pub(super) containers: &'static [Container],
    /// Whether no other harness writes such a record.
    pub(super) is_own: fn(&Json<'_>) -> bool,
    pub(super) record: fn(&Json<'_>, &mut Reading<'_, '_>),
    /// The other files that a document's messages lie in.
    pub(super) companions: fn(&Path) -> Vec<PathBuf>,
    /// Any of these shows a database to be its own.
    pub(super) tables: &'static [&'static str],
    pub(super) database: Option<ReadDatabase>,
}

pub static SOURCES: [&Source; 7] = [
    &claude_code::SOURCE,
    &codex::SOURCE,
    &gemini::SOURCE,
    &cursor::SOURCE,
    &opencode::SOURCE,
    &openclaw::SOURCE,
    &hermes::SOURCE,
];

pub fn named(name: &str) -> Result<&'static Source> {
    let plain = name.to_lowercase().replace([' ', '_'], "-");
    let is_meant = |source: &&Source| {
        [source.name, source.name.trim_end_matches("-code")]
            .contains(&plain.trim_end_matches("-cli"))
    };
    SOURCES.into_iter().find(is_meant).ok_or_else(|| {
        Error::input(format!("`{}` is not a source of sessions", excerpt(name, 40)))
            .with_hint(format!("use one of {}", SOURCES.map(|source| source.name).join(", ")))
    })
}

/// The harness that wrote the file, going by its content.
pub(super) fn recognize(
    path: &Path,
    container: Container,
) -> std::io::Result<Option<&'static Source>> {
    let candidates = || SOURCES.into_iter().filter(|source| source.containers.contains(&container));
    if container == Container::Database {
        let tables = Database::open(path, None)
            .and_then(|database| database.tables())
            .map_err(std::io::Error::other)?;
        return Ok(candidates()
            .find(|source| tables.iter().any(|table| source.tables.contains(&table.as_str()))));
    }
    let mut found = None;
    with_first_records(path, container, TELLING_RECORDS, |record| {
        found = found.or_else(|| candidates().find(|source| (source.is_own)(record)));
    })?;
    Ok(found)
}

fn no_companions(_: &Path) -> Vec<PathBuf> {
    Vec::new()
}

/// The directory that the variable names, or else this one in the home directory.
fn root(variable: &str, home: &Path, usual: &str) -> PathBuf {
    user_data::named_by(variable).unwrap_or_else(|| home.join(usual))
}

/// The entries of a directory, in order.
pub(super) fn entries(directory: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> =
        directory.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort();
    entries
}

/// The name of the directory so many steps above a file.
fn folder(path: &Path, steps: usize) -> &str {
    path.ancestors()
        .nth(steps)
        .and_then(Path::file_name)
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}
