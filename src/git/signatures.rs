//! Whether commits are signed, as git judges with the user's keys.

use std::collections::HashMap;
use std::fmt;

use serde::Serialize;

use super::{Commit, Git, Oid, process};
use crate::error::Result;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SignatureState {
    Good,
    /// Valid, but by a key that is not trusted, or has expired or been revoked.
    Untrusted,
    Bad,
    /// Git lacks the key or the settings to check it.
    Unchecked,
    Unsigned,
}

impl fmt::Display for SignatureState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Good => "good signature",
            Self::Untrusted => "untrusted signature",
            Self::Bad => "bad signature",
            Self::Unchecked => "unchecked signature",
            Self::Unsigned => "no signature",
        })
    }
}

impl Git {
    pub fn signature_states(&self, commits: &[&Commit]) -> Result<HashMap<Oid, SignatureState>> {
        let mut states = HashMap::new();
        let mut signed = String::new();
        for commit in commits {
            if commit.is_signed {
                states.insert(commit.id, SignatureState::Unchecked);
                signed.push_str(&format!("{}\n", commit.id));
            } else {
                states.insert(commit.id, SignatureState::Unsigned);
            }
        }
        if signed.is_empty() {
            return Ok(states);
        }
        let command = self
            .command_line("log --no-walk=unsorted --stdin --no-show-signature --format=%G?%x20%H");
        let output = process::output(command, Some(signed.as_bytes()))?;
        for line in String::from_utf8_lossy(&output.stdout).lines() {
            let Some((letter, hex)) = line.split_once(' ') else { continue };
            let state = match letter {
                "G" => SignatureState::Good,
                "U" | "X" | "Y" | "R" => SignatureState::Untrusted,
                "B" => SignatureState::Bad,
                _ => SignatureState::Unchecked,
            };
            if let Ok(id) = Oid::from_hex(hex.as_bytes()) {
                states.insert(id, state);
            }
        }
        Ok(states)
    }
}
