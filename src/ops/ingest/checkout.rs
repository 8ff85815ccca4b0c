//! What this checkout may undo of earlier runs. Their commits say what code they saw.

use std::collections::HashMap;

use super::derive::{self, Yield};
use crate::code::extract::Patterns;
use crate::error::Result;
use crate::git::{Commit, DefaultBranch, Git, Oid, default_branch, is_branch};
use crate::model::{Cardinality, Claim, EventId, Key, Kind, Standing};
use crate::store::origin::Origins;
use crate::store::{BRANCH_TRAILER, CODE_TRAILER, View};

/// How many versions of a file are searched for the work of a squashed branch.
const VERSIONS: usize = 30;

pub struct Checkout<'a> {
    git: &'a Git,
    head: Option<Oid>,
    origins: Origins<'a>,
    /// The default branch's name and committed patterns, if this is that branch and it is not
    /// behind.
    default: Option<(String, Patterns)>,
    contains: HashMap<Oid, bool>,
    yields: HashMap<(Oid, String), Yield>,
    versions: HashMap<(String, Option<Oid>), Vec<Oid>>,
}

/// The default branch, if this checkout is that branch and is not behind it.
pub fn current_default(git: &Git) -> Result<Option<DefaultBranch>> {
    let Some(head) = git.try_head()? else { return Ok(None) };
    let Some(branch) = default_branch(git) else { return Ok(None) };
    let is_on_it = match git.current_branch() {
        Some(current) => current == branch.name,
        None => head == branch.tip,
    };
    if is_on_it && git.is_ancestor(branch.tip, head)? {
        return Ok(Some(branch));
    }
    Ok(None)
}

impl<'a> Checkout<'a> {
    pub fn new(view: &View<'a>) -> Result<Self> {
        let git = view.git;
        let head = git.try_head()?;
        let mut default = None;
        if let Some(branch) = current_default(git)? {
            let settings = derive::committed_settings(git)?;
            // Patterns that will not parse leave no default, and then nothing is retracted.
            default = Patterns::parse(&settings).ok().map(|patterns| (branch.name, patterns));
        }
        let origins = Origins::new(git, view.commits().cloned().collect());
        Ok(Self {
            git,
            head,
            origins,
            default,
            contains: HashMap::new(),
            yields: HashMap::new(),
            versions: HashMap::new(),
        })
    }

    /// Whether writing the claim would revive or replace something that a run on other code
    /// settled.
    pub fn is_behind(&mut self, key: &Key, claim: &Claim) -> Result<bool> {
        let id = claim.id();
        let last = key.events().rev().find(|(_, event)| {
            event.is_by_tool() && (key.cardinality == Cardinality::One || event.claim == Some(id))
        });
        let Some((event_id, event)) = last else { return Ok(false) };
        let is_settled_otherwise = event.kind() == Kind::Retracted || event.claim != Some(id);
        if !is_settled_otherwise {
            return Ok(false);
        }
        let origin = self.origin(claim, event_id)?;
        Ok(!self.has_code_of(origin.as_ref())?)
    }

    /// Whether the default branch once had a derived claim, and its committed code now lacks it.
    pub fn has_dropped(&mut self, key: &Key, standing: &Standing) -> Result<bool> {
        let Some(head) = self.head else { return Ok(false) };
        if self.default.is_none() {
            return Ok(false);
        }
        for id in &standing.supports {
            let origin = self.origin(&standing.claim, *id)?;
            for anchor in key.event(id).evidence() {
                if !self.yield_at(head, &anchor.path)?.lacks(&standing.claim) {
                    return Ok(false);
                }
                if !self.has_code_of(origin.as_ref())?
                    && !self.was_squashed(key, standing, origin.as_ref(), &anchor.path)?
                {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// A squash leaves the branch's commit out of history, so the file's own versions have to tell.
    fn was_squashed(
        &mut self,
        key: &Key,
        standing: &Standing,
        origin: Option<&Commit>,
        path: &str,
    ) -> Result<bool> {
        let Some(head) = self.head else { return Ok(false) };
        let Some((default, _)) = &self.default else { return Ok(false) };
        let Some(origin) = origin else { return Ok(false) };
        let since = self.git.known_commit(origin.trailer(CODE_TRAILER));
        // An old version says nothing about a claim that a branch has brought back since.
        let is_revived = key
            .events()
            .any(|(_, event)| event.kind() == Kind::Retracted && event.claim == Some(standing.id));
        let is_from_branch =
            origin.trailer(BRANCH_TRAILER).is_some_and(|branch| !is_branch(branch, default));
        if !is_from_branch || (since.is_none() && is_revived) {
            return Ok(false);
        }
        let range = (path.to_owned(), since);
        if !self.versions.contains_key(&range) {
            let commits = self.git.commits_touching(path, head, since, VERSIONS)?;
            self.versions.insert(range.clone(), commits);
        }
        for commit in self.versions[&range].clone() {
            if self.yield_at(commit, path)?.has(&standing.claim) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn origin(&mut self, claim: &Claim, event: EventId) -> Result<Option<Commit>> {
        self.origins.of(claim.key(), event)
    }

    fn has_code_of(&mut self, origin: Option<&Commit>) -> Result<bool> {
        let Some(hex) = origin.and_then(|commit| commit.trailer(CODE_TRAILER)) else {
            return Ok(true);
        };
        let Some(code) = self.git.known_commit(Some(hex)) else { return Ok(false) };
        let Some(head) = self.head else { return Ok(false) };
        if !self.contains.contains_key(&code) {
            self.contains.insert(code, self.git.is_ancestor(code, head)?);
        }
        Ok(self.contains[&code])
    }

    fn yield_at(&mut self, commit: Oid, path: &str) -> Result<&Yield> {
        let place = (commit, path.to_owned());
        if let Some((_, patterns)) = &self.default
            && !self.yields.contains_key(&place)
        {
            let tree = self.git.commit(commit)?.tree;
            let result = derive::committed(self.git, tree, path, patterns)?;
            self.yields.insert(place.clone(), result);
        }
        Ok(self.yields.entry(place).or_default())
    }
}
