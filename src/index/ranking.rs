//! BM25 and its boosts.
//!
//! Scoring is done here, over tantivy's postings, because its collectors cannot score the overlay.
//! The statistics count only current documents, so no score depends on the age of the cache.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use memchr::memmem::Finder;
use serde::Serialize;
use tantivy::fieldnorm::FieldNormReader;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, Term};

use super::Catalog;

use super::document::{self, Summary, Tag};
use super::segment::Segment;
use crate::error::Result;
use crate::fulltext::{Analyzer, TEXT};
use crate::model::{Key, KeyId, Standing};

const K1: f32 = 1.2;
const B: f32 = 0.75;
const TRUST_WEIGHT: f32 = 0.3;
const TIER_BOOSTS: [f32; 5] = [1.2, 1.15, 1.1, 1.0, 0.9];
const FILES_BOOST: f32 = 1.5;
const FIRST_PAGE: usize = 64;

/// The factors of a hit's score.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Score {
    pub bm25: f32,
    pub trust: f32,
    pub tier: f32,
    pub files: f32,
}

impl Score {
    pub fn total(&self) -> f32 {
        self.bm25 * self.trust * self.tier * self.files
    }
}

/// A claim that matches a query.
pub struct Candidate {
    pub key: KeyId,
    pub score: Score,
    id_stub: u64,
}

impl Candidate {
    pub fn standing<'a>(&self, key: &'a Key) -> Option<&'a Standing> {
        key.standings.iter().find(|standing| document::id_stub(standing.id) == self.id_stub)
    }
}

/// Scores the documents of one origin: a segment, or the overlay.
struct Scorer<'a> {
    source: Source<'a>,
    /// Each document's length as tantivy rounds it. Zero for one that is not current or not live.
    lengths: Vec<u8>,
    bm25: Vec<f32>,
    in_files: HashSet<DocId>,
}

enum Source<'a> {
    /// With whether all its documents are current.
    Segment(&'a Segment, bool),
    /// Its documents, and for each query term those that hold it and how often.
    Overlay(Vec<(KeyId, u64, Summary)>, Vec<Vec<(DocId, u32)>>),
}

/// The greater ranks higher. A total is positive, so its bits sort as it does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Ranked {
    total_bits: u32,
    /// The id's stub, the scorer and the document, which break ties.
    place: Reverse<(u64, usize, DocId)>,
}

impl Catalog {
    /// The live claims that hold any term of the query and pass `admit`, best first.
    #[tracing::instrument(skip_all)]
    pub fn rank<'a>(
        &'a self,
        query: &str,
        files: &[String],
        admit: &'a dyn Fn(Summary) -> bool,
    ) -> Result<impl Iterator<Item = Candidate> + use<'a>> {
        let terms = Analyzer::new().query_terms(query);
        let mut scorers = vec![self.overlay_scorer(&terms, files)];
        for (segment, current) in &self.segments {
            scorers.push(Scorer::of_segment(segment, current, files)?);
        }
        let (documents, saturation) = statistics(&scorers);
        for (number, term) in terms.iter().enumerate() {
            let term = &Term::from_field_text(TEXT, term);
            let holders =
                scorers.iter().map(|scorer| scorer.doc_freq(number, term)).sum::<Result<usize>>()?
                    as f32;
            let weight = (1.0 + (documents - holders + 0.5) / (holders + 0.5)).ln() * (1.0 + K1);
            scorers
                .iter_mut()
                .try_for_each(|scorer| scorer.add_term(number, term, weight, &saturation))?;
        }

        // The caller stops as soon as its page is full, so the order is worked out a page at a
        // time.
        let (mut page, mut page_size, mut last) = (Vec::new(), FIRST_PAGE, None);
        Ok(std::iter::from_fn(move || {
            if page.is_empty() {
                page = best_after(&scorers, admit, last, page_size);
                page_size = page_size.saturating_mul(8);
            }
            let Reverse((id_stub, scorer, doc)) = last.insert(page.pop()?).place;
            Some(Candidate {
                key: scorers[scorer].key(doc),
                score: scorers[scorer].score(doc),
                id_stub,
            })
        }))
    }

    fn overlay_scorer(&self, terms: &[String], files: &[String]) -> Scorer<'_> {
        let (mut documents, mut lengths, mut in_files) = (Vec::new(), Vec::new(), HashSet::new());
        let mut postings = vec![Vec::new(); terms.len()];
        let finders: Vec<_> =
            terms.iter().map(|term| Finder::new(&format!("{term} ")).into_owned()).collect();
        let file_tags: Vec<_> = files.iter().map(|file| Tag::Path(file).term()).collect();
        let is_file_tag =
            |tag: &str| file_tags.iter().any(|file| is_at_or_below(tag.as_bytes(), file));
        for (doc, (key, document)) in (0..).zip(self.overlay.documents()) {
            let text = document.terms.as_bytes();
            for (finder, postings) in finders.iter().zip(&mut postings) {
                let frequency =
                    finder.find_iter(text).filter(|at| *at == 0 || text[at - 1] == b' ').count()
                        as u32;
                postings.extend((frequency > 0).then_some((doc, frequency)));
            }
            in_files.extend((!files.is_empty() && document.tags().any(is_file_tag)).then_some(doc));
            lengths.push(FieldNormReader::fieldnorm_to_id(
                memchr::memchr_iter(b' ', text).count() as u32
            ));
            documents.push((key, document.id_stub, document.summary));
        }
        Scorer {
            source: Source::Overlay(documents, postings),
            bm25: vec![0.0; lengths.len()],
            lengths,
            in_files,
        }
    }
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
        for (doc, bm25) in (0..).zip(&scorer.bm25) {
            if bm25 * greatest_boost < to_beat {
                continue;
            }
            let total = scorer.score(doc).total();
            if total < to_beat || !admit(scorer.summary(doc)) {
                continue;
            }
            let place = Reverse((scorer.id_stub(doc), number, doc));
            let ranked = Ranked { total_bits: total.to_bits(), place };
            best.extend(last.is_none_or(|last| ranked < last).then_some(Reverse(ranked)));
            if best.len() > most {
                best.pop();
                to_beat = best.peek().map_or(to_beat, |worst| f32::from_bits(worst.0.total_bits));
            }
        }
    }
    best.into_sorted_vec().into_iter().rev().map(|ranked| ranked.0).collect()
}

/// The number of documents, and BM25's length term for each rounded length.
fn statistics(scorers: &[Scorer<'_>]) -> (f32, [f32; 256]) {
    let length_of: [u32; 256] =
        std::array::from_fn(|rounded| FieldNormReader::id_to_fieldnorm(rounded as u8));
    let (mut documents, mut tokens) = (0, 0);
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

/// Whether a path's tag is that of the file, or lies below it if it is a directory.
fn is_at_or_below(tag: &[u8], file: &str) -> bool {
    matches!(tag.strip_prefix(file.as_bytes()), Some([] | [b'/', ..]))
}

impl<'a> Scorer<'a> {
    fn of_segment(segment: &'a Segment, current: &[bool], files: &[String]) -> Result<Self> {
        let mut lengths = segment.lengths()?;
        lengths.iter_mut().zip(current).for_each(|(length, current)| *length *= u8::from(*current));
        let mut in_files = HashSet::new();
        for file in files.iter().map(|file| Tag::Path(file).term()) {
            segment.tags_from(&file, &mut |tag, docs| {
                if is_at_or_below(tag, &file) {
                    in_files.extend(docs);
                }
            })?;
        }
        let source =
            Source::Segment(segment, current.iter().fold(true, |all, current| all & current));
        Ok(Self { source, bm25: vec![0.0; lengths.len()], lengths, in_files })
    }

    /// How many current documents hold the term with this number.
    fn doc_freq(&self, number: usize, term: &Term) -> Result<usize> {
        match &self.source {
            Source::Overlay(_, postings) => Ok(postings[number].len()),
            Source::Segment(segment, true) => Ok(segment.doc_freq(term)?),
            Source::Segment(segment, false) => {
                let mut holders = 0;
                let is_current = |doc: &&DocId| {
                    self.lengths.get(**doc as usize).is_some_and(|length| *length > 0)
                };
                segment.blocks(term, IndexRecordOption::Basic, &mut |block| {
                    holders += block.docs().iter().filter(is_current).count()
                })?;
                Ok(holders)
            }
        }
    }

    fn add_term(
        &mut self,
        number: usize,
        term: &Term,
        weight: f32,
        saturation: &[f32; 256],
    ) -> Result<()> {
        let (sums, lengths) = (&mut self.bm25, &self.lengths);
        let mut add = |doc: DocId, frequency: u32| {
            if let Some((sum, length)) = sums.get_mut(doc as usize).zip(lengths.get(doc as usize)) {
                *sum += weight * frequency as f32
                    / (frequency as f32 + saturation[usize::from(*length)]);
            }
        };
        match &self.source {
            Source::Overlay(_, postings) => {
                postings[number].iter().for_each(|(doc, frequency)| add(*doc, *frequency))
            }
            Source::Segment(segment, _) => {
                segment.blocks(term, IndexRecordOption::WithFreqs, &mut |block| {
                    block
                        .docs()
                        .iter()
                        .zip(block.freqs())
                        .for_each(|(doc, frequency)| add(*doc, *frequency));
                })?
            }
        }
        Ok(())
    }

    fn score(&self, doc: DocId) -> Score {
        let Summary { trust, tier, .. } = self.summary(doc);
        let is_in_files = !self.in_files.is_empty() && self.in_files.contains(&doc);
        Score {
            bm25: self.bm25[doc as usize],
            trust: 1.0 + TRUST_WEIGHT * trust,
            tier: TIER_BOOSTS[usize::from(tier.0).min(TIER_BOOSTS.len() - 1)],
            files: if is_in_files { FILES_BOOST } else { 1.0 },
        }
    }

    /// No document's BM25 is multiplied by more, rounding included.
    fn greatest_boost(&self) -> f32 {
        let is_untried =
            matches!(self.source, Source::Segment(segment, _) if segment.has_no_trust());
        let (trust, files) = (
            if is_untried { 0.0 } else { 1.0 },
            if self.in_files.is_empty() { 1.0 } else { FILES_BOOST },
        );
        (1.0 + TRUST_WEIGHT * trust) * TIER_BOOSTS[0] * files * 1.001
    }

    fn key(&self, doc: DocId) -> KeyId {
        match &self.source {
            Source::Segment(segment, _) => segment.key(doc),
            Source::Overlay(documents, _) => documents[doc as usize].0,
        }
    }

    fn id_stub(&self, doc: DocId) -> u64 {
        match &self.source {
            Source::Segment(segment, _) => segment.id_stub(doc),
            Source::Overlay(documents, _) => documents[doc as usize].1,
        }
    }

    fn summary(&self, doc: DocId) -> Summary {
        match &self.source {
            Source::Segment(segment, _) => segment.summary(doc),
            Source::Overlay(documents, _) => documents[doc as usize].2,
        }
    }
}
