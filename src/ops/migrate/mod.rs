//! Bringing memory over from other tools, and moving all of it between repositories.

mod archive;
pub mod formats;
mod notes;
mod rebuild;
mod sources;

pub use archive::{archived_tips, export_archive, import_archive, write_archive};
pub use sources::{Source, import_from};
