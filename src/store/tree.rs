//! Comparing and editing trees. Both cost what differs, not what is stored.

use std::collections::{BTreeMap, BTreeSet};

pub use crate::git::Leaf;

use super::layout::{self, FORMAT_PATH, Item};
use crate::error::{Error, Result};
use crate::git::{Commit, EntryKind, Git, Oid, Pack, TreeEntry};
use crate::model::KeyId;

/// Far deeper than any memory tree, and shallow enough for the stack.
const DEPTH_LIMIT: usize = 64;

/// An entry of one tree that another lacks or holds differently.
pub struct Difference<'a> {
    pub path: &'a [u8],
    pub leaf: Leaf,
    /// What the other tree has at the path, where it has something.
    pub other: Option<Leaf>,
}

/// Visits what `new` holds and `old` does not, in path order, until `visit` returns false.
pub fn gained(
    git: &Git,
    old: Oid,
    new: Oid,
    visit: &mut dyn FnMut(Difference<'_>) -> Result<bool>,
) -> Result<bool> {
    walk(git, old, new, &mut Vec::new(), 0, visit)
}

fn walk(
    git: &Git,
    old: Oid,
    new: Oid,
    path: &mut Vec<u8>,
    depth: usize,
    visit: &mut dyn FnMut(Difference<'_>) -> Result<bool>,
) -> Result<bool> {
    if old == new {
        return Ok(true);
    }
    if depth > DEPTH_LIMIT {
        return Err(Error::damaged(format!(
            "the tree {new} lies more than {DEPTH_LIMIT} directories deep"
        )));
    }
    let old = git.tree(old)?;
    let new = git.tree(new)?;
    let start = path.len();
    for (name, leaf, other) in new.beyond(&old) {
        path.extend_from_slice(name);
        let go_on = if leaf.mode.is_tree() && other.is_none_or(|other| other.mode.is_tree()) {
            path.push(b'/');
            let old_child = other.map_or(git.empty_tree(), |other| other.id);
            walk(git, old_child, leaf.id, path, depth + 1, visit)?
        } else {
            visit(Difference { path, leaf, other })?
        };
        path.truncate(start);
        if !go_on {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The commit's entries that none of its parents has.
pub fn added(git: &Git, commit: &Commit, parents: &[Commit]) -> Result<Vec<(Vec<u8>, Leaf)>> {
    let first = parents.first().map_or(git.empty_tree(), |parent| parent.tree);
    let mut added = Vec::new();
    gained(git, first, commit.tree, &mut |Difference { path, leaf, .. }| {
        for other in parents.iter().skip(1) {
            if git.entry_at(other.tree, path)?.is_some_and(|entry| entry.id == leaf.id) {
                return Ok(true);
            }
        }
        added.push((path.to_vec(), leaf));
        Ok(true)
    })?;
    Ok(added)
}

/// Whether one memory tree has every entry of another, whatever their formats.
pub fn holds_all(git: &Git, holder: Oid, other: Oid) -> Result<bool> {
    gained(git, holder, other, &mut |difference| {
        Ok(difference.path == FORMAT_PATH && difference.other.is_some())
    })
}

/// The claims and events that `new` holds and `old` does not, in key order.
pub fn gained_items(git: &Git, old: Oid, new: Oid) -> Result<Vec<(KeyId, Item)>> {
    let mut items = Vec::new();
    gained(git, old, new, &mut |difference| {
        items.extend(layout::parse_path(difference.path));
        Ok(true)
    })?;
    Ok(items)
}

pub fn gained_keys(git: &Git, old: Oid, new: Oid) -> Result<BTreeSet<KeyId>> {
    let mut keys = BTreeSet::new();
    gained(git, old, new, &mut |difference| {
        keys.extend(layout::parse_path(difference.path).map(|(key, _)| key));
        Ok(true)
    })?;
    Ok(keys)
}

/// Paths with their new entries. `None` removes an entry.
pub type Edits = BTreeMap<Vec<u8>, Option<Leaf>>;

/// Writes the tree that results from the edits.
pub fn edit(git: &Git, pack: &mut Pack, base: Oid, edits: &Edits) -> Result<Oid> {
    if edits.is_empty() {
        return Ok(base);
    }
    let edits: Vec<(&[u8], Option<Leaf>)> =
        edits.iter().map(|(path, leaf)| (path.as_slice(), *leaf)).collect();
    edit_below(git, pack, base, &edits, 0)
}

fn edit_below(
    git: &Git,
    pack: &mut Pack,
    base: Oid,
    edits: &[(&[u8], Option<Leaf>)],
    offset: usize,
) -> Result<Oid> {
    let base = git.tree(base)?;
    let mut entries: BTreeMap<&[u8], Leaf> = base.entries().collect();
    let directory_of =
        |path: &[u8]| memchr::memchr(b'/', &path[offset..]).map(|length| offset + length);
    let same_directory = |one: &[u8], other: &[u8]| {
        directory_of(one).is_some_and(|end| other.starts_with(&one[..=end]))
    };

    for group in edits.chunk_by(|(one, _), (other, _)| same_directory(one, other)) {
        let (path, leaf) = group[0];
        let (name, leaf) = match directory_of(path) {
            None => (&path[offset..], leaf),
            Some(end) => {
                let name = &path[offset..end];
                let child = match entries.get(name) {
                    None => git.empty_tree(),
                    Some(child) if child.mode.is_tree() => child.id,
                    Some(_) => {
                        return Err(Error::damaged(format!(
                            "{} is not a directory",
                            path[..end].escape_ascii()
                        )));
                    }
                };
                let id = edit_below(git, pack, child, group, end + 1)?;
                if id.is_empty_tree() {
                    (name, None)
                } else {
                    (name, Some(Leaf { mode: EntryKind::Tree.into(), id }))
                }
            }
        };
        match leaf {
            Some(leaf) => entries.insert(name, leaf),
            None => entries.remove(name),
        };
    }
    let entries = entries.into_iter().map(|(name, leaf)| TreeEntry {
        mode: leaf.mode,
        filename: name.into(),
        oid: leaf.id,
    });
    pack.add_tree(entries.collect())
}

/// Where an entry goes when another holds its path, so that a merge keeps both.
pub fn displaced_path(path: &[u8], leaf: Leaf) -> Vec<u8> {
    [path, format!("~{}", leaf.id).as_bytes()].concat()
}

/// The edits that give `ours` every entry of `theirs`, known or not.
pub fn union(git: &Git, ours: Oid, theirs: Oid) -> Result<Edits> {
    let mut edits = Edits::new();
    gained(git, ours, theirs, &mut |Difference { path, leaf, other }| {
        let Some(held) = other else {
            edits.insert(path.to_vec(), Some(leaf));
            return Ok(true);
        };
        // Either side must reach the same tree: a directory keeps the path, else the lower id does.
        let rank = |leaf: Leaf| (!leaf.mode.is_tree(), leaf.id);
        if path == FORMAT_PATH {
            if layout::format_version(git, theirs)? > layout::format_version(git, ours)? {
                edits.insert(path.to_vec(), Some(leaf));
            }
        } else if rank(leaf) < rank(held) {
            edits.insert(path.to_vec(), Some(leaf));
            edits.insert(displaced_path(path, held), Some(held));
        } else {
            let displaced = displaced_path(path, leaf);
            if git.entry_at(ours, &displaced)?.is_none() {
                edits.insert(displaced, Some(leaf));
            }
        }
        Ok(true)
    })?;
    Ok(edits)
}
