//! Fingerprints of what a person was shown, so that an action on something else can be refused.

use serde_json::{Value, json};

use super::note;
use crate::error::{Error, Result};
use crate::memory::lookup::Address;
use crate::memory::{ClaimReport, Memory, Scope};
use crate::ops::review::change::Drift;
use crate::ops::review::questions;
use crate::ops::review::queue::{self, Question, Subject};
use crate::store::refs::{self, MemoryRef};
use crate::store::tracking;
use crate::support::text::short_hash;

fn fingerprint(value: &Value) -> String {
    short_hash(value.to_string(), 16)
}

/// It changes with memory and with the checked-out code.
pub fn of_repository(memory: &Memory) -> Result<String> {
    let refs = [memory.git.refs_under("refs/lore/")?, tracking::tips(&memory.git)?];
    let code = (memory.git.head(), memory.git.current_branch(), memory.git.uncommitted_files()?);
    let personal = memory.personal().ok().flatten();
    let own = personal.and_then(|own| own.git.read_ref(&MemoryRef::Main.ref_name()).ok());
    Ok(fingerprint(&json!(format!("{refs:?} {own:?} {code:?}"))))
}

/// Approving cites the lines that are shown, so those count too.
pub fn of_claims<'a>(memory: &Memory, claims: impl IntoIterator<Item = &'a ClaimReport>) -> String {
    let as_shown = |claim: &ClaimReport| {
        let changed = claim.evidence.iter().filter(|located| !located.holds);
        let lines = Vec::from_iter(changed.map(|located| match Drift::of(memory, located) {
            Drift::Alike(now, _) => Some(now.text),
            Drift::NothingAlike | Drift::Unknown => None,
        }));
        let ClaimReport { id, state, freshness, pinned, pending_retraction, .. } = claim;
        json!([
            id,
            state,
            freshness,
            pinned,
            pending_retraction,
            lines,
            claim.terms(),
            claim.personal
        ])
    };
    fingerprint(&claims.into_iter().map(as_shown).collect())
}

pub fn of_agent(memory: &Memory, name: &str) -> Result<String> {
    let tip = memory.git.read_ref(&MemoryRef::Agent(name.to_owned()).ref_name())?;
    Ok(tip.map(|id| id.to_string()).unwrap_or_default())
}

/// `CLAIM.FINGERPRINT`
pub fn of_question(memory: &Memory, question: &Question) -> String {
    let claims = question.claims.iter().map(|asked| &asked.claim).chain(&question.replaces);
    let cues: Vec<_> = question.claims.iter().map(|asked| &asked.when).collect();
    let parts =
        json!([question.kind, question.agent, of_claims(memory, claims), cues, question.renewals]);
    format!("{}.{}", question.claim().id, fingerprint(&parts))
}

/// The question, if it is still asked as it was shown, and the store that it is about.
pub fn question(memory: &Memory, shown: &str) -> Result<(Question, Option<Memory>)> {
    let id = shown.split('.').next().unwrap_or_default();
    let is_shown = |question: &Question| of_question(memory, question) == shown;
    if let Ok(Address { key, .. }) = memory.find_claim(&Scope::everyone(), id) {
        let mut asked = questions(memory, [key], None)?;
        for agent in refs::agent_names(&memory.git)? {
            if !asked.iter().any(is_shown) {
                asked = queue::learned(memory, &[key], &agent)?;
            }
        }
        if let Some(question) = asked.into_iter().find(is_shown) {
            return Ok((question, None));
        }
    }
    if let Some(personal) = memory.personal()? {
        let own = queue::personal_queue(&personal)?;
        if let Some(question) = own.items.into_iter().chain(own.personal).find(is_shown) {
            return Ok((question, Some(personal)));
        }
    }
    Err(Error::input(
        "the note or its code has changed since this was shown, or it has been answered",
    ))
}

pub fn of_note(memory: &Memory, note: &Subject) -> String {
    fingerprint(&json!([of_claims(memory, [&note.claim]), note.when]))
}

/// Fails if the note does not stand as it was shown.
pub fn require_note(memory: &Memory, id: &str, shown: &str) -> Result<()> {
    let note = note::subject(memory, &Scope::default(), id)?;
    if of_note(memory, &note) == shown {
        return Ok(());
    }
    let ClaimReport { state, freshness, .. } = note.claim;
    Err(Error::input(format!(
        "the note has changed since this was shown: it is {state} and {freshness} now"
    )))
}
