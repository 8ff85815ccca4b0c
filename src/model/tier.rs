//! Tiers: what a claim rests on.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A rung of the authority ladder. A lower number is stronger.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(transparent)]
pub struct Tier(pub u8);

impl Tier {
    pub const TEST: Self = Self(0);
    pub const OBSERVED: Self = Self(1);
    pub const APPROVED: Self = Self(2);
    pub const TOLD: Self = Self(3);
    pub const INFERRED: Self = Self(4);

    pub fn starts_active(self) -> bool {
        self <= Self::APPROVED
    }

    pub fn is_at_least(self, other: Self) -> bool {
        self <= other
    }
}

impl fmt::Display for Tier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match *self {
            Self::TEST => "test",
            Self::OBSERVED => "observed",
            Self::APPROVED => "approved",
            Self::TOLD => "told",
            _ => "inferred",
        };
        write!(f, "T{} {name}", self.0)
    }
}
