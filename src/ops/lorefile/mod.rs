//! The review loop: memory out to `.lore.md`, and people's edits back in.

mod apply;
pub mod details;
mod disk;
pub mod driver;
mod entries;
pub mod export;
pub mod import;
mod lookup;
mod merges;
mod moves;
mod ownership;
pub mod propose;
mod put;
mod reading;
mod rejections;
pub mod retracted;
mod rivals;
pub mod route;
mod start;
mod versions;
mod work_tree;

pub use apply::DELETED;
pub use disk::{OnLoss, file_at, is_tracked, lore_file, remembered_base};
pub use entries::TurnedDown;
pub use export::{export, write_export};
pub use import::{import, import_default_branch, import_without_rivals};
pub use lookup::{claims_in_file, in_work_tree, stored};
pub use propose::propose;
pub use route::{follow, follow_decision};
pub use start::start_from_file;
