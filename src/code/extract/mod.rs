//! Extractors: the claims that a file's text yields, by parsing alone.

mod containers;
mod documents;
mod dotnet;
mod jvm;
mod manifests;
mod packages;
mod patterns;
mod python;
pub mod skipped;
mod tasks;
mod tree;
mod workflows;

use std::collections::HashSet;

pub use patterns::Patterns;

use crate::code::lang::{self, Language};
pub use crate::code::lang::{Fact, Facts};
use crate::model::Claim;
use crate::support::text::{LineIndex, file_name};

/// The first and last line of something.
type Lines = (u32, u32);

/// What one file has yielded so far.
struct FoundFacts<'a> {
    path: &'a str,
    facts: Vec<Fact>,
}

impl FoundFacts<'_> {
    /// Text that no claim can hold, such as an empty command, yields nothing.
    fn add(&mut self, subject: &str, predicate: &str, object: &str, (start, end): Lines) {
        if let Ok(claim) = Claim::new(subject, predicate, object) {
            self.facts.push(Fact { claim, start, end });
        }
    }

    fn add_node(&mut self, subject: &str, predicate: &str, node: &tree::Node) {
        self.add(subject, predicate, node.text().unwrap_or_default(), node.lines);
    }

    fn about_file(&mut self, predicate: &str, object: &str, lines: Lines) {
        self.add(self.path, predicate, object, lines);
    }

    /// The subject of something that the file names. Its path keeps a monorepo's packages apart.
    fn part(&self, kind: &str, name: &str) -> String {
        format!("{kind}:{}#{name}", self.path)
    }

    /// `name version (role)`, less the parts that are empty.
    fn dependency(&mut self, name: &str, version: &str, role: &str, lines: Lines) {
        let role = if role.is_empty() { String::new() } else { format!("({role})") };
        let words: Vec<&str> =
            [name, version, &role].into_iter().filter(|word| !word.is_empty()).collect();
        self.about_file("depends_on", &words.join(" "), lines);
    }
}

/// The error says why the file will not parse.
type Parsed<T = ()> = Result<T, String>;
type Extractor = fn(&str, &mut FoundFacts<'_>) -> Parsed;

fn extractor(path: &str) -> Option<Extractor> {
    let (directory, name) = path.rsplit_once('/').unwrap_or(("", path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_image_recipe =
        |word: &str| matches!(word, "Dockerfile" | "Containerfile" | "dockerfile");
    Some(match (name, extension) {
        _ if Language::of(path).is_some() => return None,
        ("package.json", _) => manifests::package_json,
        ("pnpm-workspace.yaml", _) => manifests::pnpm_workspace,
        ("Cargo.toml", _) => manifests::cargo,
        ("go.mod" | "go.work", _) => manifests::go,
        ("pom.xml", _) => jvm::maven,
        ("build.gradle" | "build.gradle.kts" | "settings.gradle" | "settings.gradle.kts", _) => {
            jvm::gradle
        }
        ("libs.versions.toml", _) => jvm::version_catalog,
        (_, "csproj" | "fsproj" | "vbproj")
        | ("Directory.Packages.props" | "Directory.Build.props", _) => dotnet::project,
        ("Gemfile", _) => packages::gemfile,
        ("composer.json", _) => packages::composer,
        ("pyproject.toml", _) => python::pyproject,
        (_, "txt")
            if stem.starts_with("requirements")
                || stem.ends_with("-requirements")
                || file_name(directory) == "requirements" =>
        {
            python::requirements
        }
        ("Makefile" | "makefile" | "GNUmakefile", _) => tasks::makefile,
        ("justfile" | "Justfile" | ".justfile", _) => tasks::justfile,
        (".gitlab-ci.yml", _) => workflows::gitlab,
        (_, "yml" | "yaml") if directory == ".github/workflows" => workflows::github,
        (_, "yml" | "yaml")
            if matches!(name.split('.').next(), Some("compose" | "docker-compose")) =>
        {
            containers::compose
        }
        // A change log's sections are only hundreds of version numbers.
        (_, "md")
            if matches!(
                stem.to_ascii_lowercase().as_str(),
                "changelog" | "changes" | "history"
            ) =>
        {
            return None;
        }
        (_, "md" | "markdown") if directory.is_empty() && name != crate::loremd::FILE_NAME => {
            documents::sections
        }
        (_, "md" | "dockerignore") => return None,
        _ if is_image_recipe(stem) || is_image_recipe(extension) => containers::dockerfile,
        _ => return None,
    })
}

/// Whether a file of this name can yield anything, and so is worth reading.
pub fn reads(path: &str, patterns: &Patterns) -> bool {
    Language::of(path).is_some() || extractor(path).is_some() || patterns.cover(path)
}

/// What the file yields. It depends on nothing but its arguments; the error says why it will not
/// parse.
pub fn facts(path: &str, text: &str, patterns: &Patterns) -> Parsed<Facts> {
    // A file with bad bytes keeps its byte order mark.
    let text = text.trim_start_matches('\u{feff}');
    let mut found = FoundFacts { path, facts: Vec::new() };
    if let Some(extract) = extractor(path) {
        extract(text, &mut found)?;
    }
    let Facts { all, unread } = lang::facts(path, text)?;
    found.facts.extend(all);
    patterns.apply(text, &mut found);
    let mut seen = HashSet::new();
    found.facts.retain(|fact| seen.insert(fact.claim.id()));
    Ok(Facts { all: found.facts, unread })
}

/// The lines, with each that ends in `escape` joined to the next. Comment lines within one are
/// dropped.
fn joined_lines(text: &str, escape: char) -> Vec<(String, Lines)> {
    let mut joined: Vec<(String, Lines)> = Vec::new();
    let mut is_open = false;
    for (line, number) in text.lines().zip(1..) {
        let continued = line.trim_end().strip_suffix(escape);
        let content = continued.unwrap_or(line).trim_end();
        let is_comment = line.trim_start().starts_with('#');
        if is_open && is_comment {
            continue;
        }
        if is_open && let Some((earlier, (_, last_line))) = joined.last_mut() {
            earlier.push(' ');
            earlier.push_str(content.trim_start());
            *last_line = number;
        } else {
            joined.push((content.to_owned(), (number, number)));
        }
        is_open = continued.is_some() && !is_comment;
    }
    joined
}
