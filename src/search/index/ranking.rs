//! Putting the claims that match a query in order.
//!
//! The statistics count only current documents, so no score depends on the age of the cache.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tantivy::fieldnorm::FieldNormReader;
use tantivy::{DocId, Term};

use super::document::{self, Summary};
use super::query::Query;
use super::scorer::{Score, Scorer};
use super::vectors::{Embedding, Vectors};
use super::{Catalog, meaning};
use crate::error::Result;
use crate::model::{Key, KeyId, Standing};
use crate::search::fulltext::TEXT;

const K1: f32 = 1.2;
const B: f32 = 0.75;
/// Rarity is judged as if memory held this many more notes, so that a small store scores like any.
const IMAGINED_NOTES: f32 = 100.0;
/// The BM25 that is worth an agent's notice, in words that one note alone has.
const FITTING_WORDS: f32 = 2.7;
/// For a derived claim whose name is the whole query.
const NAMED_BOOST: f32 = 2.0;
/// A name among other words counts only if so few derived claims have it.
const FEW_NAMED: usize = 5;
const FIRST_PAGE: usize = 64;
const PAGE_GROWTH: usize = 8;

/// A claim that matches a query.
pub struct Candidate {
    pub key: KeyId,
    pub score: Score,
    pub embedding: Option<Embedding>,
    id_stub: u64,
}

impl Candidate {
    pub fn standing<'a>(&self, key: &'a Key) -> Option<&'a Standing> {
        key.standings.iter().find(|standing| document::id_stub(standing.id) == self.id_stub)
    }
}

/// The greater ranks higher. A total is positive, so its bits sort as it does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked {
    total_bits: u32,
    /// The id's stub, the scorer and the document, which break ties.
    place: Reverse<(u64, usize, DocId)>,
}

impl Catalog {
    /// The live claims that match the query and pass `admit`, best first.
    #[tracing::instrument(skip_all)]
    pub fn rank<'a>(
        &'a self,
        query: &Query,
        files: &[String],
        admit: &'a dyn Fn(Summary) -> bool,
    ) -> Result<impl Iterator<Item = Candidate> + use<'a>> {
        let mut scorers = vec![Scorer::of_overlay(&self.overlay, query, files)];
        for (segment, current) in &self.segments {
            scorers.push(Scorer::of_segment(segment, current, files)?);
        }
        add_words(&mut scorers, query)?;
        mark_named(&mut scorers, query)?;
        if query.has_meaning() {
            let has_backlog = meaning::add(&mut scorers, query, &Vectors::open(&self.vectors));
            if has_backlog {
                self.has_backlog.set(true);
            }
        }

        // The caller stops once its page is full, so the order is worked out a page at a time.
        let mut page = Vec::new();
        let mut page_size = FIRST_PAGE;
        let mut last = None;
        Ok(std::iter::from_fn(move || {
            if page.is_empty() {
                page = best_after(&scorers, admit, last, page_size);
                page_size = page_size.saturating_mul(PAGE_GROWTH);
            }
            let next = page.pop()?;
            last = Some(next);
            let Reverse((id_stub, number, doc)) = next.place;
            let scorer = &scorers[number];
            let embedding = scorer.meanings.get(&doc).map(|(_, embedding)| embedding.clone());
            Some(Candidate { key: scorer.key(doc), score: scorer.score(doc), embedding, id_stub })
        }))
    }
}

fn add_words(scorers: &mut [Scorer<'_>], query: &Query) -> Result<()> {
    let (documents, saturation) = statistics(scorers);
    let rarity = |holders: f32| {
        (1.0 + (documents + IMAGINED_NOTES - holders + 0.5).max(0.5) / (holders + 0.5)).ln()
    };
    let terms: Vec<_> =
        query.terms.iter().map(|(term, _)| Term::from_field_text(TEXT, term)).collect();
    for (number, (term, (_, weight))) in terms.iter().zip(&query.terms).enumerate() {
        let mut holders = 0;
        for scorer in scorers.iter() {
            holders += scorer.doc_freq(number, term)?;
        }
        if holders == 0 {
            continue;
        }
        let weight = weight * rarity(holders as f32) / rarity(1.0) * (1.0 + K1) / FITTING_WORDS;
        for scorer in scorers.iter_mut() {
            scorer.add_term(number, term, weight, &saturation)?;
        }
    }
    for forms in &query.required {
        for scorer in scorers.iter_mut() {
            scorer.require_any(forms, &terms)?;
        }
    }
    Ok(())
}

fn mark_named(scorers: &mut [Scorer<'_>], query: &Query) -> Result<()> {
    for name in &query.names {
        let named = scorers.iter().map(|scorer| scorer.tagged(name)).collect::<Result<Vec<_>>>()?;
        if query.is_name || named.iter().map(Vec::len).sum::<usize>() <= FEW_NAMED {
            let factor = if query.is_name { NAMED_BOOST } else { 1.0 };
            for (scorer, docs) in scorers.iter_mut().zip(named) {
                scorer.named.extend(docs.into_iter().map(|doc| (doc, factor)));
            }
        }
    }
    Ok(())
}

/// Up to `most` of the best that rank below `last`, the worst first.
fn best_after(
    scorers: &[Scorer<'_>],
    admit: &dyn Fn(Summary) -> bool,
    last: Option<Ranked>,
    most: usize,
) -> Vec<Ranked> {
    let mut best = BinaryHeap::new();
    let mut to_beat = f32::MIN_POSITIVE;
    for (number, scorer) in scorers.iter().enumerate() {
        let greatest_boost = scorer.greatest_boost();
        for (doc, fit) in (0..).zip(&scorer.fits) {
            if fit * greatest_boost < to_beat {
                continue;
            }
            let total = scorer.score(doc).total();
            if total < to_beat || !admit(scorer.summary(doc)) {
                continue;
            }
            let place = Reverse((scorer.id_stub(doc), number, doc));
            let ranked = Ranked { total_bits: total.to_bits(), place };
            if last.is_none_or(|last| ranked < last) {
                best.push(Reverse(ranked));
            }
            if best.len() > most {
                best.pop();
                if let Some(Reverse(worst)) = best.peek() {
                    to_beat = f32::from_bits(worst.total_bits);
                }
            }
        }
    }
    best.into_sorted_vec().into_iter().rev().map(|Reverse(ranked)| ranked).collect()
}

/// The number of documents, and BM25's length term for each rounded length.
fn statistics(scorers: &[Scorer<'_>]) -> (f32, [f32; 256]) {
    let length_of: [u32; 256] =
        std::array::from_fn(|rounded| FieldNormReader::id_to_fieldnorm(rounded as u8));
    let mut documents = 0;
    let mut tokens = 0;
    for Scorer { lengths, .. } in scorers {
        documents += lengths.len() - memchr::memchr_iter(0, lengths).count();
        tokens +=
            lengths.iter().map(|length| u64::from(length_of[usize::from(*length)])).sum::<u64>();
    }
    let average = tokens as f32 / documents.max(1) as f32;
    let mut saturation = length_of.map(|length| K1 * (1.0 - B + B * length as f32 / average));
    // So that a document which is not current scores nothing.
    saturation[0] = f32::INFINITY;
    (documents as f32, saturation)
}
