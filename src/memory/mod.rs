//! What every capability needs: an open memory, its transactions, merges and reports.

pub mod abandoned;
pub mod absorbed;
pub mod backlog;
mod beside;
pub mod board;
pub mod by_path;
pub mod compare;
mod departure;
pub mod exchange;
pub mod global;
pub mod handle;
mod holder;
pub mod lookup;
mod notice;
mod personal;
pub mod purge;
pub mod read_log;
mod renames;
pub mod report;
pub mod routed;
pub mod session_id;
pub mod stale_count;
mod transact;
pub mod troubles;

pub use crate::store::remote_state::RemoteState;
pub use departure::Departure;
pub use exchange::remote::Remote;
pub use handle::{Memory, Scope, Store};
pub use notice::Notice;
pub use personal::has_personal_notes;
pub use report::{
    Change, ClaimReport, Claims, describe_briefly, describe_with_person, describe_writer,
};
