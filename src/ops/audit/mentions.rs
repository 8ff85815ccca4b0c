//! How much a document's use of a name says about the repository.

use std::sync::LazyLock;

use regex::Regex;

use crate::code::lang::names::{Name, NameKind, named_in};
use crate::support::markdown::FencedBlocks;

pub struct Mention<'a> {
    pub file: &'a str,
    pub name: Name,
    /// It could be said of any project, so it counts only if it was written while the thing was there.
    pub is_general: bool,
}

/// The names that the text speaks of as present.
pub fn in_document<'a>(file: &'a str, text: &str) -> Vec<Mention<'a>> {
    let fences = FencedBlocks::of(text);
    let present_lines = lines_about_the_present(text, &fences);
    let mut mentions = Vec::new();
    for name in named_in(text) {
        let Some(Some(line)) = present_lines.get(name.line - 1) else { continue };
        if is_linked_elsewhere(line, &name.text) || is_ruled_out(line, &name.text) {
            continue;
        }
        let is_general = fences.contains(name.line) || !is_distinctive(&name);
        mentions.push(Mention { file, name, is_general });
    }
    mentions
}

/// Every line, with `None` for those that tell of the past.
fn lines_about_the_present<'t>(text: &'t str, fences: &FencedBlocks) -> Vec<Option<&'t str>> {
    let mut is_history = false;
    let mut lines = Vec::new();
    for (number, line) in (1..).zip(text.lines()) {
        if line.starts_with('#') && !fences.contains(number) {
            // A change log goes on through the headings of its versions.
            is_history = is_past(line) || is_history && line.contains(char::is_numeric);
        }
        lines.push(if is_history || is_past(line) { None } else { Some(line) });
    }
    lines
}

fn is_linked_elsewhere(line: &str, name: &str) -> bool {
    line.replace('`', "").contains(&format!("[{name}](http"))
}

/// As in "do not use NAME", which is right whether or not it exists.
fn is_ruled_out(line: &str, name: &str) -> bool {
    const NEAR: usize = 3;
    let before = line.split(name).next().unwrap_or_default().to_lowercase();
    let words =
        before.rsplit(|c: char| !c.is_alphanumeric() && c != '\'').filter(|word| !word.is_empty());
    words
        .take(NEAR)
        .any(|word| matches!(word, "not" | "never" | "don't" | "avoid" | "instead" | "than"))
}

/// Whether the line itself says that something is gone.
fn is_past(line: &str) -> bool {
    static WORDS: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let words = "no longer|formerly|previously|used to be|removed|renamed|deleted|replaced|deprecated|\
            retired|there is no|change ?log|release notes|breaking changes|migrating from|upgrading";
        Regex::new(&format!("(^|[^a-z_/.])({words})([^a-z_]|$)")).ok()
    });
    WORDS.as_ref().is_some_and(|words| words.is_match(&line.to_lowercase()))
}

fn is_distinctive(Name { kind, text, .. }: &Name) -> bool {
    let has_hump = text
        .as_bytes()
        .windows(2)
        .any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    match kind {
        NameKind::Path => text.contains('/'),
        NameKind::Symbol => has_hump || text.trim_matches('_').contains('_'),
        NameKind::Script | NameKind::Target => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nested_fence_ends_no_example_and_its_comments_are_no_headings() {
        let text = "````md\n```sh\n# Removed\ncat lib/a.js\n````\nSee lib/b.js.\n";
        let mentions = in_document("AGENTS.md", text);
        let found: Vec<(&str, bool)> =
            mentions.iter().map(|mention| (&*mention.name.text, mention.is_general)).collect();
        assert_eq!(found, [("lib/a.js", true), ("lib/b.js", false)]);
    }
}
