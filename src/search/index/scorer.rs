//! The scores of the documents of one origin: a segment, or the overlay.
//!
//! Scoring is done here, over tantivy's postings, because its collectors cannot score the overlay.

use std::collections::HashSet;
use std::sync::Arc;

use memchr::memmem::Finder;
use rustc_hash::FxHashMap;
use serde::Serialize;
use tantivy::fieldnorm::FieldNormReader;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, Term};

use super::document::{Summary, Tag};
use super::overlay::{Document, Overlay};
use super::query::Query;
use super::segment::Segment;
use super::vectors::{Embedding, Vectors};
use crate::error::Result;
use crate::model::KeyId;
use crate::search::fulltext::language;

const TRUST_WEIGHT: f32 = 0.3;
const TIER_BOOSTS: [f32; 5] = [1.2, 1.15, 1.1, 1.0, 0.9];
const FILES_BOOST: f32 = 1.5;
const ROUNDING_MARGIN: f32 = 1.001;
/// Puts a derived claim that the query does not name behind what anybody wrote.
const UNNAMED_DERIVED: f32 = 0.01;
/// What is left of BM25 beside a vector, so that either scale has its threshold at 1.
pub const WORDS_BESIDE_MEANING: f32 = 0.37;

/// The parts of a hit's score.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Score {
    pub bm25: f32,
    /// Absent without the model, and for a claim that has no vector.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub meaning: Option<f32>,
    pub trust: f32,
    pub tier: f32,
    pub files: f32,
    /// Only a derived claim has this factor.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub derived: Option<f32>,
    /// What keeps an unreviewed draft below the accepted claims that fit well.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unreviewed: Option<f32>,
    /// For a claim whose files have changed much.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub churned: Option<f32>,
}

impl Score {
    /// How well the claim answers the query, in any store. From 1 on it is worth an agent's notice.
    pub fn fit(&self) -> f32 {
        self.bm25 + self.meaning.unwrap_or(0.0)
    }

    pub fn total(&self) -> f32 {
        let kind = self.derived.or(self.unreviewed).unwrap_or(1.0);
        self.fit() * self.trust * self.tier * self.files * kind * self.churned.unwrap_or(1.0)
    }

    pub fn is_named(&self) -> bool {
        self.derived.is_some_and(|factor| factor > UNNAMED_DERIVED)
    }
}

pub struct Scorer<'a> {
    origin: DocumentOrigin<'a>,
    /// Each document's length as tantivy rounds it. Zero for one that is not current or not live.
    pub lengths: Vec<u8>,
    /// Each document's [`Score::fit`].
    pub fits: Vec<f32>,
    /// The documents whose vectors were read, each with its [`Score::meaning`].
    pub meanings: FxHashMap<DocId, (f32, Embedding)>,
    in_files: HashSet<DocId>,
    /// The derived claims that the query names, each with its factor.
    pub named: FxHashMap<DocId, f32>,
}

enum DocumentOrigin<'a> {
    Segment {
        segment: &'a Segment,
        is_all_current: bool,
    },
    Overlay {
        documents: Vec<(KeyId, &'a Document)>,
        /// For each query term, the documents that hold it and how often.
        postings: Vec<Vec<(DocId, u32)>>,
    },
}

/// Finds one term among those of an overlay's document, which have a space after each.
struct TermFinder {
    finder: Finder<'static>,
    is_foreign: bool,
}

impl TermFinder {
    fn new(term: &str) -> Self {
        Self {
            finder: Finder::new(&format!("{term} ")).into_owned(),
            is_foreign: term.contains(language::MARK),
        }
    }

    fn count_in(&self, terms: &[u8]) -> u32 {
        let starts_term = |at: &usize| *at == 0 || terms[at - 1] == b' ';
        self.finder.find_iter(terms).filter(starts_term).count() as u32
    }
}

/// Whether a path's tag is that of the file, or lies below it if it is a directory.
fn is_at_or_below(tag: &[u8], file: &str) -> bool {
    matches!(tag.strip_prefix(file.as_bytes()), Some([] | [b'/', ..]))
}

impl<'a> Scorer<'a> {
    fn new(origin: DocumentOrigin<'a>, lengths: Vec<u8>, in_files: HashSet<DocId>) -> Self {
        Self {
            origin,
            fits: vec![0.0; lengths.len()],
            lengths,
            meanings: FxHashMap::default(),
            in_files,
            named: FxHashMap::default(),
        }
    }

    pub fn of_overlay(overlay: &'a Overlay, query: &Query, files: &[String]) -> Self {
        let documents: Vec<_> = overlay.documents().collect();
        let finders: Vec<_> = query.terms.iter().map(|(term, _)| TermFinder::new(term)).collect();
        let file_tags: Vec<_> = files.iter().map(|file| Tag::Path(file).term()).collect();
        let is_file_tag =
            |tag: &str| file_tags.iter().any(|file| is_at_or_below(tag.as_bytes(), file));

        let mut postings = vec![Vec::new(); query.terms.len()];
        let mut lengths = Vec::new();
        let mut in_files = HashSet::new();
        for (doc, (_, document)) in (0..).zip(&documents) {
            let terms = document.terms.as_bytes();
            let is_english = !document.terms.contains(language::MARK);
            for (finder, holders) in finders.iter().zip(&mut postings) {
                if finder.is_foreign && is_english {
                    continue;
                }
                let frequency = finder.count_in(terms);
                if frequency > 0 {
                    holders.push((doc, frequency));
                }
            }
            if !files.is_empty() && document.tags().any(is_file_tag) {
                in_files.insert(doc);
            }
            let length = memchr::memchr_iter(b' ', terms).count() as u32;
            lengths.push(FieldNormReader::fieldnorm_to_id(length));
        }
        Self::new(DocumentOrigin::Overlay { documents, postings }, lengths, in_files)
    }

    pub fn of_segment(segment: &'a Segment, current: &[bool], files: &[String]) -> Result<Self> {
        let mut lengths = segment.lengths()?;
        // Neither this loop nor the fold below branches, so that both run as vector code.
        for (length, is_current) in lengths.iter_mut().zip(current) {
            *length *= u8::from(*is_current);
        }
        let mut in_files = HashSet::new();
        for file in files.iter().map(|file| Tag::Path(file).term()) {
            segment.tags_from(&file, &mut |tag, docs| {
                if is_at_or_below(tag, &file) {
                    in_files.extend(docs);
                }
            })?;
        }
        let is_all_current = current.iter().fold(true, |all, current| all & current);
        Ok(Self::new(DocumentOrigin::Segment { segment, is_all_current }, lengths, in_files))
    }

    /// The current documents that have the tag.
    pub fn tagged(&self, tag: &str) -> Result<Vec<DocId>> {
        let mut docs = Vec::new();
        match &self.origin {
            DocumentOrigin::Segment { segment, .. } => {
                segment.tagged(tag, &mut |doc| docs.push(doc))?
            }
            DocumentOrigin::Overlay { documents, .. } => {
                for (doc, (_, document)) in (0..).zip(documents) {
                    if document.tags().any(|own| own == tag) {
                        docs.push(doc);
                    }
                }
            }
        }
        docs.retain(|doc| self.is_current(*doc));
        Ok(docs)
    }

    fn is_current(&self, doc: DocId) -> bool {
        self.lengths.get(doc as usize).is_some_and(|length| *length > 0)
    }

    /// How many current documents hold the term with this number.
    pub fn doc_freq(&self, number: usize, term: &Term) -> Result<usize> {
        if let DocumentOrigin::Segment { segment, is_all_current: true } = &self.origin {
            return Ok(segment.doc_freq(term)?);
        }
        let mut holders = 0;
        self.origin.postings(number, term, IndexRecordOption::Basic, |doc, _| {
            holders += usize::from(self.is_current(doc))
        })?;
        Ok(holders)
    }

    pub fn add_term(
        &mut self,
        number: usize,
        term: &Term,
        weight: f32,
        saturation: &[f32; 256],
    ) -> Result<()> {
        let fits = &mut self.fits;
        let lengths = &self.lengths;
        self.origin.postings(number, term, IndexRecordOption::WithFreqs, |doc, frequency| {
            if let Some(fit) = fits.get_mut(doc as usize)
                && let Some(length) = lengths.get(doc as usize)
            {
                let frequency = frequency as f32;
                *fit += weight * frequency / (frequency + saturation[usize::from(*length)]);
            }
        })
    }

    /// Drops the documents that have none of these terms.
    pub fn require_any(&mut self, numbers: &[usize], terms: &[Term]) -> Result<()> {
        let mut kept = vec![0.0; self.fits.len()];
        for number in numbers {
            self.origin.postings(
                *number,
                &terms[*number],
                IndexRecordOption::Basic,
                |doc, _| kept[doc as usize] = self.fits[doc as usize],
            )?;
        }
        self.fits = kept;
        Ok(())
    }

    /// For each document its row among the vectors, or [`Segment::NO_ROW`].
    pub fn rows(&self, vectors: &Arc<Vectors>) -> Arc<[u32]> {
        match &self.origin {
            DocumentOrigin::Segment { segment, .. } => segment.rows(vectors),
            DocumentOrigin::Overlay { documents, .. } => documents
                .iter()
                .map(|(_, document)| vectors.row(document.content()).unwrap_or(Segment::NO_ROW))
                .collect(),
        }
    }

    pub fn score(&self, doc: DocId) -> Score {
        let Summary { trust, tier, is_derived, .. } = self.summary(doc);
        let is_in_files = !self.in_files.is_empty() && self.in_files.contains(&doc);
        let meaning = self.meanings.get(&doc).map(|(meaning, _)| *meaning);
        let derived = if is_derived {
            Some(self.named.get(&doc).copied().unwrap_or(UNNAMED_DERIVED))
        } else {
            None
        };
        Score {
            bm25: self.fits[doc as usize] - meaning.unwrap_or(0.0),
            meaning,
            trust: 1.0 + TRUST_WEIGHT * trust,
            tier: TIER_BOOSTS[usize::from(tier.0).min(TIER_BOOSTS.len() - 1)],
            files: if is_in_files { FILES_BOOST } else { 1.0 },
            derived,
            unreviewed: None,
            churned: None,
        }
    }

    /// No document's fit is multiplied by more, rounding included.
    pub fn greatest_boost(&self) -> f32 {
        let is_untried = matches!(self.origin, DocumentOrigin::Segment { segment, .. } if segment.has_no_trust());
        let trust = if is_untried { 1.0 } else { 1.0 + TRUST_WEIGHT };
        let files = if self.in_files.is_empty() { 1.0 } else { FILES_BOOST };
        let named = self.named.values().copied().fold(1.0, f32::max);
        trust * TIER_BOOSTS[0] * files * named * ROUNDING_MARGIN
    }

    pub fn key(&self, doc: DocId) -> KeyId {
        match &self.origin {
            DocumentOrigin::Segment { segment, .. } => segment.key(doc),
            DocumentOrigin::Overlay { documents, .. } => documents[doc as usize].0,
        }
    }

    pub fn id_stub(&self, doc: DocId) -> u64 {
        match &self.origin {
            DocumentOrigin::Segment { segment, .. } => segment.id_stub(doc),
            DocumentOrigin::Overlay { documents, .. } => documents[doc as usize].1.id_stub,
        }
    }

    pub fn summary(&self, doc: DocId) -> Summary {
        match &self.origin {
            DocumentOrigin::Segment { segment, .. } => segment.summary(doc),
            DocumentOrigin::Overlay { documents, .. } => documents[doc as usize].1.summary,
        }
    }
}

impl DocumentOrigin<'_> {
    /// Visits each document that holds the term, with how often it does.
    fn postings(
        &self,
        number: usize,
        term: &Term,
        wanted: IndexRecordOption,
        mut visit: impl FnMut(DocId, u32),
    ) -> Result<()> {
        match self {
            Self::Overlay { postings, .. } => {
                for (doc, frequency) in &postings[number] {
                    visit(*doc, *frequency);
                }
            }
            Self::Segment { segment, .. } => segment.blocks(term, wanted, &mut |block| {
                if wanted.has_freq() {
                    for (doc, frequency) in block.docs().iter().zip(block.freqs()) {
                        visit(*doc, *frequency);
                    }
                } else {
                    for doc in block.docs() {
                        visit(*doc, 1);
                    }
                }
            })?,
        }
        Ok(())
    }
}
