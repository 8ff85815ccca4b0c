//! The lines of a file of any size, in bounded memory, and the JSON values on a line.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use super::json::Json;
use super::message::TEXT_LIMIT;
use crate::support::text::without_lone_surrogates;

const BUFFER: usize = 256 << 10;
const LINE_LIMIT: usize = 16 << 20;
const DOCUMENT_LIMIT: usize = 64 << 20;
/// What is kept of each string once a record has passed the limit of a message. Most such strings
/// are images.
const SHORTENED_STRING: usize = 256 << 10;
/// How many places in a broken line are tried as the start of a whole record.
const MOST_RESTARTS: usize = 32;
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];

pub struct Records {
    reader: Box<dyn BufRead>,
    offset: u64,
    checksum: crc32fast::Hasher,
    line: Vec<u8>,
}

pub struct Line<'a> {
    pub bytes: &'a [u8],
    /// A line feed follows.
    pub is_ended: bool,
    pub is_shortened: bool,
    pub is_too_long: bool,
}

impl Records {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = BufReader::with_capacity(BUFFER, File::open(path)?);
        let is_compressed = file.fill_buf()?.starts_with(&ZSTD_MAGIC);
        let reader: Box<dyn BufRead> = if is_compressed {
            Box::new(BufReader::with_capacity(BUFFER, zstd::Decoder::with_buffer(file)?))
        } else {
            Box::new(file)
        };
        Ok(Self { reader, offset: 0, checksum: crc32fast::Hasher::new(), line: Vec::new() })
    }

    /// How many bytes have been read, and their checksum.
    pub fn position(&self) -> (u64, u32) {
        (self.offset, self.checksum.clone().finalize())
    }

    /// Reads past this many bytes, and gives their checksum if there were as many.
    pub fn pass(&mut self, length: u64) -> io::Result<Option<u32>> {
        let mut start = self.reader.by_ref().take(length);
        loop {
            let bytes = start.fill_buf()?;
            if bytes.is_empty() {
                break;
            }
            self.checksum.update(bytes);
            let read = bytes.len();
            self.offset += read as u64;
            start.consume(read);
        }
        if self.offset != length {
            return Ok(None);
        }
        let (_, checksum) = self.position();
        Ok(Some(checksum))
    }

    pub fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        self.read(Some(b'\n'), LINE_LIMIT)
    }

    /// A line that may hold a whole document.
    pub fn next_document(&mut self) -> io::Result<Option<Line<'_>>> {
        self.read(Some(b'\n'), DOCUMENT_LIMIT)
    }

    pub fn rest(&mut self) -> io::Result<Option<Line<'_>>> {
        self.read(None, DOCUMENT_LIMIT)
    }

    fn read(&mut self, delimiter: Option<u8>, limit: usize) -> io::Result<Option<Line<'_>>> {
        self.line.clear();
        let start = self.offset;
        let mut is_ended = false;
        let mut shortener: Option<Shortener> = None;
        while !is_ended {
            let buffered = self.reader.fill_buf()?;
            if buffered.is_empty() {
                break;
            }
            let end = delimiter.and_then(|byte| memchr::memchr(byte, buffered));
            let bytes = &buffered[..end.map_or(buffered.len(), |end| end + 1)];
            is_ended = end.is_some();
            // Past the limit, the rest of the line is only passed over.
            if self.line.len() <= limit {
                match &mut shortener {
                    Some(shortener) => shortener.copy(bytes, &mut self.line),
                    None => self.line.extend_from_slice(bytes),
                }
            }
            if shortener.is_none() && self.line.len() > TEXT_LIMIT {
                let unshortened = std::mem::take(&mut self.line);
                shortener.insert(Shortener::default()).copy(&unshortened, &mut self.line);
            }
            self.checksum.update(bytes);
            let read = bytes.len();
            self.offset += read as u64;
            self.reader.consume(read);
        }
        if self.offset == start {
            return Ok(None);
        }
        let is_too_long = self.line.len() > limit;
        let bytes = if is_too_long { &[][..] } else { &self.line };
        let is_shortened = shortener.is_some_and(|shortener| shortener.has_cut);
        Ok(Some(Line { bytes, is_ended, is_shortened, is_too_long }))
    }
}

/// What a compressed value holds. `None` if it is none, is damaged, or is too large for a record.
pub fn decompressed(bytes: &[u8]) -> Option<Vec<u8>> {
    if !bytes.starts_with(&ZSTD_MAGIC) {
        return None;
    }
    let mut plain = Vec::new();
    let decoder = zstd::Decoder::with_buffer(bytes).ok()?;
    decoder.take(LINE_LIMIT as u64 + 1).read_to_end(&mut plain).ok()?;
    if plain.len() > LINE_LIMIT {
        return None;
    }
    Some(plain)
}

/// Copies JSON, leaving out the end of each long string.
#[derive(Default)]
struct Shortener {
    /// The bytes met so far of the string that it is in.
    string: Option<usize>,
    after_backslash: bool,
    hex_digits_left: u8,
    is_dropping: bool,
    has_cut: bool,
}

impl Shortener {
    fn copy(&mut self, mut bytes: &[u8], to: &mut Vec<u8>) {
        while let Some((&byte, rest)) = bytes.split_first() {
            bytes = rest;
            let Some(length) = &mut self.string else {
                if byte == b'"' {
                    self.string = Some(0);
                }
                to.push(byte);
                continue;
            };
            *length += 1;
            if std::mem::take(&mut self.after_backslash) {
                self.hex_digits_left = if byte == b'u' { 4 } else { 0 };
            } else if byte == b'"' {
                self.string = None;
                self.is_dropping = false;
            } else if self.hex_digits_left > 0 {
                self.hex_digits_left -= 1;
            } else {
                self.after_backslash = byte == b'\\';
                // In UTF-8, the later bytes of a character are 10xxxxxx.
                let starts_character = byte & 0xc0 != 0x80;
                if *length > SHORTENED_STRING && starts_character && !self.is_dropping {
                    to.extend_from_slice(b" [cut]");
                    self.is_dropping = true;
                    self.has_cut = true;
                }
                if self.is_dropping && !self.after_backslash {
                    // Only a quote or an escape matters from here on.
                    let next = memchr::memchr2(b'"', b'\\', bytes).unwrap_or(bytes.len());
                    bytes = &bytes[next..];
                }
            }
            if !self.is_dropping {
                to.push(byte);
            }
        }
    }
}

/// Visits each JSON value in the bytes. False if anything else is there too.
pub fn each_value(bytes: &[u8], visit: &mut dyn FnMut(&Json<'_>)) -> bool {
    let (text, _) = encoding_rs::UTF_8.decode_with_bom_removal(bytes);
    // A crash can leave a run of zeros where a line was to be.
    let Some(rest) = visit_values(text.trim_start_matches('\0'), visit) else { return true };
    let mended = without_lone_surrogates(rest);
    let Some(rest) = visit_values(&mended, visit) else { return true };
    // A writer that was stopped in mid-record may have gone on later with a whole one.
    for (start, _) in rest.match_indices("{\"").skip(1).take(MOST_RESTARTS) {
        let is_nested = rest[..start].ends_with([':', '[']);
        if !is_nested && let Ok(record) = serde_json::from_str::<Json<'_>>(&rest[start..]) {
            visit(&record);
            break;
        }
    }
    false
}

/// What is left from the first thing on that is no value.
fn visit_values<'a>(text: &'a str, visit: &mut dyn FnMut(&Json<'_>)) -> Option<&'a str> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Json<'_>>();
    loop {
        let start = values.byte_offset();
        match values.next()? {
            Ok(value) => visit(&value),
            Err(_) => return text.get(start..),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(line: &[u8]) -> (Vec<String>, bool) {
        let mut texts = Vec::new();
        let is_whole = each_value(line, &mut |value| texts.push(value["t"].text().to_owned()));
        (texts, is_whole)
    }

    #[test]
    fn a_line_gives_every_value_that_can_be_read() {
        assert_eq!(texts(br#"{"t":"a"}{"t":"b"} "#), (vec!["a".into(), "b".into()], true));
        assert_eq!(texts(br#"{"t":"a"}{"t":"b"#), (vec!["a".into()], false));
        assert_eq!(texts(br#"{"u":{"t":"a"},"t":"b{"t":"c"}"#), (vec!["c".into()], false));
        assert_eq!(texts(b"\0\0{\"t\":\"\xff\"}\r\n"), (vec!["\u{fffd}".into()], true));
        let halves = br#"{"t":"a"}{"t":"\ud83d\ude00 \\ud83d \ud83d"}"#;
        assert_eq!(texts(halves), (vec!["a".into(), "😀 \\ud83d \u{fffd}".into()], true));
    }

    #[test]
    fn a_long_string_is_cut_between_characters() {
        for padding in 0..16 {
            let long = "x".repeat(SHORTENED_STRING - padding) + &r#"\u00e9\"\\語"#.repeat(9);
            let mut short = Vec::new();
            let mut shortener = Shortener::default();
            let record = format!(r#"{{"a":"{long}","t":"end"}}"#);
            for part in record.as_bytes().chunks(7) {
                shortener.copy(part, &mut short);
            }
            assert!(short.len() < SHORTENED_STRING + 40 && std::str::from_utf8(&short).is_ok());
            assert_eq!(texts(&short), (vec!["end".into()], true));
        }
    }
}
