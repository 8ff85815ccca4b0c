//! What a session has been told, so that it hears each thing once. The record stays in this clone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Call, Delivered, session_link};
use crate::error::{IoContext, Result};
use crate::git::{Git, StateFile, checkout_of, lock_within};
use crate::harness::payload::Moment;

use crate::harness::Support;

use crate::memory::Memory;
use crate::model::ClaimId;

/// Within the time that a hook has for its answer.
const LOCK_TIMEOUT: Duration = Duration::from_secs(6);

/// Harnesses do not say how full the context is, so growth of the transcript stands in for that.
const TRANSCRIPT_BYTES_PER_REMINDER: u64 = 500_000;

pub enum Reminder {
    /// A compaction has taken the briefing.
    BriefAgain,
    /// The harness has dropped the briefing of the start.
    Brief,
    Save,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Each claim that was shown, and whether it was stale when last seen.
    claims: BTreeMap<String, bool>,
    is_owed_briefing: bool,
    is_owed_first_briefing: bool,
    /// The second at which the session began, and the commit that it began on.
    pub(super) start: Option<(i64, Option<String>)>,
    /// The second of the last look for changed files, and the cited files that were missing then.
    pub(super) looked_at: Option<i64>,
    pub(super) gone: BTreeSet<String>,
    /// The files that had more claims than fitted before the edit that is now under way.
    pub crowded: BTreeSet<String>,
    /// The size of the transcript at the last reminder to save.
    reminded_at: u64,
    /// Where the server was last told that the agent is.
    checkout: Option<String>,
}

pub fn directory(git: &Git) -> PathBuf {
    git.state_path(StateFile::Deliveries)
}

/// Each session, and each of its subagents, has a record of its own.
fn path_for(git: &Git, call: &Call) -> PathBuf {
    let listener = [Some(call.harness.name), call.payload.session(), call.payload.subagent()];
    let hash = blake3::hash(format!("{listener:?}").as_bytes());
    directory(git).join(&hash.to_hex()[..32])
}

fn overwrite(file: &mut File, bytes: &[u8]) -> std::io::Result<()> {
    file.set_len(0)?;
    file.rewind()?;
    file.write_all(bytes)
}

impl Record {
    /// Holds a lock meanwhile, since a harness runs the hooks of parallel tools at once.
    pub fn update<T>(
        memory: &Memory,
        call: &Call,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let git = &memory.git;
        let path = path_for(git, call);
        let opened = git.sharing().open(&path, File::options().read(true).write(true));
        let opened = opened.doing(|| format!("open {}", path.display()))?;
        let mut file = lock_within(LOCK_TIMEOUT, opened, &path)?;
        let mut stored = Vec::new();
        file.read_to_end(&mut stored).doing(|| format!("read {}", path.display()))?;
        // A torn record costs only a repetition.
        let mut record: Self = serde_json::from_slice(&stored).unwrap_or_default();
        record.follow(git, call);
        let value = change(&mut record)?;
        // Names, numbers and flags always serialize.
        let changed = serde_json::to_vec(&record).unwrap_or_default();
        if changed != stored {
            overwrite(&mut file, &changed).doing(|| format!("write {}", path.display()))?;
        }
        Ok(value)
    }

    /// A subagent in a worktree of its own shares the server, and must not take it along.
    fn follow(&mut self, git: &Git, call: &Call) {
        if !call.harness.server.stays_behind || call.payload.subagent().is_some() {
            return;
        }
        let top = call.agents_directory().ok().and_then(|here| checkout_of(&here));
        let top = top.map(|top| top.to_string_lossy().into_owned());
        if let Some(top) = &top
            && (self.checkout.as_ref() != Some(top) || call.payload.moment() == Moment::Start)
        {
            session_link::note_checkout(git, call.harness.name, top);
        }
        self.checkout = top;
    }

    /// `None` for a claim that the session has not been shown.
    pub(super) fn was_stale(&self, claim: ClaimId) -> Option<bool> {
        self.claims.get(&claim.to_string()).copied()
    }

    /// Records that the session knows the claim, and in which state.
    pub fn note(&mut self, claim: ClaimId, is_stale: bool) {
        self.claims.insert(claim.to_string(), is_stale);
    }

    /// A bare title does not count as having come.
    pub fn note_briefing(&mut self, delivered: &[Delivered]) {
        for claim in delivered.iter().filter(|claim| claim.form != "title") {
            self.note(claim.id, claim.form == "warning");
        }
    }

    /// Returns whether the harness will pass on a briefing now.
    pub fn note_start(&mut self, memory: &Memory, call: &Call) -> bool {
        let now = memory.now.as_second();
        let payload = &call.payload;
        if payload.follows_compaction() || payload.follows_clear() {
            self.claims.clear();
        }
        self.start = Some((now, memory.git.head().map(|head| head.to_string())));
        self.looked_at = Some(now);
        self.is_owed_first_briefing =
            payload.follows_clear() && call.harness.abilities.after_clear == Support::Fallback;
        !self.is_owed_first_briefing
    }

    pub fn note_compaction(&mut self, call: &Call) {
        self.claims.clear();
        self.is_owed_briefing = call.harness.abilities.after_compaction == Support::Fallback;
        self.reminded_at = call.payload.transcript_size();
    }

    pub fn take_reminder(&mut self, call: &Call) -> Option<Reminder> {
        if std::mem::take(&mut self.is_owed_briefing) {
            return Some(Reminder::BriefAgain);
        }
        if std::mem::take(&mut self.is_owed_first_briefing) {
            return Some(Reminder::Brief);
        }
        let size = call.payload.transcript_size();
        if size.saturating_sub(self.reminded_at) < TRANSCRIPT_BYTES_PER_REMINDER {
            return None;
        }
        self.reminded_at = size;
        Some(Reminder::Save)
    }
}
