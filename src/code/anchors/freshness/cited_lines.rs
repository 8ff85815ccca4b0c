//! Reading cited lines back from the code, since memory has only their hash.

use std::borrow::Cow;

use super::Checker;
use crate::code::anchors::{Code, locate, span};
use crate::git::Oid;
use crate::model::{Anchor, ClaimId, Event, lines};

impl Checker<'_> {
    /// Also looks for cited lines in this commit, which a shallow clone may have without its past.
    pub fn reading_lines_at(self, commit: Option<Oid>) -> Self {
        Self { source_of_lines: commit, ..self }
    }

    /// The lines of the event's evidence, as far as this clone can know them.
    pub fn cited_lines(&self, event: &Event, claim: ClaimId) -> Vec<String> {
        let cited = event.evidence().iter().filter(|anchor| !anchor.named);
        cited.filter_map(|anchor| self.with_lines(anchor, event, claim).snippet.clone()).collect()
    }

    /// The anchor with its `snippet`, unless this clone has never had those lines.
    pub(super) fn with_lines<'x>(
        &self,
        anchor: &'x Anchor,
        event: &Event,
        claim: ClaimId,
    ) -> Cow<'x, Anchor> {
        // Of a whole file that is too long to quote, there is only the digest.
        let digest = if anchor.snippet.is_none() { anchor.digest.as_ref() } else { None };
        let Some(hash) = anchor.lines_hash.as_ref().or(digest) else {
            return Cow::Borrowed(anchor);
        };
        let mut known = self.lines_by_hash.borrow_mut();
        if !known.contains_key(hash) {
            let found = self.code.git.withheld(hash).or_else(|| self.search(anchor, event, claim));
            known.insert(hash.clone(), found);
        }
        Cow::Owned(Anchor { snippet: known[hash].clone(), ..anchor.clone() })
    }

    /// After a squash or a rebase the cited commit is gone, and a later version has the lines.
    fn search(&self, anchor: &Anchor, event: &Event, claim: ClaimId) -> Option<String> {
        let code = &self.code;
        let at = |commit: Oid| lines_in(&self.revisions.at(code, Some(commit)), anchor, claim);
        let cited = event.cited_at();
        let mut likely =
            code.git.known_commit(cited.commit).into_iter().chain(self.source_of_lines);
        if let Some(found) = likely.find_map(at).or_else(|| lines_in(code, anchor, claim)) {
            return Some(found);
        }
        let versions =
            code.commit.map(|head| self.revisions.versions_of(code.git, &anchor.path, head));
        if let Some(found) = versions.unwrap_or_default().iter().copied().find_map(at) {
            return Some(found);
        }
        let default_tip = self.revisions.default_branch(code).map(|default| default.tip);
        let branch_tips = cited.branch.map(|branch| self.revisions.tips_of(code.git, branch));
        default_tip.iter().chain(branch_tips.unwrap_or_default()).copied().find_map(at)
    }
}

fn lines_in(code: &Code, anchor: &Anchor, claim: ClaimId) -> Option<String> {
    let text = code.read(&anchor.path)?;
    if anchor.lines_hash.is_none() {
        let is_same = Some(span::digest(&text)) == anchor.digest;
        return if is_same { Some(text.to_string()) } else { None };
    }
    // Most often they stand where they were cited, which spares lexing the file.
    let in_place = lines::slice(&text, anchor.start.zip(anchor.end)?);
    if Some(lines::hash(in_place)) == anchor.lines_hash {
        return Some(in_place.to_owned());
    }
    let moved = locate::in_own_file(code, anchor, claim).ok()?.lines?;
    Some(lines::slice(&text, moved).to_owned())
}
