//! The operations behind every front end. They take values, return values and print nothing.

pub mod accept;
pub mod allow;
pub mod audit;
pub mod blame;
pub mod context;
pub mod decide;
pub mod diff;
pub mod feedback;
pub mod file;
pub mod fsck;
pub mod gc;
mod global;
pub mod ingest;
pub mod list;
pub mod log;
mod lookup;
mod lore;
pub mod merge;
pub mod migrate;
pub mod notebook;
pub mod ontology;
pub mod queue;
mod report;
pub mod resolve;
pub mod revert;
pub mod review;
pub mod search;
mod stale_count;
pub mod status;
pub mod team;
pub mod verify;
pub mod write;

pub use lore::{Lore, Scope};
pub use report::{Change, ClaimReport, Claims, describe_writer};
