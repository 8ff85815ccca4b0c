//! Parsing source code with tree-sitter, and finding its definitions.

use tree_sitter::{Node, Parser, Tree};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Rust,
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
}

impl Language {
    pub fn of(path: &str) -> Option<Self> {
        Some(match path.rsplit_once('.')?.1 {
            "rs" => Self::Rust,
            "py" | "pyi" => Self::Python,
            "js" | "mjs" | "cjs" | "jsx" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "go" => Self::Go,
            _ => return None,
        })
    }

    pub fn is_script(self) -> bool {
        matches!(self, Self::JavaScript | Self::TypeScript | Self::Tsx)
    }

    /// The tree, which may hold error nodes.
    pub fn parse(self, text: &str) -> Option<Tree> {
        let grammar = match self {
            Self::Rust => tree_sitter_rust::LANGUAGE,
            Self::Python => tree_sitter_python::LANGUAGE,
            Self::JavaScript => tree_sitter_javascript::LANGUAGE,
            Self::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Self::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
            Self::Go => tree_sitter_go::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).ok()?;
        parser.parse(text, None)
    }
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
    pub fn answers_to(&self, symbol: &str) -> bool {
        let symbol = symbol.replace("::", ".");
        self.name
            .strip_suffix(&symbol)
            .is_some_and(|outer| outer.is_empty() || outer.ends_with('.'))
    }
}

/// The functions, types, methods and top-level values of a file, in order. Local variables are not among them.
pub fn definitions(path: &str, text: &str) -> Vec<Definition> {
    let Some(tree) = Language::of(path).and_then(|language| language.parse(text)) else {
        return Vec::new();
    };
    let mut found = Vec::new();
    // A stack, since generated code can nest deeper than recursion may.
    let mut pending = vec![(tree.root_node(), String::new(), false)];
    while let Some((node, mut scope, mut in_function)) = pending.pop() {
        if let Some(name) = defined_name(node, text, in_function) {
            scope = if scope.is_empty() { name } else { format!("{scope}.{name}") };
            if node.kind() != "impl_item" {
                let (start, end) = lines_of(node);
                found.push(Definition { name: scope.clone(), start, end });
            }
        }
        in_function |= is_function(node);
        let first = pending.len();
        pending.extend(
            node.named_children(&mut node.walk())
                .filter(|child| child.child_count() > 0)
                .map(|child| (child, scope.clone(), in_function)),
        );
        pending[first..].reverse();
    }
    found
}

fn is_function(node: Node<'_>) -> bool {
    let kind = node.kind();
    !kind.contains("type")
        && (kind.contains("function") || kind.starts_with("method_d") || kind == "func_literal")
}

fn defined_name(node: Node<'_>, text: &str, in_function: bool) -> Option<String> {
    let field = |name: &str| node.child_by_field_name(name);
    let source = |part: Node<'_>| text.get(part.byte_range()).map(str::to_owned);
    let bare_type = |name: String| {
        name.trim_start_matches(['*', '&']).split(['<', '[']).next().map(str::to_owned)
    };
    let holds_function =
        |name: &str| field(name).is_some_and(|value| is_function(value) || value.kind() == "class");
    match node.kind() {
        "impl_item" => bare_type(source(field("type")?)?),
        "method_declaration" => {
            let receiver = field("receiver")?.named_child(0)?.child_by_field_name("type")?;
            Some(format!("{}.{}", bare_type(source(receiver)?)?, source(field("name")?)?))
        }
        "variable_declarator" if !in_function || holds_function("value") => {
            source(field("name").filter(|name| name.kind() == "identifier")?)
        }
        "assignment" if !in_function => {
            source(field("left").filter(|name| name.kind() == "identifier")?)
        }
        "assignment_expression" if !in_function => Some(
            source(field("left").filter(|left| left.kind() == "member_expression")?)?
                .replace(".prototype", ""),
        ),
        "pair" if holds_function("value") => source(field("key")?),
        "field_definition" => source(field("property")?),
        "const_spec" | "var_spec" if in_function => None,
        "function_item"
        | "function_signature_item"
        | "struct_item"
        | "enum_item"
        | "enum_variant"
        | "union_item"
        | "trait_item"
        | "type_item"
        | "const_item"
        | "static_item"
        | "mod_item"
        | "macro_definition"
        | "function_definition"
        | "class_definition"
        | "function_declaration"
        | "generator_function_declaration"
        | "class_declaration"
        | "abstract_class_declaration"
        | "method_definition"
        | "public_field_definition"
        | "interface_declaration"
        | "type_alias_declaration"
        | "enum_declaration"
        | "internal_module"
        | "type_spec"
        | "type_alias"
        | "const_spec"
        | "var_spec" => source(field("name")?),
        _ => None,
    }
}

fn lines_of(node: Node<'_>) -> (u32, u32) {
    let mut whole = node;
    while let Some(outer) = whole
        .parent()
        .filter(|outer| matches!(outer.kind(), "decorated_definition" | "export_statement"))
    {
        whole = outer;
    }
    let mut first = whole;
    while let Some(before) = first
        .prev_named_sibling()
        .filter(|before| matches!(before.kind(), "attribute_item" | "decorator"))
    {
        first = before;
    }
    (first.start_position().row as u32 + 1, whole.end_position().row as u32 + 1)
}
