//! The manifests of Bundler and Composer.

use super::tree::Node;
use super::{Found, Parsed};

/// A Gemfile is a program, so only its plainest lines are read.
pub fn gemfile(text: &str, found: &mut Found) -> Parsed {
    // The groups of each open block.
    let mut blocks: Vec<Vec<&str>> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let code = line.split(" #").next().unwrap_or(line).trim();
        let (word, rest) = code.split_once([' ', '(']).unwrap_or((code, ""));
        let opens = code.ends_with(" do")
            || code.ends_with('|')
            || matches!(word, "if" | "unless" | "case" | "def" | "begin");
        match word {
            "end" => drop(blocks.pop()),
            _ if opens => blocks.push(if word == "group" { symbols(rest) } else { Vec::new() }),
            "gem" => {
                let texts: Vec<&str> = rest.split(',').map_while(quoted).collect();
                let own = rest
                    .split_once("group")
                    .map(|(_, it)| it.trim_start_matches(['s', ':', ' ', '=', '>']));
                let own = match rest.split_once(", group").or(rest.split_once(", :group")).and(own)
                {
                    Some(list) if list.contains('[') => {
                        symbols(list.split(']').next().unwrap_or(list))
                    }
                    Some(one) => symbols(one.split(',').next().unwrap_or(one)),
                    None => Vec::new(),
                };
                if let [name, versions @ ..] = &texts[..] {
                    let role = [blocks.concat(), own].concat().join(", ");
                    found.dependency(name, &versions.join(", "), &role, (number, number));
                }
            }
            _ => {}
        }
    }
    Ok(())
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
        .filter(|it| !it.is_empty())
        .collect()
}

pub fn composer(text: &str, found: &mut Found) -> Parsed {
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
    root.get("bin")
        .texts()
        .for_each(|(path, lines)| found.about_file("has_entry_point", path, lines));
    Ok(())
}
