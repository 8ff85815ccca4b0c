//! The sentences that a user typed, and which of them say the same.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::{Kind, Sign, sessions_among};
use crate::search::fulltext::Analyzer;
use crate::search::index::is_common;

/// A longer prompt is mostly pasted, and only its first and last paragraphs are read.
const LONGEST_TYPED: usize = 1200;
const SENTENCE_BYTES: Range<usize> = 8..300;
const MOST_SENTENCES: usize = 12;
const COMMON_WEIGHT: f32 = 0.35;
/// The cosine of two sentences that say the same.
const ALIKE: f32 = 0.55;
/// Saying a thing so often in one session is as telling as saying it in two.
const REPEATS_IN_A_SESSION: usize = 3;

/// How an English sentence says that it holds beyond the task at hand.
const RULES: &[&str] = &[
    r"(^|[,:-] |\b(and|but|please|you|we|should|must|to) )(always|never) [a-z]",
    r"\b(from now on|going forward|in (the )?future,|next time,? [a-z]|as a rule\b)",
    r"\b(don'?t|do not) ever\b|^(please )?(remember|keep in mind)\b|^(please )?stop [a-z]+ing\b",
    r"\bi('ve| have| already)* told you\b|\bhow many times (do|have|must)\b|\bi prefer\b",
    r"^(please )?(whenever|(every|each|any) ?time) you\b",
    r"\bwe (don'?t|do not|only) (use|allow|commit|push)\b|\bwe use .*\b(not|here)\b",
    r"\b(don'?t|do not|use|prefer) .*\bin this (repo|repository|project|codebase)\b",
    r"^(please )?(don'?t|do not) .*\bagain\b",
];
/// What follows `always` or `never` in a report, and in no rule.
const REPORTS: &[&str] =
    &[r"\b(always|never) (mind|[a-z]+[^s]s|[a-z]+[^e]ed|seen?|got|get|had|ran|been|saw|thought)\b"];
const CORRECTIONS: &[&str] = &[
    r"^(no|nope|wait|actually|stop|but)\b|n't\b",
    r"\b(dont|not|instead|again|forg[eo]t|should|only|make sure|wrong|did you|rather)\b",
];

static RULE: LazyLock<Option<Regex>> = LazyLock::new(|| any_of(RULES));
static REPORT: LazyLock<Option<Regex>> = LazyLock::new(|| any_of(REPORTS));
static CORRECTION: LazyLock<Option<Regex>> = LazyLock::new(|| any_of(CORRECTIONS));

fn any_of(patterns: &[&str]) -> Option<Regex> {
    RegexBuilder::new(&patterns.join("|")).unicode(false).build().ok()
}

pub fn kind_of(sentence: &str) -> Kind {
    let sentence = sentence.to_lowercase().replace('’', "'");
    let fits = |patterns: &Option<Regex>| {
        patterns.as_ref().is_some_and(|regex| regex.is_match(sentence.as_bytes()))
    };
    if !sentence.ends_with('?') && fits(&RULE) && !fits(&REPORT) {
        Kind::Rule
    } else if fits(&CORRECTION) {
        Kind::Correction
    } else {
        Kind::Request
    }
}

/// Those that somebody typed, and no line of a log or of code.
pub fn sentences(prompt: &str) -> Vec<&str> {
    let mut prompt = prompt.trim();
    if prompt.starts_with('/') {
        prompt = prompt.split_once(char::is_whitespace).map_or("", |(_, words)| words);
    }
    let mut paragraphs: Vec<&str> =
        prompt.split("```").step_by(2).flat_map(|prose| prose.split("\n\n")).collect();
    if prompt.len() > LONGEST_TYPED && paragraphs.len() > 2 {
        paragraphs.drain(1..paragraphs.len() - 1);
    }
    let mut sentences = Vec::new();
    for line in paragraphs.iter().flat_map(|paragraph| paragraph.lines()) {
        let mut start = 0;
        let ends = line.match_indices(['.', '?', '!', ';']).map(|(at, _)| at + 1);
        for end in ends.filter(|end| line[*end..].starts_with(' ')).chain([line.len()]) {
            sentences.push(line[start..end].trim().trim_start_matches(['-', '*', ' ']));
            start = end;
        }
    }
    sentences.retain(|sentence| SENTENCE_BYTES.contains(&sentence.len()) && is_prose(sentence));
    sentences.truncate(MOST_SENTENCES);
    sentences
}

fn is_prose(sentence: &str) -> bool {
    let plain = sentence.chars().filter(|c| c.is_alphabetic() || *c == ' ').count();
    !sentence.starts_with(['>', '|', '#', '$', '<', '['])
        && plain * 4 >= sentence.chars().count() * 3
}

/// A sentence's terms, each with its weight.
pub struct Terms(BTreeMap<String, f32>);

impl Terms {
    /// `None` for a sentence that says too little to be compared, such as "go ahead".
    pub fn of(analyzer: &mut Analyzer, sentence: &str) -> Option<Self> {
        let mut weights = BTreeMap::new();
        analyzer.document_terms(sentence, &mut |term| {
            let term = term.to_owned();
            if !term.starts_with(char::is_numeric) {
                let weight =
                    if is_common(&term) || is_small_talk(&term) { COMMON_WEIGHT } else { 1.0 };
                weights.insert(term, weight);
            }
        });
        let terms = Self(weights);
        if terms.0.len() < 2 || terms.telling().next().is_none() {
            return None;
        }
        Some(terms)
    }

    pub fn telling(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|(_, weight)| **weight > COMMON_WEIGHT).map(|(term, _)| term)
    }

    /// Whether a text in lower case has the starts of half of the telling words.
    pub fn may_be_in(&self, lowered: &str) -> bool {
        let has_start = |stem: &&String| lowered.contains(&stem[..stem.floor_char_boundary(4)]);
        self.telling().filter(has_start).count() * 2 > self.telling().count()
    }

    pub fn cosine(&self, other: &Self) -> f32 {
        let length = |terms: &Self| terms.0.values().map(|weight| weight * weight).sum::<f32>();
        let products = self.0.iter().filter_map(|(term, own)| Some(own * other.0.get(term)?));
        products.sum::<f32>() / (length(self) * length(other)).sqrt()
    }
}

/// Stems of the words that keep a conversation going.
fn is_small_talk(term: &str) -> bool {
    ["ahead", "continu", "yeah", "yep", "great", "cool", "sound", "proceed", "next", "opinion"]
        .contains(&term)
}

/// Each group starts with the sentence that the others are like.
pub fn groups<'a>(signs: &[&'a Sign]) -> Vec<Vec<&'a Sign>> {
    let neighbours = neighbours(signs);
    let reach = |at: &usize| sessions_among(neighbours[*at].iter().map(|other| signs[*other]));
    let mut centres = Vec::from_iter(0..signs.len());
    centres.sort_by_cached_key(|at| (Reverse(reach(at)), Reverse(signs[*at].kind.cost())));
    let mut is_taken = vec![false; signs.len()];
    let mut groups = Vec::new();
    for centre in centres {
        if is_taken[centre] {
            continue;
        }
        let others =
            neighbours[centre].iter().copied().filter(|at| *at != centre && !is_taken[*at]);
        let members = Vec::from_iter(std::iter::once(centre).chain(others));
        let group = Vec::from_iter(members.iter().map(|at| signs[*at]));
        let recurs =
            sessions_among(group.iter().copied()) > 1 || group.len() >= REPEATS_IN_A_SESSION;
        if recurs || matches!(group[0].kind, Kind::Rule | Kind::Refusal) {
            for at in members {
                is_taken[at] = true;
            }
            groups.push(group);
        }
    }
    groups
}

/// For each sign, those that say the same, in their order.
fn neighbours(signs: &[&Sign]) -> Vec<Vec<usize>> {
    let mut analyzer = Analyzer::new();
    let terms = Vec::from_iter(signs.iter().map(|sign| Terms::of(&mut analyzer, &sign.text)));
    let mut holders: HashMap<&String, Vec<usize>> = HashMap::new();
    let mut neighbours = vec![Vec::new(); signs.len()];
    for (at, own) in terms.iter().enumerate() {
        let Some(own) = own else { continue };
        let mut earlier: Vec<usize> = Vec::new();
        for term in own.telling() {
            let holders = holders.entry(term).or_default();
            earlier.extend(holders.iter());
            holders.push(at);
        }
        earlier.sort_unstable();
        earlier.dedup();
        for other in earlier {
            if terms[other].as_ref().is_some_and(|theirs| own.cosine(theirs) >= ALIKE) {
                neighbours[at].push(other);
                neighbours[other].push(at);
            }
        }
        neighbours[at].push(at);
    }
    neighbours
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_standing_rule_is_told_from_a_report_and_a_question() {
        for rule in [
            "Always run the linter before you commit",
            "no, never push to main",
            "From now on write the changelog first.",
            "We don’t use yarn",
            "we use pnpm here, not npm",
            "Stop adding comments to every line",
            "I told you to keep the old name",
            "Don't use default exports in this repo",
            "Remember that staging shares its database",
        ] {
            assert_eq!(kind_of(rule), Kind::Rule, "{rule}");
        }
        for other in [
            "the build always fails on the second run",
            "It starts, and never finishes",
            "never mind that",
            "Should we always retry here?",
            "Rename the handler",
            "it failed again",
        ] {
            assert_ne!(kind_of(other), Kind::Rule, "{other}");
        }
    }

    #[test]
    fn only_prose_gives_sentences() {
        let prompt = "/fix Look at a.rs first. Why is it slow?\n```\nlet all the code = out;\n```\n\
            at 0x1f3a (/usr/lib/x.so:12:3)\n- keep the tests";
        assert_eq!(sentences(prompt), ["Look at a.rs first.", "Why is it slow?", "keep the tests"]);
    }
}
