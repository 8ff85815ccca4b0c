//! The builds of Maven and Gradle.

use std::sync::LazyLock;

use regex::Regex;

use super::tree::Node;
use super::{FoundFacts, Parsed};

pub fn maven(text: &str, found: &mut FoundFacts) -> Parsed {
    let project = Node::xml(text)?;
    for entry in project.get("dependencies").entries() {
        maven_dependency(&project, entry, "", found);
    }
    for entry in project.get("dependencyManagement").get("dependencies").entries() {
        maven_dependency(&project, entry, "managed", found);
    }
    maven_dependency(&project, project.get("parent"), "parent", found);
    for module in project.get("modules").entries() {
        found.add_node(found.path, "has_workspace_member", module);
    }
    Ok(())
}

/// One without a role has its scope for that, unless the scope is the default.
fn maven_dependency(project: &Node, entry: &Node, role: &str, found: &mut FoundFacts) {
    if entry.get("artifactId").text().is_none() {
        return;
    }
    let field = |name: &str| resolved(project, entry.get(name).text().unwrap_or_default());
    let name = format!("{}:{}", field("groupId"), field("artifactId"));
    let scope = field("scope");
    let role = if role.is_empty() && scope != "compile" { scope } else { role };
    found.dependency(&name, field("version"), role, entry.lines);
}

/// The value of `${name}`, if the project has that property.
fn resolved<'a>(project: &'a Node, written: &'a str) -> &'a str {
    let name = written.strip_prefix("${").and_then(|rest| rest.strip_suffix('}'));
    name.and_then(|name| project.get("properties").get(name).text()).unwrap_or(written)
}

/// A build is a program, so only its plainest lines are read.
pub fn gradle(text: &str, found: &mut FoundFacts) -> Parsed {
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
        } else if let Some(parts) = DEPENDENCY.as_ref().and_then(|regex| regex.captures(line)) {
            let version = parts.get(3).map_or("", |version| version.as_str());
            let role = if &parts[1] == "implementation" { "" } else { &parts[1] };
            found.dependency(&parts[2], version, role, (number, number));
        } else if found.path.contains("settings.gradle") {
            for name in included_projects(line) {
                found.about_file("has_workspace_member", name, (number, number));
            }
        }
    }
    Ok(())
}

/// The names in `include(":a", ":b")`.
fn included_projects(line: &str) -> Vec<&str> {
    let Some(arguments) = line.strip_prefix("include") else { return Vec::new() };
    if !arguments.starts_with([' ', '(']) {
        return Vec::new();
    }
    let code = arguments.split("//").next().unwrap_or(arguments);
    let quoted = code.split(['\'', '"']).skip(1).step_by(2);
    quoted.filter(|name| !name.contains('$')).map(|name| name.trim_start_matches(':')).collect()
}

pub fn version_catalog(text: &str, found: &mut FoundFacts) -> Parsed {
    let root = Node::toml(text)?;
    for library in root.get("libraries").entries() {
        let Some(coordinates) = coordinates(library) else { continue };
        let (name, inline_version) = match coordinates.rsplit_once(':') {
            Some((name, version)) if name.contains(':') => (name, version),
            _ => (coordinates.as_str(), ""),
        };
        let version = library.get("version");
        let referred_to = || root.get("versions").get(version.get("ref").text()?).text();
        let version = version.text().or_else(referred_to).unwrap_or(inline_version);
        found.dependency(name, version, "", library.lines);
    }
    Ok(())
}

/// `group:name`, perhaps with `:version`.
fn coordinates(library: &Node) -> Option<String> {
    if let Some(module) = library.text_or("module") {
        return Some(module.to_owned());
    }
    Some(format!("{}:{}", library.get("group").text()?, library.get("name").text()?))
}
