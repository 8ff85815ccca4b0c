//! One folder for each capability: functions over a memory and a request.
//! They return values and print nothing.

pub mod audit;
pub mod curate;
pub mod delivery;
pub mod door;
pub mod history;
pub mod import;
pub mod ingest;
pub mod init;
pub mod jobs;
pub mod judge;
pub mod lorefile;
pub mod merge;
pub mod notes;
pub mod purge;
pub mod recall;
pub mod repair;
pub mod review;
pub mod sessions;
pub mod setup;
pub mod sync;
pub mod usage;
pub mod work;

// The types of lower layers that outcomes and requests hold. Front ends name them from here.
pub use crate::code::anchors::{AnchorKind, Freshness, Located, is_unsaid};
pub use crate::code::lang::names::NameKind;
pub use crate::git::{Color, SignatureState, parse_share, shell};
pub use crate::memory::board::Task;
pub use crate::memory::compare::{Differing, Movement};
pub use crate::memory::exchange::rulings::{Conflict, Decision, Merge, Rulings, Side};
pub use crate::memory::troubles::TroubleKind;
pub use crate::memory::{Change, ClaimReport, Memory, Notice, Scope};
pub use crate::search::index::Score;
