//! Evidence: citing code, running checks, and judging whether a claim still holds.

mod anchor_cache;
mod atoms;
pub mod check;
mod cite;
mod code;
mod comments;
pub mod drift;
mod finder;
mod freshness;
mod holders;
mod lexer;
mod locate;
mod merged;
mod moves;
mod packages;
pub mod paths;
mod prose;
mod reach;
mod renamed;
pub mod scope;
mod sections;
mod shape;
mod span;
mod statement;

pub use self::locate::holds_in_own_file;
pub use cite::{Citation, states_claim};
pub use code::{Code, Places};
pub use finder::{Reads, hashed_words};
pub use freshness::{AnchorKind, Checker, Freshness, Located, MOST_RENEWALS};
pub use statement::is_unsaid;
