//! The `.lore.md` file: reading it as people save it, and writing it the same way everywhere.

mod escape;
pub mod marker;
mod read;
mod render;

pub use read::{SIZE_LIMIT, parse_bytes};
pub use render::{Dialect, Item, Section, render};

pub const FILE_NAME: &str = ".lore.md";

#[cfg(test)]
mod tests;
