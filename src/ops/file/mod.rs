//! The review loop: memory out to `.lore.md`, and people's edits back in.

mod apply;
mod disk;
pub mod driver;
pub mod export;
pub mod import;
mod lookup;
pub mod propose;
mod versions;
