//! Python's manifests.

use super::tree::Node;
use super::{FoundFacts, Lines, Parsed, joined_lines, manifests};

pub fn pyproject(text: &str, found: &mut FoundFacts) -> Parsed {
    let root = Node::toml(text)?;
    let project = root.get("project");
    let poetry = root.get("tool").get("poetry");

    requirement_list(project.get("dependencies"), "", found);
    requirement_list(root.get("build-system").get("requires"), "build", found);
    for list in project.get("optional-dependencies").entries() {
        requirement_list(list, &format!("extra {}", list.name), found);
    }
    for list in root.get("dependency-groups").entries() {
        requirement_list(list, &format!("group {}", list.name), found);
    }

    poetry_table(poetry.get("dependencies"), "", found);
    poetry_table(poetry.get("dev-dependencies"), "dev", found);
    for group in poetry.get("group").entries() {
        poetry_table(group.get("dependencies"), &format!("group {}", group.name), found);
    }

    let tables = [project.get("scripts"), project.get("gui-scripts"), poetry.get("scripts")];
    for script in tables.into_iter().flat_map(Node::entries) {
        found.add_node(&found.part("script", &script.name), "has_entry_point", script);
    }
    manifests::members(root.get("tool").get("uv").get("workspace").get("members"), found);
    Ok(())
}

fn requirement_list(list: &Node, role: &str, found: &mut FoundFacts) {
    for (text, lines) in list.texts() {
        requirement(text, role, lines, found);
    }
}

fn poetry_table(table: &Node, role: &str, found: &mut FoundFacts) {
    for entry in table.entries() {
        let role = if entry.get("optional").text() == Some("true") { "optional" } else { role };
        let version = entry.text_or("version").unwrap_or_default();
        found.dependency(&entry.name, version, role, entry.lines);
    }
}

pub fn requirements(text: &str, found: &mut FoundFacts) -> Parsed {
    const BEFORE_COMMENT_OR_OPTION: [&str; 3] = [" #", "\t#", " --"];
    for (line, lines) in joined_lines(text, '\\') {
        let end = BEFORE_COMMENT_OR_OPTION.iter().filter_map(|mark| line.find(mark)).min();
        requirement(&line[..end.unwrap_or(line.len())], "", lines, found);
    }
    Ok(())
}

/// A named requirement. Options, paths and bare addresses name no package.
fn requirement(text: &str, role: &str, lines: Lines, found: &mut FoundFacts) {
    let text = text.trim();
    let name_end =
        text.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).unwrap_or(text.len());
    let (package, rest) = text.split_at(name_end);
    let (extras, constraint) = split_extras(rest.trim_start());
    let name = format!("{package}{extras}");
    let constraint = constraint.trim();

    let is_archive = [".whl", ".zip", ".gz"].iter().any(|ending| name.ends_with(ending));
    let is_package = name.starts_with(|c: char| c.is_ascii_alphanumeric()) && !is_archive;
    let is_constraint =
        constraint.is_empty() || constraint.starts_with(['=', '<', '>', '~', '!', ';', '@', '(']);
    if is_package && is_constraint {
        found.dependency(&name, constraint, role, lines);
    }
}

/// Splits `[http2]>=2` after its brackets.
fn split_extras(text: &str) -> (&str, &str) {
    match text.find(']') {
        Some(end) if text.starts_with('[') => text.split_at(end + 1),
        _ => ("", text),
    }
}
