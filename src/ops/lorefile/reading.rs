//! What people have done to a `.lore.md`, judged against the versions that they changed.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use super::disk;
use super::versions::{Editor, Versions};
use crate::error::Result;
use crate::git::{DefaultBranch, Git, Oid, default_branch};
use crate::loremd::history::{History, Outcome, descends_from, distance};
use crate::loremd::{self, Document};
use crate::memory::Memory;
use crate::model::ClaimId;
use crate::support::text::shell_word;

/// A file, and what was done to it.
pub struct Reading<'a> {
    pub name: String,
    /// `None` for the default branch's version.
    pub path: Option<&'a Path>,
    pub document: &'a Document,
    pub outcome: Outcome<'a, Editor>,
    /// The texts in the default branch's version.
    pub reviewed: HashSet<ClaimId>,
    /// Of the default branch.
    pub tip: Option<Oid>,
    /// Its commit that was last imported, if this is its version.
    pub since: Option<Oid>,
}

/// The file's history on this branch, then its uncommitted changes.
pub fn read_edits<'a>(
    memory: &Memory,
    path: &'a Path,
    document: &'a Document,
) -> Result<Reading<'a>> {
    let tracked = disk::tracked_path(memory, path).unwrap_or_default();
    let mut versions = Versions::new(memory, &tracked);
    let head = memory.git.try_head()?;
    // A file outside the work tree has no history.
    let head = if tracked.is_empty() { None } else { head };
    let mut history = History::new();
    let mut committed = Rc::<Document>::default();
    if let Some(head) = head {
        history = versions.history(head, None)?;
        committed = versions.well_formed_at(head)?.unwrap_or_default();
    }

    // The file may have been exported since the last commit, or put back since that export.
    let remembered = remembered_document(memory, path)?;
    let is_base = |remembered: &Document| {
        committed.entries.is_empty()
            || descends_from(document, remembered, &committed)
            || distance(remembered, document) <= distance(&committed, document)
            || !may_have_been_put_back(memory, path, &tracked)
    };
    let base = match &remembered {
        Some(remembered) if is_base(remembered) => remembered,
        _ => committed.as_ref(),
    };
    history.step(&[base], document, &Editor::WorkTree);
    let mut outcome = history.outcome(document);

    let mut reviewed = HashSet::new();
    let mut default_tip = None;
    if let Some(head) = head
        && let Some(default) = default_branch(&memory.git)
    {
        let tip = reviewed_tip(&memory.git, head, default)?;
        default_tip = Some(tip);
        let at_tip = versions.well_formed_at(tip)?;
        reviewed.extend(at_tip.iter().flat_map(|document| &document.entries).map(|entry| entry.id));
        // What an old branch shares with the default branch, the default branch may have changed
        // since.
        let is_shared = |editor: Option<&Editor>| match editor {
            // A commit that may be shared is left to the default branch's own import.
            Some(Editor::Committed(commit)) => {
                tip != head && memory.git.is_ancestor(commit.id, tip).unwrap_or(true)
            }
            Some(Editor::WorkTree) => false,
            None => tip != head && remembered.is_none(),
        };
        outcome.current.retain(|current| {
            reviewed.contains(&current.entry.id) || !is_shared(current.by.as_ref())
        });
        let is_gone_there = |claim: ClaimId| at_tip.is_some() && !reviewed.contains(&claim);
        outcome
            .deleted
            .retain(|(claim, editor)| is_gone_there(claim.id()) || !is_shared(Some(editor)));
    }
    Ok(Reading {
        name: memory.shown(path),
        path: Some(path),
        document,
        outcome,
        reviewed,
        tip: default_tip,
        since: None,
    })
}

/// The file as it was last exported or imported.
fn remembered_document(memory: &Memory, path: &Path) -> Result<Option<Document>> {
    let Some(bytes) = disk::noted_base(memory, path)? else { return Ok(None) };
    let document = loremd::parse_bytes(&bytes).map_err(|error| {
        let (note, _) = disk::base_note(memory, path);
        let note = shell_word(&memory.shown(&note));
        let copy = format!("the copy of {} from its last export or import", memory.shown(path));
        let hint =
            format!("run `rm {note}`, and edits are judged against the committed file instead");
        error.at(copy).with_hint(hint)
    })?;
    Ok(Some(document))
}

/// The default branch's tip, or `head` where that is the same branch and not behind.
fn reviewed_tip(git: &Git, head: Oid, default: DefaultBranch) -> Result<Oid> {
    if git.current_branch() == Some(default.name) && git.is_ancestor(default.tip, head)? {
        return Ok(head);
    }
    Ok(default.tip)
}

/// Deleting a freshly exported entry and `git checkout` can leave the same bytes, but only git's
/// index records the second. In doubt it may have been, which is the reading that retracts less.
fn may_have_been_put_back(memory: &Memory, path: &Path, tracked: &str) -> bool {
    let (note, _) = disk::base_note(memory, path);
    let Ok(noted) = note.metadata().and_then(|note| note.modified()) else { return true };
    memory.git.indexed_by(tracked).is_none_or(|indexed| indexed >= noted)
}
