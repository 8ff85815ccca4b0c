//! Finding what cited lines have turned into.

use std::collections::HashMap;
use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};

/// Below this, lines have little more in common than the syntax of their language.
const LEAST_SIMILARITY: f64 = 0.5;
/// How many places, chosen by their words alone, are compared in order.
const SHORTLIST: usize = 4;
/// How many lines an edge of a place moves in one step, at most.
const REACH: usize = 8;

/// A score, and the filled lines that have it.
type Scored = (f64, Range<usize>);

/// Lines of a file that resemble a snippet.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Likeness {
    /// The first line, counted from 1.
    pub start: u32,
    pub end: u32,
    /// The share of both texts' characters that lie in common tokens: 1 if only white space
    /// differs.
    pub similarity: f64,
}

/// The lines of `text` most like `snippet`, or `None` if none are alike. Of equals, the nearest to
/// line `near`.
pub fn closest(text: &str, snippet: &str, near: u32) -> Option<Likeness> {
    let file = Tokens::of(text);
    let wanted = Tokens::of(snippet);
    let height = wanted.lines.len().min(file.lines.len());
    if height == 0 {
        return None;
    }
    let distance = |lines: &Range<usize>| file.lines[lines.start].number.abs_diff(near);
    // The higher score, and of equal ones the nearer place, is the greater.
    let compare = |(score, lines): &Scored, (other_score, other_lines): &Scored| {
        score.total_cmp(other_score).then(distance(other_lines).cmp(&distance(lines)))
    };

    let mut window = TokenWindow::new(&file, &wanted.all);
    let mut places: Vec<Scored> = (0..=file.lines.len() - height)
        .map(|at| (window.score(at..at + height), at..at + height))
        .collect();
    places.sort_by(|one, other| compare(other, one));
    places.truncate(SHORTLIST);

    let mut fitted: Vec<_> = places.iter().map(|(_, lines)| window.fit(lines.clone())).collect();
    fitted.dedup();
    // The order of the tokens can only lower a score, so a poor place is not worth a diff.
    fitted.retain(|lines| window.score(lines.clone()) >= LEAST_SIMILARITY);
    let (similarity, lines) = fitted
        .into_iter()
        .map(|lines| (similarity(&wanted.all, &file.all[file.span(&lines)]), lines))
        .max_by(compare)?;
    if similarity < LEAST_SIMILARITY {
        return None;
    }
    let start = file.lines[lines.start].number;
    let end = file.lines[lines.end - 1].number;
    Some(Likeness { start, end, similarity })
}

/// The same, with the lines that have taken the place of the snippet's last ones. They have too
/// little in common with those to be found, and are told by standing as deep in their block.
pub fn successor(text: &str, snippet: &str, near: u32) -> Option<Likeness> {
    let mut place = closest(text, snippet, near)?;
    let depth = |line: &str| line.len() - line.trim_start().len();
    let last = text.lines().nth(place.end as usize - 1)?;
    let lost = Vec::from_iter(snippet.lines().rev().take_while(|line| line.trim() != last.trim()));
    if lost.len() < snippet.lines().count() {
        let pairs = lost.iter().rev().zip(text.lines().skip(place.end as usize));
        let replaced = pairs.take_while(|(old, new)| depth(old) > 0 && depth(old) == depth(new));
        place.end += replaced.count() as u32;
    }
    Some(place)
}

/// [`Likeness::similarity`] of two texts.
pub fn similarity_of(old: &str, new: &str) -> f64 {
    similarity(&tokens(old), &tokens(new))
}

fn similarity(old: &[&str], new: &[&str]) -> f64 {
    let shared = capture_diff_slices(Algorithm::Myers, old, new)
        .iter()
        .filter(|op| matches!(op, DiffOp::Equal { .. }))
        .map(|op| weight(&old[op.old_range()]))
        .sum::<usize>();
    2.0 * shared as f64 / (weight(old) + weight(new)).max(1) as f64
}

fn weight(tokens: &[&str]) -> usize {
    tokens.iter().map(|token| token.len()).sum()
}

/// Words, numbers with their dots, and single marks.
pub fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = if is_word(first) { word_length(rest) } else { first.len_utf8() };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The length of the word that the text starts with.
fn word_length(text: &str) -> usize {
    let is_digit_at = |at: usize| text.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
    for (at, c) in text.char_indices() {
        let is_decimal_point = c == '.' && is_digit_at(at - 1) && is_digit_at(at + 1);
        if !is_word(c) && !is_decimal_point {
            return at;
        }
    }
    text.len()
}

/// A text as words and single marks.
struct Tokens<'a> {
    all: Vec<&'a str>,
    lines: Vec<TokenLine>,
}

/// A line that is not blank.
struct TokenLine {
    number: u32,
    tokens: Range<usize>,
}

impl<'a> Tokens<'a> {
    fn of(text: &'a str) -> Self {
        let mut all = Vec::new();
        let mut lines = Vec::new();
        for (number, line) in (1..).zip(text.lines()) {
            let first = all.len();
            all.extend(tokens(line));
            if all.len() > first {
                lines.push(TokenLine { number, tokens: first..all.len() });
            }
        }
        Self { all, lines }
    }

    fn span(&self, lines: &Range<usize>) -> Range<usize> {
        self.lines[lines.start].tokens.start..self.lines[lines.end - 1].tokens.end
    }
}

/// A run of a file's tokens, scored without regard to their order. Moving it costs the distance
/// moved.
struct TokenWindow<'a> {
    file: &'a Tokens<'a>,
    span: Range<usize>,
    /// How many more of each token the snippet has than the window.
    missing: HashMap<&'a str, isize>,
    shared: usize,
    /// The weight of the snippet and the window together.
    total: usize,
}

impl<'a> TokenWindow<'a> {
    fn new(file: &'a Tokens<'a>, wanted: &[&'a str]) -> Self {
        let mut missing = HashMap::new();
        for token in wanted {
            *missing.entry(*token).or_default() += 1;
        }
        Self { file, span: 0..0, missing, shared: 0, total: weight(wanted) }
    }

    fn score(&mut self, lines: Range<usize>) -> f64 {
        let old = self.span.clone();
        let new = self.file.span(&lines);
        for at in (new.start..old.start).chain(old.end..new.end) {
            self.take_in(self.file.all[at]);
        }
        for at in (old.start..new.start).chain(new.end..old.end) {
            self.let_go(self.file.all[at]);
        }
        self.span = new;
        2.0 * self.shared as f64 / self.total as f64
    }

    fn take_in(&mut self, token: &str) {
        self.total += token.len();
        if let Some(missing) = self.missing.get_mut(token) {
            if *missing > 0 {
                self.shared += token.len();
            }
            *missing -= 1;
        }
    }

    fn let_go(&mut self, token: &str) {
        self.total -= token.len();
        if let Some(missing) = self.missing.get_mut(token) {
            *missing += 1;
            if *missing > 0 {
                self.shared -= token.len();
            }
        }
    }

    /// Moves the edges for as long as that helps, since lines may have been added or removed.
    fn fit(&mut self, mut lines: Range<usize>) -> Range<usize> {
        let mut best = self.score(lines.clone());
        loop {
            let Range { start, end } = lines;
            let starts =
                (start.saturating_sub(REACH)..end.min(start + REACH + 1)).map(|start| start..end);
            let last_end = self.file.lines.len().min(end + REACH);
            let ends = (end.saturating_sub(REACH).max(start + 1)..=last_end).map(|end| start..end);
            for candidate in starts.chain(ends) {
                let score = self.score(candidate.clone());
                if score > best {
                    best = score;
                    lines = candidate;
                }
            }
            if lines == (start..end) {
                return lines;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(text: &str, snippet: &str, near: u32) -> Option<(u32, u32)> {
        closest(text, snippet, near).map(|found| (found.start, found.end))
    }

    #[test]
    fn a_changed_line_is_found_where_it_moved() {
        let found =
            closest("const ADMIN_PORT = 8080;\n\nconst PORT = 4000;\n", "const PORT = 3000;", 1)
                .unwrap();
        assert_eq!(found, Likeness { start: 3, end: 3, similarity: 11.0 / 15.0 });
    }

    #[test]
    fn the_place_grows_and_shrinks_with_the_code() {
        let short = "fn start() {\n    connect(database);\n    listen(port);\n}";
        let long =
            "fn start() {\n    connect(database);\n    log();\n    warm();\n    listen(port);\n}";
        assert_eq!(place(&format!("use net;\n{long}\nfn other() {{}}\n"), short, 1), Some((2, 7)));
        assert_eq!(place(&format!("use net;\n{short}\nfn other() {{}}\n"), long, 1), Some((2, 5)));
    }

    #[test]
    fn a_replaced_last_line_belongs_to_the_successor_and_the_next_block_does_not() {
        let old = "def pool():\n    size = 5\n    return make(size)";
        let end = |text| successor(text, old, 1).map(|found| found.end);
        assert_eq!(end("def pool():\n    size = 5\n    raise Deprecated()\n"), Some(3));
        assert_eq!(end("def pool():\n    size = 5\nclass Other:\n"), Some(2));
    }

    #[test]
    fn the_nearest_of_equal_places_wins() {
        assert_eq!(place(&"retry(4);\nother\n".repeat(20), "retry(3);", 21), Some((21, 21)));
    }

    #[test]
    fn unrelated_or_empty_text_is_not_alike() {
        assert_eq!(place("const ADMIN_PORT = 8080;\n", "const PORT = 3000;", 1), None);
        assert_eq!(place("", "port", 1), None);
        assert_eq!(place("port", " \n", 1), None);
    }
}
