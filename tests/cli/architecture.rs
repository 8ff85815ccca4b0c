//! The direction of imports, as `docs/development/architecture.md` shows it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use tree_sitter::{Node, Parser};

/// A module may import from its own row and from those below it.
const LAYERS: [&[&str]; 7] = [
    FRONT_ENDS,
    &["app"],
    &["ops"],
    &["memory"],
    &["code", "harness", "loremd", "search", "sessions"],
    &["git", "model", "secrets", "store"],
    &["error", "step", "support"],
];
const FRONT_ENDS: &[&str] = &["api", "cli", "hook", "mcp", "web"];
/// Besides operations, a front end may name what does no work on a repository.
const OPEN_TO_FRONT_ENDS: &[&str] = &["app", "ops", "harness", "model", "error", "step", "support"];

type Name = Vec<String>;

/// Each module's paths into the crate, and its source.
struct Sources(BTreeMap<Name, (BTreeSet<Name>, String)>);

impl Sources {
    fn read() -> Self {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_rust::LANGUAGE.into()).unwrap();
        let mut modules = BTreeMap::new();
        for file in walkdir::WalkDir::new(&root).into_iter().map(|file| file.unwrap().into_path()) {
            let relative = file.strip_prefix(&root).unwrap().with_extension("");
            let mut module: Name =
                relative.iter().map(|part| part.to_str().unwrap().into()).collect();
            let is_test = module.iter().any(|part| part == "tests" || part == "fuzz");
            if file.extension() != Some("rs".as_ref()) || is_test || module == ["main"] {
                continue;
            }
            module.retain(|part| part != "mod" && part != "lib");
            let source = std::fs::read_to_string(&file).unwrap();
            let mut paths = BTreeSet::new();
            collect(parser.parse(&source, None).unwrap().root_node(), &source, "", &mut paths);
            let paths = paths.iter().filter_map(|path| absolute(&module, path)).collect();
            modules.insert(module, (paths, source));
        }
        Self(modules)
    }

    /// The module that a path leads to, past any `pub use` of a child's item.
    fn home(&self, path: &[String]) -> Name {
        let depth =
            (0..=path.len()).rev().find(|depth| self.0.contains_key(&path[..*depth])).unwrap();
        let (module, item) = (&path[..depth], path.get(depth));
        let is_reexport = |import: &&Name| {
            import.len() > depth + 1
                && import.last() == item
                && self.0.contains_key(&import[..=depth])
                && import.starts_with(module)
        };
        self.0[module]
            .0
            .iter()
            .find(is_reexport)
            .map_or(module.to_vec(), |import| self.home(import))
    }

    fn imports(&self) -> impl Iterator<Item = (&Name, Name)> {
        self.0.iter().flat_map(move |(from, (paths, _))| {
            paths.iter().map(move |path| (from, self.home(path)))
        })
    }
}

fn collect(node: Node, source: &str, prefix: &str, paths: &mut BTreeSet<String>) {
    let text = |node: Node| format!("{prefix}{}", &source[node.byte_range()]);
    match node.kind() {
        // Only tests have a module inside a file, and they may reach anywhere.
        "mod_item" | "visibility_modifier" => {}
        "scoped_use_list" => {
            let prefix = text(node.child_by_field_name("path").unwrap()) + "::";
            collect(node.child_by_field_name("list").unwrap(), source, &prefix, paths);
        }
        "scoped_identifier" | "scoped_type_identifier" => drop(paths.insert(text(node))),
        "identifier" | "self" if !prefix.is_empty() => drop(paths.insert(text(node))),
        _ => {
            node.children(&mut node.walk()).for_each(|child| collect(child, source, prefix, paths))
        }
    }
}

/// A path that starts with another name counts as one into the module itself, which may have such a child.
fn absolute(module: &[String], path: &str) -> Option<Name> {
    let mut absolute = module.to_vec();
    for part in path.split("::") {
        match part {
            "crate" => absolute.clear(),
            "super" => drop(absolute.pop()?),
            "self" => {}
            name => absolute.push(name.into()),
        }
    }
    Some(absolute)
}

#[test]
fn imports_point_only_down() {
    let layer = |module: &String| {
        LAYERS
            .iter()
            .position(|row| row.contains(&module.as_str()))
            .unwrap_or_else(|| panic!("{module} has no layer"))
    };
    let sources = Sources::read();
    let mut wrong = BTreeSet::new();
    for (from, to) in sources.imports() {
        let (Some(top), Some(other)) = (from.first(), to.first()) else { continue };
        let skips_operations =
            layer(top) == 0 && layer(other) > 0 && !OPEN_TO_FRONT_ENDS.contains(&other.as_str());
        if layer(other) < layer(top) || skips_operations {
            wrong.insert(format!("{} -> {}", from.join("::"), to.join("::")));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn front_ends_do_not_reach_the_repository_through_a_memory() {
    let field = regex::bytes::RegexBuilder::new(r"[\w)?]\s*\.(git\b|(view|transact|checker)\()")
        .unicode(false)
        .build()
        .unwrap();
    let sources = Sources::read();
    let front_ends = sources
        .0
        .iter()
        .filter(|(module, _)| module.first().is_some_and(|top| FRONT_ENDS.contains(&top.as_str())));
    let reaching: Vec<_> = front_ends
        .filter(|(_, (_, source))| field.is_match(source.as_bytes()))
        .map(|(module, _)| module.join("::"))
        .collect();
    assert!(reaching.is_empty(), "{reaching:#?}");
}

/// In each folder, among its files and folders. A module and its own children count as one.
#[test]
fn paths_are_made_real_in_the_one_way_that_suits_git_on_windows() {
    let files =
        walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).into_iter().flatten();
    let calls = |file: &walkdir::DirEntry| {
        std::fs::read_to_string(file.path()).is_ok_and(|text| text.contains("canonicalize"))
    };
    assert_eq!(
        Vec::from_iter(files.filter(calls).map(|it| it.file_name().to_owned())),
        ["files.rs"]
    );
}

#[test]
fn no_modules_import_each_other() {
    let sources = Sources::read();
    let mut edges: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for (from, to) in sources.imports() {
        if let Some(fork) = from.iter().zip(&to).position(|(one, other)| one != other) {
            edges.entry(from[..=fork].join("::")).or_default().insert(to[..=fork].join("::"));
        }
    }
    assert!(edges["ops"].contains("memory") && edges["model::fold"].contains("model::event"));
    let reaches = |start: &String, goal: &String| {
        let (mut pending, mut seen) = (vec![start], BTreeSet::new());
        while let Some(module) = pending.pop() {
            pending
                .extend(edges.get(module).into_iter().flatten().filter(|next| seen.insert(*next)));
        }
        seen.contains(goal)
    };
    let all = edges.iter().flat_map(|(from, targets)| targets.iter().map(move |to| (from, to)));
    let cyclic: Vec<_> = all
        .filter(|(from, to)| reaches(to, from))
        .map(|(from, to)| format!("{from} -> {to}"))
        .collect();
    assert!(cyclic.is_empty(), "{cyclic:#?}");
}
