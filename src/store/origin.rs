//! Finding the commit that brought an entry into memory.

use std::collections::HashMap;

use super::refs::AGENTS;
use super::{SESSION_TRAILER, layout};
use crate::error::Result;
use crate::git::{Commit, FirstParents, Git, Oid, SignatureState};
use crate::model::{EventId, KeyId};

/// Each look goes this many times as far back as the one before.
const STEP_GROWTH: usize = 8;

/// Trees only gain entries, so along first parents an entry is there up to one commit and absent
/// before it. That commit is found by growing steps and then halving, which reads few trees.
pub struct Origins<'a> {
    pub git: &'a Git,
    tips: Vec<Commit>,
    /// First-parent lines, as far as they have been read.
    lines: HashMap<Oid, FirstParents>,
    signatures: HashMap<Oid, SignatureState>,
}

impl<'a> Origins<'a> {
    pub fn new(git: &'a Git, tips: Vec<Commit>) -> Self {
        Self { git, tips, lines: HashMap::new(), signatures: HashMap::new() }
    }

    /// The session's own commit of an entry. `resolve` and `approve` copy entries to main before
    /// any merge, so the first commit found may be theirs.
    pub fn of_session(
        &mut self,
        key: KeyId,
        event: EventId,
        session: Option<&str>,
    ) -> Result<Option<Commit>> {
        let path = &self.path_of(key, event)?;
        let found = self.of_path(path)?;
        if session.is_none()
            || found.as_ref().is_some_and(|commit| commit.trailer(SESSION_TRAILER) == session)
        {
            return Ok(found);
        }
        let mut tips: Vec<Oid> = self.tips.iter().map(|tip| tip.id).collect();
        tips.extend(self.git.refs_under(AGENTS)?.into_iter().map(|(_, id)| id));
        let oldest_first = self.git.history(&tips)?.into_iter().rev();
        let own = oldest_first.filter(|commit| commit.trailer(SESSION_TRAILER) == session);
        Ok(self.first_holder(own.collect(), path)?.or(found))
    }

    pub fn of(&mut self, key: KeyId, event: EventId) -> Result<Option<Commit>> {
        self.of_path(&self.path_of(key, event)?)
    }

    /// The event's own path, unless only a redacted copy of it is here.
    fn path_of(&self, key: KeyId, event: EventId) -> Result<Vec<u8>> {
        let mut forms = Vec::new();
        for tip in &self.tips {
            forms.extend(layout::forms_of(self.git, tip.tree, key, event)?);
        }
        let fullest = forms.into_iter().map(|(item, _)| item).min();
        Ok(layout::path(key, fullest.unwrap_or(layout::Item::Event(event))))
    }

    fn of_path(&mut self, path: &[u8]) -> Result<Option<Commit>> {
        let mut candidates = self.tips.clone();
        let mut origin = None;
        while let Some(holder) = self.first_holder(candidates, path)? {
            let oldest = self.oldest_on_line(holder, path)?;
            candidates = self.git.parents(&oldest)?;
            origin = Some(oldest);
        }
        Ok(origin)
    }

    /// The state of an origin's signature. Git is asked once for each signed commit.
    pub fn signature(&mut self, origin: Option<&Commit>) -> Result<SignatureState> {
        let Some(commit) = origin else { return Ok(SignatureState::Unsigned) };
        if !self.signatures.contains_key(&commit.id) {
            self.signatures.extend(self.git.signature_states(&[commit])?);
        }
        Ok(self.signatures.get(&commit.id).copied().unwrap_or(SignatureState::Unsigned))
    }

    fn first_holder(&self, commits: Vec<Commit>, path: &[u8]) -> Result<Option<Commit>> {
        for commit in commits {
            if self.git.entry_at(commit.tree, path)?.is_some() {
                return Ok(Some(commit));
            }
        }
        Ok(None)
    }

    fn oldest_on_line(&mut self, tip: Commit, path: &[u8]) -> Result<Commit> {
        let git = self.git;
        let line = self.lines.entry(tip.id).or_insert_with(|| FirstParents::new(tip.id));
        let mut holder = |steps: usize| -> Result<Option<Commit>> {
            let Some(id) = line.get(git, steps)? else { return Ok(None) };
            let commit = git.commit(id)?;
            let has_entry = git.entry_at(commit.tree, path)?.is_some();
            Ok(if has_entry { Some(commit) } else { None })
        };
        let mut oldest = tip;
        // So many steps back from the tip, a commit holds the entry, and one lacks it.
        let mut holding = 0;
        let mut lacking = 1;
        while let Some(older) = holder(lacking)? {
            oldest = older;
            holding = lacking;
            lacking *= STEP_GROWTH;
        }
        while lacking - holding > 1 {
            let middle = holding.midpoint(lacking);
            match holder(middle)? {
                Some(older) => {
                    oldest = older;
                    holding = middle;
                }
                None => lacking = middle,
            }
        }
        Ok(oldest)
    }
}
