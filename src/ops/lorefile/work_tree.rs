//! Changing some entries of the work tree's `.lore.md`, and proposing the new ones on main.

use std::path::PathBuf;
use std::rc::Rc;

use super::apply::name;
use super::disk::{self, read_if_present, replace_file, with_line_ends_of};
use super::entries::{Placed, Plan};
use super::rejections::drop_proposal;
use super::versions::Versions;
use crate::error::Result;
use crate::loremd::{self, Document, Editor, marker};
use crate::memory::Memory;
use crate::store::refs::MemoryRef;
use crate::store::{Committed, Message};
use crate::support::text::short_hash;

/// The work tree's `.lore.md`, as it was read.
pub struct LoreFile {
    path: PathBuf,
    bytes: Vec<u8>,
    text: String,
    pub document: Document,
}

impl LoreFile {
    /// A file that is missing or blank reads as a new one.
    pub fn read(memory: &Memory) -> Result<Self> {
        let path = disk::lore_file(memory)?;
        let bytes = read_if_present(&path)?.unwrap_or_default();
        let mut text = loremd::decode_file(&bytes).map_err(|error| error.at(loremd::FILE_NAME))?;
        if text.trim().is_empty() {
            text = loremd::render_new();
        }
        let document = loremd::parse(&text).map_err(|error| error.at(loremd::FILE_NAME))?;
        Ok(Self { path, bytes, text, document })
    }

    /// Memory goes first, so that no entry is ever without its proposal.
    pub fn change(&self, memory: &Memory, plan: &Plan<'_>) -> Result<Committed> {
        let committed = record_proposals(memory, plan)?;
        if plan.is_empty() || memory.dry_run {
            return Ok(committed);
        }
        let path = &self.path;
        let was_in_step = disk::remembered_base(memory, path).is_none_or(|base| base == self.bytes);
        let new = with_line_ends_of(&self.bytes, self.edited(plan));
        replace_file(path, &new)?;
        if was_in_step && self.is_committed_or_remembered(memory) {
            disk::remember_base(memory, path, new.as_bytes());
        }
        Ok(committed)
    }

    /// Whether the file had no hand edits, which must not vanish into a new base.
    fn is_committed_or_remembered(&self, memory: &Memory) -> bool {
        if disk::remembered_base(memory, &self.path).is_some() {
            return true;
        }
        let committed = match memory.git.head() {
            Some(head) => Versions::new(memory, loremd::FILE_NAME).at(head),
            None => Ok(Rc::default()),
        };
        // A committed version that cannot be read shows nothing, so the base is then left alone.
        committed.is_ok_and(|committed| loremd::history::distance(&committed, &self.document) == 0)
    }

    fn edited(&self, plan: &Plan<'_>) -> String {
        let mut editor = Editor::new(&self.text, &self.document);
        let mut replaced = Vec::new();
        for Placed { item, replaces, .. } in &plan.placed {
            let mut item = item.clone();
            let mut old = *replaces;
            if let Some(entry) = old {
                if replaced.contains(&entry.id) {
                    // Another has taken that entry's place, and its marker.
                    old = None;
                    item.marker = marker::from_hash(&item.claim.id().0);
                } else {
                    replaced.push(entry.id);
                }
            }
            let block = loremd::entry_block(&item, self.document.dialect);
            match old {
                Some(old) if old.section == item.section && old.claim.key() == item.claim.key() => {
                    editor.replace(old, block);
                }
                Some(old) => {
                    editor.remove_lines(&old.span);
                    editor.insert(item.section, &item.claim, block);
                }
                None => editor.insert(item.section, &item.claim, block),
            }
        }
        for entry in plan.removed.iter().filter(|entry| !replaced.contains(&entry.id)) {
            editor.remove_lines(&entry.span);
        }
        editor.finish()
    }
}

/// Puts the new entries on main, marked as one run, so that a merge of some shows which were dropped.
fn record_proposals(memory: &Memory, plan: &Plan<'_>) -> Result<Committed> {
    if plan.withdrawn.is_empty() && plan.placed.iter().all(|placed| placed.proposal.is_none()) {
        return Ok(Committed::default());
    }
    let ids: String = plan.placed.iter().map(|placed| placed.report.id.to_string()).collect();
    let run = short_hash(ids, 16);
    let (committed, ()) = memory.transact(&MemoryRef::Main, &[], |transaction| {
        let mut proposed = Vec::new();
        for Placed { item, proposal, .. } in &plan.placed {
            let Some(mut event) = proposal.clone() else { continue };
            event.body.proposal = Some(run.clone());
            event.body.marker = Some(item.marker.clone());
            transaction.record(&item.claim, event).map_err(|error| error.at(name(&item.claim)))?;
            proposed.push(&item.claim);
        }
        for claim in &plan.withdrawn {
            drop_proposal(transaction, claim, "its writer took it out of .lore.md")?;
        }
        if proposed.is_empty() {
            return Ok((Message::about("Withdraw", plan.withdrawn.iter()), ()));
        }
        Ok((Message::about("Propose", proposed.into_iter()), ()))
    })?;
    Ok(committed)
}
