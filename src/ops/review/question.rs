//! One thing that waits for a person, with all that they need to answer it.

use serde::Serialize;

use crate::code::anchors::{Checker, Located};
use crate::memory::{ClaimReport, describe_briefly, describe_writer};
use crate::model::{ClaimId, Event, EventId, Key, KeyId, Standing};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum QuestionKind {
    Conflict,
    Retraction,
    /// An agent's claim would take the place of a person's in a promote.
    Replacement,
    Draft,
    /// It is active for the agent that wrote it, and a promote would serve it to the team.
    Learned,
    /// It is active, and came to main with no person's act.
    Unreviewed,
    Stale,
    /// Its code is on a branch that is gone, or has long been idle.
    Abandoned,
    /// An agent wrote a personal note, which the person may share. Nothing waits for the answer.
    Personal,
}

#[derive(Debug, Serialize)]
pub struct Question {
    pub kind: QuestionKind,
    /// The agent on whose ref it waits; null for main, and for a conflict.
    pub agent: Option<String>,
    /// The claim, or each live value of a key in conflict. Never empty.
    pub claims: Vec<Subject>,
    /// The live values that approving a draft would supersede.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<ClaimReport>,
    /// Who asks for a retraction.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub requests: Vec<Attribution>,
    /// The agents that have checked a stale claim, and found that it holds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub renewals: Vec<Renewal>,
    /// The branch that it was learned on, if that was given up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub abandoned_branch: Option<String>,
    #[serde(skip)]
    pub key: KeyId,
}

/// A claim under review.
#[derive(Debug, Serialize)]
pub struct Subject {
    #[serde(flatten)]
    pub claim: ClaimReport,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    #[serde(flatten)]
    pub origin: Attribution,
}

/// An agent's word that a stale claim holds. Approving the claim accepts these lines.
#[derive(Debug, Serialize)]
pub struct Renewal {
    #[serde(flatten)]
    pub origin: Attribution,
    pub evidence: Vec<Located>,
    #[serde(skip)]
    pub event: EventId,
}

/// Who said something, when and why.
#[derive(Debug, Default, Serialize)]
pub struct Attribution {
    pub written_by: String,
    /// For an agent, the person that it ran for.
    pub author: Option<String>,
    #[serde(skip)]
    pub writer: String,
    pub time: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

impl Attribution {
    pub(super) fn of(event: &Event) -> Self {
        Self {
            written_by: describe_writer(event),
            author: event.writer.author.clone(),
            writer: describe_briefly(event),
            time: event.writer.time.clone(),
            reason: event.reason().map(str::to_owned),
        }
    }
}

impl Subject {
    pub fn new(key: &Key, standing: &Standing, checker: &Checker<'_>) -> Self {
        let origin = key.basis(standing).next().map(Attribution::of).unwrap_or_default();
        let when = key.cue(standing).map(str::to_owned);
        Self { claim: ClaimReport::new(key, standing, checker), when, origin }
    }
}

impl Question {
    pub(super) fn new(kind: QuestionKind, key: KeyId, claims: Vec<Subject>) -> Self {
        Self {
            kind,
            agent: None,
            claims,
            replaces: Vec::new(),
            requests: Vec::new(),
            renewals: Vec::new(),
            abandoned_branch: None,
            key,
        }
    }

    pub fn claim(&self) -> &ClaimReport {
        &self.claims[0].claim
    }

    /// What tells this question from every other.
    pub fn identity(&self) -> (QuestionKind, Option<String>, Vec<ClaimId>) {
        (
            self.kind,
            self.agent.clone(),
            self.claims.iter().map(|subject| subject.claim.id).collect(),
        )
    }
}
