//! The files that harnesses read as instructions.

/// Read in whatever folder they lie.
const NAMES: [&str; 4] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md", ".cursorrules"];
/// Each folder of rules, and how the names of its files end.
const FOLDERS: [(&str, &str); 4] = [
    (".claude/rules/", ".md"),
    (".cursor/rules/", ".md"),
    (".github/instructions/", ".instructions.md"),
    (".github/", "copilot-instructions.md"),
];

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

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
