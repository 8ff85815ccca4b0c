//! Deletions of entries that the default branch's history does not show.

use std::collections::HashSet;

use super::versions::Versions;
use crate::error::Result;
use crate::git::{Branches, Git, Oid};
use crate::loremd::{Document, FILE_NAME};
use crate::memory::Memory;
use crate::model::{Byline, Claim, ClaimId, Event, Key, Retracted, Standing, authority};
use crate::search::index::{Catalog, Tag};
use crate::store::{Transaction, View, tree};
use crate::support::dates;

/// How many new commits of the default branch are compared with a branch.
const MOST_COMMITS: usize = 100;

/// The default branch, as it was last imported and as it is.
#[derive(Clone, Copy)]
pub struct Advance {
    pub since: Oid,
    pub tip: Oid,
}

/// The proposals whose entries a reviewer deleted. A squash keeps no trace of them, so their branch
/// must show that it was merged. `present` are the claims that the default branch's file has.
pub fn find(
    memory: &Memory,
    transaction: &mut Transaction<'_>,
    advance: Advance,
    present: &HashSet<ClaimId>,
) -> Result<Vec<Claim>> {
    let mut rejected = Vec::new();
    let keys = Catalog::open(&transaction.view)?.keys(Tag::Proposed)?;
    if keys.is_empty() {
        return Ok(rejected);
    }
    let branches = Branches::read(&memory.git)?;
    let mut versions = Versions::new(memory, FILE_NAME);
    for id in keys {
        let key = transaction.key(id)?;
        for proposal in
            key.live().filter(|live| key.is_proposal(live) && !present.contains(&live.id))
        {
            let branch = key.basis(proposal).rev().find_map(|event| event.code.branch.as_deref());
            // A remote's copy of the branch comes last, and is what the pull request had.
            let Some(&end) = branch.and_then(|branch| branches.tips(branch).last()) else {
                continue;
            };
            if was_merged(&memory.git, &mut versions, end, advance)?
                && had_entry(&memory.git, &mut versions, end, advance, proposal.id)?
            {
                rejected.push(proposal.claim.as_ref().clone());
            }
        }
    }
    Ok(rejected)
}

/// Whether the branch has ever had the entry. One that was only stashed has not been turned down.
fn had_entry(
    git: &Git,
    versions: &mut Versions<'_>,
    end: Oid,
    advance: Advance,
    claim: ClaimId,
) -> Result<bool> {
    for commit in git.commits_touching(FILE_NAME, end, Some(advance.since), MOST_COMMITS)? {
        if entries_at(versions, commit)?.contains(&claim) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether the default branch has just gained the branch's code, or one of its entries.
fn was_merged(
    git: &Git,
    versions: &mut Versions<'_>,
    end: Oid,
    Advance { since, tip }: Advance,
) -> Result<bool> {
    let Some(fork) = git.merge_base(end, since) else { return Ok(false) };
    let last = git.commit(end)?;
    if last.committer.time > git.commit(tip)?.committer.time {
        return Ok(false);
    }
    let added = &entries_at(versions, end)? - &entries_at(versions, fork)?;
    let arrived = &entries_at(versions, tip)? - &entries_at(versions, since)?;
    if !added.is_disjoint(&arrived) {
        return Ok(true);
    }
    let mut changed = Vec::new();
    tree::gained(git, git.commit(fork)?.tree, last.tree, &mut |difference| {
        changed.push((difference.path.to_vec(), difference.leaf.id));
        Ok(true)
    })?;
    // The merge may have joined other entries to the file, so code tells more.
    if changed.len() > 1 {
        changed.retain(|(path, _)| path != FILE_NAME.as_bytes());
    }
    let has_all = |commit: Oid| -> Result<bool> {
        let tree = git.commit(commit)?.tree;
        for (path, blob) in &changed {
            if git.entry_at(tree, path)?.is_none_or(|entry| entry.id != *blob) {
                return Ok(false);
            }
        }
        Ok(true)
    };
    if has_all(since)? {
        return Ok(false);
    }
    for commit in git.commits_beyond(tip, &[since])?.into_iter().take(MOST_COMMITS) {
        if has_all(commit)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn entries_at(versions: &mut Versions<'_>, commit: Oid) -> Result<HashSet<ClaimId>> {
    let document = versions.well_formed_at(commit)?.unwrap_or_default();
    Ok(document.entries.iter().map(|entry| entry.id).collect())
}

/// The notes that a merge once accepted and that the file no longer has. A shallow clone, or a long
/// history, does not show their deletion.
pub fn gone_unseen(memory: &Memory, tip: Oid, file: &Document) -> Result<Vec<Claim>> {
    let main = View::of_main(&memory.git)?;
    let now = memory.git.commit(tip)?.committer.time;
    let has_entry = |own: &Standing, key: &Key| {
        let marker = key.latest(own, |observed| observed.marker.as_ref());
        file.entries.iter().any(|entry| {
            entry.claim.key() == own.claim.key()
                || marker.is_some() && entry.marker.as_ref() == marker
        })
    };
    let mut gone = Vec::new();
    for id in Catalog::open(&main)?.keys_by_prefix(Tag::Marker(""))? {
        let key = main.key(id)?;
        for own in key.live().filter(|live| live.state.is_accepted()) {
            let merged = key
                .accepting_merge(own)
                .and_then(|event| dates::instant(event.writer.time.as_deref()?));
            if merged.is_some_and(|merged| merged < now) && !has_entry(own, &key) {
                gone.push(own.claim.as_ref().clone());
            }
        }
    }
    Ok(gone)
}

/// It is in no person's name, so a pull request that brings the entry after all still accepts it.
pub fn drop_proposal(transaction: &mut Transaction<'_>, claim: &Claim, reason: &str) -> Result<()> {
    let key = transaction.key(claim.key())?;
    let retraction = Retracted { reason: Some(reason.to_owned()), ..Retracted::default() };
    if let Some(proposal) =
        key.standing(claim.id()).filter(|own| own.state.is_live() && key.is_proposal(own))
        && let Some(event) =
            authority::retract(&key, proposal, Event::new(Byline::of_tool(), retraction))
    {
        transaction.record(claim, event)?;
    }
    Ok(())
}
