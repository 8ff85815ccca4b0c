//! Coding agents' harnesses: what each supports, answering their hooks, and editing their settings.

pub mod hook;
pub mod setup;
mod table;

pub use table::{HARNESSES, Harness};
