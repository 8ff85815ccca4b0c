//! Which names a file declares or still uses.

use tree_sitter::Tree;

use crate::code::extract::skipped;
use crate::code::lang::names::NameKind;
use crate::code::lang::{self, Language};
use crate::support::text::file_name;

/// The kind of name that such a file declares.
pub fn declares(path: &str) -> Option<NameKind> {
    match file_name(path).to_lowercase().as_str() {
        _ if skipped::by_name(path) => None,
        "package.json" => Some(NameKind::Script),
        "makefile" | "gnumakefile" | "justfile" | ".justfile" => Some(NameKind::Target),
        name if name.ends_with(".mk") || name.ends_with(".just") => Some(NameKind::Target),
        _ => Language::of(path).map(|_| NameKind::Symbol),
    }
}

pub fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(['.', ':', '#']).filter(|word| !word.is_empty())
}

/// Where the word stands whole.
pub fn occurrences<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    memchr::memmem::find_iter(text.as_bytes(), word).filter(move |&at| {
        !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    })
}

pub fn may_declare(text: &str, name: &str) -> bool {
    words(name).all(|word| occurrences(text, word).next().is_some())
}

/// Those of the names that the file declares.
pub fn declared<'n>(kind: NameKind, path: &str, text: &str, names: &[&'n str]) -> Vec<&'n str> {
    let those =
        |has: &dyn Fn(&str) -> bool| names.iter().copied().filter(|name| has(name)).collect();
    match kind {
        _ if names.is_empty() => Vec::new(),
        NameKind::Script => {
            let manifest: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
            // Package managers run a dependency's program by its name too.
            those(&|name| {
                ["scripts", "devDependencies", "dependencies"]
                    .iter()
                    .any(|table| manifest[table].get(name).is_some())
            })
        }
        NameKind::Target => those(&|name| text.lines().any(|line| starts_target(path, line, name))),
        NameKind::Symbol | NameKind::Path => {
            let definitions = lang::definitions(path, text);
            those(&|name| definitions.iter().any(|definition| definition.answers_to(name)))
        }
    }
}

fn starts_target(path: &str, line: &str, name: &str) -> bool {
    if line.starts_with([' ', '\t', '#']) {
        return false;
    }
    let Some((head, rest)) = line.split_once(':') else { return false };
    let mut words = head.trim_start_matches('@').split_whitespace();
    let is_justfile = file_name(path).to_lowercase().contains("just");
    if !is_justfile {
        let sets_variable = head.contains('=') || rest.trim_start_matches(':').starts_with('=');
        return !sets_variable && words.any(|word| word == name);
    }
    // Of the lines with `:=`, only an alias names a recipe.
    if rest.starts_with('=') && words.next() != Some("alias") {
        return false;
    }
    words.next() == Some(name)
}

/// Those of the names that the code still uses. They may come from a library or a macro now, or be
/// the text by which a tool or a setting is known.
pub fn used_in_code<'n>(path: &str, text: &str, names: &[&'n str]) -> Vec<&'n str> {
    if names.is_empty() {
        return Vec::new();
    }
    let Some(tree) = lang::parse(path, text) else { return Vec::new() };
    let is_used =
        |name: &&str| occurrences(text, name).any(|at| is_use(&tree, text, at, at + name.len()));
    names.iter().copied().filter(is_used).collect()
}

/// Whether the bytes are a name in code, or a string of their own.
fn is_use(tree: &Tree, text: &str, start: usize, end: usize) -> bool {
    let Some(node) = tree.root_node().descendant_for_byte_range(end - 1, end) else { return false };
    let kind = node.kind();
    let is_name = kind.contains("identifier")
        || matches!(
            kind,
            "name" | "constant" | "simple_symbol" | "hash_key_symbol" | "preproc_arg"
        );
    let is_whole_text =
        text[..start].ends_with(['"', '\'', '/', '-']) || text[end..].starts_with(['"', '\'']);
    is_name || is_whole_text && kind.contains("string")
}

/// A bundle or a generated file, whose names are nobody's to document.
pub fn is_made_by_a_program(text: &str) -> bool {
    const LONGEST_USUAL_LINE: usize = 300;
    let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
    text.len() as u64 > skipped::SIZE_LIMIT
        || text.len() / lines > LONGEST_USUAL_LINE
        || skipped::is_generated(text)
}
