//! Which part of a purged claim is the secret, when nobody has said so.
//!
//! A wrong guess bans an ordinary word, so a doubtful one is made only for want of a better.

use std::collections::BTreeSet;

use super::scan::Scan;
use crate::model::Claim;

/// What follows one of these is a secret.
const LABELS: [&str; 11] = [
    "password",
    "passwd",
    "pw",
    "passphrase",
    "phrase",
    "passcode",
    "pin",
    "secret",
    "token",
    "key",
    "otp",
];
/// These may stand between a label and its value.
const LINKS: [&str; 5] = ["is", "was", "now", "to", "of"];
/// These belong to the sentence around a passphrase.
const JOINTS: [&str; 20] = [
    "a", "and", "as", "at", "but", "by", "for", "from", "if", "in", "is", "not", "on", "or", "so",
    "the", "then", "to", "when", "with",
];
const QUOTES: [char; 3] = ['"', '\'', '`'];

const SHORTEST_PIN: usize = 4;
/// A shorter value, such as a port, stands in too many places to mean anything.
const SHORTEST_VALUE: usize = 6;
const SHORTEST_RANDOM_WORD: usize = 8;
const SHORTEST_STRONG_WORD: usize = 16;
/// The fewest words that make a passphrase or a sentence.
const FEWEST_WORDS: usize = 3;

/// `remarks` are the texts of the claim's events. `is_public` knows words such as commit ids.
pub fn guess(
    claim: &Claim,
    remarks: &[&str],
    is_public: &dyn Fn(&str) -> bool,
) -> BTreeSet<String> {
    let mut likely = BTreeSet::new();
    let mut possible = BTreeSet::new();
    for text in [claim.subject.as_str(), &claim.object].iter().chain(remarks) {
        likely.extend(Scan::of(text).current().filter_map(|(_, place)| text.get(place)));
        likely.extend(labelled_values(text));
        for word in words(text) {
            if is_random(word) && has_both_cases(word) || is_passphrase(word) {
                likely.insert(word);
            } else if is_random(word) && !is_public(word) {
                possible.insert(word);
            }
        }
    }
    let object = without_full_stop(&claim.object);
    let is_labelled = ends_with_label(&claim.predicate) || ends_with_label(&claim.subject);
    if is_labelled && is_pin(object) {
        likely.insert(object);
    }
    // With no other text beside it, a bare value is all that the secret can be.
    let may_be_whole = is_labelled || remarks.is_empty() || is_sentence(object);
    if possible.is_empty() && may_be_whole && object.len() >= SHORTEST_VALUE {
        possible.insert(object);
    }
    let best = if likely.is_empty() { possible } else { likely };
    best.into_iter().map(str::to_owned).collect()
}

/// Whether so many values look like it that a hash of it helps nobody to find it.
pub fn is_unguessable(secret: &str) -> bool {
    const FEWEST_DISTINCT: usize = 12;
    const SHORTEST_IN_ONE_CASE: usize = 24;
    // The random word of a sentence may be public, and its secret a weak one.
    if secret.contains(char::is_whitespace) {
        return false;
    }
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
    secret.split(|c: char| !c.is_ascii_alphanumeric()).any(|run| {
        let shortest =
            if has_both_cases(run) { SHORTEST_STRONG_WORD } else { SHORTEST_IN_ONE_CASE };
        let stretches = run.as_bytes().chunk_by(|one, next| class(one) == class(next)).count();
        // Words and years make long stretches of one class. Chance makes them about two long.
        run.len() >= shortest
            && stretches * 5 >= run.len() * 2
            && is_random(run)
            && BTreeSet::from_iter(run.bytes()).len() >= FEWEST_DISTINCT
    })
}

pub fn without_full_stop(text: &str) -> &str {
    text.trim_end_matches(['.', '!', '?', ',', ';', ':', '…', '。', ' '])
}

pub fn is_sentence(text: &str) -> bool {
    text.split_whitespace().count() >= FEWEST_WORDS
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || "\"'`,;:=@()[]{}<>".contains(c))
        .map(|word| word.trim_matches(['.', '*', '?']))
        .filter(|word| word.len() >= SHORTEST_RANDOM_WORD)
}

fn ends_with_label(text: &str) -> bool {
    let last = text.rsplit(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
    last.is_some_and(|word| LABELS.iter().any(|label| word.eq_ignore_ascii_case(label)))
}

/// The values in "the PIN is 4921" and "passphrase: 'red fox runs'".
fn labelled_values(text: &str) -> Vec<&str> {
    let mut values = Vec::new();
    let mut label = None;
    let mut rest = text;
    for piece in text.split_inclusive([' ', '\n', '=']) {
        let word = piece.trim_end_matches([' ', '\n', '=', ':']);
        let from_word = rest;
        rest = &rest[piece.len()..];
        if word.is_empty() || LINKS.contains(&word) {
            continue;
        }
        if let Some(label) = label {
            values.extend(value_after(label, word, from_word));
        }
        let ends_clause = word.ends_with(['.', ',', ';']);
        label = if ends_with_label(word) && !ends_clause { Some(word) } else { None };
    }
    values
}

/// `rest` is the text from `word` on.
fn value_after<'t>(label: &str, word: &'t str, rest: &'t str) -> Option<&'t str> {
    let label = label.to_lowercase();
    // A key or a token is as often that of a cache or a parser, so its value must show by its shape.
    if label.contains("key") || label.contains("token") {
        return None;
    }
    let value = word.trim_end_matches(['.', ',', ';', ')']).trim_matches(QUOTES);
    if is_pin(value) {
        return Some(value);
    }
    // Versions are pinned too, and a secret has a name.
    if label.ends_with("pin") || label.ends_with("secret") {
        return None;
    }
    if let Some(quote) = rest.chars().next().filter(|first| QUOTES.contains(first)) {
        let (quoted, _) = rest[1..].split_once(quote)?;
        let is_name = quoted.contains(['/', '$']) || !quoted.contains(char::is_lowercase);
        return if quoted.len() >= SHORTEST_VALUE && !is_name { Some(quoted) } else { None };
    }
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let is_joined = value.split('-').count() > FEWEST_WORDS;
    if value.len() >= SHORTEST_VALUE && !value.contains(['/', '.']) && (has_digit || is_joined) {
        return Some(value);
    }
    let phrase = leading_phrase(rest);
    // "The password is rotated every month" has three words too.
    let fewest = if label.contains("phrase") { FEWEST_WORDS } else { FEWEST_WORDS + 1 };
    if phrase.split(' ').count() >= fewest { Some(phrase) } else { None }
}

/// The words up to the end of the clause, or to one that goes on with the sentence.
fn leading_phrase(text: &str) -> &str {
    let clause = text.split(|c: char| !c.is_alphanumeric() && c != ' ').next().unwrap_or_default();
    let phrase = clause.split_inclusive(' ').take_while(|word| !JOINTS.contains(&word.trim_end()));
    clause[..phrase.map(str::len).sum()].trim_end()
}

fn is_pin(text: &str) -> bool {
    text.len() >= SHORTEST_PIN && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn has_both_cases(word: &str) -> bool {
    word.contains(char::is_uppercase) && word.contains(char::is_lowercase)
}

/// Letters and digits take turns, as they do in no part of a name like `x86_64-unknown-linux-gnu`.
fn is_random(word: &str) -> bool {
    const FEWEST_TURNS: usize = 4;
    let takes_turns = |run: &str| {
        let turns =
            run.as_bytes().chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit());
        run.len() >= SHORTEST_RANDOM_WORD && turns.count() >= FEWEST_TURNS
    };
    !word.contains('.') && word.split(|c: char| !c.is_ascii_alphanumeric()).any(takes_turns)
}

/// Joined words with capitals here and there, as neither a package nor a header has them.
fn is_passphrase(word: &str) -> bool {
    let parts: Vec<&str> = word.split(['-', '_']).collect();
    let is_word =
        |part: &&str| part.len() >= 3 && part.bytes().skip(1).all(|byte| byte.is_ascii_lowercase());
    let is_capitalized = |part: &&str| part.starts_with(char::is_uppercase);
    parts.len() > FEWEST_WORDS
        && parts.iter().all(is_word)
        && parts[1..].iter().any(is_capitalized)
        && !parts.iter().all(is_capitalized)
}
