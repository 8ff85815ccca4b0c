//! One sync: what was asked for, and what has come of it so far.

use serde::Serialize;

use crate::error::Result;
use crate::git::{Commit, Connection, Git, Oid};
use crate::memory::exchange::rulings::Merge;
use crate::memory::{Memory, Notice, Remote, RemoteState};
use crate::model::{Claim, task};
use crate::ops::door::Underway;
use crate::store::layout::{self, Item};
use crate::store::purged::Tombstone;
use crate::store::refs::MemoryRef;
use crate::store::tree;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    #[default]
    Both,
    Pull,
    Push,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    /// Somebody asked, can answer a prompt, and wants to see the claims that changed.
    #[default]
    Command,
    /// The same, but they have no terminal, so nothing prompts and the remote has a time limit.
    #[cfg(feature = "ui")]
    Page,
    /// It runs beside other work, so nothing prompts and the remote has a time limit.
    Background,
    /// A purge may replace the remote's history, and takes in what it is about to remove.
    Purge,
}

impl Trigger {
    /// Whether somebody waits for the report.
    pub(super) fn is_asked_for(self) -> bool {
        !matches!(self, Self::Background | Self::Purge)
    }
}

#[derive(Debug, Default)]
pub struct Request {
    pub direction: Direction,
    pub trigger: Trigger,
    /// Agents whose refs travel too.
    pub agents: Vec<String>,
    pub underway: Option<Underway>,
}

impl Request {
    pub fn in_background(direction: Direction) -> Self {
        Self { direction, trigger: Trigger::Background, ..Self::default() }
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Sync {
    #[serde(flatten)]
    pub merge: Merge,
    pub remote: String,
    pub pulled: Traffic,
    pub pushed: Traffic,
    /// Claims that stay in this clone until the remote has their code.
    #[serde(skip_serializing_if = "is_zero")]
    pub waiting: usize,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Traffic {
    pub commits: usize,
    /// Claims that the receiving side had never held.
    pub claims: usize,
}

impl Traffic {
    pub fn add(&mut self, more: Self) {
        self.commits += more.commits;
        self.claims += more.claims;
    }
}

/// What the remote has on one ref.
#[derive(Clone, Copy)]
pub struct Theirs {
    pub tip: Oid,
    /// The same history without purged text. If that is another commit, `tip` is erased here.
    pub clean: Oid,
    /// A claim that it holds, which neither its own tombstones nor a person in this clone purged.
    pub purged_elsewhere: Option<Tombstone>,
}

pub struct Run<'a> {
    pub memory: &'a Memory,
    pub remote: Remote,
    pub request: &'a Request,
    pub report: Sync,
}

impl<'a> Run<'a> {
    pub fn new(memory: &'a Memory, remote: &Remote, request: &'a Request) -> Self {
        let report = Sync { remote: remote.label(), ..Sync::default() };
        Self { memory, remote: remote.clone(), request, report }
    }

    pub fn connection(&self) -> Connection<'_> {
        match self.request.trigger {
            Trigger::Background => self.remote.connect_unattended(&self.memory.git),
            #[cfg(feature = "ui")]
            Trigger::Page => self.remote.connect_unattended(&self.memory.git),
            _ => self.remote.connect(&self.memory.git),
        }
    }

    pub fn is_purge(&self) -> bool {
        self.request.trigger == Trigger::Purge
    }

    pub fn tell(&mut self, notices: impl IntoIterator<Item = Notice>) {
        self.report.merge.change.notices.extend(notices);
    }

    /// `had` is the commit whose memory the remote has lost.
    pub fn report_rewind(&mut self, refname: &MemoryRef, had: Oid) {
        if !self.memory.dry_run {
            let tracking = self.remote.tracking_ref(refname);
            RemoteState::update(&self.memory.git, |state| state.set_lost(&tracking, had));
        }
        let name = self.remote.their_ref(refname);
        let is_same = |told: &Notice| matches!(told, Notice::Rewound(_, known) if *known == name);
        if !self.report.merge.change.notices.iter().any(is_same) {
            self.tell([Notice::Rewound(self.remote.label(), name)]);
        }
    }

    pub fn note_restored(&self, refname: &MemoryRef) {
        let git = &self.memory.git;
        let tracking = self.remote.tracking_ref(refname);
        if !self.memory.dry_run && RemoteState::load(git).lost(&tracking).is_some() {
            RemoteState::update(git, |state| state.set_restored(&tracking));
        }
    }

    /// What `newer` would bring to a side that has `older`.
    pub fn traffic(&self, newer: &Commit, older: Option<Oid>) -> Result<Traffic> {
        let git = &self.memory.git;
        let old_tree = match older {
            Some(id) => git.commit(id)?.tree,
            None => git.empty_tree(),
        };
        let mut claims = 0;
        tree::gained(git, old_tree, newer.tree, &mut |difference| {
            if let Some((_, Item::Claim(_))) = layout::parse_path(difference.path)
                && !is_task(git, difference.leaf.id)
            {
                claims += 1;
            }
            Ok(true)
        })?;
        Ok(Traffic { commits: git.commits_beyond(newer.id, older.as_slice())?.len(), claims })
    }

    pub fn note_merged(&self, refname: &MemoryRef, commit: Oid) {
        let git = &self.memory.git;
        let tracking = self.remote.tracking_ref(refname);
        if !self.memory.dry_run && RemoteState::load(git).merged(&tracking) != Some(commit) {
            RemoteState::update(git, |state| state.set_merged(&tracking, Some(commit)));
        }
    }
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}

/// A blob that cannot be read counts as a note, and the check of what arrives refuses it.
fn is_task(git: &Git, claim: Oid) -> bool {
    let Ok(blob) = git.blob(claim) else { return false };
    // Looking for the word first spares parsing every note.
    String::from_utf8_lossy(&blob).contains(task::PREDICATE)
        && Claim::from_blob(&blob).is_ok_and(|claim| claim.is_task())
}
