//! Putting what was learned on this branch into `.lore.md`, for its pull request to approve.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use serde::Serialize;

use super::apply::name;
use super::disk::{self, read_if_present, replace_file, with_line_ends_of};
use super::export::{is_derived, item};
use super::lookup::stored;
use super::versions::Versions;
use crate::error::{Error, Result};
use crate::git::{Branches, Git, Oid, default_branch, hashed_branch};
use crate::loremd::{self, Document, Editor, Entry, Item, Section, marker};
use crate::memory::{Change, ClaimReport, Memory, Notice, Scope};
use crate::model::{Cardinality, Event, Key, KeyId, Observed, Standing, policy};
use crate::search::index::{Catalog, Tag};
use crate::store::refs::MemoryRef;
use crate::store::{Committed, Message, View};

/// What to do with a claim that was proposed before and is no longer in the file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TurnedDown {
    LeaveOut,
    PutBack,
}

#[derive(Debug, Serialize)]
pub struct Proposal {
    #[serde(flatten)]
    pub change: Change,
    /// The entries that were added to the file.
    pub entries: Vec<ClaimReport>,
}

struct Candidate<'a> {
    item: Item,
    report: ClaimReport,
    /// The entry that it takes the place of.
    replaces: Option<&'a Entry>,
    /// What main lacks to approve it later. `None` if it is accepted or proposed there already.
    proposal: Option<Event<Observed>>,
}

/// Proposes one agent's claims; without a name, an agent's own, or for a person everyone's.
pub fn propose(
    memory: &Memory,
    agent: Option<&str>,
    turned_down_before: TurnedDown,
) -> Result<Proposal> {
    let branch = memory.git.current_branch().ok_or_else(|| {
        Error::input("HEAD is detached, so nothing was learned on this branch")
            .with_hint("switch to the branch of the pull request")
    })?;
    let path = disk::lore_file(memory)?;
    let bytes = read_if_present(&path)?.unwrap_or_default();
    let mut text = loremd::decode_file(&bytes).map_err(|error| error.at(loremd::FILE_NAME))?;
    if text.trim().is_empty() {
        text = loremd::render(Vec::new(), &Document::default());
    }
    let document = loremd::parse(&text).map_err(|error| error.at(loremd::FILE_NAME))?;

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
    let mut notices = Vec::new();
    let candidates = candidates(
        memory,
        &view,
        &names,
        &document,
        &is_learned_here,
        turned_down_before,
        &mut notices,
    )?;

    let committed = record_proposals(memory, &candidates)?;

    if !candidates.is_empty() && !memory.dry_run {
        let was_in_step = disk::remembered_base(memory, &path).is_none_or(|base| base == bytes);
        let new = with_line_ends_of(&bytes, add_entries(&text, &document, &candidates));
        replace_file(&path, &new)?;
        if was_in_step && is_committed_or_remembered(memory, &path, &document) {
            disk::remember_base(memory, &path, new.as_bytes());
        }
    }
    let entries = candidates.into_iter().map(|candidate| candidate.report).collect();
    Ok(Proposal {
        change: Change::new(committed, &memory.checker()).with_notices(notices),
        entries,
    })
}

/// Puts the candidates on main, marked as one run, so that a merge of some shows which were dropped.
fn record_proposals(memory: &Memory, candidates: &[Candidate<'_>]) -> Result<Committed> {
    let ids: String = candidates.iter().map(|candidate| candidate.report.id.to_string()).collect();
    let run = blake3::hash(ids.as_bytes()).to_hex()[..16].to_owned();
    let (committed, ()) = memory.transact(&MemoryRef::Main, &[], |transaction| {
        let mut proposed = Vec::new();
        for Candidate { item, proposal, .. } in candidates {
            let Some(mut event) = proposal.clone() else { continue };
            event.body.proposal = Some(run.clone());
            event.body.marker = Some(item.marker.clone());
            transaction.record(&item.claim, event).map_err(|error| error.at(name(&item.claim)))?;
            proposed.push(&item.claim);
        }
        Ok((Message::about("Propose", proposed.into_iter()), ()))
    })?;
    Ok(committed)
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

/// Whether the file had no hand edits, which must not vanish into a new base.
fn is_committed_or_remembered(
    memory: &Memory,
    path: &std::path::Path,
    document: &Document,
) -> bool {
    if disk::remembered_base(memory, path).is_some() {
        return true;
    }
    let committed = match memory.git.head() {
        Some(head) => Versions::new(memory, loremd::FILE_NAME).at(head),
        None => Ok(Rc::default()),
    };
    // A committed version that cannot be read shows nothing, so the base is then left alone.
    committed.is_ok_and(|committed| loremd::history::distance(&committed, document) == 0)
}

fn candidates<'d>(
    memory: &Memory,
    view: &View<'_>,
    names: &[String],
    document: &'d Document,
    is_learned_here: &dyn Fn(&Event) -> bool,
    turned_down_before: TurnedDown,
    notices: &mut Vec<Notice>,
) -> Result<Vec<Candidate<'d>>> {
    let mut in_file: HashMap<KeyId, Vec<&Entry>> = HashMap::new();
    for entry in &document.entries {
        in_file.entry(entry.claim.key()).or_default().push(entry);
    }
    let main = View::new(&memory.git, view.base.clone(), Vec::new());
    let checker = memory.checker();
    let mut candidates = Vec::new();
    let mut turned_down = 0;
    let catalog = Catalog::open(view)?;
    let mut keys = BTreeSet::new();
    for name in names {
        keys.append(&mut catalog.keys(Tag::Branch(name))?);
    }
    for key_id in keys {
        let key = view.key(key_id)?;
        let on_main = main.key(key_id)?;
        let entries = in_file.remove(&key_id).unwrap_or_default();
        let entry_of = |claim| {
            entries.iter().copied().find(|entry| {
                stored(&key, &entry.claim, document.dialect)
                    .is_some_and(|standing| standing.id == claim)
            })
        };
        let learned: Vec<&Standing> = key
            .live()
            .filter(|live| {
                key.basis(live).any(is_learned_here)
                    && !is_derived(&key, live)
                    && !policy::is_setting(&live.claim)
            })
            .collect();
        let is_one = key.cardinality == Cardinality::One;
        let new_values = learned
            .iter()
            .filter(|live| !on_main.standing(live.id).is_some_and(|own| own.state.is_accepted()));
        let has_rival = |one: &&Standing| {
            new_values.clone().any(|other| other.id != one.id && !key.are_apart(one, other))
        };
        if is_one && new_values.clone().any(has_rival) {
            notices.push(Notice::RivalsOnBranch(name(&learned[0].claim)));
            continue;
        }
        // Beside a new value, the one that it is to replace is no candidate.
        let is_outdone = |live: &Standing| {
            is_one
                && live.state.is_accepted()
                && learned
                    .iter()
                    .any(|other| !other.state.is_accepted() && !key.are_apart(live, other))
        };
        for standing in
            learned.iter().filter(|live| entry_of(live.id).is_none() && !is_outdone(live))
        {
            let was_proposed = on_main
                .events()
                .any(|(_, event)| event.claim == Some(standing.id) && event.is_proposal());
            if was_proposed && turned_down_before == TurnedDown::LeaveOut {
                turned_down += 1;
                continue;
            }
            let replaces = if is_one {
                entries.iter().copied().find(|entry| {
                    stored(&key, &entry.claim, document.dialect)
                        .is_none_or(|old| !key.are_apart(old, standing))
                })
            } else {
                key.latest(standing, |event| event.replaces).and_then(entry_of)
            };
            let marker = replaces.and_then(|entry| entry.marker.clone()).or_else(|| {
                // The key's marker may be that of another package's entry.
                if key.standings.iter().any(|other| key.are_apart(standing, other)) {
                    return Some(marker::from_hash(&standing.id.0));
                }
                marker::assign(&key, &[standing.id]).into_values().next()
            });
            // A renamed note has brought its marker along, and the entry has the old title.
            let has_marker = |entry: &&Entry| {
                marker.is_some() && entry.marker == marker && entry.claim.key() != key_id
            };
            let replaces = replaces.or_else(|| document.entries.iter().find(has_marker));
            let is_on_main = on_main.standing(standing.id).is_some_and(|own| {
                own.state.is_accepted() || (was_proposed && own.state.is_live())
            });
            candidates.push(Candidate {
                item: item(&key, standing, &checker, marker.unwrap_or_default()),
                report: ClaimReport::new(&key, standing, &checker),
                replaces,
                proposal: if is_on_main { None } else { as_proposal(&key, standing) },
            });
        }
    }
    if turned_down > 0 {
        notices.push(Notice::TurnedDownBefore(turned_down));
    }
    Ok(candidates)
}

/// The claim's best observation, waiting and overriding nothing, so that it changes no one's
/// memory.
fn as_proposal(key: &Key, standing: &Standing) -> Option<Event<Observed>> {
    let best = key.basis(standing).rev().min_by_key(|event| event.tier())?;
    let mut event = best.clone().into_observed()?;
    event.body.waits = true;
    event.body.first_import = false;
    event.body.overrides = Vec::new();
    event.body.proposes = standing.basis.clone();
    event.carry_cue(key.word_on_cue(standing));
    Some(event)
}

fn add_entries(text: &str, document: &Document, candidates: &[Candidate<'_>]) -> String {
    let mut editor = Editor::new(text, document);
    let mut replaced = Vec::new();
    for Candidate { item, replaces, .. } in candidates {
        let section =
            if item.section == Section::Stale { Section::Stale } else { Section::Current };
        let mut item = item.clone();
        let mut old = *replaces;
        if let Some(entry) = old {
            if replaced.contains(&entry.id) {
                // Another candidate has taken that entry's place, and its marker.
                old = None;
                item.marker = marker::from_hash(&item.claim.id().0);
            } else {
                replaced.push(entry.id);
            }
        }
        let block = loremd::entry_block(&item, document.dialect);
        match old {
            Some(old) if old.section == section => editor.replace(old, block),
            Some(old) => {
                editor.remove_lines(&old.span);
                editor.insert(section, &item.claim, block);
            }
            None => editor.insert(section, &item.claim, block),
        }
    }
    editor.finish()
}
