//! A file's text without its comments, which state nothing.

use super::lexer::{self, TokenClass};
use crate::code::lang::{Language, Lexing};
use crate::support::markdown::FencedBlocks;

/// How comments are written in a file that no lexer of ours reads.
struct Marks {
    /// They count at the start of a line or after white space, so a URL keeps its `#` and `//`.
    line: &'static [&'static str],
    block: Option<(&'static str, &'static str)>,
}

const HASH: Marks = Marks { line: &["#"], block: None };
const MARKUP: Marks = Marks { line: &[], block: Some(("<!--", "-->")) };
const C_BLOCK: Option<(&str, &str)> = Some(("/*", "*/"));

fn extension(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, extension)| extension)
}

pub fn is_markdown(path: &str) -> bool {
    matches!(extension(path), "md" | "mdx" | "mdc" | "markdown")
}

/// Every line keeps its number and its indentation.
pub fn without_comments(path: &str, text: &str) -> String {
    if let Some(language) = Language::of(path) {
        let code = of_source(language.lexing, text);
        return if extension(path) == "php" { by_marks(&HASH, &code) } else { code };
    }
    if is_markdown(path) {
        return of_markdown(text);
    }
    let marks = match extension(path) {
        "html" | "htm" | "xml" | "svg" | "plist" | "csproj" | "fsproj" | "props" | "config" => {
            MARKUP
        }
        "vue" | "svelte" | "astro" => Marks { line: &["//"], ..MARKUP },
        "ini" | "cfg" | "conf" | "cnf" | "properties" | "service" | "editorconfig" | "npmrc" => {
            Marks { line: &["#", ";"], block: None }
        }
        "sql" | "lua" | "hs" | "elm" => Marks { line: &["--"], block: C_BLOCK },
        "tf" | "tfvars" | "hcl" | "nix" | "php" => Marks { line: &["#", "//"], block: C_BLOCK },
        "json" | "jsonc" | "json5" | "css" | "scss" | "less" | "kt" | "kts" | "gradle"
        | "groovy" | "swift" | "scala" | "dart" | "proto" | "prisma" | "zig" | "sol" | "java"
        | "cs" | "c" | "h" | "cc" | "cpp" | "hpp" | "m" => Marks { line: &["//"], block: C_BLOCK },
        "clj" | "el" | "lisp" | "scm" => Marks { line: &[";"], block: None },
        "erl" | "tex" => Marks { line: &["%"], block: None },
        _ => HASH,
    };
    by_marks(&marks, text)
}

fn push_blanks(kept: &mut String, dropped: &str) {
    kept.extend(dropped.chars().map(|c| if c.is_whitespace() { c } else { ' ' }));
}

/// A string in triple quotes that is a statement of its own is a comment too.
fn of_source(rules: &[Lexing], text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut done = 0;
    let mut previous = "";
    // The open triple quotes, and whether they hold a docstring.
    let mut open: Option<(&str, bool)> = None;
    for token in lexer::tokens(rules, text) {
        let mut is_docstring = open.is_some_and(|(_, is_docstring)| is_docstring);
        if token.class == TokenClass::Text && matches!(token.text, "\"\"\"" | "'''") {
            match open {
                Some((quotes, _)) if quotes == token.text => open = None,
                Some(_) => {}
                None => {
                    is_docstring = rules.contains(&Lexing::Indentation)
                        && token.indent.is_some()
                        && !matches!(previous, "(" | "[" | "{" | "," | "=" | "+" | "\\");
                    open = Some((token.text, is_docstring));
                }
            }
        }
        if token.class == TokenClass::Comment || is_docstring {
            continue;
        }
        let start = token.text.as_ptr().addr() - text.as_ptr().addr();
        push_blanks(&mut kept, &text[done..start]);
        kept.push_str(token.text);
        done = start + token.text.len();
        previous = token.text;
    }
    push_blanks(&mut kept, &text[done..]);
    kept
}

fn of_markdown(text: &str) -> String {
    let fenced = FencedBlocks::of(text);
    let in_fences = Marks { line: &["#", "//"], block: None };
    let mut kept = String::with_capacity(text.len());
    for (number, line) in (1..).zip(by_marks(&MARKUP, text).split_inclusive('\n')) {
        if fenced.contains(number) {
            kept += &by_marks(&in_fences, line);
        } else {
            kept += line;
        }
    }
    kept
}

fn by_marks(marks: &Marks, text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let is_word_start = kept.is_empty() || kept.ends_with(char::is_whitespace);
        let comment_length = match marks.block {
            // The `/*` of a glob opens nothing.
            Some((opener, closer)) if rest.starts_with(opener) && (is_word_start || c == '<') => {
                Some(rest.find(closer).map_or(rest.len(), |at| at + closer.len()))
            }
            _ if is_word_start && marks.line.iter().any(|mark| rest.starts_with(mark)) => {
                Some(rest.find('\n').unwrap_or(rest.len()))
            }
            _ => None,
        };
        let length = match comment_length {
            Some(length) => length,
            None if marks.line.is_empty() || kept.ends_with(char::is_alphanumeric) => c.len_utf8(),
            None => quoted_length(rest).unwrap_or(c.len_utf8()),
        };
        let (piece, after) = rest.split_at(length);
        if comment_length.is_some() {
            push_blanks(&mut kept, piece);
        } else {
            kept.push_str(piece);
        }
        rest = after;
    }
    kept
}

/// The length of the string that the text starts with, if that closes on its line.
fn quoted_length(text: &str) -> Option<usize> {
    let mut chars = text.char_indices();
    let (_, quote) = chars.next().filter(|(_, c)| matches!(c, '"' | '\''))?;
    while let Some((at, c)) = chars.next() {
        match c {
            '\n' => break,
            '\\' => {
                chars.next();
            }
            _ if c == quote => return Some(at + 1),
            _ => {}
        }
    }
    None
}
