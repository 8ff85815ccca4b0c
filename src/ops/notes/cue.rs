//! Giving a claim its cue or taking that away, which changes nothing else about it.

use crate::error::Result;
use crate::memory::Notice;
use crate::model::{Claim, Cued, Stamp};
use crate::store::Transaction;

#[derive(Debug, Clone)]
pub enum CueChange {
    Set(String),
    Remove,
}

#[derive(PartialEq, Eq)]
pub enum Outcome {
    Changed,
    Unchanged,
    /// The writer is an agent, and a person has given the claim its cue or removed that.
    Outranked,
}

impl Outcome {
    pub fn notice(&self) -> Option<Notice> {
        match self {
            Self::Outranked => Some(Notice::CueOutranked),
            _ => None,
        }
    }
}

pub fn change(
    stamp: &Stamp,
    transaction: &mut Transaction<'_>,
    claim: &Claim,
    change: &CueChange,
) -> Result<Outcome> {
    let text = match change {
        CueChange::Set(text) => Some(text.as_str()),
        CueChange::Remove => None,
    };
    let key = transaction.key(claim.key())?;
    let is_person = stamp.is_by_person();
    match key.standing(claim.id()).and_then(|standing| key.word_on_cue(standing)) {
        None if text.is_none() => return Ok(Outcome::Unchanged),
        Some(old) if old.text == text && (old.is_by_person() || !is_person) => {
            return Ok(Outcome::Unchanged);
        }
        Some(old) if old.is_by_person() && !is_person => return Ok(Outcome::Outranked),
        _ => {}
    }
    // The transaction can carry the fold on only while nobody else holds it.
    drop(key);
    transaction.record(claim, stamp.saying(Cued { when: text.map(str::to_owned) }))?;
    Ok(Outcome::Changed)
}
