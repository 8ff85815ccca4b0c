//! PHP.

use tree_sitter::Node;

use super::Language;
use super::Lexing::*;
use super::definitions::Level;
use super::file::*;

pub const LANGUAGE: Language = Language {
    name: "PHP",
    extensions: &["php"],
    grammar: |_| tree_sitter_php::LANGUAGE_PHP.into(),
    lexing: &[EitherQuote, Interpolation],
    keywords: &["function", "class", "interface", "trait", "enum", "const"],
    definitions: &[
        "class_declaration",
        "interface_declaration",
        "trait_declaration",
        "enum_declaration",
        "function_definition",
        "method_declaration",
        "enum_case",
    ],
    define,
    functions: &["function_definition", "method_declaration", "anonymous_function"],
    gather: |_, _, kind| {
        matches!(
            kind,
            "namespace_use_declaration" | "function_call_expression" | "subscript_expression"
        ) || kind.starts_with("require")
            || kind.starts_with("include")
    },
    judge,
    ..Language::PLAIN
};

fn define(file: &SourceFile, node: Node, _: Level) -> Option<String> {
    let element = match node.kind() {
        "const_declaration" => child_of_kind(node, "const_element")?,
        "property_declaration" => child_of_kind(node, "property_element")?,
        _ => return None,
    };
    Some(file.text(element.named_child(0)?).into())
}

fn judge<'a>(file: &mut SourceFile<'a>, node: Node<'a>) -> Option<()> {
    match (node.kind(), &parts(node)[..]) {
        ("namespace_use_declaration", all) => {
            let (prefix, clauses) = match all {
                [prefix, group] if group.kind() == "namespace_use_group" => {
                    (format!("{}\\", file.text(*prefix)), parts(*group))
                }
                _ => (String::new(), all.to_vec()),
            };
            for name in clauses.iter().filter_map(|clause| clause.named_child(0)) {
                file.imports(format!("{prefix}{}", file.text(name)).trim_start_matches('\\'), node);
            }
        }
        // `env` is the function of Laravel and others.
        ("function_call_expression", [name, _]) => {
            if matches!(file.text(*name).trim_start_matches('\\'), "getenv" | "env") {
                let argument = parts(*arguments(node).first()?).pop()?;
                file.reads(file.literal(argument)?, node);
            }
        }
        ("subscript_expression", [object, name]) if file.text(*object) == "$_ENV" => {
            let outer = node.parent()?;
            let is_written = outer.kind() == "unset_statement"
                || outer.kind() == "assignment_expression" && field(outer, "left") == Some(node);
            if !is_written {
                file.reads(file.literal(*name)?, node);
            }
        }
        (kind, [path]) if kind.starts_with("require") || kind.starts_with("include") => {
            let path =
                if path.kind() == "parenthesized_expression" { parts(*path).pop()? } else { *path };
            file.imports(file.literal(path)?, node);
        }
        _ => {}
    }
    Some(())
}
