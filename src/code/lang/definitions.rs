//! Finding the definitions of a source file.

use tree_sitter::Node;

use super::file::{SourceFile, lines_of};
use super::{Language, parse};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Top,
    InFunction,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Definition {
    /// With what encloses it, joined by dots: `Server.listen`.
    pub name: String,
    /// Lines, counted from 1, with decorators and attributes.
    pub start: u32,
    pub end: u32,
}

impl Definition {
    /// Whether the name, plain or qualified with `.` or `::`, means this definition.
    pub fn answers_to(&self, given: &str) -> bool {
        let symbol = given.replace("::", ".").replace('#', ".");
        // A private name of JavaScript starts with that mark.
        let symbol = if self.name.contains('#') { given.to_owned() } else { symbol };
        self.name
            .strip_suffix(&symbol)
            .is_some_and(|outer| outer.is_empty() || outer.ends_with('.'))
    }
}

/// The functions, types, methods and top-level values of a file, in order. Local variables are not
/// among them.
pub fn definitions(path: &str, text: &str) -> Vec<Definition> {
    let Some((language, tree)) = Language::of(path).zip(parse(path, text)) else {
        return Vec::new();
    };
    let file = SourceFile::new(language, path, text);
    let mut found = Vec::new();
    // A stack, since generated code can nest deeper than recursion may.
    let mut pending = vec![(tree.root_node(), String::new(), Level::Top)];
    while let Some((node, mut scope, mut level)) = pending.pop() {
        let kind = node.kind();
        let name = if language.definitions.contains(&kind) {
            file.text_of(node, "name").map(str::to_owned)
        } else {
            (language.define)(&file, node, level)
        };
        if let Some(name) = name {
            scope = if scope.is_empty() { name } else { format!("{scope}.{name}") };
            if !language.qualifiers.contains(&kind) {
                found.push(definition(language, node, scope.clone()));
            }
        }
        if language.functions.contains(&kind) {
            level = Level::InFunction;
        }
        let first = pending.len();
        pending.extend(
            node.named_children(&mut node.walk())
                .filter(|child| child.child_count() > 0)
                .map(|child| (child, scope.clone(), level)),
        );
        // So that the first child comes off the stack first.
        pending[first..].reverse();
    }
    found
}

/// A type's name without its pointer and its parameters.
pub fn bare_type(written: &str) -> Option<&str> {
    written.trim_start_matches(['*', '&']).split(['<', '[']).next()
}

fn definition(language: &Language, mut node: Node, name: String) -> Definition {
    while let Some(outer) = node.parent()
        && language.wrappers.contains(&outer.kind())
    {
        node = outer;
    }
    let (_, end) = lines_of(node);
    while let Some(before) = node.prev_named_sibling()
        && language.attributes.contains(&before.kind())
    {
        node = before;
    }
    Definition { name, start: node.start_position().row as u32 + 1, end }
}
