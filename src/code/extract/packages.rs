//! The manifests of Bundler and Composer.

use super::tree::Node;
use super::{FoundFacts, Parsed};

/// A Gemfile is a program, so only its plainest lines are read.
pub fn gemfile(text: &str, found: &mut FoundFacts) -> Parsed {
    // The groups of each open block.
    let mut blocks: Vec<Vec<&str>> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let code = line.split(" #").next().unwrap_or(line).trim();
        let (word, rest) = code.split_once([' ', '(']).unwrap_or((code, ""));
        let opens = code.ends_with(" do")
            || code.ends_with('|')
            || matches!(word, "if" | "unless" | "case" | "def" | "begin");
        match word {
            "end" => {
                blocks.pop();
            }
            _ if opens => blocks.push(if word == "group" { symbols(rest) } else { Vec::new() }),
            "gem" => {
                let texts: Vec<&str> = rest.split(',').map_while(quoted).collect();
                if let [name, versions @ ..] = &texts[..] {
                    let role = [blocks.concat(), own_groups(rest)].concat().join(", ");
                    found.dependency(name, &versions.join(", "), &role, (number, number));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// The groups that a gem's option `group` or `groups` gives it.
fn own_groups(arguments: &str) -> Vec<&str> {
    let has_option = arguments.contains(", group") || arguments.contains(", :group");
    if !has_option {
        return Vec::new();
    }
    let (_, after) = arguments.split_once("group").unwrap_or_default();
    let value = after.trim_start_matches(['s', ':', ' ', '=', '>']);
    let end = if value.contains('[') { ']' } else { ',' };
    symbols(value.split(end).next().unwrap_or(value))
}

fn quoted(argument: &str) -> Option<&str> {
    let text = argument.trim().strip_prefix(['"', '\''])?.split(['"', '\'']).next()?;
    Some(text).filter(|text| !text.contains("#{"))
}

/// The names in a list of symbols, up to its first option.
fn symbols(list: &str) -> Vec<&str> {
    let list = list.trim_end_matches(" do").trim_start_matches("%i");
    let words = list.split([',', ' ']).take_while(|word| !word.ends_with(':'));
    words
        .map(|word| word.trim_matches(|c: char| !c.is_alphanumeric()))
        .filter(|name| !name.is_empty())
        .collect()
}

pub fn composer(text: &str, found: &mut FoundFacts) -> Parsed {
    let root = Node::json(text)?;
    for (group, role) in [("require", ""), ("require-dev", "dev")] {
        for entry in root.get(group).entries() {
            found.dependency(&entry.name, entry.text().unwrap_or_default(), role, entry.lines);
        }
    }
    for script in root.get("scripts").entries() {
        for (command, lines) in script.texts() {
            found.add(&found.part("script", &script.name), "runs_command", command, lines);
        }
    }
    for (path, lines) in root.get("bin").texts() {
        found.about_file("has_entry_point", path, lines);
    }
    Ok(())
}
