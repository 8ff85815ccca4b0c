//! Dockerfiles and compose files.

use super::tree::Node;
use super::{FoundFacts, Lines, Parsed};

pub fn dockerfile(text: &str, found: &mut FoundFacts) -> Parsed {
    let escape = escape_character(text);
    // Names after `FROM` that are no image.
    let mut stages = vec!["scratch".to_owned()];
    let mut unread = text.lines().zip(1..);
    while let Some((line, lines)) = next_instruction(&mut unread, escape) {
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
                // The lines of a heredoc are no instructions, so they are passed over.
                for end in words.iter().filter_map(|word| heredoc_end(word)) {
                    unread.find(|(line, _)| line.trim() == end);
                }
            }
            _ => {}
        }
    }
    Ok(())
}

fn escape_character(dockerfile: &str) -> char {
    let mut directives = dockerfile.lines().take_while(|line| line.starts_with('#'));
    if directives.any(|line| line.replace(' ', "") == "#escape=`") { '`' } else { '\\' }
}

/// Its lines joined. Blank lines and comments within it do not end it.
fn next_instruction<'a>(
    unread: &mut impl Iterator<Item = (&'a str, u32)>,
    escape: char,
) -> Option<(String, Lines)> {
    let mut joined: Option<(String, Lines)> = None;
    for (line, number) in unread.map(|(line, number)| (line.trim(), number)) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let continued = line.strip_suffix(escape);
        let (text, lines) = joined.get_or_insert((String::new(), (number, number)));
        if !text.is_empty() {
            text.push(' ');
        }
        text.push_str(continued.unwrap_or(line).trim_end());
        lines.1 = number;
        if continued.is_none() {
            break;
        }
    }
    joined
}

/// A heredoc is a word of its own, unlike the shift in `$((1<<bits))`.
fn heredoc_end(word: &str) -> Option<&str> {
    let name = word.trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix("<<")?;
    let name = name.trim_start_matches('-').trim_matches(['"', '\'']);
    let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_') && !name.contains(')');
    if is_name { Some(name) } else { None }
}

pub fn compose(text: &str, found: &mut FoundFacts) -> Parsed {
    for service in Node::yaml(text)?.get("services").entries() {
        let subject = found.part("service", &service.name);
        found.add_node(&subject, "uses_image", service.get("image"));
        for port in service.get("ports").items().iter().chain(service.get("expose").items()) {
            if let Some(mapping) = port_mapping(port) {
                found.add(&subject, "exposes_port", &mapping, port.lines);
            }
        }
        for (field, predicate) in [("command", "runs_command"), ("entrypoint", "has_entry_point")] {
            let node = service.get(field);
            if let Some(command) = command(node) {
                found.add(&subject, predicate, &command, node.lines);
            }
        }
    }
    Ok(())
}

/// In the short form, `8080:80/tcp`, however it is written.
fn port_mapping(port: &Node) -> Option<String> {
    let target = port.text_or("target")?;
    let published = port.get("published").text().map(|port| format!("{port}:")).unwrap_or_default();
    let protocol = port.get("protocol").text().map(|name| format!("/{name}")).unwrap_or_default();
    Some(format!("{published}{target}{protocol}"))
}

/// A list of words is given as JSON, as a Dockerfile has it.
fn command(node: &Node) -> Option<String> {
    if node.items().is_empty() {
        return node.text().map(str::to_owned);
    }
    let words: Option<Vec<&str>> = node.items().iter().map(Node::text).collect();
    Some(serde_json::Value::from(words?).to_string())
}
