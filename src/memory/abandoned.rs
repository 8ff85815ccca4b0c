//! Telling a branch that was given up from one that is still at work.

use jiff::{SignedDuration, Timestamp};

use crate::error::Result;
use crate::git::{Branches, branch_name, default_branch, is_branch};
use crate::memory::Memory;
use crate::model::{Key, Standing};
use crate::support::dates;

const IDLE: SignedDuration = SignedDuration::from_hours(30 * 24);
/// A teammate's pull request may be open on a branch that this clone has not fetched.
const UNSEEN_PROPOSAL: SignedDuration = SignedDuration::from_hours(7 * 24);

pub struct Abandoned<'a> {
    memory: &'a Memory,
    branches: Branches,
    default: Option<String>,
    current: Option<String>,
}

impl<'a> Abandoned<'a> {
    pub fn open(memory: &'a Memory) -> Result<Self> {
        let default = default_branch(&memory.git).map(|branch| branch.name);
        Ok(Self {
            memory,
            branches: Branches::read(&memory.git)?,
            default,
            current: memory.git.current_branch(),
        })
    }

    /// The default branch and the one that is checked out are never given up.
    pub fn may_be(&self, branch: &str) -> bool {
        !self.default.iter().chain(&self.current).any(|name| is_branch(branch, name))
    }

    /// The branch that the claim was last seen on, if that is gone or has long been idle.
    pub fn branch_of(&self, key: &Key, standing: &Standing) -> Option<String> {
        let git = &self.memory.git;
        let event = key.basis(standing).next_back()?;
        let branch = event.cited_at().branch.filter(|branch| self.may_be(branch))?;
        let is_older = |time: Timestamp, age| self.memory.now.duration_since(time) > age;
        let written = event.cited_at().time.and_then(dates::instant)?;
        let is_own = || git.identity().is_ok_and(|(me, _)| event.is_authored_by(&me.email));
        let is_abandoned = match self.branches.tips(branch) {
            [] => !key.is_proposal(standing) || is_own() || is_older(written, UNSEEN_PROPOSAL),
            tips => {
                let is_idle = |tip: &_| {
                    git.commit(*tip).is_ok_and(|commit| is_older(commit.committer.time, IDLE))
                };
                is_older(written, IDLE) && tips.iter().all(is_idle)
            }
        };
        if !is_abandoned {
            return None;
        }
        Some(branch_name(git, branch).unwrap_or_else(|| branch.to_owned()))
    }
}
