//! Splitting source into code, comments and strings.
//!
//! This is not tree-sitter: reads cannot afford a parse, and stored shapes must not change with a
//! grammar.

use crate::code::lang::Lexing::{self, *};
use crate::model::frozen::{is_alphanumeric, is_space};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Code,
    Comment,
    /// A delimiter, or one line of a string's content.
    Text,
}

#[derive(Debug, Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub class: Class,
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

fn word_or_mark(text: &str) -> usize {
    match text.chars().next() {
        Some(first) if !is_word(first) => first.len_utf8(),
        _ => text.find(|c| !is_word(c)).unwrap_or(text.len()),
    }
}

impl<'a> Lexer<'a> {
    fn rest(&self) -> &'a str {
        &self.source[self.at..]
    }

    fn line_rest(&self) -> &'a str {
        &self.rest()[..memchr::memchr(b'\n', self.rest().as_bytes()).unwrap_or(self.rest().len())]
    }

    fn take(&mut self, length: usize, class: Class) {
        let is_first = self.tokens.last().is_none_or(|last| last.line < self.line);
        self.tokens.push(Token {
            text: &self.rest()[..length],
            class,
            line: self.line,
            indent: is_first.then(|| self.at - self.line_start),
        });
        self.at += length;
    }

    fn skip(&mut self, c: char) {
        self.at += c.len_utf8();
        if c == '\n' {
            (self.line, self.line_start) = (self.line + 1, self.at);
        }
    }

    fn skip_all(&mut self, marks: &[char]) {
        self.at = self.source.len() - self.rest().trim_start_matches(marks).len();
    }

    fn next(&mut self, c: char) {
        let (rest, rules) = (self.rest(), self.rules);
        let has = |rule| rules.contains(&rule);
        match c {
            _ if is_space(c) => self.skip(c),
            '#' if has(HashComments) => self.line_comment('#'),
            '/' if !has(HashComments) && rest.starts_with("//") => self.line_comment('/'),
            '/' if !has(HashComments) && rest.starts_with("/*") => self.block_comment(),
            '/' if has(Regexes) && self.regex() => {}
            '"' | '\'' if has(TripleQuotes) && rest.as_bytes().starts_with(&[c as u8; 3]) => {
                self.string(3, &rest[..3], Escapes::Backslash)
            }
            '`' if has(Templates) => self.string(1, "`", Escapes::Backslash),
            '`' if has(RawBackticks) => self.string(1, "`", Escapes::None),
            '"' if has(RustLiterals) => self.string(1, "\"", Escapes::Backslash),
            '\'' if has(RustLiterals)
                && !rest.starts_with("'\\")
                && rest.chars().nth(2) != Some('\'') =>
            {
                self.take(1, Class::Code)
            }
            '"' | '\'' if self.closes_on_this_line(c) => {
                self.string(1, &rest[..1], Escapes::Backslash)
            }
            '@' if has(VerbatimStrings) && rest.starts_with("@\"") => {
                self.string(2, "\"", Escapes::None)
            }
            'R' if has(DelimitedStrings) && self.delimited_string() => {}
            'r' | 'b' if has(RustLiterals) && self.raw_string() => {}
            '}' if self.templates.last() == Some(&0) => {
                self.templates.pop();
                self.string(1, "`", Escapes::Backslash);
            }
            _ => {
                if let Some(open) = self.templates.last_mut() {
                    *open = *open + usize::from(c == '{') - usize::from(c == '}');
                }
                self.take(word_or_mark(rest), Class::Code);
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
                self.take(word_or_mark(self.rest()), Class::Comment)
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
                self.take(2, Class::Comment);
                if depth == 0 {
                    return;
                }
            } else if is_space(c)
                || c == '*' && self.tokens.last().is_some_and(|last| last.line < self.line)
            {
                self.skip(c);
            } else {
                self.take(word_or_mark(self.rest()), Class::Comment);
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
        self.take(opener_length, Class::Text);
        let is_template = closer == "`" && self.rules.contains(&Templates);
        let mut length = 0;
        loop {
            let ahead = &self.rest()[length..];
            let Some(c) = ahead.chars().next() else { return self.take(length, Class::Text) };
            let interpolates = is_template && ahead.starts_with("${");
            if interpolates || ahead.starts_with(closer) {
                self.take(length, Class::Text);
                self.templates.extend(interpolates.then_some(0));
                return self.take(if interpolates { 2 } else { closer.len() }, Class::Text);
            }
            if c == '\n' {
                self.take(std::mem::take(&mut length), Class::Text);
                self.skip(c);
                // A docstring is indented with its block.
                if self.rules.contains(&Indentation) {
                    self.skip_all(&[' ', '\t']);
                }
                continue;
            }
            let escaped = ahead
                .chars()
                .nth(1)
                .filter(|next| escapes == Escapes::Backslash && c == '\\' && *next != '\n');
            length += c.len_utf8() + escaped.map_or(0, char::len_utf8);
        }
    }

    fn raw_string(&mut self) -> bool {
        let Some(after) = self.rest().strip_prefix("r").or(self.rest().strip_prefix("br")) else {
            return false;
        };
        let hashes = &after[..after.len() - after.trim_start_matches('#').len()];
        let is_raw = after[hashes.len()..].starts_with('"');
        if is_raw {
            self.string(
                self.rest().len() - after.len() + hashes.len() + 1,
                &format!("\"{hashes}"),
                Escapes::None,
            );
        }
        is_raw
    }

    fn delimited_string(&mut self) -> bool {
        let opening = self.rest().strip_prefix("R\"").and_then(|it| it.split_once(['(', '\n']));
        let is_whole = |(mark, _): &(&str, &str)| self.rest()[2 + mark.len()..].starts_with('(');
        let Some((mark, _)) = opening.filter(is_whole) else { return false };
        self.string(mark.len() + 3, &format!("){mark}\""), Escapes::None);
        true
    }

    /// A slash where a value may stand, with another on its line, is a regular expression.
    fn regex(&mut self) -> bool {
        let before = self.tokens.iter().rev().find(|token| token.class != Class::Comment);
        if before.is_some_and(|before| {
            before.class != Class::Code || !BEFORE_REGEX.contains(&before.text)
        }) {
            return false;
        }
        let (mut in_class, mut chars) = (false, self.line_rest().char_indices().skip(1));
        while let Some((at, c)) = chars.next() {
            match c {
                '\\' => drop(chars.next()),
                '[' | ']' => in_class = c == '[',
                '/' if !in_class => {
                    self.take(at + 1, Class::Text);
                    return true;
                }
                _ => {}
            }
        }
        false
    }
}
