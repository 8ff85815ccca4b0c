//! What waits for a person, and checking claims against the code.

pub mod answer;
pub mod approve;
pub mod change;
mod edit;
pub mod personal;
pub mod policy;
mod question;
pub mod queue;
pub mod renew;
pub mod renewals;
pub mod verify;

#[cfg(feature = "ui")]
pub use answer::rewrite;
pub use answer::{answer_conflict, answer_keep, answer_no, answer_with, answer_yes};
pub use approve::{approve, approve_all_drafts};
pub use edit::Edit;
pub use queue::{questions, review_queue_with_offers};
pub use verify::verify;
