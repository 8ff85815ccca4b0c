//! The lines of a file that its grammar cannot read. Nothing is derived from them.

use std::ops::RangeInclusive;

use tree_sitter::Node;

/// After one of these that is never closed, text can pass for code.
const QUOTES: [&str; 3] = ["\"\"\"", "'''", "`"];

#[derive(Default)]
pub struct Damage(Vec<RangeInclusive<u32>>);

impl Damage {
    pub fn of(root: Node, text: &str) -> Self {
        if !root.has_error() {
            return Self::default();
        }
        let lines: Vec<&str> = text.split('\n').collect();
        let mut ranges = Vec::new();
        let mut pending = vec![root];
        while let Some(node) = pending.pop() {
            let inner: Vec<Node> =
                node.children(&mut node.walk()).filter(Node::has_error).collect();
            if node.is_error() || inner.is_empty() {
                ranges.push(spoiled_by(node, &lines));
            } else {
                pending.extend(inner);
            }
        }
        Self(without_overlaps(ranges))
    }

    pub fn first_line(&self) -> Option<u32> {
        self.0.first().map(|range| *range.start())
    }

    pub fn touches(&self, start: u32, end: u32) -> bool {
        let next = self.0.partition_point(|range| *range.end() < start);
        self.0.get(next).is_some_and(|range| *range.start() <= end)
    }
}

/// The node's lines, and all below them if it leaves a string or a comment open.
fn spoiled_by(node: Node, lines: &[&str]) -> RangeInclusive<u32> {
    let first = node.start_position().row;
    let last = node.end_position().row;
    let own = lines.get(first..=last).unwrap_or_default();
    let count = |mark: &str| own.iter().map(|line| line.matches(mark).count()).sum::<usize>();
    let is_open = QUOTES.iter().any(|quote| count(quote) % 2 == 1) || count("/*") > count("*/");
    let end = if is_open { u32::MAX } else { last as u32 + 1 };
    first as u32 + 1..=end
}

fn without_overlaps(mut ranges: Vec<RangeInclusive<u32>>) -> Vec<RangeInclusive<u32>> {
    ranges.sort_by_key(|range| *range.start());
    let mut joined: Vec<RangeInclusive<u32>> = Vec::new();
    for range in ranges {
        match joined.last_mut() {
            Some(earlier) if range.start() <= earlier.end() => {
                *earlier = *earlier.start()..=*earlier.end().max(range.end());
            }
            _ => joined.push(range),
        }
    }
    joined
}
