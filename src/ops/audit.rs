//! Finding what instruction files name that the repository once had and has no longer.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Serialize;

use crate::error::{Error, Result};
use crate::evidence::Code;
use crate::git::{ListedFile, Oid, Replaced};
use crate::lang::names::{Name, NameKind, named_in};
use crate::lang::{self, Language};
use crate::memory::Memory;

#[derive(Serialize)]
pub struct Audit {
    pub files: Vec<String>,
    pub findings: Vec<Finding>,
    /// History is cut short, so older losses go unseen.
    pub shallow: bool,
}

#[derive(Serialize)]
pub struct Finding {
    pub file: String,
    pub line: usize,
    pub kind: NameKind,
    pub name: String,
    /// The file or directory that it last was, or was in.
    pub was_in: String,
    /// `None` if the removal is not committed.
    pub removed_by: Option<String>,
}

/// Where a name was, and the commit that removed it.
type Loss<'a> = (&'a str, Option<Oid>);

struct Repository<'a> {
    memory: &'a Memory,
    code: Code<'a>,
    files: Vec<ListedFile>,
    /// Newest first.
    replaced: Vec<Replaced>,
}

/// Audits the given files, or else every tracked AGENTS.md, CLAUDE.md and README.
pub fn audit(memory: &Memory, given: &[String]) -> Result<Audit> {
    let (repository, committed) = Repository::open(memory)?;
    let mut files =
        given.iter().map(|path| memory.stored_path(path)).collect::<Result<BTreeSet<_>>>()?;
    if given.is_empty() {
        let is_tracked = |file: &&ListedFile| file.blob.is_some() || committed.contains(&file.path);
        let instructions = repository
            .files
            .iter()
            .filter(is_tracked)
            .filter(|file| holds_instructions(&file.path));
        files.extend(instructions.map(|file| file.path.clone()));
    }
    let mut mentions = Vec::new();
    for file in &files {
        let text = repository.read(file).ok_or_else(|| {
            Error::input(format!("cannot read {}", if file.is_empty() { "." } else { file }))
                .with_hint("name a text file in the repository, such as AGENTS.md")
        })?;
        mentions.extend(named_in(&text).into_iter().map(|name| (file, name)));
    }

    let lost = repository.lost_declarations(mentions.iter().map(|(_, name)| name))?;
    let findings = mentions.iter().filter_map(|(file, name)| {
        let (was_in, commit) = match name.kind {
            NameKind::Path => repository.lost_path(file, &name.text)?,
            kind => *lost.get(&(kind, name.text.as_str()))?,
        };
        Some(Finding {
            file: file.to_string(),
            line: name.line,
            kind: name.kind,
            name: name.text.clone(),
            was_in: was_in.to_owned(),
            removed_by: commit.map(|commit| commit.to_string()),
        })
    });
    let findings = findings.collect();
    Ok(Audit {
        findings,
        files: files.into_iter().collect(),
        shallow: !memory.git.shallow_commits().is_empty(),
    })
}

impl<'a> Repository<'a> {
    /// With the paths that `HEAD` holds.
    fn open(memory: &'a Memory) -> Result<(Self, HashSet<String>)> {
        let git = &memory.git;
        let committed =
            git.head().map_or(Ok(Vec::new()), |head| git.tree_files(git.commit(head)?.tree))?;
        let files =
            if git.work_tree().is_some() { git.work_tree_files()? } else { committed.clone() };
        let blobs: HashMap<&str, Option<Oid>> =
            files.iter().map(|file| (file.path.as_str(), file.blob)).collect();
        let mut replaced: Vec<Replaced> = committed
            .iter()
            .filter(|file| blobs.get(file.path.as_str()) != Some(&file.blob))
            .filter_map(|file| {
                Some(Replaced { path: file.path.clone(), old: file.blob?, new: None, commit: None })
            })
            .collect();
        replaced.extend(git.head().map_or(Ok(Vec::new()), |head| git.replaced_files(head))?);
        Ok((
            Self { memory, code: Code::current(git), files, replaced },
            committed.into_iter().map(|file| file.path).collect(),
        ))
    }

    fn file(&self, path: &str) -> Option<&ListedFile> {
        self.files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
            .map(|at| &self.files[at])
    }

    fn read(&self, path: &str) -> Option<std::rc::Rc<str>> {
        self.code
            .read(path)
            .or_else(|| Some(self.version(Some(self.file(path)?.blob?)).ok()?.into()))
    }

    fn version(&self, blob: Option<Oid>) -> Result<String> {
        let bytes = blob.map_or(Ok(Vec::new()), |blob| self.memory.git.code_blob(blob))?;
        Ok(crate::model::frozen::file_text(&bytes))
    }

    /// A path counts from the document's directory or from the top; a bare name counts anywhere.
    fn lost_path(&self, document: &str, name: &str) -> Option<Loss<'_>> {
        let directory = document.rsplit_once('/').map_or("", |(directory, _)| directory);
        let places: Vec<String> =
            [directory, ""].into_iter().filter_map(|start| joined(start, name)).collect();
        let matched = |path: &str| {
            let holds = |place: &&String| {
                path.strip_prefix(*place)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            };
            places
                .iter()
                .find(holds)
                .map(String::len)
                .or((file_name(path) == name).then_some(path.len()))
        };
        let loss = self
            .replaced
            .iter()
            .find_map(|old| Some((&old.path[..matched(&old.path)?], old.commit)))?;
        // What a build makes, such as `dist/`, may have been tracked once and be ignored now.
        let is_untracked = |place: &String| {
            let git = &self.memory.git;
            git.work_tree().is_some_and(|top| {
                top.join(place).is_file() || top.join(place).join(".git").exists()
            }) || [place.clone(), format!("{place}/")]
                .iter()
                .any(|path| git.is_ignored(path).unwrap_or(false))
        };
        let exists = self.files.iter().any(|file| matched(&file.path).is_some())
            || places.iter().any(is_untracked);
        (!exists).then_some(loss)
    }

    /// The symbols, scripts and targets among the names that no file has now, and some file had.
    fn lost_declarations<'n>(
        &self,
        names: impl Iterator<Item = &'n Name>,
    ) -> Result<HashMap<(NameKind, &'n str), Loss<'_>>> {
        let mut missing: BTreeSet<(NameKind, &str)> =
            names.map(|name| (name.kind, name.text.as_str())).collect();
        let wanted = |missing: &BTreeSet<(NameKind, &str)>, path: &str| {
            declares(path).filter(|kind| missing.iter().any(|(wanted, _)| wanted == kind))
        };
        for file in &self.files {
            let Some(kind) = wanted(&missing, &file.path) else { continue };
            let text = self.read(&file.path).unwrap_or_default();
            let names = missing
                .iter()
                .filter(|(of, name)| *of == kind && may_declare(&text, name))
                .map(|(_, name)| *name);
            let names: Vec<&str> = names.collect();
            let mut present = declared(kind, &file.path, &text, &names);
            present.extend(used_in_code(&file.path, &text, &names));
            missing.retain(|(of, name)| *of != kind || !present.contains(name));
        }

        let mut lost = HashMap::new();
        for version in &self.replaced {
            let Some(kind) = wanted(&missing, &version.path) else { continue };
            let (old, new) = (self.version(Some(version.old))?, self.version(version.new)?);
            // Only a change to a line that holds the name is worth a parse.
            let kept: HashSet<&str> = new.lines().collect();
            let removed =
                old.lines().filter(|line| !kept.contains(line)).collect::<Vec<_>>().join("\n");
            let is_touched =
                |name: &str| words(name).any(|word| occurrences(&removed, word).next().is_some());
            let names = missing
                .iter()
                .filter(|(of, name)| *of == kind && is_touched(name) && may_declare(&old, name));
            let names: Vec<&str> = names.map(|(_, name)| *name).collect();
            for name in declared(kind, &version.path, &old, &names) {
                missing.remove(&(kind, name));
                lost.insert((kind, name), (version.path.as_str(), version.commit));
            }
        }
        Ok(lost)
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn holds_instructions(path: &str) -> bool {
    let name = file_name(path).to_lowercase();
    let is_prose = [".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc"]
        .iter()
        .any(|ending| name.ends_with(ending));
    matches!(name.as_str(), "agents.md" | "claude.md" | "readme")
        || name.starts_with("readme.") && is_prose
}

fn joined(directory: &str, relative: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in directory.split('/').chain(relative.split('/')) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            _ => names.push(name),
        }
    }
    (!names.is_empty()).then(|| names.join("/"))
}

/// The kind of name that such a file declares.
fn declares(path: &str) -> Option<NameKind> {
    match file_name(path).to_lowercase().as_str() {
        "package.json" => Some(NameKind::Script),
        "makefile" | "gnumakefile" | "justfile" | ".justfile" => Some(NameKind::Target),
        name if name.ends_with(".mk") || name.ends_with(".just") => Some(NameKind::Target),
        _ => Language::of(path).map(|_| NameKind::Symbol),
    }
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(['.', ':']).filter(|word| !word.is_empty())
}

/// Where the word stands whole.
fn occurrences<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = usize> + 't {
    let is_letter = |c: char| c.is_alphanumeric() || c == '_';
    memchr::memmem::find_iter(text.as_bytes(), word).filter(move |&at| {
        !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    })
}

fn may_declare(text: &str, name: &str) -> bool {
    words(name).all(|word| occurrences(text, word).next().is_some())
}

/// Those of the names that the file declares.
fn declared<'n>(kind: NameKind, path: &str, text: &str, names: &[&'n str]) -> Vec<&'n str> {
    let those =
        |has: &dyn Fn(&str) -> bool| names.iter().copied().filter(|name| has(name)).collect();
    match kind {
        _ if names.is_empty() => Vec::new(),
        NameKind::Script => {
            let manifest: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
            // Package managers run a dependency's program by its name too.
            those(&|name| {
                ["scripts", "devDependencies", "dependencies"]
                    .iter()
                    .any(|table| manifest[table].get(name).is_some())
            })
        }
        NameKind::Target => those(&|name| text.lines().any(|line| starts_target(path, line, name))),
        NameKind::Symbol | NameKind::Path => {
            let definitions = lang::definitions(path, text);
            those(&|name| definitions.iter().any(|definition| definition.answers_to(name)))
        }
    }
}

fn starts_target(path: &str, line: &str, name: &str) -> bool {
    let Some((head, rest)) = line.split_once(':').filter(|_| !line.starts_with([' ', '\t', '#']))
    else {
        return false;
    };
    let mut words = head.trim_start_matches('@').split_whitespace();
    if !file_name(path).to_lowercase().contains("just") {
        return !head.contains('=')
            && !rest.trim_start_matches(':').starts_with('=')
            && words.any(|word| word == name);
    }
    (!rest.starts_with('=') || words.next() == Some("alias")) && words.next() == Some(name)
}

/// Those of the names that the code still uses. They may come from a library or a macro now.
fn used_in_code<'n>(path: &str, text: &str, names: &[&'n str]) -> Vec<&'n str> {
    let tree = if names.is_empty() { None } else { lang::parse(path, text) };
    let Some(tree) = tree else { return Vec::new() };
    let is_identifier = |end: usize| {
        tree.root_node()
            .descendant_for_byte_range(end - 1, end)
            .is_some_and(|node| node.kind().contains("identifier"))
    };
    names
        .iter()
        .copied()
        .filter(|name| occurrences(text, name).any(|at| is_identifier(at + name.len())))
        .collect()
}
