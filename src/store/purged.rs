//! Tombstones: the claims that were purged, and the fingerprints of their secrets.

use std::collections::BTreeSet;

use super::layout::{self, Item};
use crate::error::Result;
use crate::git::{Git, Oid, StateFile};
use crate::model::{Claim, ClaimId, Event, Key, KeyId, Standing};
use crate::secrets::guess::without_full_stop;
use crate::secrets::{Fingerprint, Fingerprints};

const DIRECTORY: &str = "purged";
const SECRETS_DIRECTORY: &str = "purged-secrets";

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
        for (item, blob) in layout::items(git, tree, self.key)? {
            let has_text = match item {
                Item::Claim(claim) => claim == self.claim,
                Item::Event(_) => false,
                // A cue or a comment may have left without its claim.
                Item::Redacted(..) => Event::from_blob(&git.blob(blob)?)
                    .is_ok_and(|copy| copy.claim == Some(self.claim) && !copy.texts().is_empty()),
            };
            if has_text {
                return Ok(true);
            }
        }
        Ok(false)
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

pub fn fingerprint_path(fingerprint: &Fingerprint) -> Vec<u8> {
    format!("{SECRETS_DIRECTORY}/{fingerprint}").into_bytes()
}

/// What a writer must not store again.
#[derive(Default)]
pub struct Banned {
    claims: BTreeSet<ClaimId>,
    pub secrets: Fingerprints,
}

impl Banned {
    /// By main's tree and this clone's own record, which also has the secrets of personal notes.
    pub fn read(git: &Git, main: Oid) -> Result<Self> {
        let tombstones = tombstones(git, main)?;
        let mut secrets = Fingerprints::read(&git.state_path(StateFile::PurgedSecrets))?;
        if tombstones.is_empty() {
            return Ok(Self { secrets, ..Self::default() });
        }
        if let Some(directory) = git.entry_at(main, SECRETS_DIRECTORY.as_bytes())?
            && directory.mode.is_tree()
        {
            for (name, _) in git.tree(directory.id)?.entries() {
                if let Some(shared) = Fingerprint::parse(&String::from_utf8_lossy(name)) {
                    secrets.insert(shared);
                }
            }
        }
        Ok(Self { claims: tombstones.iter().map(|tombstone| tombstone.claim).collect(), secrets })
    }

    pub fn covers(&self, claim: &Claim) -> bool {
        if self.claims.is_empty() && self.secrets.is_empty() {
            return false;
        }
        let Claim { subject, predicate, object } = claim;
        [subject, predicate, object].iter().any(|text| self.secrets.are_in(text))
            || self.has_tombstone(claim)
    }

    /// Whether the note's text or its cue holds a purged secret.
    pub fn is_in_note(&self, key: &Key, note: &Standing) -> bool {
        self.covers(&note.claim) || key.cue(note).is_some_and(|cue| self.secrets.are_in(cue))
    }

    /// The claim's own, or that of one which ends otherwise. Trying the endings here needs no
    /// further hash in the tombstone.
    fn has_tombstone(&self, claim: &Claim) -> bool {
        let spellings = |text: &str| {
            let bare = without_full_stop(text);
            BTreeSet::from([
                text.to_owned(),
                bare.to_owned(),
                format!("{bare}."),
                format!("{bare}!"),
            ])
        };
        let objects = spellings(&claim.object);
        spellings(&claim.subject).iter().any(|subject| {
            let mut ids =
                objects.iter().map(|object| ClaimId::of(subject, &claim.predicate, object));
            ids.any(|id| self.claims.contains(&id))
        })
    }
}

pub fn holds_any(git: &Git, tree: Oid, tombstones: &BTreeSet<Tombstone>) -> Result<bool> {
    for tombstone in tombstones {
        if tombstone.has_text_in(git, tree)? {
            return Ok(true);
        }
    }
    Ok(false)
}
