//! Finding the value that follows a name, past the markup and the small words between them.

use super::place_in;
use super::values::{has_long_word, is_random};

/// How firmly the text ties a value to a name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tie {
    /// It only stands nearby, as a hash or a commit id might.
    Beside,
    /// Assigned without quotes, so that it may be an identifier.
    Assigned,
    /// Stated in prose, or as a string.
    Stated,
}

/// These say that a value follows.
pub const VERBS: [&str; 8] = ["is", "was", "are", "be", "equals", "value", "becomes", "remains"];
/// These may stand between a name and its value.
pub const FILLERS: [&str; 22] = [
    "we",
    "now",
    "currently",
    "still",
    "just",
    "set",
    "to",
    "as",
    "has",
    "been",
    "changed",
    "rotated",
    "reset",
    "it",
    "use",
    "will",
    "should",
    "the",
    "str",
    "string",
    "always",
    "current",
];
/// A value is at most this many lines below its name.
const MOST_LINES: usize = 3;
/// The most words of an aside such as "for the staging database", after its first.
const ASIDE_WORDS: usize = 5;
/// A word this long after a code fence is no longer taken for the name of a language.
const LANGUAGE_LIMIT: usize = 12;

pub fn is_among(words: &[&str], word: &str) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

pub fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

pub fn is_markup(c: char) -> bool {
    matches!(c, '`' | '"' | '\'' | '*' | '_' | '\\' | '“' | '”' | '‘' | '’')
}

fn is_gap(c: char) -> bool {
    c.is_whitespace() || is_markup(c) || ":=>|,])→—–".contains(c)
}

fn opens_quote(gap: &str) -> bool {
    gap.ends_with(['"', '\'', '`', '“', '‘']) || gap.ends_with("**")
}

/// The text up to the first character that ends it.
fn until(text: &str, ends: impl Fn(char) -> bool) -> &str {
    &text[..text.find(ends).unwrap_or(text.len())]
}

/// The first thing after a name that is no markup and no small word.
/// With `may_be_user`, a user's name may stand before it.
pub fn value_after(text: &str, may_be_user: bool) -> Option<(&str, Tie)> {
    let mut way = WayToValue { tie: Tie::Beside, aside: 0, lines: 0, may_be_user };
    let mut rest = text;
    loop {
        let gap = &rest[..rest.find(|c| !is_gap(c))?];
        rest = &rest[gap.len()..];
        if !way.cross(gap) {
            return None;
        }
        match way.look_at(gap, rest) {
            Ahead::Filler(filler) => rest = &rest[filler.len()..],
            Ahead::DeadEnd => return None,
            Ahead::Value => {
                let value = value_at(rest);
                let before = &text[..place_in(text, value).start];
                let is_string = opens_quote(gap) || before == "=";
                let tie = way.final_tie(is_string, &rest[value.len()..])?;
                return Some((value, tie));
            }
        }
    }
}

/// What the text has said so far, on the way from a name to its value.
struct WayToValue {
    tie: Tie,
    /// How many more words may belong to an aside.
    aside: usize,
    /// How many line ends were passed.
    lines: usize,
    may_be_user: bool,
}

enum Ahead<'a> {
    Filler(&'a str),
    Value,
    DeadEnd,
}

impl WayToValue {
    /// Passes the spaces and marks between two words. False if they end the way.
    fn cross(&mut self, gap: &str) -> bool {
        self.lines += gap.matches('\n').count();
        // A comma between two strings parts the arguments of a call, such as a name and its value.
        let parts_strings = opens_quote(gap) && gap.starts_with(['"', '\'']);
        let is_list = gap.contains(',') && !parts_strings && self.aside == 0;
        if gap.is_empty() || gap.contains("::") || is_list || self.lines > MOST_LINES {
            return false;
        }
        let is_assignment = gap.contains([':', '=', '|', '>', '→', '—', '–']);
        if is_assignment {
            self.aside = 0;
            if self.tie == Tie::Beside {
                self.tie = Tie::Assigned;
            }
        }
        true
    }

    fn look_at<'a>(&mut self, gap: &str, rest: &'a str) -> Ahead<'a> {
        let token = until(rest, char::is_whitespace);
        if let Some(syntax) = syntax_at(gap, token, &rest[token.len()..]) {
            return Ahead::Filler(syntax);
        }
        if token.starts_with('(') && self.tie == Tie::Beside {
            return match rest.find(')') {
                Some(end) => Ahead::Filler(&rest[..end]),
                None => Ahead::DeadEnd,
            };
        }
        let word = until(rest, |c| !c.is_ascii_alphabetic());
        let is_word =
            rest[word.len()..].starts_with(|c: char| c.is_whitespace() || ":=*".contains(c));
        let is_one_of = |words: &[&str]| is_word && is_among(words, word);
        if is_one_of(&VERBS) {
            self.tie = Tie::Stated;
            self.aside = 0;
            return Ahead::Filler(word);
        }
        if self.tie == Tie::Beside && self.lines == 0 && is_one_of(&["for", "of", "on"]) {
            self.aside = ASIDE_WORDS;
            return Ahead::Filler(word);
        }
        if self.aside > 0 && self.lines == 0 && !token.ends_with('.') {
            self.aside -= 1;
            return Ahead::Filler(token.trim_end_matches(is_gap));
        }
        if is_one_of(&FILLERS) {
            return Ahead::Filler(word);
        }
        if self.may_be_user
            && self.tie != Tie::Beside
            && let Some(user) = user_at(rest)
        {
            self.may_be_user = false;
            return Ahead::Filler(user);
        }
        Ahead::Value
    }

    /// `None` if the value does not belong to the name after all.
    fn final_tie(&self, is_string: bool, after_value: &str) -> Option<Tie> {
        if self.lines == 0 {
            return Some(if self.tie == Tie::Assigned && is_string {
                Tie::Stated
            } else {
                self.tie
            });
        }
        // On a later line, only a value that stands alone belongs to the name.
        let line = after_value.lines().next().unwrap_or_default();
        if line.contains(char::is_alphanumeric) || line.contains([':', '=']) {
            return None;
        }
        Some(if self.tie == Tie::Stated { Tie::Stated } else { Tie::Beside })
    }
}

/// The start of the token, if that is syntax of code or of a command, which stands before a value.
fn syntax_at<'a>(gap: &str, token: &'a str, after: &str) -> Option<&'a str> {
    let is_language =
        gap.ends_with("```") && after.starts_with('\n') && token.len() < LANGUAGE_LIMIT;
    if is_language || matches!(token, "--body" | "--value" | "-" | "--" | "/" | "&str" | "&'static")
    {
        return Some(token);
    }
    let has_string_prefix =
        matches!(token.as_bytes(), [b'b' | b'r' | b'u' | b'@', b'"' | b'\'', ..]);
    if has_string_prefix || token.starts_with("->") {
        return Some(&token[..1]);
    }
    None
}

/// The user's name in `admin:…` or `admin / …`.
fn user_at(text: &str) -> Option<&str> {
    let end = text.find(|c: char| !is_in_name(c) && c != '@' && c != '.')?;
    let (user, after) = text.split_at(end);
    let after = after.trim_start_matches(is_markup);
    let has_colon = after.starts_with(':') && !after.starts_with("://");
    let has_password = has_colon || after.starts_with(" / ");
    if user.is_empty() || user == "arn" || !has_password {
        return None;
    }
    Some(user)
}

/// The value that the text starts with. It is empty if that is a call or an index.
pub fn value_at(text: &str) -> &str {
    let word = until(text, |c| !c.is_ascii_graphic() || "\"'`\\".contains(c));
    let before_tag = word.find("</").map_or(word, |end| &word[..end]);
    let value = before_next_parameter(before_tag);
    if is_call_or_index(value) {
        // Callers work out its place, so even an empty value is a part of the text.
        return &value[..0];
    }
    let value =
        value.trim_end_matches(['.', ',', ';', ':', ')', ']', '}', '*', '_', '|', '>', '?']);
    value.strip_prefix("base64:").unwrap_or(value)
}

/// The next parameter of a URL or a connection string is no part of a value.
fn before_next_parameter(value: &str) -> &str {
    for (at, _) in value.match_indices(['&', ';', ',']) {
        if at >= 4
            && let Some((name, _)) = value[at + 1..].split_once('=')
            && !name.is_empty()
            && name.chars().all(is_in_name)
        {
            return &value[..at];
        }
    }
    value
}

fn is_call_or_index(value: &str) -> bool {
    let expression = value.trim_start_matches(['&', '*', '!']);
    let Some((callee, _)) = expression.split_once(['(', '[', '<', '{']) else { return false };
    let is_name = callee.trim_end_matches('!').chars().all(|c| is_in_name(c) || ".:?$".contains(c));
    let ends_in_bracket =
        value.trim_end_matches([';', ',']).ends_with([')', '(', ']', '[', '>', '{', '}']);
    // A random password can hold a bracket too.
    is_name && (has_long_word(callee) || !is_random(callee, 4) || ends_in_bracket)
}
