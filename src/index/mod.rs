//! Finding claims by word, id, subject or path.
//!
//! A tantivy index reflects one memory tree. Whatever differs between that tree and the view being
//! read is masked in the index and served from an overlay, so the index can be old, absent or busy
//! and the answer is the same.

mod catalog;
mod directory;
mod disk;
mod document;
mod overlay;
mod ranking;
mod segment;
mod upkeep;

pub use catalog::Catalog;
pub use disk::{discard, is_damaged};
pub use document::{Summary, Tag};
pub use ranking::Score;
