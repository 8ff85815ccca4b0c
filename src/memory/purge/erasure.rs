//! What a scrub has to erase.
//! The list is on disk before any ref moves, since afterwards nothing leads to it.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::git::{Git, Mode, Oid, StateFile, Writer};
use crate::memory::Notice;
use crate::store::purged::Tombstone;
use crate::support::files::{self, OnPath};

#[derive(Default)]
pub struct Erasure {
    pub tombstones: BTreeSet<Tombstone>,
    /// The oldest of the commits in `objects`.
    pub roots: BTreeSet<Oid>,
    pub objects: HashSet<Oid>,
}

#[derive(Serialize, Deserialize)]
struct StoredErasure {
    tombstones: Vec<String>,
    roots: Vec<String>,
    objects: Vec<String>,
}

impl Erasure {
    pub fn path(git: &Git) -> PathBuf {
        git.state_path(StateFile::Erasure)
    }

    pub fn load(git: &Git) -> Result<Self> {
        let path = Self::path(git);
        let Some(read) = files::read_if_present(&path).transpose() else {
            return Ok(Self::default());
        };
        let stored: StoredErasure = read
            .and_then(|json| Ok(serde_json::from_slice(&json)?))
            .on("read", &path)
            .map_err(|error| error.with_hint("delete that file, and run `git gc --prune=now`"))?;
        let id = |hex: &String| Oid::from_hex(hex.as_bytes()).ok();
        Ok(Self {
            tombstones: stored
                .tombstones
                .iter()
                .filter_map(|name| Tombstone::from_name(name.as_bytes()))
                .collect(),
            roots: stored.roots.iter().filter_map(id).collect(),
            objects: stored.objects.iter().filter_map(id).collect(),
        })
    }

    pub fn save(&self, git: &Git) -> Result<()> {
        let stored = StoredErasure {
            tombstones: self.tombstones.iter().map(Tombstone::name).collect(),
            roots: self.roots.iter().map(Oid::to_string).collect(),
            objects: self.objects.iter().map(Oid::to_string).collect(),
        };
        let path = Self::path(git);
        let save =
            || git.sharing().replace_synced(&path, &serde_json::to_vec(&stored)?, Mode::Plain);
        save().on("write", &path)
    }

    /// Erases the objects, unless something of the user's leads to them.
    /// Returns why they stay, if they do.
    pub fn finish(self, git: &Git, writer: &Writer<'_>) -> Result<Option<Notice>> {
        let roots: Vec<Oid> = self.roots.into_iter().filter(|root| git.has_object(*root)).collect();
        let holders = git.holders_of(&roots)?;
        if holders.is_empty() {
            writer.erase(&self.objects)?;
        }
        let path = Self::path(git);
        files::remove(&path).on("remove", &path)?;
        Ok(if holders.is_empty() { None } else { Some(Notice::HistoryHeld(holders)) })
    }
}
