//! The manifests of npm, Cargo and Go.

use super::tree::Node;
use super::{FoundFacts, Parsed};

pub fn package_json(text: &str, found: &mut FoundFacts) -> Parsed {
    let root = Node::json(text)?;
    let groups = [
        ("dependencies", ""),
        ("devDependencies", "dev"),
        ("peerDependencies", "peer"),
        ("optionalDependencies", "optional"),
    ];
    for (group, role) in groups {
        for entry in root.get(group).entries() {
            if let Some(version) = entry.text() {
                found.dependency(&entry.name, version, role, entry.lines);
            }
        }
    }
    for script in
        root.get("scripts").entries().iter().filter(|script| !script.name.starts_with("//"))
    {
        found.add_node(&found.part("script", &script.name), "runs_command", script);
    }
    let single = ["main", "module", "bin"].map(|field| root.get(field));
    for entry in single.into_iter().chain(root.get("bin").entries()) {
        found.add_node(found.path, "has_entry_point", entry);
    }
    members(root.get("workspaces"), found);
    members(root.get("workspaces").get("packages"), found);
    Ok(())
}

pub fn pnpm_workspace(text: &str, found: &mut FoundFacts) -> Parsed {
    members(Node::yaml(text)?.get("packages"), found);
    Ok(())
}

pub fn members(list: &Node, found: &mut FoundFacts) {
    for (member, lines) in list.texts().filter(|(member, _)| !member.starts_with('!')) {
        found.about_file("has_workspace_member", member, lines);
    }
}

pub fn cargo(text: &str, found: &mut FoundFacts) -> Parsed {
    let root = Node::toml(text)?;
    crates(&root, "", found);
    crates(root.get("workspace"), "for the workspace", found);
    for target in root.get("target").entries() {
        crates(target, &target.name, found);
    }
    for target in root.get("bin").items().iter().chain([root.get("lib")]) {
        found.add_node(found.path, "has_entry_point", target.get("path"));
    }
    members(root.get("workspace").get("members"), found);
    Ok(())
}

fn crates(table: &Node, condition: &str, found: &mut FoundFacts) {
    let groups =
        [("dependencies", ""), ("dev-dependencies", "dev"), ("build-dependencies", "build")];
    for (group, role) in groups {
        for entry in table.get(group).entries() {
            let mut roles = vec![role];
            for flag in ["optional", "workspace"] {
                if entry.get(flag).text() == Some("true") {
                    roles.push(flag);
                }
            }
            roles.push(condition);
            roles.retain(|role| !role.is_empty());
            let name = entry.get("package").text().unwrap_or(&entry.name);
            let version = entry.text_or("version").unwrap_or_default();
            found.dependency(name, version, &roles.join(", "), entry.lines);
        }
    }
}

/// `go.mod` and `go.work`, which share a syntax.
pub fn go(text: &str, found: &mut FoundFacts) -> Parsed {
    // The verb of an open block, which counts as the first word of each line in it.
    let mut block = None;
    for (line, number) in text.lines().zip(1..) {
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let words: Vec<&str> = block
            .into_iter()
            .chain(code.split_whitespace().map(|word| word.trim_matches('"')))
            .collect();
        match words[..] {
            [_, ")"] => block = None,
            [verb, "("] => block = Some(verb),
            [_, "()"] => {}
            [opening] if opening.ends_with('(') => block = opening.strip_suffix('('),
            ["require", module, version] if version.starts_with('v') => {
                let role =
                    if comment.trim_start().starts_with("indirect") { "indirect" } else { "" };
                found.dependency(module, version, role, (number, number));
            }
            ["use", directory] => {
                found.about_file("has_workspace_member", directory, (number, number))
            }
            _ => {}
        }
    }
    match block {
        Some(verb) => Err(format!("the `{verb}` block has no end")),
        None => Ok(()),
    }
}
