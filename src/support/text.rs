//! Decoding text, and showing it without letting it act on a terminal or a commit message.
//!
//! Ids depend on [`with_line_feeds`] and [`without_file_marks`], so those two never change.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;
use serde_json::Value;

use super::invisible::{has_hidden, is_hidden, is_invisible};
use super::tags;
use crate::error::{Error, Result};

pub const HOLDS_NUL: &str = "holds NUL characters, as UTF-32 does, and UTF-16 without a BOM";

/// Input in UTF-8, or in UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8]) -> Result<String> {
    decode_from_line(1, bytes)
}

pub fn decode_from_line(first: usize, bytes: &[u8]) -> Result<String> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    let (before, cause) = match text.split_once('\0') {
        Some((before, _)) => (before.as_bytes(), HOLDS_NUL),
        None if !is_malformed => return Ok(without_file_marks(&text)),
        None if encoding == UTF_8 => {
            (&bytes[..Encoding::utf8_valid_up_to(bytes)], "is not valid UTF-8")
        }
        None => {
            (text.split('\u{fffd}').next().unwrap_or_default().as_bytes(), "is not valid UTF-16")
        }
    };
    let line = first + memchr::memchr_iter(b'\n', before).count();
    Err(Error::input(format!("line {line}: the text {cause}"))
        .with_hint("save it as plain text in UTF-8"))
}

/// The stream as UTF-8 without a byte order mark. Invalid UTF-8 is left for its reader to report.
pub fn utf8_stream(input: impl Read) -> impl BufRead {
    BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input))
}

/// JavaScript cuts strings between the halves of a character, and writes the half that is left.
pub fn without_lone_surrogates(mut json: &str) -> String {
    const ESCAPE: usize = r"\u0000".len();
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(json.len());
    while let Some(at) = json.find('\\') {
        mended.push_str(&json[..at]);
        json = &json[at..];
        let (length, replacement) = match (unit(json), json.get(ESCAPE..).and_then(unit)) {
            // Both halves of a character.
            (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (2 * ESCAPE, None),
            (Some(0xd800..=0xdfff), _) => (ESCAPE, Some("\u{fffd}")),
            // The backslash and what it escapes, which may be another.
            _ => (json.ceil_char_boundary(2), None),
        };
        mended.push_str(replacement.unwrap_or(&json[..length]));
        json = &json[length..];
    }
    mended + json
}

/// The text with line feeds, and without byte order marks or DOS's mark for the end of a file.
pub fn without_file_marks(text: &str) -> String {
    with_line_feeds(text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}')).into_owned()
}

/// The text with CRLF and lone CR turned into LF, and likewise a CRLF that was converted twice.
pub fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if !text.contains('\r') {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
}

/// Turns byte offsets into line numbers.
pub struct LineIndex(Vec<usize>);

impl LineIndex {
    pub fn of(text: &str) -> Self {
        Self(memchr::memchr_iter(b'\n', text.as_bytes()).collect())
    }

    pub fn line(&self, offset: usize) -> usize {
        self.0.partition_point(|end| *end < offset) + 1
    }

    pub fn lines(&self, bytes: std::ops::Range<usize>) -> (u32, u32) {
        let last = bytes.end.saturating_sub(1).max(bytes.start);
        (self.line(bytes.start) as u32, self.line(last) as u32)
    }
}

/// Control characters, line separators and the marks that reorder text on screen.
fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}' | '\u{2029}' | '\u{202a}'..='\u{202e}')
        || matches!(c, '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// The text with unprintable and hidden characters spelled out. Line feeds and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    if text.is_ascii() && !text.bytes().any(|byte| byte.is_ascii_control()) {
        return Cow::Borrowed(text);
    }
    spelled(text, |at, c| is_unprintable(c) && c != '\n' && c != '\t' || is_hidden(text, at, c))
}

/// The text with hidden characters spelled out. Control characters stay, and so does colour.
pub fn visible(text: &str) -> Cow<'_, str> {
    if text.is_ascii() {
        return Cow::Borrowed(text);
    }
    spelled(text, |at, c| is_hidden(text, at, c))
}

fn spelled(text: &str, needs_spelling: impl Fn(usize, char) -> bool) -> Cow<'_, str> {
    if !text.char_indices().any(|(at, c)| needs_spelling(at, c)) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for (at, c) in text.char_indices() {
        if needs_spelling(at, c) {
            shown.extend(c.escape_unicode());
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// The text as a model may get it: with nothing that a person could not see, and no end to a
/// harness's tags.
pub fn for_agent(text: &str) -> Cow<'_, str> {
    match visible(text) {
        Cow::Borrowed(text) => tags::disarmed(text),
        Cow::Owned(text) => Cow::Owned(tags::disarmed(&text).into_owned()),
    }
}

/// Applies [`for_agent`] to each text and each field's name.
pub fn json_for_agent(json: &mut Value) {
    match json {
        Value::String(text) => {
            if let Cow::Owned(safe) = for_agent(text) {
                *text = safe;
            }
        }
        Value::Array(entries) => {
            for entry in entries {
                json_for_agent(entry);
            }
        }
        Value::Object(fields) => {
            for field in fields.values_mut() {
                json_for_agent(field);
            }
            if fields.keys().any(|name| for_agent(name) != *name) {
                let renamed =
                    |(name, field): (String, Value)| (for_agent(&name).into_owned(), field);
                *fields = std::mem::take(fields).into_iter().map(renamed).collect();
            }
        }
        _ => {}
    }
}

/// The same JSON, with an escape for what could act on a terminal, hide from a reader or end a
/// harness's tags. JSON itself asks that only of C0 controls.
pub fn escaped_json(json: &str) -> Cow<'_, str> {
    let json = tags::with_brackets_as("\\u003c", json);
    if json.is_ascii() && !json.contains('\u{7f}') {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for (at, c) in json.char_indices() {
        if is_unprintable(c) || is_hidden(&json, at, c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                escaped += &format!("\\u{unit:04x}");
            }
        } else {
            escaped.push(c);
        }
    }
    Cow::Owned(escaped)
}

/// The text on one line, with each run of white space as one space.
pub fn one_line(text: &str) -> String {
    printable(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into_owned()
}

/// The text on one line of at most `limit` characters, with `…` where it was cut.
pub fn excerpt(text: &str, limit: usize) -> String {
    // Each word takes a character and a space, so no later one can show.
    let words = Vec::from_iter(text.split_whitespace().take(limit / 2 + 2));
    let line = printable(&words.join(" ")).into_owned();
    if line.chars().count() <= limit {
        return line;
    }
    let kept: String = line.chars().take(limit.saturating_sub(1)).collect();
    // The cut may leave a joiner with nothing to join.
    format!("{}…", kept.trim_end_matches(|c: char| c.is_whitespace() || is_invisible(c)))
}

/// The text as one shell word, for commands that a user will paste.
pub fn shell_word(text: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./:@+".contains(c);
    if !text.is_empty() && text.chars().all(is_plain) {
        return text.to_owned();
    }
    if !text.contains(is_unprintable) && !has_hidden(text) {
        return format!("'{}'", text.replace('\'', r"'\''"));
    }
    let mut word = String::from("$'");
    for c in text.chars() {
        if is_unprintable(c) || is_invisible(c) || c == '\'' || c == '\\' {
            for byte in c.encode_utf8(&mut [0; 4]).bytes() {
                word += &format!("\\x{byte:02x}");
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

/// The start of a session id that a harness has made up. A name that someone chose stays whole,
/// since its start may not tell it from the next.
pub fn short_session(id: &str) -> &str {
    // An id that begins with its time has the millisecond within so many characters.
    const SHOWN: usize = 13;
    let Some(start) = id.get(..SHOWN) else { return id };
    let digits = start.strip_prefix("ses_").unwrap_or(start);
    let is_made_up = digits.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-');
    if is_made_up && id.len() > 2 * SHOWN { start } else { id }
}

/// The last name of a path with forward slashes.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Whether the word is in a list that has spaces between its words.
pub fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// The first digits of a hash. Some of these are stored, so the hash never changes.
pub fn short_hash(bytes: impl AsRef<[u8]>, digits: usize) -> String {
    blake3::hash(bytes.as_ref()).to_hex()[..digits].to_owned()
}
