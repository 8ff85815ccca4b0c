//! A file as the run of things that a formatter leaves alone.
//!
//! Stored shapes are hashes of these, so a change here needs a new version in `shape`.

use super::lexer::{self, Class, Token};
use crate::lang::syntax::Language;
use crate::model::frozen::{is_alphanumeric, is_space, trim};

#[derive(Debug, Clone, Copy)]
pub struct Atom {
    pub hash: u64,
    pub line: u32,
    pub role: Role,
    /// A semicolon that is no atom came right after it.
    pub is_terminated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Plain,
    /// A step of indentation, where that has meaning.
    Layout,
    Comma,
    /// It can carry on the expression of the line before.
    Operator,
}

const INDENTED_FORMATS: [&str; 9] =
    [".yml", ".yaml", ".mk", "Makefile", "justfile", ".sass", ".pug", ".haml", ".coffee"];
/// Parentheses after these, up to the end of the statement, are a formatter's way to wrap a line.
const BEFORE_WRAPPING: [&str; 8] = ["=", "return", "import", "if", "elif", "while", "assert", ">"];

pub fn of(path: &str, text: &str) -> Vec<Atom> {
    match language_of(path) {
        Some(language) => of_source(language, text),
        None => of_text(text, INDENTED_FORMATS.iter().any(|ending| path.ends_with(ending))),
    }
}

/// Not [`Language::of`]: a file that gains a grammar there must keep its shapes.
fn language_of(path: &str) -> Option<Language> {
    Some(match path.rsplit_once('.')?.1 {
        "rs" => Language::Rust,
        "py" | "pyi" => Language::Python,
        "js" | "mjs" | "cjs" | "jsx" => Language::JavaScript,
        "ts" | "mts" | "cts" => Language::TypeScript,
        "tsx" => Language::Tsx,
        "go" => Language::Go,
        _ => return None,
    })
}

/// The text rule: each line that is not blank, less its outer white space.
fn of_text(text: &str, has_layout: bool) -> Vec<Atom> {
    let (mut atoms, mut levels) = (Vec::new(), Vec::new());
    for (line, content) in (1..).zip(text.lines()).filter(|(_, content)| !trim(content).is_empty())
    {
        if has_layout {
            layout(
                &mut levels,
                content.len() - content.trim_start_matches(is_space).len(),
                line,
                &mut atoms,
            );
        }
        atoms.push(atom(b'l', trim(content).bytes(), line, Role::Plain));
    }
    atoms
}

fn of_source(language: Language, text: &str) -> Vec<Atom> {
    let tokens = lexer::tokens(language, text);
    let optional = optional_marks(language, &tokens);
    let has_free_quotes = language.is_script() || language == Language::Python;
    let (mut atoms, mut levels, mut depth) =
        (Vec::<Atom>::with_capacity(tokens.len()), Vec::new(), 0_usize);
    for (at, token) in tokens.iter().enumerate() {
        let is_code = token.class == Class::Code;
        let starts_statement = || {
            depth == 0
                && at.checked_sub(1).is_none_or(|before| {
                    tokens[before].text != "\\"
                        && (is_code
                            || token.text.starts_with(['"', '\''])
                                && tokens[before].class != Class::Text)
                })
        };
        if let Some(indent) = token.indent.filter(|_| {
            language == Language::Python && token.class != Class::Comment && starts_statement()
        }) {
            layout(&mut levels, indent, token.line, &mut atoms);
        }
        match token.text {
            "(" | "[" | "{" if is_code => depth += 1,
            ")" | "]" | "}" if is_code => depth = depth.saturating_sub(1),
            _ => {}
        }
        if optional[at] {
            atoms.last_mut().into_iter().for_each(|last| last.is_terminated |= token.text == ";");
            continue;
        }
        atoms.push(match token.class {
            Class::Text if has_free_quotes => {
                atom(b's', without_quote_style(token.text), token.line, Role::Plain)
            }
            Class::Text => atom(b's', token.text.bytes(), token.line, Role::Plain),
            Class::Comment => atom(b'#', token.text.bytes(), token.line, Role::Plain),
            Class::Code if token.text == "," => {
                atom(b'c', token.text.bytes(), token.line, Role::Comma)
            }
            Class::Code if ".?+-*/%&|<>=".contains(token.text) => {
                atom(b'c', token.text.bytes(), token.line, Role::Operator)
            }
            Class::Code => atom(b'c', token.text.bytes(), token.line, Role::Plain),
        });
    }
    atoms
}

/// Delimiters are all one kind of quote, and a quote inside a string loses its backslash.
fn without_quote_style(text: &str) -> impl Iterator<Item = u8> {
    let is_delimiter = matches!(text, "'" | "'''");
    let bytes = text.as_bytes();
    let is_escape =
        |at: usize| bytes[at] == b'\\' && matches!(bytes.get(at + 1), Some(b'"' | b'\''));
    (0..bytes.len())
        .filter(move |at| !is_escape(*at))
        .map(move |at| if is_delimiter { b'"' } else { bytes[at] })
}

/// Marks that formatters add and remove: trailing commas, semicolons, and parentheses that only wrap.
fn optional_marks(language: Language, tokens: &[Token<'_>]) -> Vec<bool> {
    let mut optional = vec![false; tokens.len()];
    let code: Vec<usize> =
        (0..tokens.len()).filter(|at| tokens[*at].class != Class::Comment).collect();
    let mark = |position: usize| {
        code.get(position)
            .map(|at| &tokens[*at])
            .filter(|token| token.class == Class::Code)
            .map_or("", |token| token.text)
    };
    // Each open bracket's position, with the commas directly inside it.
    let mut open: Vec<(usize, usize)> = Vec::new();
    for position in 0..code.len() {
        let before = mark(position.wrapping_sub(1));
        match mark(position) {
            "(" | "[" | "{" => open.push((position, 0)),
            "," => open.last_mut().into_iter().for_each(|(_, commas)| *commas += 1),
            ";" if language.is_script() || language == Language::Go => {
                optional[code[position]] = open.last().is_none_or(|(at, _)| mark(*at) != "(")
            }
            "|" if language.is_script() => optional[code[position]] = matches!(before, "=" | ":"),
            ">" if before == "," => optional[code[position - 1]] = true,
            closer @ (")" | "]" | "}") => {
                let Some((opener, commas)) = open.pop() else { continue };
                let lead = mark(opener.wrapping_sub(1));
                let is_call = lead.ends_with(|c: char| is_alphanumeric(c) || "_)]!>".contains(c))
                    && (matches!(lead, "import" | ">") || !BEFORE_WRAPPING.contains(&lead));
                let is_single_tuple = closer == ")"
                    && commas == 1
                    && !is_call
                    && matches!(language, Language::Python | Language::Rust);
                if before == "," && !is_single_tuple {
                    optional[code[position - 1]] = true;
                }
                let ends_line = code
                    .get(position + 1)
                    .is_none_or(|next| tokens[*next].line > tokens[code[position]].line);
                let is_arrow_parameter = language.is_script()
                    && position == opener + 2
                    && (mark(position + 1), mark(position + 2)) == ("=", ">");
                let only_wraps = (language.is_script() || language == Language::Python)
                    && BEFORE_WRAPPING.contains(&lead)
                    && (commas == 0 || lead == "import")
                    && position > opener + 1
                    && (ends_line || matches!(mark(position + 1), ";" | ":"))
                    && (language == Language::Python || matches!(lead, "=" | "return" | ">"));
                if closer == ")" && (is_arrow_parameter || only_wraps) {
                    (optional[code[opener]], optional[code[position]]) = (true, true);
                }
            }
            _ => {}
        }
    }
    optional
}

/// One atom for each level that the line goes in or out, so a block may move as a whole.
fn layout(levels: &mut Vec<usize>, indent: usize, line: u32, atoms: &mut Vec<Atom>) {
    while levels.pop_if(|level| *level > indent).is_some() {
        atoms.push(atom(b'<', [], line, Role::Layout));
    }
    if levels.last().is_none_or(|level| *level < indent) {
        levels.push(indent);
        atoms.push(atom(b'>', [], line, Role::Layout));
    }
}

/// FNV-1a over a class and the text, mixed once more so that sums of atoms do not cancel.
fn atom(class: u8, bytes: impl IntoIterator<Item = u8>, line: u32, role: Role) -> Atom {
    let hash = [class].into_iter().chain(bytes).fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    });
    Atom {
        hash: (hash ^ hash >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15),
        line,
        role,
        is_terminated: false,
    }
}
