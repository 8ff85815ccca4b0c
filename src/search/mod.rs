//! What search is built on: the index of claims, text analysis, and the model of meaning.

pub mod embedding;
pub mod fulltext;
pub mod index;
