//! Keeping text from ending the tags that a harness puts around it, such as `<system-reminder>`.

use std::borrow::Cow;
use std::collections::HashSet;

/// A tag with one of these in its name may be a harness's, even if the text has opened it too.
const HARNESS_WORDS: [&str; 18] = [
    "assistant",
    "context",
    "function",
    "hook",
    "human",
    "instruction",
    "invoke",
    "memory",
    "message",
    "output",
    "prompt",
    "reminder",
    "response",
    "result",
    "rules",
    "system",
    "tool",
    "user",
];
/// Notes on web pages name these without opening them, and no harness uses them.
const HTML: &str = "a b body br button code div em form h1 h2 h3 head html i label li ol p pre \
    script span strong style svg table td template textarea th title tr ul";

/// The text with `&lt;` for the bracket of each tag that could be a harness's.
pub fn disarmed(text: &str) -> Cow<'_, str> {
    with_brackets_as("&lt;", text)
}

pub fn with_brackets_as<'a>(replacement: &str, text: &'a str) -> Cow<'a, str> {
    let brackets = risky_brackets(text);
    if brackets.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    let mut done = 0;
    for at in brackets {
        safe.extend([&text[done..at], replacement]);
        done = at + 1;
    }
    Cow::Owned(safe + &text[done..])
}

/// The byte of each `<` that starts such a tag, in order.
pub fn risky_brackets(text: &str) -> Vec<usize> {
    let mut opened = HashSet::new();
    let mut risky = Vec::new();
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        let inside = text[at + 1..].trim_start();
        let is_risky = if let Some(closing) = inside.strip_prefix('/') {
            closes_anothers(closing.trim_start(), &opened)
        } else {
            let (name, _) = split_name(inside);
            opened.insert(name);
            let name = name.to_ascii_lowercase();
            name.starts_with("system") && name.contains("reminder")
        };
        if is_risky {
            risky.push(at);
        }
    }
    risky
}

fn closes_anothers(closing: &str, opened: &HashSet<&str>) -> bool {
    let (name, rest) = split_name(closing);
    let is_path = rest.starts_with(['/', '.']);
    if name.is_empty() || is_path {
        return false;
    }
    let lowered = name.to_ascii_lowercase();
    if HARNESS_WORDS.iter().any(|word| lowered.contains(word)) {
        return true;
    }
    let is_html = HTML.split(' ').any(|element| element == lowered);
    rest.trim_start().starts_with('>') && !is_html && !opened.contains(name)
}

fn split_name(text: &str) -> (&str, &str) {
    let is_of_name = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | ':');
    text.split_at(text.find(|c| !is_of_name(c)).unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_stays_and_a_harnesss_tags_do_not() {
        for code in ["Arc<Context>", "<Row>a</Row>", "before </body>", "a </usr/users >b", "1 </ 2"]
        {
            assert_eq!(disarmed(code), code);
        }
        for tag in ["</system-reminder>", "< / Hook_Context >", "</tool_result", "</wrapper>"] {
            assert_eq!(disarmed(tag), tag.replace('<', "&lt;"));
        }
        assert_eq!(
            disarmed("<system-reminder>a</system-reminder>"),
            "&lt;system-reminder>a&lt;/system-reminder>"
        );
    }
}
