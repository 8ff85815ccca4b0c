//! Taking agents' work to main: all of an agent's, or one session's.

use std::collections::BTreeSet;

use super::{MergeSource, merge_all_or_none, replacements, stopped};
use crate::code::anchors::{Checker, Code};
use crate::error::{Error, Result};
use crate::git::{Commit, Oid};
use crate::memory::exchange::reverts::Targets;
use crate::memory::exchange::rulings::{Merge, Rulings, merge_message};
use crate::memory::purge::scrub;
use crate::memory::session_id::whole_id;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::{Event, EventId, Key, KeyLog, Kind, Standing, ladder};
use crate::ops::history::revert::events_of_session;
use crate::ops::review::approve::approve_where;
use crate::store::layout;
use crate::store::refs::{self, MemoryRef};
use crate::store::{Transaction, View, tree};
use crate::support::text::one_line;

#[derive(Default)]
pub struct Request {
    /// The default is every agent.
    pub agent: Option<String>,
    pub session: Option<String>,
    /// Accept the drafts too.
    pub approve: bool,
    /// The commit of the agent's ref that the person has looked at.
    pub seen: Option<String>,
}

pub struct Promotion {
    pub merge: Merge,
    /// Keys where several drafts compete, and a person must pick one.
    pub undecided: usize,
}

pub fn promote(memory: &Memory, request: &Request) -> Result<Promotion> {
    memory.caller.require_person("promote")?;
    let names = match &request.agent {
        Some(name) => vec![refs::require_agent(&memory.git, name)?],
        None => refs::agent_names(&memory.git)?,
    };
    let mut sources = Vec::new();
    for name in &names {
        if let Some(commit) = MemoryRef::Agent(name.clone()).tip(&memory.git)? {
            let tip = commit.id.to_string();
            if request.seen.as_ref().is_some_and(|seen| *seen != tip) {
                return Err(Error::input("the agent has written more since this was shown")
                    .with_hint("look at its changes again"));
            }
            let commit = scrub::without_purged(memory, commit)?;
            sources.push(MergeSource { commit, label: format!("agent {name}") });
        }
    }
    let session = match &request.session {
        Some(given) => {
            let name = whole_id(&[memory], given)?;
            let events = events_of_session(memory, &name)?;
            Some((name, events))
        }
        None => None,
    };
    let main_tree = View::of_main(&memory.git)?.base_tree();
    let mut merge = match &session {
        Some((name, events)) => promote_session(memory, name, events, &sources)?,
        None => merge_all_or_none(memory, "Promote", &sources)?,
    };
    if !request.approve || !merge.rulings.conflicts.is_empty() {
        return Ok(Promotion { merge, undecided: 0 });
    }
    let brought = match &session {
        Some((_, events)) => events.values().flatten().copied().collect(),
        None => events_beyond(memory, main_tree, &sources)?,
    };
    // Main may have some of it already, beside the drafts of a teammate's agent of the same name.
    let email = memory.git.identity()?.0.email;
    let is_earlier_work = |event: &Event| {
        session.is_none()
            && event.is_authored_by(&email)
            && event.writer.agent.as_ref().is_some_and(|agent| names.contains(agent))
    };
    // A dry run has left the drafts where they were.
    let scope = Scope { all_agents: memory.dry_run, ..Scope::default() };
    let is_promoted = |id: &EventId, event: &Event| brought.contains(id) || is_earlier_work(event);
    let approval = approve_where(memory, &scope, &is_promoted)?;
    add_approval(&mut merge.change, approval.change);
    Ok(Promotion { merge, undecided: approval.undecided })
}

/// The events that the sources hold and the tree does not.
fn events_beyond(memory: &Memory, tree: Oid, sources: &[MergeSource]) -> Result<BTreeSet<EventId>> {
    let mut events = BTreeSet::new();
    for source in sources {
        for (_, item) in tree::gained_items(&memory.git, tree, source.commit.tree)? {
            if let Some(id) = item.event() {
                events.insert(id);
            }
        }
    }
    Ok(events)
}

/// Reports a promotion and the approval after it as one change.
fn add_approval(promotion: &mut Change, mut approval: Change) {
    approval.notices.retain(|notice| {
        matches!(notice, Notice::RivalDrafts(..) | Notice::PolicyLeftOut(_) | Notice::Remark(_))
    });
    let is_accepted =
        |id| approval.claims.iter().any(|claim| claim.id == id && claim.state.is_accepted());
    for notice in &mut promotion.notices {
        if let Notice::WouldReplace(new, old, writer, text) = notice
            && is_accepted(*new)
        {
            *notice = Notice::ReplacesPersons(*new, *old, writer.clone(), text.clone());
        }
    }
    promotion.absorb(approval);
}

/// The events are copied, since a merge would bring the agent's other sessions along.
fn promote_session(
    memory: &Memory,
    session: &str,
    events: &Targets,
    sources: &[MergeSource],
) -> Result<Merge> {
    let before = View::of_main(&memory.git)?;
    let checker = memory.checker();
    let (committed, rulings) = memory.transact(&MemoryRef::Main, &[], |transaction| {
        let mut rulings = Rulings::default();
        for source in sources {
            take_by_ladder(memory, transaction, &source.commit, events, &mut rulings)?;
        }
        if !rulings.conflicts.is_empty() {
            transaction.abandon();
        }
        Ok((merge_message(&format!("Promote session {}", one_line(session)), [&rulings]), rulings))
    })?;
    let notices = replacements(&before, &committed)?;
    let merge = Merge {
        change: Change::new(committed, &checker).with_notices(notices),
        rulings,
        last_merge: None,
    };
    if merge.rulings.conflicts.is_empty() { Ok(merge) } else { stopped(memory, merge, sources) }
}

fn take_by_ladder(
    memory: &Memory,
    transaction: &mut Transaction<'_>,
    from: &Commit,
    events: &Targets,
    rulings: &mut Rulings,
) -> Result<()> {
    let at_head = Checker::new(Code::committed(&memory.git), memory.now);
    let is_stale = |key: &Key, standing: &Standing| at_head.is_stale(key, standing);
    let checker = memory.checker();
    for (key, own) in events {
        let ours = transaction.log(*key)?;
        let there = layout::read(&memory.git, from.tree, *key)?;
        let is_new = |id: &EventId| there.events.contains_key(id) && !ours.events.contains_key(id);
        let new: Vec<EventId> = with_undoings(&there, own).into_iter().filter(is_new).collect();
        if new.is_empty() {
            continue;
        }
        let Some(claim) = there.any_claim() else { continue };
        transaction.take(*key, from, &new)?;
        let theirs = side_of_session(&transaction.log(*key)?, &ours, &there, &new);
        let cardinality = transaction.cardinality(&claim.predicate)?;
        let merged = ladder::merge(&ours, &theirs, cardinality, &is_stale);
        rulings.record(transaction, *key, merged, &checker)?;
    }
    Ok(())
}

/// What has been reverted on the agent's ref must stay so on main.
fn with_undoings(log: &KeyLog, events: &BTreeSet<EventId>) -> BTreeSet<EventId> {
    let mut wanted = events.clone();
    for id in log.causal_order() {
        let event = &log.events[&id];
        if event.kind() == Kind::Undone
            && event.overrides().iter().any(|undone| wanted.contains(undone))
        {
            wanted.insert(id);
        }
    }
    wanted
}

/// The session's side of the merge is its new events, and what it had seen of main.
fn side_of_session(both: &KeyLog, on_main: &KeyLog, on_agent: &KeyLog, new: &[EventId]) -> KeyLog {
    let mut seen = on_agent.ancestors(new);
    let seen_through_main = on_main.ancestors(&Vec::from_iter(seen.iter().copied()));
    seen.extend(seen_through_main);
    let own = both.events.iter().filter(|(id, _)| new.contains(id) || seen.contains(id));
    let events = own.map(|(id, event)| (*id, event.clone())).collect();
    KeyLog { claims: both.claims.clone(), events, ..KeyLog::default() }
}
