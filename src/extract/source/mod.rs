//! What source code yields: the environment variables that it reads, its imports and its HTTP routes.
//!
//! One walk gathers the file's bindings and the few nodes that may matter. They are judged afterwards,
//! when it is known what each name means. Whatever the file does not prove is left out.

mod file;
mod go;
mod python;
mod routes;
mod rust;
mod script;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use tree_sitter::Node;

use self::file::File;
use self::routes::{Routes, Step};
use super::Fact;
use crate::lang::syntax::Language;
use crate::model::Claim;

/// How one language is read.
struct Reader {
    /// The kinds of node that limit a binding.
    is_scope: fn(&str) -> bool,
    /// Notes the bindings and imports of a node of the given kind, and says whether to judge it later.
    gather: for<'a> fn(&mut File<'a>, Node<'a>, &str) -> bool,
    judge: for<'a> fn(&File<'a>, &mut Routes<'a>, Node<'a>) -> Option<()>,
    /// What an expression has to do with a router.
    step: for<'a> fn(&File<'a>, Node<'a>) -> Option<Step<'a>>,
}

/// The facts of a source file, each once, in the order of its lines.
pub fn facts(language: Language, path: &str, text: &str) -> Result<Vec<Fact>, String> {
    let tree = language.parse(text).ok_or("the parser gave up")?;
    if tree.root_node().has_error() {
        // Past an error, a string or a comment can pass for code.
        return Err(format!(
            "the parser cannot read line {}",
            first_error(tree.root_node()).start_position().row + 1
        ));
    }
    let reader = match language {
        Language::Rust => &rust::READER,
        Language::Python => &python::READER,
        Language::Go => &go::READER,
        Language::JavaScript | Language::TypeScript | Language::Tsx => &script::READER,
    };
    let mut file = File::new(language, path, text);
    let candidates = walk(&mut file, reader, tree.root_node());
    let mut routes = Routes::new(reader.step);
    for node in candidates {
        (reader.judge)(&file, &mut routes, node);
    }
    routes.report(&file);

    let mut facts = file.into_facts();
    facts.sort_by_key(|fact| fact.start);
    let mut seen = HashSet::new();
    facts.retain(|Fact { claim: Claim { subject, object, .. }, .. }| {
        seen.insert((subject.clone(), object.clone()))
    });
    Ok(facts)
}

fn walk<'a>(file: &mut File<'a>, reader: &Reader, root: Node<'a>) -> Vec<Node<'a>> {
    let mut candidates = Vec::new();
    let mut cursor = root.walk();
    loop {
        let node = cursor.node();
        if node.child_count() > 0 {
            let kind = node.kind();
            file.arrive_at(node, (reader.is_scope)(kind));
            if (reader.gather)(file, node, kind) {
                candidates.push(node);
            }
            if cursor.goto_first_child() {
                continue;
            }
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return candidates;
            }
        }
    }
}

fn first_error(mut node: Node<'_>) -> Node<'_> {
    while let Some(child) = { node.children(&mut node.walk()).find(Node::has_error) } {
        node = child;
    }
    node
}

fn field<'a>(node: Node<'a>, name: &str) -> Option<Node<'a>> {
    node.child_by_field_name(name)
}

/// The named children, without comments.
fn parts(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| !child.is_extra()).collect()
}

fn arguments(call: Node<'_>) -> Vec<Node<'_>> {
    field(call, "arguments").map(parts).unwrap_or_default()
}

/// The two sides of `object.member` or `module::item`.
fn member(node: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let (object, name) = match node.kind() {
        "member_expression" => ("object", "property"),
        "attribute" => ("object", "attribute"),
        "selector_expression" => ("operand", "field"),
        "field_expression" => ("value", "field"),
        "scoped_identifier" => ("path", "name"),
        _ => return None,
    };
    field(node, object).zip(field(node, name))
}

/// The identifiers at or below a node, without entering the nodes that `enters` refuses.
fn identifiers<'a>(node: Node<'a>, enters: impl Fn(Node<'a>) -> bool) -> Vec<Node<'a>> {
    let (mut found, mut pending) = (Vec::new(), vec![node]);
    while let Some(node) = pending.pop() {
        if matches!(node.kind(), "identifier" | "shorthand_property_identifier_pattern") {
            found.push(node);
        } else if node.child_count() > 0 && enters(node) {
            pending.extend(parts(node));
        }
    }
    found
}
