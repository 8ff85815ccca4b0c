//! Taking agents' work to main: all of an agent's, or one session's.

use std::collections::BTreeSet;

use super::{Source, merge_all_or_none, replacements, stopped};
use crate::code::anchors::{Checker, Code};
use crate::error::Result;
use crate::git::Commit;
use crate::memory::exchange::rulings::{Merge, Rulings, merge_message};
use crate::memory::purge::scrub;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::{Event, EventId, KeyLog, Kind, ladder};
use crate::ops::history::revert::{Targets, events_of_session};
use crate::ops::review::approve::approve_where;
use crate::store::layout::{self, Item};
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
            let commit = scrub::without_purged(memory, commit)?;
            sources.push(Source { commit, label: format!("agent {name}") });
        }
    }
    let session = request.session.as_deref().map(|it| events_of_session(memory, it)).transpose()?;
    let main_tree = View::of_main(&memory.git)?.base_tree();
    let mut merge = match request.session.as_deref().zip(session.as_ref()) {
        Some((name, events)) => promote_session(memory, name, events, &sources)?,
        None => merge_all_or_none(memory, "Promote", &sources)?,
    };
    if !request.approve || !merge.rulings.conflicts.is_empty() {
        return Ok(Promotion { merge, undecided: 0 });
    }
    let mut brought: BTreeSet<EventId> =
        session.iter().flat_map(Targets::values).flatten().copied().collect();
    for source in sources.iter().filter(|_| session.is_none()) {
        let items = tree::gained_items(&memory.git, main_tree, source.commit.tree)?;
        brought.extend(items.into_iter().filter_map(|(_, item)| match item {
            Item::Event(id) => Some(id),
            Item::Claim(_) => None,
        }));
    }
    // Main may have some of it already, beside the drafts of a teammate's agent of the same name.
    let email = memory.git.identity()?.0.email;
    let is_earlier_work = |event: &Event| {
        session.is_none()
            && event.is_authored_by(&email)
            && event.writer.agent.as_ref().is_some_and(|it| names.contains(it))
    };
    // A dry run has left the drafts where they were.
    let scope = Scope { all_agents: memory.dry_run, ..Scope::default() };
    let mut approval =
        approve_where(memory, &scope, &|id, it| brought.contains(id) || is_earlier_work(it))?;
    approval.change.notices.retain(|it| {
        matches!(it, Notice::RivalDrafts(..) | Notice::PolicyLeftOut(_) | Notice::Remark(_))
    });
    let is_accepted =
        |id| approval.change.claims.iter().any(|it| it.id == id && it.state.is_accepted());
    for notice in &mut merge.change.notices {
        if let Notice::WouldReplace(new, old, writer, text) = notice
            && is_accepted(*new)
        {
            *notice = Notice::ReplacesPersons(*new, *old, writer.clone(), text.clone());
        }
    }
    merge.change.absorb(approval.change);
    Ok(Promotion { merge, undecided: approval.undecided })
}

/// The events are copied, since a merge would bring the agent's other sessions along.
fn promote_session(
    memory: &Memory,
    session: &str,
    events: &Targets,
    sources: &[Source],
) -> Result<Merge> {
    let (before, checker) = (View::of_main(&memory.git)?, memory.checker());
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
    let (at_head, checker) =
        (Checker::new(Code::committed(&memory.git), memory.now), memory.checker());
    for (key, own) in events {
        let (ours, there) = (transaction.log(*key)?, layout::read(&memory.git, from.tree, *key)?);
        // What has been reverted on the agent's ref must stay so on main.
        let mut wanted = own.clone();
        for id in there.causal_order() {
            let event = &there.events[&id];
            if event.kind() == Kind::Undone
                && event.overrides().iter().any(|it| wanted.contains(it))
            {
                wanted.insert(id);
            }
        }
        let is_new = |id: &EventId| there.events.contains_key(id) && !ours.events.contains_key(id);
        let new: Vec<EventId> = wanted.into_iter().filter(is_new).collect();
        let Some(claim) = there.any_claim().filter(|_| !new.is_empty()) else { continue };
        transaction.take(*key, from, &new)?;
        // The session's side of the merge is its events, and what it had seen of main.
        let (both, seen) = (transaction.log(*key)?, there.ancestors(&new));
        let seen = &seen | &ours.ancestors(&Vec::from_iter(seen.iter().copied()));
        let is_theirs = |(id, _): &(&EventId, _)| new.contains(id) || seen.contains(id);
        let theirs =
            both.events.iter().filter(is_theirs).map(|(id, it)| (*id, it.clone())).collect();
        let theirs = KeyLog { claims: both.claims.clone(), events: theirs };
        let cardinality = transaction.cardinality(&claim.predicate)?;
        let merged =
            ladder::merge(&ours, &theirs, cardinality, &|key, it| at_head.is_stale(key, it));
        rulings.record(transaction, *key, merged, &checker)?;
    }
    Ok(())
}
