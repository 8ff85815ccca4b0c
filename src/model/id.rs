//! Content-derived ids. None depends on the repository's hash function.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

const HEX: &[u8; 16] = b"0123456789abcdef";

macro_rules! id_type {
    ($(#[$doc:meta])* $name:ident, $length:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub [u8; $length]);

        impl $name {
            pub fn from_hex(hex: impl AsRef<[u8]>) -> Option<Self> {
                parse_hex(hex.as_ref()).map(Self)
            }
        }

        impl fmt::Display for $name {
            /// A precision gives a prefix: `{:.8}`.
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let digit = |nibble: u8| HEX[usize::from(nibble)];
                let digits = self.0.map(|byte| [digit(byte >> 4), digit(byte & 15)]);
                f.pad(std::str::from_utf8(digits.as_flattened()).map_err(|_| fmt::Error)?)
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{self:.8}")
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let hex = String::deserialize(deserializer)?;
                Self::from_hex(hex)
                    .ok_or_else(|| serde::de::Error::custom("not a lower-case hexadecimal id"))
            }
        }
    };
}

id_type!(
    /// The hash of a subject, a predicate and an object.
    ClaimId,
    32
);
id_type!(
    /// The hash of an event's bytes.
    EventId,
    32
);
id_type!(
    /// The first half of the hash of a subject and a predicate.
    KeyId,
    16
);

impl ClaimId {
    pub fn of(subject: &str, predicate: &str, object: &str) -> Self {
        Self(hash_fields(&[subject, predicate, object]))
    }

    /// The prefix that people see and type.
    pub fn short(&self) -> String {
        format!("{self:.10}")
    }
}

impl EventId {
    pub fn of(blob: &[u8]) -> Self {
        Self(blake3::hash(blob).into())
    }
}

impl KeyId {
    pub fn of(subject: &str, predicate: &str) -> Self {
        let hash = hash_fields(&[subject, predicate]);
        Self(std::array::from_fn(|at| hash[at]))
    }
}

/// Each field follows its length, so that no text can move a boundary.
fn hash_fields(fields: &[&str]) -> [u8; 32] {
    let mut hasher = blake3::Hasher::new();
    for field in fields {
        hasher.update(&(field.len() as u64).to_be_bytes());
        hasher.update(field.as_bytes());
    }
    hasher.finalize().into()
}

fn parse_hex<const N: usize>(hex: &[u8]) -> Option<[u8; N]> {
    // A table, since a processor cannot foresee which digits are letters.
    const VALUES: [Option<u8>; 256] = {
        let mut values = [None; 256];
        let mut value = 0;
        while value < 16 {
            values[b"0123456789abcdef"[value] as usize] = Some(value as u8);
            value += 1;
        }
        values
    };
    let digit = |c: u8| VALUES[usize::from(c)];
    if hex.len() != N * 2 {
        return None;
    }
    let mut bytes = [0; N];
    for (byte, pair) in bytes.iter_mut().zip(hex.chunks_exact(2)) {
        *byte = digit(pair[0])? << 4 | digit(pair[1])?;
    }
    Some(bytes)
}
