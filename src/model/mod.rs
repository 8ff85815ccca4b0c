//! The pure model: claims, events, and the rules that turn them into states. Nothing here does I/O.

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
mod keylog;
pub mod ladder;
pub mod links;
pub mod ontology;
pub mod policy;
mod remarks;
mod remnant;
pub mod task;

#[cfg(test)]
mod tests;
mod trust;
mod validity;

pub use cardinality::Cardinality;
pub use claim::{Claim, Field};
pub use event::{Actor, Anchor, Area, Event, Kind, Rung, Scale, Tier};
pub use fold::{Key, Standing, State};
pub use frozen::canonical;
pub use id::{ClaimId, EventId, KeyId};
pub use keylog::KeyLog;
pub use remnant::remnants;
