//! The routes of Next.js, which follow from a file's path and its exports.

use tree_sitter::Node;

use crate::code::lang::file::*;

pub fn export<'a>(file: &mut SourceFile<'a>, statement: Node<'a>) -> Option<()> {
    let mut folders: Vec<&str> = file.path.split('/').collect();
    let (stem, _) = folders.pop()?.rsplit_once('.')?;
    let is_default =
        statement.children(&mut statement.walk()).any(|child| child.kind() == "default");
    if matches!(stem, "page" | "route")
        && let Some(at) = root(&folders, "app")
    {
        let path = &folders[at + 1..];
        if stem == "route" {
            for verb in names(file, statement).into_iter().filter_map(verb) {
                serve(file, verb, path, statement);
            }
        } else if is_default {
            serve(file, "GET", path, statement);
        }
        return Some(());
    }
    let mut path = folders.split_off(root(&folders, "pages")? + 1);
    // Other tools have a folder of pages too, but no `api` in it.
    if is_default && path.first() == Some(&"api") && !stem.contains('.') {
        if stem != "index" {
            path.push(stem);
        }
        serve(file, ANY_METHOD, &path, statement);
    }
    Some(())
}

fn serve(file: &mut SourceFile, verb: &str, folders: &[&str], statement: Node) {
    let is_group = |folder: &str| folder.starts_with('(') && folder.ends_with(')');
    let path: Vec<&str> = folders.iter().copied().filter(|folder| !is_group(folder)).collect();
    // Private folders, slots and intercepting routes serve no path of their own.
    if !path.iter().any(|folder| folder.starts_with(['_', '@', '('])) {
        file.serves(verb, &path, statement);
    }
}

/// A package may be called `app` too, and then has its own below `src` or directly in it.
fn root(folders: &[&str], name: &str) -> Option<usize> {
    let first = folders.iter().position(|folder| *folder == name)?;
    match folders[first + 1..] {
        ["src", inner, ..] if first > 0 && inner == name => Some(first + 2),
        [inner, ..] if first > 0 && inner == name => Some(first + 1),
        _ => Some(first),
    }
}

fn verb(name: &str) -> Option<&'static str> {
    http_method(name).filter(|verb| *verb == name)
}

fn names<'a>(file: &SourceFile<'a>, statement: Node<'a>) -> Vec<&'a str> {
    let list = field(statement, "declaration").or(child_of_kind(statement, "export_clause"));
    let exported = match list {
        Some(function) if function.kind() == "function_declaration" => vec![function],
        list => list.map(parts).unwrap_or_default(),
    };
    let mut names = Vec::new();
    for declared in exported {
        let Some(pattern) = field(declared, "alias").or(field(declared, "name")) else { continue };
        let bound = if pattern.kind() == "object_pattern" { parts(pattern) } else { vec![pattern] };
        for name in bound {
            names.push(file.text(field(name, "value").unwrap_or(name)));
        }
    }
    names
}
