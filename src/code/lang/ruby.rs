//! Ruby.

mod rails;

use tree_sitter::Node;

use super::Language;
use super::Lexing::*;
use super::definitions::Level;
use super::file::*;

pub const LANGUAGE: Language = Language {
    name: "Ruby",
    extensions: &["rb", "rake"],
    grammar: |_| tree_sitter_ruby::LANGUAGE.into(),
    generated: &["_pb.rb"],
    lexing: &[HashComments, EitherQuote, Interpolation],
    keywords: &["def", "class", "module"],
    definitions: &["method", "singleton_method"],
    define,
    functions: &["method", "singleton_method"],
    gather: |_, _, kind| matches!(kind, "call" | "element_reference"),
    judge,
    ..Language::PLAIN
};

fn define(file: &SourceFile, node: Node, level: Level) -> Option<String> {
    let name = match node.kind() {
        "class" | "module" => field(node, "name")?,
        "assignment" if level == Level::Top => {
            field(node, "left").filter(|left| left.kind() == "constant")?
        }
        _ => return None,
    };
    Some(file.text(name).trim_start_matches("::").replace("::", "."))
}

fn judge<'a>(file: &mut SourceFile<'a>, node: Node<'a>) -> Option<()> {
    if node.kind() == "element_reference"
        && let [object, name] = &parts(node)[..]
    {
        let outer = node.parent()?;
        let is_written = outer.kind() == "assignment" && field(outer, "left") == Some(node);
        if file.text(*object) == "ENV" && !is_written {
            file.reads(file.literal(*name)?, node);
        }
        return Some(());
    }
    let first = || file.literal(*arguments(node).first()?);
    match (file.text_of(node, "receiver"), file.text_of(node, "method")?) {
        (None, "require") => file.imports(first()?, node),
        (None, "require_relative") => match first()? {
            path if path.starts_with('.') => file.imports(path, node),
            path => file.imports(&format!("./{path}"), node),
        },
        (Some("ENV"), "fetch" | "key?" | "has_key?" | "include?") => file.reads_argument(node)?,
        (Some(routes), "draw") if routes.ends_with("pplication.routes") => rails::draw(file, node),
        _ => {}
    }
    Some(())
}
