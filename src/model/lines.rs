//! The hash that stands for cited lines, which memory does not hold.
//!
//! Blank lines, trailing white space and the indentation of the block as a whole do not count.

const HASH_DIGITS: usize = 32;

/// A line that is not blank.
struct FilledLine<'a> {
    number: u32,
    indent: isize,
    text: &'a str,
}

/// `COUNT:HASH`, over the lines that are not blank.
pub fn hash(lines: &str) -> String {
    let filled = filled_lines(lines);
    format!("{}:{}", filled.len(), hash_of_block(&filled))
}

/// The first and last line, counted from 1, of each place where lines with that hash stand.
pub fn find(text: &str, hash: &str) -> Vec<(u32, u32)> {
    let Some((count, wanted)) = hash.split_once(':') else { return Vec::new() };
    let Ok(count @ 1..) = count.parse::<usize>() else { return Vec::new() };
    filled_lines(text)
        .windows(count)
        .filter(|window| hash_of_block(window) == wanted)
        .map(|window| (window[0].number, window[count - 1].number))
        .collect()
}

/// The lines from `start` to `end`, counted from 1, as far as the text has them.
pub fn slice(text: &str, (start, end): (u32, u32)) -> &str {
    let mut line_ends = memchr::memchr_iter(b'\n', text.as_bytes());
    let from = match start {
        0 | 1 => 0,
        _ => line_ends.nth(start as usize - 2).map_or(text.len(), |at| at + 1),
    };
    let further_lines = end.saturating_sub(start.max(1)) as usize;
    &text[from..line_ends.nth(further_lines).unwrap_or(text.len())]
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

fn hash_of_block(lines: &[FilledLine]) -> String {
    let mut hasher = blake3::Hasher::new();
    for line in lines {
        let indent = (line.indent - lines[0].indent) as i64;
        hasher.update(&indent.to_be_bytes()).update(line.text.as_bytes()).update(b"\n");
    }
    hasher.finalize().to_hex()[..HASH_DIGITS].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_found_by_their_hash_however_the_block_is_indented() {
        let cited = hash("\nif a:\n\n    b()  \n");
        assert_eq!(find("x\n  if a:\n      b()\nif a:\nb()\n", &cited), [(2, 3)]);
        for broken in ["", "0:00", "x:y", "99999999999:00"] {
            assert_eq!(find("a\n", broken), []);
        }
    }

    #[test]
    fn a_slice_keeps_within_the_text() {
        let spans = [(1, 1), (2, 3), (3, 9), (0, 0), (9, 9), (2, 1)];
        assert_eq!(spans.map(|span| slice("a\nb\nc", span)), ["a", "b\nc", "c", "a", "", "b"]);
    }
}
