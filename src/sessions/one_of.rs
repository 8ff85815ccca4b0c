//! A query for the documents whose column holds one of many numbers.
//! Tantivy's own would pass over the whole column once for each number.

use rustc_hash::FxHashSet;
use tantivy::query::{ConstScorer, EnableScoring, Explanation, Query, Scorer, Weight};
use tantivy::{DocId, DocSet, Result, Score, SegmentReader, TERMINATED};

#[derive(Debug, Clone)]
pub struct OneOf {
    pub column: &'static str,
    pub numbers: FxHashSet<i64>,
}

impl Query for OneOf {
    fn weight(&self, _: EnableScoring<'_>) -> Result<Box<dyn Weight>> {
        Ok(Box::new(self.clone()))
    }
}

impl Weight for OneOf {
    fn scorer(&self, reader: &SegmentReader, boost: Score) -> Result<Box<dyn Scorer>> {
        let column = reader.fast_fields().i64(self.column)?;
        let is_hit = |doc: &DocId| column.first(*doc).is_some_and(|n| self.numbers.contains(&n));
        let hits = Hits((0..reader.max_doc()).rev().filter(is_hit).collect());
        Ok(Box::new(ConstScorer::new(hits, boost)))
    }

    fn explain(&self, _: &SegmentReader, _: DocId) -> Result<Explanation> {
        Ok(Explanation::new(self.column, 1.0))
    }
}

/// The current one is last.
struct Hits(Vec<DocId>);

impl DocSet for Hits {
    fn advance(&mut self) -> DocId {
        self.0.pop();
        self.doc()
    }

    fn doc(&self) -> DocId {
        self.0.last().copied().unwrap_or(TERMINATED)
    }

    fn size_hint(&self) -> u32 {
        self.0.len() as u32
    }
}
