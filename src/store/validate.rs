//! Checking entries and commits against the format's rules.

use std::cell::Cell;

use super::layout::{self, FORMAT_PATH, Item};
use super::tree::{self, Difference, Leaf};
use crate::error::{Error, Result};
use crate::git::{Commit, Git, Oid};
use crate::model::{Claim, ClaimId, Event, EventId, blob};
use crate::secrets::{self, Flagged, Verdict};

/// Above any blob that the limits on fields allow, however it is escaped.
pub const BLOB_SIZE_LIMIT: u64 = 8 << 20;

pub const CREDENTIAL: &str = "holds what looks like a credential";

/// Whether text that both 0.1.0's rules and today's call a credential counts as a problem.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Secrets {
    Refused,
    Tolerated,
}

/// Text on which today's rules and those of 0.1.0 differ. It is never a problem.
#[derive(Default)]
pub struct Doubts {
    pub only_current: Flagged,
    pub only_frozen: Flagged,
}

impl Doubts {
    pub fn extend(&mut self, more: Self) {
        self.only_current.extend(more.only_current);
        self.only_frozen.extend(more.only_frozen);
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> + use<> {
        self.only_current.purge_warning().into_iter().chain(self.only_frozen.old_clone_warning())
    }

    /// Notes the doubts about a blob's texts, and returns the kind of a credential that is beyond doubt.
    fn judge(
        &mut self,
        claim: Option<ClaimId>,
        blob: &[u8],
    ) -> Result<Option<&'static str>, String> {
        let (only_current, only_frozen) = (Cell::new(None), Cell::new(None));
        let certain = blob::find_in_texts(blob, &|text| {
            match Verdict::of(text) {
                Verdict::Clean => {}
                Verdict::OnlyCurrent(kind) => only_current.set(Some(kind)),
                Verdict::OnlyFrozen(kind) => only_frozen.set(Some(kind)),
                Verdict::Both(kind) => return Some(kind),
            }
            None
        })?;
        self.only_current.add(claim, only_current.get().or(certain));
        self.only_frozen.add(claim, only_frozen.get().or(certain));
        Ok(certain)
    }
}

/// The doubts about what one tree holds and another does not.
pub fn doubts(git: &Git, old: Oid, new: Oid) -> Result<Doubts> {
    let mut doubts = Doubts::default();
    tree::gained(git, old, new, &mut |Difference { path, leaf, .. }| {
        let Some((_, item)) = layout::parse_path(path).filter(|_| leaf.mode.is_blob()) else {
            return Ok(true);
        };
        let blob = git.blob(leaf.id)?;
        let claim = match item {
            Item::Claim(id) => {
                let claim = Claim::from_blob(&blob).map_err(Error::damaged)?;
                doubts.only_current.add(Some(id), secrets::across_fields(&claim));
                Some(id)
            }
            Item::Event(_) => Event::from_blob(&blob).map_err(Error::damaged)?.claim,
        };
        doubts.judge(claim, &blob).map(|_| true).map_err(Error::damaged)
    })?;
    Ok(doubts)
}

/// What is wrong with one commit: with the entries that it adds, and with what it drops.
pub fn commit(git: &Git, commit: &Commit, secrets: Secrets) -> Result<Vec<String>> {
    commit_with_doubts(git, commit, secrets, &mut Doubts::default())
}

pub fn commit_with_doubts(
    git: &Git,
    commit: &Commit,
    secrets: Secrets,
    doubts: &mut Doubts,
) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    let parents = git.parents(commit)?;
    for parent in &parents {
        problems.extend(
            dropped(git, parent.tree, commit.tree)?
                .iter()
                .map(|path| format!("drops or alters {path}")),
        );
    }
    let first = parents.first().map_or(git.empty_tree(), |parent| parent.tree);
    let mut added = Vec::new();
    tree::gained(git, first, commit.tree, &mut |Difference { path, leaf, .. }| {
        for other in parents.iter().skip(1) {
            if git.entry_at(other.tree, path)?.is_some_and(|entry| entry.id == leaf.id) {
                return Ok(true);
            }
        }
        added.push((path.to_vec(), leaf));
        Ok(true)
    })?;
    let check = |git: &Git, run: &[(Vec<u8>, Leaf)]| {
        let mut doubts = Doubts::default();
        let problem = |(path, leaf): &(Vec<u8>, Leaf)| {
            let problem = entry(git, commit.tree, path, *leaf, secrets, &mut doubts).err()?;
            Some(format!("{}: {problem}", path.escape_ascii()))
        };
        Ok((run.iter().filter_map(problem).collect::<Vec<_>>(), doubts))
    };
    for (found, more) in git.in_parallel(&added, check)? {
        problems.extend(found);
        doubts.extend(more);
    }
    Ok(problems)
}

/// The paths of `old` whose content `new` does not keep.
fn dropped(git: &Git, old: Oid, new: Oid) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    tree::gained(git, new, old, &mut |Difference { path, leaf, other }| {
        let is_displaced = other.is_some()
            && git
                .entry_at(new, &tree::displaced_path(path, leaf))?
                .is_some_and(|entry| entry.id == leaf.id);
        // A later version raises the format number in place.
        if path != FORMAT_PATH && !is_displaced {
            paths.push(path.escape_ascii().to_string());
        }
        Ok(true)
    })?;
    Ok(paths)
}

fn entry(
    git: &Git,
    root: Oid,
    path: &[u8],
    leaf: Leaf,
    policy: Secrets,
    doubts: &mut Doubts,
) -> Result<(), String> {
    if leaf.mode.is_commit() || leaf.mode.is_tree() {
        return Ok(());
    }
    let size =
        git.object_size(leaf.id).ok_or_else(|| format!("the blob {} is missing", leaf.id))?;
    if size > BLOB_SIZE_LIMIT {
        return Err(format!("the blob has {size} bytes, over the limit of {BLOB_SIZE_LIMIT}"));
    }
    let Some((key, item)) = layout::parse_path(path) else { return Ok(()) };
    let blob = git.blob(leaf.id).map_err(|error| error.to_string())?;
    match item {
        Item::Claim(id) => {
            let claim = Claim::from_blob(&blob)?;
            if Claim::new(&claim.subject, &claim.predicate, &claim.object)
                .map_err(|error| error.to_string())?
                != claim
            {
                return Err("the claim's text is not in canonical form".into());
            }
            if (claim.key(), claim.id()) != (key, id) {
                return Err("the claim's text does not match its id".into());
            }
            check_secrets(policy, Some(id), &blob, doubts)?;
            if policy == Secrets::Refused {
                doubts.only_current.add(Some(id), secrets::across_fields(&claim));
            }
        }
        Item::Event(id) => {
            if EventId::of(&blob) != id {
                return Err("the event's bytes do not match its id".into());
            }
            let event = Event::from_blob(&blob)?;
            check_secrets(policy, event.claim, &blob, doubts)?;
            if let Some(claim) = event.claim
                && git
                    .entry_at(root, &layout::path(key, Item::Claim(claim)))
                    .map_err(|error| error.to_string())?
                    .is_none()
            {
                return Err(format!(
                    "the event is about claim {}, which is missing",
                    claim.short()
                ));
            }
        }
    }
    Ok(())
}

fn check_secrets(
    policy: Secrets,
    claim: Option<ClaimId>,
    blob: &[u8],
    doubts: &mut Doubts,
) -> Result<(), String> {
    if policy == Secrets::Tolerated {
        return Ok(());
    }
    match doubts.judge(claim, blob)? {
        Some(kind) => Err(format!(
            "{} {CREDENTIAL} ({kind})",
            claim.map_or("it".into(), |claim| format!("claim {}", claim.short()))
        )),
        None => Ok(()),
    }
}
