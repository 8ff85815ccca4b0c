//! Keeping a note's own words from passing for the marks that stand beside them.

use std::borrow::Cow;

const MARK_WORDS: [&str; 20] = [
    "active",
    "approved",
    "contested",
    "contradicted",
    "draft",
    "fresh",
    "global",
    "personal",
    "pinned",
    "renewed",
    "retraction",
    "reviewed",
    "stale",
    "t0",
    "t1",
    "t2",
    "t3",
    "t4",
    "unreviewed",
    "verified",
];
const OPENING: [char; 4] = ['(', '[', '（', '［'];
const CLOSING: [char; 4] = [')', ']', '）', '］'];

/// A title as it is, or in quotes and with its brackets escaped if they could be read as marks.
pub fn title(line: &str) -> Cow<'_, str> {
    // A colon after a bracket is where the marks end, whatever the words before it.
    let ends_marks =
        line.split(CLOSING).skip(1).any(|rest| rest.trim_start().starts_with([':', '：']));
    let has_marks = in_brackets(line, &OPENING).any(has_mark_word);
    if ends_marks || has_marks { quoted(line).into() } else { line.into() }
}

/// A category stands first among the marks, so it must be one entry, and none of them.
pub fn category(line: &str) -> Cow<'_, str> {
    let is_mark = MARK_WORDS.iter().any(|mark| line.eq_ignore_ascii_case(mark));
    let splits = line.contains([',', '，']) || line.contains(is_bracket);
    if is_mark || splits || line.contains(' ') && has_mark_word(line) {
        return quoted(line).into();
    }
    line.into()
}

/// A text that marks follow in square brackets.
pub fn text(line: &str) -> Cow<'_, str> {
    if in_brackets(line, &['[', '［']).any(has_mark_word) {
        quoted(line).into()
    } else {
        line.into()
    }
}

fn in_brackets<'a>(line: &'a str, opening: &'a [char]) -> impl Iterator<Item = &'a str> {
    line.split(opening).skip(1).filter_map(|rest| rest.split(CLOSING).next())
}

fn has_mark_word(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.any(|word| MARK_WORDS.iter().any(|mark| word.eq_ignore_ascii_case(mark)))
}

fn is_bracket(c: char) -> bool {
    OPENING.contains(&c) || CLOSING.contains(&c)
}

fn quoted(line: &str) -> String {
    let mut quoted = String::from('"');
    for c in line.chars() {
        if is_bracket(c) || matches!(c, '"' | '\\') {
            quoted.push('\\');
        }
        quoted.push(c);
    }
    quoted + "\""
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_could_pass_for_marks_is_quoted() {
        for plain in ["Deploys (staging)", "open() in draft mode", "route:GET /a/[id]", "a: b"] {
            assert_eq!(title(plain), plain);
        }
        assert_eq!(title("Limit (value, T1)"), r#""Limit \(value, T1\)""#);
        assert_eq!(title("Limit (value): 5"), r#""Limit \(value\): 5""#);
        assert_eq!(title("[Pinned] \"a\""), r#""\[Pinned\] \"a\"""#);
        assert_eq!(category("gotcha"), "gotcha");
        assert_eq!(category("pinned"), "\"pinned\"");
        assert_eq!(category("a, T1"), "\"a, T1\"");
        assert_eq!(text("a[0] (draft)"), "a[0] (draft)");
        assert_eq!(text("5 [pinned]"), r#""5 \[pinned\]""#);
    }
}
