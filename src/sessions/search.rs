//! Ranked search over messages.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use jiff::Timestamp;
use rustc_hash::FxHashSet;
use serde::Serialize;
use tantivy::query::{BooleanQuery, EnableScoring, Occur, Query as _};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, Index, ReloadPolicy, SegmentReader, TERMINATED, Term};

use super::browse::{MessageReport, Window};
use super::filter::Filter;
use super::index;
use super::store::Store;
use crate::error::{Error, Result};
use crate::search::fulltext::{Analyzer, Phrases, TAGS, TEXT};

pub const DEFAULT_LIMIT: usize = 10;
const HIT_BYTES: usize = 400;
/// With `relevant`, age takes up to half of a score: a quarter after this many days.
const HALF_LIFE_DAYS: f32 = 14.0;
const MILLISECONDS_PER_DAY: f32 = 86_400_000.0;

pub struct Query<'a> {
    pub text: &'a str,
    pub limit: usize,
    /// Let newer messages rank higher.
    pub relevant: bool,
    pub filter: Filter,
    pub now: Timestamp,
}

#[derive(Debug, Serialize)]
pub struct Hits {
    pub count: usize,
    pub hits: Vec<Hit>,
    /// The project that the search kept to.
    pub project: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub message: MessageReport,
    pub score: f32,
}

impl Store {
    pub fn search(&mut self, query: &Query<'_>) -> Result<Hits> {
        let mut analyzer = Analyzer::new();
        let terms = analyzer.query_terms(query.text);
        let mut hits = Vec::new();
        if !self.is_stand_in() && !terms.is_empty() && query.limit > 0 {
            let busy = || {
                Error::not_found("another process is still making the index")
                    .with_hint("search again shortly")
            };
            let index = index::open_to_search(self, &query.filter)?.ok_or_else(busy)?;
            for (score, row) in self.best_with_phrases(&index, &mut analyzer, query)? {
                // The index can outlive a row for as long as a writer is at work.
                for message in self.messages("row = ? AND NOT rewound", [row])? {
                    let start = best_start(&mut analyzer, &message.text, &terms);
                    hits.push(Hit {
                        message: self.report(message, Window { start, bytes: HIT_BYTES })?,
                        score,
                    });
                }
            }
        }
        Ok(Hits { count: hits.len(), hits, project: query.filter.project.clone() })
    }

    /// Only messages with the quoted phrases, unless there are none.
    fn best_with_phrases(
        &self,
        index: &Index,
        analyzer: &mut Analyzer,
        query: &Query<'_>,
    ) -> Result<Vec<(f32, i64)>> {
        let (terms, phrases) = (analyzer.search_terms(query.text), Phrases::of(query.text));
        if !phrases.is_empty() {
            let mut failure = Ok(());
            let mut has_phrases = |row: i64| match self.messages("row = ?", [row]) {
                Ok(messages) => messages.iter().any(|message| phrases.are_in(&[&message.text])),
                Err(error) => {
                    failure = Err(error);
                    false
                }
            };
            let required = phrases.required_terms(analyzer);
            let rows = best_rows(index, &terms, &required, query, &mut has_phrases)
                .map_err(index::failed)?;
            if failure.map(|()| !rows.is_empty())? {
                return Ok(rows);
            }
        }
        best_rows(index, &terms, &[], query, &mut |_| true).map_err(index::failed)
    }
}

/// Tantivy skips whole blocks that cannot beat the worst hit so far. Filters are applied to what is
/// left.
fn best_rows(
    index: &Index,
    terms: &[String],
    required: &[Vec<String>],
    query: &Query<'_>,
    is_wanted: &mut dyn FnMut(i64) -> bool,
) -> tantivy::Result<Vec<(f32, i64)>> {
    let searcher =
        index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?.searcher();
    let any_of = |terms: &[String]| {
        let mut held = Vec::new();
        for term in terms.iter().map(|term| Term::from_field_text(TEXT, term)) {
            held.extend((searcher.doc_freq(&term)? > 0).then_some(term));
        }
        Ok::<_, tantivy::TantivyError>(BooleanQuery::new_multiterms_query(held))
    };
    let mut matching = any_of(terms)?;
    // A few words narrow it enough, and each one nests the query deeper.
    for forms in required.iter().take(12) {
        matching = BooleanQuery::new(vec![
            (Occur::Must, Box::new(matching)),
            (Occur::Must, Box::new(any_of(forms)?)),
        ]);
    }
    let weight = matching.weight(EnableScoring::enabled_from_searcher(&searcher))?;
    let filter = &query.filter;
    let sessions: Option<FxHashSet<i64>> =
        filter.sessions.as_ref().map(|rows| rows.iter().map(|row| row.0).collect());
    // The bits of positive floats sort as the floats do.
    let mut best: BinaryHeap<(Reverse<u32>, i64)> = BinaryHeap::new();
    let to_beat = |best: &BinaryHeap<(Reverse<u32>, i64)>| {
        best.peek()
            .filter(|_| best.len() >= query.limit)
            .map_or(0.0, |(score, _)| f32::from_bits(score.0).next_down())
    };
    for segment in searcher.segment_readers() {
        let column = |name: &str| segment.fast_fields().i64(name);
        let (rows, owners, times) = (column("row")?, column("session")?, column("time")?);
        let span = owners.min_value()..=owners.max_value();
        if sessions
            .as_ref()
            .is_some_and(|sessions| !sessions.iter().any(|session| span.contains(session)))
            || times.max_value() < filter.since
            || times.min_value() > filter.until
        {
            continue;
        }
        let labelled = labelled(segment, filter)?;
        // No message here gains more from its age than the newest.
        let most = recency(query, times.max_value());
        weight.for_each_pruning(to_beat(&best) / most, segment, &mut |doc, score| {
            // Every document has a row and a time.
            let time = times.first(doc).unwrap_or_default();
            let has_labels =
                |counts: &Vec<u8>| usize::from(counts[doc as usize]) == filter.labels.len();
            if !segment.is_deleted(doc)
                && labelled.as_ref().is_none_or(has_labels)
                && sessions.as_ref().is_none_or(|sessions| {
                    owners.first(doc).is_some_and(|row| sessions.contains(&row))
                })
                && (filter.since..=filter.until).contains(&time)
                && rows.first(doc).is_some_and(&mut *is_wanted)
            {
                best.push((
                    Reverse((score * recency(query, time)).to_bits()),
                    rows.first(doc).unwrap_or_default(),
                ));
                if best.len() > query.limit {
                    best.pop();
                }
            }
            to_beat(&best) / most
        })?;
    }
    Ok(best
        .into_sorted_vec()
        .into_iter()
        .map(|(score, row)| (f32::from_bits(score.0), row))
        .collect())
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
fn labelled(segment: &SegmentReader, filter: &Filter) -> tantivy::Result<Option<Vec<u8>>> {
    if filter.labels.is_empty() {
        return Ok(None);
    }
    let (index, mut counts) = (segment.inverted_index(TAGS)?, vec![0; segment.max_doc() as usize]);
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

/// The byte at which to start showing the text, a little before the stretch with the most terms of
/// the query.
fn best_start(analyzer: &mut Analyzer, text: &str, terms: &[String]) -> usize {
    if text.len() <= HIT_BYTES {
        return 0;
    }
    let lead = HIT_BYTES / 4;
    let mut found: Vec<(usize, usize)> = Vec::new();
    let mut offset = 0;
    for word in text
        .split_inclusive(|c: char| c.is_whitespace() || matches!(c, ',' | '"' | ';' | '。' | '，'))
    {
        analyzer.document_terms(word, &mut |term| {
            found.extend(
                terms
                    .binary_search_by(|wanted| wanted.as_str().cmp(term))
                    .map(|which| (offset, which)),
            );
        });
        offset += word.len();
    }
    let distinct_from = |at: usize| {
        let near = found[at..]
            .iter()
            .take_while(|(offset, _)| *offset < found[at].0 + HIT_BYTES - 2 * lead);
        near.fold(0_u64, |seen, (_, which)| seen | 1 << (which % 64)).count_ones()
    };
    let first =
        (0..found.len()).min_by_key(|at| Reverse(distinct_from(*at))).map_or(0, |at| found[at].0);
    let start = text.floor_char_boundary(first.saturating_sub(lead));
    let word_start = text[start..first].find([' ', '\n']).filter(|_| start > 0);
    word_start.map_or(start, |space| start + space + 1)
}
