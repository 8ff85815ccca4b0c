//! Merging an agent's or a remote's memory into the caller's.

pub mod promote;
pub mod resolve;

use std::collections::BTreeSet;

pub use promote::promote;
pub use resolve::resolve;

use crate::error::Result;
use crate::git::{Commit, Oid};
use crate::memory::exchange::admit;
use crate::memory::exchange::rulings::{self, Merge, MergeState, Rulings, merge_message};
use crate::memory::purge::scrub;
use crate::memory::{Change, Memory, Notice, describe_writer};
use crate::model::authority::replaced_persons;
use crate::model::{EventId, Key, KeyId, Standing, State};
use crate::store::origin::Origins;
use crate::store::refs::{self, MemoryRef};
use crate::store::validate::{self, Secrets};
use crate::store::{Committed, Transaction, View, fork_point, tree};
use crate::store::{layout, tracking};
use crate::support::text::one_line;

/// A commit to merge, and what to call it.
pub struct MergeSource {
    pub commit: Commit,
    pub label: String,
}

/// Merges an agent, a remote's memory or any memory commit into the caller's own ref.
pub fn merge(memory: &Memory, name: &str) -> Result<Merge> {
    let mut commit = refs::resolve(&memory.git, name, &memory.own_ref())?;
    let agent = refs::find_agent(&memory.git, name)?;
    let label = match &agent {
        Some(agent) => format!("agent {agent}"),
        None if names_an_address(memory, name)? => "fetched memory".to_owned(),
        None => one_line(name),
    };
    if agent.is_none() {
        commit = admit::admit(memory, commit.id, &label, Secrets::Refused)?;
    }
    let mut notices = Vec::new();
    match memory.caller.agent() {
        None => notices = scrub::obey_tombstones(memory, &mut [&mut commit])?,
        Some(_) => commit = scrub::without_purged(memory, commit)?,
    }
    let mut merge = merge_all_or_none(memory, "Merge", &[MergeSource { commit, label }])?;
    merge.change.notices.extend(notices);
    Ok(merge)
}

/// What is fetched from a path or a URL is kept under a name that spells it out.
fn names_an_address(memory: &Memory, name: &str) -> Result<bool> {
    let configured = memory.git.remotes();
    let fetched = tracking::names(&memory.git)?;
    let mut sources = fetched.iter().filter_map(|below| below.split('/').next());
    Ok(sources.any(|source| {
        name.split('/').any(|part| part == source)
            && !configured.iter().any(|remote| remote.split('/').next() == Some(source))
    }))
}

/// One merge commit for each source, so that each can be reverted alone. A conflict stops them all.
fn merge_all_or_none(memory: &Memory, verb: &str, sources: &[MergeSource]) -> Result<Merge> {
    let refname = memory.own_ref();
    let checker = memory.checker();
    let mut merge = Merge::default();
    if sources.len() > 1 || memory.dry_run {
        let mut rehearsal = Transaction::begin(&memory.git, &refname, &[])?;
        for source in sources {
            rulings::merge_into(memory, &mut rehearsal, &source.commit, &mut merge.rulings)?;
        }
        if !merge.rulings.conflicts.is_empty() {
            return stopped(memory, merge, sources);
        }
        if memory.dry_run {
            let rehearsed = rehearsal.rehearse()?;
            let replacements = replacements(&View::of_main(&memory.git)?, &rehearsed)?;
            merge.change = Change::new(rehearsed, &checker).with_notices(replacements);
            for source in sources {
                merge.change.notices.extend(credential_warning(memory, &refname, source)?);
            }
            return Ok(merge);
        }
        merge.rulings = Rulings::default();
    }
    if refname == MemoryRef::Main && !sources.is_empty() {
        memory.start_main()?;
    }
    for source in sources {
        let warning = credential_warning(memory, &refname, source)?;
        let before = View::of_main(&memory.git)?;
        let (committed, rulings) = memory.transact(&refname, &[], |transaction| {
            let mut rulings = Rulings::default();
            if !transaction.has_merged(&source.commit)? {
                rulings::merge_into(memory, transaction, &source.commit, &mut rulings)?;
            }
            if !rulings.conflicts.is_empty() {
                transaction.abandon();
            }
            Ok((merge_message(&format!("{verb} {}", source.label), [&rulings]), rulings))
        })?;
        if !rulings.conflicts.is_empty() {
            merge.rulings.conflicts = rulings.conflicts;
            return stopped(memory, merge, sources);
        }
        merge.change.notices.extend(replacements(&before, &committed)?);
        merge.change.add(committed, &checker);
        merge.change.notices.extend(warning);
        merge.change.notices.extend(reverts_in_the_way(memory, source)?);
        merge.rulings.decisions.extend(rulings.decisions);
    }
    Ok(merge)
}

/// Tells of text that looks like a credential, if the merge brings any to main.
fn credential_warning(
    memory: &Memory,
    refname: &MemoryRef,
    source: &MergeSource,
) -> Result<Option<Notice>> {
    if *refname != MemoryRef::Main {
        return Ok(None);
    }
    let ours = refname.tip(&memory.git)?.map_or(memory.git.empty_tree(), |ours| ours.tree);
    let suspects = validate::suspects(&memory.git, ours, source.commit.tree)?;
    Ok(suspects.purge_warning().map(Notice::Remark))
}

/// Names each claim that takes a person's place or waits to, however many others have changed.
fn replacements(before: &View<'_>, committed: &Committed) -> Result<Vec<Notice>> {
    let mut notices = Vec::new();
    let writer = |key: &Key, old: &Standing| {
        let mut words = old.supports.iter().map(|id| key.event(id));
        words.rfind(|event| event.is_by_person()).map_or("a person".into(), describe_writer)
    };
    for (after, changed) in &committed.changed {
        match after.standing(*changed) {
            Some(ended) if ended.state == State::Superseded => {
                let before = before.key(ended.claim.key())?;
                for new in after.live() {
                    let replaced = replaced_persons(&before, after, new.id);
                    for old in replaced.filter(|old| old.id == ended.id) {
                        let text = old.claim.object.clone();
                        notices.push(Notice::ReplacesPersons(
                            new.id,
                            old.id,
                            writer(&before, old),
                            text,
                        ));
                    }
                }
            }
            Some(draft) if draft.state == State::Draft => {
                for old in after.rivals(draft) {
                    if old.state.is_accepted() && after.is_persons(old) {
                        let text = old.claim.object.clone();
                        notices.push(Notice::WouldReplace(
                            draft.id,
                            old.id,
                            writer(after, old),
                            text,
                        ));
                    }
                }
            }
            _ => {}
        }
    }
    Ok(notices)
}

fn stopped(memory: &Memory, mut merge: Merge, sources: &[MergeSource]) -> Result<Merge> {
    if merge.change.commit.is_none() {
        merge.rulings.decisions.clear();
    }
    if !memory.dry_run {
        let commits = sources.iter().map(|source| source.commit.id).collect();
        MergeState::new(commits, &merge.rulings.conflicts).save(&memory.git)?;
    }
    Ok(merge)
}

/// Names the reverts that keep the source's own events from counting.
fn reverts_in_the_way(memory: &Memory, source: &MergeSource) -> Result<Vec<Notice>> {
    let Some(tip) = memory.own_ref().tip(&memory.git)? else { return Ok(Vec::new()) };
    // A purge may have erased the fork point. Then more keys are looked at, with the same result.
    let start = fork_point(&source.commit)
        .and_then(|id| memory.git.commit(id).ok())
        .map_or(memory.git.empty_tree(), |start| start.tree);
    let view = memory.view(&Default::default())?;
    let mut undoings: BTreeSet<(KeyId, EventId)> = BTreeSet::new();
    let brought = tree::gained_items(&memory.git, start, source.commit.tree)?;
    for group in brought.chunk_by(|(one, _), (next, _)| one == next) {
        let (key_id, _) = group[0];
        // Only an event that the source lacks can have undone its work behind its back.
        if layout::items(&memory.git, tip.tree, key_id)?.len()
            == layout::items(&memory.git, source.commit.tree, key_id)?.len()
        {
            continue;
        }
        let key = view.key(key_id)?;
        for (_, item) in group {
            if let Some(id) = item.event()
                && let Some(undoing) = key.undone_by(&id)
            {
                undoings.insert((key_id, undoing));
            }
        }
    }
    let mut origins = Origins::new(&memory.git, view.commits().cloned().collect());
    let mut reverts = BTreeSet::new();
    for (key, undoing) in undoings {
        if let Some(revert) = origins.of(key, undoing)? {
            reverts.insert(revert.id);
        }
    }
    let explain = |revert: Oid| Notice::UndoneByRevert(source.label.clone(), revert.to_string());
    Ok(reverts.into_iter().map(explain).collect())
}
