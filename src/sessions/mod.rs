//! Session history: the user's own copy of every harness's transcripts, and search over it.
//!
//! `read` and `sources` turn files into messages, `intake` puts them into the `store`, and `index` follows the store.

pub mod browse;
mod clear;
pub mod filter;
mod forget;
#[cfg(test)]
mod fuzz;
mod index;
pub mod indexing;
mod intake;
mod message;
pub mod push;
mod read;
pub mod sample;
pub mod search;
pub mod sources;
mod store;

pub use clear::{clear, sessions_quoting};
pub use forget::forget;
pub use intake::Totals;
pub use message::{Kind, MessageId, Role};
pub use store::{SessionRow, Store, Stored};
