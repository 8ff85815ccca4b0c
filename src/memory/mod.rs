//! What every capability needs: an open memory, its transactions, merges and reports.

pub mod admit;
pub mod backlog;
pub mod compare;
pub mod erasure;
pub mod global;
pub mod handle;
pub mod incoming;
pub mod lookup;
mod notice;
pub mod read_log;
pub mod remote;
pub mod remote_state;
pub mod report;
pub mod rulings;
pub mod scrub;
pub mod share;
pub mod tasks;
mod transact;
pub mod unpromoted;

pub use handle::{Memory, Scope};
pub use notice::Notice;
pub use remote::Remote;
pub use remote_state::RemoteState;
pub use report::{Change, ClaimReport, Claims, describe_with_person, describe_writer};
