//! What a session has been told, so that it hears each thing once. The record stays in this clone.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::{IoContext, Result};
use crate::git::{Git, lock_within};

/// Within the time that a hook has for its answer.
const LOCK_TIMEOUT: Duration = Duration::from_secs(6);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Each claim that was shown, and whether it was stale when last seen.
    pub claims: BTreeMap<String, bool>,
    pub is_owed_briefing: bool,
    /// The size of the transcript at the last reminder to save.
    pub reminded_at: u64,
}

pub fn directory(git: &Git) -> PathBuf {
    git.state_dir().join("deliveries")
}

impl Record {
    /// Holds a lock meanwhile, since a harness runs the hooks of parallel tools at once.
    pub fn update<T>(
        git: &Git,
        listener: &str,
        change: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let path = directory(git).join(&blake3::hash(listener.as_bytes()).to_hex()[..32]);
        let file = git.sharing().open(&path, File::options().read(true).write(true));
        let mut file =
            lock_within(LOCK_TIMEOUT, file.doing(|| format!("open {}", path.display()))?, &path)?;
        let mut stored = Vec::new();
        file.read_to_end(&mut stored).doing(|| format!("read {}", path.display()))?;
        // A torn record costs only a repetition.
        let mut record = serde_json::from_slice(&stored).unwrap_or_default();
        let value = change(&mut record)?;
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
}
