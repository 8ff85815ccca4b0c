//! Coding agents' harnesses: what each supports, answering their hooks, and editing their settings.

pub mod answer;
pub mod payload;
pub mod session_link;
pub mod table;

pub use table::{HARNESSES, Harness};
