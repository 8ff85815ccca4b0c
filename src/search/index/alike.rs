//! Telling when two hits say the same, cheaply enough for every search.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::vectors::Embedding;
use crate::model::Claim;
use crate::model::ontology::WORK_PREFIX;

/// A shorter object is a value, and facts are meant to look alike.
const FEWEST_WORDS: usize = 4;
/// The share of their words that two notes must have in common, or the cosine of their vectors.
const ALIKE_WORDS: f32 = 0.7;
const ALIKE_MEANING: f32 = 0.9;
const NEGATIONS: [&str; 7] = ["no", "not", "never", "t", "without", "before", "after"];

pub fn is_prose(claim: &Claim) -> bool {
    // Scripts without spaces between words are prose too.
    let is_long = claim.object.split_whitespace().nth(FEWEST_WORDS - 1).is_some()
        || claim.object.chars().filter(|c| !c.is_ascii()).nth(2 * FEWEST_WORDS).is_some();
    is_long && !claim.subject.starts_with(WORK_PREFIX)
}

pub struct Fingerprint {
    words: FxHashSet<u64>,
    /// Of its numbers and negations, one of which can turn a note into another.
    pivots: u64,
    embedding: Option<Embedding>,
}

impl Fingerprint {
    pub fn of(claim: &Claim, embedding: Option<Embedding>) -> Option<Self> {
        let text = is_prose(claim).then(|| format!("{} {}", claim.subject, claim.object))?;
        let mut print = Self { words: FxHashSet::default(), pivots: 0, embedding };
        for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()) {
            let hash = FxBuildHasher.hash_one(word);
            let is_pivot = || word.contains(char::is_numeric) || NEGATIONS.contains(&word);
            if !word.is_empty() && print.words.insert(hash) && is_pivot() {
                print.pivots ^= hash;
            }
        }
        Some(print)
    }

    pub fn is_like(&self, other: &Self) -> bool {
        if self.pivots != other.pivots {
            return false;
        }
        let shared = self.words.intersection(&other.words).count();
        let vectors = self.embedding.as_ref().zip(other.embedding.as_ref());
        shared as f32 >= ALIKE_WORDS * (self.words.len() + other.words.len() - shared) as f32
            || vectors.is_some_and(|(own, other)| own.cosine(&other.vector()) >= ALIKE_MEANING)
    }
}
