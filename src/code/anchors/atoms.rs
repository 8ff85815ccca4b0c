//! A file as the run of things that a formatter leaves alone.
//!
//! Stored shapes are hashes of these, so a change here needs a new version in `shape`.

use super::lexer::{self, Class, Token};
use crate::code::lang::Language;
use crate::code::lang::Lexing::{self, *};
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
/// Parentheses after these, up to the end of the statement, are a formatter's way to wrap a line.
const BEFORE_WRAPPING: [&str; 8] = ["=", "return", "import", "if", "elif", "while", "assert", ">"];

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
    let (mut atoms, mut levels) = (Vec::new(), Vec::new());
    for (line, content) in (1..).zip(text.lines()).filter(|(_, content)| !trim(content).is_empty())
    {
        if rules.contains(&Indentation) {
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

fn of_source(rules: &[Lexing], text: &str) -> Vec<Atom> {
    let tokens = lexer::tokens(rules, text);
    let optional = optional_marks(rules, &tokens);
    let (has_free_quotes, has_layout) =
        (rules.contains(&EitherQuote), rules.contains(&Indentation));
    let (mut atoms, mut levels, mut depth) =
        (Vec::<Atom>::with_capacity(tokens.len()), Vec::new(), 0_usize);
    let mut quote = "";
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
        if let Some(indent) = token.indent
            && has_layout
            && token.class != Class::Comment
            && starts_statement()
        {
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
        if token.class == Class::Text && matches!(token.text, "'" | "\"") {
            quote = token.text;
        }
        let is_literal =
            quote == "'" && rules.contains(&Interpolation) && has_interpolation(token.text);
        let (class, role) = match token.class {
            Class::Text if is_literal => (b'q', Role::Plain),
            Class::Text => (b's', Role::Plain),
            Class::Comment => (b'#', Role::Plain),
            Class::Code if token.text == "," => (b'c', Role::Comma),
            Class::Code if ".?+-*/%&|<>=".contains(token.text) => (b'c', Role::Operator),
            Class::Code => (b'c', Role::Plain),
        };
        atoms.push(match token.class == Class::Text && has_free_quotes {
            true => atom(class, without_quote_style(token.text), token.line, role),
            false => atom(class, token.text.bytes(), token.line, role),
        });
    }
    atoms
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

/// Marks that formatters add and remove: trailing commas, semicolons, and parentheses that only
/// wrap.
fn optional_marks(rules: &[Lexing], tokens: &[Token]) -> Vec<bool> {
    let has = |rule| rules.contains(&rule);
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
            ";" if has(OptionalSemicolons) => {
                optional[code[position]] = open.last().is_none_or(|(at, _)| mark(*at) != "(")
            }
            "|" if has(OptionalScriptMarks) => {
                optional[code[position]] = matches!(before, "=" | ":")
            }
            "\\" if has(LineSplices) => optional[code[position]] = true,
            ">" if before == "," => optional[code[position - 1]] = true,
            closer @ (")" | "]" | "}") => {
                let Some((opener, commas)) = open.pop() else { continue };
                let lead = mark(opener.wrapping_sub(1));
                let is_call = lead.ends_with(|c: char| is_alphanumeric(c) || "_)]!>".contains(c))
                    && (matches!(lead, "import" | ">") || !BEFORE_WRAPPING.contains(&lead));
                let is_single_tuple = closer == ")" && commas == 1 && !is_call && has(SingleTuples);
                if before == "," && !is_single_tuple {
                    optional[code[position - 1]] = true;
                }
                let ends_line = code
                    .get(position + 1)
                    .is_none_or(|next| tokens[*next].line > tokens[code[position]].line);
                let is_arrow_parameter = has(OptionalScriptMarks)
                    && position == opener + 2
                    && (mark(position + 1), mark(position + 2)) == ("=", ">");
                let only_wraps = has(WrappedValues)
                    && BEFORE_WRAPPING.contains(&lead)
                    && (commas == 0 || lead == "import")
                    && position > opener + 1
                    && (ends_line || matches!(mark(position + 1), ";" | ":"))
                    && (has(WrappedClauses) || matches!(lead, "=" | "return" | ">"));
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
