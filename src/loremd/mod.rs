//! The `.lore.md` file: reading it as people save it, and writing it the same way everywhere.

mod apart;
mod cite;
mod details;
mod edit;
mod escape;
pub mod history;
mod likeness;
pub mod marker;
mod merge;
mod padding;
mod parts;
mod read;
mod render;
pub mod section;
mod syntax;
#[cfg(test)]
mod tests;

pub use cite::Cite;
pub use details::{Details, Origin};
pub use edit::Editor;
pub use likeness::is_same_text;
pub use merge::merge;
pub use parts::PartMerge;
pub use read::{
    Dialect, Document, Entry, SIZE_LIMIT, Section, check_length, check_size, decode_file, parse,
    parse_bytes,
};
pub use render::{Item, entry_block, render, render_body, render_new};

pub const FILE_NAME: &str = ".lore.md";
