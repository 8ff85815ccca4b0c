//! Describing the format of a folder of transcripts, for someone who is to write an adapter or a
//! `push` script.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::Serialize;
use walkdir::WalkDir;

use crate::error::Result;
use crate::harness::transcript::{Container, Database, Json, recognize, with_first_records};
use crate::secrets;
use crate::support::files::OnPath;
use crate::support::text::excerpt;

const FILES_PER_FORMAT: usize = 20;
const RECORDS_PER_FILE: usize = 500;
const MOST_FIELDS: usize = 200;
const MOST_VALUES: usize = 20;
const DEEPEST: usize = 6;
/// Only these fields' values are shown, so a description can be shared: it quotes no conversation.
const TELLING_FIELDS: [&str; 4] = ["type", "role", "kind", "subtype"];

#[derive(Debug, Serialize)]
pub struct Sample {
    pub formats: Vec<Format>,
}

/// The files with one ending.
#[derive(Debug, Default, Serialize)]
pub struct Format {
    pub extension: String,
    pub files: usize,
    pub bytes: u64,
    /// The adapters that recognise some of them.
    pub sources: BTreeSet<&'static str>,
    /// How many records were looked at.
    pub records: usize,
    pub fields: BTreeMap<String, Field>,
    /// Each table's columns.
    pub tables: BTreeMap<String, Vec<String>>,
    pub unreadable: usize,
}

#[derive(Debug, Default, Serialize)]
pub struct Field {
    pub count: usize,
    pub types: BTreeSet<&'static str>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub values: BTreeSet<String>,
}

pub fn sample(path: &Path) -> Result<Sample> {
    path.metadata().on("read", path)?;
    let mut formats: BTreeMap<String, Format> = BTreeMap::new();
    // A sample need not be complete, so it passes over what it cannot list.
    let entries = WalkDir::new(path).sort_by_file_name().into_iter().flatten();
    for entry in entries.filter(|entry| entry.path().is_file()) {
        let extension =
            entry.path().extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let format = formats
            .entry(extension.clone())
            .or_insert_with(|| Format { extension, ..Format::default() });
        format.files += 1;
        format.bytes += entry.metadata().map_or(0, |file| file.len());
        if format.files > FILES_PER_FORMAT {
            continue;
        }
        if format.describe(entry.path()).is_err() {
            format.unreadable += 1;
        }
    }
    Ok(Sample { formats: formats.into_values().collect() })
}

impl Format {
    fn describe(&mut self, path: &Path) -> std::io::Result<()> {
        let container = Container::of(path).unwrap_or(Container::Lines);
        if let Some(source) = recognize(path, container)? {
            self.sources.insert(source.name);
        }
        if container == Container::Database {
            return self.describe_tables(path).map_err(std::io::Error::other);
        }
        with_first_records(path, container, RECORDS_PER_FILE, |record| {
            if matches!(record, Json::Object(_) | Json::List(_)) {
                self.records += 1;
                self.describe_inside("", record, 0);
            }
        })
    }

    fn describe_tables(&mut self, path: &Path) -> rusqlite::Result<()> {
        let database = Database::open(path, None)?;
        for table in database.tables()? {
            let columns = database.columns(&table)?;
            self.tables.insert(table, columns);
        }
        Ok(())
    }

    fn describe_inside(&mut self, path: &str, value: &Json<'_>, depth: usize) {
        if depth >= DEEPEST {
            return;
        }
        for element in value.items() {
            self.describe_field(&format!("{path}[]"), "", element, depth);
        }
        for (name, content) in value.fields() {
            self.describe_field(&format!("{path}.{}", shown(name)), name, content, depth);
        }
    }

    fn describe_field(&mut self, path: &str, name: &str, value: &Json<'_>, depth: usize) {
        if self.fields.len() >= MOST_FIELDS && !self.fields.contains_key(path) {
            return;
        }
        let field = self.fields.entry(path.to_owned()).or_default();
        field.count += 1;
        field.types.insert(type_name(value));
        let is_telling = TELLING_FIELDS.contains(&name) && !value.text().is_empty();
        if is_telling && field.values.len() < MOST_VALUES {
            field.values.insert(shown(value.text()));
        }
        self.describe_inside(path, value, depth + 1);
    }
}

fn type_name(value: &Json<'_>) -> &'static str {
    match value {
        Json::Null => "null",
        Json::Bool(_) => "boolean",
        Json::Integer(_) | Json::Number(_) => "number",
        Json::Text(_) => "string",
        Json::List(_) => "list",
        Json::Object(_) => "object",
    }
}

fn shown(text: &str) -> String {
    let (redacted, _) = secrets::redact(text);
    excerpt(&redacted, 40)
}
