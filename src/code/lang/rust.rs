//! Rust, with axum. The arguments of macros are tokens, not code, and yield nothing.

use tree_sitter::Node;

use super::Language;
use super::Lexing::*;
use super::definitions::{Level, bare_type};
use super::file::*;

pub const LANGUAGE: Language = Language {
    name: "Rust",
    extensions: &["rs"],
    grammar: |_| tree_sitter_rust::LANGUAGE.into(),
    generated: &[],
    lexing: &[NestedComments, RustLiterals, SingleTuples],
    keywords: &["fn", "const", "let", "type", "struct", "enum", "trait", "static"],
    definitions: &[
        "function_item",
        "function_signature_item",
        "struct_item",
        "enum_item",
        "enum_variant",
        "union_item",
        "trait_item",
        "type_item",
        "const_item",
        "static_item",
        "mod_item",
        "macro_definition",
    ],
    define,
    qualifiers: &["impl_item"],
    wrappers: &[],
    attributes: &["attribute_item"],
    functions: &["function_item"],
    receivers: &[],
    scopes: &[
        "block",
        "closure_expression",
        "mod_item",
        "match_arm",
        "for_expression",
        "if_expression",
        "while_expression",
    ],
    shadows: true,
    members: &[["field_expression", "value", "field"], ["scoped_identifier", "path", "name"]],
    resolve,
    gather,
    judge,
    step,
};

const AXUM: Framework = Framework { copies_routes: true, trims_root: true };

fn define(file: &SourceFile, node: Node, _: Level) -> Option<String> {
    match node.kind() {
        "impl_item" => bare_type(file.text_of(node, "type")?).map(str::to_owned),
        _ => None,
    }
}

/// The import behind `Router::<State>`.
fn resolve<'f>(file: &'f SourceFile, node: Node) -> Option<&'f str> {
    match (node.kind(), file.meaning(field(node, "type")?)?) {
        ("generic_type", Meaning::Imported(name)) => Some(name),
        _ => None,
    }
}

fn gather<'a>(file: &mut SourceFile<'a>, node: Node<'a>, kind: &str) -> bool {
    match kind {
        "call_expression" => {
            return matches!(
                file.called(node),
                "var" | "var_os" | "route" | "nest" | "nest_service" | "merge"
            );
        }
        "macro_invocation" => return matches!(file.called(node), "env" | "option_env"),
        "use_declaration" => {
            import(file, node);
        }
        "extern_crate_declaration" => {
            file.imports(file.text_of(node, "name").unwrap_or_default(), node)
        }
        "let_declaration" => file.assign(field(node, "pattern"), field(node, "value")),
        "parameter" | "let_condition" | "for_expression" | "match_arm" => {
            file.assign(field(node, "pattern"), None)
        }
        "closure_parameters" => file.assign(Some(node), None),
        "function_item" => file.bind_function(node),
        _ => {}
    }
    false
}

fn import<'a>(file: &mut SourceFile<'a>, node: Node<'a>) -> Option<()> {
    let mut pending = vec![(Vec::new(), field(node, "argument")?)];
    while let Some((mut path, tree)) = pending.pop() {
        if tree.kind() == "use_list" {
            pending.extend(parts(tree).into_iter().rev().map(|item| (path.clone(), item)));
            continue;
        }
        let written = match tree.kind() {
            "scoped_use_list" | "use_as_clause" => file.text_of(tree, "path").unwrap_or_default(),
            _ => file.text(tree),
        };
        path.extend(written.split("::").map(str::trim).filter(|name| !matches!(*name, "" | "*")));
        if let Some(list) = field(tree, "list") {
            pending.push((path, list));
            continue;
        }
        path.pop_if(|last| *last == "self");
        let module: Vec<&str> =
            path.iter().copied().take_while(|name| !name.starts_with(char::is_uppercase)).collect();
        if module != ["self"] {
            file.imports(&module.join("::"), node);
        }
        let name = file.text_of(tree, "alias").or(path.last().copied());
        if let Some(name) = name
            && tree.kind() != "use_wildcard"
        {
            file.bind(name, node, Meaning::Imported(path.join(".")));
        }
    }
    Some(())
}

fn judge<'a>(file: &mut SourceFile<'a>, node: Node<'a>) -> Option<()> {
    if node.kind() == "macro_invocation" {
        file.reads(file.literal(parts(node).last()?.named_child(0)?)?, node);
        return Some(());
    }
    if matches!(
        file.qualified(field(node, "function")?).as_deref(),
        Some("std.env.var" | "std.env.var_os")
    ) {
        return file.reads_argument(node);
    }
    let (receiver, name) = file.method(node)?;
    let router = file.router(receiver);
    match (name, &arguments(node)[..]) {
        ("route", [path, handlers]) => {
            let router = router?;
            let text = file.literal(*path)?;
            for method in methods(file, *handlers)?.into_iter().rev() {
                file.route(&router, method, text, *path);
            }
        }
        ("nest" | "nest_service", [prefix, child]) => {
            file.mount(*child, router.as_ref(), file.literal(*prefix))
        }
        ("merge", [child]) if router.is_some() || file.router(*child).is_some() => {
            file.mount(*child, router.as_ref(), Some(""));
        }
        _ => {}
    }
    Some(())
}

/// The methods of `get(list).post(add)`, last first.
fn methods<'a>(file: &SourceFile<'a>, mut call: Node<'a>) -> Option<Vec<&'static str>> {
    let named = |name: &str| match name.trim_end_matches("_service") {
        "any" => Some(ANY_METHOD),
        name => http_method(name),
    };
    let mut found = Vec::new();
    loop {
        let callee = field(call, "function")?;
        if callee.kind() != "field_expression" {
            found.push(named(file.qualified(callee)?.strip_prefix("axum.routing.")?)?);
            return Some(found);
        }
        let (receiver, name) = file.method(call)?;
        found.extend(named(name));
        call = receiver;
    }
}

fn step<'a>(file: &SourceFile<'a>, node: Node<'a>) -> Option<RouterStep<'a>> {
    let callee = field(node, "function")?;
    if callee.kind() == "field_expression" {
        let (receiver, name) = file.method(node)?;
        let keeps_router = name.starts_with("route")
            || name.starts_with("nest")
            || name.contains("fallback")
            || matches!(name, "merge" | "layer" | "with_state" | "clone");
        return if keeps_router { Some(RouterStep::Same(receiver)) } else { None };
    }
    if let Some(Meaning::Function(function)) = file.meaning(callee) {
        return parts(field(*function, "body")?).pop().map(RouterStep::Same);
    }
    match file.qualified(callee)?.as_str() {
        "axum.Router.new" | "axum.routing.Router.new" => Some(RouterStep::New(AXUM, "")),
        _ => None,
    }
}
