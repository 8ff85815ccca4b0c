//! Finding memory that the team keeps on a branch, before a remote is taken to have none.

use super::run::Run;
use crate::error::{Error, Result};
use crate::git::{Connection, Depth, Git, LockFile, Oid};
use crate::memory::{Notice, Remote};
use crate::store::layout;
use crate::support::text::{file_name, one_line};

/// A branch that this clone has not fetched is looked at only if its name ends in one of these.
const USUAL_NAMES: [&str; 2] = [USUAL_BRANCH, "memory"];
pub const USUAL_BRANCH: &str = "lore";
/// Part of the name of each agent's branch.
const AGENT_MARK: &str = "-agent/";

impl Run<'_> {
    /// For a remote that lacks `refs/lore/main`. Returns whether the run now goes by a branch.
    pub fn turn_to_branch(&mut self) -> Result<bool> {
        let git = &self.memory.git;
        if git.remote_ref().is_some() || !self.remote.is_for_memory(git) {
            return Ok(false);
        }
        let Some(branch) = find(self.connection(), &self.remote)? else { return Ok(false) };
        let name = format!("refs/heads/{branch}");
        git.assume_remote_ref(&name);
        let on_branch = Remote::choose(git, None)?;
        if !self.memory.dry_run {
            configure(git, &self.remote, &on_branch, &name)?;
            self.tell([Notice::FoundOnBranch(on_branch.label(), one_line(&name))]);
        }
        self.remote = on_branch;
        Ok(true)
    }
}

fn configure(git: &Git, before: &Remote, after: &Remote, name: &str) -> Result<()> {
    // Git fails on a locked configuration, and another command may have found the same branch.
    let _lock = git.lock(LockFile::State)?;
    git.set_config("lore.remoteRef", name)?;
    let key = format!("remote.{}.fetch", before.name);
    if git.reopen()?.local_config_values(&key).contains(&before.refspec()) {
        git.remove_config(&key, &before.refspec())?;
        git.add_config(&key, &after.refspec())?;
    }
    Ok(())
}

fn find(connection: Connection<'_>, remote: &Remote) -> Result<Option<String>> {
    let git = connection.git;
    let mut found = Vec::new();
    for (name, tip) in connection.branches()? {
        if name.contains(AGENT_MARK) {
            continue;
        }
        // The branch may have moved on since this clone fetched it.
        let fetched = git.read_ref(&format!("refs/remotes/{}/{name}", remote.name)).ok().flatten();
        let has_usual_name = USUAL_NAMES.contains(&file_name(&name));
        let is_candidate = has_usual_name || fetched.is_some_and(|old| looks_like_memory(git, old));
        if is_candidate && holds_memory(connection, &name, tip)? {
            found.push(name);
        }
    }
    if found.iter().any(|name| name == USUAL_BRANCH) {
        return Ok(Some(USUAL_BRANCH.to_owned()));
    }
    if found.len() > 1 {
        let names = one_line(&found.join(", "));
        return Err(Error::input(format!(
            "{} has memory on several branches: {names}",
            remote.label()
        ))
        .with_hint("choose the team's with `git config lore.remoteRef refs/heads/NAME`"));
    }
    Ok(found.pop())
}

/// Goes by the tree alone, since a partial clone lacks the blobs.
pub fn looks_like_memory(git: &Git, commit: Oid) -> bool {
    let Ok(commit) = git.commit(commit) else { return false };
    matches!(git.entry_at(commit.tree, layout::FORMAT_PATH), Ok(Some(_)))
}

fn holds_memory(connection: Connection<'_>, branch: &str, tip: Oid) -> Result<bool> {
    let git = connection.git;
    let wanted = [(format!("refs/heads/{branch}"), String::new())];
    if !git.has_object(tip) {
        connection.fetch(&wanted, Depth::New)?;
    }
    // Memory shares no history with the code.
    if git.head().is_some_and(|head| git.merge_base(head, tip).is_some()) {
        return Ok(false);
    }
    let version = || layout::format_version(git, git.commit(tip)?.tree);
    if git.is_partial_clone() && version().is_err() {
        connection.fetch(&wanted, Depth::Again)?;
    }
    Ok(version()?.is_some())
}
