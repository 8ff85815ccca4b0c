//! `[[subject]]` links in Markdown. One may end in `#section` or `|label`.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

/// As long as a subject may be, with room for a label.
const LONGEST: usize = 2048;

pub struct Link<'a> {
    /// Where the text between the brackets starts.
    pub start: usize,
    inner: &'a str,
}

impl<'a> Link<'a> {
    /// What it may name, longest first, since a subject may itself hold `|` or `#`.
    pub fn readings(&self) -> Vec<&'a str> {
        let before = |text: &'a str, mark: char| {
            text.rsplit_once(mark).map_or(text, |(head, _)| head).trim_end()
        };
        let unlabelled = before(self.inner, '|');
        let mut readings = vec![self.inner.trim_end(), unlabelled, before(unlabelled, '#')];
        readings.dedup();
        readings.retain(|reading| !reading.is_empty());
        readings
    }

    /// The link without its label.
    pub fn target(&self) -> &'a str {
        self.inner.rsplit_once('|').map_or(self.inner, |(head, _)| head).trim_end()
    }
}

/// The links outside code, in order.
pub fn links_in(text: &str) -> Vec<Link<'_>> {
    if !text.contains("[[") {
        return Vec::new();
    }
    let code: Vec<Range<usize>> = Parser::new(text)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))))
        .map(|(_, range)| range)
        .collect();
    let is_code = |at: usize| {
        let next = code.partition_point(|span| span.end <= at);
        code.get(next).is_some_and(|span| span.start <= at)
    };
    let mut links = Vec::new();
    let mut start = 0;
    for (number, piece) in text.split("[[").enumerate() {
        if number > 0
            && let Some(inner) = inside_brackets(piece)
            && !is_code(start - 1)
        {
            links.push(Link { start, inner });
        }
        start += piece.len() + "[[".len();
    }
    links
}

/// What stands before the closing brackets, if it may be a link. The text follows a `[[`.
fn inside_brackets(text: &str) -> Option<&str> {
    let mut end = text.find("]]")?;
    // In `[[Index a[0]]]`, the first bracket closes the title's own.
    let is_open = text[..end].matches('[').count() > text[..end].matches(']').count();
    if is_open && text[end..].starts_with("]]]") {
        end += 1;
    }
    let inner = &text[..end];
    // A shell's `[[ -f x ]]` is no link.
    let is_name = inner.starts_with(|c: char| !c.is_whitespace() && c != '|');
    if is_name && inner.len() <= LONGEST && !inner.contains('\n') { Some(inner) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_and_shell_tests_hold_no_links() {
        let text =
            "[[A]] `[[B]]` [[ -f x ]] [[Use `c`]] [[d[0]]] [[]] [[\n```\n[[table]]\n```\n[[é#f|g]]";
        let links = links_in(text);
        assert_eq!(
            links.iter().map(Link::target).collect::<Vec<_>>(),
            ["A", "Use `c`", "d[0]", "é#f"]
        );
        assert_eq!(links[3].readings(), ["é#f|g", "é#f", "é"]);
        assert!(text[links[3].start..].starts_with('é'));
    }
}
