//! Bringing entries of other commits into a transaction.

use std::collections::BTreeSet;

use super::Transaction;
use crate::error::Result;
use crate::git::{Commit, Oid};
use crate::model::{EventId, KeyId, KeyLog};
use crate::store::layout::{self, Item};
use crate::store::tree;

impl Transaction<'_> {
    /// Brings entries that the writer sees on another ref onto this one.
    pub fn copy(&mut self, key: KeyId, items: impl IntoIterator<Item = Item>) -> Result<()> {
        self.stage(key)?;
        let trees: Vec<Oid> = self.view.trees_with(key)?.collect();
        for item in items {
            for tree in &trees {
                self.copy_from(*tree, key, item)?;
            }
        }
        Ok(())
    }

    /// Takes events of a commit that the writer does not see, with their claims: all, or none.
    pub fn take(&mut self, key: KeyId, from: &Commit, events: &[EventId]) -> Result<()> {
        let git = self.view.git;
        let theirs = layout::read(git, from.tree, key)?;
        let events: Vec<_> =
            events.iter().filter_map(|id| Some((*id, theirs.events.get(id)?))).collect();
        for (id, event) in &events {
            for item in event.claim.map(Item::Claim).into_iter().chain([Item::Event(*id)]) {
                self.copy_from(from.tree, key, item)?;
            }
        }
        let log = &mut self.stage(key)?.log;
        for (id, event) in events {
            if let Some(fullness) = theirs.redacted.get(&id) {
                log.add_redacted(id, event.clone(), *fullness);
            } else {
                log.add_event(id, event.clone());
            }
            if let Some(claim_id) = event.claim
                && let Some(claim) = theirs.claims.get(&claim_id)
            {
                log.claims.insert(claim_id, claim.clone());
            }
        }
        self.after_change(key);
        Ok(())
    }

    /// Adds the entry as the tree has it, unless this ref has it. An event may be there redacted.
    fn copy_from(&mut self, tree: Oid, key: KeyId, item: Item) -> Result<()> {
        let git = self.view.git;
        let forms = match item.event() {
            Some(id) => {
                layout::forms_of(git, tree, key, id)?.into_iter().map(|(form, _)| form).collect()
            }
            None => vec![item],
        };
        for form in forms {
            let path = layout::path(key, form);
            if git.entry_at(self.parent_tree(), &path)?.is_none()
                && let Some(leaf) = git.entry_at(tree, &path)?
            {
                self.edits.entry(path).or_insert(Some(leaf));
            }
        }
        Ok(())
    }

    /// Whether the commit is part of the history that the writer sees.
    pub fn has_merged(&self, theirs: &Commit) -> Result<bool> {
        for ours in self.view.commits() {
            // Comparing trees stops at the first news, so it is the cheaper way to learn "no".
            let has_all = tree::holds_all(self.view.git, ours.tree, theirs.tree)?;
            if has_all && self.view.git.is_ancestor(theirs.id, ours.id)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Takes every entry of another commit and makes it the second parent. Returns the keys that
    /// gained and were not empty, each as it was before.
    pub fn absorb(&mut self, theirs: &Commit) -> Result<Vec<(KeyId, KeyLog)>> {
        let edits = tree::union(self.view.git, self.parent_tree(), theirs.tree)?;
        let keys: BTreeSet<KeyId> =
            edits.keys().filter_map(|path| Some(layout::parse_path(path)?.0)).collect();
        let git = self.view.git;
        let mut shared = Vec::new();
        for key in keys {
            let log = &mut self.stage(key)?.log;
            if !log.events.is_empty() {
                shared.push((key, log.clone()));
            }
            layout::read_into(git, theirs.tree, key, log)?;
            self.after_change(key);
        }
        self.edits.extend(edits);
        self.merged = Some(theirs.id);
        self.fork_point = None;
        Ok(shared)
    }
}
