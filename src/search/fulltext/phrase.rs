//! Phrases in quotes. No index stores positions, so the text of a likely match is read.

use super::analyzer::{Analyzer, folded, is_letter, is_unspaced};
use super::language;

/// The quoted parts of a query. A text must hold all of them.
#[derive(Default)]
pub struct Phrases(Vec<String>);

impl Phrases {
    pub fn of(query: &str) -> Self {
        let parts: Vec<&str> = query.split(['"', '“', '”']).collect();
        // The last part follows the last quote, so it is never a closed one.
        let quoted = parts[..parts.len() - 1].iter().skip(1).step_by(2).map(|part| words(part));
        Self(quoted.filter(|phrase| !phrase.trim().is_empty()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// For each word that an index knows, the terms of which a match must have one.
    pub fn required_terms(&self, analyzer: &mut Analyzer) -> Vec<Vec<String>> {
        let words = self.0.iter().flat_map(|phrase| phrase.split_whitespace());
        let indexed = words.filter(|word| language::small_in(word) == 0);
        indexed.map(|word| analyzer.search_terms(word)).filter(|forms| !forms.is_empty()).collect()
    }

    /// Case, marks, punctuation and spacing do not count.
    pub fn are_in(&self, texts: &[&str]) -> bool {
        let text: String = texts.iter().map(|text| words(text) + "\n").collect();
        self.0.iter().all(|phrase| text.contains(phrase))
    }
}

/// With one space before and after each word.
fn words(text: &str) -> String {
    let mut words = String::from(' ');
    for c in folded(text).into_iter().chain([' ']) {
        if (is_unspaced(c) || !is_letter(c)) && !words.ends_with(' ') {
            words.push(' ');
        }
        if is_unspaced(c) {
            words.extend([c, ' ']);
        } else if is_letter(c) {
            words.extend(c.to_lowercase());
        }
    }
    words
}
