//! What the fold says about one claim.

use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::{Claim, ClaimId, EventId, Tier};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Active,
    Contested,
    Draft,
    Superseded,
    Retracted,
}

impl State {
    pub const ALL: [Self; 5] =
        [Self::Active, Self::Contested, Self::Draft, Self::Superseded, Self::Retracted];
    pub const LIVE: [Self; 3] = [Self::Active, Self::Contested, Self::Draft];

    pub fn is_live(self) -> bool {
        self <= Self::Draft
    }

    /// Active, or would be if no other value were.
    pub fn is_accepted(self) -> bool {
        self <= Self::Contested
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Active => "active",
            Self::Contested => "contested",
            Self::Draft => "draft",
            Self::Superseded => "superseded",
            Self::Retracted => "retracted",
        })
    }
}

/// Where one claim stands.
#[derive(Debug, Clone)]
pub struct Standing {
    pub id: ClaimId,
    pub claim: Arc<Claim>,
    pub state: State,
    pub tier: Tier,
    pub trust: f64,
    /// The observations, approvals and resolves that keep a live claim live.
    pub supports: Vec<EventId>,
    /// The observations whose evidence and dates speak for the claim, oldest first.
    pub basis: Vec<EventId>,
    /// Retractions that cover the claim. Writing it again must name them.
    pub retractions: Vec<EventId>,
    /// Removals that wait for a person.
    pub pending_removals: Vec<EventId>,
    /// The events that shared or renewed it and are not undone, oldest first.
    pub marks: Vec<EventId>,
    /// The event that ended a claim which is no longer live.
    pub ended_by: Option<EventId>,
}
