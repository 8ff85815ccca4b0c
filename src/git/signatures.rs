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
        f.pad(
            [
                "good signature",
                "untrusted signature",
                "bad signature",
                "unchecked signature",
                "no signature",
            ][*self as usize],
        )
    }
}

impl Git {
    pub fn signature_states(&self, commits: &[&Commit]) -> Result<HashMap<Oid, SignatureState>> {
        let presumed = |commit: &&Commit| {
            (
                commit.id,
                if commit.is_signed { SignatureState::Unchecked } else { SignatureState::Unsigned },
            )
        };
        let mut states: HashMap<Oid, SignatureState> = commits.iter().map(presumed).collect();
        let signed: String = commits
            .iter()
            .filter(|commit| commit.is_signed)
            .map(|commit| format!("{}\n", commit.id))
            .collect();
        if signed.is_empty() {
            return Ok(states);
        }
        let command = self
            .command_line("log --no-walk=unsorted --stdin --no-show-signature --format=%G?%x20%H");
        for line in
            String::from_utf8_lossy(&process::output(command, Some(signed.as_bytes()))?.stdout)
                .lines()
        {
            let Some((letter, hex)) = line.split_once(' ') else { continue };
            let state = match letter {
                "G" => SignatureState::Good,
                "U" | "X" | "Y" | "R" => SignatureState::Untrusted,
                "B" => SignatureState::Bad,
                _ => SignatureState::Unchecked,
            };
            states.extend(Oid::from_hex(hex.as_bytes()).ok().map(|id| (id, state)));
        }
        Ok(states)
    }
}
