//! A file as the run of things that a formatter leaves alone.
//!
//! Stored shapes are hashes of these, so a change here needs a new version in `shape`.

mod optional_marks;

use super::lexer::{self, Token, TokenClass};
use crate::code::lang::Language;
use crate::code::lang::Lexing::{self, *};
use crate::model::frozen::{is_space, trim};

#[derive(Debug, Clone, Copy)]
pub struct Atom {
    pub hash: u64,
    pub line: u32,
    pub role: AtomRole,
    /// A semicolon that is no atom came right after it.
    pub is_terminated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AtomRole {
    Plain,
    /// A step of indentation, where that has meaning.
    Layout,
    Comma,
    /// It can carry on the expression of the line before.
    Operator,
}

/// The version of a shape says by which of these its atoms were made.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rules {
    /// Only Rust, Python, JavaScript, TypeScript and Go are lexed.
    First = 1,
    /// So are Java, C#, C, C++, Ruby and PHP.
    Second = 2,
}

impl Rules {
    /// The earliest that do justice to the file.
    pub fn best_for(path: &str) -> Self {
        let is_first_language = FIRST_LANGUAGES.iter().any(|ending| path.ends_with(ending));
        if Language::of(path).is_none() || is_first_language { Self::First } else { Self::Second }
    }
}

/// The files that [`Rules::First`] lexes.
const FIRST_LANGUAGES: [&str; 12] =
    [".rs", ".py", ".pyi", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx", ".go"];
const INDENTED_FORMATS: [&str; 9] =
    [".yml", ".yaml", ".mk", "Makefile", "justfile", ".sass", ".pug", ".haml", ".coffee"];

pub fn of(path: &str, text: &str, rules: Rules) -> Vec<Atom> {
    let is_among = |endings: &[&str]| endings.iter().any(|ending| path.ends_with(ending));
    match Language::of(path) {
        Some(language) if rules == Rules::best_for(path) => of_source(language.lexing, text),
        _ if is_among(&INDENTED_FORMATS) => of_text(&[Indentation], text),
        _ => of_text(&[], text),
    }
}

/// The text rule: each line that is not blank, less its outer white space.
fn of_text(rules: &[Lexing], text: &str) -> Vec<Atom> {
    let mut atoms = Vec::new();
    let mut levels = Vec::new();
    for (line, written) in (1..).zip(text.lines()) {
        let content = trim(written);
        if content.is_empty() {
            continue;
        }
        if rules.contains(&Indentation) {
            let indent = written.len() - written.trim_start_matches(is_space).len();
            layout(&mut levels, indent, line, &mut atoms);
        }
        atoms.push(atom(b'l', content.bytes(), line, AtomRole::Plain));
    }
    atoms
}

fn of_source(rules: &[Lexing], text: &str) -> Vec<Atom> {
    let tokens = lexer::tokens(rules, text);
    let optional = optional_marks::find(rules, &tokens);
    let has_free_quotes = rules.contains(&EitherQuote);
    let has_layout = rules.contains(&Indentation);
    let mut atoms: Vec<Atom> = Vec::with_capacity(tokens.len());
    let mut levels = Vec::new();
    let mut open_brackets = 0_usize;
    let mut last_quote = "";
    for (at, token) in tokens.iter().enumerate() {
        if let Some(indent) = token.indent
            && has_layout
            && open_brackets == 0
            && starts_statement(token, tokens[..at].last())
        {
            layout(&mut levels, indent, token.line, &mut atoms);
        }
        match (token.class, token.text) {
            (TokenClass::Code, "(" | "[" | "{") => open_brackets += 1,
            (TokenClass::Code, ")" | "]" | "}") => open_brackets = open_brackets.saturating_sub(1),
            (TokenClass::Text, "'" | "\"") => last_quote = token.text,
            _ => {}
        }
        if optional[at] {
            if token.text == ";"
                && let Some(last) = atoms.last_mut()
            {
                last.is_terminated = true;
            }
            continue;
        }
        let quote_matters =
            last_quote == "'" && rules.contains(&Interpolation) && has_interpolation(token.text);
        let (class, role) = match token.class {
            TokenClass::Text if quote_matters => (b'q', AtomRole::Plain),
            TokenClass::Text => (b's', AtomRole::Plain),
            TokenClass::Comment => (b'#', AtomRole::Plain),
            TokenClass::Code if token.text == "," => (b'c', AtomRole::Comma),
            TokenClass::Code if ".?+-*/%&|<>=".contains(token.text) => (b'c', AtomRole::Operator),
            TokenClass::Code => (b'c', AtomRole::Plain),
        };
        if token.class == TokenClass::Text && has_free_quotes {
            atoms.push(atom(class, without_quote_style(token.text), token.line, role));
        } else {
            atoms.push(atom(class, token.text.bytes(), token.line, role));
        }
    }
    atoms
}

/// Whether a token that opens its line outside brackets does not carry on the line before.
fn starts_statement(token: &Token, previous: Option<&Token>) -> bool {
    if token.class == TokenClass::Comment {
        return false;
    }
    let Some(previous) = previous else { return true };
    let opens_string = token.text.starts_with(['"', '\'']) && previous.class != TokenClass::Text;
    previous.text != "\\" && (token.class == TokenClass::Code || opens_string)
}

/// Whether double quotes would give the text another meaning.
fn has_interpolation(text: &str) -> bool {
    text.contains("#{")
        || text.contains('$')
        || text.replace("\\'", "").replace("\\\\", "").contains('\\')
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

/// One atom for each level that the line goes in or out, so a block may move as a whole.
fn layout(levels: &mut Vec<usize>, indent: usize, line: u32, atoms: &mut Vec<Atom>) {
    while levels.pop_if(|level| *level > indent).is_some() {
        atoms.push(atom(b'<', [], line, AtomRole::Layout));
    }
    if levels.last().is_none_or(|level| *level < indent) {
        levels.push(indent);
        atoms.push(atom(b'>', [], line, AtomRole::Layout));
    }
}

/// FNV-1a over a class and the text, mixed once more so that sums of atoms do not cancel.
fn atom(class: u8, bytes: impl IntoIterator<Item = u8>, line: u32, role: AtomRole) -> Atom {
    const FNV_OFFSET: u64 = 0xcbf2_9ce4_8422_2325;
    const FNV_PRIME: u64 = 0x0100_0000_01b3;
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let add = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME);
    let hash = bytes.into_iter().fold(add(FNV_OFFSET, class), add);
    let mixed = (hash ^ (hash >> 32)).wrapping_mul(GOLDEN_RATIO);
    Atom { hash: mixed, line, role, is_terminated: false }
}
