//! What a check of a claim against the code comes to.

use std::fmt;

use serde::Serialize;

use crate::model::Anchor;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Freshness {
    Fresh,
    Stale,
    /// It describes code on a branch that this checkout has not got.
    Elsewhere,
    Unanchored,
}

impl fmt::Display for Freshness {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Fresh => "fresh",
            Self::Stale => "stale",
            Self::Elsewhere => "elsewhere",
            Self::Unanchored => "unanchored",
        })
    }
}

/// A piece of evidence, where it is now. One that no longer holds keeps its old place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Located {
    pub path: String,
    pub start: Option<u32>,
    pub end: Option<u32>,
    pub holds: bool,
    pub kind: AnchorKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub symbol: Option<String>,
    /// Why it does not hold.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<&'static str>,
    /// The cited lines, unless they have changed and this clone has never had them.
    #[serde(skip)]
    pub snippet: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum AnchorKind {
    Lines,
    File,
    Symbol,
    /// The note only names it.
    Name,
    Derived,
    /// A directory or a glob that the note is a rule for.
    Scope,
}

impl AnchorKind {
    pub(super) fn of(anchor: &Anchor) -> Self {
        match anchor {
            Anchor { derived: true, .. } => Self::Derived,
            Anchor { named: true, .. } => Self::Name,
            Anchor { symbol: Some(_), .. } => Self::Symbol,
            Anchor { digest: Some(_), .. } => Self::File,
            _ => Self::Lines,
        }
    }
}

pub struct Judgement {
    pub freshness: Freshness,
    pub evidence: Vec<Located>,
    pub is_expired: bool,
    /// It is fresh only on an agent's word.
    pub is_renewed: bool,
    /// Some of the code could not be read, so the claim may hold after all.
    pub(super) is_in_doubt: bool,
}
