//! An event as `blame` reports it.

use serde::Serialize;

use crate::git::SignatureState;
use crate::model::{Actor, ClaimId, EventId, Kind, Rung, Tier};
use crate::sessions::MessageId;

#[derive(Debug, Serialize)]
pub struct EventReport {
    /// What the event means for this claim: another value's observation reads `superseded`.
    pub kind: Kind,
    pub id: EventId,
    /// The memory commit that added it, as `revert` takes it.
    pub commit: Option<String>,
    pub author: Option<String>,
    pub by: Option<Actor>,
    pub agent: Option<String>,
    pub session: Option<String>,
    /// The turn that made it, if its session is in this user's store. `sessions context` takes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message_id: Option<MessageId>,
    /// The client's name, followed by its version where that is known.
    pub client: Option<String>,
    pub client_version: Option<String>,
    /// The title that the claim had then, if it has been renamed since.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub former_subject: Option<String>,
    pub time: Option<String>,
    pub branch: Option<String>,
    pub code_commit: Option<String>,
    /// The commit of the code whose merge accepted an agent's entry in `.lore.md`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub merge: Option<String>,
    pub tier: Option<Tier>,
    pub reason: Option<String>,
    pub rung: Option<Rung>,
    /// The claim that won a decision or took this one's place.
    pub winner: Option<ClaimId>,
    pub losers: Vec<ClaimId>,
    pub test: Option<String>,
    /// Where the evidence was when it was cited.
    pub evidence: Vec<Cited>,
    pub waits: bool,
    pub undone: bool,
    pub in_force: bool,
    /// The state of the commit's signature.
    pub signature: SignatureState,
    #[serde(skip)]
    pub writer: String,
}

#[derive(Debug, Serialize)]
pub struct Cited {
    pub path: String,
    pub start: Option<u32>,
    pub end: Option<u32>,
}
