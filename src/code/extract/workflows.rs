//! CI workflows: their jobs, images and commands.

use super::tree::Node;
use super::{FoundFacts, Parsed};

/// Top-level entries of a GitLab pipeline that are not jobs.
const GITLAB_KEYWORDS: [&str; 8] =
    ["cache", "default", "image", "include", "services", "stages", "variables", "workflow"];

pub fn github(text: &str, found: &mut FoundFacts) -> Parsed {
    for job in Node::yaml(text)?.get("jobs").entries() {
        found.about_file("has_target", &job.name, job.lines);
        let subject = found.part("job", &job.name);
        for container in job.get("services").entries().iter().chain([job.get("container")]) {
            let image = if container.text().is_some() { container } else { container.get("image") };
            found.add_node(&subject, "uses_image", image);
        }
        for step in job.get("steps").items().iter().chain([job]) {
            for (field, predicate) in [("run", "runs_command"), ("uses", "depends_on")] {
                found.add_node(&subject, predicate, step.get(field));
            }
        }
    }
    Ok(())
}

pub fn gitlab(text: &str, found: &mut FoundFacts) -> Parsed {
    let root = Node::yaml(text)?;
    for image in [root.get("image"), root.get("default").get("image")] {
        found.about_file("uses_image", image.text_or("name").unwrap_or_default(), image.lines);
    }
    let is_job = |entry: &&Node| {
        !entry.name.starts_with('.')
            && !GITLAB_KEYWORDS.contains(&entry.name.as_str())
            && !entry.entries().is_empty()
    };
    for job in root.entries().iter().filter(is_job) {
        found.about_file("has_target", &job.name, job.lines);
        let subject = found.part("job", &job.name);
        for image in job.get("services").items().iter().chain([job.get("image")]) {
            let name = image.text_or("name").unwrap_or_default();
            found.add(&subject, "uses_image", name, image.lines);
        }
        for field in ["before_script", "script", "after_script"] {
            for (command, lines) in job.get(field).texts() {
                found.add(&subject, "runs_command", command, lines);
            }
        }
    }
    Ok(())
}
