//! Finding quoted lines in a file.

pub struct Location {
    pub path: String,
    pub lines: Option<(u32, u32)>,
}

/// The first and last line, counted from 1, of each place where the snippet stands.
///
/// Blank lines, trailing white space and the indentation of the block as a whole do not count.
pub fn find(text: &str, snippet: &str) -> Vec<(u32, u32)> {
    let (wanted, lines) = (filled_lines(snippet), filled_lines(text));
    let Some((_, first_indent, _)) = wanted.first() else { return Vec::new() };
    let matches = |window: &&[(u32, isize, &str)]| {
        let shift = window[0].1 - first_indent;
        window
            .iter()
            .zip(&wanted)
            .all(|(line, wanted)| line.2 == wanted.2 && line.1 - wanted.1 == shift)
    };
    lines
        .windows(wanted.len())
        .filter(matches)
        .map(|window| (window[0].0, window[window.len() - 1].0))
        .collect()
}

/// Each line that is not blank: its number, its indentation and its text.
fn filled_lines(text: &str) -> Vec<(u32, isize, &str)> {
    (1..)
        .zip(text.lines())
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(number, line)| {
            (number, (line.len() - line.trim_start().len()) as isize, line.trim())
        })
        .collect()
}

/// The hash that stands for a file too long to quote.
pub fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex().to_string()
}
