//! Giving a claim its cue, which changes nothing else about it.

use crate::error::Result;
use crate::memory::{Memory, Notice};
use crate::model::{Claim, Event, Kind};
use crate::store::Transaction;

#[derive(PartialEq, Eq)]
pub enum Outcome {
    Set,
    Unchanged,
    /// The caller is an agent, and the claim has a person's cue.
    Outranked,
}

impl Outcome {
    pub fn notice(&self) -> Option<Notice> {
        (*self == Self::Outranked).then_some(Notice::CueOutranked)
    }
}

/// A comment without text holds the cue, so that release 0.1.0 moves and purges it with its claim.
pub fn set(
    memory: &Memory,
    transaction: &mut Transaction<'_>,
    claim: &Claim,
    text: &str,
) -> Result<Outcome> {
    let key = transaction.key(claim.key())?;
    let is_person = memory.caller.agent().is_none();
    match key.standing(claim.id()).and_then(|standing| key.cue(standing)) {
        Some(old) if old.text == text && (old.is_by_person() || !is_person) => {
            return Ok(Outcome::Unchanged);
        }
        Some(old) if old.is_by_person() && !is_person => return Ok(Outcome::Outranked),
        _ => drop(key),
    }
    let event = Event { when: Some(text.to_owned()), ..memory.event(Kind::Commented)? };
    transaction.record(claim, event).map(|_| Outcome::Set)
}
