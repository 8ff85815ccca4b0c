//! Walking commits.

use std::collections::{BinaryHeap, HashMap, HashSet};

use super::{Commit, Git, Oid, process};
use crate::error::Result;

impl Git {
    /// The commit's parents that this clone has. A shallow clone lacks some.
    pub fn parents(&self, commit: &Commit) -> Result<Vec<Commit>> {
        commit
            .parents
            .iter()
            .filter(|id| self.has_object(**id))
            .map(|id| self.commit(*id))
            .collect()
    }

    pub fn merge_base(&self, one: Oid, other: Oid) -> Option<Oid> {
        // Git fails if there is none.
        self.run_line(&format!("merge-base {one} {other}")).ok()?.parse().ok()
    }

    /// Where the tip's own line stood at that time.
    pub fn first_parent_at(&self, tip: Oid, time: jiff::Timestamp) -> Option<Oid> {
        let before = time.as_second();
        let list = format!("rev-list --max-count=1 --first-parent --min-age={before} {tip} --");
        self.run_line(&list).ok()?.parse().ok()
    }

    /// The commit that a stored id names, if this clone has it.
    pub fn known_commit(&self, hex: Option<&str>) -> Option<Oid> {
        Oid::from_hex(hex?.as_bytes())
            .ok()
            .filter(|id| id.kind() == self.repo.object_hash() && self.commit(*id).is_ok())
    }

    /// The latest commits that changed the path, merged branches included, children first.
    pub fn commits_touching(
        &self,
        path: &str,
        tip: Oid,
        since: Option<Oid>,
        limit: usize,
    ) -> Result<Vec<Oid>> {
        let mut list = self.command_line(&format!(
            "--literal-pathspecs rev-list --topo-order --full-history --simplify-merges \
             --max-count={limit} {tip}"
        ));
        list.args(since.map(|since| format!("^{since}"))).args(["--", path]);
        Ok(process::ids_in(&process::text(list)?))
    }

    /// The commits behind `tip`, itself included, that have `commit` behind them.
    pub fn descendants(&self, commit: Oid, tip: Oid) -> Result<HashSet<Oid>> {
        let list = self.command_line(&format!("rev-list --ancestry-path {commit}..{tip} --"));
        Ok(process::ids_in(&process::text(list)?).into_iter().collect())
    }

    /// Every commit reachable from the tips: children before parents, otherwise newest first.
    pub fn history(&self, tips: &[Oid]) -> Result<Vec<Commit>> {
        let mut commits: HashMap<Oid, Commit> = HashMap::new();
        let mut children: HashMap<Oid, usize> = HashMap::new();
        let mut pending: Vec<Commit> =
            tips.iter().map(|tip| self.commit(*tip)).collect::<Result<_>>()?;
        while let Some(commit) = pending.pop() {
            if commits.contains_key(&commit.id) {
                continue;
            }
            for parent in self.parents(&commit)? {
                *children.entry(parent.id).or_default() += 1;
                pending.push(parent);
            }
            commits.insert(commit.id, commit);
        }
        Ok(children_first(commits, children))
    }

    /// Whether `ancestor` is `tip` or lies behind it.
    ///
    /// Walks back from both at once and stops where they meet, so it costs what lies between them.
    /// Dates only order the walk: a wrong clock makes it longer, never wrong.
    pub fn is_ancestor(&self, ancestor: Oid, tip: Oid) -> Result<bool> {
        let mut behind_ancestor = HashSet::new();
        let mut behind_tip = HashSet::from([tip]);
        // Those behind the tip that are neither visited nor known to lie behind the ancestor.
        let mut open = HashSet::from([tip]);
        let mut queue = BinaryHeap::new();
        for (id, from_tip) in [(ancestor, false), (tip, true)] {
            queue.push((self.commit(id)?.committer.time, from_tip, id));
        }
        while !open.is_empty()
            && let Some((_, from_tip, id)) = queue.pop()
        {
            if from_tip && id == ancestor {
                return Ok(true);
            }
            if from_tip && !open.remove(&id) {
                continue;
            }
            for parent in self.parents(&self.commit(id)?)? {
                let is_new = if from_tip {
                    !behind_ancestor.contains(&parent.id)
                        && behind_tip.insert(parent.id)
                        && open.insert(parent.id)
                } else {
                    open.remove(&parent.id);
                    behind_ancestor.insert(parent.id)
                };
                if is_new {
                    queue.push((parent.committer.time, from_tip, parent.id));
                }
            }
        }
        Ok(false)
    }
}

/// `children` says how many children each commit has among them.
fn children_first(
    mut commits: HashMap<Oid, Commit>,
    mut children: HashMap<Oid, usize>,
) -> Vec<Commit> {
    let mut ready: BinaryHeap<_> = commits
        .values()
        .filter(|commit| !children.contains_key(&commit.id))
        .map(|tip| (tip.committer.time, 0, tip.id))
        .collect();
    let mut ordered = Vec::with_capacity(commits.len());
    while let Some(commit) = ready.pop().and_then(|(.., id)| commits.remove(&id)) {
        for (position, parent) in commit.parents.iter().enumerate() {
            let Some(children_left) = children.get_mut(parent) else { continue };
            let Some(parent) = commits.get(parent) else { continue };
            *children_left -= 1;
            if *children_left == 0 {
                // Within one second, follow the line just shown, and the merged side first.
                let tie_breaker = ordered.len() * 2 + position + 1;
                ready.push((parent.committer.time, tie_breaker, parent.id));
            }
        }
        ordered.push(commit);
    }
    ordered
}
