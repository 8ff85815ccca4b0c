//! Reading one segment of the index: its columns, tags and postings.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use rustc_hash::FxHashSet;
use tantivy::columnar::ColumnValues;
use tantivy::postings::BlockSegmentPostings;
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, SegmentReader, Term};

use super::document::{Summary, Tag};
use super::vectors::Vectors;
use crate::model::KeyId;
use crate::search::fulltext::{TAGS, TEXT};

pub const COLUMNS: [&str; 5] = ["summary", "key_high", "key_low", "id_stub", "cue_stub"];
// The places in `COLUMNS`.
const SUMMARY: usize = 0;
const KEY_HIGH: usize = 1;
const KEY_LOW: usize = 2;
const ID_STUB: usize = 3;
const CUE_STUB: usize = 4;

/// Looking a key up costs about as much as reading the keys of this many documents.
const DOCUMENTS_PER_LOOKUP: usize = 100;

pub struct Segment {
    pub reader: SegmentReader,
    columns: Vec<Arc<dyn ColumnValues<u64>>>,
    /// A server keeps the segment, and need not match it to the same vectors again.
    rows: Mutex<(Weak<Vectors>, Arc<[u32]>)>,
}

impl Segment {
    pub const NO_ROW: u32 = u32::MAX;

    /// `None` if a column is missing or damaged.
    pub fn new(reader: SegmentReader) -> Option<Self> {
        let columns = COLUMNS
            .iter()
            .map(|name| Some(reader.fast_fields().u64(name).ok()?.first_or_default_col(0)))
            .collect::<Option<_>>()?;
        Some(Self { reader, columns, rows: Mutex::default() })
    }

    /// Whether no claim in it has been witnessed.
    pub fn has_no_trust(&self) -> bool {
        Summary::unpack(self.columns[SUMMARY].max_value()).trust.to_bits() == 0
    }

    pub fn summary(&self, doc: DocId) -> Summary {
        Summary::unpack(self.column(SUMMARY, doc))
    }

    pub fn key(&self, doc: DocId) -> KeyId {
        let high = u128::from(self.column(KEY_HIGH, doc));
        let low = u128::from(self.column(KEY_LOW, doc));
        KeyId((high << 64 | low).to_be_bytes())
    }

    /// For each document, whether it is neither deleted nor of a masked key.
    pub fn current(&self, masked: &FxHashSet<u64>) -> tantivy::Result<Vec<bool>> {
        let mut current = vec![true; self.reader.max_doc() as usize];
        if self.reader.has_deletes() {
            for (doc, is_current) in (0..).zip(&mut current) {
                *is_current = !self.reader.is_deleted(doc);
            }
        }
        if masked.len() * DOCUMENTS_PER_LOOKUP > current.len() {
            for (doc, is_current) in (0..).zip(&mut current) {
                *is_current &= !masked.contains(&self.key_stub(doc));
            }
        } else {
            for stub in masked {
                self.tagged(&Tag::Key(*stub).term(), &mut |doc| current[doc as usize] = false)?;
            }
        }
        Ok(current)
    }

    fn key_stub(&self, doc: DocId) -> u64 {
        self.column(KEY_HIGH, doc)
    }

    pub fn live_key_stubs(&self) -> impl Iterator<Item = u64> {
        self.reader.doc_ids_alive().map(|doc| self.key_stub(doc))
    }

    pub fn id_stub(&self, doc: DocId) -> u64 {
        self.column(ID_STUB, doc)
    }

    pub fn content(&self, doc: DocId) -> u64 {
        self.id_stub(doc) ^ self.column(CUE_STUB, doc)
    }

    /// For each document, its row among the vectors.
    pub fn rows(&self, vectors: &Arc<Vectors>) -> Arc<[u32]> {
        let mut known = self.rows.lock().unwrap_or_else(PoisonError::into_inner);
        let (matched_to, rows) = &mut *known;
        if matched_to.as_ptr() != Arc::as_ptr(vectors) {
            let row = |doc| vectors.row(self.content(doc)).unwrap_or(Self::NO_ROW);
            *rows = (0..self.reader.max_doc()).map(row).collect();
            *matched_to = Arc::downgrade(vectors);
        }
        rows.clone()
    }

    fn column(&self, column: usize, doc: DocId) -> u64 {
        self.columns[column].get_val(doc)
    }

    /// Visits the documents that have the tag, deleted ones too.
    pub fn tagged(&self, tag: &str, visit: &mut dyn FnMut(DocId)) -> tantivy::Result<()> {
        self.blocks(&Term::from_field_text(TAGS, tag), IndexRecordOption::Basic, &mut |block| {
            for doc in block.docs() {
                visit(*doc);
            }
        })
    }

    /// Visits each tag that starts with the prefix, a block of its documents at a time.
    pub fn tags_from(
        &self,
        prefix: &str,
        visit: &mut dyn FnMut(&[u8], &[DocId]),
    ) -> tantivy::Result<()> {
        let postings = self.reader.inverted_index(TAGS)?;
        let mut terms = postings.terms().range().ge(prefix).into_stream()?;
        while terms.advance() && terms.key().starts_with(prefix.as_bytes()) {
            let mut block = postings
                .read_block_postings_from_terminfo(terms.value(), IndexRecordOption::Basic)?;
            while !block.docs().is_empty() {
                visit(terms.key(), block.docs());
                block.advance();
            }
        }
        Ok(())
    }

    /// Visits each tag that starts with the prefix, and reads none of its documents.
    pub fn tag_names_from(
        &self,
        prefix: &str,
        visit: &mut dyn FnMut(&[u8]),
    ) -> tantivy::Result<()> {
        let postings = self.reader.inverted_index(TAGS)?;
        let mut terms = postings.terms().range().ge(prefix).into_stream()?;
        while terms.advance() && terms.key().starts_with(prefix.as_bytes()) {
            visit(terms.key());
        }
        Ok(())
    }

    /// Each document's length, as tantivy rounds it.
    pub fn lengths(&self) -> tantivy::Result<Vec<u8>> {
        let norms = self.reader.get_fieldnorms_reader(TEXT)?;
        Ok((0..self.reader.max_doc()).map(|doc| norms.fieldnorm_id(doc)).collect())
    }

    /// How many documents hold the term, deleted ones too.
    pub fn doc_freq(&self, term: &Term) -> tantivy::Result<usize> {
        Ok(self.reader.inverted_index(TEXT)?.doc_freq(term)? as usize)
    }

    /// Visits the documents that hold the term, a block at a time.
    pub fn blocks(
        &self,
        term: &Term,
        wanted: IndexRecordOption,
        visit: &mut dyn FnMut(&BlockSegmentPostings),
    ) -> tantivy::Result<()> {
        let postings =
            self.reader.inverted_index(term.field())?.read_block_postings(term, wanted)?;
        let Some(mut block) = postings else { return Ok(()) };
        while !block.docs().is_empty() {
            visit(&block);
            block.advance();
        }
        Ok(())
    }
}
