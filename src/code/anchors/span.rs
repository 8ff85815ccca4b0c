//! Finding quoted lines in a file.

pub struct Location {
    pub path: String,
    pub lines: Option<(u32, u32)>,
}

/// The first and last line, counted from 1, of each place where the snippet stands.
///
/// Blank lines, trailing white space and the indentation of the block as a whole do not count.
pub fn find(text: &str, snippet: &str) -> Vec<(u32, u32)> {
    let wanted = filled_lines(snippet);
    let lines = filled_lines(text);
    if wanted.is_empty() {
        return Vec::new();
    }
    lines
        .windows(wanted.len())
        .filter(|window| is_same_block(window, &wanted))
        .map(|window| (window[0].number, window[window.len() - 1].number))
        .collect()
}

/// A line that is not blank.
struct FilledLine<'a> {
    number: u32,
    indent: isize,
    text: &'a str,
}

fn filled_lines(text: &str) -> Vec<FilledLine<'_>> {
    let mut filled = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        let text = line.trim();
        if !text.is_empty() {
            let indent = (line.len() - line.trim_start().len()) as isize;
            filled.push(FilledLine { number, indent, text });
        }
    }
    filled
}

fn is_same_block(lines: &[FilledLine], wanted: &[FilledLine]) -> bool {
    let shift = lines[0].indent - wanted[0].indent;
    let mut pairs = lines.iter().zip(wanted);
    pairs.all(|(line, wanted)| line.text == wanted.text && line.indent - wanted.indent == shift)
}

/// The hash that stands for a file too long to quote.
pub fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex().to_string()
}
