//! The sections of a file: headings, tables, blocks, classes and functions.
//!
//! A value in one of them says nothing about a key that names another.

use std::collections::{BTreeSet, HashMap};
use std::ops::{Range, RangeInclusive};

use super::comments::{is_markdown, without_comments};
use super::drift::tokens;
use super::statement::{is_generic, words_in};
use crate::code::lang::Language;
use crate::model::{Claim, canonical};
use crate::support::markdown::FencedBlocks;

type Names = BTreeSet<String>;

/// What ends a piece of a line.
const SEPARATORS: [&str; 4] = [",", ";", "{", "}"];
/// Each of these rules out the others, whether or not the file has a section for it.
const ENVIRONMENTS: [&str; 4] = ["dev", "test", "staging", "prod"];
/// Deeper sections count as part of the one around them, which bounds the work.
const DEEPEST: usize = 64;

#[derive(Default)]
pub struct Sections {
    /// The file's lines without their comments.
    lines: Vec<String>,
    pieces: Vec<Piece>,
    sections: Vec<Section>,
    pieces_by_word: HashMap<String, Vec<usize>>,
    sections_by_word: HashMap<String, Vec<usize>>,
}

/// A part of a line between separators.
struct Piece {
    line: usize,
    /// Its tokens, each between spaces.
    text: String,
    section: Option<usize>,
    /// The words of what it assigns to, or else all of its words.
    names: Names,
    assigns: bool,
    /// What it assigns is written out, and not computed.
    assigns_literal: bool,
}

struct Section {
    parent: Option<usize>,
    names: Names,
    pieces: Range<usize>,
}

/// What opened a section, which says what closes it.
#[derive(Clone, Copy, PartialEq)]
enum Opener {
    Heading { level: usize },
    Line { indent: usize },
    Brace,
}

impl Sections {
    pub fn of(path: &str, text: &str) -> Self {
        let code = without_comments(path, text);
        let mut reader = Reader {
            found: Self { lines: code.lines().map(str::to_owned).collect(), ..Self::default() },
            open: Vec::new(),
            is_source: Language::of(path).is_some(),
            is_json: path.ends_with(".json"),
            fences: if is_markdown(path) { Some(FencedBlocks::of(text)) } else { None },
        };
        for (number, line) in (1..).zip(code.lines()) {
            reader.read_line(number, line);
        }
        reader.close_while(|_| true);
        let mut found = reader.found;
        for (at, piece) in found.pieces.iter().enumerate() {
            if piece.assigns_literal {
                for word in &piece.names {
                    found.pieces_by_word.entry(word.clone()).or_default().push(at);
                }
            }
        }
        for (at, section) in found.sections.iter().enumerate() {
            if !section.pieces.is_empty() {
                for word in &section.names {
                    found.sections_by_word.entry(word.clone()).or_default().push(at);
                }
            }
        }
        found
    }

    /// The lines without their comments. They are counted from 1.
    pub fn code_of(&self, lines: &RangeInclusive<usize>) -> String {
        let end = self.lines.len().min(*lines.end());
        self.lines.get(lines.start().saturating_sub(1)..end).unwrap_or_default().join("\n")
    }

    /// Whether the lines have the claim's value in a place that can be its key's.
    pub fn has_in_place(&self, lines: &RangeInclusive<usize>, claim: &Claim) -> bool {
        let Some(start_of_value) = first_piece(&claim.object) else { return false };
        let subject = claim.subject.rsplit([':', '#']).next().unwrap_or_default();
        let key = names_in(&[subject, &claim.predicate]);
        let first = self.pieces.partition_point(|piece| piece.line < *lines.start());
        let cited = self.pieces[first..].iter().take_while(|piece| lines.contains(&piece.line));
        let mut holders = cited.filter(|piece| piece.text.contains(&start_of_value));
        holders.any(|piece| !self.is_misplaced(piece, &key, &start_of_value))
    }

    fn is_misplaced(&self, piece: &Piece, key: &Names, value: &str) -> bool {
        let around = self.names_around(piece);
        let named = &around & key;
        let missing = key - &around;
        let has_environment = |names: &Names| ENVIRONMENTS.iter().any(|name| names.contains(*name));
        // A predicate such as `test_command` names no environment.
        let wants_other =
            missing.iter().any(|word| word != "test" && ENVIRONMENTS.contains(&&**word));
        if wants_other && has_environment(&(&around - key)) && !has_environment(&named) {
            return true;
        }
        let is_rival = |other: &Piece| {
            piece.assigns
                && other.assigns_literal
                && !other.text.contains(value)
                && !other.names.is_disjoint(key)
                && self.names_around(other).is_superset(&named)
        };
        for word in &missing {
            let assignments = self.pieces_by_word.get(word).into_iter().flatten();
            if assignments.map(|at| &self.pieces[*at]).any(is_rival) {
                return true;
            }
            for at in self.sections_by_word.get(word).into_iter().flatten() {
                let section = &self.sections[*at];
                if self.is_meant_instead(section, piece, key)
                    || self.pieces[section.pieces.clone()].iter().any(is_rival)
                {
                    return true;
                }
            }
        }
        false
    }

    /// Whether the section stands beside one of the piece's, and the key names all that sets it apart.
    fn is_meant_instead(&self, section: &Section, piece: &Piece, key: &Names) -> bool {
        self.enclosing(piece).any(|own| {
            own.parent == section.parent
                && !own.names.is_subset(key)
                && !own.names.is_subset(&section.names)
                && (&section.names - &own.names).is_subset(key)
        })
    }

    fn enclosing(&self, piece: &Piece) -> impl Iterator<Item = &Section> {
        let innermost = piece.section.map(|at| &self.sections[at]);
        std::iter::successors(innermost, |section| section.parent.map(|at| &self.sections[at]))
    }

    fn names_around(&self, piece: &Piece) -> Names {
        let headings = self.enclosing(piece).flat_map(|section| &section.names);
        headings.chain(&piece.names).cloned().collect()
    }
}

struct Reader {
    found: Sections,
    /// The sections around the next piece, the outermost first.
    open: Vec<(Opener, usize)>,
    is_source: bool,
    /// Its braces count across lines. Elsewhere indentation does, which a string cannot unbalance.
    is_json: bool,
    /// Only Markdown has them.
    fences: Option<FencedBlocks>,
}

impl Reader {
    fn read_line(&mut self, number: usize, line: &str) {
        let content = canonical(line);
        let all = tokens(&content);
        // A brace on a line of its own belongs to the line above.
        if all.is_empty() || all == ["{"] && !self.is_json {
            return;
        }
        if self.is_json {
            return self.read_pieces(number, &all);
        }
        let indent = line.len() - line.trim_start().len();
        let opener = match self.heading_level(number, &content, &all) {
            Some(level) => Opener::Heading { level },
            None => Opener::Line { indent },
        };
        self.close_while(|open| match (open, opener) {
            (Opener::Heading { level: above }, Opener::Heading { level }) => above >= level,
            (Opener::Heading { .. }, _) => false,
            (Opener::Line { indent: above }, Opener::Line { .. }) => above >= indent,
            _ => true,
        });
        self.read_pieces(number, &all);
        self.close_while(|open| open == Opener::Brace);
        self.begin(opener, &all);
    }

    fn heading_level(&self, number: usize, content: &str, all: &[&str]) -> Option<usize> {
        if let Some(fences) = &self.fences
            && !fences.contains(number)
        {
            let title = content.trim_start_matches('#');
            let level = content.len() - title.len();
            return if level > 0 && title.starts_with(' ') { Some(level) } else { None };
        }
        let is_table = all.first() == Some(&"[") && all.last() == Some(&"]") && !all.contains(&",");
        // In a fenced block, a table lies below every heading.
        if is_table && !self.is_source { Some(usize::MAX) } else { None }
    }

    fn read_pieces(&mut self, line: usize, all: &[&str]) {
        for piece in all.split_inclusive(|token| SEPARATORS.contains(token)) {
            self.add_piece(line, piece);
            match piece.last() {
                Some(&"{") => self.begin(Opener::Brace, piece),
                Some(&"}") if self.open.last().is_some_and(|(open, _)| *open == Opener::Brace) => {
                    self.close_last();
                }
                _ => {}
            }
        }
    }

    fn add_piece(&mut self, line: usize, piece: &[&str]) {
        let position = |sign: &str| piece.iter().position(|token| *token == sign);
        let sign = position("=").or(position(":")).filter(|at| *at > 0 && at + 1 < piece.len());
        let (left, right) = match sign {
            Some(at) => (&piece[..at], &piece[at + 1..]),
            None => (piece, &[][..]),
        };
        let names = names_in(left);
        let section = self.open.last().map(|(_, at)| *at);
        // An item of a list has its name inside it.
        if let Some(at) = section
            && names.iter().eq(["name"])
        {
            self.found.sections[at].names.extend(names_in(right));
        }
        let is_literal = |first: &&str| {
            first.starts_with(|c: char| c.is_ascii_digit() || c == '"' || c == '\'')
                || matches!(*first, "true" | "false" | "True" | "False")
                || !self.is_source && first.starts_with(char::is_alphanumeric)
        };
        let assigns_literal = right.first().is_some_and(is_literal);
        let text = spaced(piece);
        let assigns = sign.is_some();
        self.found.pieces.push(Piece { line, text, section, names, assigns, assigns_literal });
    }

    fn begin(&mut self, opener: Opener, heading: &[&str]) {
        if self.open.len() >= DEEPEST {
            return;
        }
        let next = self.found.pieces.len();
        let parent = self.open.last().map(|(_, at)| *at);
        self.open.push((opener, self.found.sections.len()));
        let names = names_in(title_of(heading));
        self.found.sections.push(Section { parent, names, pieces: next..next });
    }

    fn close_while(&mut self, is_over: impl Fn(Opener) -> bool) {
        while self.open.last().is_some_and(|(opener, _)| is_over(*opener)) {
            self.close_last();
        }
    }

    fn close_last(&mut self) {
        if let Some((_, at)) = self.open.pop() {
            self.found.sections[at].pieces.end = self.found.pieces.len();
        }
    }
}

/// A definition without its parameters and its base class. A call such as `describe("x"` is kept whole.
fn title_of<'h>(heading: &'h [&'h str]) -> &'h [&'h str] {
    match heading.iter().position(|token| matches!(*token, "(" | "extends")) {
        Some(end) if end > 1 => &heading[..end],
        _ => heading,
    }
}

fn spaced(tokens: &[&str]) -> String {
    format!(" {} ", tokens.join(" "))
}

/// The value's first words, as a piece would hold them.
fn first_piece(value: &str) -> Option<String> {
    value.lines().find_map(|line| {
        let all = tokens(line);
        let mut pieces = all.split(|token| SEPARATORS.contains(token));
        pieces
            .find(|piece| piece.iter().any(|token| token.contains(char::is_alphanumeric)))
            .map(spaced)
    })
}

fn names_in(texts: &[&str]) -> Names {
    let words = texts.iter().flat_map(|text| words_in(text));
    let telling = words.filter(|word| word.starts_with(char::is_alphabetic) && !is_generic(word));
    let usual_form = |word: String| match word.as_str() {
        "development" => "dev".to_owned(),
        "testing" => "test".to_owned(),
        "production" => "prod".to_owned(),
        _ => word,
    };
    telling.map(usual_form).collect()
}
