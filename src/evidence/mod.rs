//! Evidence: citing code, running checks, and judging whether a claim still holds.

mod anchor_cache;
mod atoms;
pub mod check;
mod cite;
mod code;
pub mod drift;
mod freshness;
mod lexer;
mod locate;
pub mod paths;
mod prose;
mod reach;
mod shape;
mod span;

pub use cite::{Citation, states, states_object};
pub use code::{Code, Places};
pub use freshness::{AnchorKind, Checker, Freshness, Located};
