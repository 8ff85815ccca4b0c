//! The project files of .NET.

use super::tree::Node;
use super::{FoundFacts, Parsed};

pub fn project(text: &str, found: &mut FoundFacts) -> Parsed {
    let project = Node::xml(text)?;
    let groups = project.entries().iter().filter(|entry| entry.name == "ItemGroup");
    for item in groups.flat_map(Node::entries) {
        let Some(name) = item.get("Include").text() else { continue };
        let version = item.get("Version").text().unwrap_or_default();
        match item.name.as_str() {
            "PackageReference" => found.dependency(name, version, "", item.lines),
            "PackageVersion" => found.dependency(name, version, "managed", item.lines),
            "ProjectReference" => {
                found.dependency(&name.replace('\\', "/"), "", "project", item.lines)
            }
            _ => {}
        }
    }
    Ok(())
}
