//! Finding credentials in text.
//! It uses nothing else of this crate, so that a benchmark can include it.

mod following;
mod frozen;
mod loose;
mod names;
mod prefixes;
mod shapes;
mod tables;
mod values;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::memmem::Finder;
use regex::bytes::{Captures, Regex, RegexBuilder};

pub use names::across_fields;

/// The kind of a credential, and its place in the text.
pub type Finding = (&'static str, Range<usize>);

struct Rule {
    name: &'static str,
    /// The pattern is compiled only once one of these is seen, which keeps clean writes fast.
    triggers: &'static [&'static str],
    pattern: &'static str,
    /// Judges group 1, where the pattern has one.
    is_secret: fn(&str) -> bool,
}

impl Rule {
    /// The credential in a match of the pattern, if there is one.
    fn judge(&self, found: &Captures<'_>) -> Option<Finding> {
        let Some(candidate) = found.get(1) else { return Some((self.name, found.get(0)?.range())) };
        let is_secret = (self.is_secret)(&String::from_utf8_lossy(candidate.as_bytes()));
        if is_secret { Some((self.name, candidate.range())) } else { None }
    }
}

const FROZEN: Range<usize> = 0..frozen::RULES.len();
const LOOSE: Range<usize> = FROZEN.end..FROZEN.end + loose::RULES.len();
const SHAPES: Range<usize> = LOOSE.end..LOOSE.end + shapes::RULES.len();
const _: () = assert!(SHAPES.end <= u64::BITS as usize);

fn rules() -> impl Iterator<Item = &'static Rule> {
    frozen::RULES.iter().chain(&loose::RULES).chain(&shapes::RULES)
}

/// A text, with the rules that it triggers.
#[derive(Clone, Copy)]
pub struct Scan<'a> {
    text: &'a str,
    triggered: u64,
}

impl<'a> Scan<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, triggered: triggered_rules(text) }
    }

    /// What today's rules call a credential.
    pub fn current(self) -> impl Iterator<Item = Finding> {
        let text = self.text;
        prefixes::find(text)
            .chain(self.matches(SHAPES))
            .chain(names::find(text))
            .chain(tables::find(text))
    }

    /// What the frozen rules call a credential.
    pub fn frozen(self) -> impl Iterator<Item = Finding> {
        self.matches(FROZEN)
    }

    /// All that a transcript loses.
    pub fn all(self) -> impl Iterator<Item = Finding> {
        self.frozen().chain(self.matches(LOOSE)).chain(self.current())
    }

    fn matches(self, among: Range<usize>) -> impl Iterator<Item = Finding> {
        static COMPILED: [OnceLock<Option<Regex>>; SHAPES.end] =
            [const { OnceLock::new() }; SHAPES.end];
        let triggered = among.filter(move |at| self.triggered >> at & 1 == 1);
        triggered.filter_map(|at| Some((at, rules().nth(at)?))).flat_map(move |(at, rule)| {
            let patterns = COMPILED[at].get_or_init(|| compile(rule)).iter();
            patterns
                .flat_map(move |pattern| pattern.captures_iter(self.text.as_bytes()))
                .filter_map(|found| rule.judge(&found))
        })
    }
}

struct Triggers {
    searcher: AhoCorasick,
    /// The rules of each of the searcher's patterns.
    owners: Vec<u64>,
    /// Sought apart, since the searcher filters by as many bytes as its shortest pattern has.
    short: Vec<(Finder<'static>, u64)>,
}

impl Triggers {
    /// A trigger with fewer bytes is short.
    const SHORTEST_IN_SEARCHER: usize = 3;

    fn build() -> Option<Self> {
        let all = rules().flat_map(|rule| rule.triggers).copied();
        let (short, long): (BTreeSet<&str>, BTreeSet<&str>) =
            all.partition(|trigger| trigger.len() < Self::SHORTEST_IN_SEARCHER);
        let short = short
            .into_iter()
            .map(|trigger| (Finder::new(trigger), triggered_one_by_one(trigger)))
            .collect();
        let searcher =
            AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&long).ok()?;
        Some(Self { searcher, owners: long.into_iter().map(triggered_one_by_one).collect(), short })
    }

    fn search(&self, lowered: &[u8]) -> u64 {
        let mut triggered = 0;
        for (finder, owners) in &self.short {
            if finder.find(lowered).is_some() {
                triggered |= owners;
            }
        }
        // Triggers can overlap, so each search starts just after the start of the last.
        let mut from = 0;
        while let Some(found) = self.searcher.find(&lowered[from..]) {
            triggered |= self.owners[found.pattern()];
            from += found.start() + 1;
        }
        triggered
    }
}

/// One bit for each rule.
fn triggered_rules(text: &str) -> u64 {
    // One pass finds every trigger.
    // Building its searcher pays only once this much text has gone by.
    const WORTH_A_SEARCHER: usize = 64 << 10;
    static BYTES_SEEN: AtomicUsize = AtomicUsize::new(0);
    static SEARCHER: OnceLock<Option<Triggers>> = OnceLock::new();
    let lowered = text.to_ascii_lowercase();
    let is_bulk = SEARCHER.get().is_some()
        || BYTES_SEEN.fetch_add(text.len(), Ordering::Relaxed) + text.len() > WORTH_A_SEARCHER;
    if is_bulk && let Some(triggers) = SEARCHER.get_or_init(Triggers::build) {
        return triggers.search(lowered.as_bytes());
    }
    // Without a searcher, the slow way gives the same answer.
    triggered_one_by_one(&lowered)
}

fn triggered_one_by_one(lowered: &str) -> u64 {
    let mut triggered = 0;
    for (at, rule) in rules().enumerate() {
        if rule.triggers.iter().any(|trigger| lowered.contains(trigger)) {
            triggered |= 1 << at;
        }
    }
    triggered
}

/// The patterns are constants, and a test compiles each.
fn compile(rule: &Rule) -> Option<Regex> {
    RegexBuilder::new(rule.pattern).unicode(false).build().ok()
}

/// Where `part`, a slice of `text`, lies in it.
fn place_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

#[test]
fn every_rule_compiles() {
    for rule in rules() {
        assert!(compile(rule).is_some(), "{}", rule.name);
    }
}
