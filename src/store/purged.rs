//! Tombstones, and history without the claims that they name.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::layout::{self, Item};
use super::tree::{self, Edits};
use crate::error::Result;
use crate::git::{Commit, Git, NewCommit, Oid, Pack, Writer};
use crate::model::{ClaimId, Event, EventId, KeyId, Kind};

pub const DIRECTORY: &str = "purged";

/// Says that a claim's text must never be stored or sent again. It holds only hashes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tombstone {
    pub key: KeyId,
    pub claim: ClaimId,
}

impl Tombstone {
    pub fn path(&self) -> Vec<u8> {
        format!("{DIRECTORY}/{}.{}", self.key, self.claim).into_bytes()
    }

    pub fn blob(&self) -> Vec<u8> {
        format!("claim = \"{}\"\n", self.claim).into_bytes()
    }

    /// Trees only gain entries, so a history holds the text exactly if its tip does.
    pub fn has_text_in(&self, git: &Git, tree: Oid) -> Result<bool> {
        Ok(git.entry_at(tree, &layout::path(self.key, Item::Claim(self.claim)))?.is_some())
    }
}

pub fn tombstones(git: &Git, tree: Oid) -> Result<BTreeSet<Tombstone>> {
    let Some(directory) = git.entry_at(tree, DIRECTORY.as_bytes())?.filter(|entry| entry.mode.is_tree()) else {
        return Ok(BTreeSet::new());
    };
    let parse = |name: &[u8]| {
        let (key, claim) = std::str::from_utf8(name).ok()?.split_once('.')?;
        Some(Tombstone { key: KeyId::from_hex(key)?, claim: ClaimId::from_hex(claim)? })
    };
    Ok(git.tree(directory.id)?.entries().filter_map(|(name, _)| parse(name)).collect())
}

pub fn holds_any(git: &Git, tree: Oid, tombstones: &BTreeSet<Tombstone>) -> Result<bool> {
    tombstones.iter().try_fold(false, |found, tombstone| Ok(found || tombstone.has_text_in(git, tree)?))
}

/// What the rewrite of some histories came to.
#[derive(Default)]
pub struct Rewritten {
    /// The new commit for each old one that changed.
    pub commits: HashMap<Oid, Oid>,
    /// The oldest commits that changed.
    pub roots: Vec<Oid>,
    /// The old commits, and the trees and blobs that only they need.
    pub doomed: HashSet<Oid>,
}

/// All of a commit but its signature.
type Likeness = (Oid, Vec<Oid>, String, i64, String);

fn likeness(commit: &Commit) -> Likeness {
    (
        commit.tree,
        commit.parents.clone(),
        commit.author.to_string(),
        commit.committer.time.as_second(),
        commit.message.clone(),
    )
}

/// Writes the histories of `tips` again without the purged claims.
///
/// Every clone works out the same commits. Where `clean` histories hold one already, perhaps signed by
/// whoever purged, that one is used, so the histories join where they did before.
pub fn rewrite(
    git: &Git,
    writer: &mut Writer<'_>,
    tips: &[Oid],
    clean: &[Oid],
    tombstones: &BTreeSet<Tombstone>,
) -> Result<Rewritten> {
    let existing: HashMap<Likeness, Oid> =
        git.history(clean)?.iter().map(|commit| (likeness(commit), commit.id)).collect();
    let mut rewritten = Rewritten::default();
    let mut pack = Pack::new(git);
    let mut events = HashMap::new();
    for old in git.history(tips)?.into_iter().rev() {
        let mut new = old.clone();
        let mut edits = Edits::new();
        for tombstone in tombstones {
            if !tombstone.has_text_in(git, old.tree)? {
                continue;
            }
            let items = layout::items(git, old.tree, tombstone.key)?;
            for (item, blob) in &items {
                if matches!(item, Item::Event(_)) && !events.contains_key(blob) {
                    events.insert(*blob, Event::from_blob(&git.blob(*blob)?).ok());
                }
            }
            let held: Vec<(Item, Oid)> = items.iter().map(|(item, blob)| (*item, *blob)).collect();
            for (item, blob) in entries_about(tombstone.claim, held, &events) {
                edits.insert(layout::path(tombstone.key, item), None);
                rewritten.doomed.insert(blob);
            }
            let before =
                git.parents(&old)?.first().map(|parent| layout::items(git, parent.tree, tombstone.key)).transpose()?;
            if before.as_ref() != Some(&items) {
                new.message = without_text(&old);
            }
        }
        if edits.is_empty() {
            continue;
        }
        doom_trees_above(git, old.tree, &edits, &mut rewritten.doomed)?;
        new.tree = tree::edit(git, &mut pack, old.tree, &edits)?;
        new.parents.retain(|parent| git.has_object(*parent));
        rewritten
            .roots
            .extend(new.parents.iter().all(|parent| !rewritten.commits.contains_key(parent)).then_some(old.id));
        new.parents.iter_mut().for_each(|parent| *parent = *rewritten.commits.get(parent).unwrap_or(parent));
        let Commit { tree, parents, author, committer, message, .. } = &new;
        let id = match existing.get(&likeness(&new)) {
            Some(id) => *id,
            None => writer.add_commit(&mut pack, &NewCommit { tree: *tree, parents, author, committer, message })?,
        };
        rewritten.commits.insert(old.id, id);
        rewritten.doomed.insert(old.id);
    }
    writer.store(pack)?;
    Ok(rewritten)
}

/// Of a key's entries: the claim, its events, and reverts of nothing else, whose reasons may quote it.
fn entries_about(claim: ClaimId, mut rest: Vec<(Item, Oid)>, events: &HashMap<Oid, Option<Event>>) -> Vec<(Item, Oid)> {
    let mut found: Vec<(Item, Oid)> = Vec::new();
    loop {
        let is_found = |id: &EventId| found.iter().any(|(item, _)| *item == Item::Event(*id));
        let is_about = |event: &Event| {
            event.claim == Some(claim)
                || event.kind == Kind::Undone && !event.overrides.is_empty() && event.overrides.iter().all(is_found)
        };
        let more: Vec<(Item, Oid)> = rest
            .extract_if(.., |(item, blob)| match item {
                Item::Claim(id) => *id == claim,
                Item::Event(_) => events.get(blob).and_then(Option::as_ref).is_some_and(is_about),
            })
            .collect();
        if more.is_empty() {
            return found;
        }
        found.extend(more);
    }
}

fn doom_trees_above(git: &Git, root: Oid, edits: &Edits, doomed: &mut HashSet<Oid>) -> Result<()> {
    doomed.insert(root);
    for path in edits.keys() {
        for end in memchr::memchr_iter(b'/', path) {
            doomed.extend(git.entry_at(root, &path[..end])?.map(|entry| entry.id));
        }
    }
    Ok(())
}

/// A message may quote the subject or a reason, so only its verb and its trailers stay.
fn without_text(commit: &Commit) -> String {
    let verb = commit.title().split(' ').next().unwrap_or_default();
    let trailers: String = commit
        .message
        .lines()
        .skip(1)
        .filter(|line| line.starts_with("Lore-"))
        .map(|line| format!("{line}\n"))
        .collect();
    format!("{verb} (text purged)\n{}{trailers}", if trailers.is_empty() { "" } else { "\n" })
}
