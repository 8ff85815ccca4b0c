//! Looking up the entries of a tree.

pub use gix::objs::tree::{Entry as TreeEntry, EntryKind};
use gix::objs::tree::{EntryMode, name_order};

use super::Oid;

/// The entries, in git's order.
pub struct Tree(pub(super) Vec<TreeEntry>);

/// What a name in a tree stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Leaf {
    pub mode: EntryMode,
    pub id: Oid,
}

impl Leaf {
    pub fn file(id: Oid) -> Self {
        Self { mode: EntryKind::Blob.into(), id }
    }
}

impl Tree {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn entries(&self) -> impl Iterator<Item = (&[u8], Leaf)> {
        self.0.iter().map(name_and_leaf)
    }

    pub fn get(&self, name: &[u8]) -> Option<Leaf> {
        let (_, leaf) = self.starting_with(name).find(|(found, _)| *found == name)?;
        Some(leaf)
    }

    pub fn starting_with(&self, prefix: &[u8]) -> impl Iterator<Item = (&[u8], Leaf)> {
        let start = self.0.partition_point(|entry| {
            name_order(&entry.filename, entry.mode.is_tree(), prefix, false).is_lt()
        });
        self.0[start..].iter().map(name_and_leaf).take_while(|(name, _)| name.starts_with(prefix))
    }

    /// The entries that the other tree lacks or has with another id, each with what it has.
    pub fn beyond<'a>(
        &'a self,
        other: &'a Self,
    ) -> impl Iterator<Item = (&'a [u8], Leaf, Option<Leaf>)> {
        let mut theirs = other.0.iter().peekable();
        self.0.iter().filter_map(move |entry| {
            // Both are sorted, so nearly every entry meets its twin at once.
            if theirs.next_if_eq(&entry).is_some() {
                return None;
            }
            while theirs.next_if(|passed| *passed <= entry).is_some() {}
            let (name, leaf) = name_and_leaf(entry);
            let held = other.get(name);
            if held.is_some_and(|held| held.id == leaf.id) {
                return None;
            }
            Some((name, leaf, held))
        })
    }
}

fn name_and_leaf(entry: &TreeEntry) -> (&[u8], Leaf) {
    (&entry.filename, Leaf { mode: entry.mode, id: entry.oid })
}
