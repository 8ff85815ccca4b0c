//! The changes that this clone has left to `.lore.md`, so that nobody is asked to promote them.

use std::collections::HashSet;
use std::fs::OpenOptions;
use std::io::Write;

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use super::Memory;
use crate::error::Result;
use crate::git::StateFile;
use crate::model::{ClaimId, KeyId};
use crate::store::refs::MemoryRef;
use crate::support::files::{self, OnPath};

/// After this long, a pull request is taken to be given up.
const LONGEST_RIDE: SignedDuration = SignedDuration::from_hours(30 * 24);

/// A note that somebody has written, changed or withdrawn.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Routed {
    pub key: KeyId,
    pub claim: ClaimId,
    /// Who changed it, unless a person did.
    pub agent: Option<String>,
    /// `None` while it waits for a change in the work tree.
    pub in_file: Option<InFile>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct InFile {
    branch: Option<String>,
    second: i64,
}

impl InFile {
    pub fn now(memory: &Memory) -> Self {
        Self { branch: memory.git.current_branch(), second: memory.now.as_second() }
    }

    fn may_still_merge(&self, memory: &Memory) -> bool {
        let is_recent = |then: Timestamp| memory.now.duration_since(then) < LONGEST_RIDE;
        let exists = |name: &String| {
            matches!(memory.git.read_ref(&format!("refs/heads/{name}")), Ok(Some(_)))
        };
        Timestamp::from_second(self.second).is_ok_and(is_recent)
            && self.branch.as_ref().is_none_or(exists)
    }
}

impl Routed {
    pub fn refname(&self) -> MemoryRef {
        self.agent.clone().map_or(MemoryRef::Main, MemoryRef::Agent)
    }

    pub fn waits(&self) -> bool {
        self.in_file.is_none()
    }
}

/// A list that cannot be read loses no note, and `propose` still finds them by their branch.
fn stored(memory: &Memory) -> Vec<Routed> {
    let json = std::fs::read(memory.git.state_path(StateFile::RoutedNotes));
    json.ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
}

/// Those that wait, and those whose pull request may still be merged.
pub fn all(memory: &Memory) -> Vec<Routed> {
    let mut notes = stored(memory);
    notes.retain(|note| note.in_file.as_ref().is_none_or(|own| own.may_still_merge(memory)));
    notes
}

pub fn waiting(memory: &Memory) -> Vec<Routed> {
    stored(memory).into_iter().filter(Routed::waits).collect()
}

pub fn save(memory: &Memory, notes: &[Routed]) -> Result<()> {
    let path = memory.git.state_path(StateFile::RoutedNotes);
    if notes.is_empty() {
        return files::remove(&path).on("remove", &path);
    }
    // Ids and names always serialize.
    let json = serde_json::to_vec(notes).unwrap_or_default();
    memory.git.sharing().replace(&path, &json).on("write", &path)
}

/// Remembers that a person's notes got their entries. They are the team's at once, so only this
/// tells that one was taken out of the file before it was sent.
pub fn note_entered(memory: &Memory, claims: impl Iterator<Item = ClaimId>) -> Result<()> {
    let path = memory.git.state_path(StateFile::EnteredNotes);
    let lines: String = claims.map(|claim| format!("{claim}\n")).collect();
    let list = memory.git.sharing().open(&path, OpenOptions::new().append(true).create(true));
    list.and_then(|mut list| list.write_all(lines.as_bytes())).on("write", &path)
}

pub fn entered(memory: &Memory) -> HashSet<ClaimId> {
    let list = std::fs::read_to_string(memory.git.state_path(StateFile::EnteredNotes));
    list.unwrap_or_default().lines().filter_map(ClaimId::from_hex).collect()
}
