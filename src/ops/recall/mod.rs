//! Finding what is known: search, briefings, browsing and the status.

pub mod briefing;
#[cfg(feature = "ui")]
pub mod browsing;
pub mod embeddings;
pub mod layout;
pub mod loaded;
mod proposals;
pub mod search;
pub mod status;

pub use crate::search::index::close_all as close_indexes;
pub use briefing::brief;
pub use search::search;
pub use status::status;
