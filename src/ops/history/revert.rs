//! Undoing a commit or a session.

use std::collections::BTreeSet;

use crate::error::{Error, ErrorKind, Result};
use crate::git::Commit;
use crate::memory::exchange::reverts::{self, TITLE, Targets, added_by, held_by};
use crate::memory::session_id::whole_id;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::frozen::one_line;
use crate::model::{Event, EventId, Field, Key, KeyId, KeyLog, Kind, SHARED_WITH_TEAM, Undone};
use crate::ops::lorefile::DELETED;
use crate::ops::notes::text::checked_text;
use crate::search::index::{Catalog, Tag};
use crate::step::Step;
use crate::store::layout;
use crate::store::refs::{self, MemoryRef};
use crate::store::{AGENT_TRAILER, Message, SESSION_TRAILER, Transaction};
use crate::support::text::excerpt;

const LISTED_SESSIONS: usize = 10;

/// Undoes the events that the commit added over its first parent.
pub fn revert_commit(memory: &Memory, revision: &str, reason: Option<&str>) -> Result<Change> {
    let commit = match refs::resolve(&memory.git, revision, &memory.own_ref()) {
        Ok(commit) => commit,
        Err(error) => {
            let personal = personal_with_commit(memory, revision).ok_or(error)?;
            return revert_commit(&personal, revision, reason);
        }
    };
    let mut targets = added_by(&memory.git, &commit)?;
    let is_merge = commit.parents.len() > 1;
    if !is_merge {
        for (key, events) in &mut targets {
            spare_copies(&layout::read(&memory.git, commit.tree, *key)?, events);
        }
        refuse_outgrown_rename(memory, &targets)?;
    }
    reverts::add_copies(memory, &mut targets)?;
    let message = || message_for(&commit);
    let mut change = undo(memory, targets, commit.id.to_string(), reason, &message)?;
    if !memory.is_personal() && memory.caller.agent().is_none() {
        let endings = endings_of_personal_copies(memory, &change)?;
        if let Some(personal) = memory.personal()?
            && !endings.is_empty()
        {
            change.join(undo(&personal, endings, commit.id.to_string(), reason, &message)?);
        }
    }
    Ok(change)
}

/// Undoes these events of the commit, whoever wrote them.
#[cfg(feature = "ui")]
pub(super) fn revert_all(memory: &Memory, commit: &Commit, events: Targets) -> Result<Change> {
    undo(memory, events, commit.id.to_string(), None, &|| message_for(commit))
}

fn message_for(commit: &Commit) -> Message {
    Message::new(format!("{TITLE} \"{}\"", excerpt(commit.title(), 100)))
        .line(format!("reverts commit {}", commit.id))
}

/// A note that is no longer shared is personal again.
fn endings_of_personal_copies(memory: &Memory, undone: &Change) -> Result<Targets> {
    let mut endings = Targets::new();
    // `status` tells of a store that cannot be read.
    let Ok(Some(personal)) = memory.personal() else { return Ok(endings) };
    let view = personal.view(&Scope::default())?;
    for note in undone.claims.iter().filter(|note| !note.state.is_live()) {
        let id = note.key();
        let key = view.key(id)?;
        let ending = key.standing(note.id).and_then(|own| own.ended_by);
        if let Some(ending) = ending
            && key.event(&ending).reason() == Some(SHARED_WITH_TEAM)
        {
            endings.entry(id).or_default().insert(ending);
        }
    }
    Ok(endings)
}

/// Only an id counts: a name such as `main~1` means the team's memory.
fn personal_with_commit(memory: &Memory, id: &str) -> Option<Memory> {
    if !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    let personal = memory.personal().ok()??;
    refs::resolve(&personal.git, id, &MemoryRef::Main).ok()?;
    Some(personal)
}

/// Undoes every event of the session: on main, on agents' refs and among the personal notes.
pub fn revert_session(memory: &Memory, session: &str, reason: Option<&str>) -> Result<Change> {
    let personal = memory.personal()?;
    let mut stores = vec![memory];
    stores.extend(&personal);
    let session = whole_id(&stores, session)?;
    let message = || Message::new(format!("{TITLE} session {session}"));
    let undo_in = |store: &Memory, targets| {
        undo(store, targets, Undone::label_of_session(&session), reason, &message)
    };
    let teams = events_of_session(memory, &session);
    let Some(personal) = personal else { return undo_in(memory, teams?) };
    let own = match events_of_session(&personal, &session) {
        Err(error) if error.kind() == ErrorKind::NotFound => return undo_in(memory, teams?),
        own => own?,
    };
    // A refusal must come before either store changes.
    if memory.caller.agent().is_some() {
        own_unpromoted_ref(&personal, &own)?;
    }
    let mut change = match teams {
        Err(error) if error.kind() == ErrorKind::NotFound => Change::default(),
        teams => undo_in(memory, teams?)?,
    };
    change.join(undo_in(&personal, own)?);
    if !change.claims.is_empty() {
        change.notices.retain(|notice| !matches!(notice, Notice::NothingToUndo));
    }
    Ok(change)
}

/// Never empty: a session without events is an error.
pub fn events_of_session(memory: &Memory, session: &str) -> Result<Targets> {
    let session = one_line(session);
    let view = memory.view(&Scope::everyone())?;
    let mut targets = Targets::new();
    for key in Catalog::open(&view)?.keys(Tag::Session(&session))? {
        let log = view.log(key)?;
        let own =
            log.events.iter().filter(|(_, event)| event.writer.session.as_ref() == Some(&session));
        let events = targets.entry(key).or_default();
        for (id, event) in own {
            events.insert(*id);
            // The merge of a request to retract is recorded as the deletion of its entry.
            if event.kind() == Kind::Retracted && event.is_by_agent() {
                let deletions = log.events.iter().filter(|(_, other)| {
                    other.claim == event.claim && other.reason() == Some(DELETED)
                });
                events.extend(deletions.map(|(id, _)| *id));
            }
        }
    }
    // Derived events name no session; their commits do. What a merge brought in is others' work.
    let history =
        memory.git.history(&view.commits().map(|commit| commit.id).collect::<Vec<_>>())?;
    let is_own = |commit: &&Commit| {
        commit.parents.len() < 2 && commit.trailer(SESSION_TRAILER) == Some(&session)
    };
    for commit in history.iter().filter(is_own) {
        for (key, events) in added_by(&memory.git, commit)? {
            // A commit that shares a claim may bring an earlier session's events along.
            let log = layout::read(&memory.git, commit.tree, key)?;
            let is_nameless = |id: &EventId| {
                log.events.get(id).is_some_and(|event| {
                    event.writer.session.is_none() && event.kind() != Kind::Shared
                })
            };
            targets.entry(key).or_default().extend(events.into_iter().filter(is_nameless));
        }
    }
    targets.retain(|_, events| !events.is_empty());
    if targets.is_empty() {
        return Err(unknown_session(&session, &history));
    }
    Ok(targets)
}

/// An approval or a resolve brings along the events that it is about. They are not its own work, so
/// its revert gives the draft or the conflict back.
fn spare_copies(log: &KeyLog, added: &mut BTreeSet<EventId>) {
    let is = |id: &EventId, test: fn(&Event) -> bool| {
        log.events.get(id).is_some_and(|event| test(event))
    };
    if added.iter().any(|id| is(id, Event::is_resolve)) {
        added.retain(|id| is(id, Event::is_resolve));
    } else if added.iter().any(|id| is(id, Event::is_by_person)) {
        added.retain(|id| !is(id, Event::is_by_agent));
    }
}

/// The old title would come back, and the later version would stay beside it under the new one.
fn refuse_outgrown_rename(memory: &Memory, targets: &Targets) -> Result<()> {
    let view = memory.view(&Scope::default())?;
    for (id, events) in targets {
        let key = view.key(*id)?;
        let renames = events.iter().filter_map(|id| key.log.events.get(id));
        for renamed in renames.filter_map(|event| event.renames().and(event.claim)) {
            if let Some(old_title) =
                key.events_about(Some(renamed)).find_map(|(_, own)| own.renames())
                && memory.find_claim(&Scope::default(), &old_title.to_string()).is_err()
            {
                let retract = Step::Run(format!("retract {}", renamed.short()));
                return Err(Error::input("the old title was never sent, so it cannot come back")
                    .with_steps("rename the note again, or withdraw it with {}", [retract]));
            }
            let mut later =
                key.live().filter(|live| live.id != renamed && live.state.is_accepted());
            if let Some(later) = later.find(|live| key.lineage(live.id).contains(&renamed)) {
                let back = Step::Run(format!("rename {} TITLE", later.id.short()));
                return Err(Error::input("the note has been changed since that commit renamed it")
                    .with_steps("revert that change first, or rename it back with {}", [back]));
            }
        }
    }
    Ok(())
}

/// Each event is undone on main if main has it, and otherwise on the agents' refs that do.
fn undo(
    memory: &Memory,
    mut targets: Targets,
    reverts: String,
    reason: Option<&str>,
    message: &dyn Fn() -> Message,
) -> Result<Change> {
    let event = memory.event(Undone {
        reverts: Some(reverts),
        reason: checked_text(Field::REASON, reason)?,
        overrides: Vec::new(),
    })?;
    let refnames = match memory.caller.agent() {
        Some(_) => vec![own_unpromoted_ref(memory, &targets)?],
        None => refs::all_refs(&memory.git)?,
    };
    let checker = memory.checker();
    let mut change = Change::default();
    let mut on_main = None;
    let mut was_found = targets.is_empty();
    for refname in refnames {
        let held = held_by(&memory.git, &refname, &targets)?;
        if held.is_empty() {
            continue;
        }
        was_found = true;
        let (committed, ()) = memory.transact(&refname, &[], |transaction| {
            for (key, events) in &held {
                undo_in_key(transaction, *key, events, &event)?;
            }
            Ok((message(), ()))
        })?;
        if refname == MemoryRef::Main {
            on_main = committed.commit;
            reverts::remove_all(&mut targets, &held);
        }
        change.add(committed, &checker);
    }
    if !was_found {
        return Err(Error::not_found(
            "neither the team nor any agent here has what that commit changed",
        )
        .with_hint("there is nothing to undo until it is merged"));
    }
    change.commit = on_main.map(|id| id.to_string()).or(change.commit);
    if change.commit.is_none() && change.claims.is_empty() {
        change.notices.push(Notice::NothingToUndo);
    }
    Ok(change)
}

/// An agent may take back only what it wrote itself and the team has not got.
fn own_unpromoted_ref(memory: &Memory, targets: &Targets) -> Result<MemoryRef> {
    let refname = memory.own_ref();
    let view = memory.view(&Scope::default())?;
    let is_promoted =
        !memory.is_personal() && !held_by(&memory.git, &MemoryRef::Main, targets)?.is_empty();
    let mut is_own = !is_promoted && held_by(&memory.git, &refname, targets)? == *targets;
    // All agents write a personal store's one ref, so there only an event says whose it is.
    let name = memory.caller.agent().map(|agent| &agent.name);
    let is_anothers = |event: &Event| {
        event.is_by_person() || memory.is_personal() && event.writer.agent.as_ref() != name
    };
    for (key, events) in targets {
        let log = view.log(*key)?;
        if log.events.iter().any(|(id, event)| events.contains(id) && is_anothers(event)) {
            is_own = false;
        }
    }
    if is_own {
        return Ok(refname);
    }
    Err(Error::denied("an agent can revert only its own work, before it is promoted")
        .with_steps("ask a person to run this revert, or use {}", [Step::Retract]))
}

fn undo_in_key(
    transaction: &mut Transaction<'_>,
    key_id: KeyId,
    events: &BTreeSet<EventId>,
    undoing: &Event<Undone>,
) -> Result<()> {
    let key = transaction.key(key_id)?;
    let is_undone_already =
        |id: &EventId| key.undone_by(id).is_some_and(|by| !events.contains(&by));
    if !events.iter().all(is_undone_already) {
        let mut event = undoing.clone();
        event.body.overrides = events.iter().copied().collect();
        keep_withheld_ended(&key, &mut event);
        transaction.record_on_key(key_id, event)?;
    }
    Ok(())
}

fn unknown_session(session: &str, history: &[Commit]) -> Error {
    let of_agent = history.iter().filter(|commit| {
        commit.trailer(AGENT_TRAILER).is_some_and(|agent| agent.eq_ignore_ascii_case(session))
    });
    let sessions: BTreeSet<String> =
        of_agent.filter_map(|commit| commit.trailer(SESSION_TRAILER)).map(one_line).collect();
    let error = Error::not_found(format!("there is no session `{}`", excerpt(session, 80)));
    if sessions.is_empty() {
        return error.with_steps(
            "{} shows the session of each commit",
            [Step::Run("log --all-agents".into())],
        );
    }
    let listed = sessions.into_iter().take(LISTED_SESSIONS).collect::<Vec<_>>().join(", ");
    error.with_hint(format!("that is an agent; its sessions include: {listed}"))
}

/// A version that its writer withdrew before sending it has no text here. If a revert brought it
/// back, that writer's clone would send the text, so it is undone too.
fn keep_withheld_ended(key: &Key, undoing: &mut Event<Undone>) {
    let is_withheld = |event: &Event| {
        event.claim.is_some_and(|claim| !key.log.claims.contains_key(&claim))
            && key.is_support(event)
    };
    if !key.events().any(|(_, event)| is_withheld(event)) {
        return;
    }
    loop {
        let mut trial = undoing.clone().into_any();
        trial.parents = key.log.heads();
        let mut log = key.log.clone();
        log.add_event(EventId::of(&trial.to_blob()), trial.into());
        let after = Key::fold(log, key.cardinality);
        let is_back = |(id, event): &(EventId, &Event)| {
            is_withheld(event) && after.is_in_force(id) && after.ended_by(id).is_none()
        };
        let revived = Vec::from_iter(after.events().filter(is_back).map(|(id, _)| id));
        if revived.is_empty() {
            return;
        }
        undoing.body.overrides.extend(revived);
    }
}
