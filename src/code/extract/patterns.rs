//! The team's own patterns, from `.lore.toml`.

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::tree::toml_fault;
use super::{Found, LineIndex, Parsed};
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
struct Settings {
    #[serde(default)]
    pattern: Vec<Written>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    files: String,
    regex: String,
    subject: String,
    predicate: Option<String>,
    object: Option<String>,
}

impl Patterns {
    pub const FILE: &str = ".lore.toml";

    pub fn parse(text: &str) -> Parsed<Self> {
        let settings: Settings = toml::from_str(text).map_err(|error| toml_fault(text, &error))?;
        let compile = |(written, number)| {
            Pattern::new(written).map_err(|cause| format!("pattern {number}: {cause}"))
        };
        settings.pattern.into_iter().zip(1..).map(compile).collect::<Result<_, _>>().map(Self)
    }

    fn for_file<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a Pattern> {
        let is_ours = path == Self::FILE || path == crate::loremd::FILE_NAME;
        self.0.iter().filter(move |pattern| !is_ours && matches_glob(&pattern.files, path))
    }

    pub(super) fn cover(&self, path: &str) -> bool {
        self.for_file(path).next().is_some()
    }

    pub(super) fn apply(&self, text: &str, found: &mut Found) {
        let path = found.path;
        for pattern in self.for_file(path) {
            let index = LineIndex::of(text);
            for captures in pattern.regex.captures_iter(text.as_bytes()) {
                let expand = |template: &String| {
                    let mut bytes = Vec::new();
                    captures.expand(
                        template.replace("$path", &path.replace('$', "$$")).as_bytes(),
                        &mut bytes,
                    );
                    // A group that cuts a character in two yields no claim.
                    String::from_utf8(bytes).unwrap_or_default()
                };
                let [subject, predicate, object] = pattern.templates.each_ref().map(expand);
                if predicate.trim() != ontology::PREDICATE {
                    found.add(
                        &subject,
                        &predicate,
                        &object,
                        index.lines(captures.get_match().range()),
                    );
                }
            }
        }
    }
}

impl Pattern {
    fn new(written: Written) -> Parsed<Self> {
        let regex = compile(&written.regex)?;
        let predicate = written.predicate.unwrap_or_else(|| "declared_in".into());
        let templates =
            [written.subject, predicate, written.object.unwrap_or_else(|| "$path".into())];
        // The regex crate would put nothing in the place of a misspelt group.
        for after in templates
            .iter()
            .flat_map(|template| template.split("$$"))
            .flat_map(|part| part.split('$').skip(1))
        {
            let name = after
                .trim_start_matches('{')
                .split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
                .next();
            let name = name.unwrap_or_default();
            let is_group = name.parse().is_ok_and(|number: usize| number < regex.captures_len())
                || regex.capture_names().any(|group| group == Some(name));
            if !is_group && !after.starts_with("path") {
                return Err(format!("the regex has no group `{name}`"));
            }
        }
        Ok(Self { files: as_git_glob(&written.files), regex, templates })
    }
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
