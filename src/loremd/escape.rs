//! Claim text in Markdown, and back.
//!
//! Reading has one rule for every file: code is verbatim, a wrapped line joins with a space, a hard
//! break is a line feed, and elsewhere backslash escapes and numeric entities are decoded.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::model::frozen::needs_escape;
use crate::support::invisible::{is_hidden, is_invisible};
use crate::support::tags::risky_brackets;
use crate::support::text::for_agent;

/// How far to look for the end of a numeric entity, and for the word `lore` in a comment.
const ENTITY_REACH: usize = 9;
const MARKER_REACH: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Piece {
    CodeSpan,
    CodeBlock,
    SoftBreak,
    HardBreak,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TextStart {
    Block,
    /// After a title on its line, where no block can open.
    MidLine,
}

/// The parts of the Markdown that are not ordinary text, in order.
fn pieces(markdown: &str, start: TextStart) -> Vec<(Range<usize>, Piece)> {
    if !markdown.contains(['`', '\n', '~']) {
        return Vec::new();
    }
    // A word in front keeps the parser from opening a block.
    let lead = if start == TextStart::MidLine { "x " } else { "" };
    let source = format!("{lead}{markdown}");
    let classify = |(event, range): (Event, Range<usize>)| {
        let piece = match event {
            Event::Code(_) => Piece::CodeSpan,
            Event::Start(Tag::CodeBlock(_)) => Piece::CodeBlock,
            Event::SoftBreak => Piece::SoftBreak,
            Event::HardBreak => Piece::HardBreak,
            _ => return None,
        };
        Some((range.start.checked_sub(lead.len())?..range.end - lead.len(), piece))
    };
    Parser::new_ext(&source, Options::ENABLE_TABLES)
        .into_offset_iter()
        .filter_map(classify)
        .collect()
}

/// The text that the Markdown stands for.
pub fn decode(markdown: &str, start: TextStart) -> String {
    let mut text = String::with_capacity(markdown.len());
    let mut done = 0;
    for (range, piece) in pieces(markdown, start) {
        let Some(before) = markdown.get(done..range.start) else { continue };
        let Some(source) = markdown.get(range.clone()) else { continue };
        let before =
            if piece == Piece::SoftBreak { before.trim_end_matches([' ', '\t']) } else { before };
        unescape(before, &mut text);
        done = range.end;
        match piece {
            Piece::CodeBlock => text.push_str(source),
            Piece::CodeSpan if !source.contains('\n') => text.push_str(source),
            Piece::CodeSpan => {
                text.push_str(&source.lines().map(str::trim).collect::<Vec<_>>().join(" "))
            }
            Piece::HardBreak => text.push('\n'),
            Piece::SoftBreak => {
                text.push(' ');
                let next_line = markdown[done..].trim_start_matches([' ', '\t', '>']);
                done = markdown.len() - next_line.len();
            }
        }
    }
    unescape(&markdown[done..], &mut text);
    text
}

fn unescape(mut source: &str, text: &mut String) {
    while let Some(at) = source.find(['\\', '&']) {
        text.push_str(&source[..at]);
        source = &source[at..];
        let (c, length) = match source.as_bytes() {
            [b'\\', next, ..] if next.is_ascii_punctuation() => (char::from(*next), 2),
            bytes => numeric_entity(source).unwrap_or((char::from(bytes[0]), 1)),
        };
        text.push(c);
        source = &source[length..];
    }
    text.push_str(source);
}

/// The character of the entity that the text starts with, and the entity's length.
fn numeric_entity(source: &str) -> Option<(char, usize)> {
    let rest = source.strip_prefix("&#")?;
    let end = rest.bytes().take(ENTITY_REACH).position(|byte| byte == b';')?;
    let digits = &rest[..end];
    let code = match digits.strip_prefix(['x', 'X']) {
        Some(hex) => u32::from_str_radix(hex, 16),
        None => digits.parse(),
    };
    let c = char::from_u32(code.ok()?).filter(|c| *c != '\0')?;
    Some((c, "&#;".len() + digits.len()))
}

/// The text as the Markdown that it already is, with HTML and headings disarmed.
/// This does not always read back the same; the caller checks, and falls back on [`plain`].
pub fn natural(text: &str, start: TextStart, also_escaped: &[char]) -> String {
    let mut markdown = String::with_capacity(text.len() + 8);
    let mut done = 0;
    for (range, piece) in pieces(text, start) {
        let Some(before) = text.get(done..range.start) else { continue };
        let Some(source) = text.get(range.clone()) else { continue };
        disarm(before, also_escaped, &mut markdown);
        markdown.push_str(if piece == Piece::SoftBreak { "\\\n" } else { source });
        done = range.end;
    }
    disarm(&text[done..], also_escaped, &mut markdown);
    markdown
}

fn disarm(text: &str, also_escaped: &[char], markdown: &mut String) {
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let opens_line = || markdown.trim_end_matches([' ', '\t', '>']).ends_with('\n');
        if also_escaped.contains(&c)
            || (c == '#' && opens_line())
            || opens_markup(c, chars.peek().copied())
        {
            markdown.push('\\');
        }
        markdown.push(c);
    }
}

/// Whether the character would begin an escape, an entity or an HTML tag.
fn opens_markup(c: char, next: Option<char>) -> bool {
    match c {
        '\\' => next.is_none_or(|next| {
            next.is_ascii_punctuation() || needs_escape(next) || is_invisible(next)
        }),
        '&' => next.is_some_and(|next| next.is_ascii_alphabetic() || next == '#'),
        '<' => {
            next.is_some_and(|next| next.is_ascii_alphabetic() || matches!(next, '!' | '/' | '?'))
        }
        _ => false,
    }
}

/// The text on one line with all markup escaped, as the other tool writes it. It always reads back.
pub fn plain(text: &str) -> String {
    let mut markdown = String::with_capacity(text.len() + 8);
    let mut previous = None;
    let risky = risky_brackets(text);
    for (at, c) in text.char_indices() {
        let mut rest = text[at + c.len_utf8()..].chars();
        // Escaping the bracket would stop a renderer, but not a tool that searches for markers.
        let hides_comment = c == '!'
            && previous == Some('<')
            && rest.clone().take(MARKER_REACH).collect::<String>().to_lowercase().contains("lore");
        let is_unseen = needs_escape(c) && c != '\t' || is_hidden(text, at, c);
        if is_unseen || hides_comment || risky.binary_search(&at).is_ok() {
            markdown += &format!("&#{};", u32::from(c));
        } else {
            if matches!(c, '*' | '_' | '`' | '[')
                || (c == '(' && previous == Some(']'))
                || opens_markup(c, rest.next())
            {
                markdown.push('\\');
            }
            markdown.push(c);
        }
        previous = Some(c);
    }
    markdown
}

/// Whether the text can be left as it is without looking like a marker, acting on a terminal,
/// hiding from a reviewer or ending a harness's tags.
pub fn is_harmless(text: &str) -> bool {
    let imitates_marker = text.contains("<!--") && text.to_lowercase().contains("lore");
    let has_controls = text.contains(|c| needs_escape(c) && c != '\n' && c != '\t');
    !imitates_marker && !has_controls && for_agent(text) == text
}
