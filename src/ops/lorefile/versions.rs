//! The versions of the file in the code's history.

use std::collections::HashMap;
use std::rc::Rc;

use super::disk;
use crate::error::{ErrorKind, Result};
use crate::git::{Commit, Oid};
use crate::loremd::history::History;
use crate::loremd::{self, Document};
use crate::memory::Memory;

/// How far back edits are looked for.
/// Older ones have been imported by someone, or no longer matter.
const MOST_COMMITS: usize = 100;
const MOST_BYTES: u64 = 4 << 20;
const LEAST_COMMITS: usize = 8;
/// How many are tried for a version that parses.
const MOST_ANCESTORS: usize = 8;

/// Who changed the file: the author of a commit, or whoever has it in their work tree.
#[derive(Clone)]
pub enum Editor {
    Committed(Rc<Commit>),
    WorkTree,
}

pub struct Versions<'a> {
    memory: &'a Memory,
    path: &'a str,
    parsed: HashMap<Option<Oid>, Result<Rc<Document>>>,
}

impl<'a> Versions<'a> {
    pub fn new(memory: &'a Memory, path: &'a str) -> Self {
        Self { memory, path, parsed: HashMap::new() }
    }

    /// The file in a commit. One that is not there has no entries.
    pub fn at(&mut self, commit: Oid) -> Result<Rc<Document>> {
        let git = &self.memory.git;
        let blob = disk::blob_at(self.memory, commit, self.path)?;
        let parse = || match blob {
            Some(blob) => loremd::parse_bytes(&git.code_blob(blob)?).map(Rc::new),
            None => Ok(Rc::new(Document::default())),
        };
        self.parsed.entry(blob).or_insert_with(parse).clone()
    }

    /// `None` for a version whose text does not parse, such as one with conflict markers.
    pub fn well_formed_at(&mut self, commit: Oid) -> Result<Option<Rc<Document>>> {
        match self.at(commit) {
            Ok(document) => Ok(Some(document)),
            Err(error) if error.kind() == ErrorKind::Input => Ok(None),
            Err(error) => Err(error.at(format_args!("{} in commit {commit}", self.path))),
        }
    }

    /// The changes up to `tip`, from after `since`.
    pub fn history(&mut self, tip: Oid, since: Option<Oid>) -> Result<History<Editor>> {
        let git = &self.memory.git;
        let size = disk::blob_at(self.memory, tip, self.path)?
            .and_then(|blob| git.object_size(blob))
            .unwrap_or(0);
        // In a partial clone each old version is a trip to the remote.
        let affordable =
            if git.is_partial_clone() { 0 } else { (MOST_BYTES / size.max(1)) as usize };
        let most = affordable.clamp(LEAST_COMMITS, MOST_COMMITS);
        let mut history = History::new();
        for id in git.commits_touching(self.path, tip, since, most)?.into_iter().rev() {
            let commit = git.commit(id)?;
            // A version with conflict markers is passed over: its repair is compared with what came
            // before it.
            let Some(after) = self.well_formed_at(id)? else { continue };
            let before = self.well_formed_before(&commit)?;
            let before: Vec<&Document> = before.iter().map(Rc::as_ref).collect();
            history.step(&before, &after, &Editor::Committed(Rc::new(commit)));
        }
        Ok(history)
    }

    /// The version in each parent, or in its own parents where that does not parse.
    fn well_formed_before(&mut self, commit: &Commit) -> Result<Vec<Rc<Document>>> {
        let git = &self.memory.git;
        let mut before = Vec::new();
        let mut pending = git.parents(commit)?;
        for _ in 0..MOST_ANCESTORS {
            let Some(parent) = pending.pop() else { break };
            match self.well_formed_at(parent.id)? {
                Some(document) => before.push(document),
                None => pending.extend(git.parents(&parent)?),
            }
        }
        Ok(before)
    }
}
