//! BM25 and its boosts.
//!
//! Scoring is done here, over tantivy's postings, and not by its collectors: their statistics count
//! deleted and masked documents, so a score would depend on the age of the cache.

use std::cmp::{Ordering, Reverse};
use std::collections::{BinaryHeap, HashSet};

use serde::Serialize;
use tantivy::DocId;
use tantivy::fieldnorm::FieldNormReader;

use super::Catalog;
use super::analyzer::Analyzer;
use super::disk::{Segment, TEXT};
use super::document::{self, Summary, Tag};
use crate::error::Result;
use crate::model::{Key, KeyId, Standing};

const K1: f32 = 1.2;
const B: f32 = 0.75;
const TRUST_WEIGHT: f32 = 0.3;
const TIER_BOOSTS: [f32; 5] = [1.2, 1.15, 1.1, 1.0, 0.9];
const FILES_BOOST: f32 = 1.5;

/// The factors of a hit's score.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Score {
    pub bm25: f32,
    pub trust: f32,
    pub tier: f32,
    pub files: f32,
}

impl Score {
    fn new(bm25: f32, summary: Summary, in_files: bool) -> Self {
        Self {
            bm25,
            trust: 1.0 + TRUST_WEIGHT * summary.trust,
            tier: TIER_BOOSTS[usize::from(summary.tier.0).min(TIER_BOOSTS.len() - 1)],
            files: if in_files { FILES_BOOST } else { 1.0 },
        }
    }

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

/// Documents of one origin: a segment, or the overlay.
struct Shelf<'a> {
    source: Source<'a>,
    /// Each document's length as tantivy rounds it. Zero for one that is not current or not live.
    lengths: Vec<u8>,
    /// For each query term, the documents that hold it and how often.
    postings: Vec<Vec<(DocId, u32)>>,
    in_files: HashSet<DocId>,
}

enum Source<'a> {
    Segment(&'a Segment),
    Overlay(Vec<(KeyId, u64, Summary)>),
}

struct Ranked {
    total: f32,
    bm25: f32,
    id_stub: u64,
    shelf: u32,
    doc: DocId,
}

impl Catalog {
    /// The live claims that hold any term of the query and pass `admit`, best first.
    pub fn rank<'a>(
        &'a self,
        query: &str,
        files: &[String],
        admit: &dyn Fn(Summary) -> bool,
    ) -> Result<impl Iterator<Item = Candidate> + use<'a>> {
        let mut analyzer = Analyzer::new();
        let terms = analyzer.query_terms(query);
        let mut shelves = vec![self.overlay_shelf(&mut analyzer, &terms, files)];
        for (segment, current) in &self.segments {
            shelves.push(Shelf::of_segment(segment, current, &terms, files)?);
        }

        let (saturation, weights) = statistics(&shelves, terms.len());
        let mut ranked = Vec::new();
        for (number, shelf) in (0..).zip(&shelves) {
            let mut sums = vec![0.0_f32; shelf.lengths.len()];
            for (postings, weight) in shelf.postings.iter().zip(&weights) {
                for &(doc, frequency) in postings {
                    let frequency = frequency as f32;
                    sums[doc as usize] +=
                        weight * frequency / (frequency + saturation[usize::from(shelf.lengths[doc as usize])]);
                }
            }
            for (doc, bm25) in (0..).zip(sums).filter(|(_, bm25)| *bm25 > 0.0) {
                let summary = shelf.summary(doc);
                if admit(summary) {
                    let total = Score::new(bm25, summary, shelf.is_in_files(doc)).total();
                    ranked.push(Ranked { total, bm25, id_stub: shelf.id_stub(doc), shelf: number, doc });
                }
            }
        }

        // A heap, since the caller stops as soon as its page is full.
        let mut heap = BinaryHeap::from(ranked);
        Ok(std::iter::from_fn(move || {
            let Ranked { bm25, id_stub, shelf, doc, .. } = heap.pop()?;
            let shelf = &shelves[shelf as usize];
            Some(Candidate {
                key: shelf.key(doc),
                score: Score::new(bm25, shelf.summary(doc), shelf.is_in_files(doc)),
                id_stub,
            })
        }))
    }

    fn overlay_shelf(&self, analyzer: &mut Analyzer, terms: &[String], files: &[String]) -> Shelf<'_> {
        let (mut documents, mut lengths, mut in_files) = (Vec::new(), Vec::new(), HashSet::new());
        let mut postings = vec![Vec::new(); terms.len()];
        let file_tags: Vec<(String, bool)> = file_tags(files).collect();
        let is_file_tag =
            |tag: &String| file_tags.iter().any(|(file, is_prefix)| tag == file || *is_prefix && tag.starts_with(file));
        let live = self.overlay.iter().flat_map(|(id, key)| {
            key.standings
                .iter()
                .filter(|standing| document::is_searchable(key, standing))
                .map(move |standing| (*id, key, standing))
        });
        for (doc, (key_id, key, standing)) in (0..).zip(live) {
            let mut length = 0;
            document::terms(analyzer, key, standing, &mut |term| {
                length += 1;
                if let Ok(at) = terms.binary_search_by(|wanted| wanted.as_str().cmp(term)) {
                    match postings[at].last_mut() {
                        Some((last, frequency)) if *last == doc => *frequency += 1,
                        _ => postings[at].push((doc, 1)),
                    }
                }
            });
            if !files.is_empty() && document::tags(key_id, key, standing).iter().any(is_file_tag) {
                in_files.insert(doc);
            }
            lengths.push(FieldNormReader::fieldnorm_to_id(length));
            documents.push((key_id, document::id_stub(standing.id), Summary::of(key, standing)));
        }
        Shelf { source: Source::Overlay(documents), lengths, postings, in_files }
    }
}

/// BM25's length term for each rounded length, and its weight for each query term.
fn statistics(shelves: &[Shelf<'_>], term_count: usize) -> ([f32; 256], Vec<f32>) {
    let mut by_length = [0_u64; 256];
    for length in shelves.iter().flat_map(|shelf| &shelf.lengths) {
        by_length[usize::from(*length)] += 1;
    }
    let length_of = |rounded: usize| FieldNormReader::id_to_fieldnorm(rounded as u8);
    let documents = by_length[1..].iter().sum::<u64>() as f32;
    let tokens: u64 = by_length.iter().enumerate().map(|(rounded, count)| count * u64::from(length_of(rounded))).sum();
    let average = tokens as f32 / documents.max(1.0);
    let weight = |term: usize| {
        let holders = shelves.iter().map(|shelf| shelf.postings[term].len()).sum::<usize>() as f32;
        (1.0 + (documents - holders + 0.5) / (holders + 0.5)).ln() * (1.0 + K1)
    };
    (
        std::array::from_fn(|rounded| K1 * (1.0 - B + B * length_of(rounded) as f32 / average)),
        (0..term_count).map(weight).collect(),
    )
}

/// The tags of the files, and the prefixes of what lies below them if they are directories.
fn file_tags(files: &[String]) -> impl Iterator<Item = (String, bool)> {
    files.iter().flat_map(|file| [(Tag::Path(file).term(), false), (Tag::Path(&format!("{file}/")).term(), true)])
}

impl<'a> Shelf<'a> {
    fn of_segment(segment: &'a Segment, current: &[bool], terms: &[String], files: &[String]) -> Result<Self> {
        let norms = segment.reader.get_fieldnorms_reader(TEXT)?;
        let lengths =
            (0..).zip(current).map(|(doc, current)| if *current { norms.fieldnorm_id(doc) } else { 0 }).collect();
        let mut postings = terms.iter().map(|term| segment.postings(term)).collect::<tantivy::Result<Vec<_>>>()?;
        for postings in &mut postings {
            postings.retain(|(doc, _)| current.get(*doc as usize) == Some(&true));
        }
        let mut in_files = HashSet::new();
        for (tag, is_prefix) in file_tags(files) {
            segment.tagged(&tag, is_prefix, &mut |doc| in_files.extend([doc]))?;
        }
        Ok(Self { source: Source::Segment(segment), lengths, postings, in_files })
    }

    fn is_in_files(&self, doc: DocId) -> bool {
        !self.in_files.is_empty() && self.in_files.contains(&doc)
    }

    fn key(&self, doc: DocId) -> KeyId {
        match &self.source {
            Source::Segment(segment) => segment.key(doc),
            Source::Overlay(documents) => documents[doc as usize].0,
        }
    }

    fn id_stub(&self, doc: DocId) -> u64 {
        match &self.source {
            Source::Segment(segment) => segment.id_stub(doc),
            Source::Overlay(documents) => documents[doc as usize].1,
        }
    }

    fn summary(&self, doc: DocId) -> Summary {
        match &self.source {
            Source::Segment(segment) => segment.summary(doc),
            Source::Overlay(documents) => documents[doc as usize].2,
        }
    }
}

impl Ord for Ranked {
    fn cmp(&self, other: &Self) -> Ordering {
        self.total.total_cmp(&other.total).then(Reverse(self.id_stub).cmp(&Reverse(other.id_stub)))
    }
}

impl PartialOrd for Ranked {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Ranked {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Ranked {}
