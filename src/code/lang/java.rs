//! Java, with Spring.

use tree_sitter::Node;

use super::Language;
use super::Lexing::*;
use super::definitions::Level;
use super::file::*;

pub const LANGUAGE: Language = Language {
    name: "Java",
    extensions: &["java"],
    grammar: |_| tree_sitter_java::LANGUAGE.into(),
    lexing: &[TripleQuotes],
    keywords: &["class", "interface", "enum", "record"],
    definitions: &[
        "class_declaration",
        "interface_declaration",
        "enum_declaration",
        "record_declaration",
        "annotation_type_declaration",
        "method_declaration",
        "constructor_declaration",
        "enum_constant",
    ],
    define,
    functions: &["method_declaration", "constructor_declaration", "lambda_expression"],
    gather: |_, _, kind| {
        matches!(kind, "import_declaration" | "method_invocation" | "class_declaration")
    },
    judge,
    ..Language::PLAIN
};

fn define(file: &SourceFile, node: Node, _: Level) -> Option<String> {
    if !matches!(node.kind(), "field_declaration" | "constant_declaration") {
        return None;
    }
    Some(file.text_of(field(node, "declarator")?, "name")?.into())
}

fn judge<'a>(file: &mut SourceFile<'a>, node: Node<'a>) -> Option<()> {
    match node.kind() {
        "import_declaration" => {
            let names: Vec<&str> = parts(node).into_iter().map(|part| file.text(part)).collect();
            file.imports(&names.join("."), node);
        }
        "class_declaration" => controller(file, node)?,
        _ => {
            let object = file.text_of(node, "object")?;
            match (object.trim_start_matches("java.lang."), file.text_of(node, "name")?) {
                ("System", "getenv")
                | ("System.getenv()", "get" | "getOrDefault" | "containsKey") => {
                    file.reads_argument(node)?
                }
                _ => {}
            }
        }
    }
    Some(())
}

/// A client's interface has the same annotations, so only a controller counts.
fn controller<'a>(file: &mut SourceFile<'a>, class: Node<'a>) -> Option<()> {
    let own = annotations(file, class);
    if !own.iter().any(|(name, _)| matches!(*name, "Controller" | "RestController")) {
        return None;
    }
    let prefixes = match own.iter().find(|(name, _)| *name == "RequestMapping") {
        Some((_, mapping)) => paths(file, *mapping)?,
        // A class that it extends may give it a prefix.
        None if field(class, "superclass").is_some() => return None,
        None => vec![""],
    };
    let members = parts(field(class, "body")?);
    for method in members.into_iter().filter(|member| member.kind() == "method_declaration") {
        for (name, mapping) in annotations(file, method) {
            serve_mapping(file, name, mapping, &prefixes);
        }
    }
    Some(())
}

/// Notes the routes of an annotation such as `@GetMapping`.
fn serve_mapping<'a>(file: &mut SourceFile<'a>, name: &str, mapping: Node<'a>, prefixes: &[&str]) {
    let Some(verbs) = verbs(file, name, mapping) else { return };
    let Some(paths) = paths(file, mapping) else { return };
    for prefix in prefixes {
        for path in &paths {
            for verb in &verbs {
                file.serves(verb, &[prefix, path], mapping);
            }
        }
    }
}

fn annotations<'a>(file: &SourceFile<'a>, declaration: Node<'a>) -> Vec<(&'a str, Node<'a>)> {
    let modifiers = declaration.named_child(0).filter(|first| first.kind() == "modifiers");
    let named = |node| Some((file.text_of(node, "name")?.rsplit('.').next()?, node));
    modifiers.map(parts).unwrap_or_default().into_iter().filter_map(named).collect()
}

/// The values of an annotation's element, which may be one or a list.
fn element<'a>(file: &SourceFile<'a>, annotation: Node<'a>, keys: &[&str]) -> Vec<Node<'a>> {
    let is_wanted =
        |argument: &Node| keys.contains(&file.text_of(*argument, "key").unwrap_or("value"));
    let Some(argument) = arguments(annotation).into_iter().find(is_wanted) else {
        return Vec::new();
    };
    let given = field(argument, "value").unwrap_or(argument);
    if given.kind() == "element_value_array_initializer" { parts(given) } else { vec![given] }
}

fn paths<'a>(file: &SourceFile<'a>, mapping: Node<'a>) -> Option<Vec<&'a str>> {
    let given = element(file, mapping, &["value", "path"]);
    let literal = |path| file.literal(path).filter(|text| !text.contains("${"));
    if given.is_empty() { Some(vec![""]) } else { given.into_iter().map(literal).collect() }
}

fn verbs<'a>(file: &SourceFile<'a>, name: &str, mapping: Node<'a>) -> Option<Vec<&'static str>> {
    match (name.strip_suffix("Mapping")?, &element(file, mapping, &["method"])[..]) {
        ("Request", []) => Some(vec![ANY_METHOD]),
        ("Request", given) => {
            given.iter().map(|verb| http_method(file.text(*verb).rsplit('.').next()?)).collect()
        }
        (verb, _) => Some(vec![http_method(verb)?]),
    }
}
