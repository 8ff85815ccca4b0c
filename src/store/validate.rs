//! Checking entries and commits against the format's rules.

use super::layout::{self, FORMAT_PATH, Item};
use super::tree::{self, Difference, Leaf};
use crate::error::Result;
use crate::git::{Commit, Git, Oid};
use crate::model::{Claim, ClaimId, Event, EventId, blob};
use crate::secrets;

/// Above any blob that the limits on fields allow, however it is escaped.
pub const BLOB_SIZE_LIMIT: u64 = 8 << 20;

pub const CREDENTIAL: &str = "holds what looks like a credential";

/// Whether text that looks like a credential counts as a problem.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Secrets {
    Refused,
    Tolerated,
}

/// What is wrong with one commit: with the entries that it adds, and with what it drops.
pub fn commit(git: &Git, commit: &Commit, secrets: Secrets) -> Result<Vec<String>> {
    let mut problems = Vec::new();
    let parents = git.parents(commit)?;
    for parent in &parents {
        problems.extend(dropped(git, parent.tree, commit.tree)?.iter().map(|path| format!("drops or alters {path}")));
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
        let problem = |(path, leaf): &(Vec<u8>, Leaf)| {
            Some(format!("{}: {}", path.escape_ascii(), entry(git, commit.tree, path, *leaf, secrets).err()?))
        };
        Ok(run.iter().filter_map(problem).collect::<Vec<_>>())
    };
    problems.extend(git.in_parallel(&added, check)?.concat());
    Ok(problems)
}

/// The paths of `old` whose content `new` does not keep.
fn dropped(git: &Git, old: Oid, new: Oid) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    tree::gained(git, new, old, &mut |Difference { path, leaf, other }| {
        let is_displaced = other.is_some()
            && git.entry_at(new, &tree::displaced_path(path, leaf))?.is_some_and(|entry| entry.id == leaf.id);
        // A later version raises the format number in place.
        if path != FORMAT_PATH && !is_displaced {
            paths.push(path.escape_ascii().to_string());
        }
        Ok(true)
    })?;
    Ok(paths)
}

fn entry(git: &Git, root: Oid, path: &[u8], leaf: Leaf, secrets: Secrets) -> Result<(), String> {
    if leaf.mode.is_commit() || leaf.mode.is_tree() {
        return Ok(());
    }
    let size = git.object_size(leaf.id).ok_or_else(|| format!("the blob {} is missing", leaf.id))?;
    if size > BLOB_SIZE_LIMIT {
        return Err(format!("the blob has {size} bytes, over the limit of {BLOB_SIZE_LIMIT}"));
    }
    let Some((key, item)) = layout::parse_path(path) else { return Ok(()) };
    let blob = git.blob(leaf.id).map_err(|error| error.to_string())?;
    match item {
        Item::Claim(id) => {
            let claim = Claim::from_blob(&blob)?;
            if Claim::new(&claim.subject, &claim.predicate, &claim.object).map_err(|error| error.to_string())? != claim
            {
                return Err("the claim's text is not in canonical form".into());
            }
            if (claim.key(), claim.id()) != (key, id) {
                return Err("the claim's text does not match its id".into());
            }
            check_secrets(secrets, Some(id), &blob)?;
        }
        Item::Event(id) => {
            if EventId::of(&blob) != id {
                return Err("the event's bytes do not match its id".into());
            }
            let event = Event::from_blob(&blob)?;
            check_secrets(secrets, event.claim, &blob)?;
            if let Some(claim) = event.claim
                && matches!(git.entry_at(root, &layout::path(key, Item::Claim(claim))), Ok(None))
            {
                return Err(format!("the event is about claim {}, which is missing", claim.short()));
            }
        }
    }
    Ok(())
}

fn check_secrets(policy: Secrets, claim: Option<ClaimId>, blob: &[u8]) -> Result<(), String> {
    if policy == Secrets::Tolerated {
        return Ok(());
    }
    match blob::find_in_texts(blob, &|text| secrets::find(text).map(|(kind, _)| kind))? {
        Some(kind) => Err(format!(
            "{} {CREDENTIAL} ({kind})",
            claim.map_or("it".into(), |claim| format!("claim {}", claim.short()))
        )),
        None => Ok(()),
    }
}
