//! The evidence of a new version. It is the old evidence, unless the change names other code.

use std::collections::BTreeSet;

use super::Reviser;
use crate::code::anchors::{
    AnchorKind, Checker, Citation, Code, Located, drift, is_unsaid, states_claim,
};
use crate::error::{Error, Result};
use crate::memory::{Memory, Notice};
use crate::model::{Anchor, Claim, ClaimId, Event, EventId, Key, Observed, Standing, Tier};
use crate::search::index::is_prose;
use crate::step::Step;
use crate::support::text::one_line;

#[derive(Clone)]
pub struct Grounds {
    evidence: Vec<Anchor>,
    source: CitedIn,
    /// The lines give the claim's key its value, which earns T1.
    pub(super) states_claim: bool,
}

/// Where and when the evidence was cited.
#[derive(Clone)]
enum CitedIn {
    Now,
    /// With the old version, in this event.
    OldVersion(Box<Event>),
    /// By whoever checked the note, in this event.
    Check(Box<Event>),
}

impl Grounds {
    /// Code that is cited now.
    pub fn cited(citations: Vec<Citation>, claim: &Claim) -> Self {
        let states_claim = states_claim(&citations, claim);
        let evidence = citations.into_iter().map(|citation| citation.anchor).collect();
        Self { evidence, source: CitedIn::Now, states_claim }
    }

    /// Anchors that were made now, and state nothing. There may be none.
    pub fn of_anchors(evidence: Vec<Anchor>) -> Self {
        Self { evidence, source: CitedIn::Now, states_claim: false }
    }

    /// The very lines that an agent checked.
    pub fn checked_in(renewal: &Event) -> Self {
        Self {
            evidence: renewal.evidence().to_vec(),
            source: CitedIn::Check(Box::new(renewal.clone())),
            states_claim: renewal.tier().is_some_and(|tier| tier.is_at_least(Tier::OBSERVED)),
        }
    }

    pub(super) fn is_kept(&self) -> bool {
        matches!(self.source, CitedIn::OldVersion(_))
    }

    pub(super) fn put_into(
        self,
        event: &mut Event<Observed>,
        claim: ClaimId,
        checker: &Checker<'_>,
    ) {
        event.body.evidence = self.evidence;
        match &self.source {
            // What a commit of `.lore.md` says must come out the same in every clone.
            CitedIn::Now if checker.code().branch.is_none() && event.code.branch.is_none() => {}
            CitedIn::Now => checker.relate_to_default(event, claim),
            CitedIn::OldVersion(source) | CitedIn::Check(source) => {
                event.body.carry_from(source.cited_at());
            }
        }
    }
}

impl Reviser<'_, '_> {
    /// The grounds of a new version whose revision names no code.
    pub(super) fn kept_grounds(
        &self,
        key: &Key,
        old: &Standing,
        new: &Claim,
        notices: &mut Vec<Notice>,
    ) -> Grounds {
        let Some(id) = self.source_of_evidence(key, old) else {
            return self.names_in(key, old, new);
        };
        let source = key.event(&id);
        let cites_code = source.observed().is_some_and(Observed::cites_code);
        if cites_code && new.object != old.claim.object {
            if let Some(followed) = self.following_the_code(key, old, source, new) {
                if self.checker.is_stale(key, old) {
                    notices.push(Notice::FollowsCode);
                }
                return followed;
            }
            // Lines that gave a fact its old value are no evidence of another.
            let is_stated_fact = old.tier == Tier::OBSERVED && !is_prose(&old.claim);
            if is_stated_fact && !has_words(&new.object, &old.claim.object) {
                notices.push(Notice::EvidenceWasOfOldValue);
                return self.names_in(key, old, new);
            }
        }
        let mut evidence = source.evidence().to_vec();
        evidence.retain(|anchor| !anchor.named || is_named_in(anchor, new));
        if !cites_code && *new != *old.claim {
            let more = self.checker.prose_anchors(new);
            let is_new = |name: &Anchor| evidence.iter().all(|kept| name_of(kept) != name_of(name));
            evidence.extend(Vec::from_iter(more.into_iter().filter(is_new)));
        }
        // After its pull request, the code of a proposal is known by the merge.
        let source = key.merge_of_proposal(&id).unwrap_or(source);
        Grounds {
            evidence,
            source: CitedIn::OldVersion(Box::new(source.clone())),
            states_claim: false,
        }
    }

    /// The observation whose evidence decides how fresh the note is.
    fn source_of_evidence(&self, key: &Key, old: &Standing) -> Option<EventId> {
        let mut candidates: Vec<EventId> = old.basis.clone();
        // What `ingest` derives holds for one text alone.
        candidates.retain(|id| key.event(id).evidence().iter().any(|anchor| !anchor.derived));
        let cites_code = |id: &EventId| key.event(id).observed().is_some_and(Observed::cites_code);
        if candidates.iter().any(cites_code) {
            candidates.retain(cites_code);
        }
        let holding = candidates.iter().rfind(|id| self.checker.holds(key.event(id), old.id));
        holding.or(candidates.last()).copied()
    }

    /// A note without evidence is anchored to the names in it, unless it is a rule with a scope.
    fn names_in(&self, key: &Key, old: &Standing, new: &Claim) -> Grounds {
        if key.scope(old).is_some() || *new == *old.claim {
            return Grounds::of_anchors(Vec::new());
        }
        Grounds::of_anchors(self.checker.prose_anchors(new))
    }

    /// The cited lines as they are now, if they state the new text or it tells of their change.
    fn following_the_code(
        &self,
        key: &Key,
        old: &Standing,
        source: &Event,
        new: &Claim,
    ) -> Option<Grounds> {
        let mut citations = Vec::new();
        for located in self.checker.judge(key, old).evidence {
            if !matches!(located.kind, AnchorKind::Name | AnchorKind::Scope) {
                citations.push(cite_again(self.memory, &located, self.checker.code()).ok()?);
            }
        }
        let grounds = Grounds::cited(citations, new);
        let before = self.checker.cited_lines(source, old.id);
        let before: Vec<&str> = before.iter().map(String::as_str).collect();
        let now: Vec<&str> = grounds.evidence.iter().filter_map(Anchor::quoted_lines).collect();
        let follows = grounds.states_claim
            || changes_alike(&old.claim.object, &new.object, &before, &now)
                && !is_unsaid(new, &before, &now);
        if follows { Some(grounds) } else { None }
    }
}

/// Whether the text lost a word that the lines lost, and gained a word that they gained.
fn changes_alike(old_text: &str, new_text: &str, old_lines: &[&str], new_lines: &[&str]) -> bool {
    let old_text = words(&[old_text]);
    let new_text = words(&[new_text]);
    let old_lines = words(old_lines);
    let new_lines = words(new_lines);
    let lose_alike = !(&old_text - &new_text).is_disjoint(&(&old_lines - &new_lines));
    let gain_alike = !(&new_text - &old_text).is_disjoint(&(&new_lines - &old_lines));
    lose_alike && gain_alike
}

fn words<'a>(texts: &[&'a str]) -> BTreeSet<&'a str> {
    let tokens = texts.iter().flat_map(|text| drift::tokens(text));
    tokens.filter(|token| token.contains(char::is_alphanumeric)).collect()
}

/// The name as the note spells it.
fn name_of(anchor: &Anchor) -> &str {
    anchor.symbol.as_deref().or(anchor.snippet.as_deref()).unwrap_or(&anchor.path)
}

fn is_named_in(anchor: &Anchor, claim: &Claim) -> bool {
    has_words(&claim.subject, name_of(anchor)) || has_words(&claim.object, name_of(anchor))
}

/// A longer word that starts or ends alike does not count.
fn has_words(text: &str, words: &str) -> bool {
    let words = drift::tokens(words);
    !words.is_empty() && drift::tokens(text).windows(words.len()).any(|run| run == words)
}

/// Cites a piece of evidence as it is now, changed or not.
pub fn cite_again(memory: &Memory, located: &Located, code: &Code<'_>) -> Result<Citation> {
    let lost = |cause: String| {
        Error::input(cause).with_steps(
            "write the note again with {} for the right lines, or retract it",
            [Step::Flag("file")],
        )
    };
    let path = &located.path;
    let text = code
        .read(path)
        .ok_or_else(|| lost(format!("the cited file {} is gone", one_line(path))))?;
    let given = match (&located.snippet, located.start.zip(located.end)) {
        _ if let Some(symbol) = &located.symbol => format!("{path}#{symbol}"),
        _ if located.kind == AnchorKind::File => path.clone(),
        (None, Some(_)) if located.kind == AnchorKind::Lines && !located.holds => {
            let cause = format!("this clone's history lacks the cited lines of {}", one_line(path));
            return Err(lost(cause));
        }
        (None, _) => path.clone(),
        (Some(_), Some((start, end))) if located.holds => {
            format!("{path}:{start}-{}", text.lines().count().min(end as usize))
        }
        (Some(snippet), _) => {
            let found =
                drift::successor(&text, snippet, located.start.unwrap_or(1)).ok_or_else(|| {
                    lost(format!("nothing in {} is like the cited lines", one_line(path)))
                })?;
            format!("{path}:{}-{}", found.start, found.end)
        }
    };
    Citation::parse(memory.project_git(), code, memory.top(), &given)
}
