//! Choosing the part of a long message that a hit shows.

use std::cmp::Reverse;

use crate::search::fulltext::Analyzer;
use crate::sessions::browse::TextWindow;

const HIT_BYTES: usize = 400;
/// What is shown before the first matching word, and left for after the last.
const MARGIN: usize = HIT_BYTES / 4;

/// A word of the text that is one of the query's terms.
struct Occurrence {
    offset: usize,
    /// Which of the terms it is.
    term: usize,
}

/// Starts a little before the stretch with the most terms of the query. `terms` are sorted.
pub(super) fn window(analyzer: &mut Analyzer, text: &str, terms: &[String]) -> TextWindow {
    if text.len() <= HIT_BYTES {
        return TextWindow { start: 0, bytes: HIT_BYTES };
    }
    let found = occurrences(analyzer, text, terms);
    let richest = (0..found.len()).min_by_key(|at| Reverse(distinct_terms_near(&found[*at..])));
    let first_word = richest.map_or(0, |at| found[at].offset);
    let mut start = text.floor_char_boundary(first_word.saturating_sub(MARGIN));
    // The margin may begin in the middle of a word.
    if start > 0
        && let Some(space) = text[start..first_word].find([' ', '\n'])
    {
        start += space + 1;
    }
    TextWindow { start, bytes: HIT_BYTES }
}

fn occurrences(analyzer: &mut Analyzer, text: &str, terms: &[String]) -> Vec<Occurrence> {
    let ends_word = |c: char| c.is_whitespace() || matches!(c, ',' | '"' | ';' | '。' | '，');
    let mut found = Vec::new();
    let mut offset = 0;
    for word in text.split_inclusive(ends_word) {
        analyzer.document_terms(word, &mut |own| {
            if let Ok(term) = terms.binary_search_by(|wanted| wanted.as_str().cmp(own)) {
                found.push(Occurrence { offset, term });
            }
        });
        offset += word.len();
    }
    found
}

/// How many different terms a window that starts at the first of these would show.
fn distinct_terms_near(occurrences: &[Occurrence]) -> u32 {
    let Some(first) = occurrences.first() else { return 0 };
    let end = first.offset + HIT_BYTES - 2 * MARGIN;
    // One bit for each term. In a longer query some share theirs, which is near enough.
    let mut seen = 0_u64;
    for occurrence in occurrences.iter().take_while(|occurrence| occurrence.offset < end) {
        seen |= 1 << (occurrence.term % 64);
    }
    seen.count_ones()
}
