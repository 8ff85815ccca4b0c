//! Readers of other tools' memory, and the JSON Lines archive. Nothing here does I/O.

pub mod agent_lore;
pub mod archive;
pub mod auto_memory;
pub mod instructions;
pub mod lore_store;
mod markdown;
pub mod pages;

use crate::model::{Anchor, Kind, Scale};

/// What another store held, in the shape of a note.
#[derive(Debug, Clone, Default)]
pub struct Note {
    /// Its file, from the top of the store or the work tree.
    pub file: String,
    /// Its first and last line, where a file holds several notes.
    pub lines: Option<(usize, usize)>,
    pub title: String,
    pub category: String,
    pub body: String,
    pub status: Status,
    pub credit: Credit,
    pub scale: Option<Scale>,
    pub falsifier: Option<String>,
    pub evidence: Vec<Anchor>,
    /// Globs from the top of the work tree, without braces.
    pub scope: Vec<String>,
    pub cue: Option<String>,
    pub remarks: Vec<Remark>,
    /// It is a whole file of a folder of notes, and may be about the code that it names.
    pub is_page: bool,
}

#[derive(Debug, Clone, Default)]
pub enum Status {
    #[default]
    Current,
    /// Its own store did not vouch for it.
    Unproven,
    /// Retracted or superseded, with the store's word for it.
    Ended(Kind, String),
}

/// Who said something, when, and on what code.
#[derive(Debug, Clone, Default)]
pub struct Credit {
    pub author: Option<String>,
    pub agent: Option<String>,
    pub session: Option<String>,
    pub time: Option<String>,
    pub branch: Option<String>,
    pub commit: Option<String>,
}

/// A comment on a note, or a witness's verdict.
#[derive(Debug, Clone, Default)]
pub struct Remark {
    pub kind: Kind,
    pub text: String,
    pub credit: Credit,
    pub version: Option<String>,
}

/// A store's notes, and a word on everything that did not become one.
#[derive(Debug, Default)]
pub struct Reading {
    pub notes: Vec<Note>,
    pub notices: Vec<String>,
    /// The project's files that were read. A rule that one of them has lost ends.
    pub whole_files: Vec<String>,
}

/// Text files by their paths from the top of a store.
pub type Files = std::collections::BTreeMap<String, String>;

impl Note {
    pub fn place(&self) -> String {
        match self.lines {
            Some((first, _)) => format!("{}:{first}", self.file),
            None => self.file.clone(),
        }
    }
}

impl Remark {
    pub fn comment(text: String, credit: Credit) -> Self {
        Self { kind: Kind::Commented, text, credit, version: None }
    }
}
