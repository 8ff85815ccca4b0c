//! What a session has been told, so that it hears each thing once. The record stays in this clone.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::Call;
use crate::error::{IoContext, Result};
use crate::evidence::Freshness;
use crate::git::{Git, lock_within};
use crate::harness::Support;
use crate::harness::payload::{Moment, Tool};
use crate::memory::{ClaimReport, Memory};
use crate::ops::recall;

/// Within the time that a hook has for its answer.
const LOCK_TIMEOUT: Duration = Duration::from_secs(6);

/// Harnesses do not say how full the context is, so growth of the transcript stands in for that.
const TRANSCRIPT_BYTES_PER_REMINDER: u64 = 500_000;

/// What a session has yet to hear about a file.
#[derive(Default)]
pub struct FileNews {
    pub path: String,
    pub unseen: Vec<ClaimReport>,
    /// The claims that an edit has just made stale.
    pub broken: Vec<ClaimReport>,
}

pub enum Reminder {
    /// A compaction has taken the briefing.
    BriefAgain,
    Save,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Each claim that was shown, and whether it was stale when last seen.
    claims: BTreeMap<String, bool>,
    is_owed_briefing: bool,
    /// The size of the transcript at the last reminder to save.
    reminded_at: u64,
}

pub fn directory(git: &Git) -> PathBuf {
    git.state_dir().join("deliveries")
}

impl Record {
    /// Holds a lock meanwhile, since a harness runs the hooks of parallel tools at once.
    pub fn update<T>(
        memory: &Memory,
        call: &Call,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let git = &memory.git;
        let listener = [Some(call.harness.name), call.payload.session(), call.payload.subagent()];
        let path =
            directory(git).join(&blake3::hash(format!("{listener:?}").as_bytes()).to_hex()[..32]);
        let file = git.sharing().open(&path, File::options().read(true).write(true));
        let mut file =
            lock_within(LOCK_TIMEOUT, file.doing(|| format!("open {}", path.display()))?, &path)?;
        let mut stored = Vec::new();
        file.read_to_end(&mut stored).doing(|| format!("read {}", path.display()))?;
        // A torn record costs only a repetition.
        let mut record = serde_json::from_slice(&stored).unwrap_or_default();
        let value = change(&mut record)?;
        // Names, numbers and flags always serialize.
        let changed = serde_json::to_vec(&record).unwrap_or_default();
        if changed != stored {
            let written = file
                .set_len(0)
                .and_then(|()| file.rewind())
                .and_then(|()| file.write_all(&changed));
            written.doing(|| format!("write {}", path.display()))?;
        }
        Ok(value)
    }

    pub fn note_compaction(&mut self, call: &Call) {
        self.is_owed_briefing = call.harness.abilities.after_compaction == Support::Fallback;
        self.reminded_at = call.payload.transcript_size();
    }

    pub fn take_reminder(&mut self, call: &Call) -> Option<Reminder> {
        if std::mem::take(&mut self.is_owed_briefing) {
            return Some(Reminder::BriefAgain);
        }
        let size = call.payload.transcript_size();
        (size.saturating_sub(self.reminded_at) >= TRANSCRIPT_BYTES_PER_REMINDER).then(|| {
            self.reminded_at = size;
            Reminder::Save
        })
    }

    /// `None` for a file outside the work tree, on which memory has nothing.
    pub fn take_news(
        &mut self,
        memory: &Memory,
        call: &Call,
        file: &str,
    ) -> Result<Option<FileNews>> {
        let Some(path) = memory.stored_path(file).ok().filter(|path| !path.is_empty()) else {
            return Ok(None);
        };
        let is_after_edit =
            call.payload.moment() == Moment::AfterTool && call.payload.tool() == Tool::Edit;
        let mut news = FileNews { path, ..FileNews::default() };
        for claim in recall::anchored_to(memory, file)? {
            let (id, is_stale) = (claim.id.to_string(), claim.freshness == Freshness::Stale);
            let fails_here =
                claim.evidence.iter().any(|cited| cited.path == news.path && !cited.holds);
            match self.claims.get(&id) {
                _ if claim.freshness == Freshness::Elsewhere => continue,
                // The edit of its other file reports it.
                Some(false) if is_stale && !fails_here => continue,
                Some(false) if is_stale && is_after_edit => news.broken.push(claim),
                Some(_) => {}
                None => news.unseen.push(claim),
            }
            self.claims.insert(id, is_stale);
        }
        Ok(Some(news))
    }
}
