//! Bringing a checked commit onto a ref: by a fast-forward where that will do, and else by a merge.

use super::reverts;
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
    let writer = if memory.dry_run { None } else { Some(memory.git.writer()?) };
    let ours = refname.tip(&memory.git)?;
    if let Some(ours) = &ours
        && !is_disposable(memory, ours)?
        && !memory.git.is_ancestor(ours.id, theirs.id)?
    {
        return Ok(false);
    }
    if let Some(writer) = writer {
        let expected = ours.as_ref().map(|ours| ours.id);
        if !writer.swap_ref(&refname.ref_name(), expected, theirs.id, "lore: fast-forward")? {
            return Ok(false);
        }
        merge.change.commit = Some(theirs.id.to_string());
    }
    if listing == Listing::ChangedClaims {
        let main = MemoryRef::Main.tip(&memory.git)?;
        // An agent's new ref is compared with main.
        let before = if *refname == MemoryRef::Main { ours } else { ours.or(main) };
        let old = View::new(&memory.git, before, Vec::new());
        let new = View::new(&memory.git, Some(theirs.clone()), Vec::new());
        let changed = compare(&old, &new, &memory.checker())?;
        merge.change.claims.extend(changed.into_iter().map(|differing| differing.claim));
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
        let title = format!("Merge {label}");
        let message = if amends {
            merge_message(&title, [&merge.rulings, &rulings])
        } else {
            merge_message(&title, [&rulings])
        };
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
    let Some(tip) = refname.tip(&memory.git)? else { return Ok(false) };
    if Some(tip.id.to_string()) != merge.last_merge {
        return Ok(false);
    }
    let Some(merged) = tip.parents.get(1) else { return Ok(false) };
    memory.git.is_ancestor(*merged, theirs.id)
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
    let ours = refname.tip(&memory.git)?;
    if !fast_forward(memory, refname, theirs, listing, merge)? {
        merge_keeping_conflicts(memory, refname, theirs, label, merge)?;
    }
    if *refname == MemoryRef::Main
        && !memory.dry_run
        && let Some(ours) = ours
    {
        reverts::follow(memory, &ours, theirs, &mut merge.change)?;
    }
    Ok(())
}
