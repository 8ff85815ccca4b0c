//! What this clone remembers about its remotes. Losing it costs only a repeated check.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::git::{Git, Oid};

const FILE: &str = "remotes.json";

#[derive(Debug, Default, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// By tracking ref: the last commit that was checked and merged.
    merged: BTreeMap<String, String>,
    /// By tracking ref: a commit that was turned down, and why.
    refused: BTreeMap<String, (String, String)>,
    /// When the memory remote last answered, in seconds since 1970.
    pub last_contact: Option<i64>,
    /// The commit of the default branch whose `.lore.md` was last imported.
    pub file_commit: Option<String>,
}

impl Ledger {
    pub fn load(git: &Git) -> Self {
        std::fs::read(git.state_dir().join(FILE))
            .ok()
            .and_then(|json| serde_json::from_slice(&json).ok())
            .unwrap_or_default()
    }

    pub fn update(git: &Git, change: impl FnOnce(&mut Self)) {
        let mut ledger = Self::load(git);
        change(&mut ledger);
        let save = || -> std::io::Result<()> {
            std::fs::create_dir_all(git.state_dir())?;
            let scratch = git.state_dir().join(format!("{FILE}.{}", std::process::id()));
            std::fs::write(&scratch, serde_json::to_vec(&ledger)?)
                .and_then(|()| std::fs::rename(scratch, git.state_dir().join(FILE)))
        };
        let _ = save();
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

    pub fn refusal(&self, tracking_ref: &str, commit: Oid) -> Option<&str> {
        self.refused
            .get(tracking_ref)
            .filter(|(refused, _)| Oid::from_hex(refused.as_bytes()).is_ok_and(|refused| refused == commit))
            .map(|(_, reason)| reason.as_str())
    }

    pub fn set_refused(&mut self, tracking_ref: &str, commit: Oid, reason: String) {
        self.refused.insert(tracking_ref.to_owned(), (commit.to_string(), reason));
    }
}
