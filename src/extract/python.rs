//! Python's manifests.

use super::tree::Node;
use super::{Found, Lines, joined_lines, manifests};

pub(super) fn pyproject(text: &str, found: &mut Found<'_>) -> Result<(), String> {
    let root = Node::toml(text)?;
    let (project, poetry) = (root.get("project"), root.get("tool").get("poetry"));
    let lists = [
        (project.get("dependencies"), String::new()),
        (root.get("build-system").get("requires"), "build".into()),
    ]
    .into_iter()
    .chain(
        project
            .get("optional-dependencies")
            .entries()
            .iter()
            .map(|list| (list, format!("extra {}", list.name))),
    )
    .chain(
        root.get("dependency-groups")
            .entries()
            .iter()
            .map(|list| (list, format!("group {}", list.name))),
    );
    for (list, role) in lists {
        list.texts().for_each(|(text, lines)| requirement(text, &role, lines, found));
    }

    let groups = poetry.get("group").entries().iter();
    let tables = [
        (poetry.get("dependencies"), String::new()),
        (poetry.get("dev-dependencies"), "dev".into()),
    ]
    .into_iter()
    .chain(groups.map(|group| (group.get("dependencies"), format!("group {}", group.name))));
    for (table, role) in tables {
        for entry in table.entries() {
            let role =
                if entry.get("optional").text() == Some("true") { "optional" } else { &role };
            found.dependency(
                &entry.name,
                entry.text_or("version").unwrap_or_default(),
                role,
                entry.lines,
            );
        }
    }

    for script in [project.get("scripts"), project.get("gui-scripts"), poetry.get("scripts")]
        .map(Node::entries)
        .into_iter()
        .flatten()
    {
        found.add(
            &found.part("script", &script.name),
            "has_entry_point",
            script.text().unwrap_or_default(),
            script.lines,
        );
    }
    manifests::members(root.get("tool").get("uv").get("workspace").get("members"), found);
    Ok(())
}

pub(super) fn requirements(text: &str, found: &mut Found<'_>) -> Result<(), String> {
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
fn requirement(text: &str, role: &str, lines: Lines, found: &mut Found<'_>) {
    let text = text.trim();
    let name_end =
        text.find(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c)).unwrap_or(text.len());
    let extras_end =
        if text[name_end..].starts_with('[') { text.find(']').map(|at| at + 1) } else { None };
    let (name, rest) = text.split_at(extras_end.unwrap_or(name_end));
    let rest = rest.trim();
    let is_archive = [".whl", ".zip", ".gz"].iter().any(|ending| name.ends_with(ending));
    if name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && !is_archive
        && (rest.is_empty() || rest.starts_with(['=', '<', '>', '~', '!', ';', '@', '(']))
    {
        found.dependency(name, rest, role, lines);
    }
}
