//! Telling an entry that moved to another file from one that was deleted.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::disk;
use super::ownership::{INSTRUCTION_FILES, is_without_section};
use super::versions::Editor;
use crate::error::Result;
use crate::git::Oid;
use crate::loremd::{self, FILE_NAME};
use crate::memory::Memory;
use crate::model::{Claim, KeyId};

/// A version of the code: a commit, or else the work tree.
type Snapshot = Option<Oid>;

pub struct Moves<'a> {
    memory: &'a Memory,
    /// The file that the entries have left.
    path: &'a str,
    moved_in: HashMap<Snapshot, HashSet<KeyId>>,
}

impl<'a> Moves<'a> {
    pub fn new(memory: &'a Memory, path: &'a str) -> Self {
        Self { memory, path, moved_in: HashMap::new() }
    }

    /// Whether the change that took the entry out of the file left it in another.
    pub fn has_moved(&mut self, claim: &Claim, editor: &Editor) -> Result<bool> {
        let (before, after) = match editor {
            Editor::Committed(commit) => (commit.parents.first().copied(), Some(commit.id)),
            Editor::WorkTree => (self.memory.git.head(), None),
        };
        let files = Files { memory: self.memory, path: self.path };
        let moved = match self.moved_in.entry(after) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(files.moved(before, after)?),
        };
        Ok(moved.contains(&claim.key()))
    }
}

struct Files<'a> {
    memory: &'a Memory,
    path: &'a str,
}

impl Files<'_> {
    fn moved(&self, parent: Option<Oid>, after: Snapshot) -> Result<HashSet<KeyId>> {
        let mut moved = self.in_other_files(after)?;
        if self.is_given_up(after)? {
            moved.extend(self.in_other_files(None)?);
        } else if parent.is_some() && !moved.is_empty() {
            // Where two files are exported side by side, deleting from either is meant.
            moved = &moved - &self.in_other_files(parent)?;
        }
        Ok(moved)
    }

    /// Whether the file no longer holds memory: it has no entries, or none that an export wrote.
    fn is_given_up(&self, snapshot: Snapshot) -> Result<bool> {
        let bytes = self.read(snapshot, self.path)?;
        Ok(is_without_section(Path::new(self.path), &bytes)
            || loremd::parse_bytes(&bytes).is_ok_and(|document| document.entries.is_empty()))
    }

    fn in_other_files(&self, snapshot: Snapshot) -> Result<HashSet<KeyId>> {
        let mut keys = HashSet::new();
        for name in INSTRUCTION_FILES.into_iter().chain([FILE_NAME]) {
            if name != self.path
                && let Ok(document) = loremd::parse_bytes(&self.read(snapshot, name)?)
            {
                keys.extend(document.entries.iter().map(|entry| entry.claim.key()));
            }
        }
        Ok(keys)
    }

    /// A file that is not there is empty, and so is one of the work tree that cannot be read.
    fn read(&self, snapshot: Snapshot, name: &str) -> Result<Vec<u8>> {
        let git = &self.memory.git;
        let Some(commit) = snapshot else {
            let path = git.work_tree().map(|top| top.join(name)).filter(|path| path.is_file());
            return Ok(path
                .and_then(|path| disk::read_if_present(&path).ok()?)
                .unwrap_or_default());
        };
        // A shallow clone lacks the parent of its oldest commit.
        if git.known_commit(Some(&commit.to_string())).is_none() {
            return Ok(Vec::new());
        }
        match disk::blob_at(self.memory, commit, name)? {
            Some(blob) => git.code_blob(blob),
            None => Ok(Vec::new()),
        }
    }
}
