//! The id of a stored message.

use std::fmt;

use serde::Serialize;

/// A hash of where the message stands in its session, so the same on every machine and after any
/// re-read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct MessageId(pub i64);

impl MessageId {
    pub fn of(parts: &[&[u8]]) -> Self {
        let mut hasher = blake3::Hasher::new();
        for part in parts {
            hasher.update(&(part.len() as u64).to_le_bytes()).update(part);
        }
        let hash = hasher.finalize();
        Self(i64::from_be_bytes(std::array::from_fn(|at| hash.as_bytes()[at])))
    }

    /// The id of what the harness put into this message's text.
    pub fn injected(self) -> Self {
        Self::of(&[&self.0.to_le_bytes(), b"injected"])
    }

    /// The first and the last id that start with these digits.
    pub fn range(digits: &str) -> Option<(Self, Self)> {
        let is_hex = digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        if !is_hex || !(1..=16).contains(&digits.len()) {
            return None;
        }
        let first = u64::from_str_radix(&format!("{digits:0<16}"), 16).ok()?;
        let last = u64::from_str_radix(&format!("{digits:f<16}"), 16).ok()?;
        Some((Self(first as i64), Self(last as i64)))
    }
}

impl fmt::Display for MessageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Serialize for MessageId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
