//! Evidence: citing code, running checks, and judging whether a claim still holds.

pub mod check;
mod cite;
mod code;
pub mod drift;
mod freshness;
pub mod paths;
mod span;

pub use cite::{Citation, states, states_object};
pub use code::Code;
pub use freshness::{Checker, Freshness, Located};
