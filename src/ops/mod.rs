//! One folder for each capability: functions over a memory and a request.
//! They return values and print nothing.

pub mod audit;
pub mod claims;
pub mod curate;
pub mod delivery;
pub mod embeddings;
pub mod history;
pub mod ingest;
pub mod init;
pub mod jobs;
pub mod judge;
pub mod lorefile;
pub mod merge;
pub mod migrate;
pub mod notebook;
#[cfg(feature = "ui")]
pub mod overview;
pub mod policy;
pub mod purge;
pub mod recall;
pub mod repair;
pub mod retro;
pub mod review;
pub mod sessions;
pub mod setup;
mod stale_count;
pub mod sync;
pub mod usage;
pub mod work;

// The types of lower layers that outcomes and requests hold. Front ends name them from here.
pub use crate::evidence::{AnchorKind, Freshness, Located, is_unsaid};
pub use crate::git::{Color, SignatureState, parse_share, shell};
pub use crate::index::Score;
pub use crate::lang::names::NameKind;
pub use crate::memory::compare::{Differing, Movement};
pub use crate::memory::rulings::{Conflict, Decision, Merge, Rulings, Side};
pub use crate::memory::tasks::Task;
pub use crate::memory::{Change, ClaimReport, Memory, Notice, Scope};
