//! Turning what people did to the file into events.
//!
//! Each edit is recorded as made against the version that its author saw. Where memory has moved on
//! since, the merge ladder judges the two, as it would two clones.

mod authorship;
mod comeback;
mod deletion;
mod entry;
mod record;
mod retouch;
mod wording;

pub use deletion::DELETED;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::lookup::Markers;
use super::merges::Merges;
use super::versions::Editor;
use crate::code::anchors::Checker;
use crate::git::Oid;
use crate::loremd::Dialect;
use crate::memory::exchange::rulings::Rulings;
use crate::memory::{Memory, Notice};
use crate::model::{Claim, ClaimId, Key, KeyId};
use crate::store::Transaction;
use crate::support::text::excerpt;

pub struct Applier<'a, 'l, 't> {
    pub memory: &'l Memory,
    pub transaction: &'a mut Transaction<'t>,
    pub checker: &'a Checker<'l>,
    pub dialect: Dialect,
    /// An agent's import makes only drafts and requests.
    pub by_agent: bool,
    /// The stored claims that the file's entries stand for. They are never ended.
    pub present: HashSet<ClaimId>,
    pub markers: Markers,
    pub merges: Merges<'l>,
    pub checkers: HashMap<Oid, Checker<'l>>,
    /// By merge, the texts that the file had lost before it.
    pub deleted_before: HashMap<Oid, HashSet<ClaimId>>,
    /// The `many` keys, without the new values of the file.
    pub keys_before: HashMap<KeyId, Arc<Key>>,
    pub result: Applied,
}

#[derive(Default)]
pub struct Applied {
    /// The claims that hand edits added, changed or removed. Approvals are not among them.
    pub edited: Vec<Claim>,
    pub approved: Vec<Claim>,
    pub rulings: Rulings,
    pub notices: Vec<Notice>,
    pub has_purged_text: bool,
    /// The runs of `propose` that have reached the default branch, each with who merged it.
    merged_proposals: Vec<(String, Editor)>,
}

/// A stored claim whose entry was changed into another, with its key.
type Replaced = (Arc<Key>, ClaimId);

pub fn name(claim: &Claim) -> String {
    format!("\"{}\" ({})", excerpt(&claim.subject, 70), excerpt(&claim.predicate, 24))
}
