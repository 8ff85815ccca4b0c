//! The sessions that get nothing from the hook, so that `retro` can tell whether memory helps.

use std::collections::BTreeMap;
use std::fs::OpenOptions;
use std::io::Write;
use std::path::PathBuf;

use crate::error::Result;
use crate::git::StateFile;
use crate::harness::payload::{Moment, Payload};
use crate::memory::Memory;
use crate::support::files::{self, OnPath};

/// The answer is noted at a session's start, since the setting may have changed by the time of `retro`.
pub fn is_held_out(memory: &Memory, payload: &Payload) -> bool {
    let percent = memory.git.settings().holdout;
    let Some(session) = payload.session() else { return false };
    let takes_part = percent > 0.0 && !payload.is_probe();
    if !takes_part {
        return false;
    }
    let is_held_out = percentile_of(session) < percent;
    if payload.moment() == Moment::Start {
        let line = format!("{}\n", serde_json::json!([session, is_held_out]));
        // A session that is not noted is only left out of the comparison.
        let log = memory.git.sharing().open(&path(memory), OpenOptions::new().append(true));
        let _ = log.and_then(|mut log| log.write_all(line.as_bytes()));
    }
    is_held_out
}

/// A number from 0 up to 100, which is evenly spread and always the same for one session.
fn percentile_of(session: &str) -> f64 {
    let [high, low, ..] = *blake3::hash(session.as_bytes()).as_bytes();
    f64::from(u16::from_be_bytes([high, low])) / 65536.0 * 100.0
}

/// Each session with the group that it started in.
pub fn assignments(memory: &Memory) -> Result<BTreeMap<String, bool>> {
    let path = path(memory);
    let log = files::read_if_present(&path).on("read", &path)?.unwrap_or_default();
    // Backwards, so that a session's first line is the one that stays.
    let lines = log.rsplit(|byte| *byte == b'\n');
    Ok(lines.filter_map(|line| serde_json::from_slice(line).ok()).collect())
}

fn path(memory: &Memory) -> PathBuf {
    memory.git.state_path(StateFile::Holdout)
}
