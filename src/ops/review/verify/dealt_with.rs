//! What a pull request has done to `.lore.md` about the notes that it makes stale.

use crate::error::Result;
use crate::git::Oid;
use crate::loremd::{self, Document, Entry, Section};
use crate::memory::Memory;
use crate::model::{Key, Standing};
use crate::ops::lorefile::{self, details};
use crate::store::View;

/// The file before and after a change. One that is missing or cannot be read has no entries.
pub struct FileChange {
    before: Document,
    after: Document,
}

impl FileChange {
    pub fn since(memory: &Memory, base: Option<Oid>) -> Self {
        let at_base = || {
            loremd::parse_bytes(
                &memory.git.code_blob(lorefile::file_at(memory, base?).ok()??).ok()?,
            )
            .ok()
        };
        Self { before: at_base().unwrap_or_default(), after: lorefile::in_work_tree(memory) }
    }

    /// The key with what the note's entry cites, if memory lacks that.
    pub fn completed(&self, key: &Key, standing: &Standing) -> Option<Key> {
        details::key_with_entry(key, entry_of(&self.after, key, standing)?, Some(standing))
    }

    /// A key for each entry that cites code and that memory has not got.
    pub fn only_in_file(&self, view: &View<'_>) -> Result<Vec<Key>> {
        let mut keys = Vec::new();
        for entry in &self.after.entries {
            let key = view.key(entry.claim.key())?;
            if lorefile::stored(&key, &entry.claim, self.after.dialect).is_none() {
                keys.extend(details::key_with_entry(&key, entry, None));
            }
        }
        Ok(keys)
    }

    /// Whether the merge will retract the note, replace it, or cite its lines again.
    pub fn deals_with(&self, key: &Key, standing: &Standing) -> bool {
        let before = entry_of(&self.before, key, standing);
        let Some(after) = entry_of(&self.after, key, standing) else {
            // An earlier merge may have taken it out, and no clone has told the remote's memory.
            let was_replaced = || {
                let mut others = self
                    .before
                    .entries
                    .iter()
                    .filter(|entry| entry.claim.key() == standing.claim.key());
                others.any(|entry| key.standing(entry.id).is_none())
            };
            return before.is_some() || key.accepting_merge(standing).is_some() || was_replaced();
        };
        if let Some(before) = before {
            return has_hashes(before) && !has_hashes(after);
        }
        let is_reworded = |old: &Entry| {
            old.marker.is_some()
                && old.marker == after.marker
                && old.claim.object != after.claim.object
        };
        self.before.entries.iter().any(is_reworded)
    }

    /// Whether the change proposes the note. An export of a stale one does not.
    pub fn adds(&self, key: &Key, standing: &Standing) -> bool {
        let is_proposed = |entry: &Entry| entry.section == Section::Current && has_hashes(entry);
        entry_of(&self.before, key, standing).is_none()
            && entry_of(&self.after, key, standing).is_some_and(is_proposed)
    }

    pub fn has_entry(&self, key: &Key, standing: &Standing) -> bool {
        entry_of(&self.after, key, standing).is_some()
    }
}

fn entry_of<'d>(file: &'d Document, key: &Key, standing: &Standing) -> Option<&'d Entry> {
    let claim = &standing.claim;
    file.entries.iter().find(|entry| {
        entry.claim.subject == claim.subject
            && entry.claim.predicate == claim.predicate
            && lorefile::stored(key, &entry.claim, file.dialect)
                .is_some_and(|own| own.id == standing.id)
    })
}

fn has_hashes(entry: &Entry) -> bool {
    entry.details.iter().flat_map(|details| &details.cites).any(|cite| cite.hashes.is_some())
}
