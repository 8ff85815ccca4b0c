//! Finding what instruction files name that the repository has lost, or has under another name.

mod declarations;
mod history;
mod mentions;
mod near;

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;

use self::history::{CodeHistory, LostDeclarations, is_sample};
use self::mentions::Mention;
use crate::code::extract::skipped;
use crate::code::lang::names::NameKind;
use crate::error::{Error, Result};
use crate::git::ListedFile;
use crate::harness::instructions;
use crate::memory::Memory;
use crate::ops::work::templates;
use crate::support::text::file_name;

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
    /// The file that is one small step from a name that no file ever had. `was_in` is then the same.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nearest: Option<String>,
}

/// Audits the given files, or else every tracked rules file, skill and README. `progress` is told
/// how many old versions of files are done, and of how many.
pub fn audit(memory: &Memory, given: &[String], progress: &dyn Fn(usize, usize)) -> Result<Audit> {
    let (history, committed) = CodeHistory::open(&memory.git)?;
    let files = if given.is_empty() {
        tracked_instructions(&history.files, &committed)
    } else {
        let mut files = BTreeSet::new();
        for path in given {
            files.extend(documents_at(memory.stored_path(path)?, &history.files));
        }
        files
    };
    let mut mentions = Vec::new();
    for file in &files {
        let text = history.read(file).ok_or_else(|| {
            Error::input(format!("cannot read {}", if file.is_empty() { "." } else { file }))
                .with_hint("name a text file in the repository, such as AGENTS.md")
        })?;
        mentions.extend(mentions::in_document(file, &text));
    }

    let lost = history.lost_declarations(mentions.iter().map(|mention| &mention.name), progress)?;
    let find = |mention| finding(mention, &history, &lost).or_else(|| near_miss(mention, &history));
    let mut findings = mentions.iter().filter_map(find).collect();
    drop_paths_in_code(&mut findings, &history);
    Ok(Audit {
        findings,
        files: files.into_iter().collect(),
        shallow: !memory.git.shallow_commits().is_empty(),
    })
}

/// A folder's Markdown files, or else the path itself.
fn documents_at(path: String, files: &[ListedFile]) -> Vec<String> {
    let is_below = |file: &&ListedFile| {
        file.path.ends_with(".md")
            && file.path != path
            && std::path::Path::new(&file.path).starts_with(&path)
    };
    let below = Vec::from_iter(files.iter().filter(is_below).map(|file| file.path.clone()));
    if below.is_empty() { vec![path] } else { below }
}

fn tracked_instructions(files: &[ListedFile], committed: &HashSet<String>) -> BTreeSet<String> {
    files
        .iter()
        .filter(|file| file.blob.is_some() || committed.contains(&file.path))
        .filter(|file| holds_instructions(&file.path))
        .map(|file| file.path.clone())
        .collect()
}

fn finding(mention: &Mention, history: &CodeHistory, lost: &LostDeclarations) -> Option<Finding> {
    let Mention { file, name, is_general } = mention;
    let (was_in, commit) = match name.kind {
        NameKind::Path => history.lost_path(file, &name.text)?,
        kind => *lost.get(&(kind, name.text.as_str()))?,
    };
    // A name in a sample or a test is seldom what a document means.
    let is_doubtful = *is_general || name.kind != NameKind::Path && is_sample(was_in);
    if is_doubtful && !history.was_mentioned_before(file, name, commit) {
        return None;
    }
    Some(Finding {
        file: file.to_string(),
        line: name.line,
        kind: name.kind,
        name: name.text.clone(),
        was_in: was_in.to_owned(),
        removed_by: commit.map(|commit| commit.to_string()),
        nearest: None,
    })
}

fn near_miss(Mention { file, name, .. }: &Mention, history: &CodeHistory) -> Option<Finding> {
    if name.kind != NameKind::Path || history.has_path(file, &name.text) {
        return None;
    }
    let nearest = near::only_file_like(&name.text, &history.files)?;
    Some(Finding {
        file: file.to_string(),
        line: name.line,
        kind: name.kind,
        name: name.text.clone(),
        was_in: nearest.to_owned(),
        removed_by: None,
        nearest: Some(nearest.to_owned()),
    })
}

/// A path that the code still has in quotes is one that the program makes or reads.
fn drop_paths_in_code(findings: &mut Vec<Finding>, history: &CodeHistory) {
    let is_source =
        |file: &&ListedFile| declarations::declares(&file.path) == Some(NameKind::Symbol);
    for file in history.files.iter().filter(is_source) {
        if findings.iter().all(|finding| finding.kind != NameKind::Path) {
            break;
        }
        let text = history.read(&file.path).unwrap_or_default();
        let is_quoted = |name: &str| {
            memchr::memmem::find_iter(text.as_bytes(), name)
                .any(|at| text[..at].ends_with(['"', '\'']))
        };
        findings.retain(|finding| finding.kind != NameKind::Path || !is_quoted(&finding.name));
    }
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
