//! The claims by which a team says how its memory works.

use std::fmt;

use serde::Serialize;

use super::{Cardinality, Claim, Key, KeyId, KeyLog, State};

pub const PREDICATE: &str = "policy";
const SUBJECT_PREFIX: &str = "policy:";

/// Whether a person sees an agent's note before the team's agents do, or after.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Review {
    #[default]
    Before,
    After,
}

impl fmt::Display for Review {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Before { "before" } else { "after" })
    }
}

#[derive(Debug, Clone, Copy)]
pub enum Setting<'a> {
    Review,
    /// Whether `ingest` derives this predicate: `on` or `off`.
    Derive(&'a str),
}

impl<'a> Setting<'a> {
    pub fn of(claim: &'a Claim) -> Option<Self> {
        Self::named(&claim.subject, &claim.predicate)
    }

    pub fn named(subject: &'a str, predicate: &str) -> Option<Self> {
        if predicate != PREDICATE {
            return None;
        }
        match subject.strip_prefix(SUBJECT_PREFIX)? {
            "review" => Some(Self::Review),
            name => name.strip_prefix("derive:").map(Self::Derive),
        }
    }

    pub fn claim(self, value: &str) -> Claim {
        let subject = match self {
            Self::Review => format!("{SUBJECT_PREFIX}review"),
            Self::Derive(kind) => format!("{SUBJECT_PREFIX}derive:{kind}"),
        };
        Claim { subject, predicate: PREDICATE.into(), object: value.into() }
    }

    pub fn key(self) -> KeyId {
        self.claim("").key()
    }
}

pub fn is_setting(claim: &Claim) -> bool {
    Setting::of(claim).is_some()
}

/// The value that counts: the only accepted one, if a person set or approved it by a command.
pub fn in_force(log: KeyLog) -> Option<String> {
    let key = Key::fold(log, Cardinality::One);
    let mut accepted = key.live().filter(|live| live.state.is_accepted());
    let only = accepted.next()?;
    if only.state != State::Active || accepted.next().is_some() {
        return None;
    }
    let mut supports = only.supports.iter().map(|id| key.event(id));
    let is_set_by_person = supports.any(|support| support.sets_policy() && support.is_by_person());
    if is_set_by_person { Some(only.claim.object.clone()) } else { None }
}
