//! Finding claims by word, meaning, id, subject or path.
//!
//! A tantivy index reflects one memory tree. Whatever differs between that tree and the view being
//! read is masked in the index and served from an overlay, so the index can be old, absent or busy
//! and the answer is the same.

mod alike;
mod catalog;
mod directory;
mod disk;
mod document;
mod meaning;
mod overlay;
mod query;
mod ranking;
mod scorer;
mod segment;
mod upkeep;
mod vectors;

pub use alike::{ALIKE_NOTES, Fingerprint, alike_pairs, is_prose, overlap, terms_of};
pub use catalog::Catalog;
pub use disk::close_all;
pub use disk::{discard, is_damaged};
pub use document::{Summary, Tag, content_of, text_to_embed};
pub use query::{Query, is_common};
pub use scorer::Score;
pub use vectors::{Appender, Vectors, location as vectors_location};
