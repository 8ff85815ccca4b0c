//! Which remote holds the team's memory, and under which names.

use crate::error::{Error, Result};
use crate::git::{Connection, Git, Oid, memory_remote, without_credentials};
use crate::model::caller::ref_segment;
use crate::store::refs::{self, MemoryRef};
use crate::store::tracking;
use crate::support::text::one_line;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Remote {
    /// What git is given: a remote's name, or a URL.
    pub address: String,
    /// Its name below `refs/lore-remote/`.
    pub name: String,
    pub is_configured: bool,
    /// Where it keeps main.
    main_ref: String,
}

impl Remote {
    /// `lore.remote`, or else the code's own remote.
    pub fn for_memory(git: &Git) -> Option<Self> {
        if git.is_sealed() {
            return None;
        }
        Some(Self::new(git, memory_remote(git)?))
    }

    pub fn is_for_memory(&self, git: &Git) -> bool {
        Self::for_memory(git).as_ref() == Some(self)
    }

    /// The remote that the user named, or else the memory remote.
    pub fn choose(git: &Git, named: Option<&str>) -> Result<Self> {
        let remote = match named {
            Some(name) => Some(Self::new(git, name.to_owned())),
            None => Self::for_memory(git),
        };
        let remote = remote.ok_or_else(|| {
            Error::repository("this repository has no remote for memory").with_hint(
                "add one with `git remote add origin URL`, or choose among several \
                    with `git config lore.remote NAME`",
            )
        })?;
        if !remote.is_configured && !remote.address.contains([':', '/', '\\']) {
            return Err(Error::not_found(format!(
                "there is no remote named `{}`",
                one_line(&remote.address)
            ))
            .with_hint("`git remote` lists them; a URL works too"));
        }
        Ok(remote)
    }

    fn new(git: &Git, address: String) -> Self {
        let is_configured = git.remotes().contains(&address);
        let name = if is_configured {
            address.clone()
        } else {
            ref_segment(&without_credentials(&address))
        };
        let main_ref = git.remote_ref().unwrap_or(refs::MAIN).to_owned();
        Self { address, name, is_configured, main_ref }
    }

    pub fn label(&self) -> String {
        one_line(&without_credentials(&self.address))
    }

    /// Fit to be stored.
    pub fn url(&self, git: &Git) -> String {
        let configured = git.config(&format!("remote.{}.url", self.name));
        without_credentials(configured.as_deref().unwrap_or(&self.address))
    }

    /// What a commit may call it. The place of a repository on somebody's disk is nobody else's.
    pub fn public_label(&self) -> String {
        let label = self.label();
        if self.is_configured || label.starts_with("https://") {
            return label;
        }
        let is_name = |name: &&str| !name.is_empty() && *name != ".git";
        label.rsplit(['/', '\\', ':']).find(is_name).unwrap_or_default().to_owned()
    }

    pub fn connect<'a>(&'a self, git: &'a Git) -> Connection<'a> {
        Connection { git, remote: &self.address, unattended: None }
    }

    /// Nothing prompts, and the remote has a time limit.
    pub fn connect_unattended<'a>(&'a self, git: &'a Git) -> Connection<'a> {
        Connection { unattended: Some(git.settings().network_timeout), ..self.connect(git) }
    }

    /// The ref's name on the remote.
    pub fn their_ref(&self, refname: &MemoryRef) -> String {
        match refname {
            MemoryRef::Main => self.main_ref.clone(),
            MemoryRef::Agent(_) if self.main_ref == refs::MAIN => refname.ref_name(),
            MemoryRef::Agent(name) => format!("{}-agent/{name}", self.main_ref),
        }
    }

    /// Where plain git fetches the ref to. `git lore` keeps its records under this name too.
    pub fn tracking_ref(&self, refname: &MemoryRef) -> String {
        format!("{}{}/{refname}", refs::REMOTES, self.name)
    }

    /// Where `git lore` notes what it has fetched or pushed.
    pub fn synced_ref(&self, refname: &MemoryRef) -> String {
        tracking::synced_ref(&self.tracking_ref(refname))
    }

    /// What the remote had when either of the two last reached it.
    pub fn last_seen(&self, git: &Git, refname: &MemoryRef) -> Result<Option<Oid>> {
        tracking::latest(git, &self.tracking_ref(refname))
    }

    /// Where git's own refspec puts memory that lives on an ordinary branch.
    pub fn branch_tracking_ref(&self) -> Option<String> {
        let branch = self.main_ref.strip_prefix("refs/heads/")?;
        Some(format!("refs/remotes/{}/{branch}", self.name))
    }

    /// What makes a plain fetch bring memory.
    /// It is a glob, since a missing exact ref fails the fetch.
    pub fn refspec(&self) -> String {
        match self.main_ref.as_str() {
            refs::MAIN => format!("+refs/lore/*:{}{}/*", refs::REMOTES, self.name),
            mapped => format!("+{mapped}*:{}*", self.tracking_ref(&MemoryRef::Main)),
        }
    }
}
