//! Memory as git objects: the tree's layout, views of it, and transactions on it.

pub mod layout;
pub mod machine_paths;
mod message;
pub mod origin;
pub mod purged;
pub mod refs;
pub mod remote_state;
pub mod rewrite;
pub mod tracking;
mod transaction;
pub mod tree;
pub mod validate;
mod view;

pub use message::{
    AGENT_TRAILER, BRANCH_TRAILER, CLIENT_TRAILER, CODE_TRAILER, COPY_TRAILER, Message,
    SESSION_TRAILER,
};
pub use transaction::{Committed, Transaction};
pub use view::{View, fork_point};
