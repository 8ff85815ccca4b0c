//! Knowing a purged secret again without keeping its text. `docs/reference/format.md` gives the rules.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;
use std::path::Path;

use crate::error::{Error, Result};
use crate::model::ClaimId;
use crate::support::files::OnPath;

/// What stands in the place of a purged secret.
pub const CLEARED: &str = "[redacted: purged]";

/// From this many bytes, a secret stands nowhere by chance, in any case or inside any word.
const LONG: usize = 10;

/// The salted hash of a secret, with what makes it quick to search for.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fingerprint {
    /// The purged claim.
    salt: ClaimId,
    length: usize,
    /// The sum of the bytes, which spares hashing all but one stretch of a text in 256.
    sum: u8,
    hash: [u8; blake3::OUT_LEN],
}

impl Fingerprint {
    pub fn of(salt: ClaimId, secret: &str) -> Self {
        let bytes = secret.as_bytes();
        Self { salt, length: bytes.len(), sum: sum(bytes), hash: hash(salt, bytes) }
    }

    pub fn parse(name: &str) -> Option<Self> {
        let [salt, length, sum, hash] = Vec::from_iter(name.split('.'))[..] else { return None };
        Some(Self {
            salt: ClaimId::from_hex(salt)?,
            length: length.parse().ok()?,
            sum: sum.parse().ok()?,
            hash: *blake3::Hash::from_hex(hash).ok()?.as_bytes(),
        })
    }

    fn add_places(&self, text: &str, places: &mut Vec<Range<usize>>) {
        let bytes = text.as_bytes();
        if self.length == 0 || self.length > bytes.len() {
            return;
        }
        let mut running = sum(&bytes[..self.length - 1]);
        for start in 0..=bytes.len() - self.length {
            let place = start..start + self.length;
            running = running.wrapping_add(folded(bytes[place.end - 1]));
            if running == self.sum && self.is_at(text, place.clone()) {
                places.push(place);
            }
            running = running.wrapping_sub(folded(bytes[start]));
        }
    }

    fn is_at(&self, text: &str, place: Range<usize>) -> bool {
        let Some(stretch) = text.get(place.clone()) else { return false };
        (self.length >= LONG || stands_alone(text.as_bytes(), place))
            && hash(self.salt, stretch.as_bytes()) == self.hash
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { salt, length, sum, hash } = self;
        write!(f, "{salt}.{length}.{sum}.{}", blake3::Hash::from_bytes(*hash).to_hex())
    }
}

/// A passphrase is the same in another case, with hyphens, or broken over two lines.
fn folded(byte: u8) -> u8 {
    match byte {
        b'\n' | b'\t' | b'-' | b'_' => b' ',
        _ => byte.to_ascii_lowercase(),
    }
}

fn sum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, byte| sum.wrapping_add(folded(*byte)))
}

fn hash(salt: ClaimId, secret: &[u8]) -> [u8; blake3::OUT_LEN] {
    let mut input = salt.to_string().into_bytes();
    if secret.len() >= LONG {
        input.extend(secret.iter().copied().map(folded));
    } else {
        input.extend(secret);
    }
    *blake3::hash(&input).as_bytes()
}

/// Whether the place is no part of a longer word, nor of a date, a version or a decimal.
fn stands_alone(text: &[u8], place: Range<usize>) -> bool {
    let is_number = text[place.clone()].iter().all(u8::is_ascii_digit);
    let goes_on = |next: Option<&u8>, beyond: Option<&u8>| {
        let Some(next) = next else { return false };
        let joins_numbers = b".-/:".contains(next) && beyond.is_some_and(u8::is_ascii_digit);
        next.is_ascii_alphanumeric() || (is_number && joins_numbers)
    };
    let before = &text[..place.start];
    let after = &text[place.end..];
    // JSON spells the end of the line before with a letter.
    let follows_escape = matches!(before, [.., b'\\', b'n' | b'r' | b't']);
    (follows_escape || !goes_on(before.last(), before.iter().nth_back(1)))
        && !goes_on(after.first(), after.get(1))
}

/// The secrets to look for.
#[derive(Debug, Clone, Default)]
pub struct Fingerprints(BTreeSet<Fingerprint>);

impl Fingerprints {
    /// Each secret as it is, and as JSON spells it, as in a tool call or a task.
    pub fn of<'a>(salt: ClaimId, secrets: impl IntoIterator<Item = &'a String>) -> Self {
        let mut all = BTreeSet::new();
        for secret in secrets {
            let quoted = serde_json::Value::from(secret.as_str()).to_string();
            all.insert(Fingerprint::of(salt, &quoted[1..quoted.len() - 1]));
            all.insert(Fingerprint::of(salt, secret));
        }
        Self(all)
    }

    /// Reads a file that has one on each line. There may be no such file.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = crate::support::files::read_if_present(path).on("read", path)?;
        let bytes = bytes.unwrap_or_default();
        Ok(Self(String::from_utf8_lossy(&bytes).lines().filter_map(Fingerprint::parse).collect()))
    }

    pub fn to_lines(&self) -> String {
        self.0.iter().map(|fingerprint| format!("{fingerprint}\n")).collect()
    }

    pub fn insert(&mut self, fingerprint: Fingerprint) {
        self.0.insert(fingerprint);
    }

    pub fn extend(&mut self, more: &Self) {
        self.0.extend(more.0.iter().cloned());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn are_in(&self, text: &str) -> bool {
        !self.places(text).is_empty()
    }

    /// The message never repeats the text.
    pub fn refuse(&self, place: &str, text: &str) -> Result<()> {
        if self.are_in(text) {
            return Err(Error::denied(format!("{place} holds text that was purged as a secret"))
                .with_hint("say where the secret is kept, and leave its value out"));
        }
        Ok(())
    }

    /// The text with [`CLEARED`] in the place of each secret.
    pub fn clear<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut places = self.places(text);
        if places.is_empty() {
            return Cow::Borrowed(text);
        }
        places.sort_by_key(|place| place.start);
        let mut cleared = String::with_capacity(text.len());
        let mut done = 0;
        for place in places {
            if place.start >= done {
                cleared.extend([&text[done..place.start], CLEARED]);
            }
            done = done.max(place.end);
        }
        Cow::Owned(cleared + &text[done..])
    }

    fn places(&self, text: &str) -> Vec<Range<usize>> {
        let mut places = Vec::new();
        for fingerprint in &self.0 {
            fingerprint.add_places(text, &mut places);
        }
        places
    }
}
