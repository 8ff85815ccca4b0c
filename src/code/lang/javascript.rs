//! JavaScript and TypeScript, with Express, Hono and Next.js.

mod next;
mod routers;

use tree_sitter::Node;

use super::Language;
use super::Lexing::*;
use super::definitions::Level;
use super::file::*;

pub const LANGUAGE: Language = Language {
    name: "JavaScript, TypeScript",
    extensions: &["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"],
    grammar,
    generated: &[".min.js", ".min.mjs", ".bundle.js", ".generated.ts"],
    lexing: &[
        Regexes,
        Templates,
        EitherQuote,
        OptionalSemicolons,
        OptionalScriptMarks,
        WrappedValues,
    ],
    keywords: &["function", "class", "const", "let", "var", "type", "enum", "interface", "static"],
    definitions: &[
        "function_declaration",
        "generator_function_declaration",
        "class_declaration",
        "abstract_class_declaration",
        "method_definition",
        "public_field_definition",
        "interface_declaration",
        "type_alias_declaration",
        "enum_declaration",
        "internal_module",
    ],
    define,
    qualifiers: &[],
    wrappers: &["export_statement"],
    attributes: &["decorator"],
    functions: &[
        "arrow_function",
        "function_expression",
        "function_declaration",
        "method_definition",
        "generator_function",
        "generator_function_declaration",
    ],
    receivers: &["this"],
    scopes: &[
        "statement_block",
        "catch_clause",
        "for_in_statement",
        "for_statement",
        "function_type",
        "method_signature",
    ],
    shadows: false,
    members: &[["member_expression", "object", "property"]],
    resolve,
    gather,
    judge,
    step: routers::step,
};

fn grammar(path: &str) -> tree_sitter::Language {
    if path.ends_with("tsx") {
        tree_sitter_typescript::LANGUAGE_TSX.into()
    } else if path.ends_with("ts") {
        tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into()
    } else {
        tree_sitter_javascript::LANGUAGE.into()
    }
}

fn is_function(node: Node) -> bool {
    LANGUAGE.functions.contains(&node.kind())
}

fn define(file: &SourceFile, node: Node, level: Level) -> Option<String> {
    let holds_function =
        || field(node, "value").is_some_and(|value| is_function(value) || value.kind() == "class");
    let text_if = |name, kind| {
        field(node, name).filter(|part| part.kind() == kind).map(|part| file.text(part))
    };
    Some(match node.kind() {
        "variable_declarator" if level == Level::Top || holds_function() => {
            text_if("name", "identifier")?.into()
        }
        "assignment_expression" if level == Level::Top => {
            text_if("left", "member_expression")?.replace(".prototype", "")
        }
        "pair" if holds_function() => file.text_of(node, "key")?.into(),
        "field_definition" => file.text_of(node, "property")?.into(),
        _ => return None,
    })
}

fn resolve<'f, 'a>(file: &'f SourceFile<'a>, node: Node<'a>) -> Option<&'f str> {
    match node.kind() {
        "meta_property" => Some(file.text(node)),
        _ => Some(required(file, node)?.trim_start_matches("node:")),
    }
}

/// The module that a call of CommonJS's `require` loads.
fn required<'a>(file: &SourceFile<'a>, call: Node<'a>) -> Option<&'a str> {
    let callee = field(call, "function").filter(|callee| file.text(*callee) == "require")?;
    match file.meaning(callee) {
        Some(Meaning::Value(value)) if file.called(*value) != "createRequire" => None,
        Some(Meaning::Unknown | Meaning::Function(_)) => None,
        _ => file.literal(*arguments(call).first()?),
    }
}

fn gather<'a>(file: &mut SourceFile<'a>, node: Node<'a>, kind: &str) -> bool {
    match kind {
        "call_expression" => {
            let name = file.called(node);
            return routers::route_method(name).is_some()
                || matches!(name, "require" | "import" | "use" | "route" | "on" | "mount");
        }
        "member_expression" | "subscript_expression" => {
            return node.child(0).is_some_and(|object| file.text(object).ends_with("env"));
        }
        "variable_declarator" => return declare(file, node),
        "import_statement" => {
            import(file, node);
        }
        "export_statement" => {
            import(file, node);
            next::export(file, node);
        }
        "public_field_definition" | "field_definition" => {
            let name = file.text_of(node, "name").or(file.text_of(node, "property"));
            file.set_field(name, field(node, "value"));
        }
        "assignment_expression" => file.assign(field(node, "left"), field(node, "right")),
        "formal_parameters" => file.assign(Some(node), None),
        "arrow_function" | "catch_clause" => file.assign(field(node, "parameter"), None),
        "for_in_statement" => file.assign(field(node, "left"), None),
        "class_declaration" => {
            if let Some(name) = field(node, "name") {
                file.bind(file.text(name), name, Meaning::Unknown);
            }
        }
        "function_declaration" => file.bind_function(node),
        _ => {}
    }
    false
}

/// Binds the declared names, and says whether they are taken out of an object.
fn declare<'a>(file: &mut SourceFile<'a>, node: Node<'a>) -> bool {
    let Some(pattern) = field(node, "name") else { return false };
    let Some(value) = field(node, "value") else { return false };
    if pattern.kind() != "object_pattern" {
        file.assign(Some(pattern), Some(value));
        return false;
    }
    let module = required(file, value);
    for part in parts(pattern) {
        let local = field(part, "value").unwrap_or(part);
        if let Some(module) = module
            && let Some(name) = property_name(file, part)
            && local.child_count() == 0
        {
            file.bind(file.text(local), node, imported(module, Some(name)));
        } else {
            file.assign(Some(part), None);
        }
    }
    true
}

fn property_name<'a>(file: &SourceFile<'a>, pattern: Node<'a>) -> Option<&'a str> {
    let key = field(pattern, "key").or_else(|| field(pattern, "left")).unwrap_or(pattern);
    if key.kind().contains("property_identifier") {
        Some(file.text(key))
    } else {
        file.literal(key)
    }
}

fn imported<'a>(module: &str, name: Option<&str>) -> Meaning<'a> {
    let module = module.trim_start_matches("node:");
    Meaning::Imported(name.map_or_else(|| module.to_owned(), |name| format!("{module}.{name}")))
}

fn import<'a>(file: &mut SourceFile<'a>, node: Node<'a>) -> Option<()> {
    let source = field(node, "source").or_else(|| field(node.named_child(0)?, "source"))?;
    let module = file.literal(source)?;
    file.imports(module, node);
    let mut pending = if node.kind() == "import_statement" { parts(node) } else { Vec::new() };
    while let Some(part) = pending.pop() {
        match part.kind() {
            "identifier" => file.bind(file.text(part), node, imported(module, None)),
            "import_specifier" => {
                let name = file.text_of(part, "name")?;
                let local = file.text_of(part, "alias").unwrap_or(name);
                file.bind(local, node, imported(module, Some(name)));
            }
            _ => pending.extend(parts(part)),
        }
    }
    Some(())
}

fn judge<'a>(file: &mut SourceFile<'a>, node: Node<'a>) -> Option<()> {
    let is_environment = |object: Node<'a>| {
        matches!(
            file.qualified(object).as_deref(),
            Some("process.env" | "Bun.env" | "import.meta.env")
        )
    };
    match node.kind() {
        "call_expression" => return judge_call(file, node),
        "variable_declarator" if is_environment(field(node, "value")?) => {
            for part in parts(field(node, "name")?) {
                file.reads(property_name(file, part).unwrap_or_default(), part);
            }
        }
        "member_expression" | "subscript_expression"
            if is_environment(field(node, "object")?) && is_read(node) =>
        {
            let name = file.text_of(node, "property");
            file.reads(name.or_else(|| file.literal(field(node, "index")?))?, node);
        }
        _ => {}
    }
    Some(())
}

fn is_read(mut node: Node) -> bool {
    while let Some(outer) = node.parent() {
        let is_first = outer.child(0) == Some(node);
        match outer.kind() {
            "parenthesized_expression" | "as_expression" | "non_null_expression" => node = outer,
            "assignment_expression" | "assignment_pattern" | "call_expression" => return !is_first,
            "unary_expression" => {
                return outer.child(0).is_some_and(|operator| operator.kind() != "delete");
            }
            "for_in_statement" => return field(outer, "left") != Some(node),
            "pair_pattern" | "array_pattern" | "rest_pattern" | "type_query" => return false,
            _ => break,
        }
    }
    true
}

fn judge_call<'a>(file: &mut SourceFile<'a>, call: Node<'a>) -> Option<()> {
    let given = arguments(call);
    let first = *given.first()?;
    let Some((receiver, name)) = file.method(call) else {
        let is_import = field(call, "function")?.kind() == "import";
        let module = if is_import { file.literal(first)? } else { required(file, call)? };
        file.imports(module, call);
        return Some(());
    };
    if name == "get" && file.qualified(receiver).as_deref() == Some("Deno.env") {
        return file.reads_argument(call);
    }
    routers::judge_method(file, call, receiver, name, &given)
}
