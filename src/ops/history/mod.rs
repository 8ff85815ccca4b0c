//! What happened to memory, and undoing it.

pub mod blame;
pub mod diff;
pub mod event;
pub mod log;
pub mod revert;
#[cfg(feature = "ui")]
pub mod take_back;
pub mod turns;

pub use blame::blame;
pub use diff::diff;
pub use log::log;
pub use revert::{revert_commit, revert_session};
