//! Adding the likeness of vectors to the scores of words.

use std::collections::BinaryHeap;
use std::sync::Arc;

use tantivy::DocId;

use super::query::Query;
use super::scorer::{Scorer, WORDS_BESIDE_MEANING};
use super::segment::Segment;
use super::vectors::{self, Vectors};

/// The cosine that is worth an agent's notice with no word in common.
const FITTING_COSINE: f32 = 0.5;
/// Below this, a note that shares no word with the query is no hit.
const LEAST_COSINE: f32 = 0.2;
/// Vectors are read whole for this many of the nearest by signs, and of the best by words.
const READ_WHOLE: usize = 100;

/// The documents with the smallest measures. Ids break ties, so no cache changes the choice.
#[derive(Default)]
struct Shortlist(BinaryHeap<(u32, u64, usize, DocId)>);

impl Shortlist {
    #[inline]
    fn offer(&mut self, measure: u32, number: usize, scorer: &Scorer<'_>, doc: DocId) {
        if self.0.len() < READ_WHOLE || self.0.peek().is_some_and(|worst| measure <= worst.0) {
            self.0.push((measure, scorer.id_stub(doc), number, doc));
            if self.0.len() > READ_WHOLE {
                self.0.pop();
            }
        }
    }
}

/// Returns whether any note is still without a vector. Such a note keeps its score by words.
#[tracing::instrument(name = "add_meaning", skip_all)]
pub fn add(scorers: &mut [Scorer<'_>], query: &Query, vectors: &Arc<Vectors>) -> bool {
    let rows: Vec<_> = scorers.iter().map(|scorer| scorer.rows(vectors)).collect();
    // What needs no vector of the query is done while the model is at work.
    let (mut by_words, mut has_backlog) = (Shortlist::default(), false);
    for (number, scorer) in scorers.iter().enumerate() {
        for (doc, row) in current(scorer, &rows[number]) {
            let fit = scorer.fits[doc as usize];
            if row == Segment::NO_ROW {
                has_backlog = has_backlog || !scorer.summary(doc).is_derived;
            } else if fit > 0.0 {
                by_words.offer(!fit.to_bits(), number, scorer, doc);
            }
        }
    }
    let read = |(.., number, doc): (u32, u64, usize, DocId)| {
        Some((number, doc, vectors.get(rows[number][doc as usize])?))
    };
    let by_words: Vec<_> = by_words.0.into_iter().filter_map(read).collect();
    let Some(vector) = query.vector() else { return false };

    let (distances, mut by_signs) =
        (vectors.distances(&vectors::signs(vector)), Shortlist::default());
    for (number, scorer) in scorers.iter_mut().enumerate() {
        for (doc, row) in (0..).zip(rows[number].iter()) {
            let distance = distances.get(*row as usize).map(|it| u32::from(*it));
            if let Some(distance) = distance.filter(|_| scorer.lengths[doc as usize] > 0) {
                scorer.fits[doc as usize] *= WORDS_BESIDE_MEANING;
                by_signs.offer(distance, number, scorer, doc);
            }
        }
    }
    for (number, doc, embedding) in
        by_words.into_iter().chain(by_signs.0.into_iter().filter_map(read))
    {
        let scorer = &mut scorers[number];
        if scorer.meanings.contains_key(&doc) {
            continue;
        }
        let (cosine, fit) = (embedding.dot(vector).max(0.0), &mut scorer.fits[doc as usize]);
        if *fit > 0.0 || cosine >= LEAST_COSINE && query.phrases.is_empty() {
            *fit += cosine / FITTING_COSINE;
            scorer.meanings.insert(doc, (cosine / FITTING_COSINE, embedding));
        }
    }
    has_backlog
}

fn current<'a>(scorer: &'a Scorer<'_>, rows: &'a [u32]) -> impl Iterator<Item = (DocId, u32)> {
    (0..).zip(rows.iter().copied()).filter(|(doc, _)| scorer.lengths[*doc as usize] > 0)
}
