//! Tombstones: the claims that were purged.

use std::collections::BTreeSet;

use super::layout::{self, Item};
use crate::error::Result;
use crate::git::{Git, Oid};
use crate::model::{ClaimId, KeyId};

pub const DIRECTORY: &str = "purged";

/// Says that a claim's text must never be stored or sent again. It holds only hashes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tombstone {
    pub key: KeyId,
    pub claim: ClaimId,
}

impl Tombstone {
    pub fn name(&self) -> String {
        format!("{}.{}", self.key, self.claim)
    }

    pub fn from_name(name: &[u8]) -> Option<Self> {
        let (key, claim) = std::str::from_utf8(name).ok()?.split_once('.')?;
        Some(Self { key: KeyId::from_hex(key)?, claim: ClaimId::from_hex(claim)? })
    }

    pub fn path(&self) -> Vec<u8> {
        format!("{DIRECTORY}/{}", self.name()).into_bytes()
    }

    pub fn blob(&self) -> Vec<u8> {
        format!("claim = \"{}\"\n", self.claim).into_bytes()
    }

    /// Trees only gain entries, so a history holds the text exactly if its tip does.
    pub fn has_text_in(&self, git: &Git, tree: Oid) -> Result<bool> {
        Ok(git.entry_at(tree, &layout::path(self.key, Item::Claim(self.claim)))?.is_some())
    }
}

pub fn tombstones(git: &Git, tree: Oid) -> Result<BTreeSet<Tombstone>> {
    let Some(directory) =
        git.entry_at(tree, DIRECTORY.as_bytes())?.filter(|entry| entry.mode.is_tree())
    else {
        return Ok(BTreeSet::new());
    };
    let directory = git.tree(directory.id)?;
    Ok(directory.entries().filter_map(|(name, _)| Tombstone::from_name(name)).collect())
}

pub fn holds_any(git: &Git, tree: Oid, tombstones: &BTreeSet<Tombstone>) -> Result<bool> {
    for tombstone in tombstones {
        if tombstone.has_text_in(git, tree)? {
            return Ok(true);
        }
    }
    Ok(false)
}
