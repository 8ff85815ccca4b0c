//! What makes two notes near-duplicates.
//!
//! The advice after a write, the curator and the judge want every near-duplicate, since one that
//! differs in a value is a contradiction. Search hides only those that cannot be one.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::vectors::{Embedding, distance, signs};
use crate::model::Claim;
use crate::model::ontology::WORK_PREFIX;
use crate::search::fulltext::Analyzer;

/// A shorter object is a value, and facts are meant to look alike.
const FEWEST_WORDS: usize = 4;

/// The share of their terms that near-duplicates, or their titles, have in common.
pub const ALIKE_NOTES: f64 = 0.6;
const ALIKE_TITLES: f64 = 0.8;
/// The cosine of their vectors that does as well.
const ALIKE_MEANING: f64 = 0.75;
/// Two such vectors differ in about 88 of their signs, and next to never in more than this.
const FARTHEST_ALIKE: u16 = 125;

/// The same measures, for a near-duplicate so close that a reader needs only one of the two.
const REPEATED_TERMS: f64 = 0.7;
const REPEATED_MEANING: f64 = 0.9;

/// `t` is what is left of `n't`.
const NEGATIONS: [&str; 7] = ["no", "not", "never", "t", "without", "before", "after"];

pub fn is_prose(claim: &Claim) -> bool {
    // Scripts without spaces between words are prose too.
    let is_long = claim.object.split_whitespace().nth(FEWEST_WORDS - 1).is_some()
        || claim.object.chars().filter(|c| !c.is_ascii()).nth(2 * FEWEST_WORDS).is_some();
    is_long && !claim.subject.starts_with(WORK_PREFIX)
}

/// The terms by which a note is compared.
pub fn terms_of(analyzer: &mut Analyzer, claim: &Claim) -> BTreeSet<String> {
    term_set(analyzer, &whole_text(claim))
}

/// The share of all their terms that both have.
pub fn overlap(one: &BTreeSet<String>, other: &BTreeSet<String>) -> f64 {
    let shared = one.intersection(other).count();
    let all = one.len() + other.len() - shared;
    shared as f64 / all.max(1) as f64
}

/// A note, ready to be compared with others.
pub struct Fingerprint {
    title: String,
    text: String,
    /// Its numbers and negations, one of which can turn a note into another.
    pivots: BTreeSet<String>,
    /// Worked out when first needed. In a search, the pivots tell most long notes apart.
    terms: OnceCell<BTreeSet<String>>,
    embedding: Option<Embedding>,
}

impl Fingerprint {
    pub fn new(claim: &Claim, embedding: Option<Embedding>) -> Self {
        let text = whole_text(claim);
        Self {
            title: claim.subject.clone(),
            pivots: pivots_of(&text),
            text,
            terms: OnceCell::new(),
            embedding,
        }
    }

    /// `None` for a claim that is no prose, and so is nobody's near-duplicate.
    pub fn of(claim: &Claim, embedding: Option<Embedding>) -> Option<Self> {
        if !is_prose(claim) {
            return None;
        }
        Some(Self::new(claim, embedding))
    }

    /// How alike the notes are, from 0 to 1, if they are near-duplicates.
    /// `cosine` is that of their vectors, if both have one.
    pub fn similarity(&self, other: &Self, cosine: Option<f32>) -> Option<f64> {
        let titles = self.title_overlap(other);
        let terms = overlap(self.terms(), other.terms());
        let meaning = cosine.map_or(0.0, f64::from).min(1.0);
        if meaning >= ALIKE_MEANING {
            return Some(titles.max(terms).max(meaning));
        }
        if titles >= ALIKE_TITLES || terms >= ALIKE_NOTES {
            return Some(titles.max(terms));
        }
        None
    }

    /// Whether the other is a near-duplicate that only repeats this note, so that search may fold it.
    pub fn is_like(&self, other: &Self) -> bool {
        if self.pivots != other.pivots {
            return false;
        }
        let own = self.terms();
        let theirs = other.terms();
        let terms = overlap(own, theirs);
        // Where the wording is the same, a word in the place of another may well be a value.
        let swaps_a_word = terms >= ALIKE_NOTES && !own.is_subset(theirs) && !theirs.is_subset(own);
        if swaps_a_word {
            return false;
        }
        terms >= REPEATED_TERMS || self.cosine(other) >= REPEATED_MEANING
    }

    fn terms(&self) -> &BTreeSet<String> {
        self.terms.get_or_init(|| term_set(&mut Analyzer::new(), &self.text))
    }

    fn title_overlap(&self, other: &Self) -> f64 {
        // One subject has many predicates, and a one-word title says too little.
        if self.title == other.title || !self.title.contains(' ') {
            return 0.0;
        }
        let mut analyzer = Analyzer::new();
        overlap(&term_set(&mut analyzer, &self.title), &term_set(&mut analyzer, &other.title))
    }

    fn cosine(&self, other: &Self) -> f64 {
        match (&self.embedding, &other.embedding) {
            (Some(own), Some(theirs)) => f64::from(own.cosine(&theirs.vector())),
            _ => 0.0,
        }
    }
}

/// The places of each two notes that are near-duplicates.
pub fn alike_pairs(notes: &[Fingerprint]) -> Vec<[usize; 2]> {
    let mut analyzer = Analyzer::new();
    let titles = Vec::from_iter(notes.iter().map(|note| term_set(&mut analyzer, &note.title)));
    let texts = Vec::from_iter(notes.iter().map(|note| term_set(&mut analyzer, &note.text)));
    let mut candidates = overlapping(&texts, ALIKE_NOTES);
    candidates.append(&mut overlapping(&titles, ALIKE_TITLES));
    let signs =
        Vec::from_iter(notes.iter().map(|note| Some(signs(&note.embedding.as_ref()?.vector()))));
    for (later, own) in signs.iter().enumerate() {
        for (earlier, theirs) in signs[..later].iter().enumerate() {
            if let (Some(own), Some(theirs)) = (own, theirs)
                && distance(own, theirs) <= FARTHEST_ALIKE
            {
                candidates.insert([earlier, later]);
            }
        }
    }
    let are_alike = |places: &[usize; 2]| {
        let [one, other] = places.map(|place| &notes[place]);
        one.similarity(other, Some(one.cosine(other) as f32)).is_some()
    };
    candidates.into_iter().filter(are_alike).collect()
}

/// The places of each two sets with at least this overlap. Sets that share nothing never meet.
fn overlapping(sets: &[BTreeSet<String>], least: f64) -> BTreeSet<[usize; 2]> {
    let mut holders: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    let mut pairs = BTreeSet::new();
    for (later, set) in sets.iter().enumerate() {
        let mut shared: FxHashMap<usize, usize> = FxHashMap::default();
        for term in set {
            let holders = holders.entry(term).or_default();
            for earlier in holders.iter() {
                *shared.entry(*earlier).or_default() += 1;
            }
            holders.push(later);
        }
        for (earlier, shared) in shared {
            if shared as f64 / (set.len() + sets[earlier].len() - shared) as f64 >= least {
                pairs.insert([earlier, later]);
            }
        }
    }
    pairs
}

fn whole_text(claim: &Claim) -> String {
    format!("{} {}", claim.subject, claim.object)
}

fn term_set(analyzer: &mut Analyzer, text: &str) -> BTreeSet<String> {
    analyzer.query_terms(text).into_iter().collect()
}

fn pivots_of(text: &str) -> BTreeSet<String> {
    text.to_lowercase()
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.contains(char::is_numeric) || NEGATIONS.contains(word))
        .map(str::to_owned)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const NOTE: &str = "Install the packages of the web app with pnpm, or the lock file drifts";

    /// Whether the text is a near-duplicate of [`NOTE`], and whether search folds it.
    fn compared(text: &str) -> (bool, bool) {
        let print = |text| Fingerprint::new(&Claim::new("Packages", "gotcha", text).unwrap(), None);
        let note = print(NOTE);
        let other = print(text);
        assert_eq!(note.is_like(&other), other.is_like(&note));
        (note.similarity(&other, None).is_some(), note.is_like(&other))
    }

    #[test]
    fn a_repeat_is_a_near_duplicate_that_folds() {
        assert_eq!(compared(&format!("{NOTE} again")), (true, true));
        let inflected = "Installing a package for web apps with pnpm, or lock files drift";
        assert_eq!(compared(inflected), (true, true));
    }

    #[test]
    fn another_value_makes_a_near_duplicate_that_never_folds() {
        assert_eq!(compared(&NOTE.replace("pnpm", "yarn")), (true, false));
        assert_eq!(compared(&NOTE.replace("pnpm", "pnpm 9")), (true, false));
        assert_eq!(compared(&format!("Don't {NOTE}")), (true, false));
    }

    #[test]
    fn of_many_notes_those_with_a_like_text_or_title_are_paired() {
        let notes = [
            ("Packages", NOTE),
            ("Release tags are signed", "Ask the owner of the key"),
            ("Lock", "The web app keeps its lock on the database"),
            ("Packages", &NOTE.replace("pnpm", "yarn")),
            ("Signed release tags", "Nothing else is let through"),
        ];
        let print =
            |(title, text)| Fingerprint::new(&Claim::new(title, "gotcha", text).unwrap(), None);
        assert_eq!(alike_pairs(&notes.map(print)), [[0, 3], [1, 4]]);
    }

    #[test]
    fn a_note_that_only_shares_some_words_is_neither() {
        assert_eq!(compared("The web app keeps its lock on the database"), (false, false));
    }
}
