//! Dockerfiles and compose files.

use super::tree::Node;
use super::{Found, Parsed, joined_lines};

pub fn dockerfile(text: &str, found: &mut Found) -> Parsed {
    let mut directives = text.lines().take_while(|line| line.starts_with('#'));
    let escape =
        if directives.any(|line| line.replace(' ', "") == "#escape=`") { '`' } else { '\\' };
    let mut stages = vec!["scratch".to_owned()];
    let mut heredocs: Vec<String> = Vec::new();
    for (line, lines) in joined_lines(text, escape) {
        if let Some(end) = heredocs.first() {
            if line.trim() == end {
                heredocs.remove(0);
            }
            continue;
        }
        let Some((instruction, rest)) = line.trim().split_once([' ', '\t']) else { continue };
        let words: Vec<&str> =
            rest.split_whitespace().filter(|word| !word.starts_with("--")).collect();
        match (instruction.to_ascii_uppercase().as_str(), &words[..]) {
            ("FROM", [image, naming @ ..]) => {
                if !stages.contains(&image.to_lowercase()) {
                    found.about_file("uses_image", image, lines);
                }
                if let [_, stage] = naming {
                    found.about_file("has_target", stage, lines);
                    stages.push(stage.to_lowercase());
                }
            }
            ("EXPOSE", ports) => {
                for port in ports.iter().take_while(|port| !port.starts_with('#')) {
                    found.about_file("exposes_port", port, lines);
                }
            }
            ("ENTRYPOINT", _) => found.about_file("has_entry_point", rest, lines),
            ("CMD", _) => found.about_file("runs_command", &format!("CMD {}", rest.trim()), lines),
            ("RUN" | "COPY" | "ADD", _) => {
                heredocs.extend(rest.split("<<").skip(1).filter_map(heredoc_end))
            }
            _ => {}
        }
    }
    Ok(())
}

fn heredoc_end(after_mark: &str) -> Option<String> {
    let word = after_mark.trim_start_matches(['-', ' ', '"', '\'']);
    let word = word.split(|c: char| !c.is_alphanumeric() && c != '_').next()?;
    word.starts_with(char::is_alphabetic).then(|| word.to_owned())
}

pub fn compose(text: &str, found: &mut Found) -> Parsed {
    for service in Node::yaml(text)?.get("services").entries() {
        let subject = found.part("service", &service.name);
        found.add_node(&subject, "uses_image", service.get("image"));
        for port in service.get("ports").items().iter().chain(service.get("expose").items()) {
            let Some(target) = port.text_or("target") else { continue };
            let published =
                port.get("published").text().map(|port| format!("{port}:")).unwrap_or_default();
            let protocol =
                port.get("protocol").text().map(|name| format!("/{name}")).unwrap_or_default();
            found.add(
                &subject,
                "exposes_port",
                &format!("{published}{target}{protocol}"),
                port.lines,
            );
        }
        for (field, predicate) in [("command", "runs_command"), ("entrypoint", "has_entry_point")] {
            let node = service.get(field);
            let words: Option<Vec<&str>> = node.items().iter().map(Node::text).collect();
            let listed = words
                .filter(|words| !words.is_empty())
                .map(|words| serde_json::Value::from(words).to_string());
            found.add(
                &subject,
                predicate,
                node.text().or(listed.as_deref()).unwrap_or_default(),
                node.lines,
            );
        }
    }
    Ok(())
}
