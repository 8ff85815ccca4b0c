//! A memory for coding agents that people can trust, stored as git objects on `refs/lore/*`.
//!
//! The command line and its `--json` output are the full interface. This library offers the
//! everyday part of it to Rust programs:
//!
//! ```no_run
//! let memory = git_lore::Memory::open(".", "docs-bot")?;
//! memory.write("server", "port", "3000", &["src/server.js:4-4"])?;
//! for claim in memory.search("server port", 5)? {
//!     println!("{} ({}): {}", claim.subject(), claim.freshness(), claim.object());
//! }
//! # Ok::<(), git_lore::Error>(())
//! ```

mod api;
mod app;
mod cli;
mod code;
mod error;
#[cfg(test)]
mod fuzz;
mod git;
mod harness;
mod hook;
mod loremd;
mod mcp;
mod memory;
mod model;
mod ops;
mod search;
mod secrets;
mod sessions;
mod step;
mod store;
mod support;
#[cfg(feature = "ui")]
mod web;

pub use api::{Claim, Memory};
pub use cli::run_command_line;
pub use error::{Error, ErrorKind, Result};
