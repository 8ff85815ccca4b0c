//! Putting all that was learned on this branch into `.lore.md`, for its pull request to accept.

use std::collections::BTreeSet;

use serde::Serialize;

use super::entries::{Planner, TurnedDown};
use super::work_tree::LoreFile;
use super::{retracted, route};
use crate::error::{Error, Result};
use crate::git::{Branches, Git, Oid, default_branch, hashed_branch};
use crate::memory::{Change, ClaimReport, Memory, Notice, Scope, routed};
use crate::model::{Claim, Event, Key, Kind, Standing};
use crate::search::index::{Catalog, Tag};
use crate::store::View;
use crate::store::refs::MemoryRef;

#[derive(Debug, Serialize)]
pub struct Proposal {
    #[serde(flatten)]
    pub change: Change,
    /// The entries that were added to the file or changed, and the proposals that it had already.
    pub entries: Vec<ClaimReport>,
    /// How many entries were taken out.
    pub removed: usize,
    /// How many of `entries` the file had already.
    #[serde(skip)]
    pub unchanged: usize,
}

/// Proposes one agent's claims; without a name, an agent's own, or for a person everyone's.
pub fn propose(memory: &Memory, agent: Option<&str>, turned_down: TurnedDown) -> Result<Proposal> {
    let branch = memory.git.current_branch().ok_or_else(|| {
        Error::input("HEAD is detached, so nothing was learned on this branch")
            .with_hint("switch to the branch of the pull request")
    })?;
    let _lock = route::lock(memory)?;
    let file = LoreFile::read(memory)?;
    let scope = if agent.is_none() && memory.caller.agent().is_none() {
        Scope::everyone()
    } else {
        Scope::of_agent(agent)
    };
    let agent_refs = memory.agent_refs(&scope)?;
    let teacher =
        if scope.all_agents { None } else { agent_refs.first().map(MemoryRef::to_string) };
    let view = memory.view(&scope)?;
    let names = names_of(memory, &view, &branch)?;
    let is_learned_here = |event: &Event| {
        if !event.code.branch.as_ref().is_some_and(|name| names.contains(name)) {
            return false;
        }
        teacher.is_none()
            || event.writer.agent.as_ref().map(|name| format!("agent/{name}")) == teacher
    };
    let waiting = routed::waiting(memory);
    let retracted = retracted::find(memory, &file.document)?;
    let is_touched = |key: &Key, own: &Standing| {
        let mut changes = key.events_about(Some(own.id)).filter(|(id, event)| {
            let is_change =
                event.is_removal() || matches!(event.kind(), Kind::Renewed | Kind::Cued);
            is_change && key.undone_by(id).is_none()
        });
        own.state.is_live() && key.basis(own).any(is_learned_here)
            || changes.any(|(_, event)| is_learned_here(event))
            || waiting.iter().any(|note| note.claim == own.id)
            || retracted.contains(&own.claim)
    };
    let catalog = Catalog::open(&view)?;
    let mut keys = BTreeSet::from_iter(waiting.iter().map(|note| note.key));
    keys.extend(retracted.iter().map(Claim::key));
    for name in &names {
        keys.append(&mut catalog.keys(Tag::Branch(name))?);
    }
    let checker = memory.checker();
    let planner = Planner {
        view: &view,
        checker: &checker,
        document: &file.document,
        is_touched: &is_touched,
        turned_down,
    };
    let mut plan = planner.plan(keys)?;
    let committed = file.change(memory, &plan)?;
    route::stop_waiting(memory, |note| {
        note.agent.is_none() || agent_refs.contains(&note.refname())
    })?;

    if plan.turned_down > 0 {
        plan.notices.push(Notice::TurnedDownBefore(plan.turned_down));
    }
    let removed = plan.removals();
    let unchanged = plan.standing.len();
    let placed = plan.placed.into_iter().map(|placed| placed.report);
    Ok(Proposal {
        change: Change::new(committed, &checker).with_notices(plan.notices),
        entries: placed.chain(plan.standing).collect(),
        removed,
        unchanged,
    })
}

/// The branch's name, and those that it had before: by its log, or else because a name that is gone
/// was used on one of this branch's own commits.
fn names_of(memory: &Memory, view: &View<'_>, branch: &str) -> Result<Vec<String>> {
    let catalog = Catalog::open(view)?;
    let branches = Branches::read(&memory.git)?;
    let own_commits = own_commits(&memory.git, branch)?;
    let mut names = vec![branch.to_owned(), hashed_branch(branch)];
    for name in catalog.tally(Tag::Branch(""))?.into_keys() {
        let mut was_ours = branches.was_renamed(&name, branch);
        if !was_ours && !own_commits.is_empty() && branches.tips(&name).is_empty() {
            for key in catalog.keys(Tag::Branch(&name))? {
                let log = view.log(key)?;
                was_ours |=
                    log.events.values().any(|event| was_made_on(event, &name, &own_commits));
            }
        }
        if was_ours {
            names.push(name);
        }
    }
    Ok(names)
}

/// The commits of the checked-out branch that the default branch lacks.
fn own_commits(git: &Git, branch: &str) -> Result<Vec<Oid>> {
    let Some(head) = git.try_head()? else { return Ok(Vec::new()) };
    match default_branch(git) {
        Some(default) if default.name != branch => git.commits_beyond(head, &[default.tip]),
        _ => Ok(Vec::new()),
    }
}

fn was_made_on(event: &Event, branch: &str, commits: &[Oid]) -> bool {
    if event.code.branch.as_deref() != Some(branch) {
        return false;
    }
    let Some(hex) = &event.code.commit else { return false };
    hex.parse().is_ok_and(|id| commits.contains(&id))
}
