//! Proving that stored memory is whole.

use std::collections::HashMap;

use serde::Serialize;

use super::Lore;
use super::team::doctor::damaged_refs;
use crate::error::{ErrorKind, Result};
use crate::git::{Commit, Oid};
use crate::store::layout::Item;
use crate::store::refs::{self, Line};
use crate::store::tree;
use crate::store::validate::{self, Secrets};
use crate::text::{count, shell_word};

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
pub(super) struct Breach {
    pub line: Line,
    pub problem: String,
    /// The command that moves the ref to its last sound commit, and how many commits that drops.
    command: String,
    dropped: usize,
}

impl Breach {
    pub fn way_back(&self) -> String {
        let dropped = count(self.dropped, "commit");
        format!("to give up the last {dropped} of {} and go back to a sound state, run `{}`", self.line, self.command)
    }
}

impl Lore {
    /// Checks every entry against its id, and every commit against its parents.
    pub fn fsck(&self) -> Result<Fsck> {
        let mut report = Fsck::default();
        let mut tips = Vec::new();
        let damaged = damaged_refs(&self.git)?;
        report.problems.extend(damaged.iter().map(|(_, problem)| problem.clone()));
        let is_damaged = |line: &Line| damaged.iter().any(|(record, _)| record.name == line.ref_name());
        let lines = match refs::all_lines(&self.git) {
            // One damaged ref can make the whole list unreadable, and it is reported already.
            Err(_) if !damaged.is_empty() => vec![Line::Main],
            lines => lines?,
        };
        for line in lines.into_iter().filter(|line| !is_damaged(line)) {
            match line.tip(&self.git) {
                Ok(tip) => tips.extend(tip.map(|tip| tip.id)),
                Err(error) if error.kind() == ErrorKind::NewerFormat => return Err(error),
                Err(error) => report.problems.push(format!("{line}: {error}")),
            }
        }
        report.refs = tips.len();
        let history = self.git.history(&tips).unwrap_or_else(|error| {
            report.problems.push(error.to_string());
            Vec::new()
        });
        report.problems.extend(history.iter().flat_map(|commit| self.problems_of(commit)));
        report.commits = history.len();
        // Whatever stops the count is among the problems above.
        if let Ok(Some(main)) = Line::Main.tip(&self.git) {
            let items = tree::gained_items(&self.git, self.git.empty_tree(), main.tree).unwrap_or_default();
            report.claims = items.iter().filter(|(_, item)| matches!(item, Item::Claim(_))).count();
            report.events = items.len() - report.claims;
        }
        Ok(report)
    }

    fn problems_of(&self, commit: &Commit) -> Vec<String> {
        let mut problems =
            validate::commit(&self.git, commit, Secrets::Tolerated).unwrap_or_else(|error| vec![error.to_string()]);
        let lost = commit.parents.iter().filter(|parent| !self.git.has_object(**parent));
        problems.extend(lost.map(|parent| format!("history is cut: its parent {parent} is missing")));
        problems.iter().map(|problem| format!("commit {}: {problem}", commit.id.to_hex_with_len(10))).collect()
    }

    pub(super) fn breaches(&self) -> Result<Vec<Breach>> {
        let mut tips = Vec::new();
        for line in refs::all_lines(&self.git)? {
            if let Err(error) = line.tip(&self.git)
                && error.kind() == ErrorKind::NewerFormat
            {
                return Err(error);
            }
            tips.extend(self.git.read_ref(&line.ref_name())?.map(|tip| (line, tip)));
        }
        // For each commit, its first parent and the oldest problem in its history.
        let mut judged: HashMap<Oid, (Option<Oid>, Option<String>)> = HashMap::new();
        for commit in self.git.history(&tips.iter().map(|(_, tip)| *tip).collect::<Vec<_>>())?.iter().rev() {
            let inherited = commit.parents.iter().find_map(|parent| judged.get(parent)?.1.clone());
            let problem = inherited.or_else(|| self.problems_of(commit).into_iter().next());
            judged.insert(commit.id, (commit.parents.first().copied(), problem));
        }
        let git = match self.is_global {
            true => format!("git -C {}", shell_word(&self.git.state_dir().with_file_name("").to_string_lossy())),
            false => "git".to_owned(),
        };
        let breach = |(line, tip): (Line, Oid)| {
            let problem = judged.get(&tip)?.1.clone()?;
            let mut first_parents =
                std::iter::successors(Some(tip), |id| judged[id].0.filter(|id| judged.contains_key(id)));
            let dropped = first_parents.clone().take_while(|id| judged[id].1.is_some()).count();
            let command = match first_parents.nth(dropped) {
                Some(sound) => format!("{git} update-ref {} {sound}", line.ref_name()),
                None => format!("{git} update-ref -d {}", line.ref_name()),
            };
            Some(Breach { line, problem, command, dropped })
        };
        Ok(tips.into_iter().filter_map(breach).collect())
    }
}
