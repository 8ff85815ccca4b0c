//! The rules for text that belong to the stored format. Ids, hashes and ref names depend on them,
//! so they never change.
//!
//! Some look like helpers in `text` or in `std`. Those may change, and the Unicode tables of `std`
//! do with the compiler. `fixtures/ids-1.txt` has the test vectors.

mod alphanumeric;

use encoding_rs::UTF_8;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::support::text::{with_line_feeds, without_file_marks};

/// The text of a file of code, which snippets quote and digests hash. Bad bytes become U+FFFD.
pub fn file_text(bytes: &[u8]) -> String {
    let utf32 = |unit: fn([u8; 4]) -> u32| -> String {
        let units = bytes.as_chunks().0.iter();
        units.map(|quad| char::from_u32(unit(*quad)).unwrap_or('\u{fffd}')).collect()
    };
    let (decoded, encoding, has_bad_bytes) = UTF_8.decode(bytes);
    // Stored digests fix three cases that the library reads otherwise.
    match bytes {
        [0xff, 0xfe, 0, 0, ..] => without_file_marks(&utf32(u32::from_le_bytes)),
        [0, 0, 0xfe, 0xff, ..] => without_file_marks(&utf32(u32::from_be_bytes)),
        // Invalid UTF-8 keeps the marks at its ends.
        _ if has_bad_bytes && encoding == UTF_8 => {
            with_line_feeds(&String::from_utf8_lossy(bytes)).into_owned()
        }
        _ => without_file_marks(&decoded),
    }
}

pub fn is_space(c: char) -> bool {
    matches!(c, '\t'..='\r' | ' ' | '\u{85}' | '\u{a0}' | '\u{1680}' | '\u{2000}'..='\u{200a}')
        || matches!(c, '\u{2028}' | '\u{2029}' | '\u{202f}' | '\u{205f}' | '\u{3000}')
}

/// Control characters, line separators and the marks that reorder text on screen.
pub fn needs_escape(c: char) -> bool {
    matches!(c, '\0'..='\u{1f}' | '\u{7f}'..='\u{9f}' | '\u{2028}'..='\u{202e}')
        || matches!(c, '\u{2066}'..='\u{2069}' | '\u{feff}')
}

pub fn is_alphanumeric(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_alphanumeric();
    }
    alphanumeric::BOUNDS.partition_point(|bound| *bound <= u32::from(c)) % 2 == 1
}

pub fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// Unicode keeps its case pairs stable, so only the capitals that it added after 17.0 must be left
/// alone.
pub fn lowercase(text: &str) -> String {
    let is_later_capital = |c: char| !is_alphanumeric(c) && !c.to_lowercase().eq([c]);
    let mut lowered = String::with_capacity(text.len());
    for piece in text.split_inclusive(is_later_capital) {
        let known = piece.trim_end_matches(is_later_capital);
        lowered.push_str(&known.to_lowercase());
        lowered.push_str(&piece[known.len()..]);
    }
    lowered
}

/// Unicode NFC, LF line ends, outer white space trimmed.
pub fn canonical(text: &str) -> String {
    let text = with_line_feeds(text);
    let text = trim(&text);
    if text.is_ascii() || is_nfc(text) { text.to_owned() } else { text.nfc().collect() }
}

/// The text with each run of white space as one space, and with what needs an escape as `\u{1b}`.
pub fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split(is_space).filter(|word| !word.is_empty()) {
        if !line.is_empty() {
            line.push(' ');
        }
        for c in word.chars() {
            if needs_escape(c) { line.extend(c.escape_unicode()) } else { line.push(c) }
        }
    }
    line
}

/// The text on one line of at most `limit` characters, with `…` where it was cut.
pub fn label(text: &str, limit: usize) -> String {
    let line = one_line(text);
    if line.chars().count() <= limit {
        return line;
    }
    let kept: String = line.chars().take(limit.saturating_sub(1)).collect();
    format!("{}…", trim(&kept))
}
