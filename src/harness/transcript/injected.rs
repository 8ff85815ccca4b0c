//! Telling what a user typed from what the harness wrote in the user's name.

use std::sync::OnceLock;

use regex::Regex;

/// Bounds the time spent on a text that is full of tags which never close.
const MOST_PASSAGES: usize = 200;

/// A tag or a passage counts at the start of a line and outside a code fence, so that a user may
/// still write about one.
pub struct Injected {
    /// The names of elements, with spaces between.
    tags: &'static str,
    /// Regular expressions, in which `.` also matches a line feed.
    passages: &'static [&'static str],
    /// A text that starts with one of these is the harness's to its end.
    openings: &'static [&'static str],
    /// Finds the user's own words inside the injected text.
    unwrap: fn(&str) -> Option<String>,
    pattern: OnceLock<Option<Regex>>,
}

#[derive(Debug, PartialEq)]
pub struct Split {
    pub typed: String,
    pub injected: String,
}

impl Injected {
    pub const fn new(
        tags: &'static str,
        passages: &'static [&'static str],
        openings: &'static [&'static str],
    ) -> Self {
        Self { tags, passages, openings, unwrap: |_| None, pattern: OnceLock::new() }
    }

    pub const fn unwrapping(mut self, unwrap: fn(&str) -> Option<String>) -> Self {
        self.unwrap = unwrap;
        self
    }

    /// `None` if the user typed all of it.
    pub fn split(&self, text: &str) -> Option<Split> {
        let (rest, mut passages) = self.take_out_passages(text);
        let mut typed = rest.trim();
        if self.openings.iter().any(|opening| typed.starts_with(opening)) {
            return Some(Split { typed: String::new(), injected: text.to_owned() });
        }
        if let Some(start) = self.appended(typed) {
            passages.push(&typed[start..]);
            typed = &typed[..start];
        }
        if passages.is_empty() {
            return None;
        }
        let mut injected = passages.join("\n");
        let mut typed = typed.to_owned();
        if let Some(own) = (self.unwrap)(&injected) {
            typed = format!("{own}\n{typed}").trim().to_owned();
            // Or a search would find the words twice.
            injected = injected.replacen(without_slash_command(&own), "", 1);
        }
        if typed.is_empty() {
            injected = text.to_owned();
        }
        Some(Split { typed, injected })
    }

    /// The text without the passages that stand outside a code fence, and those passages.
    fn take_out_passages<'t>(&self, text: &'t str) -> (String, Vec<&'t str>) {
        let mut rest = String::new();
        let mut passages = Vec::new();
        let mut done = 0;
        if let Some(pattern) = self.pattern() {
            for passage in pattern.find_iter(text).take(MOST_PASSAGES) {
                rest.push_str(&text[done..passage.start()]);
                done = passage.end();
                if ends_inside_fence(&rest) {
                    rest.push_str(passage.as_str());
                } else {
                    passages.push(passage.as_str().trim());
                }
            }
        }
        rest.push_str(&text[done..]);
        (rest, passages)
    }

    /// Where an element starts that was joined to the end of the user's last word.
    fn appended(&self, text: &str) -> Option<usize> {
        let (_, tag) = text.strip_suffix('>')?.rsplit_once("</")?;
        if !self.tags.split_whitespace().any(|known| known == tag) {
            return None;
        }
        let start = text.rfind(&format!("<{tag}>"))?;
        let stands_apart = text[..start].ends_with([' ', '`']);
        if stands_apart { None } else { Some(start) }
    }

    fn pattern(&self) -> Option<&Regex> {
        self.pattern.get_or_init(|| self.compile()).as_ref()
    }

    fn compile(&self) -> Option<Regex> {
        let mut choices: Vec<String> =
            self.passages.iter().map(|&passage| passage.to_owned()).collect();
        for tag in self.tags.split_whitespace() {
            // An element that never closes was cut short, if it opens the text on its own line.
            choices.push(format!(r"<{tag}(?: [^>\n]*)?>.*?</{tag}>|\A<{tag}>\r?\n.*"));
        }
        let any = choices.join("|");
        if any.is_empty() {
            return None;
        }
        // A test compiles each harness's.
        Regex::new(&format!(r"(?ms)^(?:[ \t]*(?:{any}))+(?:[ \t]*\r?\n)?")).ok()
    }
}

fn ends_inside_fence(text: &str) -> bool {
    let fences = text.lines().filter(|line| line.starts_with("```")).count();
    fences % 2 == 1
}

fn without_slash_command(line: &str) -> &str {
    match line.split_once(' ') {
        Some((command, words)) if command.starts_with('/') => words,
        _ => line,
    }
}

/// What the first element of this name holds.
pub fn inside<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    let (_, rest) = text.split_once(&format!("<{tag}>"))?;
    let (content, _) = rest.split_once(&format!("</{tag}>"))?;
    Some(content.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_harness_has_a_pattern_that_compiles() {
        for source in crate::harness::sources() {
            let rules = source.injected;
            let is_empty = rules.tags.is_empty() && rules.passages.is_empty();
            assert_eq!(rules.pattern().is_none(), is_empty, "{}", source.name);
        }
    }

    #[test]
    fn only_what_stands_apart_is_injected() {
        let rules = Injected::new("a b", &[r"\[stop\]"], &["Note:"]);
        for (text, typed, injected) in [
            ("<a>é</a>\nfix it\n<b n=1>y\nz</b>", "fix it", "<a>é</a>\n<b n=1>y\nz</b>"),
            ("<a>x</a><b>y</b> [stop]fix it", "fix it", "<a>x</a><b>y</b> [stop]"),
            ("fix it<a>x</a>", "fix it", "<a>x</a>"),
            ("why <a>?\n<a>x</a>", "why <a>?", "<a>x</a>"),
            ("<a>\ncut short", "", "<a>\ncut short"),
            ("<a>x</a>\nNote: all", "", "<a>x</a>\nNote: all"),
        ] {
            let expected = Split { typed: typed.into(), injected: injected.into() };
            assert_eq!(rules.split(text), Some(expected));
        }
        for text in ["what is <a>x</a>", "<a> is a tag", "see\n```\n<a>x</a>\n```", "a Note: b"] {
            assert_eq!(rules.split(text), None, "{text}");
        }
    }
}
