//! The errors that come back, and are mended in the same way.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Sign, sessions_among};
use crate::harness::reports;
use crate::search::fulltext::errors::is_of_any_error;
use crate::sessions::{MessageId, SessionRow};

const LEAST_SESSIONS: usize = 2;
/// At least one in so many of the sessions with the error must have the same mend.
const ONE_IN: usize = 3;
/// How much more often the mend follows this error than any other.
const LEAST_LIFT: f64 = 2.0;
/// What a line says first is what it is about.
const MOST_WORDS: usize = 8;

/// Each group starts with a sign that was mended in the usual way. The surest group comes first.
pub fn groups<'a>(signs: &[&'a Sign]) -> Vec<Vec<&'a Sign>> {
    let mut by_signature: BTreeMap<String, Vec<&Sign>> = BTreeMap::new();
    for sign in signs {
        for signature in signatures(&sign.text) {
            let group = by_signature.entry(signature).or_default();
            if group.last().is_none_or(|last| last.message != sign.message) {
                group.push(sign);
            }
        }
    }
    let everywhere = Mends::of(signs);
    let mut groups = Vec::new();
    for mut group in by_signature.into_values() {
        let sessions = sessions_among(group.iter().copied());
        if sessions < LEAST_SESSIONS {
            continue;
        }
        let shared = Mends::of(&group).shared(sessions, &everywhere);
        // Whatever keeps to a linter's rule is the same mend.
        let is_mended = |sign: &&Sign| !sign.setting.after.is_empty();
        let is_rule = group[0].stands_alone() && group.iter().any(is_mended);
        // So is any other form of the command that goes through.
        let rephrased =
            sessions_among(group.iter().copied().filter(|sign| sign.setting.is_rephrased));
        if is_usual(rephrased, sessions) {
            group.sort_by_key(|sign| !sign.setting.is_rephrased);
            groups.push((rephrased, group));
        } else if shared.is_some() || is_rule {
            let (count, word) = shared.unwrap_or_default();
            group.sort_by_key(|sign| (!sign.setting.mend.contains(word), !is_mended(sign)));
            groups.push((count, group));
        }
    }
    groups.sort_by_key(|(count, group)| Reverse((*count, group[0].text.len())));
    groups.into_iter().map(|(_, group)| group).collect()
}

fn is_usual(sessions_with_mend: usize, sessions: usize) -> bool {
    sessions_with_mend >= LEAST_SESSIONS && sessions_with_mend * ONE_IN >= sessions
}

/// A linter's rule, or else how the line starts and the cause that it ends in.
fn signatures(line: &str) -> Vec<String> {
    if let Some(rule) = reports::rule_in(line) {
        return vec![rule.to_owned()];
    }
    let line = line.to_lowercase();
    let Some((start, cause)) = line.rsplit_once(": ") else {
        return Vec::from_iter(steady_words(&line));
    };
    // One word after the last colon is what the error was about this time, unless that is a program.
    if !cause.contains(' ') && !start.ends_with("command not found") {
        return Vec::from_iter(steady_words(start));
    }
    [&line, cause].into_iter().filter_map(steady_words).collect()
}

/// Without the paths and numbers that change from run to run.
fn steady_words(text: &str) -> Option<String> {
    let tokens = text.split([' ', '\t', ':']);
    let bare = tokens.map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()));
    let is_steady = |c: char| c.is_alphabetic() || matches!(c, '-' | '_' | '\'');
    let words = bare.filter(|word| !word.is_empty() && word.chars().all(is_steady));
    let words = Vec::from_iter(words.take(MOST_WORDS));
    let tells = words.len() > 1 && words.iter().any(|word| !is_of_any_error(word));
    if tells { Some(words.join(" ")) } else { None }
}

/// For each word that a mend has added, the failures that it followed.
struct Mends<'a> {
    by_word: BTreeMap<&'a str, HashMap<MessageId, SessionRow>>,
    failures: usize,
}

impl<'a> Mends<'a> {
    fn of(signs: &[&'a Sign]) -> Self {
        let mut by_word: BTreeMap<&str, HashMap<_, _>> = BTreeMap::new();
        for sign in signs {
            for word in &sign.setting.mend {
                by_word.entry(word).or_default().insert(sign.message, sign.session);
            }
        }
        let failures: HashSet<MessageId> = signs.iter().map(|sign| sign.message).collect();
        Self { by_word, failures: failures.len() }
    }

    /// The word that most sessions added and other errors seldom call for, after its sessions.
    fn shared(&self, sessions: usize, everywhere: &Self) -> Option<(usize, &'a str)> {
        let mut best = None;
        for (word, failures) in &self.by_word {
            let with_word = HashSet::<&SessionRow>::from_iter(failures.values()).len();
            let elsewhere = everywhere.by_word[word].len() - failures.len();
            let other_failures = (everywhere.failures - self.failures).max(1);
            let is_particular = failures.len() as f64 / self.failures as f64
                >= LEAST_LIFT * elsewhere as f64 / other_failures as f64;
            if is_usual(with_word, sessions) && is_particular {
                best = best.max(Some((with_word, *word)));
            }
        }
        best
    }
}
