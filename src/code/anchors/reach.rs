//! Telling code that has changed from code that has not arrived.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use jiff::Timestamp;

use super::merged::Branch;
use super::{Code, locate, merged};
use crate::git::{Branches, DefaultBranch, Git, Oid, default_branch, is_branch};
use crate::model::{Anchor, ClaimId};

/// How many versions of a file are searched for lines that it once had.
const MOST_VERSIONS: usize = 200;
/// A partial clone has to fetch each of them.
const MOST_VERSIONS_TO_FETCH: usize = 8;
/// How many are searched for lines that are only like them, which takes a diff each.
const MOST_LATER_VERSIONS: usize = 40;

/// Where an observation was made.
pub struct Observation {
    pub branch: Option<String>,
    pub commit: Option<String>,
    pub base: Option<String>,
    pub time: Option<Timestamp>,
    /// It has stood in the default branch's `.lore.md`, so its pull request was merged.
    pub was_merged: bool,
    /// The commit that brought it into that file.
    pub merged_by: Option<Oid>,
}

/// Other states of the code, each read once.
#[derive(Default)]
pub struct Revisions<'a> {
    codes: RefCell<HashMap<Option<Oid>, Rc<Code<'a>>>>,
    versions: RefCell<HashMap<String, Rc<[Oid]>>>,
    ancestry: RefCell<HashMap<(Oid, Oid), bool>>,
    default_branch: OnceCell<Option<DefaultBranch>>,
    merge_bases: RefCell<HashMap<(Oid, Oid), Option<Oid>>>,
    branches: OnceCell<Option<Branches>>,
}

impl<'a> Revisions<'a> {
    pub fn at(&self, code: &Code<'a>, commit: Option<Oid>) -> Rc<Code<'a>> {
        self.codes
            .borrow_mut()
            .entry(commit)
            .or_insert_with(|| Rc::new(Code::at(code.git, commit)))
            .clone()
    }

    pub fn default_branch(&self, code: &Code<'a>) -> Option<&DefaultBranch> {
        self.default_branch.get_or_init(|| default_branch(code.git)).as_ref()
    }

    /// Whether this checkout has had the code that the anchor describes, so that its absence is a
    /// change. History that cannot be read shows no such thing, and a claim that is elsewhere loses
    /// nothing.
    pub fn has_reached(
        &self,
        code: &Code<'a>,
        anchor: &Anchor,
        claim: ClaimId,
        observed: &Observation,
    ) -> bool {
        let git = code.git;
        let Some(head) = code.commit else { return true };
        if code.is_in_absent_submodule(&anchor.path) {
            return false;
        }
        let is_same_branch = match (&observed.branch, &code.branch) {
            (Some(stored), Some(name)) => is_branch(stored, name),
            (stored, name) => stored == name,
        };
        if observed.commit.is_none() && (observed.branch.is_none() || is_same_branch) {
            return true;
        }
        let then = git.known_commit(observed.commit.as_deref());
        let is_ancestor = |older: Oid, newer: Oid| self.is_ancestor(git, older, newer);
        let is_behind_us = then.is_some_and(|then| is_ancestor(then, head));
        // Lines that the cited commit lacks, and that this clone has never seen, were not committed.
        let were_uncommitted =
            anchor.lines_hash.is_some() && anchor.snippet.is_none() && then.is_some();
        // The commit may since have been amended or rebased away; only a checkout that lags it has
        // not got it.
        if observed.branch.is_some()
            && is_same_branch
            && !were_uncommitted
            && (is_behind_us || then.is_some_and(|then| !is_ancestor(head, then)))
        {
            return true;
        }
        let on_default = self.was_on_default_branch(code, observed);
        let holds_at =
            |commit: Oid| locate::in_own_file(&self.at(code, Some(commit)), anchor, claim).is_ok();
        if is_behind_us && (on_default && !were_uncommitted || then.is_some_and(holds_at)) {
            return true;
        }
        // A shallow clone cannot look back, so it goes by what was recorded.
        if !git.shallow_commits().is_empty()
            && (on_default || anchor.shared || observed.was_merged || is_same_branch)
        {
            return true;
        }
        // After a squash or a rebase, only the lines themselves show that the branch was merged.
        let versions = self.versions_of(git, &anchor.path, head);
        versions.iter().copied().any(holds_at)
            || observed.merged_by.is_some_and(|merge| is_ancestor(merge, head))
            || !on_default && self.has_merged(code, anchor, observed, &versions) == Some(true)
    }

    fn was_on_default_branch(&self, code: &Code<'a>, observed: &Observation) -> bool {
        let default = self.default_branch(code);
        let Some(branch) = observed.branch.as_deref() else { return true };
        match default {
            Some(default) => is_branch(branch, &default.name),
            None => is_branch(branch, "main") || is_branch(branch, "master"),
        }
    }

    /// The latest commits that changed the file.
    pub fn versions_of(&self, git: &Git, path: &str, head: Oid) -> Rc<[Oid]> {
        let list = || {
            let most = if git.is_partial_clone() { MOST_VERSIONS_TO_FETCH } else { MOST_VERSIONS };
            git.commits_touching(path, head, None, most).unwrap_or_default().into()
        };
        self.versions.borrow_mut().entry(path.to_owned()).or_insert_with(list).clone()
    }

    /// Whether the default branch, as far as this checkout has it, took in the observation's branch.
    fn has_merged(
        &self,
        code: &Code<'a>,
        anchor: &Anchor,
        observed: &Observation,
        versions: &[Oid],
    ) -> Option<bool> {
        let git = code.git;
        let head = code.commit?;
        let default = self.default_branch(code)?;
        if anchor.derived {
            return None;
        }
        let is_on_default = code.branch.as_ref() == Some(&default.name);
        let trunk = if is_on_default { head } else { self.merge_base(git, head, default.tip)? };
        let then = git.known_commit(observed.commit.as_deref());
        let base = git
            .known_commit(observed.base.as_deref())
            .or_else(|| self.merge_base(git, then?, trunk))
            .or_else(|| git.first_parent_at(trunk, observed.time?))?;
        let came_since = |commit: &Oid| {
            !self.is_ancestor(git, *commit, base) && self.is_ancestor(git, *commit, trunk)
        };
        if then.as_ref().is_some_and(came_since) {
            return Some(true);
        }
        let mut later =
            versions.iter().take(MOST_LATER_VERSIONS).copied().filter(came_since).peekable();
        if later.peek().is_none() {
            return Some(merged::has_renamed(
                &self.at(code, Some(base)),
                &self.at(code, Some(trunk)),
                anchor,
            ));
        }
        let at = |commit: Option<Oid>| self.at(code, commit);
        let tips = self.branches(git)?.tips(observed.branch.as_deref()?).iter();
        let ends: Vec<_> =
            tips.map(|tip| (at(self.merge_base(git, *tip, base)), at(Some(*tip)))).collect();
        let branch = Branch {
            base: &at(Some(base)),
            ends: ends.iter().map(|(fork, tip)| (fork.as_ref(), tip.as_ref())).collect(),
        };
        Some(later.any(|version| branch.is_in(&at(Some(version)), anchor)))
    }

    fn branches(&self, git: &Git) -> Option<&Branches> {
        self.branches.get_or_init(|| Branches::read(git).ok()).as_ref()
    }

    pub fn tips_of(&self, git: &Git, branch: &str) -> &[Oid] {
        self.branches(git).map_or(&[], |branches| branches.tips(branch))
    }

    pub fn is_ancestor(&self, git: &Git, older: Oid, newer: Oid) -> bool {
        let walk = || git.is_ancestor(older, newer).unwrap_or(false);
        *self.ancestry.borrow_mut().entry((older, newer)).or_insert_with(walk)
    }

    fn merge_base(&self, git: &Git, one: Oid, other: Oid) -> Option<Oid> {
        let ask = || git.merge_base(one, other);
        *self.merge_bases.borrow_mut().entry((one, other)).or_insert_with(ask)
    }
}
