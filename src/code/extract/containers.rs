//! Dockerfiles and compose files.

use super::tree::Node;
use super::{Found, Lines, Parsed};

pub fn dockerfile(text: &str, found: &mut Found) -> Parsed {
    let mut directives = text.lines().take_while(|line| line.starts_with('#'));
    let escape =
        if directives.any(|line| line.replace(' ', "") == "#escape=`") { '`' } else { '\\' };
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
                for end in words.iter().filter_map(|word| heredoc_end(word)) {
                    unread.find(|(line, _)| line.trim() == end);
                }
            }
            _ => {}
        }
    }
    Ok(())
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
        text.extend((!text.is_empty()).then_some(' '));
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
    (name.starts_with(|c: char| c.is_alphabetic() || c == '_') && !name.contains(')'))
        .then_some(name)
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
