//! Turning prose and code into search terms.

use frostem::Stemmer;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::language::{self, ENGLISH, LATIN, MARK};

const TERM_LIMIT: usize = 80;
/// Bounds the memory of an analyzer, whose cache then starts again.
const MOST_CACHED: usize = 50_000;
const COLOUR_START: &[u8] = b"\x1b[";

/// Sorted, for binary search. Negations are absent: they change what a note says.
const STOP_WORDS: [&str; 52] = [
    "a", "an", "and", "are", "as", "at", "be", "been", "but", "by", "can", "did", "do", "does",
    "for", "from", "had", "has", "have", "how", "i", "if", "in", "into", "is", "it", "its", "of",
    "on", "or", "our", "so", "such", "that", "the", "their", "then", "there", "these", "they",
    "this", "to", "was", "we", "were", "what", "when", "where", "which", "why", "will", "with",
];

/// From the widest joint of a compound name to the narrowest: `src/db.ts`, `db.ts`, `db`.
const JOINTS: [&[char]; 3] = [&['/', ':'], &['.', '-'], &['_']];

/// The bytes that a run of text is made of. Any other byte ends a name in every script.
const IS_IN_RUN: [bool; 256] = {
    let mut table = [true; 256];
    let mut byte = 0_u8;
    while byte.is_ascii() {
        table[byte as usize] =
            byte.is_ascii_alphanumeric() || matches!(byte, b'/' | b':' | b'.' | b'-' | b'_');
        byte += 1;
    }
    table
};

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Query,
    Document,
}

pub struct Analyzer {
    /// The place in [`LATIN`] of the text at hand.
    language: usize,
    /// For each language, the terms of each short run of text, a space after each.
    runs: [FxHashMap<Box<str>, Box<str>>; LATIN.len()],
}

impl Default for Analyzer {
    fn default() -> Self {
        Self::new()
    }
}

impl Analyzer {
    pub fn new() -> Self {
        Self { language: ENGLISH, runs: Default::default() }
    }

    /// The distinct terms of a query, read as English.
    pub fn query_terms(&mut self, query: &str) -> Vec<String> {
        self.terms_in_languages(query, 1)
    }

    /// The same with its stems in each other language, since a query is too short to tell.
    pub fn search_terms(&mut self, query: &str) -> Vec<String> {
        self.terms_in_languages(query, LATIN.len())
    }

    fn terms_in_languages(&mut self, query: &str, languages: usize) -> Vec<String> {
        let mut terms = Vec::new();
        for language in 0..languages {
            self.language = language;
            self.analyze(query, Purpose::Query, &mut |term| terms.push(term.to_owned()));
        }
        terms.sort();
        terms.dedup();
        terms
    }

    /// The terms of a text, to compare with [`Self::query_terms`].
    pub fn document_terms(&mut self, text: &str, emit: &mut dyn FnMut(&str)) {
        for term in self.terms_in(ENGLISH, text).split_terminator(' ') {
            emit(term);
        }
    }

    /// The terms that an index has of a document, a space after each.
    pub fn terms(&mut self, text: &str) -> String {
        self.terms_in(language::of_text(text), text)
    }

    fn terms_in(&mut self, language: usize, text: &str) -> String {
        self.language = language;
        let bytes = text.as_bytes();
        let mut start = 0;
        let mut terms = String::with_capacity(text.len() * 3 / 2);
        while start < bytes.len() {
            let length =
                bytes[start..].iter().take_while(|byte| IS_IN_RUN[usize::from(**byte)]).count();
            if length > 0 {
                self.append_run(&text[start..start + length], &mut terms);
            }
            start += length + colour_code_length(&bytes[start + length..]).unwrap_or(1);
        }
        terms
    }

    fn append_run(&mut self, run: &str, terms: &mut String) {
        if let Some(known) = self.runs[self.language].get(run) {
            terms.push_str(known);
            return;
        }
        let start = terms.len();
        self.analyze(run, Purpose::Document, &mut |term| terms.extend([term, " "]));
        if self.runs[self.language].len() >= MOST_CACHED {
            self.runs[self.language].clear();
        }
        if run.len() <= TERM_LIMIT {
            self.runs[self.language].insert(run.into(), terms[start..].into());
        }
    }

    fn analyze(&mut self, text: &str, purpose: Purpose, emit: &mut dyn FnMut(&str)) {
        if text.is_ascii() {
            return self.spaced_text(text, emit);
        }
        for run in folded(text).chunk_by(|one, next| is_unspaced(*one) == is_unspaced(*next)) {
            if !is_unspaced(run[0]) {
                self.spaced_text(&String::from_iter(run), emit);
                continue;
            }
            // Without spaces to go by, pairs of characters stand in for words.
            let lengths: &[usize] =
                if purpose == Purpose::Query && run.len() > 1 { &[2] } else { &[1, 2] };
            for gram in lengths.iter().flat_map(|length| run.windows(*length)) {
                emit(&String::from_iter(gram));
            }
        }
    }

    fn spaced_text(&mut self, text: &str, emit: &mut dyn FnMut(&str)) {
        let ends_name = |c: char| !is_letter(c) && !matches!(c, '/' | ':' | '.' | '-' | '_');
        for name in text.split(ends_name) {
            self.compound(name, 0, emit);
        }
    }

    /// Emits the name whole, and then its parts.
    fn compound(&mut self, name: &str, level: usize, emit: &mut dyn FnMut(&str)) {
        let name = name.trim_matches(|c: char| !is_letter(c));
        if name.is_empty() {
            return;
        }
        let Some(level) = (level..JOINTS.len()).find(|level| name.contains(JOINTS[*level])) else {
            return self.camel_case(name, emit);
        };
        emit(clipped(&name.to_lowercase()));
        for part in name.split(JOINTS[level]) {
            self.compound(part, level + 1, emit);
        }
    }

    fn camel_case(&mut self, word: &str, emit: &mut dyn FnMut(&str)) {
        self.word(word, emit);
        // Anything longer is encoded data, whose parts mean nothing.
        if word.len() > TERM_LIMIT || !word.chars().skip(1).any(char::is_uppercase) {
            return;
        }
        let chars: Vec<(usize, char)> = word.char_indices().collect();
        let mut start = 0;
        for (at, &(offset, c)) in chars.iter().enumerate().skip(1) {
            // An acronym ends before the next word, but not before a plural: `HTTPServer`, `URLs`.
            let opens_word = chars
                .get(at + 1)
                .is_some_and(|(next, c)| c.is_lowercase() && &word[*next..] != "s");
            let (_, previous) = chars[at - 1];
            if c.is_uppercase() && (!previous.is_uppercase() || opens_word) {
                self.word(&word[start..offset], emit);
                start = offset;
            }
        }
        if start > 0 {
            self.word(&word[start..], emit);
        }
    }

    fn word(&mut self, word: &str, emit: &mut dyn FnMut(&str)) {
        let lowered = word.to_lowercase();
        let is_english = self.language == ENGLISH;
        let is_small = !is_english && language::small_in(&lowered) & (1 << self.language) != 0;
        if is_small || STOP_WORDS.binary_search(&lowered.as_str()).is_ok() {
            return;
        }
        let latin = &LATIN[self.language];
        let of_script = language::of_script(&lowered);
        let stemmer = Stemmer::new(of_script.unwrap_or(latin.algorithm));
        let stem = stemmer.stem(clipped(&lowered)).into_owned();
        if stem.is_empty() {
            return;
        }
        if is_english || of_script.is_some() {
            emit(&stem)
        } else {
            emit(&format!("{}{MARK}{stem}", latin.code))
        }
    }
}

/// A terminal's colour code ends in a letter, which would stick to the next word.
fn colour_code_length(text: &[u8]) -> Option<usize> {
    let rest = text.strip_prefix(COLOUR_START)?;
    let end = rest.iter().position(|byte| !byte.is_ascii_digit() && *byte != b';')?;
    if !matches!(rest[end], b'm' | b'K') {
        return None;
    }
    Some(COLOUR_START.len() + end + 1)
}

fn clipped(term: &str) -> &str {
    &term[..term.floor_char_boundary(TERM_LIMIT)]
}

/// Without accents, and without the vowel marks of Arabic and Hebrew, which writers may leave out.
pub(super) fn folded(text: &str) -> Vec<char> {
    let mut last = ' ';
    let is_kept = |c: &char| {
        // `й` is a letter of its own, and Russian endings are told by it.
        let is_short_i = *c == '\u{306}' && matches!(last, 'и' | 'И');
        last = *c;
        is_short_i || !is_optional_mark(*c)
    };
    text.nfkd().filter(is_kept).nfc().flat_map(plain_letters).collect()
}

fn is_optional_mark(c: char) -> bool {
    let code = u32::from(c);
    let is_accent = matches!(code, 0x300..=0x36f);
    let is_hebrew = matches!(code, 0x591..=0x5bd | 0x5bf | 0x5c1 | 0x5c2 | 0x5c7);
    let is_arabic = matches!(code, 0x640 | 0x64b..=0x65f | 0x670);
    is_accent || is_hebrew || is_arabic
}

pub(super) fn is_letter(c: char) -> bool {
    c.is_alphanumeric() || !c.is_ascii() && unicode_normalization::char::is_combining_mark(c)
}

/// Scripts written without spaces between words, Korean with its attached particles, and emoji.
pub(super) fn is_unspaced(c: char) -> bool {
    matches!(
        u32::from(c),
        0x0e00..=0x0eff | 0x1000..=0x109f | 0x1780..=0x17ff | 0x3040..=0x30fa | 0x30fc..=0x30ff
            | 0x3400..=0x9fff | 0xac00..=0xd7af | 0xf900..=0xfaff | 0x1f300..=0x1faff
            | 0x20000..=0x3ffff
    )
}

/// Letters that Unicode does not take apart into a base and an accent.
fn plain_letters(c: char) -> impl Iterator<Item = char> {
    let plain = match c {
        'ß' => "ss",
        'æ' | 'Æ' => "ae",
        'œ' | 'Œ' => "oe",
        'ø' | 'Ø' => "o",
        'ł' | 'Ł' => "l",
        'đ' | 'Đ' => "d",
        'ı' => "i",
        _ => "",
    };
    let unchanged = if plain.is_empty() { Some(c) } else { None };
    plain.chars().chain(unchanged)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(text: &str) -> String {
        let mut terms = Vec::new();
        Analyzer::new().document_terms(text, &mut |term| terms.push(term.to_owned()));
        terms.join(" ")
    }

    #[test]
    fn code_is_indexed_whole_and_in_parts() {
        assert_eq!(terms("env:DATABASE_URL"), "env:database_url env database_url databas url");
        assert_eq!(
            terms("getUserById(HTTPServer, URLs)"),
            "getuserbyid get user id httpserver http server url"
        );
        assert_eq!(terms("\x1b[1;31mfail\x1b[0m \x1b[é"), "fail e");
        assert_eq!(terms("See src/foo.bar.ts."), "see src/foo.bar.ts src foo.bar.ts foo bar ts");
    }

    #[test]
    fn prose_is_stemmed_and_folded() {
        assert!(STOP_WORDS.is_sorted());
        assert_eq!(terms("The tests are hanging"), "test hang");
        assert_eq!(terms("Café Straße"), terms("cafe strasse"));
        assert_eq!(terms("数据库db"), "数 据 库 数据 据库 db");
    }
}
