//! How the claims differ between two points of memory.

use crate::error::Result;
use crate::git::Commit;
use crate::memory::compare::{Differing, compare};
use crate::memory::{Claims, Memory};
use crate::store::View;
use crate::store::refs::{self, MemoryRef};

/// Compares `A..B`. `A...B` shows what B would add to A. A lone revision shows what it did, if
/// main has it, and otherwise what it would bring to main.
pub fn diff(memory: &Memory, range: &str) -> Result<Claims<Differing>> {
    let resolve = |revision: &str| {
        let revision = if revision.is_empty() { "main" } else { revision };
        refs::resolve(&memory.git, revision, &memory.own_ref())
    };
    let view = |base: Option<Commit>, layer: Option<Commit>| {
        View::new(&memory.git, base, layer.into_iter().collect())
    };
    let main = MemoryRef::Main.tip(&memory.git)?;
    // An agent's name stands for what that agent sees.
    let side = |revision: &str| -> Result<View<'_>> {
        let commit = Some(resolve(revision)?);
        let is_agent = revision != "main" && refs::find_agent(&memory.git, revision)?.is_some();
        Ok(if is_agent { view(main.clone(), commit) } else { view(commit, None) })
    };
    let (old, new) = if let Some((from, to)) = range.split_once("...") {
        (view(Some(resolve(from)?), None), view(Some(resolve(from)?), Some(resolve(to)?)))
    } else if let Some((from, to)) = range.split_once("..") {
        (side(from)?, side(to)?)
    } else {
        let commit = resolve(range)?;
        let is_history = match &main {
            Some(main) => memory.git.is_ancestor(commit.id, main.id)?,
            None => false,
        };
        if is_history && refs::find_agent(&memory.git, range)?.is_none() {
            let parent = memory.git.parents(&commit)?.into_iter().next();
            (view(parent, None), view(Some(commit), None))
        } else {
            (view(main.clone(), None), view(main.clone(), Some(commit)))
        }
    };
    Ok(Claims { claims: compare(&old, &new, &memory.checker())? })
}
