//! Bringing a checked commit onto a ref: by a fast-forward where that will do, and else by a merge.

use super::rulings::{self, Merge, MergeState, merge_message};
use crate::error::Result;
use crate::git::Commit;
use crate::memory::Memory;
use crate::memory::compare::compare;
use crate::store::View;
use crate::store::refs::MemoryRef;

pub fn fast_forward(
    memory: &Memory,
    refname: &MemoryRef,
    theirs: &Commit,
    listing: Listing,
    merge: &mut Merge,
) -> Result<bool> {
    let writer = (!memory.dry_run).then(|| memory.git.writer()).transpose()?;
    let ours = refname.tip(&memory.git)?;
    if let Some(ours) = &ours
        && !is_disposable(memory, ours)?
        && !memory.git.is_ancestor(ours.id, theirs.id)?
    {
        return Ok(false);
    }
    if let Some(writer) = writer {
        if !writer.swap_ref(
            &refname.ref_name(),
            ours.as_ref().map(|ours| ours.id),
            theirs.id,
            "lore: fast-forward",
        )? {
            return Ok(false);
        }
        merge.change.commit = Some(theirs.id.to_string());
    }
    if listing == Listing::ChangedClaims {
        let old =
            ours.or(MemoryRef::Main.tip(&memory.git)?.filter(|_| *refname != MemoryRef::Main));
        let (old, new) = (
            View::new(&memory.git, old, Vec::new()),
            View::new(&memory.git, Some(theirs.clone()), Vec::new()),
        );
        merge.change.claims.extend(
            compare(&old, &new, &memory.checker())?.into_iter().map(|differing| differing.claim),
        );
    }
    Ok(true)
}

/// Whether the commit only stands in for the team's memory: an empty start, or one with no author.
pub fn is_disposable(memory: &Memory, ours: &Commit) -> Result<bool> {
    Ok(ours.parents.is_empty()
        && (memory.git.tree(ours.tree)?.len() == 1 || ours.author.is_placeholder()))
}

pub fn merge_keeping_conflicts(
    memory: &Memory,
    refname: &MemoryRef,
    theirs: &Commit,
    label: &str,
    merge: &mut Merge,
) -> Result<()> {
    let (committed, (rulings, amends)) = memory.transact(refname, &[], |transaction| {
        let amends = is_outrun(memory, refname, theirs, merge)?;
        if amends {
            transaction.amend();
        }
        let mut rulings = Default::default();
        rulings::merge_into(memory, transaction, theirs, &mut rulings)?;
        let earlier = amends.then_some(&merge.rulings);
        let message =
            merge_message(&format!("Merge {label}"), earlier.into_iter().chain([&rulings]));
        Ok((message, (rulings, amends)))
    })?;
    if amends && committed.commit.is_some() {
        merge.change.commits.pop();
    }
    merge.change.add(committed, &memory.checker());
    merge.last_merge = merge.change.commit.clone();
    merge.rulings.decisions.extend(rulings.decisions);
    if !rulings.conflicts.is_empty() {
        merge.rulings.conflicts.extend(rulings.conflicts);
        if !memory.dry_run {
            MergeState::new(Vec::new(), &merge.rulings.conflicts).save(&memory.git)?;
        }
    }
    Ok(())
}

/// Whether the ref's tip is this command's own merge of an earlier state of `theirs`.
/// To keep one for each push that lost a race would add merges by the square of the clones.
fn is_outrun(memory: &Memory, refname: &MemoryRef, theirs: &Commit, merge: &Merge) -> Result<bool> {
    let own = refname.tip(&memory.git)?.filter(|tip| Some(tip.id.to_string()) == merge.last_merge);
    own.and_then(|own| own.parents.get(1).copied())
        .map_or(Ok(false), |merged| memory.git.is_ancestor(merged, theirs.id))
}

/// What a caller wants to know after a fast-forward.
/// Finding the claims takes time after a first fetch.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    ChangedClaims,
    Nothing,
}

/// Brings the commit onto the ref. Values that conflict are both kept, as contested.
pub fn take(
    memory: &Memory,
    refname: &MemoryRef,
    theirs: &Commit,
    label: &str,
    listing: Listing,
    merge: &mut Merge,
) -> Result<()> {
    if fast_forward(memory, refname, theirs, listing, merge)? {
        return Ok(());
    }
    merge_keeping_conflicts(memory, refname, theirs, label, merge)
}
