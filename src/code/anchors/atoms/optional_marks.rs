//! Marks that formatters add and remove: trailing commas, semicolons, and parentheses that only
//! wrap.
//!
//! Stored shapes leave these out, so a change here needs a new version in `shape`.

use crate::code::anchors::lexer::{Token, TokenClass};
use crate::code::lang::Lexing::{self, *};
use crate::model::frozen::is_alphanumeric;

/// Parentheses after these, up to the end of the statement, are a formatter's way to wrap a line.
const BEFORE_WRAPPING: [&str; 8] = ["=", "return", "import", "if", "elif", "while", "assert", ">"];

/// For each token, whether it is such a mark.
pub fn find(rules: &[Lexing], tokens: &[Token]) -> Vec<bool> {
    let code = Uncommented::of(rules, tokens);
    let mut optional = vec![false; tokens.len()];
    let mut set_optional = |position: usize| optional[code.places[position]] = true;
    let mut open: Vec<Bracket> = Vec::new();
    for position in 0..code.places.len() {
        let before = code.mark_before(position);
        match code.mark(position) {
            "(" | "[" | "{" => open.push(Bracket { position, commas: 0 }),
            "," => {
                if let Some(bracket) = open.last_mut() {
                    bracket.commas += 1;
                }
            }
            ";" if code.has(OptionalSemicolons) => {
                // Those of `for (;;)` are needed.
                let is_needed =
                    open.last().is_some_and(|bracket| code.mark(bracket.position) == "(");
                if !is_needed {
                    set_optional(position);
                }
            }
            "|" if code.has(OptionalScriptMarks) && matches!(before, "=" | ":") => {
                set_optional(position)
            }
            "\\" if code.has(LineSplices) => set_optional(position),
            ">" if before == "," => set_optional(position - 1),
            closer @ (")" | "]" | "}") => {
                let Some(bracket) = open.pop() else { continue };
                let is_round = closer == ")";
                if before == "," && !(is_round && code.is_single_tuple(&bracket)) {
                    set_optional(position - 1);
                }
                if is_round
                    && (code.is_arrow_parameter(&bracket, position)
                        || code.only_wraps(&bracket, position))
                {
                    set_optional(bracket.position);
                    set_optional(position);
                }
            }
            _ => {}
        }
    }
    optional
}

/// A bracket that is open.
struct Bracket {
    position: usize,
    /// Those directly inside it.
    commas: usize,
}

/// The tokens that are not comments. A position counts only these.
struct Uncommented<'a> {
    rules: &'a [Lexing],
    tokens: &'a [Token<'a>],
    /// For each position, its place among all tokens.
    places: Vec<usize>,
}

impl<'a> Uncommented<'a> {
    fn of(rules: &'a [Lexing], tokens: &'a [Token<'a>]) -> Self {
        let places =
            (0..tokens.len()).filter(|at| tokens[*at].class != TokenClass::Comment).collect();
        Self { rules, tokens, places }
    }

    fn has(&self, rule: Lexing) -> bool {
        self.rules.contains(&rule)
    }

    /// Empty for a string, and past the end.
    fn mark(&self, position: usize) -> &'a str {
        match self.places.get(position).map(|at| &self.tokens[*at]) {
            Some(token) if token.class == TokenClass::Code => token.text,
            _ => "",
        }
    }

    fn mark_before(&self, position: usize) -> &'a str {
        if position == 0 { "" } else { self.mark(position - 1) }
    }

    fn ends_line(&self, position: usize) -> bool {
        let line = self.tokens[self.places[position]].line;
        self.places.get(position + 1).is_none_or(|next| self.tokens[*next].line > line)
    }

    /// As in `(x,)`, but not in `f(x,)`.
    fn is_single_tuple(&self, bracket: &Bracket) -> bool {
        let lead = self.mark_before(bracket.position);
        let follows_value = lead.ends_with(|c: char| is_alphanumeric(c) || "_)]!>".contains(c));
        let is_call =
            follows_value && (matches!(lead, "import" | ">") || !BEFORE_WRAPPING.contains(&lead));
        self.has(SingleTuples) && bracket.commas == 1 && !is_call
    }

    /// As in `(x) => x`.
    fn is_arrow_parameter(&self, bracket: &Bracket, closer: usize) -> bool {
        self.has(OptionalScriptMarks)
            && closer == bracket.position + 2
            && self.mark(closer + 1) == "="
            && self.mark(closer + 2) == ">"
    }

    /// As in `return (a + b)`.
    fn only_wraps(&self, bracket: &Bracket, closer: usize) -> bool {
        let lead = self.mark_before(bracket.position);
        if !self.has(WrappedValues) || !BEFORE_WRAPPING.contains(&lead) {
            return false;
        }
        let is_tuple = bracket.commas > 0 && lead != "import";
        let is_empty = closer == bracket.position + 1;
        let ends_statement = self.ends_line(closer) || matches!(self.mark(closer + 1), ";" | ":");
        let is_value = matches!(lead, "=" | "return" | ">");
        !is_tuple && !is_empty && ends_statement && (is_value || self.has(WrappedClauses))
    }
}
