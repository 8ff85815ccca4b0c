//! The JSON Lines archive: a header, commits with the entries that each adds, refs, and an end
//! mark.

use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorKind, Result};
use crate::step::Step;
use crate::support::text::escaped_json;

pub const VERSION: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Record {
    GitLoreArchive {
        version: u32,
    },
    Commit(Box<Commit>),
    /// Belongs to the commit above it.
    Entry(Entry),
    Ref {
        name: String,
        commit: String,
    },
    /// Counts the records above it, so that a file with lines missing is noticed.
    End {
        records: usize,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    pub parents: Vec<String>,
    pub author: Person,
    pub committer: Person,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Person {
    pub name: String,
    pub email: String,
    pub time: String,
    /// Seconds east of UTC.
    pub offset: i32,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub path: Bytes,
    pub mode: String,
    pub content: Bytes,
}

/// A string where the bytes are UTF-8, and else an array of numbers.
#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Bytes {
    Text(String),
    Raw(Vec<u8>),
}

impl From<Vec<u8>> for Bytes {
    fn from(bytes: Vec<u8>) -> Self {
        match String::from_utf8(bytes) {
            Ok(text) => Self::Text(text),
            Err(error) => Self::Raw(error.into_bytes()),
        }
    }
}

impl Bytes {
    pub fn as_slice(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Raw(bytes) => bytes,
        }
    }
}

pub fn render(records: &[Record]) -> String {
    let header = Record::GitLoreArchive { version: VERSION };
    let end = Record::End { records: records.len() + 1 };
    let mut text = String::new();
    for record in [&header].into_iter().chain(records).chain([&end]) {
        // Records hold only strings, numbers and lists, which always serialize.
        text += &escaped_json(&serde_json::to_string(record).unwrap_or_default());
        text.push('\n');
    }
    text
}

/// The records between the header and the end mark, each with its line.
pub fn parse(text: &str) -> Result<Vec<(usize, Record)>> {
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    match lines.next().and_then(|(_, line)| serde_json::from_str(line).ok()) {
        Some(Record::GitLoreArchive { version: VERSION }) => {}
        Some(Record::GitLoreArchive { version }) if version > VERSION => {
            let message = format!(
                "the archive has version {version}, and this git lore reads up to {VERSION}"
            );
            return Err(Error::new(ErrorKind::NewerFormat, message).with_hint("upgrade git lore"));
        }
        _ => {
            return Err(Error::input("this is not a git lore archive").with_steps(
                "{} makes one; a list of claims goes to {}",
                [Step::Run("export --format jsonl".into()), Step::Run("write --batch".into())],
            ));
        }
    }
    let mut records = Vec::new();
    for (number, line) in lines {
        let record = serde_json::from_str(line).map_err(|cause| {
            let cause =
                if cause.is_data() { "a field is missing or wrong" } else { "it is not JSON" };
            broken(format!("line {number}: {cause}"))
        })?;
        records.push((number, record));
    }
    match records.pop() {
        Some((_, Record::End { records: counted })) if counted == records.len() + 1 => Ok(records),
        Some((_, Record::End { .. })) => {
            Err(broken("lines were added to the archive or taken from it"))
        }
        _ => Err(broken("the archive is cut short")),
    }
}

pub fn broken(cause: impl Into<String>) -> Error {
    Error::input(cause).with_steps(
        "nothing was imported; make the file again with {}",
        [Step::Run("export --format jsonl".into())],
    )
}
