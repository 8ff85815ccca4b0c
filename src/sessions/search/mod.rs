//! Ranked search over messages.

mod ranking;
mod snippet;

use jiff::Timestamp;
use serde::Serialize;
use tantivy::Index;

use self::ranking::best_rows;
use super::browse::MessageReport;
use super::filter::Filter;
use super::index;
use super::store::Store;
use crate::error::{Error, Result};
use crate::search::fulltext::{Analyzer, Phrases};

pub const DEFAULT_LIMIT: usize = 10;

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
                    let window = snippet::window(&mut analyzer, &message.text, &terms);
                    hits.push(Hit { message: self.report(message, window)?, score });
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
        let terms = analyzer.search_terms(query.text);
        let phrases = Phrases::of(query.text);
        if !phrases.is_empty() {
            // Tantivy's callback cannot fail, so a failure of the store waits here.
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
            failure?;
            if !rows.is_empty() {
                return Ok(rows);
            }
        }
        best_rows(index, &terms, &[], query, &mut |_| true).map_err(index::failed)
    }
}
