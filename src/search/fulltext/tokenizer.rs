//! The analyzer as a tantivy tokenizer, so that it runs on tantivy's threads.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use super::Analyzer;

#[derive(Default)]
pub struct CodeTokenizer {
    analyzer: Analyzer,
    terms: String,
    token: Token,
    analyzed_bytes: Arc<AtomicUsize>,
}

impl CodeTokenizer {
    pub const NAME: &str = "code";

    /// Counts the bytes that this tokenizer and its clones have been given.
    pub fn progress(&self) -> Arc<AtomicUsize> {
        self.analyzed_bytes.clone()
    }
}

impl Clone for CodeTokenizer {
    fn clone(&self) -> Self {
        Self { analyzed_bytes: self.progress(), ..Self::default() }
    }
}

pub struct TermStream<'a> {
    rest: &'a str,
    token: &'a mut Token,
}

impl Tokenizer for CodeTokenizer {
    type TokenStream<'a> = TermStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> TermStream<'a> {
        self.terms = self.analyzer.terms(text);
        self.analyzed_bytes.fetch_add(text.len(), Ordering::Relaxed);
        self.token.position = 0;
        TermStream { rest: &self.terms, token: &mut self.token }
    }
}

impl TokenStream for TermStream<'_> {
    fn advance(&mut self) -> bool {
        let Some(end) = self.rest.bytes().position(|byte| byte == b' ') else { return false };
        self.token.text.clear();
        self.token.text.push_str(&self.rest[..end]);
        self.rest = &self.rest[end + 1..];
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
