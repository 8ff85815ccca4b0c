//! The pure model: claims, events, and the rules that turn them into states. Nothing here does I/O.

mod anchor;
pub mod authority;
pub mod blob;
pub mod caller;
mod cardinality;
mod claim;
mod cue;
pub mod effects;
mod event;
mod fold;
pub mod frozen;
mod id;
mod key;
mod keylog;
pub mod ladder;
pub mod lines;
pub mod links;
mod marks;
pub mod ontology;
pub mod package;
pub mod policy;
mod remnant;
mod standing;
pub mod task;
#[cfg(test)]
mod tests;
mod tier;
pub mod trigger;
mod trust;
mod validity;
mod words;

pub use anchor::{Anchor, Area};
pub use cardinality::Cardinality;
pub use claim::{Claim, Field};
pub use event::{
    Approved, Body, Byline, CodeVersion, Commented, Cue, Cued, Decided, Event, Kind, Observed,
    Pinned, Renewed, Retracted, Shared, Stamp, Superseded, TaskStep, Undone, Unpinned, Withheld,
    Witnessed,
};
pub use frozen::canonical;
pub use id::{ClaimId, EventId, KeyId};
pub use key::{Key, SHARED_FROM_PERSONAL, SHARED_WITH_TEAM};
pub use keylog::KeyLog;
pub use remnant::remnants;
pub use standing::{Standing, State};
pub use tier::Tier;
pub use words::{Actor, Rung, Scale, WorkStep};
