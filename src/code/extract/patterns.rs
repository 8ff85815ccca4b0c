//! The team's own patterns, from `.lore.toml`.

use regex::bytes::{Captures, Regex, RegexBuilder};
use serde::Deserialize;

use super::tree::toml_fault;
use super::{FoundFacts, LineIndex, Parsed};
use crate::git::matches_glob;
use crate::model::ontology;

#[derive(Debug, Default)]
pub struct Patterns(Vec<Pattern>);

#[derive(Debug)]
struct Pattern {
    /// A glob from the top of the work tree.
    files: String,
    regex: Regex,
    /// Subject, predicate and object.
    templates: [String; 3],
}

#[derive(Deserialize)]
struct PatternFile {
    #[serde(default)]
    pattern: Vec<WrittenPattern>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenPattern {
    files: String,
    regex: String,
    subject: String,
    predicate: Option<String>,
    object: Option<String>,
}

impl Patterns {
    pub const FILE: &str = ".lore.toml";

    pub fn parse(text: &str) -> Parsed<Self> {
        let settings: PatternFile =
            toml::from_str(text).map_err(|error| toml_fault(text, &error))?;
        let mut patterns = Vec::new();
        for (number, written) in (1..).zip(settings.pattern) {
            patterns
                .push(Pattern::new(written).map_err(|cause| format!("pattern {number}: {cause}"))?);
        }
        Ok(Self(patterns))
    }

    fn for_file<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a Pattern> {
        let is_ours = path == Self::FILE || path == crate::loremd::FILE_NAME;
        self.0.iter().filter(move |pattern| !is_ours && matches_glob(&pattern.files, path))
    }

    pub(super) fn cover(&self, path: &str) -> bool {
        self.for_file(path).next().is_some()
    }

    pub(super) fn apply(&self, text: &str, found: &mut FoundFacts) {
        let path = found.path;
        for pattern in self.for_file(path) {
            let index = LineIndex::of(text);
            for captures in pattern.regex.captures_iter(text.as_bytes()) {
                let [subject, predicate, object] =
                    pattern.templates.each_ref().map(|template| expand(template, path, &captures));
                if predicate.trim() != ontology::PREDICATE {
                    let lines = index.lines(captures.get_match().range());
                    found.add(&subject, &predicate, &object, lines);
                }
            }
        }
    }
}

impl Pattern {
    fn new(written: WrittenPattern) -> Parsed<Self> {
        let regex = compile(&written.regex)?;
        let predicate = written.predicate.unwrap_or_else(|| "declared_in".into());
        let object = written.object.unwrap_or_else(|| "$path".into());
        let templates = [written.subject, predicate, object];
        for template in &templates {
            check_groups(template, &regex)?;
        }
        Ok(Self { files: as_git_glob(&written.files), regex, templates })
    }
}

fn expand(template: &str, path: &str, captures: &Captures) -> String {
    let with_path = template.replace("$path", &path.replace('$', "$$"));
    let mut bytes = Vec::new();
    captures.expand(with_path.as_bytes(), &mut bytes);
    // A group that cuts a character in two yields no claim.
    String::from_utf8(bytes).unwrap_or_default()
}

/// The regex crate would put nothing in the place of a misspelt group.
fn check_groups(template: &str, regex: &Regex) -> Parsed {
    let ends_name = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    // `$$` is a plain dollar sign.
    let references = template.split("$$").flat_map(|part| part.split('$').skip(1));
    for reference in references.filter(|reference| !reference.starts_with("path")) {
        let name = reference.trim_start_matches('{').split(ends_name).next().unwrap_or_default();
        let is_numbered = name.parse().is_ok_and(|number: usize| number < regex.captures_len());
        let is_named = regex.capture_names().any(|group| group == Some(name));
        if !is_numbered && !is_named {
            return Err(format!("the regex has no group `{name}`"));
        }
    }
    Ok(())
}

fn compile(regex: &str) -> Parsed<Regex> {
    let last_line = |error: regex::Error| {
        error.to_string().lines().last().unwrap_or_default().replace("error: ", "")
    };
    RegexBuilder::new(regex).unicode(false).multi_line(true).build().map_err(last_line)
}

/// Only `*`, `**` and `?` are wildcards, so that `app/[id]/*.ts` means that folder.
fn as_git_glob(files: &str) -> String {
    let escaped = files.trim_start_matches('/').replace('\\', r"\\").replace('[', r"\[");
    // As in `.gitignore`, a glob without a slash matches in any directory.
    let mut names = if files.contains('/') { Vec::new() } else { vec!["**"] };
    for name in escaped.split('/') {
        // Git lets `**` pass slashes only where it stands alone, and not in `src/**.ts`.
        if name.starts_with("**") && name != "**" {
            names.extend(["**", &name[1..]]);
        } else {
            names.push(name);
        }
    }
    names.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_matched_from_the_top_unless_the_glob_has_no_slash() {
        for (files, inside, outside) in [
            ("*.txt", "a/b/c.txt", "a.txt/b"),
            ("a?.txt", "ab.txt", "a/.txt"),
            ("/*.txt", "a.txt", "a/b.txt"),
            ("src/*.ts", "src/a.ts", "src/a/b.ts"),
            ("src/**/*.ts", "src/a.ts", "lib/src/a.ts"),
            ("src/**", "src/a/b.ts", "src.ts"),
            ("src/**.ts", "src/a/b.ts", "src/a/b.js"),
            ("app/[id]/*.ts", "app/[id]/a.ts", "app/i/a.ts"),
        ] {
            let settings = format!("[[pattern]]\nfiles = '{files}'\nregex = 'x'\nsubject = 'x'");
            let patterns = Patterns::parse(&settings).unwrap();
            assert!(patterns.cover(inside) && !patterns.cover(outside), "{files}");
        }
    }
}
