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

fn define(file: &File, node: Node, _: Level) -> Option<String> {
    let is_field = matches!(node.kind(), "field_declaration" | "event_field_declaration");
    let declaration = child_of_kind(Some(node).filter(|_| is_field)?, "variable_declaration")?;
    Some(file.text_of(child_of_kind(declaration, "variable_declarator")?, "name")?.into())
}

fn gather<'a>(file: &mut File<'a>, node: Node<'a>, kind: &str) -> bool {
    match kind {
        "variable_declarator" => file.assign(field(node, "name"), parts(node).get(1).copied()),
        "assignment_expression" => file.assign(field(node, "left"), field(node, "right")),
        // A parameter stands for its type, which tells an application from a group.
        "parameter" => file.assign(field(node, "name"), field(node, "type")),
        _ => {}
    }
    matches!(kind, "using_directive" | "invocation_expression" | "class_declaration")
}

fn judge<'a>(file: &mut File<'a>, node: Node<'a>) -> Option<()> {
    match node.kind() {
        "using_directive" => file.imports(file.text(parts(node).pop()?), node),
        "class_declaration" => controller(file, node)?,
        _ => match file.method(node)? {
            (object, "GetEnvironmentVariable") => {
                let is_environment =
                    file.text(object).trim_start_matches("System.") == "Environment";
                file.reads(first_text(file, node).filter(|_| is_environment)?, node);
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

fn first_text<'a>(file: &File<'a>, call: Node<'a>) -> Option<&'a str> {
    file.literal(parts(*arguments(call).first()?).pop()?)
}

/// The groups between the application and the expression, if the file shows them all.
fn prefixes<'a>(file: &File<'a>, mut node: Node<'a>) -> Option<Vec<&'a str>> {
    let mut prefixes = Vec::new();
    for _ in 0..MOST_STEPS {
        node = match (file.text(node), file.method(node)) {
            ("WebApplication", _) | (_, Some((_, "Build"))) => return Some(prefixes),
            (_, Some((object, name))) => {
                if name == "MapGroup" {
                    prefixes.insert(0, first_text(file, node)?);
                } else if !["With", "Require", "Add", "Create"]
                    .iter()
                    .any(|it| name.starts_with(it))
                {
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

fn controller<'a>(file: &mut File<'a>, class: Node<'a>) -> Option<()> {
    let name = file.text_of(class, "name")?.strip_suffix("Controller")?;
    let modifiers = parts(class).into_iter().filter(|part| part.kind() == "modifier");
    if modifiers.map(|it| file.text(it)).any(|it| it == "abstract") {
        return None;
    }
    let base = child_of_kind(class, "base_list").and_then(|list| list.named_child(0));
    let mut prefixes: Vec<Option<&str>> =
        attributes(file, class).iter().filter(|it| it.0 == "Route").map(|it| it.1).collect();
    if prefixes.is_empty() {
        // Any other base class may give it a prefix.
        let is_plain =
            base.is_none_or(|it| matches!(file.text(it), "Controller" | "ControllerBase"));
        prefixes.push(is_plain.then_some(""));
    }
    for method in
        parts(field(class, "body")?).into_iter().filter(|it| it.kind() == "method_declaration")
    {
        let (action, own) = (file.text_of(method, "name")?, attributes(file, method));
        if own.iter().any(|it| matches!(it.0, "ActionName" | "NonAction")) {
            continue;
        }
        let routes: Vec<_> = own.iter().filter(|it| it.0 == "Route").map(|it| it.1).collect();
        for (attribute, template, at) in &own {
            let Some(verb) = attribute.strip_prefix("Http").and_then(http_method) else { continue };
            let is_bare = *template == Some("") && !routes.is_empty();
            let templates = if is_bare { &routes[..] } else { std::slice::from_ref(template) };
            for (prefix, template) in prefixes
                .iter()
                .flat_map(|it| templates.iter().flatten().map(move |path| (it, path)))
            {
                let is_absolute = template.starts_with(['/', '~']);
                let Some(prefix) = is_absolute.then_some("").or(*prefix) else { continue };
                let path = format!("{prefix}/{}", template.trim_start_matches('~'))
                    .replace("[controller]", name)
                    .replace("[action]", action.trim_end_matches("Async"));
                // Without any template, a convention elsewhere decides the path.
                if (is_absolute || path != "/") && !path.contains('[') {
                    file.serves(verb, &[&path], *at);
                }
            }
        }
    }
    Some(())
}

/// Each with its template: empty if it has none, and `None` if that is no literal.
fn attributes<'a>(
    file: &File<'a>,
    declaration: Node<'a>,
) -> Vec<(&'a str, Option<&'a str>, Node<'a>)> {
    let lists = parts(declaration).into_iter().filter(|part| part.kind() == "attribute_list");
    let described = |attribute: Node<'a>| {
        let first =
            child_of_kind(attribute, "attribute_argument_list").and_then(|it| it.named_child(0));
        let is_property =
            |it: &Node| file.text(*it).split('"').next().is_some_and(|it| it.contains('='));
        let template = first
            .filter(|it| !is_property(it))
            .map_or(Some(""), |it| file.literal(parts(it).pop()?));
        Some((file.text_of(attribute, "name")?, template, attribute))
    };
    lists.flat_map(parts).filter_map(described).collect()
}
