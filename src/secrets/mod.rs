//! Recognising credentials, which must never enter shared and permanent history.
//! See `docs/reference/credentials.md`.

mod files;
mod fingerprint;
pub mod guess;
mod scan;
mod suspects;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

pub use files::is_credential_file;
pub use fingerprint::{CLEARED, Fingerprint, Fingerprints};
pub use suspects::Suspects;

use self::scan::Scan;
use crate::error::{Error, Result};
use crate::model::Claim;

/// The kind of credential that today's rules find in the text.
pub fn find(text: &str) -> Option<&'static str> {
    Scan::of(text).current().next().map(|(kind, _)| kind)
}

/// The kind of credential that a claim's fields spell together, though none does alone.
pub fn across_fields(claim: &Claim) -> Option<&'static str> {
    scan::across_fields(&claim.subject, &claim.predicate, &claim.object)
}

/// The kind of credential that today's rules find in a claim.
pub fn find_in_claim(claim: &Claim) -> Option<&'static str> {
    fields(claim).into_iter().find_map(|(_, text)| find(text)).or_else(|| across_fields(claim))
}

pub fn is_clean(text: &str) -> bool {
    find(text).is_none()
}

/// Whether some release would have stored the text, so that a team's history may hold it.
pub fn may_be_stored(text: &str) -> bool {
    let scan = Scan::of(text);
    scan.frozen().next().is_none() || scan.current().next().is_none()
}

/// Refuses new text that looks like a credential.
pub fn refuse(place: &str, text: &str) -> Result<()> {
    match find(text) {
        Some(kind) => Err(refusal(place, kind)),
        None => Ok(()),
    }
}

/// Refuses a new claim that looks like a credential.
pub fn refuse_claim(claim: &Claim) -> Result<()> {
    for (place, text) in fields(claim) {
        refuse(place, text)?;
    }
    match across_fields(claim) {
        Some(kind) => Err(refusal("the claim", kind)),
        None => Ok(()),
    }
}

/// Refuses text that some version may have stored, only if none would have.
pub fn refuse_arriving(place: &str, text: &str) -> Result<()> {
    if may_be_stored(text) { Ok(()) } else { refuse(place, text) }
}

pub fn fields(claim: &Claim) -> [(&'static str, &str); 3] {
    [
        ("the subject", &claim.subject),
        ("the predicate", &claim.predicate),
        ("the object", &claim.object),
    ]
}

/// The message never repeats the text.
pub fn refusal(place: &str, kind: &str) -> Error {
    Error::input(format!("{place} holds what looks like a credential ({kind})")).with_hint(
        "memory is shared and permanent: say where the secret is kept, and leave its value out",
    )
}

/// The text with a note in the place of each credential, and how many there were.
pub fn redact(text: &str) -> (Cow<'_, str>, usize) {
    let mut found: Vec<_> = Scan::of(text).all().collect();
    if found.is_empty() {
        return (Cow::Borrowed(text), 0);
    }
    found.sort_by_key(|(_, place)| place.start);
    let mut redacted = String::with_capacity(text.len());
    let mut done = 0;
    let mut count = 0;
    for (name, place) in found {
        if place.start >= done {
            redacted.extend([&text[done..place.start], "[redacted: ", name, "]"]);
            count += 1;
        }
        done = done.max(place.end);
    }
    (Cow::Owned(redacted + &text[done..]), count)
}
