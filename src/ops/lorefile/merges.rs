//! Finding the merge that brought a commit onto the default branch.

use std::collections::HashMap;
use std::rc::Rc;

use crate::error::Result;
use crate::git::{Commit, Git, Oid};

pub struct Merges<'a> {
    git: &'a Git,
    /// Of the default branch.
    tip: Option<Oid>,
    known: HashMap<Oid, Rc<Commit>>,
}

impl<'a> Merges<'a> {
    pub fn new(git: &'a Git, tip: Option<Oid>) -> Self {
        Self { git, tip, known: HashMap::new() }
    }

    /// The commit itself if it was squashed, rebased or pushed there, or is not there at all.
    pub fn of(&mut self, commit: &Rc<Commit>) -> Result<Rc<Commit>> {
        let Some(tip) = self.tip.filter(|tip| *tip != commit.id) else { return Ok(commit.clone()) };
        if let Some(merge) = self.known.get(&commit.id) {
            return Ok(merge.clone());
        }
        let descendants = self.git.descendants(commit.id, tip)?;
        let mut merge = commit.clone();
        let mut next = Some(tip);
        while let Some(id) = next.filter(|id| descendants.contains(id)) {
            merge = Rc::new(self.git.commit(id)?);
            next = merge.parents.first().copied();
        }
        if next == Some(commit.id) {
            merge = commit.clone();
        }
        self.known.insert(commit.id, merge.clone());
        Ok(merge)
    }

    /// The default branch before the merge. The commits of a rebase have one time.
    pub fn before(&self, merge: &Commit) -> Result<Option<Oid>> {
        let mut parent = self.git.parents(merge)?.into_iter().next();
        while let Some(commit) = &parent
            && commit.committer == merge.committer
            && commit.author.time != commit.committer.time
        {
            parent = self.git.parents(commit)?.into_iter().next();
        }
        Ok(parent.map(|commit| commit.id))
    }
}
