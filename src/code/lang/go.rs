//! Go, with net/http.

use tree_sitter::Node;

use super::Language;
use super::Lexing::*;
use super::definitions::{Level, bare_type};
use super::file::*;

pub const LANGUAGE: Language = Language {
    name: "Go",
    extensions: &["go"],
    grammar: |_| tree_sitter_go::LANGUAGE.into(),
    generated: &[".pb.go"],
    lexing: &[RawBackticks, OptionalSemicolons],
    keywords: &["func", "const", "var", "type"],
    definitions: &["function_declaration", "type_spec", "type_alias"],
    define,
    qualifiers: &[],
    wrappers: &[],
    attributes: &[],
    functions: &["function_declaration", "method_declaration", "func_literal"],
    receivers: &[ANY_RECEIVER],
    scopes: &["block", "function_type", "method_elem", "for_statement", "if_statement"],
    shadows: false,
    members: &[["selector_expression", "operand", "field"]],
    resolve: |_, _| None,
    gather,
    judge,
    step,
};

const NET_HTTP: Framework = Framework { copies_routes: false, trims_root: false };

fn define(file: &SourceFile, node: Node, level: Level) -> Option<String> {
    match node.kind() {
        "method_declaration" => {
            let receiver = file.text_of(field(node, "receiver")?.named_child(0)?, "type")?;
            Some(format!("{}.{}", bare_type(receiver)?, file.text_of(node, "name")?))
        }
        "const_spec" | "var_spec" if level == Level::Top => {
            Some(file.text_of(node, "name")?.into())
        }
        _ => None,
    }
}

fn gather<'a>(file: &mut SourceFile<'a>, node: Node<'a>, kind: &str) -> bool {
    match kind {
        "call_expression" => {
            return matches!(
                file.called(node),
                "Getenv" | "LookupEnv" | "Handle" | "HandleFunc" | "StripPrefix"
            );
        }
        "import_spec" => {
            import(file, node);
        }
        "short_var_declaration" | "assignment_statement" => {
            assign(file, field(node, "left").map(parts).unwrap_or_default(), field(node, "right"));
        }
        "var_spec" => {
            let names = node.children_by_field_name("name", &mut node.walk()).collect();
            assign(file, names, field(node, "value"));
        }
        "range_clause" => file.assign(field(node, "left"), None),
        "parameter_declaration" => file.assign(Some(node), None),
        "function_declaration" => file.bind_function(node),
        "field_declaration" => file.set_field(file.text_of(node, "name"), field(node, "type")),
        _ => {}
    }
    false
}

fn assign<'a>(file: &mut SourceFile<'a>, names: Vec<Node<'a>>, values: Option<Node<'a>>) {
    let values = values.map(parts).filter(|values| values.len() == names.len()).unwrap_or_default();
    for (position, name) in names.into_iter().enumerate() {
        file.assign(Some(name), values.get(position).copied());
    }
}

fn import<'a>(file: &mut SourceFile<'a>, node: Node<'a>) -> Option<()> {
    let module = file.literal(field(node, "path")?)?;
    file.imports(module, node);
    let name = file.text_of(node, "name").or(module.rsplit('/').next())?;
    file.bind(name, node, Meaning::Imported(module.to_owned()));
    Some(())
}

fn judge<'a>(file: &mut SourceFile<'a>, call: Node<'a>) -> Option<()> {
    let (receiver, name) = file.method(call)?;
    let package = file.qualified(receiver);
    match (name, package.as_deref(), &arguments(call)[..]) {
        ("Getenv" | "LookupEnv", Some("os" | "syscall"), _) => return file.reads_argument(call),
        ("StripPrefix", Some("net/http"), [_, handler]) => file.mount(*handler, None, None),
        ("Handle" | "HandleFunc", _, [pattern, _]) => {
            // The package's own functions serve from its default mux.
            let is_default =
                matches!(package.as_deref(), Some("net/http" | "net/http.DefaultServeMux"));
            let text = file.literal(*pattern)?;
            let router = match file.router(receiver) {
                _ if is_default => Router::new(NET_HTTP, call),
                // Its struct may be in another file. Only net/http has a method in the pattern.
                None if text.contains(" /") && file.is_field_from_elsewhere(receiver) => {
                    Router::new(NET_HTTP, call)
                }
                router => router?,
            };
            let (method, path) = match text.split_once(' ') {
                Some((method, path)) => (http_method(method)?, path.trim_start()),
                None => (ANY_METHOD, text),
            };
            file.route(&router, method, path, *pattern);
        }
        _ => {}
    }
    Some(())
}

fn step<'a>(file: &SourceFile<'a>, node: Node<'a>) -> Option<RouterStep<'a>> {
    let is_mux = match node.kind() {
        "pointer_type" | "qualified_type" => {
            file.text(node).trim_start_matches('*') == "http.ServeMux"
        }
        _ => file.qualified(field(node, "function")?)? == "net/http.NewServeMux",
    };
    if is_mux { Some(RouterStep::New(NET_HTTP, "")) } else { None }
}
