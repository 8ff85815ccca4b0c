//! Finding what is known: search, briefings and the status.

pub mod briefing;
pub mod layout;
pub mod search;
pub mod status;

pub use briefing::brief;
pub use search::search;
pub use status::status;
