//! How much a document's use of a name says about the repository.

use std::sync::LazyLock;

use regex::Regex;

use crate::code::lang::names::{Name, NameKind, named_in};

pub struct Mention<'a> {
    pub file: &'a str,
    pub name: Name,
    /// It could be said of any project, so it counts only if it was written while the thing was there.
    pub is_general: bool,
}

/// The names that the text speaks of as present.
pub fn in_document<'a>(file: &'a str, text: &str) -> Vec<Mention<'a>> {
    let (mut is_history, mut is_example) = (false, false);
    let mut lines = Vec::new();
    for line in text.lines() {
        is_example ^= ["```", "~~~"].iter().any(|mark| line.trim_start().starts_with(mark));
        if line.starts_with('#') && !is_example {
            is_history = is_past(line) || is_history && line.contains(char::is_numeric);
        }
        let is_about_others =
            |name: &str| is_linked_elsewhere(line, name) || is_ruled_out(line, name);
        lines.push((is_history || is_past(line), is_example, is_about_others));
    }
    let judged = named_in(text).into_iter().filter_map(|name| {
        let (is_past, is_example, is_about_others) = lines.get(name.line - 1)?;
        let is_general = *is_example || !is_distinctive(&name);
        (!is_past && !is_about_others(&name.text)).then_some(Mention { file, name, is_general })
    });
    judged.collect()
}

fn is_linked_elsewhere(line: &str, name: &str) -> bool {
    line.replace('`', "").contains(&format!("[{name}](http"))
}

/// As in "do not use NAME", which is right whether or not it exists.
fn is_ruled_out(line: &str, name: &str) -> bool {
    const NEAR: usize = 3;
    let before = line.split(name).next().unwrap_or_default().to_lowercase();
    let words =
        before.rsplit(|c: char| !c.is_alphanumeric() && c != '\'').filter(|it| !it.is_empty());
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
        .any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    match kind {
        NameKind::Path => text.contains('/'),
        NameKind::Symbol => has_hump || text.trim_matches('_').contains('_'),
        NameKind::Script | NameKind::Target => true,
    }
}
