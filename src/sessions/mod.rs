//! Session history: the user's own copy of every harness's transcripts, and search over it.
//!
//! `intake` puts what a harness's adapter reads into the `store`, and `index` follows the store.

pub mod browse;
pub mod clear;
pub mod filter;
pub mod forget;
#[cfg(test)]
mod fuzz;
mod id;
mod index;
pub mod intake;
mod one_of;
mod overlay;
mod projects;
pub mod search;
mod store;

pub use id::MessageId;
pub use store::{SessionRow, Store, Stored};

pub use crate::harness::transcript::{Kind, Role};
