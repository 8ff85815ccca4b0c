//! Proving that stored memory is whole.

use std::collections::HashMap;

use serde::Serialize;

use super::damage::damaged_refs;
use crate::error::{ErrorKind, Result};
use crate::git::{Commit, Oid};
use crate::memory::Memory;
use crate::store::layout::Item;
use crate::store::refs::{self, MemoryRef};
use crate::store::tree;
use crate::store::validate::{self, Secrets};
use crate::support::text::{count, shell_word};

#[derive(Debug, Default, Serialize)]
pub struct Fsck {
    pub refs: usize,
    pub commits: usize,
    /// Claims and events on main.
    pub claims: usize,
    pub events: usize,
    pub problems: Vec<String>,
}

/// A ref whose history breaks the format's rules.
pub struct Breach {
    pub refname: MemoryRef,
    pub problem: String,
    /// The command that moves the ref to its last sound commit, and how many commits that drops.
    command: String,
    dropped: usize,
}

impl Breach {
    pub fn way_back(&self) -> String {
        let dropped = count(self.dropped, "commit");
        format!(
            "to give up the last {dropped} of {} and go back to a sound state, run `{}`",
            self.refname, self.command
        )
    }
}

/// Checks every entry against its id, and every commit against its parents.
pub fn fsck(memory: &Memory) -> Result<Fsck> {
    let mut report = Fsck::default();
    let mut tips = Vec::new();
    let damaged = damaged_refs(&memory.git)?;
    report.problems.extend(damaged.iter().map(|(_, problem)| problem.clone()));
    let is_damaged =
        |refname: &MemoryRef| damaged.iter().any(|(record, _)| record.name == refname.ref_name());
    let refnames = match refs::all_refs(&memory.git) {
        // One damaged ref can make the whole list unreadable, and it is reported already.
        Err(_) if !damaged.is_empty() => vec![MemoryRef::Main],
        refnames => refnames?,
    };
    for refname in refnames.into_iter().filter(|refname| !is_damaged(refname)) {
        match refname.tip(&memory.git) {
            Ok(tip) => tips.extend(tip.map(|tip| tip.id)),
            Err(error) if error.kind() == ErrorKind::NewerFormat => return Err(error),
            Err(error) => report.problems.push(format!("{refname}: {error}")),
        }
    }
    report.refs = tips.len();
    let history = memory.git.history(&tips).unwrap_or_else(|error| {
        report.problems.push(error.to_string());
        Vec::new()
    });
    report.problems.extend(history.iter().flat_map(|commit| problems_of(memory, commit)));
    report.commits = history.len();
    // Whatever stops the count is among the problems above.
    if let Ok(Some(main)) = MemoryRef::Main.tip(&memory.git) {
        let items =
            tree::gained_items(&memory.git, memory.git.empty_tree(), main.tree).unwrap_or_default();
        report.claims = items.iter().filter(|(_, item)| matches!(item, Item::Claim(_))).count();
        report.events = items.len() - report.claims;
    }
    Ok(report)
}

fn problems_of(memory: &Memory, commit: &Commit) -> Vec<String> {
    let mut problems = validate::commit(&memory.git, commit, Secrets::Tolerated)
        .unwrap_or_else(|error| vec![error.to_string()]);
    let lost = commit.parents.iter().filter(|parent| !memory.git.has_object(**parent));
    problems.extend(lost.map(|parent| format!("history is cut: its parent {parent} is missing")));
    problems
        .iter()
        .map(|problem| format!("commit {}: {problem}", commit.id.to_hex_with_len(10)))
        .collect()
}

pub fn breaches(memory: &Memory) -> Result<Vec<Breach>> {
    let mut tips = Vec::new();
    for refname in refs::all_refs(&memory.git)? {
        if let Err(error) = refname.tip(&memory.git)
            && error.kind() == ErrorKind::NewerFormat
        {
            return Err(error);
        }
        tips.extend(memory.git.read_ref(&refname.ref_name())?.map(|tip| (refname, tip)));
    }
    let ids: Vec<Oid> = tips.iter().map(|(_, tip)| *tip).collect();
    let checked = check_history(memory, &ids)?;
    let git = git_command(memory);
    let mut breaches = Vec::new();
    for (refname, tip) in tips {
        let Some(problem) = checked.get(&tip).and_then(|tip| tip.oldest_problem.clone()) else {
            continue;
        };
        let (sound, dropped) = last_sound_commit(&checked, tip);
        let command = match sound {
            Some(sound) => format!("{git} update-ref {} {sound}", refname.ref_name()),
            None => format!("{git} update-ref -d {}", refname.ref_name()),
        };
        breaches.push(Breach { refname, problem, command, dropped });
    }
    Ok(breaches)
}

struct CheckedCommit {
    first_parent: Option<Oid>,
    /// Of the commit and all of its history.
    oldest_problem: Option<String>,
}

fn check_history(memory: &Memory, tips: &[Oid]) -> Result<HashMap<Oid, CheckedCommit>> {
    let mut checked: HashMap<Oid, CheckedCommit> = HashMap::new();
    for commit in memory.git.history(tips)?.iter().rev() {
        let inherited =
            commit.parents.iter().find_map(|parent| checked.get(parent)?.oldest_problem.clone());
        let oldest_problem = inherited.or_else(|| problems_of(memory, commit).into_iter().next());
        let first_parent = commit.parents.first().copied();
        checked.insert(commit.id, CheckedCommit { first_parent, oldest_problem });
    }
    Ok(checked)
}

/// Going back by first parents, the first commit with a sound history, and how many come before it.
fn last_sound_commit(checked: &HashMap<Oid, CheckedCommit>, tip: Oid) -> (Option<Oid>, usize) {
    let mut dropped = 0;
    let mut next = Some(tip);
    while let Some(id) = next
        && let Some(commit) = checked.get(&id)
    {
        if commit.oldest_problem.is_none() {
            return (Some(id), dropped);
        }
        dropped += 1;
        next = commit.first_parent;
    }
    (None, dropped)
}

/// How the user runs git on this memory's repository.
fn git_command(memory: &Memory) -> String {
    if memory.store == crate::memory::Store::Project {
        return "git".to_owned();
    }
    let repository = memory.git.state_dir().with_file_name("");
    format!("git -C {}", shell_word(&repository.to_string_lossy()))
}
