//! What this clone remembers about its remotes. Losing it costs only a repeated check.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::git::{Git, LockFile, Oid, StateFile};

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RemoteState {
    /// By tracking ref: the last commit that was checked and merged.
    merged: BTreeMap<String, String>,
    /// By tracking ref: a commit that was turned down, and why.
    refused: BTreeMap<String, (String, String)>,
    /// By tracking ref: what plain git had fetched into it when it was last looked at.
    fetched: BTreeMap<String, PlainFetch>,
    /// By tracking ref: a commit whose memory the remote had, and has lost.
    lost: BTreeMap<String, String>,
    /// By tracking ref: our last commit of which the remote got only a part.
    offered: BTreeMap<String, String>,
    /// By remote: where it was when it last answered.
    pub urls: BTreeMap<String, String>,
    /// When the memory remote last answered, in seconds since 1970.
    pub last_contact: Option<i64>,
    /// A sync with the memory remote has come to its end, whether or not it found memory.
    pub has_synced: bool,
    /// When the first fetch last failed, in seconds since 1970. A sync that succeeds clears it.
    pub first_fetch_failed: Option<i64>,
    /// The commit of the default branch whose `.lore.md` was last imported.
    pub file_commit: Option<String>,
    /// The tombstones that a person made in this clone.
    /// A sync may force a push to finish these purges.
    pub purged_here: BTreeSet<String>,
    /// By remote: how many tombstones there were when its agents' refs were last cleared of purged
    /// text.
    pub agents_purged: BTreeMap<String, usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct PlainFetch {
    commit: String,
    /// `git lore` has heard from the remote since.
    is_outdated: bool,
}

impl RemoteState {
    pub fn load(git: &Git) -> Self {
        Self::read(git).unwrap_or_default()
    }

    /// A torn file says nothing any more, and so counts as empty.
    fn read(git: &Git) -> std::io::Result<Self> {
        let json = crate::support::files::read_if_present(&git.state_path(StateFile::Remotes))?;
        Ok(json.and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default())
    }

    /// A file that cannot be read is left as it is.
    pub fn update(git: &Git, change: impl FnOnce(&mut Self)) {
        let _lock = git.lock(LockFile::State);
        let Ok(before) = Self::read(git) else { return };
        let mut state = before.clone();
        change(&mut state);
        if state != before {
            // If this fails, as in a read-only repository, the check is repeated next time.
            let _ = state.save(git);
        }
    }

    fn save(&self, git: &Git) -> std::io::Result<()> {
        git.sharing().replace(&git.state_path(StateFile::Remotes), &serde_json::to_vec(self)?)
    }

    pub fn merged(&self, tracking_ref: &str) -> Option<Oid> {
        Oid::from_hex(self.merged.get(tracking_ref)?.as_bytes()).ok()
    }

    pub fn set_merged(&mut self, tracking_ref: &str, commit: Option<Oid>) {
        self.refused.remove(tracking_ref);
        match commit {
            Some(commit) => self.merged.insert(tracking_ref.to_owned(), commit.to_string()),
            None => self.merged.remove(tracking_ref),
        };
    }

    pub fn lost(&self, tracking_ref: &str) -> Option<Oid> {
        Oid::from_hex(self.lost.get(tracking_ref)?.as_bytes()).ok()
    }

    /// The first loss is the greatest, so it stays until it is mended.
    pub fn set_lost(&mut self, tracking_ref: &str, commit: Oid) {
        self.offered.remove(tracking_ref);
        self.lost.entry(tracking_ref.to_owned()).or_insert_with(|| commit.to_string());
    }

    pub fn set_restored(&mut self, tracking_ref: &str) {
        self.lost.remove(tracking_ref);
    }

    pub fn offered(&self, tracking_ref: &str) -> Option<Oid> {
        Oid::from_hex(self.offered.get(tracking_ref)?.as_bytes()).ok()
    }

    pub fn set_offered(&mut self, tracking_ref: &str, commit: Option<Oid>) {
        match commit {
            Some(commit) => self.offered.insert(tracking_ref.to_owned(), commit.to_string()),
            None => self.offered.remove(tracking_ref),
        };
    }

    pub fn fetched(&self, tracking_ref: &str) -> Option<Oid> {
        Oid::from_hex(self.fetched.get(tracking_ref)?.commit.as_bytes()).ok()
    }

    pub fn is_outdated(&self, tracking_ref: &str, commit: Oid) -> bool {
        self.fetched(tracking_ref) == Some(commit)
            && self.fetched.get(tracking_ref).is_some_and(|fetch| fetch.is_outdated)
    }

    /// Takes what plain git fetched for the latest news, unless it is known already.
    pub fn set_fetched(&mut self, tracking_ref: &str, commit: Option<Oid>) {
        if self.fetched(tracking_ref) != commit {
            self.note_fetch(tracking_ref, commit, false);
        }
    }

    /// `commit` is what the tracking ref held before `git lore` reached the remote.
    pub fn set_outdated(&mut self, tracking_ref: &str, commit: Option<Oid>) {
        self.note_fetch(tracking_ref, commit, true);
    }

    fn note_fetch(&mut self, tracking_ref: &str, commit: Option<Oid>, is_outdated: bool) {
        match commit {
            Some(commit) => {
                let fetch = PlainFetch { commit: commit.to_string(), is_outdated };
                self.fetched.insert(tracking_ref.to_owned(), fetch)
            }
            None => self.fetched.remove(tracking_ref),
        };
    }

    pub fn refusal(&self, tracking_ref: &str, commit: Oid) -> Option<&str> {
        let (refused, reason) = self.refused.get(tracking_ref)?;
        let refused = Oid::from_hex(refused.as_bytes()).ok()?;
        if refused == commit { Some(reason) } else { None }
    }

    pub fn set_refused(&mut self, tracking_ref: &str, commit: Oid, reason: String) {
        self.refused.insert(tracking_ref.to_owned(), (commit.to_string(), reason));
    }
}
