//! Telling code that has changed from code that has not arrived.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::{Code, locate};
use crate::git::{DefaultBranch, Oid, default_branch};
use crate::model::{Anchor, ClaimId};

/// How many versions of a file are searched for lines that it once had.
const MOST_VERSIONS: usize = 200;

/// Where an observation was made.
pub struct Observation {
    pub branch: Option<String>,
    pub commit: Option<String>,
    /// It has stood in the default branch's `.lore.md`, so its pull request was merged.
    pub was_merged: bool,
}

/// Other states of the code, each read once.
#[derive(Default)]
pub struct Revisions<'a> {
    codes: RefCell<HashMap<Option<Oid>, Rc<Code<'a>>>>,
    versions: RefCell<HashMap<String, Rc<[Oid]>>>,
    ancestry: RefCell<HashMap<(Oid, Oid), bool>>,
    default_branch: OnceCell<Option<DefaultBranch>>,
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
    /// change.
    /// History that cannot be read shows no such thing, and a claim that is elsewhere loses
    /// nothing.
    pub fn has_reached(
        &self,
        code: &Code<'a>,
        anchor: &Anchor,
        claim: ClaimId,
        observed: &Observation,
    ) -> bool {
        let (git, Some(head)) = (code.git, code.commit) else { return true };
        if code.is_in_absent_submodule(&anchor.path) {
            return false;
        }
        if observed.commit.is_none()
            && (observed.branch.is_none() || observed.branch == code.branch)
        {
            return true;
        }
        let then = git.known_commit(observed.commit.as_deref());
        let is_ancestor = |older: Oid, newer: Oid| {
            *self
                .ancestry
                .borrow_mut()
                .entry((older, newer))
                .or_insert_with(|| git.is_ancestor(older, newer).unwrap_or(false))
        };
        let is_behind_us = then.is_some_and(|then| is_ancestor(then, head));
        // The commit may since have been amended or rebased away; only a checkout that lags it has
        // not got it.
        if observed.branch.is_some()
            && observed.branch == code.branch
            && (is_behind_us || then.is_some_and(|then| !is_ancestor(head, then)))
        {
            return true;
        }
        let default_name = self.default_branch(code).map(|branch| branch.name.as_str());
        let on_default = observed.branch.as_deref().is_none_or(|branch| {
            default_name.map_or(["main", "master"].contains(&branch), |name| name == branch)
        });
        let holds_at =
            |commit: Oid| locate::in_own_file(&self.at(code, Some(commit)), anchor, claim).is_ok();
        if is_behind_us && (on_default || then.is_some_and(holds_at)) {
            return true;
        }
        // A shallow clone cannot look back, so it goes by what was recorded.
        if !git.shallow_commits().is_empty()
            && (on_default
                || anchor.shared
                || observed.was_merged
                || observed.branch == code.branch)
        {
            return true;
        }
        // After a squash or a rebase, only the lines themselves show that the branch was merged.
        let list = || {
            git.commits_touching(
                &anchor.path,
                head,
                None,
                if git.is_partial_clone() { 8 } else { MOST_VERSIONS },
            )
            .unwrap_or_default()
            .into()
        };
        let versions: Rc<[Oid]> =
            self.versions.borrow_mut().entry(anchor.path.clone()).or_insert_with(list).clone();
        versions.iter().copied().any(holds_at)
    }
}
