//! Writing history again without the claims that have tombstones.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::View;
use super::layout::{self, Item};
use super::purged::Tombstone;
use super::tree::{self, Edits, Leaf};
use crate::error::Result;
use crate::git::{Commit, Git, NewCommit, Oid, Pack, Writer};
use crate::model::{ClaimId, Event, EventId, KeyId, Kind, remnants};

const TEXT_PURGED: &str = "(text purged)";

/// What the rewrite of some histories came to.
#[derive(Default)]
pub struct Rewritten {
    /// The new commit for each old one that changed.
    commits: HashMap<Oid, Commit>,
    /// The oldest commits that changed.
    pub roots: Vec<Oid>,
    /// The old commits, and the trees and blobs that only they need.
    pub doomed: HashSet<Oid>,
    /// The hashes of the lines that the purged claims cited.
    pub cited_lines: BTreeSet<String>,
    purged: BTreeMap<KeyId, BTreeSet<ClaimId>>,
    /// Events that get no remnant here, because whoever purged knew more about them.
    settled: HashSet<Item>,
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
/// Every clone works out the same commits. Where `clean` histories hold one already, perhaps signed
/// by whoever purged, that one is used, so the histories join where they did before.
pub fn rewrite(
    git: &Git,
    writer: &mut Writer<'_>,
    tips: &[Oid],
    clean: &[Oid],
    tombstones: &BTreeSet<Tombstone>,
) -> Result<Rewritten> {
    let clean = git.history(clean)?;
    let existing: HashMap<Likeness, Oid> =
        clean.iter().map(|commit| (likeness(commit), commit.id)).collect();
    let is_purged_revert =
        |commit: &&Commit| commit.title().strip_prefix("Revert ") == Some(TEXT_PURGED);
    let mut unseen_reverts: HashSet<Oid> =
        clean.iter().filter(is_purged_revert).map(|commit| commit.id).collect();
    let mut rewritten = Rewritten::default();
    let mut pack = Pack::new(git);
    let mut sieve = Sieve { git, tombstones, events: HashMap::new(), spared: Vec::new() };
    for old in git.history(tips)?.into_iter().rev() {
        let parents = git.parents(&old)?;
        let Removals { edits, seen, touches_purged_key } =
            sieve.sift(&old, &parents, &mut rewritten)?;
        if edits.is_empty() {
            unseen_reverts.remove(&old.id);
            continue;
        }
        let mut new = old.clone();
        if touches_purged_key {
            new.message = without_text(&old);
        }
        doom_trees_above(git, old.tree, &edits, &mut rewritten.doomed)?;
        new.tree = tree::edit(git, &mut pack, old.tree, &edits)?;
        if parents.iter().all(|parent| !rewritten.commits.contains_key(&parent.id)) {
            rewritten.roots.push(old.id);
        }
        new.parents = parents
            .iter()
            .map(|parent| rewritten.commits.get(&parent.id).unwrap_or(parent).id)
            .collect();
        new.id = match existing.get(&likeness(&new)) {
            Some(id) => {
                rewritten.settled.extend(seen);
                *id
            }
            None => add(writer, &mut pack, &new)?,
        };
        unseen_reverts.remove(&new.id);
        rewritten.commits.insert(old.id, new);
        rewritten.doomed.insert(old.id);
    }
    for blob in &sieve.spared {
        rewritten.doomed.remove(blob);
    }
    // A stored purge may have erased a revert and left no remnant of it, as 0.1.0 did.
    // Its own account of what it saw must then do.
    if unseen_reverts.is_empty() {
        rewritten.settled.clear();
    }
    writer.store(pack)?;
    Ok(rewritten)
}

/// Finds the purged entries of one commit after another.
struct Sieve<'a> {
    git: &'a Git,
    tombstones: &'a BTreeSet<Tombstone>,
    /// By blob, the events that have been read.
    events: HashMap<Oid, Option<Event>>,
    /// The blobs that stay, because a commit which is not rewritten holds them.
    spared: Vec<Oid>,
}

/// What one commit loses.
#[derive(Default)]
struct Removals {
    edits: Edits,
    /// Whether the commit changed a purged claim's key, so that its message may quote the claim.
    touches_purged_key: bool,
    /// All entries of the keys that it changed so.
    seen: Vec<Item>,
}

impl Sieve<'_> {
    fn sift(
        &mut self,
        commit: &Commit,
        parents: &[Commit],
        rewritten: &mut Rewritten,
    ) -> Result<Removals> {
        let git = self.git;
        let mut removals = Removals::default();
        for tombstone in self.tombstones {
            if !tombstone.has_text_in(git, commit.tree)? {
                continue;
            }
            let items = layout::items(git, commit.tree, tombstone.key)?;
            self.read_events(&items)?;
            for (item, blob) in entries_about(tombstone.claim, items.clone(), &self.events) {
                let path = layout::path(tombstone.key, item);
                if is_kept_by_parent(git, parents, tombstone, &path)? || self.spared.contains(&blob)
                {
                    self.spared.push(blob);
                } else {
                    removals.edits.insert(path, None);
                    rewritten.doomed.insert(blob);
                    let event = self.events.get(&blob).and_then(Option::as_ref);
                    for anchor in event.map(Event::evidence).unwrap_or_default() {
                        rewritten.cited_lines.extend(anchor.lines_hash.clone());
                    }
                }
            }
            let changes_key = match parents.first() {
                Some(parent) => layout::items(git, parent.tree, tombstone.key)? != items,
                None => true,
            };
            if changes_key {
                removals.touches_purged_key = true;
                removals.seen.extend(items.iter().map(|(item, _)| *item));
            }
            rewritten.purged.entry(tombstone.key).or_default().insert(tombstone.claim);
        }
        Ok(removals)
    }

    fn read_events(&mut self, items: &[(Item, Oid)]) -> Result<()> {
        for (item, blob) in items {
            if item.event().is_some() && !self.events.contains_key(blob) {
                // An event that cannot be read names no claim, and stays.
                self.events.insert(*blob, Event::from_blob(&self.git.blob(*blob)?).ok());
            }
        }
        Ok(())
    }
}

impl Rewritten {
    pub fn has_changed(&self, commit: Oid) -> bool {
        self.commits.contains_key(&commit)
    }

    /// What takes the place of a rewritten tip: its twin, and above that the remnants that no
    /// `beside` tree has.
    pub fn new_tip(
        &self,
        git: &Git,
        writer: &mut Writer<'_>,
        old: Oid,
        beside: &[Oid],
    ) -> Result<Oid> {
        let Some(twin) = self.commits.get(&old) else { return Ok(old) };
        let view = View::new(git, Some(git.commit(old)?), Vec::new());
        let mut pack = Pack::new(git);
        let mut edits = Edits::new();
        for (key, claims) in &self.purged {
            for (source, remnant) in remnants(&view.key(*key)?, claims) {
                let blob = remnant.to_blob();
                let path = layout::path(*key, Item::Event(EventId::of(&blob)));
                let mut is_known = self.settled.contains(&Item::Event(source));
                for tree in beside.iter().chain([&twin.tree]) {
                    is_known |= git.entry_at(*tree, &path)?.is_some();
                }
                if !is_known {
                    edits.insert(path, Some(Leaf::file(pack.add_blob(&blob)?)));
                }
            }
        }
        if edits.is_empty() {
            return Ok(twin.id);
        }
        let tree = tree::edit(git, &mut pack, twin.tree, &edits)?;
        let message = "Keep what a purged claim had superseded\n".to_owned();
        let with_remnants = Commit { tree, parents: vec![twin.id], message, ..twin.clone() };
        let tip = add(writer, &mut pack, &with_remnants)?;
        writer.store(pack)?;
        Ok(tip)
    }
}

fn add(writer: &mut Writer<'_>, pack: &mut Pack, commit: &Commit) -> Result<Oid> {
    let Commit { tree, parents, author, committer, message, .. } = commit;
    writer.add_commit(pack, &NewCommit { tree: *tree, parents, author, committer, message })
}

/// A parent without the claim is not rewritten, and its child must keep all that it holds.
fn is_kept_by_parent(
    git: &Git,
    parents: &[Commit],
    tombstone: &Tombstone,
    path: &[u8],
) -> Result<bool> {
    for parent in parents {
        if !tombstone.has_text_in(git, parent.tree)? && git.entry_at(parent.tree, path)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Of a key's entries: the claim, its events, and reverts of nothing else, whose reasons may quote
/// it.
fn entries_about(
    claim: ClaimId,
    mut rest: Vec<(Item, Oid)>,
    events: &HashMap<Oid, Option<Event>>,
) -> Vec<(Item, Oid)> {
    let mut found: Vec<(Item, Oid)> = Vec::new();
    loop {
        let is_found = |id: &EventId| found.iter().any(|(item, _)| item.event() == Some(*id));
        let is_about = |event: &Event| {
            event.claim == Some(claim)
                || event.kind() == Kind::Undone
                    && !event.overrides().is_empty()
                    && event.overrides().iter().all(is_found)
        };
        let more: Vec<(Item, Oid)> = rest
            .extract_if(.., |(item, blob)| match item {
                Item::Claim(id) => *id == claim,
                _ => events.get(blob).and_then(Option::as_ref).is_some_and(is_about),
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
    format!("{verb} {TEXT_PURGED}\n{}{trailers}", if trailers.is_empty() { "" } else { "\n" })
}
