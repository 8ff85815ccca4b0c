//! The events that end a claim, or take other events back.

use serde::Deserialize;

use super::fields::{Contents, Value};
use crate::model::{ClaimId, EventId, Rung, Tier};

/// The claim is withdrawn.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Retracted {
    /// The strength of an agent's word.
    pub tier: Option<Tier>,
    /// It takes effect only once a person approves it.
    pub waits: bool,
    /// A person has turned the note down in review. The team hears of that, without its text.
    pub rejects: bool,
    pub reason: Option<String>,
    /// The claim's supports, unless the event waits.
    pub overrides: Vec<EventId>,
}

impl Contents for Retracted {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        vec![
            ("tier", Value::Tier(self.tier)),
            ("waits", Value::Flag(self.waits)),
            ("rejects", Value::Flag(self.rejects)),
            ("reason", Value::Text(self.reason.as_deref())),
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

/// The claim gives way to one of another key. Within a key, the new observation says it all.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Superseded {
    /// The strength of an agent's word.
    pub tier: Option<Tier>,
    /// It takes effect only once a person approves it.
    pub waits: bool,
    /// Set if a merge made the event, to keep a person's correction.
    pub rung: Option<Rung>,
    pub reason: Option<String>,
    pub successor: Option<ClaimId>,
    /// The claim's supports, unless the event waits.
    pub overrides: Vec<EventId>,
}

impl Contents for Superseded {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        vec![
            ("tier", Value::Tier(self.tier)),
            ("waits", Value::Flag(self.waits)),
            ("rung", Value::Label(self.rung.map(Rung::word))),
            ("reason", Value::Text(self.reason.as_deref())),
            ("successor", Value::Claim(self.successor)),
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

/// Events are reverted.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Undone {
    pub reason: Option<String>,
    /// The memory commit or the session that is undone.
    pub reverts: Option<String>,
    /// The events that it undoes.
    pub overrides: Vec<EventId>,
}

impl Undone {
    const SESSION_PREFIX: &str = "session ";

    /// What `reverts` says of a session.
    pub fn label_of_session(session: &str) -> String {
        format!("{}{session}", Self::SESSION_PREFIX)
    }

    /// The session that it reverts, if it reverts one.
    pub fn session(&self) -> Option<&str> {
        self.reverts.as_ref()?.strip_prefix(Self::SESSION_PREFIX)
    }
}

impl Contents for Undone {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        vec![
            ("reason", Value::Text(self.reason.as_deref())),
            ("reverts", Value::Label(self.reverts.as_deref())),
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

/// A retracted claim was kept from the remote, so its retractions cover only the supports that they
/// name. Whoever writes the same claim in another clone knows nothing of them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Withheld {
    /// The retractions.
    pub overrides: Vec<EventId>,
}

impl Contents for Withheld {
    fn fields(&self) -> Vec<(&'static str, Value<'_>)> {
        vec![("overrides", Value::Events(&self.overrides))]
    }

    fn overrides(&self) -> &[EventId] {
        &self.overrides
    }
}
