//! The pieces of Markdown that the readers share.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use crate::model::frozen::one_line;
use crate::support::text::file_name;

/// The top-level blocks. A rule has no tag.
pub fn blocks(text: &str) -> Vec<(Option<Tag<'_>>, Range<usize>)> {
    at_depth(text, 0)
}

pub fn at_depth(text: &str, wanted: usize) -> Vec<(Option<Tag<'_>>, Range<usize>)> {
    let mut depth = 0;
    let mut found = Vec::new();
    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if depth == wanted {
                    found.push((Some(tag), range));
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ if depth == wanted => found.push((None, range)),
            _ => {}
        }
    }
    found
}

/// The words without their markup, on one line.
pub fn plain(text: &str) -> String {
    let mut words = String::new();
    for event in Parser::new(text) {
        match event {
            Event::Text(text) | Event::InlineHtml(text) => words.push_str(&text),
            Event::Code(code) => words.push_str(&format!("`{code}`")),
            Event::SoftBreak | Event::HardBreak | Event::Start(Tag::Item | Tag::Paragraph) => {
                words.push(' ')
            }
            _ => {}
        }
    }
    one_line(&words)
}

/// A page's opening heading, or else its file's name, and the rest of it.
pub fn title_and_body<'a>(path: &str, text: &'a str) -> (String, &'a str) {
    if let Some((Some(Tag::Heading { .. }), heading)) = blocks(text).first() {
        let title = plain(&text[heading.clone()]);
        if !title.is_empty() {
            return (title, text[heading.end..].trim());
        }
    }
    (file_name(path).trim_end_matches(".md").to_owned(), text.trim())
}

/// The text with each `[[target]]` that `rewrite` knows replaced.
pub fn relink(text: &str, rewrite: impl Fn(&str) -> Option<String>) -> String {
    let mut pieces = text.split("[[");
    let mut linked = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once("]]").and_then(|(target, rest)| Some((rewrite(target)?, rest))) {
            Some((link, rest)) => linked.extend([&link, rest]),
            None => linked.extend(["[[", piece]),
        }
    }
    linked
}

/// A link's target without its heading, label or `.md`.
pub fn linked_page(target: &str) -> &str {
    let page = target.split(['#', '|']).next().unwrap_or(target);
    page.trim().trim_start_matches('/').trim_end_matches(".md")
}

/// Where the text is, less the `---` rules that only set it off from its neighbours.
pub fn between_rules(text: &str) -> Range<usize> {
    let blocks = blocks(text);
    let is_rule = |(tag, _): &&(Option<Tag>, Range<usize>)| tag.is_none();
    let last_above = blocks.iter().take_while(is_rule).last();
    let first_below = blocks.iter().rev().take_while(is_rule).last();
    let start = last_above.map_or(0, |(_, rule)| rule.end);
    let end = first_below.map_or(text.len(), |(_, rule)| rule.start);
    start..end.max(start)
}
