//! The events that lend their force to other events.

use serde::Deserialize;

use super::fields::{Contents, Value};
use crate::model::{ClaimId, EventId, Rung};

/// A person accepts a draft, or a removal that waits.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Approved {
    /// The claim is a policy, and a command approved it.
    pub sets_policy: bool,
    pub approves: Vec<EventId>,
    /// What the draft or the removal displaces.
    pub overrides: Vec<EventId>,
}

impl Contents for Approved {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        vec![
            ("sets_policy", Value::Flag(self.sets_policy)),
            ("approves", Value::Events(&self.approves)),
            ("overrides", Value::Events(&self.overrides)),
        ]
    }

    fn overrides(&self) -> &[EventId] {
        &self.overrides
    }
}

/// A merge or a resolve chose between values.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Decided {
    pub rung: Option<Rung>,
    pub reason: Option<String>,
    pub winners: Vec<EventId>,
    /// The other values that a resolve keeps.
    pub beside: Vec<ClaimId>,
    /// The losing supports, and for a resolve also the winner's retractions.
    pub overrides: Vec<EventId>,
}

impl Contents for Decided {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        vec![
            ("rung", Value::Label(self.rung.map(Rung::word))),
            ("reason", Value::Text(self.reason.as_deref())),
            ("winners", Value::Events(&self.winners)),
            ("beside", Value::Claims(&self.beside)),
            ("overrides", Value::Events(&self.overrides)),
        ]
    }

    fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    fn overrides(&self) -> &[EventId] {
        &self.overrides
    }
}
