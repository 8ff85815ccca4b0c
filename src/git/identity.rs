//! What a repository is known by when its path has changed.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Git, Oid, project_of};
use crate::support::files::RealPath;

/// Clones can name each other as their remotes.
const LONGEST_CHAIN_OF_CLONES: usize = 8;

/// Empty text means unknown.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Identity {
    /// Of the main work tree.
    pub path: String,
    /// Of the git directory on its disk, which a move keeps and a copy does not.
    pub mark: String,
    /// A commit that any whole clone holds.
    pub commit: String,
    pub remote: String,
}

impl Identity {
    /// Whether the repository is still where it was seen.
    pub fn is_in_place(&self) -> bool {
        let path = Path::new(&self.path);
        path.is_absolute() && git_directory(path).is_some() && mark_of(path) == self.mark
    }
}

pub struct Repository {
    git: Git,
    /// Without the commit, which takes a walk through the history.
    pub identity: Identity,
}

impl Repository {
    pub fn open(top: &Path) -> Option<Self> {
        git_directory(top)?;
        Some(Self::new(Git::open_project(top)?.offline(), top))
    }

    /// The repository that is open already, from whichever of its worktrees.
    pub fn of(git: &Git) -> Self {
        let top = match git.work_tree() {
            Some(checkout) => project_of(checkout).unwrap_or_else(|| checkout.to_owned()),
            None => git.common_dir.clone(),
        };
        Self::new(git.clone().offline(), &top)
    }

    fn new(git: Git, top: &Path) -> Self {
        let mut names = git.remotes();
        names.sort_by_key(|name| name != "origin");
        let url = names.first().and_then(|name| git.config(&format!("remote.{name}.url")));
        let identity = Identity {
            path: top.display().to_string(),
            mark: mark_of(top),
            commit: String::new(),
            remote: url.map(|url| plain_remote(&url, top)).unwrap_or_default(),
        };
        Self { git, identity }
    }

    /// A clone of a checkout on this machine takes that checkout's remote for its own.
    pub fn with_first_remote(mut self) -> Self {
        for _ in 0..LONGEST_CHAIN_OF_CLONES {
            let source = Path::new(&self.identity.remote);
            // A bare repository is where a project lives, whatever it was once copied from.
            if !source.is_absolute() || !source.join(".git").exists() {
                break;
            }
            match Self::open(source) {
                Some(source) if !source.identity.remote.is_empty() => {
                    self.identity.remote = source.identity.remote;
                }
                _ => break,
            }
        }
        self
    }

    /// `None` before the first commit.
    pub fn head(&self) -> Option<String> {
        self.git.head().map(|head| head.to_string())
    }

    /// `None` before the first commit.
    pub fn first_commit(&self) -> Option<String> {
        self.git.run_line("rev-list --max-parents=0 --first-parent HEAD --").ok()
    }

    /// Whether the other is this repository, or a clone of the same. A shared first commit does not
    /// show that by itself, since projects that start from one template have it too.
    pub fn is_same(&self, other: &Identity) -> bool {
        let own = &self.identity;
        let agree = |one: &str, other: &str| !one.is_empty() && one == other;
        if agree(&own.mark, &other.mark) || agree(&own.remote, &other.remote) {
            return true;
        }
        if own.path == other.path {
            return other.commit.is_empty() || self.holds(&other.commit);
        }
        let is_cloned = own.remote == other.path || other.remote == own.path;
        is_cloned && self.holds(&other.commit)
    }

    /// Whether the other has gone and this may be what became of it, as on another disk.
    pub fn may_succeed(&self, other: &Identity) -> bool {
        (self.identity.remote.is_empty() || other.remote.is_empty())
            && !other.is_in_place()
            && self.holds(&other.commit)
    }

    pub fn holds(&self, commit: &str) -> bool {
        Oid::from_hex(commit.as_bytes()).is_ok_and(|commit| {
            commit.kind() == self.git.repo.object_hash() && self.git.repo.has_object(commit)
        })
    }

    /// Also those whose folders were deleted without telling git.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let linked = self.git.repo.worktrees().unwrap_or_default();
        linked.iter().filter_map(|worktree| worktree.base().ok()).collect()
    }

    /// Whether it has the branch, or has merged it.
    pub fn knows_branch(&self, name: &str) -> bool {
        let exists = |prefix: &str| {
            self.git.read_ref(&format!("refs/{prefix}/{name}")).is_ok_and(|tip| tip.is_some())
        };
        let was_merged = || {
            let log = std::fs::read(self.git.repo.common_dir().join("logs/HEAD"));
            let entry = format!("\tmerge {name}: ");
            log.is_ok_and(|log| memchr::memmem::find(&log, entry.as_bytes()).is_some())
        };
        exists("heads") || exists("remotes/origin") || was_merged()
    }
}

/// A bare repository with worktrees is its own.
fn git_directory(top: &Path) -> Option<PathBuf> {
    [top.join(".git"), top.to_owned()].into_iter().find(|path| gix::discover::is_git(path).is_ok())
}

/// Numbers of files are used again, so without a time of birth there is no mark.
fn mark_of(top: &Path) -> String {
    let mark = || {
        let directory = git_directory(top)?.metadata().ok()?;
        let born = directory.created().ok()?.duration_since(std::time::UNIX_EPOCH).ok()?;
        #[cfg(unix)]
        let number = std::os::unix::fs::MetadataExt::ino(&directory);
        #[cfg(not(unix))]
        let number = 0;
        Some(format!("{number} {}", born.as_nanos()))
    };
    mark().unwrap_or_default()
}

/// One spelling for every way to reach a remote, without credentials. A path is relative to `top`.
pub fn plain_remote(url: &str, top: &Path) -> String {
    let url = url.strip_prefix("file://").unwrap_or(url);
    if url.is_empty() {
        return String::new();
    }
    let Some((authority, path)) = authority_and_path(url) else {
        let path = top.join(url.trim_end_matches('/').trim_end_matches("/.git"));
        return path.real_path().unwrap_or(path).display().to_string();
    };
    let host_and_port = authority.rsplit_once('@').map_or(authority, |(_, rest)| rest);
    let host = host_and_port.split_once(':').map_or(host_and_port, |(host, _)| host);
    format!("{host}/{}", path.trim_matches('/').trim_end_matches(".git")).to_lowercase()
}

/// Of `scheme://authority/path` or `authority:path`. `None` for a local path.
fn authority_and_path(url: &str) -> Option<(&str, &str)> {
    if let Some((_, rest)) = url.split_once("://") {
        // A password may hold a slash, so it goes first.
        let rest = rest.rsplit_once('@').map_or(rest, |(_, rest)| rest);
        return Some(rest.split_once('/').unwrap_or((rest, "")));
    }
    // One letter before the colon is a drive.
    url.split_once(':').filter(|(authority, _)| authority.len() > 1 && !authority.contains('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remote_has_one_spelling() {
        for url in [
            "git@Example.com:team/app.git",
            "ssh://git@example.com:22/team/app",
            "https://user:secret@example.com/team/app.git/",
        ] {
            assert_eq!(plain_remote(url, Path::new("/")), "example.com/team/app");
        }
    }
}
