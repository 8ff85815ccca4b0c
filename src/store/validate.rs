//! Checking entries and commits against the format's rules.

use super::layout::{self, FORMAT_PATH, Item};
use super::tree::{self, Difference, Leaf};
use crate::error::Result;
use crate::git::{Commit, Git, Oid};
use crate::model::{Claim, ClaimId, Event, EventId};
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
    tree::gained(git, first, commit.tree, &mut |Difference { path, leaf, .. }| {
        for other in parents.iter().skip(1) {
            if git.entry_at(other.tree, path)?.is_some_and(|entry| entry.oid == leaf.id) {
                return Ok(true);
            }
        }
        if let Err(problem) = entry(git, commit.tree, path, leaf, secrets) {
            problems.push(format!("{}: {problem}", path.escape_ascii()));
        }
        Ok(true)
    })?;
    Ok(problems)
}

/// The paths of `old` whose content `new` does not keep.
fn dropped(git: &Git, old: Oid, new: Oid) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    tree::gained(git, new, old, &mut |Difference { path, leaf, other }| {
        let is_displaced = other.is_some()
            && git.entry_at(new, &tree::displaced_path(path, leaf))?.is_some_and(|entry| entry.oid == leaf.id);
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
    let fields = toml::from_str(&String::from_utf8_lossy(blob)).map_err(|error| error.message().to_owned())?;
    match credential_in(&toml::Value::Table(fields)) {
        Some(kind) => Err(format!(
            "{} {CREDENTIAL} ({kind})",
            claim.map_or("it".into(), |claim| format!("claim {}", claim.short()))
        )),
        None => Ok(()),
    }
}

/// Fields that this version does not know are passed on, so they are searched too.
fn credential_in(value: &toml::Value) -> Option<&'static str> {
    match value {
        toml::Value::String(text) => secrets::find(text).map(|(kind, _)| kind),
        toml::Value::Array(items) => items.iter().find_map(credential_in),
        toml::Value::Table(fields) => fields.values().find_map(credential_in),
        _ => None,
    }
}
