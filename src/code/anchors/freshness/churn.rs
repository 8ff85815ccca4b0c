//! Whether the files of a note that still holds have changed much around it.

use std::collections::{BTreeMap, HashMap};

use super::Checker;
use crate::code::anchors::{Code, locate};
use crate::model::{Event, Key, Kind, Standing};

/// The share of a file's lines, then and now, that the other version lacks.
const MUCH: f64 = 0.4;
const FEWEST_LINES: usize = 10;

impl Checker<'_> {
    /// Whether half of its files have, since somebody last vouched for it.
    pub fn has_churned(&self, key: &Key, standing: &Standing) -> bool {
        let anchors =
            key.basis(standing).flat_map(Event::evidence).filter(|anchor| !anchor.derived);
        let files = BTreeMap::from_iter(anchors.map(|anchor| (&anchor.path, anchor)));
        if files.is_empty() {
            return false;
        }
        let vouches = |event: &&Event| {
            matches!(event.kind(), Kind::Observed | Kind::Approved | Kind::Held | Kind::Renewed)
        };
        let events = key.events_about(Some(standing.id)).map(|(_, event)| event);
        let latest = events.filter(vouches).max_by_key(|event| (&event.writer.time, event.kind()));
        let commit =
            self.code.git.known_commit(latest.and_then(|event| event.code.commit.as_deref()));
        if commit.is_none() || commit == self.code.commit {
            return false;
        }
        let then = self.revisions.at(&self.code, commit);
        // What the commit lacks was written beside the note, and is no later change.
        let churned = files.values().filter(|anchor| {
            has_changed_much(&then, &self.code, &anchor.path)
                && locate::in_own_file(&then, anchor, standing.id).is_ok()
        });
        churned.count() * 2 >= files.len()
    }
}

fn has_changed_much(then: &Code<'_>, now: &Code<'_>, path: &str) -> bool {
    if then.committed_blob(path) == now.committed_blob(path) {
        return false;
    }
    let (Some(old), Some(new)) = (then.read(path), now.read(path)) else { return false };
    let mut balance: HashMap<&str, isize> = HashMap::new();
    let mut lines = 0;
    for (text, sign) in [(&old, 1), (&new, -1)] {
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            *balance.entry(line).or_default() += sign;
            lines += 1;
        }
    }
    let changed: usize = balance.values().map(|surplus| surplus.unsigned_abs()).sum();
    changed >= FEWEST_LINES && changed as f64 >= MUCH * f64::from(lines)
}
