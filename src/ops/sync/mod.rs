//! Sharing memory over ordinary remotes.

pub mod agents;
pub mod exchange;
pub mod fetch;
pub mod pull;
pub mod startup;

pub use exchange::{sync, unpushed};
pub use fetch::{fetch_memory, has_cut_history};
pub use startup::{Startup, first_fetch, is_fresh_clone, start_up};
