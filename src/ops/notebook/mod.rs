//! Memory as a shared notebook: links, sections, discussions, work items and what gets read.

mod carry;
pub mod edit;
pub(super) mod lineage;
pub mod pin;
pub mod rename;
pub mod sections;
pub mod talk;
pub mod work;

pub use edit::edit;
pub use rename::rename;
pub use sections::page;
pub use talk::talk;
pub use work::{show_work, start_work, update_work, work_items};
