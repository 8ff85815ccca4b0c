//! The events that change how a claim is served, and not its state.

use serde::Deserialize;

use super::fields::{Contents, Value};
use crate::model::{Actor, Anchor};

/// Someone's word on a claim's cue.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cue<'a> {
    /// `None` if the word was to have no cue.
    pub text: Option<&'a str>,
    pub by: Option<Actor>,
}

impl Cue<'_> {
    pub fn is_by_person(&self) -> bool {
        self.by == Some(Actor::Person)
    }
}

/// The claim gets a cue, or loses the one that it had.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Cued {
    pub when: Option<String>,
}

impl Contents for Cued {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        vec![("when", Value::Text(self.when.as_deref()))]
    }
}

/// Every briefing is to have the claim.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Pinned {}

impl Contents for Pinned {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        Vec::new()
    }
}

/// The claim is no longer pinned.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Unpinned {}

impl Contents for Unpinned {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        Vec::new()
    }
}

/// The claim came to main with no person's act.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Shared {}

impl Contents for Shared {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        Vec::new()
    }
}

/// An agent found that a stale claim holds for other lines.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Renewed {
    pub evidence: Vec<Anchor>,
}

impl Contents for Renewed {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        vec![("evidence", Value::Evidence(&self.evidence))]
    }

    fn evidence(&self) -> &[Anchor] {
        &self.evidence
    }
}
