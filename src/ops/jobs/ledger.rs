//! What this clone remembers of its jobs. It holds ids and counts, and no session's text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::git::{StateFile, project_of};
use crate::memory::Memory;
use crate::model::{ClaimId, KeyId};
use crate::sessions::{SessionRow, Store};
use crate::support::files::{self, OnPath};

/// Every prompt starts so, which keeps a job's own session from being curated.
pub const OPENING: &str = "This is a job from git lore.";
/// How the name of the session starts that each run of the curator is.
pub const CURATOR_SESSION: &str = "curate-";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// What has come of each cluster, by the id of one of its signs.
    pub clusters: BTreeMap<String, Curated>,
    /// The message that each curated claim quotes.
    pub turns: BTreeMap<ClaimId, String>,
    /// The questions about claims that have been answered, so that none is paid for twice.
    pub asked: BTreeSet<String>,
    /// The day in UTC, and how often `lore.modelCommand` has run on it.
    pub runs: (String, usize),
    /// By the hash of a command and its prompt.
    pub judges: BTreeMap<String, Judge>,
}

#[derive(Default, Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct Curated {
    /// How many sessions it had when its job was answered. Zero until then.
    pub sessions: usize,
    /// How many of its jobs have failed since.
    pub failures: usize,
    pub notes: BTreeSet<KeyId>,
}

#[derive(Default, Clone, Copy, Serialize, Deserialize)]
pub struct Judge {
    pub is_calibrated: bool,
    pub verdicts: usize,
    pub undecided: usize,
}

fn path(memory: &Memory) -> PathBuf {
    memory.project_git().state_path(StateFile::Jobs)
}

impl Ledger {
    pub fn read(memory: &Memory) -> Result<Self> {
        let path = path(memory);
        let Some(json) = files::read_if_present(&path).on("read", &path)? else {
            return Ok(Self::default());
        };
        serde_json::from_slice(&json).map_err(|cause| {
            Error::input(format!("{} is damaged: {cause}", path.display())).with_hint(
                "remove it; sessions are then curated again, and judges calibrated again",
            )
        })
    }

    /// The caller holds the turn.
    pub fn update(memory: &Memory, change: impl FnOnce(&mut Self)) -> Result<()> {
        let mut ledger = Self::read(memory)?;
        change(&mut ledger);
        if memory.dry_run {
            return Ok(());
        }
        // Texts and numbers always serialize.
        let json = serde_json::to_vec(&ledger).unwrap_or_default();
        let path = path(memory);
        memory.git.sharing().replace(&path, &json).on("write", &path)
    }
}

pub fn sessions_of(memory: &Memory, store: &Store) -> Result<Vec<SessionRow>> {
    let project = memory.project_git().work_tree().and_then(project_of);
    project.map_or(Ok(Vec::new()), |top| store.sessions_of(&top))
}

/// Whether the running agent should hear of a job.
pub fn is_waiting_for_agent(memory: &Memory) -> bool {
    let settings = memory.git.settings();
    let is_left_to_agents = settings.model_command.is_none() && settings.auto_curate != Some(false);
    is_left_to_agents
        && memory.caller.agent().is_some()
        && memory.git.state_path(StateFile::JobWaits).exists()
}

/// Finding what recurs reads every session, for which the start of one has no time.
pub fn note_waiting(memory: &Memory, waits: bool) -> Result<()> {
    let path = memory.git.state_path(StateFile::JobWaits);
    if memory.dry_run || waits == path.exists() {
        return Ok(());
    }
    let written =
        if waits { memory.git.sharing().replace(&path, b"") } else { files::remove(&path) };
    written.on("write", &path)
}
