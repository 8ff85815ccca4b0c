//! Finding what instruction files name that the repository once had and has no longer.

mod declarations;
mod mentions;

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::Serialize;

use self::declarations::*;
use self::mentions::Mention;
use crate::code::anchors::Code;
use crate::code::extract::skipped;
use crate::code::lang::Language;
use crate::code::lang::names::{Name, NameKind, named_in};
use crate::error::{Error, Result};
use crate::git::{ListedFile, Oid, Replaced};
use crate::harness::instructions;
use crate::memory::Memory;
use crate::ops::work::templates;
use aho_corasick::AhoCorasick;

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

/// Audits the given files, or else every tracked rules file, skill and README. `progress` is told
/// how many old versions of files are done, and of how many.
pub fn audit(memory: &Memory, given: &[String], progress: &dyn Fn(usize, usize)) -> Result<Audit> {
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
        mentions.extend(mentions::in_document(file, &text));
    }

    let lost = repository.lost_declarations(mentions.iter().map(|it| &it.name), progress)?;
    let findings = mentions.iter().filter_map(|mention @ Mention { file, name, .. }| {
        let (was_in, commit) = match name.kind {
            NameKind::Path => repository.lost_path(file, &name.text)?,
            kind => *lost.get(&(kind, name.text.as_str()))?,
        };
        // A name in a sample or a test is seldom what a document means.
        let is_doubtful = mention.is_general || name.kind != NameKind::Path && is_sample(was_in);
        if is_doubtful && !repository.was_mentioned_before(mention, commit) {
            return None;
        }
        Some(Finding {
            file: file.to_string(),
            line: name.line,
            kind: name.kind,
            name: name.text.clone(),
            was_in: was_in.to_owned(),
            removed_by: commit.map(|commit| commit.to_string()),
        })
    });
    let findings = repository.without_paths_in_code(findings.collect());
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

    /// A path that the code still has in quotes is one that the program makes or reads.
    fn without_paths_in_code(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        for file in self.files.iter().filter(|it| declares(&it.path) == Some(NameKind::Symbol)) {
            if findings.iter().all(|it| it.kind != NameKind::Path) {
                break;
            }
            let text = self.read(&file.path).unwrap_or_default();
            let is_quoted = |name: &str| {
                memchr::memmem::find_iter(text.as_bytes(), name)
                    .any(|at| text[..at].ends_with(['"', '\'']))
            };
            findings.retain(|it| it.kind != NameKind::Path || !is_quoted(&it.name));
        }
        findings
    }

    /// Whether the document had the name already when the commit removed the thing.
    fn was_mentioned_before(
        &self,
        Mention { file, name, .. }: &Mention,
        removal: Option<Oid>,
    ) -> bool {
        let git = &self.memory.git;
        let parent = |commit| Some(git.commit(commit).ok()?.parents.first().copied());
        let then = Code::at(git, removal.map_or(Some(git.head()), parent).flatten());
        let is_same = |old: &Name| (old.kind, &old.text) == (name.kind, &name.text);
        then.read(file).is_some_and(|text| named_in(&text).iter().any(is_same))
    }

    /// A path counts from the document's directory or from the top. The bare name of a source file
    /// counts anywhere.
    fn lost_path(&self, document: &str, name: &str) -> Option<Loss<'_>> {
        let directory = document.rsplit_once('/').map_or("", |(directory, _)| directory);
        let places: Vec<String> =
            [directory, ""].into_iter().filter_map(|start| joined(start, name)).collect();
        let is_source = Language::of(name).is_some();
        let matched = |path: &str| {
            let holds = |place: &&String| {
                path.strip_prefix(*place)
                    .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            };
            places
                .iter()
                .find(holds)
                .map(String::len)
                .or((is_source && file_name(path) == name && !is_sample(path))
                    .then_some(path.len()))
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
        // The document may mean a folder that it has named before, such as one package of several.
        let inner = format!("/{}/", name.trim_start_matches("../"));
        let exists = self
            .files
            .iter()
            .any(|it| matched(&it.path).is_some() || format!("/{}/", it.path).contains(&inner))
            || places.iter().any(is_untracked);
        (!exists).then_some(loss)
    }

    /// The symbols, scripts and targets among the names that no file has now, and some file had.
    fn lost_declarations<'n>(
        &self,
        names: impl Iterator<Item = &'n Name>,
        progress: &dyn Fn(usize, usize),
    ) -> Result<HashMap<(NameKind, &'n str), Loss<'_>>> {
        let mut missing: BTreeSet<(NameKind, &str)> =
            names.map(|name| (name.kind, name.text.as_str())).collect();
        let wanted = |missing: &BTreeSet<(NameKind, &str)>, path: &str| {
            declares(path).filter(|kind| missing.iter().any(|(wanted, _)| wanted == kind))
        };
        for file in &self.files {
            let Some(kind) = wanted(&missing, &file.path) else { continue };
            let text = self.read(&file.path).unwrap_or_default();
            if kind == NameKind::Symbol && is_made_by_a_program(&text) {
                continue;
            }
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
        let last_words =
            missing.iter().filter(|it| it.0 != NameKind::Path).filter_map(|it| words(it.1).last());
        let finder = AhoCorasick::new(last_words)
            .map_err(|cause| Error::input(format!("too many names: {cause}")))?;
        let mut bundles = HashSet::new();
        for (done, version) in self.replaced.iter().enumerate() {
            progress(done, self.replaced.len());
            let Some(kind) =
                wanted(&missing, &version.path).filter(|_| !bundles.contains(&version.path))
            else {
                continue;
            };
            let old = self.version(Some(version.old))?;
            if kind == NameKind::Symbol && is_made_by_a_program(&old) {
                bundles.insert(&version.path);
                continue;
            }
            if !finder.is_match(&old) {
                continue;
            }
            let new = self.version(version.new)?;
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
    let is_readme = name == "readme" || name.starts_with("readme.") && is_prose;
    let is_read = is_readme
        || matches!(name.as_str(), "agents.md" | "claude.md")
        || instructions::is_rules(path)
        || instructions::is_skill(path)
        || path.starts_with(templates::FOLDER);
    is_read && !skipped::by_name(path)
}

fn is_sample(path: &str) -> bool {
    let kinds = ["test", "spec", "example", "sample", "fixture", "demo", "bench"];
    path.split(['/', '.', '_', '-'])
        .any(|part| kinds.contains(&part.to_lowercase().trim_end_matches('s')))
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
