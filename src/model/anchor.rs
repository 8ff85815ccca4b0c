//! How a claim is tied to code: by its evidence, and by its scope.

use std::borrow::Cow;

use serde::Deserialize;

use super::lines;

/// The code that an observation rests on.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Default, Deserialize)]
#[serde(default)]
pub struct Anchor {
    pub path: String,
    pub start: Option<u32>,
    pub end: Option<u32>,
    /// How often the lines stood in the file, when more than once.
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
    /// The lines themselves, hashed: see `model::lines`.
    pub lines_hash: Option<String>,
    /// How many of the cited lines are blank, before and after the others.
    pub blank_before: Option<u32>,
    pub blank_after: Option<u32>,
    /// The cited lines, until they are stored. Only format 1 and personal stores keep them.
    /// For a named path, it is the end of the path that the note gives.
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

    /// The cited lines, if the anchor carries them.
    pub fn quoted_lines(&self) -> Option<&str> {
        if self.named { None } else { self.snippet.as_deref() }
    }

    /// The hash of the cited lines, unless they were too many to quote.
    pub fn hash_of_lines(&self) -> Option<Cow<'_, str>> {
        match &self.lines_hash {
            Some(hash) => Some(Cow::Borrowed(hash)),
            None => self.quoted_lines().map(|quoted| Cow::Owned(lines::hash(quoted))),
        }
    }

    pub fn blank_edges(&self) -> (u32, u32) {
        if self.lines_hash.is_some() {
            return (self.blank_before.unwrap_or(0), self.blank_after.unwrap_or(0));
        }
        let Some(quoted) = self.quoted_lines() else { return (0, 0) };
        let is_blank = |line: &&str| line.trim().is_empty();
        let before = quoted.split('\n').take_while(is_blank).count();
        let after = quoted.split('\n').rev().take_while(is_blank).count();
        (before as u32, after as u32)
    }

    /// Puts a hash in the place of the cited lines, and returns those.
    pub fn take_lines(&mut self) -> Option<String> {
        self.quoted_lines()?;
        let (before, after) = self.blank_edges();
        self.blank_before = Some(before).filter(|count| *count > 0);
        self.blank_after = Some(after).filter(|count| *count > 0);
        self.lines_hash = self.hash_of_lines().map(Cow::into_owned);
        self.snippet.take()
    }

    /// Whether both lists cite the same, be it by the lines or by their hash.
    pub fn are_same(ones: &[Self], others: &[Self]) -> bool {
        let hashed = |anchor: &Self| {
            let mut anchor = anchor.clone();
            anchor.take_lines();
            anchor
        };
        ones.iter().map(hashed).eq(others.iter().map(hashed))
    }
}
