//! C and C++. A header may be either, and the grammar of C++ reads both.

use tree_sitter::Node;

use super::Language;
use super::Lexing::*;
use super::definitions::Level;
use super::file::*;

pub const LANGUAGE: Language = Language {
    name: "C, C++",
    extensions: &["c", "h", "cc", "cpp", "cxx", "hh", "hpp", "hxx"],
    grammar,
    generated: &[".pb.cc", ".pb.h"],
    lexing: &[LineSplices, DelimitedStrings],
    keywords: &["class", "struct", "enum", "union", "define", "using"],
    definitions: &["preproc_def", "preproc_function_def", "alias_declaration", "enumerator"],
    define,
    qualifiers: &["namespace_definition"],
    wrappers: &["template_declaration"],
    functions: &["function_definition", "lambda_expression"],
    gather: |_, _, kind| matches!(kind, "preproc_include" | "call_expression"),
    judge,
    ..Language::PLAIN
};

fn grammar(path: &str) -> tree_sitter::Language {
    if path.ends_with(".c") {
        tree_sitter_c::LANGUAGE.into()
    } else {
        tree_sitter_cpp::LANGUAGE.into()
    }
}

fn define(file: &SourceFile, node: Node, level: Level) -> Option<String> {
    let name = match node.kind() {
        "struct_specifier"
        | "class_specifier"
        | "union_specifier"
        | "enum_specifier"
        | "namespace_definition" => field(node, "body").and(field(node, "name"))?,
        "function_definition" | "type_definition" => declared(node)?.0,
        "declaration" | "field_declaration" if level == Level::Top => {
            let (name, is_function) = declared(node)?;
            // A prototype stands for its function only where the function is not.
            let is_header = file.path.rsplit('.').next()?.starts_with('h');
            if is_function && !is_header {
                return None;
            }
            name
        }
        _ => return None,
    };
    let parts = file.text(name).split("::").filter_map(|part| part.split('<').next());
    Some(parts.map(str::trim).collect::<Vec<_>>().join("."))
}

/// The name inside a declarator, and whether it is a function's.
fn declared(declaration: Node) -> Option<(Node, bool)> {
    let mut node = field(declaration, "declarator")?;
    let mut is_function = false;
    while node.kind().ends_with("declarator") {
        is_function |= node.kind() == "function_declarator";
        node = field(node, "declarator").or_else(|| parts(node).pop())?;
    }
    Some((node, is_function))
}

fn judge<'a>(file: &mut SourceFile<'a>, node: Node<'a>) -> Option<()> {
    if let Some(path) = field(node, "path").filter(|path| path.kind().contains("string")) {
        file.imports(file.text(path).trim_matches(['<', '>', '"']), node);
        return Some(());
    }
    let name = file.text_of(node, "function")?.trim_start_matches("std").trim_start_matches("::");
    if matches!(name, "getenv" | "secure_getenv") { file.reads_argument(node) } else { None }
}
