//! The routes of Next.js, which follow from a file's path and its exports.

use tree_sitter::Node;

use crate::code::lang::file::*;

pub fn export<'a>(file: &mut File<'a>, statement: Node<'a>) -> Option<()> {
    let mut folders: Vec<&str> = file.path.split('/').collect();
    let stem = folders.pop()?.rsplit_once('.')?.0;
    let is_default = statement.children(&mut statement.walk()).any(|it| it.kind() == "default");
    let (verbs, mut path) = match stem {
        "page" | "route" if let Some(at) = root(&folders, "app") => {
            let verbs = match stem {
                "page" => Vec::from_iter(is_default.then_some("GET")),
                _ => names(file, statement).into_iter().filter_map(verb).collect(),
            };
            (verbs, folders.split_off(at + 1))
        }
        // Other tools have a folder of pages too, but none of these in it.
        _ => {
            let mut path = folders.split_off(root(&folders, "pages")? + 1);
            let is_served = is_default && path.first() == Some(&"api") && !stem.contains('.');
            path.extend((stem != "index").then_some(stem));
            (Vec::from_iter(is_served.then_some(ANY_METHOD)), path)
        }
    };
    path.retain(|folder| !(folder.starts_with('(') && folder.ends_with(')')));
    // Private folders, slots and intercepting routes serve no path of their own.
    if !path.iter().any(|folder| folder.starts_with(['_', '@', '('])) {
        verbs.into_iter().for_each(|verb| file.serves(verb, &path, statement));
    }
    Some(())
}

/// A package may be called `app` too, and then has its own below `src` or directly in it.
fn root(folders: &[&str], name: &str) -> Option<usize> {
    let first = folders.iter().position(|folder| *folder == name)?;
    let is_package = |below: &[&str]| folders[first + 1..].starts_with(below);
    let inner =
        [vec!["src", name], vec![name]].into_iter().find(|below| first > 0 && is_package(below));
    Some(first + inner.map_or(0, |below| below.len()))
}

fn verb(name: &str) -> Option<&'static str> {
    http_method(name).filter(|verb| *verb == name)
}

fn names<'a>(file: &File<'a>, statement: Node<'a>) -> Vec<&'a str> {
    let list = field(statement, "declaration").or(child_of_kind(statement, "export_clause"));
    let exported = match list {
        Some(function) if function.kind() == "function_declaration" => vec![function],
        list => list.map(parts).unwrap_or_default(),
    };
    let named = exported.into_iter().filter_map(|it| field(it, "alias").or(field(it, "name")));
    let each =
        named.flat_map(|it| if it.kind() == "object_pattern" { parts(it) } else { vec![it] });
    each.map(|name| file.text(field(name, "value").unwrap_or(name))).collect()
}
