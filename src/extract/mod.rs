//! Extractors: the claims that a file's text yields, by parsing alone.

use crate::model::Claim;

/// A derived claim, and the lines that show it, counted from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Fact {
    pub claim: Claim,
    pub start: u32,
    pub end: u32,
}

/// The team's own patterns.
#[derive(Debug, Default)]
pub struct Patterns {}

impl Patterns {
    pub const FILE: &str = ".lore.toml";

    pub fn parse(_text: &str) -> Result<Self, String> {
        Ok(Self {})
    }
}

/// What the file yields. It depends on nothing but its arguments; the error says why it will not parse.
pub fn facts(_path: &str, _text: &str, _patterns: &Patterns) -> Result<Vec<Fact>, String> {
    Ok(Vec::new())
}
