//! Who made an edit, and what code they had before them.

use super::Applier;
use crate::code::anchors::{Checker, Code};
use crate::error::Result;
use crate::model::{
    Actor, Byline, Cardinality, ClaimId, CodeVersion, EventId, Key, Kind, Stamp, State, Tier,
};
use crate::ops::lorefile::versions::Editor;
use crate::support::dates;

impl<'l> Applier<'_, 'l, '_> {
    /// Judges by the code that an edit was committed with, so that every clone finds the same.
    pub(super) fn checker_for(&mut self, editor: &Editor) -> &Checker<'l> {
        let Editor::Committed(commit) = editor else { return self.checker };
        let memory = self.memory;
        self.checkers
            .entry(commit.id)
            .or_insert_with(|| Checker::new(Code::at(&memory.git, Some(commit.id)), memory.now))
    }

    /// Whether the claim had not started when the file was changed. An export leaves such a claim
    /// out, so its entry's going is no edit.
    pub(super) fn had_not_started(&self, key: &Key, claim: ClaimId, editor: &Editor) -> bool {
        let moment = match editor {
            Editor::Committed(commit) => commit.author.time,
            Editor::WorkTree => self.memory.now,
        };
        key.standing(claim)
            .is_some_and(|own| own.state != State::Draft && key.starts_after(own, moment))
    }

    /// Whether someone spoke for the claim from a checkout that already had the commit.
    pub(super) fn was_reaffirmed(
        &self,
        key: &Key,
        claim: ClaimId,
        editor: &Editor,
    ) -> Result<bool> {
        let Editor::Committed(commit) = editor else { return Ok(false) };
        let is_live_support = |id: &EventId| {
            key.live().any(|live| {
                live.supports.contains(id)
                    && (live.id == claim || key.cardinality == Cardinality::One)
            })
        };
        let speakers =
            key.events().filter(|(id, event)| event.kind() == Kind::Undone || is_live_support(id));
        let git = &self.memory.git;
        for (_, event) in speakers {
            if let Some(later) = git.known_commit(event.code.commit.as_deref())
                && git.is_ancestor(commit.id, later)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The commit by which a committed change came to the default branch.
    pub(super) fn merge_of(&mut self, editor: &Editor) -> Result<Editor> {
        Ok(match editor {
            Editor::Committed(commit) => Editor::Committed(self.merges.of(commit)?),
            Editor::WorkTree => Editor::WorkTree,
        })
    }

    /// Whoever made the change, on the code as its merge left it.
    pub(super) fn stamp_of_merge(&mut self, editor: &Editor) -> Result<Stamp> {
        let merge = self.merge_of(editor)?;
        Ok(Stamp { code: self.stamp(&merge).code, ..self.stamp(editor) })
    }

    /// Whoever made the change. For a commit, every clone gives the same one.
    pub(super) fn stamp(&self, editor: &Editor) -> Stamp {
        let by = Some(if self.by_agent { Actor::Agent } else { Actor::Person });
        if let Editor::Committed(commit) = editor
            && !self.by_agent
        {
            let author = Some(commit.author.to_string());
            let time = Some(dates::format(commit.author.time));
            let writer = Byline { by, author, time, ..Byline::default() };
            let code =
                CodeVersion { commit: Some(commit.id.to_string()), ..CodeVersion::default() };
            return Stamp { code, ..Stamp::new(writer, ()) };
        }
        match self.memory.stamp() {
            Ok(stamp) => stamp.clone(),
            // Without an identity this can only be a rehearsal; the commit would be refused.
            Err(_) => Stamp::new(Byline { by, ..Byline::default() }, ()),
        }
    }
}

/// An agent's edit of the file is its bare word.
pub(super) fn tier_of_request(stamp: &Stamp) -> Option<Tier> {
    if stamp.is_by_agent() { Some(Tier::INFERRED) } else { None }
}
