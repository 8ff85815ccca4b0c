//! A note rides with the code: what somebody writes here is in `.lore.md` at once.
//!
//! Only on a clean checkout of the default branch does it wait, since a changed file would stop the
//! next `git pull`. An entry is made once, so one that a person has discarded does not come back.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;

use super::apply::name;
use super::entries::{Plan, Planner, TurnedDown};
use super::lookup::in_work_tree;
use super::retracted;
use super::work_tree::LoreFile;
use crate::error::Result;
use crate::git::{Git, LockFile, default_branch};
use crate::loremd::FILE_NAME;
use crate::memory::lookup::Address;
use crate::memory::routed::{self, InFile, Routed};
use crate::memory::{Change, Memory, Notice, Scope, Store};
use crate::model::ontology::WORK_PREFIX;
use crate::model::{ClaimId, Key, KeyId, Standing};
use crate::store::View;
use crate::store::refs::MemoryRef;

/// Whether writes go into this checkout's file.
pub fn is_open(memory: &Memory) -> bool {
    let has_file = |top: &std::path::Path| top.join(FILE_NAME).exists();
    memory.store == Store::Project
        && memory.git.settings().auto_propose
        && memory.git.work_tree().is_some_and(has_file)
}

/// Carries what a command has changed into the file. The change stands even if that fails.
pub fn follow(memory: &Memory, change: Change) -> Change {
    follow_where(memory, change, |_| true)
}

/// The same for a person's verdict on notes. What others have learned gets no new entry by that,
/// but a personal note that is shared does, and a verdict on what rides here is carried out here.
pub fn follow_decision(memory: &Memory, change: Change) -> Change {
    let file = LazyCell::new(|| in_work_tree(memory));
    let shared = change.notices.iter().filter_map(|notice| match notice {
        Notice::NoLongerPersonal(id, _) => Some(*id),
        _ => None,
    });
    let shared = Vec::from_iter(shared);
    let team = memory.team();
    let riding = routed::all(&team);
    let rides = |note: &Address| {
        riding.iter().any(|own| own.key == note.key)
            && !riding.iter().any(|own| own.claim == note.claim && own.waits())
    };
    follow_where(&team, change, |note| {
        shared.contains(&note.claim)
            || rides(note)
            || file.entries.iter().any(|entry| entry.claim.key() == note.key)
    })
}

#[tracing::instrument(skip_all)]
fn follow_where(
    memory: &Memory,
    mut change: Change,
    is_for_file: impl Fn(&Address) -> bool,
) -> Change {
    if memory.dry_run || !is_open(memory) {
        return change;
    }
    let agent = memory.caller.agent().map(|agent| agent.name.clone());
    let teams =
        change.claims.iter().filter(|own| !own.personal && !own.subject.starts_with(WORK_PREFIX));
    let changed = teams.map(|own| Address { key: own.key(), claim: own.id });
    let restated = change.restated.as_ref().map(|own| Address { key: own.key(), claim: own.id() });
    let mut notes = Vec::new();
    for Address { key, claim } in changed.chain(restated).filter(is_for_file) {
        notes.push(Routed { key, claim, agent: agent.clone(), in_file: None });
    }
    if notes.is_empty() {
        return change;
    }
    match carry(memory, notes) {
        Ok(Some(outcome)) => {
            // The pull request is now what the note waits for.
            change.notices.retain(|notice| !notice.asks_for_a_person());
            change.notices.push(match outcome {
                Notice::InLoreFile if agent.is_none() => Notice::OwnInLoreFile,
                outcome => outcome,
            });
        }
        Ok(None) => {}
        Err(error) => change
            .notices
            .push(Notice::Skipped(format!("it is saved, and will join {FILE_NAME} later"), error)),
    }
    match take_out_retracted(memory) {
        Ok(notices) => change.notices.extend(notices),
        Err(error) => {
            change.notices.push(Notice::Skipped(format!("{FILE_NAME} was not checked"), error));
        }
    }
    change
}

/// A retraction on another branch, or in another clone, could not change this branch's file.
fn take_out_retracted(memory: &Memory) -> Result<Vec<Notice>> {
    let claims = retracted::find(memory, &in_work_tree(memory))?;
    if claims.is_empty() || is_clean_default_branch(&memory.git)? {
        return Ok(Vec::new());
    }
    let _lock = lock(memory)?;
    let file = LoreFile::read(memory)?;
    let notes =
        Vec::from_iter(claims.iter().map(|claim| Address { key: claim.key(), claim: claim.id() }));
    file.change(memory, &plan(memory, &file, &memory.own_ref(), &notes)?)?;
    Ok(claims.iter().map(|claim| Notice::TakenOutOfFile(name(claim))).collect())
}

/// Adds the notes that wait, if this checkout has changed since. Returns what to tell of that.
pub fn catch_up(memory: &Memory) -> Result<Option<Notice>> {
    if routed::waiting(memory).is_empty() || !is_open(memory) {
        return Ok(None);
    }
    Ok(carry(memory, Vec::new())?.filter(|outcome| matches!(outcome, Notice::InLoreFile)))
}

fn carry(memory: &Memory, notes: Vec<Routed>) -> Result<Option<Notice>> {
    let _lock = lock(memory)?;
    let has_news = !notes.is_empty();
    let mut all = routed::all(memory);
    if has_news {
        all.retain(|old| {
            !notes.iter().any(|new| (new.claim, &new.agent) == (old.claim, &old.agent))
        });
        let keys = BTreeSet::from_iter(notes.iter().map(|note| note.key));
        all.extend(notes);
        for key in keys {
            if is_in_dispute(memory, key, &all)? {
                all.retain(|note| note.key != key || !note.waits());
            }
        }
        routed::save(memory, &all)?;
    }
    let must_wait = is_clean_default_branch(&memory.git)?;
    if must_wait && !has_news {
        return Ok(None);
    }
    let mut by_writer: BTreeMap<MemoryRef, Vec<Address>> = BTreeMap::new();
    for note in all.into_iter().filter(Routed::waits) {
        by_writer
            .entry(note.refname())
            .or_default()
            .push(Address { key: note.key, claim: note.claim });
    }
    let mut has_changes = false;
    for (writer, notes) in by_writer {
        let file = LoreFile::read(memory)?;
        let plan = plan(memory, &file, &writer, &notes)?;
        has_changes |= !plan.is_empty();
        if !must_wait {
            if writer == MemoryRef::Main {
                routed::note_entered(memory, plan.placed.iter().map(|placed| placed.report.id))?;
            }
            file.change(memory, &plan)?;
        }
    }
    if has_changes && must_wait {
        return Ok(Some(Notice::WaitsForChange));
    }
    stop_waiting(memory, |_| true)?;
    Ok(if has_changes { Some(Notice::InLoreFile) } else { None })
}

/// Whether agents who could not see each other's waiting notes have given the key rival values.
/// One entry would then displace the other unseen, so both are left to a person.
fn is_in_dispute(memory: &Memory, id: KeyId, notes: &[Routed]) -> Result<bool> {
    let waits = |note: &&Routed| note.key == id && note.waits() && note.agent.is_some();
    let waiting = Vec::from_iter(notes.iter().filter(waits));
    if waiting.iter().all(|note| note.agent == waiting[0].agent) {
        return Ok(false);
    }
    let key = memory.view(&Scope::everyone())?.key(id)?;
    let is_new = |own: &&Standing| waiting.iter().any(|note| note.claim == own.id);
    let mut new = key.live().filter(is_new);
    Ok(new.any(|one| key.rivals(one).filter(is_new).any(|other| !key.are_apart(one, other))))
}

fn plan<'f>(
    memory: &Memory,
    file: &'f LoreFile,
    writer: &MemoryRef,
    notes: &[Address],
) -> Result<Plan<'f>> {
    let mut view = View::of_main(&memory.git)?;
    if *writer != MemoryRef::Main {
        view.add_layers(Vec::from_iter(writer.tip(&memory.git)?));
    }
    let claims: BTreeSet<ClaimId> = notes.iter().map(|note| note.claim).collect();
    // A merge may have given the note another text while its change waited.
    let is_heir = |key: &Key, own: &Standing| {
        own.state.is_accepted()
            && file.document.entries.iter().any(|entry| entry.id == own.id)
            && !key.lineage(own.id).is_disjoint(&claims)
    };
    let is_touched = |key: &Key, own: &Standing| claims.contains(&own.id) || is_heir(key, own);
    let planner = Planner {
        view: &view,
        checker: &memory.checker(),
        document: &file.document,
        is_touched: &is_touched,
        turned_down: TurnedDown::PutBack,
    };
    planner.plan(notes.iter().map(|note| note.key).collect())
}

/// A file that git does not track yet stops no pull.
fn is_clean_default_branch(git: &Git) -> Result<bool> {
    let Some(default) = default_branch(git) else { return Ok(false) };
    let is_on_it = match git.current_branch() {
        Some(branch) => branch == default.name,
        None => git.head() == Some(default.tip),
    };
    Ok(is_on_it && git.is_in_head(FILE_NAME) && !git.has_uncommitted_changes()?)
}

/// Agents in one checkout write at the same time, and each reads the file before it changes it.
pub(super) fn lock(memory: &Memory) -> Result<Option<File>> {
    if memory.dry_run { Ok(None) } else { memory.git.lock(LockFile::LoreFile).map(Some) }
}

/// Notes that the waiting changes which `is_done` are in the file now.
pub(super) fn stop_waiting(memory: &Memory, is_done: impl Fn(&Routed) -> bool) -> Result<()> {
    if memory.dry_run {
        return Ok(());
    }
    let mut notes = routed::all(memory);
    for note in notes.iter_mut().filter(|note| note.waits() && is_done(note)) {
        note.in_file = Some(InFile::now(memory));
    }
    // Only an agent's change could be taken for one to promote.
    notes.retain(|note| note.waits() || note.agent.is_some());
    routed::save(memory, &notes)
}
