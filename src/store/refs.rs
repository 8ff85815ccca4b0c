//! The names of memory refs, and the commits that they and other revisions name.

use std::fmt;

use super::layout::{self, FORMAT_VERSION};
use super::tracking;
pub use super::tracking::{REMOTES, SYNCED};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Commit, Git, Oid};
use crate::model::caller::ref_segment;
use crate::step::Step;
use crate::support::text::one_line;

pub const OWN: &str = "refs/lore/";
pub const MAIN: &str = "refs/lore/main";
pub const AGENTS: &str = "refs/lore/agent/";

/// A ref that this clone writes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum MemoryRef {
    Main,
    Agent(String),
}

impl MemoryRef {
    pub fn of_ref(name: &str) -> Option<Self> {
        if name == MAIN {
            return Some(Self::Main);
        }
        let agent = name.strip_prefix(AGENTS)?;
        Some(Self::Agent(agent.to_owned()))
    }

    pub fn ref_name(&self) -> String {
        match self {
            Self::Main => MAIN.to_owned(),
            Self::Agent(name) => format!("{AGENTS}{name}"),
        }
    }

    /// The ref's commit, checked to hold memory that this version reads.
    pub fn tip(&self, git: &Git) -> Result<Option<Commit>> {
        let name = self.ref_name();
        git.read_ref(&name)?.map(|id| memory_commit(git, id, &name)).transpose()
    }
}

impl fmt::Display for MemoryRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Main => f.write_str("main"),
            Self::Agent(name) => write!(f, "agent/{name}"),
        }
    }
}

/// Refuses a commit that is not memory, or that this version would misread.
pub fn memory_commit(git: &Git, id: Oid, name: &str) -> Result<Commit> {
    let commit = git.commit(id)?;
    match layout::format_version(git, commit.tree)? {
        Some(1..=FORMAT_VERSION) => Ok(commit),
        Some(version) if version > FORMAT_VERSION => {
            let message = format!(
                "{name} has format version {version}, \
                 and this git lore reads up to {FORMAT_VERSION}"
            );
            Err(Error::new(ErrorKind::NewerFormat, message)
                .with_hint("upgrade git lore; nothing was changed"))
        }
        _ => {
            let error = Error::damaged(format!(
                "{name} does not hold memory: its tree has no valid `format` file"
            ));
            let is_own_ref = name.starts_with(OWN);
            Err(if is_own_ref {
                error
            } else {
                error.with_steps("{} lists memory commits", [Step::Run("log --all-agents".into())])
            })
        }
    }
}

pub fn agent_names(git: &Git) -> Result<Vec<String>> {
    Ok(git.refs_under(AGENTS)?.into_iter().map(|(name, _)| name).collect())
}

/// Main and every agent's ref.
pub fn all_refs(git: &Git) -> Result<Vec<MemoryRef>> {
    let agents = agent_names(git)?.into_iter().map(MemoryRef::Agent);
    Ok([MemoryRef::Main].into_iter().chain(agents).collect())
}

/// The agent that a user means by the name, if it has a ref.
pub fn find_agent(git: &Git, name: &str) -> Result<Option<String>> {
    let bare = name.strip_prefix(AGENTS).or(name.strip_prefix("agent/")).unwrap_or(name);
    let names = agent_names(git)?;
    Ok([bare.to_owned(), ref_segment(bare)].into_iter().find(|candidate| names.contains(candidate)))
}

pub fn require_agent(git: &Git, name: &str) -> Result<String> {
    if let Some(agent) = find_agent(git, name)? {
        return Ok(agent);
    }
    let names = agent_names(git)?;
    let hint = if names.is_empty() {
        "no agent has written here yet; one does so with `LORE_SESSION=NAME git lore write`"
            .to_owned()
    } else {
        format!("the agents here are: {}", names.join(", "))
    };
    Err(Error::not_found(format!("there is no agent named `{}`", one_line(name))).with_hint(hint))
}

/// The memory commit that a revision names. `main`, `HEAD`, `agent/NAME`, `NAME` and `REMOTE/main`
/// stand for memory refs, and take git's suffixes such as `~2`.
pub fn resolve(git: &Git, revision: &str, head: &MemoryRef) -> Result<Commit> {
    let suffix_starts = [revision.find(['~', '^']), revision.find("@{")];
    let stem_length = suffix_starts.into_iter().flatten().min().unwrap_or(revision.len());
    let (stem, suffix) = revision.split_at(stem_length);
    let remote_refs = tracking::names(git)?;
    let remote_ref = stem.strip_prefix(REMOTES).unwrap_or(stem);
    let remote_main = format!("{stem}/main");
    let full_name = match stem {
        "main" => MAIN.to_owned(),
        "HEAD" | "@" => head.ref_name(),
        _ if remote_refs.contains(remote_ref) => tracking::latest_ref(git, remote_ref)?,
        _ => match find_agent(git, stem)? {
            Some(agent) => MemoryRef::Agent(agent).ref_name(),
            None if remote_refs.contains(&remote_main) => tracking::latest_ref(git, &remote_main)?,
            None => stem.to_owned(),
        },
    };
    let shown = format!("`{}`", one_line(revision));
    let id = git.resolve_commit(&format!("{full_name}{suffix}")).ok_or_else(|| {
        Error::not_found(format!("{shown} names no agent and no memory commit")).with_steps(
            "{} lists commits, and {} brings a remote's",
            [Step::Run("log --all-agents".into()), Step::Run("fetch REMOTE".into())],
        )
    })?;
    memory_commit(git, id, &shown)
}
