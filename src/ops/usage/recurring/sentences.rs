//! The sentences that a user typed, and what kind of thing each one says.

use std::ops::Range;
use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};
use serde::Serialize;

use crate::harness::reports;

/// A longer prompt is mostly pasted, and only its first and last paragraphs are read.
const LONGEST_TYPED: usize = 1200;
const SENTENCE_BYTES: Range<usize> = 8..300;
const RUN_ON_BYTES: usize = 100;
const SUBORDINATE: &str = "as at because for if in like on since such the when where which with";
const MOST_SENTENCES: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Request,
    /// A request that finds fault with what the agent did.
    Correction,
    Rule,
    Refusal,
    Failure,
}

impl Kind {
    /// Whether it may be a lesson though it was said only once.
    pub fn is_lasting(self) -> bool {
        matches!(self, Self::Rule | Self::Refusal)
    }

    /// Roughly in tool calls. Most plain requests are chores, which no note would spare.
    pub(super) fn cost(self) -> usize {
        match self {
            Self::Request => 2,
            Self::Failure => 4,
            Self::Correction => 6,
            Self::Rule | Self::Refusal => 7,
        }
    }
}

/// How an English sentence says that it holds beyond the task at hand.
const RULES: &[&str] = &[
    r"(^|[,:-] |\b(and|but|please|you|we|should|must|to) )(always|never) [a-z]",
    r"\b(from now on|going forward|in (the )?future,|next time,? [a-z]|as a rule\b)",
    r"\b(don'?t|do not) ever\b|^(please )?(remember|keep in mind)\b|^(please )?stop [a-z]+ing\b",
    r"\bi('ve| have| already)* told you\b|\bhow many times (do|have|must)\b|\bi prefer\b",
    r"^(please )?(whenever|(every|each|any) ?time) you\b",
    r"\bwe (don'?t|do not|only) (use|allow|commit|push)\b|\bwe use .*\b(not|here)\b",
    r"\b(don'?t|do not|use|prefer) .*\bin this (repo|repository|project|codebase)\b",
    r"^(please )?(don'?t|do not) .*\b(again|without asking|unless i)\b",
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
    // What is quoted is somebody else's word.
    let sentence =
        sentence.split('"').step_by(2).collect::<String>().to_lowercase().replace('’', "'");
    let fits = |patterns: &Option<Regex>| {
        patterns.as_ref().is_some_and(|regex| regex.is_match(sentence.as_bytes()))
    };
    let is_report = fits(&REPORT) && !sentence.contains("from now on");
    if !sentence.ends_with('?') && fits(&RULE) && !is_report {
        Kind::Rule
    } else if fits(&CORRECTION) {
        Kind::Correction
    } else {
        Kind::Request
    }
}

/// Those that somebody typed, and no line of a log or of code.
pub fn typed(prompt: &str) -> Vec<&str> {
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
    for line in paragraphs.iter().flat_map(|paragraph| before_paste(paragraph)) {
        let mut start = 0;
        let ends = line.match_indices(['.', '?', '!', ';']).map(|(at, _)| at + 1);
        for end in ends.filter(|end| line[*end..].starts_with(' ')).chain([line.len()]) {
            sentences.push(line[start..end].trim().trim_start_matches(['-', '*', ' ']));
            start = end;
        }
    }
    let mut sentences = Vec::from_iter(sentences.into_iter().flat_map(clauses));
    sentences.retain(|sentence| SENTENCE_BYTES.contains(&sentence.len()) && is_prose(sentence));
    sentences.truncate(MOST_SENTENCES);
    sentences
}

/// Many people string their requests together with commas. A rule needs its conditions.
fn clauses(sentence: &str) -> Vec<&str> {
    if !sentence.contains(", ")
        || sentence.len() < RUN_ON_BYTES
        || kind_of(sentence) == Kind::Rule && sentence.len() < SENTENCE_BYTES.end
    {
        return vec![sentence];
    }
    let stands_alone = |clause: &&str| {
        let words = Vec::from_iter(clause.split(' '));
        words.len() > 2 && !SUBORDINATE.split(' ').any(|start| words[0].eq_ignore_ascii_case(start))
    };
    sentence.split(", ").filter(stands_alone).collect()
}

/// What follows a line of an error in its paragraph was pasted with it.
fn before_paste(paragraph: &str) -> impl Iterator<Item = &str> {
    paragraph.lines().take_while(|line| !is_of_error(line) && !line.starts_with("    "))
}

fn is_of_error(line: &str) -> bool {
    reports::is_of_failure(line) || reports::rule_in(line).is_some()
}

/// The lines of errors that the user had to bring to the agent.
pub fn pasted_errors(prompt: &str) -> Vec<&str> {
    let lines = prompt.lines().map(|line| reports::without_task(line.trim_end()));
    let errors = lines.filter(|line| line.len() < SENTENCE_BYTES.end && is_of_error(line));
    errors.map(str::trim_start).take(MOST_SENTENCES).collect()
}

/// Code in backticks was typed too, and a rule may be mostly the names of things.
fn is_prose(sentence: &str) -> bool {
    let outside = || sentence.split('`').step_by(2).flat_map(str::chars);
    let plain = outside().filter(|c| c.is_alphabetic() || *c == ' ').count();
    let is_one_name = sentence.is_ascii() && !sentence.contains(' ');
    let is_mostly_words = plain > 0 && !is_one_name && plain * 4 >= outside().count() * 3;
    !sentence.starts_with(['>', '|', '#', '$', '<', '[', '❯'])
        && (is_mostly_words || kind_of(sentence) == Kind::Rule)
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
            "From now on the whole team always adds a line to the changelog.",
            "We don’t use yarn",
            "we use pnpm here, not npm",
            "Stop adding comments to every line",
            "I told you to keep the old name",
            "Don't use default exports in this repo",
            "Don't push to main without asking me.",
            "Remember that staging shares its database",
        ] {
            assert_eq!(kind_of(rule), Kind::Rule, "{rule}");
        }
        for other in [
            "the build always fails on the second run",
            "It starts, and never finishes",
            "never mind that",
            "The log says \"you should always call close\"",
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
        assert_eq!(typed(prompt), ["Look at a.rs first.", "Why is it slow?", "keep the tests"]);
        for rule in ["Always use port 8080", "never rm -rf ./dist/*", "use `./x.py -v --out=a/b`"] {
            assert_eq!(typed(rule), [rule]);
        }
        let pasted = "The build broke\nError: the page is missing\nPlease report this to us";
        assert_eq!(typed(pasted), ["The build broke"]);
        assert_eq!(pasted_errors(pasted), ["Error: the page is missing"]);
    }
}
