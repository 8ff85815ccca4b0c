//! Memory that starts from `.lore.md`, and follows the default branch's version of it.

use crate::error::Result;
use crate::git::{Commit, NewCommit, Pack};
use crate::memory::exchange::rulings::Merge;
use crate::memory::{Memory, Notice};
use crate::ops::lorefile;
use crate::store::refs::{self, MemoryRef};

/// Imports the default branch's file. A file that cannot be read holds nothing else up.
pub fn import_reviewed_file(memory: &Memory, merge: &mut Merge) {
    match lorefile::import_default_branch(memory) {
        Ok(None) => {}
        Ok(Some(imported)) => {
            let changed = imported.change.claims.len();
            if changed > 0 {
                merge.change.notices.push(Notice::ImportedFromBranch(changed));
            }
            merge.change.absorb(imported.change);
            merge.rulings.decisions.extend(imported.rulings.decisions);
            merge.rulings.conflicts.extend(imported.rulings.conflicts);
        }
        Err(error) => merge.change.notices.push(Notice::Failed(error)),
    }
}

/// Gives an author to a start that was made while git knew no user, before anything builds on it
/// or it is pushed: servers refuse a placeholder anywhere in a history.
pub fn name_author(memory: &Memory) -> Result<()> {
    let is_nameless = |start: &Commit| start.parents.is_empty() && start.author.is_placeholder();
    let Some(start) = MemoryRef::Main.tip(&memory.git)?.filter(is_nameless) else { return Ok(()) };
    let (author, committer) = &memory.git.identity()?;
    let mut writer = memory.git.writer()?;
    let mut pack = Pack::new(&memory.git);
    let named =
        NewCommit { tree: start.tree, parents: &[], author, committer, message: &start.message };
    let named = writer.add_commit(&mut pack, &named)?;
    writer.store(pack)?;
    writer.swap_ref(refs::MAIN, Some(start.id), named, "lore: name the author")?;
    Ok(())
}

/// Whether the clone tracks `.lore.md`, and has no memory yet.
pub fn has_only_file(memory: &Memory) -> Result<bool> {
    Ok(memory.git.read_ref(refs::MAIN)?.is_none() && lorefile::is_tracked(memory))
}
