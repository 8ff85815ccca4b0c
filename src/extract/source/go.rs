//! Go, with net/http.

use tree_sitter::Node;

use super::file::{File, Meaning};
use super::routes::{ANY_METHOD, Framework, Routes, Step, http_method};
use super::{Reader, arguments, field, parts};

pub const READER: Reader = Reader { is_scope, gather, judge, step };

fn is_scope(kind: &str) -> bool {
    matches!(
        kind,
        "block"
            | "function_declaration"
            | "method_declaration"
            | "func_literal"
            | "function_type"
            | "method_elem"
            | "for_statement"
            | "if_statement"
    )
}

fn gather<'a>(file: &mut File<'a>, node: Node<'a>, kind: &str) -> bool {
    match kind {
        "call_expression" => {
            return matches!(
                file.called(node),
                "Getenv" | "LookupEnv" | "Handle" | "HandleFunc" | "StripPrefix"
            );
        }
        "import_spec" => drop(import(file, node)),
        "short_var_declaration" | "assignment_statement" => {
            assign(file, field(node, "left").map(parts).unwrap_or_default(), field(node, "right"));
        }
        "var_spec" => {
            assign(
                file,
                node.children_by_field_name("name", &mut node.walk()).collect(),
                field(node, "value"),
            );
        }
        "range_clause" => file.assign(field(node, "left"), None),
        "parameter_declaration" => file.assign(Some(node), None),
        "function_declaration" => {
            if let Some(name) = field(node, "name") {
                file.bind(file.text(name), name, Meaning::Function(node));
            }
        }
        _ => {}
    }
    false
}

fn assign<'a>(file: &mut File<'a>, names: Vec<Node<'a>>, values: Option<Node<'a>>) {
    let values = values.map(parts).filter(|values| values.len() == names.len()).unwrap_or_default();
    for (position, name) in names.into_iter().enumerate() {
        file.assign(Some(name), values.get(position).copied());
    }
}

fn import<'a>(file: &mut File<'a>, node: Node<'a>) -> Option<()> {
    let module = file.literal(field(node, "path")?)?;
    file.imports(module, node);
    let name =
        field(node, "name").map(|name| file.text(name)).or_else(|| module.rsplit('/').next())?;
    file.bind(name, node, Meaning::Imported(module.to_owned()));
    Some(())
}

fn judge<'a>(file: &File<'a>, routes: &mut Routes<'a>, call: Node<'a>) -> Option<()> {
    let (receiver, name) = file.method(call)?;
    let package = file.qualified(receiver);
    match (name, package.as_deref(), &arguments(call)[..]) {
        ("Getenv" | "LookupEnv", Some("os" | "syscall"), _) => return file.reads_argument(call),
        ("StripPrefix", Some("net/http"), [_, handler]) => routes.mount(file, *handler, None, None),
        ("Handle" | "HandleFunc", _, [pattern, _]) => {
            // The package's own functions serve from its default mux.
            let is_default =
                matches!(package.as_deref(), Some("net/http" | "net/http.DefaultServeMux"));
            let router = if is_default {
                Routes::unmounted(Framework::NetHttp, call)
            } else {
                routes.router(file, receiver)?
            };
            let text = file.literal(*pattern)?;
            let (method, path) = match text.split_once(' ') {
                Some((method, path)) => (http_method(method)?, path.trim_start()),
                None => (ANY_METHOD, text),
            };
            routes.add(&router, method, path, *pattern);
        }
        _ => {}
    }
    Some(())
}

fn step<'a>(file: &File<'a>, node: Node<'a>) -> Option<Step<'a>> {
    (file.qualified(field(node, "function")?)? == "net/http.NewServeMux")
        .then_some(Step::New(Framework::NetHttp, ""))
}
