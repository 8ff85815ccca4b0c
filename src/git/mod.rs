//! The one door to git: gix for objects, refs and config, and the `git` binary for what gix lacks.

mod branches;
mod cache;
mod checkout;
mod erase;
mod first_parents;
mod history;
mod identity;
mod landing;
mod listing;
mod objects;
mod oldest;
mod overrides;
mod pack;
mod parallel;
mod portable;
mod private;
mod process;
mod project;
pub mod push_hook;
mod ref_lock;
mod ref_update;
mod reflog;
mod refs;
mod renames;
mod repack;
mod settings;
mod sharing;
mod signatures;
mod state;
mod transport;
mod tree;
mod user_settings;
mod versions;
mod wait;
mod withheld;
mod worktree;
mod writer;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gix_pack::cache::lru::StaticLinkedList;

pub use branches::{
    Branches, DefaultBranch, branch_name, code_ref, code_remote, default_branch, hashed_branch,
    is_branch, is_hashed_branch, memory_remote,
};
pub use cache::CacheFile;
pub use checkout::{checkout_of, other_worktree, project_of, superproject};
pub use first_parents::FirstParents;
pub use gix::ObjectId as Oid;
pub use gix::path::env::shell_command as shell;
pub use identity::{Identity, Repository, plain_remote};
pub use listing::ListedFile;
pub use objects::{Commit, NewCommit, Signature};
pub use pack::Pack;
pub use process::without_credentials;
pub use project::hash_of_path;
pub use reflog::{RefRecord, ReflogEntry};
pub use renames::Rename;
pub use settings::{Color, Settings, parse_share};
pub use sharing::{Mode, Sharing};
pub use signatures::SignatureState;
pub use state::{LockFile, StateFile};
pub use transport::{Connection, Depth, Pushed, Rejection};
pub use tree::{EntryKind, Leaf, TreeEntry};
pub use user_settings::days_to_keep_sessions;
#[cfg(feature = "embeddings")]
pub use user_settings::proxy_for;
pub use versions::Replaced;
pub use wait::{lock_within, on_long_wait};
pub use worktree::matches_glob;
pub use writer::Writer;

use crate::error::{Error, Result};
use crate::support::files::{OnPath, RealPath};

const CACHED_DELTA_BYTES: usize = 4 << 20;

#[derive(Clone)]
pub struct Git {
    repo: gix::Repository,
    git_dir: PathBuf,
    common_dir: PathBuf,
    work_tree: Option<PathBuf>,
    /// gix cannot read these refs, so the `git` binary does.
    has_reftable: bool,
    is_offline: bool,
    /// It has no remote, whatever the user's settings name.
    is_sealed: bool,
    settings: Settings,
    /// What `lore.remoteRef` has become since the settings were read.
    found_remote_ref: OnceCell<String>,
    trees: RefCell<HashMap<Oid, Rc<tree::Tree>>>,
}

impl Git {
    /// Opens the repository that holds `directory`, as git would find it.
    #[tracing::instrument(name = "open_repository", skip_all)]
    pub fn discover(directory: &Path) -> Result<Self> {
        let given = overrides::from_command_line(|git| git.current_dir(directory))?;
        let open = |trust: Option<gix::sec::Trust>| {
            gix::ThreadSafeRepository::discover_with_environment_overrides_opts(
                directory,
                Default::default(),
                |options, _| {
                    let options = match trust {
                        Some(trust) => gix::open::Options::default().with_enforced_trust(trust),
                        None => options,
                    };
                    options.bail_if_untrusted(true).cli_overrides(given.clone())
                },
            )
        };
        let repo = open(None).or_else(|cause| {
            ask_git_to_discover(directory)?;
            // Git takes `safe.directory` from its command line too, and gix does not.
            let reopened =
                if overrides::are_given() { open(Some(gix::sec::Trust::Full)) } else { Err(cause) };
            reopened
                .map_err(|cause| Error::repository(format!("cannot open the repository: {cause}")))
        })?;
        Self::from_gix(repo.to_thread_local())
    }

    /// The same repository, with its configuration read again.
    pub fn reopen(&self) -> Result<Self> {
        Self::discover(self.work_tree().unwrap_or(&self.git_dir))
    }

    fn from_gix(mut repo: gix::Repository) -> Result<Self> {
        // gix sets this up only with all of its features for speed. Without it, each tree is
        // rebuilt from the start of its chain of deltas.
        repo.objects.set_pack_cache(|| Box::new(StaticLinkedList::<64>::new(CACHED_DELTA_BYTES)));
        let real = |path: &Path| path.real_path().on("open", path);
        let ref_storage = settings::local_values(&repo, "extensions.refStorage").pop();
        Ok(Self {
            git_dir: real(repo.git_dir())?,
            common_dir: real(repo.common_dir())?,
            work_tree: repo.workdir().map(real).transpose()?,
            has_reftable: ref_storage.as_deref() == Some("reftable"),
            settings: Settings::read(&repo)?,
            found_remote_ref: OnceCell::new(),
            is_offline: false,
            is_sealed: false,
            trees: RefCell::default(),
            repo,
        })
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The ref on which the remote keeps main, if it is not left to the default.
    pub fn remote_ref(&self) -> Option<&str> {
        self.settings.remote_ref.as_ref().or(self.found_remote_ref.get()).map(String::as_str)
    }

    /// Lets the rest of this command go by a ref that no setting named when it began.
    pub fn assume_remote_ref(&self, name: &str) {
        self.found_remote_ref.get_or_init(|| name.to_owned());
    }

    /// The way to create a file or a folder in the git directory.
    pub fn sharing(&self) -> Sharing {
        self.settings.sharing
    }

    pub fn work_tree(&self) -> Option<&Path> {
        self.work_tree.as_deref()
    }

    /// Where this clone keeps its locks and caches. All worktrees share it.
    pub fn state_dir(&self) -> PathBuf {
        self.common_dir.join("lore")
    }

    /// This clone's own attributes, which no commit carries.
    pub fn attributes_file(&self) -> PathBuf {
        self.common_dir.join("info").join("attributes")
    }

    pub fn default_hooks_dir(&self) -> PathBuf {
        self.common_dir.join("hooks")
    }

    /// Where git looks for hooks. A relative `core.hooksPath` differs from worktree to worktree.
    pub fn hooks_dir(&self) -> PathBuf {
        match &self.settings.hooks_path {
            Some(path) => self.work_tree().unwrap_or(&self.git_dir).join(path),
            None => self.default_hooks_dir(),
        }
    }

    pub fn is_inside_git_dir(&self, path: &Path) -> bool {
        path.real_path().as_deref().unwrap_or(path).starts_with(&self.common_dir)
    }

    pub fn config(&self, key: &str) -> Option<String> {
        self.repo.config_snapshot().string(key).map(|value| value.to_string())
    }

    /// Every value of the key in this clone's own configuration file.
    pub fn local_config_values(&self, key: &str) -> Vec<String> {
        settings::local_values(&self.repo, key)
    }

    /// The author and the committer that git would use.
    pub fn identity(&self) -> Result<(Signature, Signature)> {
        // An identity that does not parse is as good as none.
        let usable = |found: Option<gix::Result<gix::actor::SignatureRef<'_>>>| {
            let signature = Signature::from_gix(found?.ok()?);
            if signature.name.is_empty() || signature.email.is_empty() {
                return None;
            }
            Some(signature)
        };
        let author = usable(self.repo.author()).ok_or_else(unknown_user)?;
        let committer = usable(self.repo.committer()).ok_or_else(unknown_user)?;
        Ok((author, committer))
    }
}

fn unknown_user() -> Error {
    // As in the shell that Gemini CLI gives its agent.
    let hides_settings =
        std::env::var_os("GIT_CONFIG_GLOBAL").is_some_and(|file| file == "/dev/null");
    let hint = if hides_settings {
        "this shell hides your global git settings; use the MCP tools, or set user.name \
         and user.email in this repository"
    } else {
        "run `git config --global user.name \"Your Name\"` \
         and `git config --global user.email you@example.com`"
    };
    Error::repository("git does not know who you are, and every change to memory has an author")
        .with_hint(hint)
}

/// gix knows that discovery failed; git says why in words that its users know.
fn ask_git_to_discover(directory: &Path) -> Result<()> {
    let mut probe = std::process::Command::new("git");
    probe.args(["rev-parse", "--git-dir"]).current_dir(directory).env("LC_ALL", "C");
    match process::capture(probe, None) {
        Err(error) if error.to_string().contains("not a git repository") => {
            Err(Error::repository(format!("{} is not in a git repository", directory.display()))
                .with_hint("run `git init` here, or name a repository with `-C DIR`"))
        }
        Err(error) => Err(error),
        Ok(_) => Ok(()),
    }
}
