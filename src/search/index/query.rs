//! A query, taken apart: its terms, its phrases, the things that it names, and its meaning.

use std::cell::{Cell, OnceCell};
use std::sync::LazyLock;

use super::document::Tag;
use crate::error::{Error, Result};
use crate::search::embedding::{self, Pending, Vector};
use crate::search::fulltext::{Analyzer, Phrases, language};

/// In a small memory these look as rare as any other word.
const COMMON_WORDS: &str = "about add after again all also always another any anything back \
    because before best better both call change check code come could d didn doesn don each even \
    ever every everything file find fine first fix get give go good got help here instead isn just \
    keep know let like ll look m make many may me mean more most much must my need never new no \
    not nothing now off ok okay once one only other out over own please put re really right run s \
    same say see seem set should show since some something still sure t take tell than thank them \
    thing think those though through time too try two up us use ve very want way well whether \
    while who without won work would write wrong yes yet you your";
const COMMON_WEIGHT: f32 = 0.3;
/// A query of more words than this matches more by chance, and its terms count for less.
const USUAL_LENGTH: f32 = 8.0;
/// The share of a query's telling words that a text must have to cover it.
const COVERING_SHARE: f32 = 0.65;

pub struct Query {
    /// Sorted, each with its weight.
    pub(super) terms: Vec<(String, f32)>,
    /// How many of its words are not common ones.
    telling_words: usize,
    pub phrases: Phrases,
    /// For each word of the phrases, the numbers of the terms of which a match has one.
    pub(super) required: Vec<Vec<usize>>,
    /// The tags of the derived things that it may name.
    pub(super) names: Vec<String>,
    /// All of it is the name of something in the code.
    pub(super) is_name: bool,
    pending: Cell<Option<Pending>>,
    vector: OnceCell<Option<Result<Vector>>>,
}

impl Query {
    /// What somebody typed into a search.
    pub fn typed(text: &str) -> Self {
        let pending = Cell::new(begin(text));
        Self { pending, ..Self::new(text, Phrases::of(text)).naming(text) }
    }

    /// Quotes mean nothing in it, and it names nothing.
    pub fn of_words(text: &str) -> Self {
        Self::new(text, Phrases::default())
    }

    pub fn meaning(self, text: &str) -> Self {
        Self { pending: Cell::new(begin(text)), ..self }
    }

    pub fn naming(self, text: &str) -> Self {
        let bare = |word: &str| {
            word.trim_matches(|c| "\"'`()[]{},;:?!$".contains(c)).trim_end_matches('.').to_owned()
        };
        let words: Vec<String> = text.split_whitespace().map(bare).collect();
        let is_code = |word: &&String| {
            word.contains(['_', '/', '.', ':', '-']) || word.chars().skip(1).any(char::is_uppercase)
        };
        let whole = words.join(" ");
        let names = words.iter().filter(is_code).chain([&whole]);
        Self {
            names: names.map(|name| Tag::Name(name).term()).collect(),
            is_name: words.iter().all(|word| is_code(&word)),
            ..self
        }
    }

    pub fn without_phrases(self) -> Self {
        Self { phrases: Phrases::default(), required: Vec::new(), ..self }
    }

    fn new(text: &str, phrases: Phrases) -> Self {
        let mut analyzer = Analyzer::new();
        let weights: Vec<f32> = analyzer.query_terms(text).iter().map(weight_of).collect();
        let damping = (weights.iter().sum::<f32>() / USUAL_LENGTH).max(1.0).sqrt();
        let required = phrases.required_terms(&mut analyzer);
        let mut terms = analyzer.search_terms(text);
        terms.extend(required.iter().flatten().cloned());
        terms.sort();
        terms.dedup();
        let numbers = |forms: &Vec<String>| {
            forms.iter().filter_map(|form| terms.binary_search(form).ok()).collect()
        };
        Self {
            required: required.iter().map(numbers).collect(),
            terms: terms.iter().map(|term| (term.clone(), weight_of(term) / damping)).collect(),
            telling_words: weights.iter().filter(|weight| **weight > COMMON_WEIGHT).count(),
            phrases,
            names: Vec::new(),
            is_name: false,
            pending: Cell::new(None),
            vector: OnceCell::new(),
        }
    }

    /// The sum of the weights of the terms that the text has.
    pub fn overlap(&self, text: &str) -> f32 {
        let terms = format!(" {}", Analyzer::new().terms(text));
        let held = self.terms.iter().filter(|(term, _)| terms.contains(&format!(" {term} ")));
        held.map(|(_, weight)| weight).sum()
    }

    /// Whether the text has most of the words that tell, which is all that a short query can ask.
    pub fn is_covered_by(&self, text: &str) -> bool {
        self.overlap(text) >= COVERING_SHARE * self.telling_words as f32
    }

    pub(super) fn has_meaning(&self) -> bool {
        // A cell shows its content only when that is taken out.
        let pending = self.pending.take();
        let is_pending = pending.is_some();
        self.pending.set(pending);
        is_pending || matches!(self.vector.get(), Some(Some(Ok(_))))
    }

    /// Waits for the model. `None` if there is none, or it failed.
    pub fn vector(&self) -> Option<&Vector> {
        let outcome = self.vector.get_or_init(|| self.pending.take().map(Pending::wait));
        outcome.as_ref()?.as_ref().ok()
    }

    pub fn failure(&self) -> Option<&Error> {
        self.vector.get()?.as_ref()?.as_ref().err()
    }
}

fn weight_of(term: &String) -> f32 {
    if is_common(term) { COMMON_WEIGHT } else { 1.0 }
}

/// Whether the term is that of an everyday word, which tells little of a text's topic.
pub fn is_common(term: &String) -> bool {
    static COMMON: LazyLock<Vec<String>> =
        LazyLock::new(|| Analyzer::new().query_terms(COMMON_WORDS));
    COMMON.binary_search(term).is_ok() || language::small_in(term) != 0
}

/// The model knows only English, and finds any two texts in another language alike.
fn begin(text: &str) -> Option<Pending> {
    if !language::is_english(text) || !embedding::is_available() {
        return None;
    }
    Some(Pending::begin(text))
}
