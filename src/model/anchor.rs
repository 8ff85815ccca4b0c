//! How a claim is tied to code: by its evidence, and by its scope.

use serde::Deserialize;

/// The code that an observation rests on.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default, Deserialize)]
#[serde(default)]
pub struct Anchor {
    pub path: String,
    pub start: Option<u32>,
    pub end: Option<u32>,
    /// How often the snippet stood in the file, when more than once.
    pub copies: Option<u32>,
    /// The hash of the file, when all of it was cited.
    pub digest: Option<String>,
    /// The definition that the lines are, or that a note names.
    pub symbol: Option<String>,
    /// The note only names this path or symbol, so the anchor holds while it exists.
    pub named: bool,
    /// An extractor derived the claim, so the anchor holds while the file yields it.
    pub derived: bool,
    /// The lines were on the default branch when they were cited.
    pub shared: bool,
    /// The lines' tokens and their neighbours, hashed: see `code::anchors::shape`.
    pub shape: Option<String>,
    pub snippet: Option<String>,
}

/// The files that a rule applies to.
#[derive(Debug, Clone, PartialEq, Eq, Default, Deserialize)]
#[serde(default)]
pub struct Area {
    /// A directory with a slash at its end, or a glob.
    pub pattern: String,
    /// A file that matched when the rule was written.
    pub example: String,
}

impl Anchor {
    /// Whether its writer picked lines or a definition, and not a whole file or a name.
    pub fn is_span(&self) -> bool {
        self.start.is_some() && self.digest.is_none() && !self.named && !self.derived
    }
}
