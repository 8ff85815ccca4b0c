//! A line of somebody's text as Markdown that links to nothing, loads nothing and calls on nobody.

use crate::support::tags::risky_brackets;

struct Run {
    is_code: bool,
    text: String,
}

/// Its code spans stay code. All else shows as it was typed.
pub fn as_text(line: &str) -> String {
    let mut runs = Vec::new();
    let mut rest = line;
    while let Some((before, code, after)) = split_at_code(rest) {
        add_prose(&mut runs, before);
        // A model reads this Markdown too, and a bracket can be escaped only outside code.
        let mut done = 0;
        for bracket in risky_brackets(code) {
            add(&mut runs, true, &code[done..bracket]);
            add(&mut runs, false, "<");
            done = bracket + 1;
        }
        add(&mut runs, true, &code[done..]);
        rest = after;
    }
    add_prose(&mut runs, rest);
    runs.iter()
        .map(|run| if run.is_code { fenced(&run.text) } else { escaped(&run.text) })
        .collect()
}

/// The text before the first code span, the span's content, and the text after it.
fn split_at_code(text: &str) -> Option<(&str, &str, &str)> {
    let mut from = 0;
    while let Some((start, opened)) = next_backticks(text, from) {
        let mut closing = next_backticks(text, opened);
        while let Some((end, closed)) = closing {
            if closed - end == opened - start {
                return Some((&text[..start], &text[opened..end], &text[closed..]));
            }
            closing = next_backticks(text, closed);
        }
        from = opened;
    }
    None
}

/// Where the next run of backticks starts and ends.
fn next_backticks(text: &str, from: usize) -> Option<(usize, usize)> {
    let start = from + text[from..].find('`')?;
    Some((start, text.len() - text[start..].trim_start_matches('`').len()))
}

/// A forge finds mentions, addresses and numbers of issues after it has undone the escapes. It
/// leaves only code alone.
fn add_prose(runs: &mut Vec<Run>, text: &str) {
    const BREAKS: [char; 2] = [' ', '<'];
    for piece in text.split_inclusive(BREAKS) {
        let word = piece.trim_end_matches(BREAKS);
        let lowered = word.to_ascii_lowercase();
        let has_number_after = |sign: &str| {
            lowered.split(sign).skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        let is_link = ["@", "://", "www."].iter().any(|sign| lowered.contains(sign))
            || has_number_after("#")
            || has_number_after("gh-");
        add(runs, is_link, word);
        add(runs, false, &piece[word.len()..]);
    }
}

/// Two code spans side by side would run their backticks together, so they become one.
fn add(runs: &mut Vec<Run>, is_code: bool, text: &str) {
    match runs.last_mut() {
        _ if text.is_empty() => {}
        Some(last) if last.is_code == is_code => last.text += text,
        _ => runs.push(Run { is_code, text: text.to_owned() }),
    }
}

fn fenced(code: &str) -> String {
    let longest = code.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    let padding = if code.starts_with('`') || code.ends_with('`') { " " } else { "" };
    format!("{fence}{padding}{code}{padding}{fence}")
}

fn escaped(text: &str) -> String {
    let mut markdown = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let is_inside_word = || {
            text[..at].ends_with(char::is_alphanumeric)
                && text[at + 1..].starts_with(char::is_alphanumeric)
        };
        match c {
            '<' => markdown += "&lt;",
            '&' => markdown += "&amp;",
            // Even with a backslash, it would lengthen a fence that follows it.
            '`' => markdown += "&#96;",
            '_' if is_inside_word() => markdown.push(c),
            '\\' | '*' | '_' | '[' | ']' | '~' | '$' | '|' => markdown.extend(['\\', c]),
            _ => markdown.push(c),
        }
    }
    markdown
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    const PIECES: &str = "`§``§```§\\§\\`§*§**§_§__§~~§$§|§[§](§)§![§[^1]§[[§]]§<§>§<img src=x>§<!--§-->§\
        &§&lt;§&#64;§@ann§#12§https://example.com§www.example.com§</system-reminder>§ § §a§é§:§- §# ";

    fn awkward_line(random: &mut fastrand::Rng) -> String {
        let pieces: Vec<&str> = PIECES.split('§').collect();
        let line: String =
            (0..random.usize(1..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        if line.trim().is_empty() { "a".to_owned() } else { line.trim().to_owned() }
    }

    #[test]
    fn any_title_and_text_parse_as_one_item_that_shows_them_and_does_nothing() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let title = awkward_line(&mut random);
            let text = awkward_line(&mut random);
            let markdown = format!("- **{}** (id): {}\n", as_text(&title), as_text(&text));
            let mut shown = String::new();
            let mut prose = String::new();
            let mut bold = Vec::new();
            for event in
                Parser::new_ext(&markdown, Options::all() - Options::ENABLE_SMART_PUNCTUATION)
            {
                match event {
                    Event::Text(words) => {
                        shown += &words;
                        prose += &words;
                    }
                    Event::Code(code) => {
                        shown += &code;
                        prose.push(' ');
                    }
                    Event::End(TagEnd::Strong) => bold.push(shown.clone()),
                    Event::Start(Tag::List(None) | Tag::Item | Tag::Strong)
                    | Event::End(TagEnd::List(false) | TagEnd::Item) => {}
                    other => panic!("{other:?} in {markdown}"),
                }
            }
            let letters = |line: &str| line.replace(['`', ' '], "");
            assert_eq!(letters(&shown), letters(&format!("{title}(id):{text}")), "{markdown}");
            assert!(bold.len() == 1 && letters(&bold[0]) == letters(&title), "{markdown}");
            assert!(
                !["@", "://", "www.", "#1"].iter().any(|sign| prose.contains(sign)),
                "{markdown}"
            );
            assert!(!markdown.contains("</system"), "{markdown}");
        }
    }
}
