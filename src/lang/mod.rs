//! What is particular to each programming language.

pub mod names;
pub mod syntax;
