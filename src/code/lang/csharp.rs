//! C#, with ASP.NET.

use tree_sitter::Node;

use super::Language;
use super::Lexing::*;
use super::definitions::Level;
use super::file::*;

pub const LANGUAGE: Language = Language {
    name: "C#",
    extensions: &["cs"],
    grammar: |_| tree_sitter_c_sharp::LANGUAGE.into(),
    generated: &[".g.cs", ".Designer.cs", ".generated.cs"],
    lexing: &[TripleQuotes, VerbatimStrings],
    keywords: &["class", "interface", "enum", "record", "struct"],
    definitions: &[
        "class_declaration",
        "interface_declaration",
        "enum_declaration",
        "record_declaration",
        "struct_declaration",
        "delegate_declaration",
        "method_declaration",
        "constructor_declaration",
        "property_declaration",
        "enum_member_declaration",
        "local_function_statement",
    ],
    define,
    functions: &[
        "method_declaration",
        "constructor_declaration",
        "lambda_expression",
        "local_function_statement",
    ],
    members: &[["member_access_expression", "expression", "name"]],
    gather,
    judge,
    ..Language::PLAIN
};

/// Bounds the search through groups of groups.
const MOST_STEPS: usize = 16;
/// How the names of methods start that give back their group as it is.
const KEEPING_THE_PATH: [&str; 4] = ["With", "Require", "Add", "Create"];

fn define(file: &SourceFile, node: Node, _: Level) -> Option<String> {
    if !matches!(node.kind(), "field_declaration" | "event_field_declaration") {
        return None;
    }
    let declaration = child_of_kind(node, "variable_declaration")?;
    Some(file.text_of(child_of_kind(declaration, "variable_declarator")?, "name")?.into())
}

fn gather<'a>(file: &mut SourceFile<'a>, node: Node<'a>, kind: &str) -> bool {
    match kind {
        "variable_declarator" => file.assign(field(node, "name"), parts(node).get(1).copied()),
        "assignment_expression" => file.assign(field(node, "left"), field(node, "right")),
        // A parameter stands for its type, which tells an application from a group.
        "parameter" => file.assign(field(node, "name"), field(node, "type")),
        _ => {}
    }
    matches!(kind, "using_directive" | "invocation_expression" | "class_declaration")
}

fn judge<'a>(file: &mut SourceFile<'a>, node: Node<'a>) -> Option<()> {
    match node.kind() {
        "using_directive" => file.imports(file.text(parts(node).pop()?), node),
        "class_declaration" => controller(file, node)?,
        _ => match file.method(node)? {
            (object, "GetEnvironmentVariable") => {
                if file.text(object).trim_start_matches("System.") == "Environment" {
                    file.reads(first_text(file, node)?, node);
                }
            }
            (object, name) => {
                let verb = http_method(name.strip_prefix("Map")?)?;
                let mut path = prefixes(file, object)?;
                path.push(first_text(file, node)?);
                file.serves(verb, &path, node);
            }
        },
    }
    Some(())
}

fn first_text<'a>(file: &SourceFile<'a>, call: Node<'a>) -> Option<&'a str> {
    file.literal(parts(*arguments(call).first()?).pop()?)
}

/// The groups between the application and the expression, if the file shows them all.
fn prefixes<'a>(file: &SourceFile<'a>, mut node: Node<'a>) -> Option<Vec<&'a str>> {
    let mut prefixes = Vec::new();
    for _ in 0..MOST_STEPS {
        node = match (file.text(node), file.method(node)) {
            ("WebApplication", _) | (_, Some((_, "Build"))) => return Some(prefixes),
            (_, Some((object, name))) => {
                if name == "MapGroup" {
                    prefixes.insert(0, first_text(file, node)?);
                } else if !KEEPING_THE_PATH.iter().any(|start| name.starts_with(start)) {
                    return None;
                }
                object
            }
            _ => match file.meaning(node)? {
                Meaning::Value(value) => *value,
                _ => return None,
            },
        };
    }
    None
}

fn controller<'a>(file: &mut SourceFile<'a>, class: Node<'a>) -> Option<()> {
    let name = file.text_of(class, "name")?.strip_suffix("Controller")?;
    let is_abstract = |part: &Node| part.kind() == "modifier" && file.text(*part) == "abstract";
    if parts(class).iter().any(is_abstract) {
        return None;
    }
    let prefixes = class_prefixes(file, class);
    for member in parts(field(class, "body")?) {
        if member.kind() == "method_declaration" {
            action(file, member, name, &prefixes)?;
        }
    }
    Some(())
}

/// `None` for one that the file does not show.
fn class_prefixes<'a>(file: &SourceFile<'a>, class: Node<'a>) -> Vec<Option<&'a str>> {
    let own = route_templates(&attributes(file, class));
    if !own.is_empty() {
        return own;
    }
    let base = child_of_kind(class, "base_list").and_then(|list| list.named_child(0));
    match base.map(|base| file.text(base)) {
        None | Some("Controller" | "ControllerBase") => vec![Some("")],
        // Any other base class may give it a prefix.
        Some(_) => vec![None],
    }
}

/// Notes the routes of one method of a controller.
fn action<'a>(
    file: &mut SourceFile<'a>,
    method: Node<'a>,
    controller: &str,
    prefixes: &[Option<&str>],
) -> Option<()> {
    let name = file.text_of(method, "name")?.trim_end_matches("Async");
    let attributes = attributes(file, method);
    if attributes.iter().any(|attribute| matches!(attribute.name, "ActionName" | "NonAction")) {
        return Some(());
    }
    let routes = route_templates(&attributes);
    for attribute in &attributes {
        let Some(verb) = attribute.name.strip_prefix("Http").and_then(http_method) else {
            continue;
        };
        // A bare `[HttpGet]` takes its paths from the `[Route]` beside it.
        let is_bare = attribute.template == Some("") && !routes.is_empty();
        let templates =
            if is_bare { &routes[..] } else { std::slice::from_ref(&attribute.template) };
        for prefix in prefixes {
            for template in templates.iter().flatten() {
                if let Some(path) = full_path(*prefix, template, controller, name) {
                    file.serves(verb, &[&path], attribute.node);
                }
            }
        }
    }
    Some(())
}

fn full_path(
    prefix: Option<&str>,
    template: &str,
    controller: &str,
    action: &str,
) -> Option<String> {
    let is_absolute = template.starts_with(['/', '~']);
    let prefix = if is_absolute { "" } else { prefix? };
    let path = format!("{prefix}/{}", template.trim_start_matches('~'))
        .replace("[controller]", controller)
        .replace("[action]", action);
    // Without any template, a convention elsewhere decides the path.
    let is_by_convention = !is_absolute && path == "/";
    if is_by_convention || path.contains('[') { None } else { Some(path) }
}

struct Attribute<'a> {
    name: &'a str,
    /// Empty if it has none, and `None` if that is no literal.
    template: Option<&'a str>,
    node: Node<'a>,
}

fn attributes<'a>(file: &SourceFile<'a>, declaration: Node<'a>) -> Vec<Attribute<'a>> {
    let lists = parts(declaration).into_iter().filter(|part| part.kind() == "attribute_list");
    let mut attributes = Vec::new();
    for node in lists.flat_map(parts) {
        if let Some(name) = file.text_of(node, "name") {
            attributes.push(Attribute { name, template: template(file, node), node });
        }
    }
    attributes
}

fn template<'a>(file: &SourceFile<'a>, attribute: Node<'a>) -> Option<&'a str> {
    let arguments = child_of_kind(attribute, "attribute_argument_list");
    let Some(first) = arguments.and_then(|list| list.named_child(0)) else { return Some("") };
    // As in `[HttpGet(Name = "x")]`.
    let sets_property = file.text(first).split('"').next().is_some_and(|lead| lead.contains('='));
    if sets_property { Some("") } else { file.literal(parts(first).pop()?) }
}

fn route_templates<'a>(attributes: &[Attribute<'a>]) -> Vec<Option<&'a str>> {
    let routes = attributes.iter().filter(|attribute| attribute.name == "Route");
    routes.map(|route| route.template).collect()
}
