//! Sharing memory over ordinary remotes.

mod admit;
mod arrival;
pub mod doctor;
mod erasure;
pub mod hook;
pub mod init;
pub mod leak;
mod ledger;
pub mod purge;
mod remote;
mod scrub;
pub mod sync;
mod take_in;

pub use arrival::Startup;
pub use ledger::Ledger;
pub use remote::Remote;

pub use crate::git::default_branch;
