//! Deletions of entries that the default branch's history does not show.

use std::cmp::Reverse;
use std::collections::HashSet;

use jiff::Timestamp;

use super::versions::Versions;
use crate::error::Result;
use crate::git::{Branches, Commit, Git, Oid};
use crate::loremd::{Document, FILE_NAME};
use crate::memory::{Memory, routed};
use crate::model::{Byline, Claim, ClaimId, Event, Key, Retracted, Standing, State, authority};
use crate::search::index::{Catalog, Tag};
use crate::store::{Transaction, View, tree};
use crate::support::dates;

/// How many new commits of the default branch are compared with a branch.
const MOST_COMMITS: usize = 100;
const MOST_BRANCHES: usize = 20;

/// The default branch, as it was last imported and as it is.
#[derive(Clone, Copy)]
pub struct Advance {
    pub since: Oid,
    pub tip: Oid,
}

/// The notes whose entries a reviewer deleted. A squash keeps no trace of them, so a branch that
/// had the entry must show that it was merged. `present` are the claims that the default branch's
/// file has.
pub fn find(
    memory: &Memory,
    transaction: &mut Transaction<'_>,
    advance: Advance,
    present: &HashSet<ClaimId>,
) -> Result<Vec<Claim>> {
    let git = &memory.git;
    let mut missing = missing_notes(memory, transaction, present)?;
    let Some(earliest) = missing.iter().map(|note| note.written).min() else {
        return Ok(Vec::new());
    };
    let branches = Branches::read(git)?;
    let mut ends = git.commits_left();
    ends.extend(branches.local_ends());
    let named = missing.iter().filter_map(|note| branches.tips(note.branch.as_ref()?).last());
    ends.extend(named);

    let merged_at = git.commit(advance.tip)?.committer.time;
    let mut latest = Vec::from_iter(ends.into_iter().filter_map(|end| git.commit(end).ok()));
    latest.retain(|last| (earliest..=merged_at).contains(&last.committer.time));
    latest.sort_by_key(|last| Reverse(last.committer.time));
    let mut versions = Versions::new(memory, FILE_NAME);
    let mut rejected = Vec::new();
    for last in latest.iter().take(MOST_BRANCHES) {
        let gone = left_behind(git, &mut versions, last, advance, &missing)?;
        let gone = missing.extract_if(.., |note| gone.contains(&note.claim.id()));
        rejected.extend(gone.map(|note| note.claim));
    }
    Ok(rejected)
}

/// A note that has had an entry, which the default branch lacks.
struct Missing {
    claim: Claim,
    branch: Option<String>,
    written: Timestamp,
}

/// Of the proposals, and of the notes that a person has written in this clone.
fn missing_notes(
    memory: &Memory,
    transaction: &mut Transaction<'_>,
    present: &HashSet<ClaimId>,
) -> Result<Vec<Missing>> {
    let catalog = Catalog::open(&transaction.view)?;
    let entered = &routed::entered(memory) - present;
    let mut keys = catalog.keys(Tag::Proposed)?;
    for claim in &entered {
        keys.append(&mut catalog.keys(Tag::Id(&claim.to_string()))?);
    }
    let mut missing = Vec::new();
    for id in keys {
        let key = transaction.key(id)?;
        for note in key.live().filter(|live| !present.contains(&live.id)) {
            let is_persons = note.state == State::Active && entered.contains(&note.id);
            if !key.is_proposal(note) && !is_persons {
                continue;
            }
            let times =
                key.basis(note).filter_map(|event| dates::instant(event.writer.time.as_ref()?));
            missing.push(Missing {
                claim: note.claim.as_ref().clone(),
                branch: key.basis(note).rev().find_map(|event| event.code.branch.clone()),
                written: times.min().unwrap_or_default(),
            });
        }
    }
    Ok(missing)
}

/// Those of the notes that the branch has had, if it was merged. One that was only stashed has not
/// been turned down.
fn left_behind(
    git: &Git,
    versions: &mut Versions<'_>,
    last: &Commit,
    advance: Advance,
    missing: &[Missing],
) -> Result<HashSet<ClaimId>> {
    let mut gone = HashSet::new();
    let Some(fork) = git.merge_base(last.id, advance.since) else { return Ok(gone) };
    if fork == last.id {
        return Ok(gone);
    }
    let arrived = &entries_at(versions, advance.tip)? - &entries_at(versions, advance.since)?;
    let mut before = entries_at(versions, fork)?;
    let commits = git.commits_touching(FILE_NAME, last.id, Some(advance.since), MOST_COMMITS)?;
    let mut had = HashSet::new();
    for commit in commits.into_iter().rev() {
        let entries = entries_at(versions, commit)?;
        had.extend(missing.iter().map(|note| note.claim.id()).filter(|id| entries.contains(id)));
        // A branch may stand on another, so an entry that arrives speaks for no later commit.
        if !(&entries - &before).is_disjoint(&arrived) {
            gone.clone_from(&had);
        }
        before = entries;
    }
    if gone != had && has_code_arrived(git, fork, last, advance)? {
        return Ok(had);
    }
    Ok(gone)
}

/// Whether the default branch has just gained every file that the branch changed.
fn has_code_arrived(
    git: &Git,
    fork: Oid,
    last: &Commit,
    Advance { since, tip }: Advance,
) -> Result<bool> {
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
