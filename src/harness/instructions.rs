//! The files that harnesses read as instructions.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::support::text::file_name;

/// An imported rule ends with this and its globs, which its file does not have.
pub const SCOPE_LINE: &str = "\n\nApplies to ";
/// Read in whatever folder they lie.
const NAMES: [&str; 4] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".cursorrules"];
/// Each folder of rules, and how the names of its files end.
const FOLDERS: [(&str, &str); 4] = [
    (".claude/rules/", ".md"),
    (".cursor/rules/", ".md"),
    (".github/instructions/", ".instructions.md"),
    (".github/", "copilot-instructions.md"),
];

/// The folder that holds the rule's own folder, with its slash, or nothing for the top.
pub fn project_of_rule(path: &str) -> Option<&str> {
    for (folder, ending) in FOLDERS {
        let ends_as_rule = path.ends_with(ending) || path.ends_with(".mdc");
        if ends_as_rule && let Some((above, _)) = path.split_once(folder) {
            let is_whole_folder = above.is_empty() || above.ends_with('/');
            return if is_whole_folder { Some(above) } else { None };
        }
    }
    None
}

/// Whether it speaks for the folder that it lies in.
pub fn is_for_its_folder(path: &str) -> bool {
    NAMES.contains(&file_name(path))
}

pub fn is_rules(path: &str) -> bool {
    is_for_its_folder(path) || path.ends_with(".mdc") || project_of_rule(path).is_some()
}

pub fn is_skill(path: &str) -> bool {
    file_name(path) == "SKILL.md"
}

/// One user's own instructions, which are not the team's.
pub fn is_personal(path: &str) -> bool {
    matches!(file_name(path), "CLAUDE.local.md" | "AGENTS.override.md")
}

/// The paths that the text takes in with `@`, outside code.
pub fn mentioned_files(text: &str) -> Vec<String> {
    let mut words = String::new();
    let mut is_code = false;
    for event in Parser::new(text) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            Event::Text(text) if !is_code => words.push_str(&text),
            _ => words.push(' '),
        }
    }
    let paths = words.split_whitespace().filter_map(|word| word.strip_prefix('@'));
    paths.map(|path| path.trim_end_matches(['.', ',', ';', ':', ')']).to_owned()).collect()
}
