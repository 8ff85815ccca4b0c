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
    // For each commit, its first parent and the oldest problem in its history.
    let mut judged: HashMap<Oid, (Option<Oid>, Option<String>)> = HashMap::new();
    for commit in
        memory.git.history(&tips.iter().map(|(_, tip)| *tip).collect::<Vec<_>>())?.iter().rev()
    {
        let inherited = commit.parents.iter().find_map(|parent| judged.get(parent)?.1.clone());
        let problem = inherited.or_else(|| problems_of(memory, commit).into_iter().next());
        judged.insert(commit.id, (commit.parents.first().copied(), problem));
    }
    let git = match memory.is_global {
        true => format!(
            "git -C {}",
            shell_word(&memory.git.state_dir().with_file_name("").to_string_lossy())
        ),
        false => "git".to_owned(),
    };
    let breach = |(refname, tip): (MemoryRef, Oid)| {
        let problem = judged.get(&tip)?.1.clone()?;
        let mut first_parents = std::iter::successors(Some(tip), |id| {
            judged[id].0.filter(|id| judged.contains_key(id))
        });
        let dropped = first_parents.clone().take_while(|id| judged[id].1.is_some()).count();
        let command = match first_parents.nth(dropped) {
            Some(sound) => format!("{git} update-ref {} {sound}", refname.ref_name()),
            None => format!("{git} update-ref -d {}", refname.ref_name()),
        };
        Some(Breach { refname, problem, command, dropped })
    };
    Ok(tips.into_iter().filter_map(breach).collect())
}
