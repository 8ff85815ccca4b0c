//! What is particular to each programming language. A language is one file and one entry of
//! [`LANGUAGES`].

#[cfg(feature = "more-languages")]
mod c;
#[cfg(feature = "more-languages")]
mod csharp;
mod damage;
mod definitions;
mod file;
mod go;
#[cfg(feature = "more-languages")]
mod java;
mod javascript;
pub mod names;
#[cfg(feature = "more-languages")]
mod php;
mod python;
#[cfg(feature = "more-languages")]
mod ruby;
mod rust;
#[cfg(test)]
mod tests;

use tree_sitter::{Node, Parser, Tree};

use definitions::Level;
pub use definitions::{Definition, definitions};
pub use file::{Fact, Facts, facts};
use file::{RouterStep, SourceFile};

pub static LANGUAGES: &[Language] = &[
    rust::LANGUAGE,
    python::LANGUAGE,
    javascript::LANGUAGE,
    go::LANGUAGE,
    #[cfg(feature = "more-languages")]
    java::LANGUAGE,
    #[cfg(feature = "more-languages")]
    csharp::LANGUAGE,
    #[cfg(feature = "more-languages")]
    c::LANGUAGE,
    #[cfg(feature = "more-languages")]
    ruby::LANGUAGE,
    #[cfg(feature = "more-languages")]
    php::LANGUAGE,
];

/// Words, or kinds of node as the language's grammar names them.
type Names = &'static [&'static str];

pub struct Language {
    pub name: &'static str,
    extensions: Names,
    /// The grammar for a path.
    grammar: fn(&str) -> tree_sitter::Language,
    /// How the names of generated files end.
    pub generated: Names,
    /// Stored shapes depend on these, so a change needs a new version of shapes.
    pub lexing: &'static [Lexing],

    /// The words that stand before a name where it is defined.
    pub keywords: Names,
    /// Definitions that have their name in the field `name`.
    definitions: Names,
    /// The name that any other node defines.
    define: fn(&SourceFile, Node, Level) -> Option<String>,
    /// What gives its name to the definitions inside it, and is none itself.
    qualifiers: Names,
    /// What stands around a definition and belongs to it.
    wrappers: Names,
    /// What stands before a definition and belongs to it.
    attributes: Names,
    functions: Names,

    /// What a method calls its own object.
    receivers: Names,
    /// What limits a binding, besides a function.
    scopes: Names,
    /// Whether binding a name again makes a new variable.
    shadows: bool,
    /// Each kind of `object.member`, with the fields of its two sides.
    members: &'static [[&'static str; 3]],
    /// The dotted name of an expression that is neither an identifier nor a member.
    resolve: for<'f, 'a> fn(&'f SourceFile<'a>, Node<'a>) -> Option<&'f str>,
    /// Notes a node's bindings and imports, and says whether to judge it once all are known.
    gather: for<'a> fn(&mut SourceFile<'a>, Node<'a>, &str) -> bool,
    /// Notes the variables that a node reads and the routes that it adds. Its result only lets it
    /// give up with `?`.
    judge: for<'a> fn(&mut SourceFile<'a>, Node<'a>) -> Option<()>,
    /// What an expression has to do with a router.
    step: for<'a> fn(&SourceFile<'a>, Node<'a>) -> Option<RouterStep<'a>>,
}

/// How a language's tokens differ from C's, and which of them a formatter may change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lexing {
    HashComments,
    NestedComments,
    Regexes,
    /// Backticks, with `${…}` inside.
    Templates,
    RawBackticks,
    TripleQuotes,
    /// Strings run over lines and may be `r#"raw"#`, and a lone `'` opens a lifetime.
    RustLiterals,
    /// Blocks have no braces, and a definition opens its line.
    Indentation,
    EitherQuote,
    OptionalSemicolons,
    /// The `|` before a union, and the parentheses of `(x) => x`.
    OptionalScriptMarks,
    /// The comma of `(x,)` has meaning.
    SingleTuples,
    /// Parentheses may wrap what is assigned or returned.
    WrappedValues,
    /// They may wrap a condition or a list of imports too.
    WrappedClauses,
    /// `@"…"`, which has no escapes.
    VerbatimStrings,
    /// `R"x(…)x"`.
    DelimitedStrings,
    /// A backslash only joins lines.
    LineSplices,
    /// The kind of quote matters for a string with a variable or an escape in it.
    Interpolation,
}

impl Language {
    /// What a language need not say.
    #[cfg(feature = "more-languages")]
    const PLAIN: Self = Self {
        generated: &[],
        qualifiers: &[],
        wrappers: &[],
        attributes: &[],
        receivers: &[],
        scopes: &[],
        members: &[],
        resolve: |_, _| None,
        step: |_, _| None,
        ..go::LANGUAGE
    };

    pub fn of(path: &str) -> Option<&'static Self> {
        let extension = path.rsplit_once('.')?.1;
        LANGUAGES.iter().find(|language| language.extensions.contains(&extension))
    }
}

/// A syntax tree takes some 250 bytes for each word and mark.
pub const MOST_TOKENS_TO_PARSE: usize = 1_100_000;

/// Whether the text has more words and marks than this.
pub fn has_more_tokens(text: &str, limit: usize) -> bool {
    if text.len() <= limit {
        return false;
    }
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || *byte == b'_';
    let runs = text.as_bytes().chunk_by(|one, next| is_word(one) && is_word(next));
    let mut tokens = runs.filter(|run| !run[0].is_ascii_whitespace());
    tokens.nth(limit).is_some()
}

/// The tree of a source file, which may hold error nodes.
pub fn parse(path: &str, text: &str) -> Option<Tree> {
    if has_more_tokens(text, MOST_TOKENS_TO_PARSE) {
        return None;
    }
    let mut parser = Parser::new();
    // The grammars are linked in, and the tests load each.
    parser.set_language(&(Language::of(path)?.grammar)(path)).ok()?;
    parser.parse(text, None)
}
