//! Which lines of Markdown are in fenced blocks, and how to put any text into Markdown.

mod literal;

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

pub use self::literal::as_text;
use super::text::LineIndex;

const MARKS: [&str; 2] = ["```", "~~~"];

/// The first and last line of each fenced block, in order. Lines are counted from 1, and a block
/// includes its fences.
#[derive(Default)]
pub struct FencedBlocks(Vec<(usize, usize)>);

impl FencedBlocks {
    pub fn of(text: &str) -> Self {
        if !MARKS.iter().any(|mark| text.contains(mark)) {
            return Self::default();
        }
        // Rules for agents put fences right below tags such as `<example>`, where CommonMark would
        // see only HTML. A letter in the place of `<` keeps every offset.
        let without_html = text.replace('<', "x");
        let index = LineIndex::of(text);
        let mut blocks = Vec::new();
        for (event, bytes) in Parser::new(&without_html).into_offset_iter() {
            if is_fenced(&event, &without_html[bytes.clone()]) {
                let (first, last) = index.lines(bytes);
                blocks.push((first as usize, last as usize));
            }
        }
        Self(blocks)
    }

    pub fn contains(&self, line: usize) -> bool {
        self.start_of_block_at(line).is_some()
    }

    /// Whether the line is an opening fence, which names a language and holds no code.
    pub fn opens_on(&self, line: usize) -> bool {
        self.start_of_block_at(line) == Some(line)
    }

    fn start_of_block_at(&self, line: usize) -> Option<usize> {
        let next = self.0.partition_point(|(_, last)| *last < line);
        self.0.get(next).map(|(first, _)| *first).filter(|first| *first <= line)
    }
}

fn is_fenced(event: &Event, source: &str) -> bool {
    match event {
        Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => true,
        // A fence that is indented too far parses as one of these, and is an example all the same.
        Event::Start(Tag::CodeBlock(CodeBlockKind::Indented)) | Event::Code(_) => {
            MARKS.iter().any(|mark| source.starts_with(mark)) && source.trim_end().contains('\n')
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fences_are_found_wherever_markdown_allows_them() {
        for (text, expected) in [
            ("a\n```\nb\n```\nc", &[2, 3, 4][..]),
            ("````md\n```py\nb\n```\n````\nc", &[1, 2, 3, 4, 5]),
            ("~~~\n```\n~~~\nc", &[1, 2, 3]),
            ("```\n~~~\n```js\n```\nc", &[1, 2, 3, 4]),
            ("- ```\n  b\n  ```\n- c", &[1, 2, 3]),
            ("1. a\n   - b\n     ~~~\n     c\n     ~~~\n2. d", &[3, 4, 5]),
            ("> ```\n> b\n> ```\n> c", &[1, 2, 3]),
            ("a\n```\nb\n\nc\n", &[2, 3, 4, 5]),
            ("> ```\n> b\n\nc", &[1, 2]),
            ("- a\n  - ```\n    b\n  - c", &[2, 3]),
            ("a\r\n```\r\nb\r\n```\r\nc", &[2, 3, 4]),
            ("<example>\n```\nb\n```\n</example>", &[2, 3, 4]),
            ("a\n    ```\n    b\n    ```\nc", &[2, 3, 4]),
            ("a\n\n    ```\n    b\n    ```\nc", &[3, 4, 5]),
            ("```a``` b\nc", &[]),
            ("a ~~~ b\n\n    c", &[]),
        ] {
            let blocks = FencedBlocks::of(text);
            let fenced: Vec<usize> = (1..10).filter(|line| blocks.contains(*line)).collect();
            assert_eq!(fenced, expected, "{text:?}");
        }
    }
}
