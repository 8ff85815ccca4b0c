//! Proving that stored memory is whole.

use serde::Serialize;

use super::Lore;
use crate::error::{ErrorKind, Result};
use crate::store::layout::Item;
use crate::store::refs::{self, Line};
use crate::store::tree;
use crate::store::validate::{self, Secrets};

#[derive(Debug, Default, Serialize)]
pub struct Fsck {
    pub refs: usize,
    pub commits: usize,
    /// Claims and events on main.
    pub claims: usize,
    pub events: usize,
    pub problems: Vec<String>,
}

impl Lore {
    /// Checks every entry against its id, and every commit against its parents.
    pub fn fsck(&self) -> Result<Fsck> {
        let mut report = Fsck::default();
        let mut tips = Vec::new();
        for line in refs::all_lines(&self.git)? {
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
        for commit in &history {
            let mut problems =
                validate::commit(&self.git, commit, Secrets::Tolerated).unwrap_or_else(|error| vec![error.to_string()]);
            let lost = commit.parents.iter().filter(|parent| !self.git.has_object(**parent));
            problems.extend(lost.map(|parent| format!("history is cut: its parent {parent} is missing")));
            report
                .problems
                .extend(problems.iter().map(|problem| format!("commit {}: {problem}", commit.id.to_hex_with_len(10))));
        }
        report.commits = history.len();
        if let Ok(Some(main)) = Line::Main.tip(&self.git) {
            let items = tree::gained_items(&self.git, self.git.empty_tree(), main.tree).unwrap_or_default();
            report.claims = items.iter().filter(|(_, item)| matches!(item, Item::Claim(_))).count();
            report.events = items.len() - report.claims;
        }
        Ok(report)
    }
}
