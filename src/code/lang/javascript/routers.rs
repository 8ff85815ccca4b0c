//! The routers of Express and Hono.

use tree_sitter::Node;

use super::is_function;
use crate::code::lang::file::*;

const EXPRESS: Framework = Framework { copies_routes: false, trims_root: true };
const HONO: Framework = Framework { copies_routes: true, trims_root: true };

pub fn route_method(name: &str) -> Option<&'static str> {
    if name == "all" {
        Some(ANY_METHOD)
    } else if name.starts_with(char::is_lowercase) {
        http_method(name)
    } else {
        None
    }
}

/// Notes what `receiver.name(given)` routes or mounts.
pub fn judge_method<'a>(
    file: &mut SourceFile<'a>,
    call: Node<'a>,
    receiver: Node<'a>,
    name: &str,
    given: &[Node<'a>],
) -> Option<()> {
    let router = file.router(receiver);
    match name {
        "use" | "route" | "mount" => return mount(file, router.as_ref(), name, given),
        "on" => return route_on(file, &router?, given),
        _ => {}
    }
    let method = route_method(name)?;
    if let Some((owner, path)) = express_route(file, receiver) {
        let router = file.router(owner).filter(|router| router.framework == EXPRESS)?;
        let method_name = field(field(call, "function")?, "property")?;
        file.route(&router, method, file.literal(path)?, method_name);
    } else if let [paths, _handler, ..] = given {
        let router = router?;
        for path in literals(file, *paths) {
            file.route(&router, method, path, *paths);
        }
    }
    Some(())
}

fn mount<'a>(
    file: &mut SourceFile<'a>,
    parent: Option<&Router>,
    name: &str,
    given: &[Node<'a>],
) -> Option<()> {
    let (&first, rest) = given.split_first()?;
    let starts_with_middleware =
        name == "use" && (is_function(first) || first.kind() == "call_expression");
    let has_prefix = !rest.is_empty() && !starts_with_middleware;
    let children = if has_prefix { rest } else { given };
    let prefix = if has_prefix { file.literal(first) } else { Some("") };
    for &child in children {
        if has_prefix && !is_function(child) || file.router(child).is_some() {
            file.mount(child, parent, prefix);
        }
    }
    Some(())
}

/// Hono's `app.on(methods, paths, handler)`.
fn route_on<'a>(file: &mut SourceFile<'a>, router: &Router, given: &[Node<'a>]) -> Option<()> {
    let [methods, paths, _handler, ..] = given else { return None };
    if router.framework != HONO {
        return None;
    }
    for method in literals(file, *methods).into_iter().filter_map(http_method) {
        for path in literals(file, *paths) {
            file.route(router, method, path, *paths);
        }
    }
    Some(())
}

fn literals<'a>(file: &SourceFile<'a>, node: Node<'a>) -> Vec<&'a str> {
    let elements = if node.kind() == "array" { parts(node) } else { vec![node] };
    elements.into_iter().filter_map(|element| file.literal(element)).collect()
}

/// The `app` and the path of `app.route(path).get(…)`.
fn express_route<'a>(file: &SourceFile<'a>, mut call: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
    loop {
        let (receiver, name) = file.method(call)?;
        match arguments(call)[..] {
            [path] if name == "route" => return Some((receiver, path)),
            [first, ..] if route_method(name).is_some() && file.literal(first).is_none() => {
                call = receiver
            }
            _ => return None,
        }
    }
}

pub fn step<'a>(file: &SourceFile<'a>, node: Node<'a>) -> Option<RouterStep<'a>> {
    if node.kind() == "assignment_expression" {
        return field(node, "right").map(RouterStep::Same);
    }
    let callee = field(node, "function").or_else(|| field(node, "constructor"))?;
    if let Some(qualified) = file.qualified(callee)
        && let Some(framework) = framework(&qualified, file.text(callee))
    {
        return Some(RouterStep::New(framework, ""));
    }
    let (receiver, name) = file.method(node)?;
    match (name, &arguments(node)[..]) {
        ("basePath", [prefix]) => Some(RouterStep::Under(receiver, file.literal(*prefix)?)),
        ("use" | "onError" | "notFound" | "disable" | "enable", _)
        | ("route" | "on" | "set", [_, _, ..]) => Some(RouterStep::Same(receiver)),
        (_, [_, _, ..]) if route_method(name).is_some() => Some(RouterStep::Same(receiver)),
        _ => None,
    }
}

/// The framework whose router this constructor makes. A framework's own examples import it by a
/// relative path.
fn framework(qualified: &str, written: &str) -> Option<Framework> {
    if let Some(module) = qualified.strip_suffix(".Hono") {
        let is_hono =
            module.starts_with('.') || module.split(['/', ':', '@']).any(|part| part == "hono");
        return if is_hono { Some(HONO) } else { None };
    }
    let module = qualified.strip_suffix(".Router").unwrap_or(qualified);
    let is_own_package = written.split('.').next() == Some("express")
        && module.chars().all(|c| c == '.' || c == '/');
    if module == "express" || is_own_package { Some(EXPRESS) } else { None }
}
