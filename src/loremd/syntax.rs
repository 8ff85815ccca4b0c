//! Recognising the Markdown of one line or one entry: headings, fences, bullets and titles.

use super::escape::{self, TextStart};
use crate::model::canonical;
use crate::model::frozen::lowercase;

/// A title is short, so the search for its end need not go on through a long body.
const TITLE_REACH: usize = 16 * 1024;
const CODE_SPAN_REACH: usize = 4096;

/// Splits `**Title**: body` or `**Title:** body`.
pub fn title_and_body(source: &str) -> Option<(String, String)> {
    let strong = ["**", "__"].into_iter().find(|strong| source.starts_with(strong))?;
    let rest = &source[2..];
    let paragraph = rest.split_once("\n\n").map_or(rest, |(first, _)| first);
    let ends = unescaped_positions(paragraph, strong);
    let with_colon = ends
        .iter()
        .copied()
        .find(|end| rest[end + 2..].starts_with(':') || rest[..*end].ends_with(':'));
    let end = with_colon.or(ends.first().copied())?;
    let (title, body) = without_joint(&rest[..end], &rest[end + 2..]);
    let opens_block = body.trim_start_matches([' ', '\t']).starts_with('\n');
    let start = if opens_block { TextStart::Block } else { TextStart::MidLine };
    let title = canonical(&escape::decode(title, TextStart::MidLine));
    let body = canonical(&escape::decode(body, start));
    if title.is_empty() || body.is_empty() {
        return None;
    }
    Some((title, body))
}

/// Takes away the colon or the dash that stands between a title and its body.
fn without_joint<'a>(title: &'a str, body: &'a str) -> (&'a str, &'a str) {
    if let Some(body) = body.strip_prefix(':') {
        return (title, body);
    }
    if let Some(title) = title.strip_suffix(':') {
        return (title, body);
    }
    let joints = [": ", "— ", "– ", "- "];
    let after_joint = joints.iter().find_map(|joint| body.trim_start().strip_prefix(joint));
    (title, after_joint.unwrap_or(body))
}

/// Where the two-character delimiter stands outside escapes and code spans.
fn unescaped_positions(text: &str, delimiter: &str) -> Vec<usize> {
    let bytes = text.as_bytes();
    let run_at = |at: usize| bytes[at..].iter().take_while(|byte| **byte == b'`').count();
    let mut positions = Vec::new();
    let mut at = 0;
    while at < bytes.len().min(TITLE_REACH) {
        at += match bytes[at] {
            b'\\' => 2,
            b'`' => {
                let run = run_at(at);
                let mut closers = (at + run + 1..bytes.len().min(at + CODE_SPAN_REACH))
                    .filter(|end| bytes[end - 1] != b'`' && run_at(*end) == run);
                closers.next().map_or(run, |end| end + run - at)
            }
            _ => {
                if bytes[at..].starts_with(delimiter.as_bytes()) {
                    positions.push(at);
                }
                1
            }
        };
    }
    positions
}

/// Categories are lower-case, unless the heading spells one out in a code span or in entities.
pub fn category_of(name: &str) -> String {
    let in_code_span = name.strip_prefix('`').and_then(|name| name.strip_suffix('`'));
    match in_code_span {
        Some(exact) if !exact.contains('`') => canonical(exact),
        _ => canonical(&escape::decode(&lowercase(name), TextStart::MidLine)),
    }
}

pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

pub fn indent(line: &str) -> usize {
    line.chars().take_while(|c| is_blank(*c)).map(|c| if c == '\t' { 4 } else { 1 }).sum()
}

pub fn unindent(line: &str, width: usize) -> &str {
    if let Some(rest) = line.strip_prefix('\t') {
        return rest;
    }
    let spaces = line.bytes().take(width).take_while(|byte| *byte == b' ').count();
    &line[spaces..]
}

pub fn heading(line: &str) -> Option<(usize, &str)> {
    let name = line.trim_start_matches('#');
    let level = line.len() - name.len();
    let closed = name.trim_end_matches('#');
    let name = if closed.ends_with(' ') { closed } else { name };
    if !(1..=6).contains(&level) || !name.starts_with(is_blank) {
        return None;
    }
    Some((level, name.trim_matches(is_blank)))
}

pub fn fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = line.trim_start_matches(mark);
    let fence = &line[..line.len() - info.len()];
    if fence.len() < 3 || info.contains('`') {
        return None;
    }
    Some(fence)
}

pub fn closes(line: &str, fence: &str) -> bool {
    line.trim().starts_with(fence) && line.trim().bytes().all(|byte| byte == fence.as_bytes()[0])
}

pub fn is_rule(line: &str) -> bool {
    line.len() >= 3 && ['-', '=', '_', '*'].iter().any(|mark| line.chars().all(|c| c == *mark))
}

pub fn after_bullet(line: &str) -> Option<&str> {
    let after_digits = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = if after_digits.len() < line.len() {
        after_digits.strip_prefix(['.', ')'])?
    } else {
        line.strip_prefix(['*', '-', '+', '•'])?
    };
    if !rest.starts_with(is_blank) {
        return None;
    }
    Some(rest.trim_start_matches(is_blank))
}
