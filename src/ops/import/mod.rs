//! Bringing memory over from other tools, and moving all of it between repositories.

mod archive;
mod claim_database;
mod disk;
mod follow;
pub mod formats;
mod instruction_files;
mod notes;
mod pages;
mod rebuild;
pub mod rules;
mod sources;

pub use archive::{archived_tips, export_archive, import_archive, write_archive};
pub use follow::follow_rules;
pub use instruction_files::is_users_own;
pub use pages::export_pages;
pub use sources::{ForeignStore, import_from};
