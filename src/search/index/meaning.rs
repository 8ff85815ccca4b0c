//! Adding the likeness of vectors to the scores of words.

use std::collections::BinaryHeap;
use std::sync::Arc;

use tantivy::DocId;

use super::query::Query;
use super::scorer::{Scorer, WORDS_BESIDE_MEANING};
use super::segment::Segment;
use super::vectors::{self, Embedding, Vectors};

/// The cosine that is worth an agent's notice with no word in common.
const FITTING_COSINE: f32 = 0.5;
/// Below this, a note that shares no word with the query is no hit.
const LEAST_COSINE: f32 = 0.2;
/// Vectors are read whole for this many of the nearest by signs, and of the best by words.
const READ_WHOLE: usize = 100;

/// A document, by its scorer's number. Ids break ties, so no cache changes the choice.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Shortlisted {
    measure: u32,
    id_stub: u64,
    number: usize,
    doc: DocId,
}

/// The documents with the smallest measures.
#[derive(Default)]
struct Shortlist(BinaryHeap<Shortlisted>);

impl Shortlist {
    #[inline]
    fn offer(&mut self, measure: u32, number: usize, scorer: &Scorer<'_>, doc: DocId) {
        let has_room = self.0.len() < READ_WHOLE;
        if has_room || self.0.peek().is_some_and(|worst| measure <= worst.measure) {
            self.0.push(Shortlisted { measure, id_stub: scorer.id_stub(doc), number, doc });
            if self.0.len() > READ_WHOLE {
                self.0.pop();
            }
        }
    }

    /// Each document's scorer, its id there, and its whole vector.
    fn read(
        self,
        rows: &[Arc<[u32]>],
        vectors: &Vectors,
    ) -> impl Iterator<Item = (usize, DocId, Embedding)> {
        self.0.into_iter().filter_map(|Shortlisted { number, doc, .. }| {
            let embedding = vectors.get(rows[number][doc as usize])?;
            Some((number, doc, embedding))
        })
    }
}

/// Returns whether any note is still without a vector. Such a note keeps its score by words.
#[tracing::instrument(name = "add_meaning", skip_all)]
pub fn add(scorers: &mut [Scorer<'_>], query: &Query, vectors: &Arc<Vectors>) -> bool {
    let rows: Vec<_> = scorers.iter().map(|scorer| scorer.rows(vectors)).collect();
    // What needs no vector of the query is done while the model is at work.
    let (by_words, has_backlog) = best_by_words(scorers, &rows);
    let by_words: Vec<_> = by_words.read(&rows, vectors).collect();
    let Some(vector) = query.vector() else { return false };

    let distances = vectors.distances(&vectors::signs(vector));
    let by_signs = nearest_by_signs(scorers, &rows, &distances);
    for (number, doc, embedding) in by_words.into_iter().chain(by_signs.read(&rows, vectors)) {
        let scorer = &mut scorers[number];
        if scorer.meanings.contains_key(&doc) {
            continue;
        }
        let cosine = embedding.dot(vector).max(0.0);
        let fit = &mut scorer.fits[doc as usize];
        let is_hit_by_meaning = cosine >= LEAST_COSINE && query.phrases.is_empty();
        if *fit > 0.0 || is_hit_by_meaning {
            let meaning = cosine / FITTING_COSINE;
            *fit += meaning;
            scorer.meanings.insert(doc, (meaning, embedding));
        }
    }
    has_backlog
}

/// Of the documents that have a vector. Also says whether a written note has none.
fn best_by_words(scorers: &[Scorer<'_>], rows: &[Arc<[u32]>]) -> (Shortlist, bool) {
    let mut best = Shortlist::default();
    let mut has_backlog = false;
    for (number, scorer) in scorers.iter().enumerate() {
        for (doc, row) in (0..).zip(rows[number].iter()) {
            if scorer.lengths[doc as usize] == 0 {
                continue;
            }
            let fit = scorer.fits[doc as usize];
            if *row == Segment::NO_ROW {
                has_backlog = has_backlog || !scorer.summary(doc).is_derived;
            } else if fit > 0.0 {
                // A positive number's bits sort as it does, so the best fit has the least measure.
                best.offer(!fit.to_bits(), number, scorer, doc);
            }
        }
    }
    (best, has_backlog)
}

/// The same pass scales down the score by words of each document that has a vector.
fn nearest_by_signs(
    scorers: &mut [Scorer<'_>],
    rows: &[Arc<[u32]>],
    distances: &[u16],
) -> Shortlist {
    let mut nearest = Shortlist::default();
    for (number, scorer) in scorers.iter_mut().enumerate() {
        for (doc, row) in (0..).zip(rows[number].iter()) {
            let Some(distance) = distances.get(*row as usize) else { continue };
            if scorer.lengths[doc as usize] > 0 {
                scorer.fits[doc as usize] *= WORDS_BESIDE_MEANING;
                nearest.offer(u32::from(*distance), number, scorer, doc);
            }
        }
    }
    nearest
}
