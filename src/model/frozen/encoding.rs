//! The text of a file, which snippets quote and digests hash.

use std::borrow::Cow;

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

fn collect_chars(
    chars: impl Iterator<Item = Option<char>>,
    leftover: &[u8],
) -> Result<String, usize> {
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
