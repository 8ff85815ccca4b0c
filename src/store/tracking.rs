//! This clone's two copies of a remote's ref, and which of them is the newer.
//!
//! `git fetch` fails if a ref moves while it downloads. So the tracking refs that its refspec
//! names are left to it, and what `git lore` fetches or pushes is noted in refs of its own.

use std::collections::BTreeSet;

use super::remote_state::RemoteState;
use crate::error::Result;
use crate::git::{Git, Oid};

/// Plain git moves these.
pub const REMOTES: &str = "refs/lore-remote/";
/// `git lore` moves these.
pub const SYNCED: &str = "refs/lore-synced/";

/// Our own counterpart of a tracking ref.
pub fn synced_ref(tracking_ref: &str) -> String {
    tracking_ref.replacen(REMOTES, SYNCED, 1)
}

pub struct Copies<'a> {
    git: &'a Git,
    state: &'a RemoteState,
    tracking_ref: &'a str,
    pub fetched: Option<Oid>,
    synced: Option<Oid>,
}

impl<'a> Copies<'a> {
    pub fn read(git: &'a Git, state: &'a RemoteState, tracking_ref: &'a str) -> Result<Self> {
        let fetched = git.read_ref(tracking_ref)?;
        let synced = git.read_ref(&synced_ref(tracking_ref))?;
        Ok(Self { git, state, tracking_ref, fetched, synced })
    }

    /// Whether plain git has moved its copy since that was last looked at.
    pub fn has_news(&self) -> bool {
        self.fetched != self.state.fetched(self.tracking_ref)
    }

    /// Whether plain git has just found less than was seen before. Only the remote can say if it
    /// has lost memory, or if that fetch began before our last sync and ended after it.
    pub fn is_in_doubt(&self) -> bool {
        if !self.has_news() {
            return false;
        }
        match (self.fetched, self.synced) {
            (None, _) => true,
            (Some(_), None) => false,
            (Some(fetched), Some(synced)) => {
                fetched != synced && self.git.is_ancestor(fetched, synced).unwrap_or(false)
            }
        }
    }

    /// What the remote had when it was last heard from.
    pub fn latest(&self) -> Option<Oid> {
        let Some(fetched) = self.fetched else { return self.synced };
        if self.state.is_outdated(self.tracking_ref, fetched) || self.is_in_doubt() {
            return self.synced;
        }
        Some(fetched)
    }
}

pub fn latest(git: &Git, tracking_ref: &str) -> Result<Option<Oid>> {
    Ok(Copies::read(git, &RemoteState::load(git), tracking_ref)?.latest())
}

/// Each remote ref that has a copy here, as `REMOTE/main` or `REMOTE/agent/NAME`.
pub fn names(git: &Git) -> Result<BTreeSet<String>> {
    let copies = git.refs_under(REMOTES)?.into_iter().chain(git.refs_under(SYNCED)?);
    Ok(copies.map(|(name, _)| name).collect())
}

/// The same, with the latest commit of each.
pub fn tips(git: &Git) -> Result<Vec<(String, Oid)>> {
    let state = RemoteState::load(git);
    let mut tips = Vec::new();
    for name in names(git)? {
        if let Some(tip) = Copies::read(git, &state, &format!("{REMOTES}{name}"))?.latest() {
            tips.push((name, tip));
        }
    }
    Ok(tips)
}

/// The full name of the newer copy of one of `names`.
pub fn latest_ref(git: &Git, name: &str) -> Result<String> {
    let tracking_ref = format!("{REMOTES}{name}");
    let synced = synced_ref(&tracking_ref);
    let is_ours_latest = latest(git, &tracking_ref)? == git.read_ref(&synced)?;
    Ok(if is_ours_latest { synced } else { tracking_ref })
}
