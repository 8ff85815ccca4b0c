//! Showing text that came from anywhere without letting it act on a terminal or a commit message.

use std::borrow::Cow;
use std::fmt::Write;

/// Control characters, line separators and the marks that reorder text on screen.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}' | '\u{2029}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// The text with unprintable characters spelled out. Line feeds and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let needs_spelling = |c: char| is_unprintable(c) && c != '\n' && c != '\t';
    if !text.contains(needs_spelling) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if needs_spelling(c) {
            let _ = write!(shown, "{}", c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// The text on one line, with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

/// The text on one line of at most `limit` characters, with `…` where it was cut.
pub fn excerpt(text: &str, limit: usize) -> String {
    let line = one_line(text);
    if line.chars().count() <= limit {
        return line;
    }
    let kept: String = line.chars().take(limit.saturating_sub(1)).collect();
    format!("{}…", kept.trim_end())
}

/// The text as one shell word, for commands that a user will paste.
pub fn shell_word(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_-./:@+".contains(c)) {
        return text.to_owned();
    }
    if !text.contains(is_unprintable) {
        return format!("'{}'", text.replace('\'', r"'\''"));
    }
    let mut word = String::from("$'");
    for c in text.chars() {
        if is_unprintable(c) || c == '\'' || c == '\\' {
            for byte in c.encode_utf8(&mut [0; 4]).bytes() {
                let _ = write!(word, "\\x{byte:02x}");
            }
        } else {
            word.push(c);
        }
    }
    word + "'"
}

/// "1 claim", "2 claims".
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix("ry")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{number} {stem}ries"),
        _ => format!("{number} {noun}s"),
    }
}

/// Decodes a file as editors save it: UTF-8, UTF-16 or UTF-32, with or without a byte order mark.
/// The error is the line of the first undecodable byte.
pub fn decode(bytes: &[u8]) -> Result<String, usize> {
    let text = match bytes {
        [0xff, 0xfe, 0, 0, ..] => decode_utf32(bytes, u32::from_le_bytes)?,
        [0, 0, 0xfe, 0xff, ..] => decode_utf32(bytes, u32::from_be_bytes)?,
        [0xff, 0xfe, ..] | [1..=0x7f, 0, _, 0, ..] => decode_utf16(bytes, u16::from_le_bytes)?,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, 0, _, ..] => decode_utf16(bytes, u16::from_be_bytes)?,
        _ => std::str::from_utf8(bytes)
            .map_err(|error| memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count() + 1)?
            .to_owned(),
    };
    Ok(with_line_feeds(text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}')).into_owned())
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, usize> {
    let (pairs, rest) = bytes.as_chunks::<2>();
    collect_chars(char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok), rest)
}

fn decode_utf32(bytes: &[u8], unit: fn([u8; 4]) -> u32) -> Result<String, usize> {
    let (quads, rest) = bytes.as_chunks::<4>();
    collect_chars(quads.iter().map(|quad| char::from_u32(unit(*quad))), rest)
}

fn collect_chars(chars: impl Iterator<Item = Option<char>>, leftover: &[u8]) -> Result<String, usize> {
    let mut text = String::new();
    for c in chars.chain(leftover.first().map(|_| None)) {
        match c {
            Some(c) => text.push(c),
            None => return Err(text.matches('\n').count() + 1),
        }
    }
    Ok(text)
}

/// The text with CRLF and lone CR turned into LF, and likewise a CRLF that was converted twice.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if !text.contains('\r') {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
}
