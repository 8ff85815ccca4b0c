//! Recognising the Markdown of one line or one entry: headings, fences, bullets and titles.

use super::escape::{self, Start};
use crate::model::canonical;
use crate::model::frozen::lowercase;

/// Splits `**Title**: body` or `**Title:** body`.
pub fn title_and_body(source: &str) -> Option<(String, String)> {
    let strong = ["**", "__"].into_iter().find(|strong| source.starts_with(strong))?;
    let rest = &source[2..];
    let ends = unescaped_positions(&rest[..rest.find("\n\n").unwrap_or(rest.len())], strong);
    let with_colon = ends
        .iter()
        .copied()
        .find(|end| rest[end + 2..].starts_with(':') || rest[..*end].ends_with(':'));
    let end = with_colon.or(ends.first().copied())?;
    let (title, body) = (&rest[..end], &rest[end + 2..]);
    let (title, body) = match (body.strip_prefix(':'), title.strip_suffix(':')) {
        (Some(body), _) => (title, body),
        (None, Some(title)) => (title, body),
        (None, None) => (
            title,
            [": ", "— ", "– ", "- "]
                .iter()
                .find_map(|joint| body.trim_start().strip_prefix(joint))
                .unwrap_or(body),
        ),
    };
    let opens_block = body.trim_start_matches([' ', '\t']).starts_with('\n');
    let start = if opens_block { Start::Block } else { Start::MidLine };
    let title = canonical(&escape::decode(title, Start::MidLine));
    let body = canonical(&escape::decode(body, start));
    (!title.is_empty() && !body.is_empty()).then_some((title, body))
}

/// Where the two-character delimiter stands outside escapes and code spans.
fn unescaped_positions(text: &str, delimiter: &str) -> Vec<usize> {
    let bytes = text.as_bytes();
    let run_at = |at: usize| bytes[at..].iter().take_while(|byte| **byte == b'`').count();
    let mut positions = Vec::new();
    let mut at = 0;
    // A title is short, so the search need not go on through a long body.
    while at < bytes.len().min(16 * 1024) {
        at += match bytes[at] {
            b'\\' => 2,
            b'`' => {
                let run = run_at(at);
                let mut closers = (at + run + 1..bytes.len().min(at + 4096))
                    .filter(|end| bytes[end - 1] != b'`' && run_at(*end) == run);
                closers.next().map_or(run, |end| end + run - at)
            }
            _ => {
                positions.extend(bytes[at..].starts_with(delimiter.as_bytes()).then_some(at));
                1
            }
        };
    }
    positions
}

/// Categories are lower-case, unless the heading spells one out in a code span or in entities.
pub fn category_of(name: &str) -> String {
    match name
        .strip_prefix('`')
        .and_then(|name| name.strip_suffix('`'))
        .filter(|name| !name.contains('`'))
    {
        Some(exact) => canonical(exact),
        None => canonical(&escape::decode(&lowercase(name), Start::MidLine)),
    }
}

pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}')
}

pub fn indent(line: &str) -> usize {
    line.chars().take_while(|c| is_blank(*c)).map(|c| if c == '\t' { 4 } else { 1 }).sum()
}

pub fn unindent(line: &str, width: usize) -> &str {
    line.strip_prefix('\t').unwrap_or_else(|| {
        &line[line.bytes().take(width).take_while(|byte| *byte == b' ').count()..]
    })
}

pub fn heading(line: &str) -> Option<(usize, &str)> {
    let name = line.trim_start_matches('#');
    let level = line.len() - name.len();
    let closed = name.trim_end_matches('#');
    let name = if closed.ends_with(' ') { closed } else { name };
    ((1..=6).contains(&level) && name.starts_with(is_blank))
        .then(|| (level, name.trim_matches(is_blank)))
}

pub fn fence(line: &str) -> Option<&str> {
    let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
    let info = line.trim_start_matches(mark);
    Some(&line[..line.len() - info.len()]).filter(|fence| fence.len() >= 3 && !info.contains('`'))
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
        after_digits.strip_prefix(['.', ')'])
    } else {
        line.strip_prefix(['*', '-', '+', '•'])
    }?;
    rest.starts_with(is_blank).then(|| rest.trim_start_matches(is_blank))
}
