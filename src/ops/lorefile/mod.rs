//! The review loop: memory out to `.lore.md`, and people's edits back in.

mod apply;
mod disk;
pub mod driver;
pub mod export;
pub mod import;
mod lookup;
mod moves;
mod ownership;
pub mod propose;
mod versions;

pub use disk::{OnLoss, file_at, lore_file};
pub use export::{export, write_export};
pub use import::{import, import_default_branch, start_from_file};
pub use lookup::claims_in_file;
pub use propose::propose;
