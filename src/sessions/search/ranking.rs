//! Finding the rows of the index that match a query best.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;
use tantivy::query::{BooleanQuery, EnableScoring, Occur, Query as _};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, DocSet, Index, ReloadPolicy, Searcher, SegmentReader, TERMINATED, Term};

use super::Query;
use crate::search::fulltext::{TAGS, TEXT};
use crate::sessions::filter::Filter;

/// With `relevant`, age takes up to half of a score: a quarter after this many days.
const HALF_LIFE_DAYS: f32 = 14.0;
const MILLISECONDS_PER_DAY: f32 = 86_400_000.0;
/// A few required words narrow a search enough, and each one nests the query deeper.
const MOST_REQUIRED_WORDS: usize = 12;

/// The best rows so far, with the worst of them on top.
struct BestRows {
    /// A score is kept as its bits, which for positive floats sort as the floats do.
    heap: BinaryHeap<(Reverse<u32>, i64)>,
    limit: usize,
}

impl BestRows {
    /// A row needs more than this score to get in.
    fn to_beat(&self) -> f32 {
        match self.heap.peek() {
            Some((Reverse(worst), _)) if self.heap.len() >= self.limit => {
                f32::from_bits(*worst).next_down()
            }
            _ => 0.0,
        }
    }

    fn offer(&mut self, score: f32, row: i64) {
        self.heap.push((Reverse(score.to_bits()), row));
        if self.heap.len() > self.limit {
            self.heap.pop();
        }
    }

    fn best_first(self) -> Vec<(f32, i64)> {
        let sorted = self.heap.into_sorted_vec();
        sorted.into_iter().map(|(Reverse(score), row)| (f32::from_bits(score), row)).collect()
    }
}

/// Tantivy skips whole blocks that cannot beat the worst hit so far. Filters are applied to what is
/// left.
pub(super) fn best_rows(
    index: &Index,
    terms: &[String],
    required: &[Vec<String>],
    query: &Query<'_>,
    is_wanted: &mut dyn FnMut(i64) -> bool,
) -> tantivy::Result<Vec<(f32, i64)>> {
    let reader = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?;
    let searcher = reader.searcher();
    let matching = matching(&searcher, terms, required)?;
    let weight = matching.weight(EnableScoring::enabled_from_searcher(&searcher))?;
    let filter = &query.filter;
    let sessions: Option<FxHashSet<i64>> =
        filter.sessions.as_ref().map(|rows| rows.iter().map(|row| row.0).collect());
    let mut best = BestRows { heap: BinaryHeap::new(), limit: query.limit };
    for segment in searcher.segment_readers() {
        let rows = segment.fast_fields().i64("row")?;
        let owners = segment.fast_fields().i64("session")?;
        let times = segment.fast_fields().i64("time")?;
        let span = owners.min_value()..=owners.max_value();
        let may_have_sessions = sessions
            .as_ref()
            .is_none_or(|sessions| sessions.iter().any(|session| span.contains(session)));
        let may_have_times = times.max_value() >= filter.since && times.min_value() <= filter.until;
        if !may_have_sessions || !may_have_times {
            continue;
        }

        let label_counts = label_counts(segment, filter)?;
        let has_labels = |doc: DocId| match &label_counts {
            Some(counts) => usize::from(counts[doc as usize]) == filter.labels.len(),
            None => true,
        };
        let is_in_sessions = |doc: DocId| match &sessions {
            Some(sessions) => owners.first(doc).is_some_and(|owner| sessions.contains(&owner)),
            None => true,
        };
        // No message here gains more from its age than the newest.
        let best_recency = recency(query, times.max_value());
        weight.for_each_pruning(best.to_beat() / best_recency, segment, &mut |doc, score| {
            // Every document has a row and a time.
            let time = times.first(doc).unwrap_or_default();
            if !segment.is_deleted(doc)
                && has_labels(doc)
                && is_in_sessions(doc)
                && (filter.since..=filter.until).contains(&time)
                && let Some(row) = rows.first(doc)
                && is_wanted(row)
            {
                best.offer(score * recency(query, time), row);
            }
            best.to_beat() / best_recency
        })?;
    }
    Ok(best.best_first())
}

/// Any of the terms, and some form of each required word.
fn matching(
    searcher: &Searcher,
    terms: &[String],
    required: &[Vec<String>],
) -> tantivy::Result<BooleanQuery> {
    let mut matching = any_of(searcher, terms)?;
    for forms in required.iter().take(MOST_REQUIRED_WORDS) {
        matching = BooleanQuery::new(vec![
            (Occur::Must, Box::new(matching)),
            (Occur::Must, Box::new(any_of(searcher, forms)?)),
        ]);
    }
    Ok(matching)
}

fn any_of(searcher: &Searcher, terms: &[String]) -> tantivy::Result<BooleanQuery> {
    let mut indexed = Vec::new();
    for text in terms {
        let term = Term::from_field_text(TEXT, text);
        if searcher.doc_freq(&term)? > 0 {
            indexed.push(term);
        }
    }
    Ok(BooleanQuery::new_multiterms_query(indexed))
}

fn recency(query: &Query<'_>, time: i64) -> f32 {
    if !query.relevant {
        return 1.0;
    }
    let days = query.now.as_millisecond().saturating_sub(time).max(0) as f32 / MILLISECONDS_PER_DAY;
    // Not exponential, so that of two old messages the newer still leads.
    0.5 + 0.5 / (1.0 + days.floor() / HALF_LIFE_DAYS)
}

/// For each document, how many of the filter's labels it has. `None` if the filter has none.
fn label_counts(segment: &SegmentReader, filter: &Filter) -> tantivy::Result<Option<Vec<u8>>> {
    if filter.labels.is_empty() {
        return Ok(None);
    }
    let index = segment.inverted_index(TAGS)?;
    let mut counts = vec![0; segment.max_doc() as usize];
    for (label, value) in &filter.labels {
        let term = Term::from_field_text(TAGS, &label.term(value));
        let Some(mut postings) = index.read_postings(&term, IndexRecordOption::Basic)? else {
            break;
        };
        while postings.doc() != TERMINATED {
            counts[postings.doc() as usize] += 1;
            postings.advance();
        }
    }
    Ok(Some(counts))
}
