//! The lines of a file that its grammar cannot read. Nothing is derived from them.

use std::ops::RangeInclusive;

use tree_sitter::Node;

/// After one of these that is never closed, text can pass for code.
const QUOTES: [&str; 3] = ["\"\"\"", "'''", "`"];

#[derive(Default)]
pub struct Damage(Vec<RangeInclusive<u32>>);

impl Damage {
    pub fn of(root: Node, text: &str) -> Self {
        let (mut ranges, mut pending) =
            (Vec::new(), Vec::from_iter(root.has_error().then_some(root)));
        let lines: Vec<&str> =
            if pending.is_empty() { Vec::new() } else { text.split('\n').collect() };
        while let Some(node) = pending.pop() {
            let inner: Vec<Node> =
                node.children(&mut node.walk()).filter(Node::has_error).collect();
            if !node.is_error() && !inner.is_empty() {
                pending.extend(inner);
                continue;
            }
            let (first, last) = (node.start_position().row, node.end_position().row);
            let own = lines.get(first..=last).unwrap_or_default();
            let count =
                |mark: &str| own.iter().map(|line| line.matches(mark).count()).sum::<usize>();
            let is_open = QUOTES.iter().any(|it| count(it) % 2 == 1) || count("/*") > count("*/");
            ranges.push(first as u32 + 1..=if is_open { u32::MAX } else { last as u32 + 1 });
        }
        ranges.sort_by_key(|range| *range.start());
        ranges.dedup_by(|later, earlier| {
            let is_joined = later.start() <= earlier.end();
            if is_joined {
                *earlier = *earlier.start()..=*earlier.end().max(later.end());
            }
            is_joined
        });
        Self(ranges)
    }

    pub fn first_line(&self) -> Option<u32> {
        self.0.first().map(|range| *range.start())
    }

    pub fn touches(&self, start: u32, end: u32) -> bool {
        let next = self.0.partition_point(|range| *range.end() < start);
        self.0.get(next).is_some_and(|range| *range.start() <= end)
    }
}
