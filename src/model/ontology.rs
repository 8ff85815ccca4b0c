//! The claims that say how many values a predicate holds.

use super::{Cardinality, Claim, Key, KeyId};
use crate::error::{Error, Result};
use crate::step::Step;

/// The subjects of work items start with this.
pub const WORK_PREFIX: &str = "work:";
pub const PREDICATE: &str = "cardinality";
/// The category of notes on how the user likes things done. They bear on every task.
pub const PREFERENCE: &str = "preference";
const SUBJECT_PREFIX: &str = "predicate:";

/// Part of the stored format: a change here would change how existing keys fold.
pub const BUILT_IN_MANY: [&str; 13] = [
    "declared_in",
    "depends_on",
    "exposes_port",
    "has_entry_point",
    "has_section",
    "has_target",
    "has_workspace_member",
    "imports",
    "read_by",
    "related_to",
    "routed_in",
    "runs_command",
    "uses_image",
];

pub fn subject_for(predicate: &str) -> String {
    format!("{SUBJECT_PREFIX}{predicate}")
}

/// The key whose claims set the predicate's cardinality. That of `cardinality` itself is fixed.
pub fn key_for(predicate: &str) -> Option<KeyId> {
    if predicate == PREDICATE {
        return None;
    }
    Some(KeyId::of(&subject_for(predicate), PREDICATE))
}

/// The predicate that an ontology claim is about.
pub fn described_predicate(claim: &Claim) -> Option<&str> {
    if claim.predicate != PREDICATE {
        return None;
    }
    claim.subject.strip_prefix(SUBJECT_PREFIX)
}

/// The cardinality, given the predicate's ontology key.
/// While that is contested `many` hides nothing.
pub fn cardinality(predicate: &str, setting: &Key) -> Cardinality {
    let says = |word: &str| {
        setting.live().any(|standing| standing.state.is_accepted() && standing.claim.object == word)
    };
    if says("many") || !says("one") && BUILT_IN_MANY.contains(&predicate) {
        Cardinality::Many
    } else {
        Cardinality::One
    }
}

pub fn check(claim: &Claim) -> Result<()> {
    match described_predicate(claim) {
        Some(PREDICATE) => Err(Error::input("the cardinality of `cardinality` is fixed")
            .with_hint("name another predicate")),
        Some(_) if claim.object != "one" && claim.object != "many" => {
            Err(Error::input("a cardinality is `one` or `many`")
                .with_steps("run {}", [Step::Run("ontology set PREDICATE one|many".into())]))
        }
        _ => Ok(()),
    }
}
