//! The builds of Maven and Gradle.

use std::sync::LazyLock;

use regex::Regex;

use super::tree::Node;
use super::{Found, Parsed};

pub fn maven(text: &str, found: &mut Found) -> Parsed {
    let project = Node::xml(text)?;
    let resolved = |node: &Node| {
        let written = node.text().unwrap_or_default();
        let name = written.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
        name.and_then(|name| project.get("properties").get(name).text())
            .unwrap_or(written)
            .to_owned()
    };
    let managed = project.get("dependencyManagement").get("dependencies").entries();
    let all = (project.get("dependencies").entries().iter().map(|it| (it, "")))
        .chain(managed.iter().map(|it| (it, "managed")))
        .chain([(project.get("parent"), "parent")]);
    for (entry, role) in all.filter(|(entry, _)| entry.get("artifactId").text().is_some()) {
        let [group, artifact, version, scope] =
            ["groupId", "artifactId", "version", "scope"].map(|name| resolved(entry.get(name)));
        let role = if role.is_empty() && scope != "compile" { &scope } else { role };
        found.dependency(&format!("{group}:{artifact}"), &version, role, entry.lines);
    }
    for module in project.get("modules").entries() {
        found.add_node(found.path, "has_workspace_member", module);
    }
    Ok(())
}

/// A build is a program, so only its plainest lines are read.
pub fn gradle(text: &str, found: &mut Found) -> Parsed {
    static DEPENDENCY: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let roles = "[iI]mplementation|[aA]pi|Only|[pP]rocessor|kapt|ksp|classpath";
        let coordinates = "([A-Za-z0-9_.-]+:[A-Za-z0-9_.-]+)(?::([^'\"]*))?";
        Regex::new(&format!("^([a-zA-Z]*(?:{roles}))[ (]+(?:platform\\()?['\"]{coordinates}['\"]"))
            .ok()
    });
    let mut is_comment = false;
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        is_comment |= line.starts_with("/*");
        if is_comment {
            is_comment = !line.contains("*/");
        } else if let Some(parts) = DEPENDENCY.as_ref().and_then(|it| it.captures(line)) {
            let version = parts.get(3).map_or("", |it| it.as_str());
            let role = if &parts[1] == "implementation" { "" } else { &parts[1] };
            found.dependency(&parts[2], version, role, (number, number));
        } else if found.path.contains("settings.gradle")
            && let Some(rest) = line.strip_prefix("include").filter(|it| it.starts_with([' ', '(']))
        {
            let names =
                rest.split("//").next().unwrap_or(rest).split(['\'', '"']).skip(1).step_by(2);
            for name in names.filter(|name| !name.contains('$')) {
                found.about_file(
                    "has_workspace_member",
                    name.trim_start_matches(':'),
                    (number, number),
                );
            }
        }
    }
    Ok(())
}

pub fn version_catalog(text: &str, found: &mut Found) -> Parsed {
    let root = Node::toml(text)?;
    for library in root.get("libraries").entries() {
        let in_parts =
            || Some(format!("{}:{}", library.get("group").text()?, library.get("name").text()?));
        let Some(module) = library.text_or("module").map(str::to_owned).or_else(in_parts) else {
            continue;
        };
        let (name, inline) =
            module.rsplit_once(':').filter(|(name, _)| name.contains(':')).unwrap_or((&module, ""));
        let version = library.get("version");
        let named = || root.get("versions").get(version.get("ref").text()?).text();
        found.dependency(name, version.text().or_else(named).unwrap_or(inline), "", library.lines);
    }
    Ok(())
}
