//! Finding claims by word, id, subject or path.
//!
//! A tantivy index reflects one memory tree. Whatever differs between that tree and the view being
//! read is masked in the index and served from an overlay, so the index can be old, absent or busy and the
//! answer is the same.

mod analyzer;
mod catalog;
mod directory;
mod disk;
mod document;
mod memo;
mod overlay;
mod ranking;
mod segment;
mod soundness;
mod tokenizer;
mod upkeep;

pub use analyzer::Analyzer;
pub use catalog::Catalog;
pub use disk::{TAGS, TEXT, discard, is_damaged, searchable_fields};
pub use document::{Summary, Tag};
pub use ranking::Score;
pub use soundness::{file_states, is_sound};
pub use tokenizer::CodeTokenizer;
