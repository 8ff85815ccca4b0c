//! Python, with Flask and FastAPI.

use tree_sitter::Node;

use super::Language;
use super::Lexing::*;
use super::definitions::Level;
use super::file::*;

pub const LANGUAGE: Language = Language {
    name: "Python",
    extensions: &["py", "pyi"],
    grammar: |_| tree_sitter_python::LANGUAGE.into(),
    generated: &["_pb2.py", "_pb2_grpc.py"],
    lexing: &[
        HashComments,
        TripleQuotes,
        Indentation,
        EitherQuote,
        SingleTuples,
        WrappedValues,
        WrappedClauses,
    ],
    keywords: &["def", "class"],
    definitions: &["function_definition", "class_definition"],
    define,
    qualifiers: &[],
    wrappers: &["decorated_definition"],
    attributes: &[],
    functions: &["function_definition"],
    receivers: &["self"],
    scopes: &["class_definition", "lambda"],
    shadows: false,
    members: &[["attribute", "object", "attribute"]],
    resolve: |_, _| None,
    gather,
    judge,
    step,
};

const FLASK: Framework = Framework { copies_routes: false, trims_root: false };
const FAST_API: Framework = Framework { copies_routes: true, trims_root: false };

fn define(file: &SourceFile, node: Node, level: Level) -> Option<String> {
    if level != Level::Top || node.kind() != "assignment" {
        return None;
    }
    field(node, "left")
        .filter(|name| name.kind() == "identifier")
        .map(|name| file.text(name).into())
}

fn gather<'a>(file: &mut SourceFile<'a>, node: Node<'a>, kind: &str) -> bool {
    match kind {
        "call" => {
            return matches!(
                file.called(node),
                "get"
                    | "getenv"
                    | "include_router"
                    | "register_blueprint"
                    | "mount"
                    | "DispatcherMiddleware"
            );
        }
        "decorator" => return true,
        "subscript" => {
            return node.child(0).is_some_and(|object| file.text(object).ends_with("environ"));
        }
        "comparison_operator" => return file.text(node).ends_with("environ"),
        "import_statement" | "import_from_statement" => import(file, node),
        "assignment" if field(node, "right").is_some() => {
            file.assign(field(node, "left"), field(node, "right"))
        }
        "for_statement" | "for_in_clause" => file.assign(field(node, "left"), None),
        "parameters" | "lambda_parameters" | "as_pattern_target" => file.assign(Some(node), None),
        "function_definition" | "class_definition" => file.bind_function(node),
        _ => {}
    }
    false
}

fn import<'a>(file: &mut SourceFile<'a>, node: Node<'a>) {
    let from = file.text_of(node, "module_name");
    // As in `from . import sibling`.
    let is_bare_package = from.is_some_and(|module| module.ends_with('.'));
    if let Some(module) = from
        && !is_bare_package
    {
        file.imports(module, node);
    }
    for item in node.children_by_field_name("name", &mut node.walk()) {
        let name = file.text(field(item, "name").unwrap_or(item));
        let full = match from {
            Some(package) if is_bare_package => format!("{package}{name}"),
            Some(module) => format!("{module}.{name}"),
            None => name.to_owned(),
        };
        if from.is_none() || is_bare_package {
            file.imports(&full, node);
        }
        let (local, module) = match (file.text_of(item, "alias"), name.split_once('.')) {
            (None, Some((package, _))) => (package, package.to_owned()),
            (alias, _) => (alias.unwrap_or(name), full),
        };
        file.bind(local, node, Meaning::Imported(module));
    }
}

fn judge<'a>(file: &mut SourceFile<'a>, node: Node<'a>) -> Option<()> {
    match (node.kind(), &parts(node)[..]) {
        ("decorator", [call]) => return route(file, *call),
        ("call", [callee, _]) => match file.qualified(*callee).as_deref() {
            Some("os.getenv" | "os.environ.get") => return file.reads_argument(node),
            _ => return mount(file, node),
        },
        ("subscript", [object, name])
            if file.qualified(*object)? == "os.environ" && is_read(node) =>
        {
            file.reads(file.literal(*name)?, node);
        }
        ("comparison_operator", [name, object]) if file.qualified(*object)? == "os.environ" => {
            file.reads(file.literal(*name)?, node);
        }
        _ => {}
    }
    Some(())
}

fn is_read(mut node: Node) -> bool {
    while let Some(outer) = node.parent() {
        match outer.kind() {
            "expression_list" | "tuple" | "list" | "parenthesized_expression" => node = outer,
            "assignment" | "for_statement" => return field(outer, "left") != Some(node),
            "delete_statement" | "pattern_list" | "tuple_pattern" | "list_pattern"
            | "as_pattern_target" => {
                return false;
            }
            _ => break,
        }
    }
    true
}

/// The value of a keyword argument, or else a `**` argument that may hold it.
fn keyword<'a>(file: &SourceFile<'a>, call: Node<'a>, name: &str) -> Option<Node<'a>> {
    let given = arguments(call);
    let named = given.iter().find(|argument| file.text_of(**argument, "name") == Some(name));
    let named = named.and_then(|argument| field(*argument, "value"));
    named.or_else(|| given.into_iter().find(|argument| argument.kind() == "dictionary_splat"))
}

/// A prefix that is empty when not given, and `None` when it is no literal.
fn prefix<'a>(file: &SourceFile<'a>, call: Node<'a>, name: &str) -> Option<&'a str> {
    keyword(file, call, name).map_or(Some(""), |value| file.literal(value))
}

fn route<'a>(file: &mut SourceFile<'a>, call: Node<'a>) -> Option<()> {
    let (receiver, name) = file.method(call)?;
    let router = file.router(receiver)?;
    let path = file.literal(keyword(file, call, "path").or(arguments(call).first().copied())?)?;
    let general = if router.framework == FLASK { "route" } else { "api_route" };
    let methods = if name == general { listed_methods(file, call)? } else { vec![name] };
    for method in methods.into_iter().filter_map(http_method) {
        file.route(&router, method, path, call);
    }
    Some(())
}

/// The methods of a decorator whose own name is none.
fn listed_methods<'a>(file: &SourceFile<'a>, call: Node<'a>) -> Option<Vec<&'a str>> {
    let Some(list) = keyword(file, call, "methods") else {
        let has_only_keywords =
            arguments(call).iter().skip(1).all(|argument| argument.kind() == "keyword_argument");
        return if has_only_keywords { Some(vec!["GET"]) } else { None };
    };
    if !matches!(list.kind(), "list" | "tuple" | "set") {
        return None;
    }
    Some(parts(list).into_iter().filter_map(|method| file.literal(method)).collect())
}

fn mount<'a>(file: &mut SourceFile<'a>, call: Node<'a>) -> Option<()> {
    let given = arguments(call);
    let parent = file.method(call).and_then(|(receiver, _)| file.router(receiver));
    let (child, prefix) = match file.called(call) {
        "include_router" => (*given.first()?, prefix(file, call, "prefix")),
        "register_blueprint" => {
            // A prefix given here replaces the blueprint's own.
            let has_own =
                file.router(*given.first()?).is_some_and(|child| !child.prefix.is_empty());
            let replaces = has_own && keyword(file, call, "url_prefix").is_some();
            let prefix = if replaces { None } else { prefix(file, call, "url_prefix") };
            (given[0], prefix)
        }
        "mount" | "DispatcherMiddleware" => (*given.get(1)?, file.literal(given[0])),
        _ => return None,
    };
    file.mount(child, parent.as_ref(), prefix);
    Some(())
}

fn step<'a>(file: &SourceFile<'a>, node: Node<'a>) -> Option<RouterStep<'a>> {
    Some(match file.qualified(field(node, "function")?)?.as_str() {
        "flask.Flask" => RouterStep::New(FLASK, ""),
        "flask.Blueprint" => RouterStep::New(FLASK, prefix(file, node, "url_prefix")?),
        "fastapi.FastAPI" => RouterStep::New(FAST_API, ""),
        "fastapi.APIRouter" => RouterStep::New(FAST_API, prefix(file, node, "prefix")?),
        _ => return None,
    })
}
