//! Python's manifests.

use super::tree::Node;
use super::{Found, Lines, Parsed, joined_lines, manifests};

pub fn pyproject(text: &str, found: &mut Found) -> Parsed {
    let root = Node::toml(text)?;
    let (project, poetry) = (root.get("project"), root.get("tool").get("poetry"));
    let mut require = |list: &Node, role: &str| {
        list.texts().for_each(|(text, lines)| requirement(text, role, lines, found));
    };
    require(project.get("dependencies"), "");
    require(root.get("build-system").get("requires"), "build");
    for list in project.get("optional-dependencies").entries() {
        require(list, &format!("extra {}", list.name));
    }
    for list in root.get("dependency-groups").entries() {
        require(list, &format!("group {}", list.name));
    }

    let mut depend = |table: &Node, role: &str| {
        for entry in table.entries() {
            let role = if entry.get("optional").text() == Some("true") { "optional" } else { role };
            found.dependency(
                &entry.name,
                entry.text_or("version").unwrap_or_default(),
                role,
                entry.lines,
            );
        }
    };
    depend(poetry.get("dependencies"), "");
    depend(poetry.get("dev-dependencies"), "dev");
    for group in poetry.get("group").entries() {
        depend(group.get("dependencies"), &format!("group {}", group.name));
    }

    let tables = [project.get("scripts"), project.get("gui-scripts"), poetry.get("scripts")];
    for script in tables.into_iter().flat_map(Node::entries) {
        found.add_node(&found.part("script", &script.name), "has_entry_point", script);
    }
    manifests::members(root.get("tool").get("uv").get("workspace").get("members"), found);
    Ok(())
}

pub fn requirements(text: &str, found: &mut Found) -> Parsed {
    for (line, lines) in joined_lines(text, '\\') {
        let end = [" #", "\t#", " --"]
            .into_iter()
            .filter_map(|mark| line.find(mark))
            .min()
            .unwrap_or(line.len());
        requirement(&line[..end], "", lines, found);
    }
    Ok(())
}

/// A named requirement. Options, paths and bare addresses name no package.
fn requirement(text: &str, role: &str, lines: Lines, found: &mut Found) {
    let text = text.trim();
    let name_end =
        text.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).unwrap_or(text.len());
    let (name, rest) = (&text[..name_end], text[name_end..].trim_start());
    let extras_end = rest.strip_prefix('[').and(rest.find(']')).map_or(0, |at| at + 1);
    let (name, rest) = (&format!("{name}{}", &rest[..extras_end]), rest[extras_end..].trim());
    let is_archive = [".whl", ".zip", ".gz"].iter().any(|ending| name.ends_with(ending));
    if name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !is_archive
        && (rest.is_empty() || rest.starts_with(['=', '<', '>', '~', '!', ';', '@', '(']))
    {
        found.dependency(name, rest, role, lines);
    }
}
