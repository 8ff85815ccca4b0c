//! What this clone remembers of its jobs. It holds ids and counts, and no session's text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::git::{StateFile, project_of};
use crate::memory::Memory;
use crate::model::ClaimId;
use crate::sessions::browse::SessionReport;
use crate::sessions::{SessionRow, Store};
use crate::support::files::{self, OnPath};

/// Every prompt starts so, which keeps a job's own session from being curated.
pub const OPENING: &str = "This is a job from git lore.";
pub const NOTES_PER_SESSION: usize = 3;
/// A session that has gone on for this many messages is worth another look.
const GROWTH: usize = 40;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// By `SOURCE:ID`.
    pub curated: BTreeMap<String, Curated>,
    /// The sessions whose job has failed.
    pub set_aside: BTreeSet<String>,
    /// The message that each curated claim quotes.
    pub turns: BTreeMap<ClaimId, String>,
    /// The questions about claims that have been answered, so that none is paid for twice.
    pub asked: BTreeSet<String>,
    /// The day in UTC, and how often `lore.modelCommand` has run on it.
    pub runs: (String, usize),
    /// By the hash of a command and its prompt.
    pub judges: BTreeMap<String, Judge>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Queue {
    Waiting,
    SetAside,
}

#[derive(Default, Clone, Copy, Serialize, Deserialize)]
pub struct Curated {
    pub messages: usize,
    pub notes: usize,
}

#[derive(Default, Clone, Copy, Serialize, Deserialize)]
pub struct Judge {
    pub is_calibrated: bool,
    pub verdicts: usize,
    pub undecided: usize,
}

fn path(memory: &Memory) -> PathBuf {
    memory.git.state_path(StateFile::Jobs)
}

pub fn name_of(session: &SessionReport) -> String {
    format!("{}:{}", session.source, session.session_id)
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

    pub fn is_due(&self, session: &SessionReport) -> bool {
        self.curated.get(&name_of(session)).is_none_or(|done| {
            done.notes < NOTES_PER_SESSION && session.message_count >= done.messages + GROWTH
        })
    }

    /// The project's latest session that waits to be curated, other than the caller's own or a job's.
    pub fn next_due(
        &self,
        memory: &Memory,
        store: &Store,
        queue: Queue,
    ) -> Result<Option<SessionRow>> {
        let own = memory.caller.agent().map(|agent| &agent.session);
        for (row, session) in store.led_by_a_user(&sessions_of(memory, store)?)? {
            let is_in_queue =
                self.set_aside.contains(&name_of(&session)) == (queue == Queue::SetAside);
            if !is_in_queue || !self.is_due(&session) || own == Some(&session.session_id) {
                continue;
            }
            if store.prompts(row)?.first().is_some_and(|first| !first.text.starts_with(OPENING)) {
                return Ok(Some(row));
            }
        }
        Ok(None)
    }
}

pub fn sessions_of(memory: &Memory, store: &Store) -> Result<Vec<SessionRow>> {
    let project = memory.git.work_tree().and_then(project_of);
    project.map_or(Ok(Vec::new()), |top| store.sessions_of(&top))
}

/// Whether the running agent should hear of a job. A briefing is worth having without that, and
/// `curate` tells of a store that fails.
pub fn is_waiting_for_agent(memory: &Memory) -> bool {
    let settings = memory.git.settings();
    let is_left_to_agents = settings.model_command.is_none() && settings.auto_curate != Some(false);
    if !is_left_to_agents || memory.caller.agent().is_none() {
        return false;
    }
    let Ok(ledger) = Ledger::read(memory) else { return false };
    let Ok(Some(store)) = Store::open() else { return false };
    matches!(ledger.next_due(memory, &store, Queue::Waiting), Ok(Some(_)))
}
