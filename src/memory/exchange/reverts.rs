//! Carrying a session's revert to the events that its maker could not see.
//!
//! Those wait on an agent's ref in another clone, or were on their way. They are undone when they
//! first meet the revert, so no clock decides it, and what the session writes afterwards counts.

use std::collections::{BTreeMap, BTreeSet};

use crate::error::Result;
use crate::git::{Commit, Git, Oid};
use crate::memory::{Change, Memory, Scope};
use crate::model::{Body, Event, EventId, KeyId, KeyLog};
use crate::search::index::{Catalog, Tag};
use crate::store::layout;
use crate::store::refs::{self, MemoryRef};
use crate::store::{Message, Transaction, View, tree};

/// How the title of a revert's commit starts.
pub const TITLE: &str = "Revert";

pub type Targets = BTreeMap<KeyId, BTreeSet<EventId>>;

/// The revert of a session, or of such a revert, over all of its keys.
struct Revert {
    /// One of its events.
    event: Event,
    session: String,
    /// What it undid where it was made.
    undid: Vec<Event>,
}

impl Revert {
    /// A session without an id has its agent's name, which a teammate's agent may have too.
    fn covers(&self, event: &Event) -> bool {
        if self.event.undone().is_some_and(|undone| undone.session().is_some()) {
            event.writer.session.as_ref() == Some(&self.session)
                && self.undid.iter().any(|known| known.writer.author == event.writer.author)
        } else {
            self.undid.iter().any(|known| is_same_revert(known, event))
        }
    }
}

/// A revert has an event in each key and on each ref that it has reached.
fn is_same_revert(one: &Event, other: &Event) -> bool {
    let Some((own, others)) = one.undone().zip(other.undone()) else { return false };
    one.writer == other.writer && own.reverts == others.reverts
}

/// The session that the event reverts, or whose revert it reverts at any remove.
fn session_behind<'l>(log: &'l KeyLog, mut event: &'l Event) -> Option<&'l str> {
    loop {
        let undone = event.undone()?;
        if let Some(session) = undone.session() {
            return Some(session);
        }
        let mut targets = undone.overrides.iter().filter_map(|id| log.events.get(id));
        event = targets.find(|target| target.undone().is_some())?;
    }
}

/// Adds the proposals of the targets, and the other events of a session's revert that is among them.
pub fn add_copies(memory: &Memory, targets: &mut Targets) -> Result<()> {
    let view = memory.view(&Scope::everyone())?;
    let mut reverts: Vec<(String, Event)> = Vec::new();
    for (key, events) in targets.iter_mut() {
        let log = view.log(*key)?;
        for (id, event) in log.events.iter() {
            let is_copied = |original: EventId| {
                events.contains(&original) && log.events[&original].writer == event.writer
            };
            if log.originals_of(id).any(is_copied) {
                events.insert(*id);
            }
            if events.contains(id)
                && let Some(session) = session_behind(&log, event)
                && !reverts.iter().any(|(_, known)| is_same_revert(known, event))
            {
                reverts.push((session.to_owned(), Event::clone(event)));
            }
        }
    }
    for (session, revert) in reverts {
        for key in Catalog::open(&view)?.keys(Tag::Session(&session))? {
            for (id, event) in view.log(key)?.events.iter() {
                if is_same_revert(&revert, event) {
                    targets.entry(key).or_default().insert(*id);
                }
            }
        }
    }
    Ok(())
}

/// Once main has gone from `ours` to holding `theirs` too, applies each side's reverts to the other.
pub fn follow(memory: &Memory, ours: &Commit, theirs: &Commit, change: &mut Change) -> Result<()> {
    let git = &memory.git;
    let arrived = reverts_beyond(git, theirs, ours)?;
    let unsent = reverts_beyond(git, ours, theirs)?;
    if arrived.is_empty() && unsent.is_empty() {
        return Ok(());
    }
    let mut local_trees = vec![ours.tree];
    for name in refs::agent_names(git)? {
        local_trees.extend(MemoryRef::Agent(name).tip(git)?.map(|tip| tip.tree));
    }
    for (reverts, is_for_local) in [(arrived, true), (unsent, false)] {
        for revert in reverts {
            let mut targets = Targets::new();
            for (key, id) in missed_by(memory, &revert)? {
                if is_in_any(git, &local_trees, key, id)? == is_for_local {
                    targets.entry(key).or_default().insert(id);
                }
            }
            undo(memory, &revert, targets, change)?;
        }
    }
    Ok(())
}

/// The reverts that `side` has, that `other` lacks, and that are in force on main.
fn reverts_beyond(git: &Git, side: &Commit, other: &Commit) -> Result<Vec<Revert>> {
    let main = View::of_main(git)?;
    let mut reverts: Vec<Revert> = Vec::new();
    for commit in git.commits_beyond(side.id, &[other.id])? {
        let commit = git.commit(commit)?;
        if !commit.title().starts_with(TITLE) {
            continue;
        }
        for (key_id, events) in added_by(git, &commit)? {
            let key = main.key(key_id)?;
            for id in events {
                let Some(event) = key.log.events.get(&id) else { continue };
                let Some(session) = session_behind(&key.log, event) else { continue };
                if !key.is_in_force(&id) || is_in_any(git, &[other.tree], key_id, id)? {
                    continue;
                }
                let targets = event.overrides().iter().filter_map(|id| key.log.events.get(id));
                let undid: Vec<Event> = targets.map(|target| Event::clone(target)).collect();
                match reverts.iter_mut().find(|known| is_same_revert(&known.event, event)) {
                    Some(known) => known.undid.extend(undid),
                    None => reverts.push(Revert {
                        event: Event::clone(event),
                        session: session.to_owned(),
                        undid,
                    }),
                }
            }
        }
    }
    Ok(reverts)
}

/// The events that the revert is meant for, and that nothing undoes.
fn missed_by(memory: &Memory, revert: &Revert) -> Result<Vec<(KeyId, EventId)>> {
    let view = memory.view(&Scope::everyone())?;
    let mut missed = Vec::new();
    for key_id in Catalog::open(&view)?.keys(Tag::Session(&revert.session))? {
        let key = view.key(key_id)?;
        for (id, event) in key.events() {
            if revert.covers(event) && key.undone_by(&id).is_none() {
                missed.push((key_id, id));
            }
        }
    }
    Ok(missed)
}

/// In the name of whoever made the revert, so that undoing that reaches these events too.
fn undo(memory: &Memory, revert: &Revert, mut targets: Targets, change: &mut Change) -> Result<()> {
    for refname in refs::all_refs(&memory.git)? {
        let held = held_by(&memory.git, &refname, &targets)?;
        if held.is_empty() {
            continue;
        }
        let record = |transaction: &mut Transaction<'_>| {
            for (key, events) in &held {
                let mut event = revert.event.clone();
                if let Body::Undone(undone) = &mut event.body {
                    undone.overrides = events.iter().copied().collect();
                }
                transaction.record_on_key(*key, event)?;
            }
            Ok((
                Message::new(format!("Follow a revert that concerns session {}", revert.session)),
                (),
            ))
        };
        let (committed, ()) = memory.transact_unnamed(&refname, record)?;
        change.add(committed, &memory.checker());
        if refname == MemoryRef::Main {
            remove_all(&mut targets, &held);
        }
    }
    Ok(())
}

pub fn remove_all(targets: &mut Targets, done: &Targets) {
    for (key, events) in targets {
        if let Some(undone) = done.get(key) {
            events.retain(|id| !undone.contains(id));
        }
    }
}

/// The events that the commit has and its first parent has not.
pub fn added_by(git: &Git, commit: &Commit) -> Result<Targets> {
    let mut targets = Targets::new();
    let parent_tree = match commit.parents.first() {
        Some(parent) => git.commit(*parent)?.tree,
        None => git.empty_tree(),
    };
    for (key, item) in tree::gained_items(git, parent_tree, commit.tree)? {
        if let Some(id) = item.event() {
            targets.entry(key).or_default().insert(id);
        }
    }
    Ok(targets)
}

pub fn held_by(git: &Git, refname: &MemoryRef, targets: &Targets) -> Result<Targets> {
    let mut held = Targets::new();
    let Some(tip) = refname.tip(git)? else { return Ok(held) };
    for (key, events) in targets {
        for id in events {
            if is_in_any(git, &[tip.tree], *key, *id)? {
                held.entry(*key).or_default().insert(*id);
            }
        }
    }
    Ok(held)
}

fn is_in_any(git: &Git, trees: &[Oid], key: KeyId, event: EventId) -> Result<bool> {
    for tree in trees {
        if !layout::forms_of(git, *tree, key, event)?.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}
