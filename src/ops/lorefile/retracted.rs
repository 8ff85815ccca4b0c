//! Entries that a branch adds for notes which were retracted elsewhere. Their merge would accept
//! nothing, though a reviewer would take it to.

use std::collections::HashSet;

use super::apply::{DELETED, name};
use super::lookup::{in_work_tree, stored};
use super::versions::Versions;
use crate::error::{Error, Result};
use crate::git::{Git, Oid, default_branch};
use crate::loremd::{Document, FILE_NAME};
use crate::memory::{Memory, Notice, Scope, Store};
use crate::model::{Claim, Key, Standing, State, authority};
use crate::step::Step;

/// Tells of those in the work tree.
pub fn notices(memory: &Memory) -> Vec<Notice> {
    match find(memory, &in_work_tree(memory)) {
        Ok(notes) => notes.iter().map(|note| Notice::RetractedInFile(name(note))).collect(),
        Err(error) => vec![Notice::Skipped(format!("{FILE_NAME} was not checked"), error)],
    }
}

pub(super) fn refuse(memory: &Memory, file: &Document) -> Result<()> {
    let Some(note) = find(memory, file)?.into_iter().next() else { return Ok(()) };
    let cause = format!("{FILE_NAME} adds {}, which has been retracted", name(&note));
    Err(Error::input(cause).with_steps(
        "take it out with {} on its branch, or have a person write the note again",
        [Step::Run("propose".into())],
    ))
}

/// The notes of such entries in `file`, a version of this checkout's.
pub(super) fn find(memory: &Memory, file: &Document) -> Result<Vec<Claim>> {
    let mut found = Vec::new();
    if memory.store != Store::Project || file.entries.is_empty() {
        return Ok(found);
    }
    let Some(fork) = fork_point(&memory.git)? else { return Ok(found) };
    let mut versions = Versions::new(memory, FILE_NAME);
    let Some(before) = versions.well_formed_at(fork)? else { return Ok(found) };
    let had: HashSet<_> = before.entries.iter().map(|entry| entry.id).collect();
    let view = memory.view(&Scope::default())?;
    let mut once_accepted = Vec::new();
    for entry in file.entries.iter().filter(|entry| !had.contains(&entry.id)) {
        let key = view.key(entry.claim.key())?;
        let Some(note) = stored(&key, &entry.claim, file.dialect) else { continue };
        if is_taken_back(&key, note) {
            let was_accepted = key.supports_of(note.id).iter().any(|id| key.event(id).activates());
            let list = if was_accepted { &mut once_accepted } else { &mut found };
            list.push(note.claim.as_ref().clone());
        }
    }
    // A note comes back with an entry that the default branch has lost. A shallow history hides
    // that loss.
    if !once_accepted.is_empty() && memory.git.shallow_commits().is_empty() {
        let lost = versions.history(fork, None)?.outcome(&before).deleted;
        once_accepted.retain(|note| lost.iter().all(|(claim, _)| claim != note));
        found.append(&mut once_accepted);
    }
    Ok(found)
}

/// What only the tool or the file has ended, a merge brings back.
fn is_taken_back(key: &Key, note: &Standing) -> bool {
    let by_agent = note.ended_by.filter(|id| key.event(id).is_by_agent());
    let ending = authority::removal_by_person(key, note).or(by_agent);
    note.state == State::Retracted
        && ending.is_some_and(|id| key.event(&id).reason() != Some(DELETED))
}

/// Where the branch left the default branch. A CI job has only the host's merge and its parents.
fn fork_point(git: &Git) -> Result<Option<Oid>> {
    let Some(head) = git.try_head()? else { return Ok(None) };
    let fork = match default_branch(git) {
        Some(default) if default.tip == head => Some(head),
        Some(default) => git.merge_base(head, default.tip),
        None => None,
    };
    if fork.is_some() {
        return Ok(fork);
    }
    Ok(git.parents(&git.commit(head)?)?.first().map(|parent| parent.id))
}
