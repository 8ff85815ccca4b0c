//! The code's own remote and default branch.

use super::{Git, Oid};

/// `origin`, or the only remote, or the one that the current branch follows.
pub fn code_remote(git: &Git) -> Option<String> {
    let remotes = git.remotes();
    let followed = || git.config(&format!("branch.{}.remote", git.current_branch()?));
    let only = remotes.first().filter(|_| remotes.len() == 1).cloned();
    [Some("origin".to_owned()), only, followed()].into_iter().flatten().find(|name| remotes.contains(name))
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
pub fn default_branch(git: &Git) -> Option<DefaultBranch> {
    let remote = code_remote(git)
        .filter(|remote| git.refs_under(&format!("refs/remotes/{remote}/")).is_ok_and(|refs| !refs.is_empty()));
    let prefix = remote.as_ref().map_or("refs/heads/".to_owned(), |remote| format!("refs/remotes/{remote}/"));
    let announced = || Some(git.symbolic_target(&format!("{prefix}HEAD"))?.strip_prefix(&prefix)?.to_owned());
    let usual = [git.config("init.defaultBranch"), Some("main".into()), Some("master".into()), Some("trunk".into())];
    let only_local = || {
        git.refs_under(&prefix)
            .ok()
            .filter(|branches| git.remotes().is_empty() && branches.len() == 1)?
            .pop()
            .map(|(name, _)| name)
    };
    let existing = |name: String| {
        let tracked = git.read_ref(&format!("{prefix}{name}")).ok()??;
        let synced = remote.as_ref().and_then(|remote| git.read_ref(&code_ref(remote)).ok()?);
        let tip = synced
            .filter(|synced| *synced != tracked && git.is_ancestor(tracked, *synced).unwrap_or(false))
            .unwrap_or(tracked);
        Some(DefaultBranch { name, remote: remote.clone(), tip })
    };
    match git.config("lore.defaultBranch") {
        Some(name) => existing(name),
        None => announced()
            .into_iter()
            .chain(usual.into_iter().flatten())
            .find_map(existing)
            .or_else(|| existing(only_local()?)),
    }
}
