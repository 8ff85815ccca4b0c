//! Splitting source into code, comments and strings.
//!
//! This is not tree-sitter: reads cannot afford a parse, and stored shapes must not change with a
//! grammar.

use crate::code::lang::Lexing::{self, *};
use crate::model::frozen::{is_alphanumeric, is_space};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenClass {
    Code,
    Comment,
    /// A delimiter, or one line of a string's content.
    Text,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub class: TokenClass,
    pub line: u32,
    /// The width of the white space before it, if it is the first on its line.
    pub indent: Option<usize>,
}

#[derive(PartialEq)]
enum Escapes {
    Backslash,
    None,
}

const BEFORE_REGEX: [&str; 18] = [
    "(", ",", "=", ":", "[", "!", "&", "|", "?", "{", ";", "+", ">", "return", "typeof", "case",
    "in", "of",
];

pub fn tokens<'a>(rules: &'a [Lexing], source: &'a str) -> Vec<Token<'a>> {
    let mut lexer = Lexer { rules, source, line: 1, ..Lexer::default() };
    while let Some(c) = lexer.rest().chars().next() {
        lexer.next(c);
    }
    lexer.tokens
}

#[derive(Default)]
struct Lexer<'a> {
    rules: &'a [Lexing],
    source: &'a str,
    at: usize,
    line: u32,
    line_start: usize,
    tokens: Vec<Token<'a>>,
    /// For each open `${`, how many braces are open inside it.
    templates: Vec<usize>,
}

fn is_word(c: char) -> bool {
    is_alphanumeric(c) || c == '_' || c == '$'
}

/// The length of the word or the single mark that the text starts with.
fn word_or_mark(text: &str) -> usize {
    match text.chars().next() {
        Some(first) if !is_word(first) => first.len_utf8(),
        _ => text.find(|c| !is_word(c)).unwrap_or(text.len()),
    }
}

/// As in `'a`, but not in `'a'` or `'\n'`.
fn opens_lifetime(text: &str) -> bool {
    !text.starts_with("'\\") && text.chars().nth(2) != Some('\'')
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn line_rest(&self) -> &'a str {
        let rest = self.rest();
        let end = memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len());
        &rest[..end]
    }

    fn is_first_on_line(&self) -> bool {
        self.tokens.last().is_none_or(|last| last.line < self.line)
    }

    fn take(&mut self, length: usize, class: TokenClass) {
        self.tokens.push(Token {
            text: &self.rest()[..length],
            class,
            line: self.line,
            indent: if self.is_first_on_line() { Some(self.at - self.line_start) } else { None },
        });
        self.at += length;
    }

    fn skip(&mut self, c: char) {
        self.at += c.len_utf8();
        if c == '\n' {
            self.line += 1;
            self.line_start = self.at;
        }
    }

    fn skip_all(&mut self, marks: &[char]) {
        self.at = self.source.len() - self.rest().trim_start_matches(marks).len();
    }

    /// Reads the token that starts with `c`. A guard such as `take_regex` reads it if it can.
    fn next(&mut self, c: char) {
        let rest = self.rest();
        let rules = self.rules;
        let has = |rule| rules.contains(&rule);
        match c {
            _ if is_space(c) => self.skip(c),
            '#' if has(HashComments) => self.line_comment('#'),
            '/' if !has(HashComments) && rest.starts_with("//") => self.line_comment('/'),
            '/' if !has(HashComments) && rest.starts_with("/*") => self.block_comment(),
            '/' if has(Regexes) && self.take_regex() => {}
            '"' | '\'' if has(TripleQuotes) && rest.as_bytes().starts_with(&[c as u8; 3]) => {
                self.string(3, &rest[..3], Escapes::Backslash)
            }
            '`' if has(Templates) => self.string(1, "`", Escapes::Backslash),
            '`' if has(RawBackticks) => self.string(1, "`", Escapes::None),
            '"' if has(RustLiterals) => self.string(1, "\"", Escapes::Backslash),
            '\'' if has(RustLiterals) && opens_lifetime(rest) => self.take(1, TokenClass::Code),
            '"' | '\'' if self.closes_on_this_line(c) => {
                self.string(1, &rest[..1], Escapes::Backslash)
            }
            '@' if has(VerbatimStrings) && rest.starts_with("@\"") => {
                self.string(2, "\"", Escapes::None)
            }
            'R' if has(DelimitedStrings) && self.take_delimited_string() => {}
            'r' | 'b' if has(RustLiterals) && self.take_raw_string() => {}
            '}' if self.templates.last() == Some(&0) => {
                self.templates.pop();
                self.string(1, "`", Escapes::Backslash);
            }
            _ => {
                if let Some(open) = self.templates.last_mut() {
                    match c {
                        '{' => *open += 1,
                        '}' => *open -= 1,
                        _ => {}
                    }
                }
                self.take(word_or_mark(rest), TokenClass::Code);
            }
        }
    }

    /// The words of a comment count and its leaders do not, so that it may be wrapped anew.
    fn line_comment(&mut self, leader: char) {
        self.skip_all(&[leader]);
        while let Some(c) = self.rest().chars().next().filter(|c| *c != '\n') {
            if is_space(c) {
                self.skip(c)
            } else {
                self.take(word_or_mark(self.rest()), TokenClass::Comment)
            }
        }
    }

    fn block_comment(&mut self) {
        let mut depth = 0;
        while let Some(c) = self.rest().chars().next() {
            let opens = self.rest().starts_with("/*")
                && (depth == 0 || self.rules.contains(&NestedComments));
            if opens || self.rest().starts_with("*/") {
                depth += if opens { 1 } else { -1 };
                self.take(2, TokenClass::Comment);
                if depth == 0 {
                    return;
                }
            } else if is_space(c) || c == '*' && self.is_first_on_line() {
                self.skip(c);
            } else {
                self.take(word_or_mark(self.rest()), TokenClass::Comment);
            }
        }
    }

    /// An apostrophe in JSX text opens no string.
    fn closes_on_this_line(&self, quote: char) -> bool {
        let mut chars = self.rest().chars().skip(1);
        while let Some(c) = chars.next().filter(|c| *c != '\n') {
            if c == quote || c == '\\' && chars.next() == Some('\n') {
                return true;
            }
        }
        false
    }

    fn string(&mut self, opener_length: usize, closer: &str, escapes: Escapes) {
        self.take(opener_length, TokenClass::Text);
        let is_template = closer == "`" && self.rules.contains(&Templates);
        let mut length = 0;
        loop {
            let ahead = &self.rest()[length..];
            let Some(c) = ahead.chars().next() else { return self.take(length, TokenClass::Text) };
            if is_template && ahead.starts_with("${") {
                self.take(length, TokenClass::Text);
                self.take("${".len(), TokenClass::Text);
                self.templates.push(0);
                return;
            }
            if ahead.starts_with(closer) {
                self.take(length, TokenClass::Text);
                self.take(closer.len(), TokenClass::Text);
                return;
            }
            if c == '\n' {
                self.take(length, TokenClass::Text);
                length = 0;
                self.skip(c);
                // A docstring is indented with its block.
                if self.rules.contains(&Indentation) {
                    self.skip_all(&[' ', '\t']);
                }
                continue;
            }
            length += c.len_utf8();
            if c == '\\'
                && escapes == Escapes::Backslash
                && let Some(escaped) = ahead.chars().nth(1)
                && escaped != '\n'
            {
                length += escaped.len_utf8();
            }
        }
    }

    /// Rust's `r#"…"#`.
    fn take_raw_string(&mut self) -> bool {
        let Some(after) = self.rest().strip_prefix("r").or(self.rest().strip_prefix("br")) else {
            return false;
        };
        let hashes = &after[..after.len() - after.trim_start_matches('#').len()];
        let Some(content) = after[hashes.len()..].strip_prefix('"') else { return false };
        let opener_length = self.rest().len() - content.len();
        self.string(opener_length, &format!("\"{hashes}"), Escapes::None);
        true
    }

    /// The `R"x(…)x"` of C++.
    fn take_delimited_string(&mut self) -> bool {
        let Some(after) = self.rest().strip_prefix("R\"") else { return false };
        let Some(mark_length) = after.find(['(', '\n']) else { return false };
        let (mark, rest) = after.split_at(mark_length);
        let Some(content) = rest.strip_prefix('(') else { return false };
        let opener_length = self.rest().len() - content.len();
        self.string(opener_length, &format!("){mark}\""), Escapes::None);
        true
    }

    /// A slash where a value may stand, with another on its line, is a regular expression.
    fn take_regex(&mut self) -> bool {
        let before = self.tokens.iter().rev().find(|token| token.class != TokenClass::Comment);
        if before.is_some_and(|before| {
            before.class != TokenClass::Code || !BEFORE_REGEX.contains(&before.text)
        }) {
            return false;
        }
        let mut in_class = false;
        let mut chars = self.line_rest().char_indices().skip(1);
        while let Some((at, c)) = chars.next() {
            match c {
                '\\' => {
                    chars.next();
                }
                '[' | ']' => in_class = c == '[',
                '/' if !in_class => {
                    self.take(at + 1, TokenClass::Text);
                    return true;
                }
                _ => {}
            }
        }
        false
    }
}
