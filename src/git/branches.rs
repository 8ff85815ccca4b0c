//! The code's own remote and default branch.

use std::collections::HashMap;

use super::{Git, Oid};
use crate::error::Result;
use crate::support::text::short_hash;

/// `origin`, or the only remote, or the one that the current branch follows.
pub fn code_remote(git: &Git) -> Option<String> {
    let remotes = git.remotes();
    if remotes.iter().any(|name| name == "origin") {
        return Some("origin".to_owned());
    }
    if let [only] = &remotes[..] {
        return Some(only.clone());
    }
    let followed = git.config(&format!("branch.{}.remote", git.current_branch()?));
    followed.filter(|name| remotes.contains(name))
}

/// `lore.remote`, or else the code's own remote.
pub fn memory_remote(git: &Git) -> Option<String> {
    git.settings.remote.clone().or_else(|| code_remote(git))
}

/// Where `sync` keeps the default branch, so as not to move the user's own tracking ref.
pub fn code_ref(remote: &str) -> String {
    format!("refs/lore-code/{remote}")
}

/// The branch that the team merges into.
#[derive(Debug, Clone)]
pub struct DefaultBranch {
    pub name: String,
    /// The remote that `tip` was read from. Without one it is the local branch.
    pub remote: Option<String>,
    pub tip: Oid,
}

/// `None` when this clone has not got it, as in a single-branch clone of another branch.
///
/// Also when its refs cannot be read: no other branch may stand in, since its `.lore.md` would
/// count as reviewed.
pub fn default_branch(git: &Git) -> Option<DefaultBranch> {
    find_default_branch(git).ok()?
}

fn find_default_branch(git: &Git) -> Result<Option<DefaultBranch>> {
    let remote = match code_remote(git) {
        Some(remote) if !git.refs_under(&format!("refs/remotes/{remote}/"))?.is_empty() => {
            Some(remote)
        }
        _ => None,
    };
    let prefix = match &remote {
        Some(remote) => format!("refs/remotes/{remote}/"),
        None => "refs/heads/".to_owned(),
    };
    let existing = |name: String| -> Result<Option<DefaultBranch>> {
        let Some(tracked) = git.read_ref(&format!("{prefix}{name}"))? else { return Ok(None) };
        let tip = match &remote {
            Some(remote) => latest_tip(git, remote, &name, tracked),
            None => tracked,
        };
        Ok(Some(DefaultBranch { name, remote: remote.clone(), tip }))
    };
    if let Some(name) = git.settings.default_branch.clone() {
        return existing(name);
    }
    let head = git.symbolic_target(&format!("{prefix}HEAD"));
    let announced = head.and_then(|target| target.strip_prefix(&prefix).map(str::to_owned));
    let preferred = git.config("init.defaultBranch").filter(|name| !name.is_empty());
    let usual = ["main", "master", "trunk"].map(String::from);
    for name in announced.into_iter().chain(preferred).chain(usual) {
        if let Some(branch) = existing(name)? {
            return Ok(Some(branch));
        }
    }
    match &git.refs_under(&prefix)?[..] {
        [(only, _)] if git.remotes().is_empty() => existing(only.clone()),
        _ => Ok(None),
    }
}

/// The copy that `sync` keeps, or in a fork the branch of `upstream`, if that is ahead of git's
/// tracking ref.
fn latest_tip(git: &Git, remote: &str, name: &str, tracked: Oid) -> Oid {
    let mut latest = tracked;
    for copy in [code_ref(remote), format!("refs/remotes/upstream/{name}")] {
        // Without a copy, git's tracking ref is an older state of the same branch.
        if let Ok(Some(tip)) = git.read_ref(&copy)
            && tip != latest
            && git.is_ancestor(latest, tip).unwrap_or(false)
        {
            latest = tip;
        }
    }
    latest
}

/// No branch's name can start with this.
const HASHED: char = '~';
const BRANCH_DIGITS: usize = 16;

pub fn hashed_branch(name: &str) -> String {
    if is_hashed_branch(name) {
        return name.to_owned();
    }
    format!("{HASHED}{}", short_hash(name, BRANCH_DIGITS))
}

pub fn is_hashed_branch(stored: &str) -> bool {
    stored.starts_with(HASHED)
}

/// Whether what memory has stored of a branch means the one with this name.
pub fn is_branch(stored: &str, name: &str) -> bool {
    stored == name || is_hashed_branch(stored) && stored == hashed_branch(name)
}

impl Git {
    /// A branch as memory may store it: by its name only if memory's remote knows that.
    pub fn storable_branch(&self, name: &str) -> String {
        let remote = memory_remote(self);
        let is_pushed = |remote: String| {
            matches!(self.read_ref(&format!("refs/remotes/{remote}/{name}")), Ok(Some(_)))
        };
        let is_default = || default_branch(self).is_some_and(|default| default.name == name);
        if remote.is_some_and(is_pushed) || is_default() {
            return name.to_owned();
        }
        hashed_branch(name)
    }
}

/// The branches of the code that this clone knows, its remotes' included.
pub struct Branches {
    tips: HashMap<String, Vec<Oid>>,
    local: Vec<String>,
    /// Today's name for each that a local branch once had.
    renamed: HashMap<String, String>,
    /// All of those names, by their hashes.
    by_hash: HashMap<String, String>,
}

impl Branches {
    pub fn read(git: &Git) -> Result<Self> {
        let mut tips: HashMap<String, Vec<Oid>> = HashMap::new();
        let remotes = git.remotes().into_iter().map(|remote| format!("refs/remotes/{remote}/"));
        let mut local = Vec::new();
        for (name, tip) in git.refs_under("refs/heads/")? {
            tips.insert(name.clone(), vec![tip]);
            local.push(name);
        }
        for prefix in remotes {
            for (name, tip) in git.refs_under(&prefix)? {
                tips.entry(name).or_default().push(tip);
            }
        }
        let mut renamed = HashMap::new();
        // A branch's log moves with it, and git does not translate this line.
        for (name, log) in git.reflogs("refs/heads/")? {
            let now = name.strip_prefix("refs/heads/").unwrap_or(&name);
            for entry in &log {
                if let Some(names) = entry.reason.strip_prefix("Branch: renamed refs/heads/")
                    && let Some((old, _)) = names.split_once(' ')
                {
                    renamed.insert(old.to_owned(), now.to_owned());
                }
            }
        }
        let names = tips.keys().chain(renamed.keys());
        let by_hash = names.map(|name| (hashed_branch(name), name.clone())).collect();
        Ok(Self { tips, local, renamed, by_hash })
    }

    /// What memory has stored of a branch, as a name if this clone has such a branch.
    fn unhashed<'a>(&'a self, stored: &'a str) -> &'a str {
        self.by_hash.get(stored).map_or(stored, String::as_str)
    }

    /// Empty for a branch that is gone, or that this clone has never had.
    pub fn tips(&self, name: &str) -> &[Oid] {
        let name = self.unhashed(name);
        let under_new_name = || self.tips.get(self.renamed.get(name)?);
        self.tips.get(name).or_else(under_new_name).map_or(&[], Vec::as_slice)
    }

    /// Where each local branch ends. A remote's copy counts, since it is what a pull request had.
    pub fn local_ends(&self) -> impl Iterator<Item = Oid> {
        self.local.iter().filter_map(|name| self.tips(name).last().copied())
    }

    pub fn was_renamed(&self, old: &str, new: &str) -> bool {
        self.renamed.get(self.unhashed(old)).is_some_and(|now| now == new)
    }
}

/// The name of a branch that memory has stored. `None` if this clone has never known it.
pub fn branch_name(git: &Git, stored: &str) -> Option<String> {
    if !is_hashed_branch(stored) {
        return Some(stored.to_owned());
    }
    git.withheld(stored).or_else(|| Branches::read(git).ok()?.by_hash.remove(stored))
}
