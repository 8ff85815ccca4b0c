//! The rules that an agent's harness has given it already, and that memory need not repeat.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::code::anchors::{Code, paths};
use crate::harness::instructions::{SCOPE_LINE, mentioned_files};
use crate::harness::{self, Rules};
use crate::memory::{ClaimReport, Memory};
use crate::support::front_matter::FrontMatter;

/// A shorter text is a value, which any file may have by chance.
const SHORTEST_RULE: usize = 12;
/// Codex reads no more of a file, and the others warn at about this size.
const LONGEST_FILE: usize = 32 << 10;
const MOST_FILES: usize = 100;

pub struct Loaded<'a> {
    memory: &'a Memory,
    /// The file that the agent has just read.
    read: Option<&'a str>,
    words: OnceCell<String>,
}

impl<'a> Loaded<'a> {
    pub fn at_start(memory: &'a Memory) -> Self {
        Self { memory, read: None, words: OnceCell::new() }
    }

    pub fn after_reading(memory: &'a Memory, path: &'a str) -> Self {
        Self { read: Some(path), ..Self::at_start(memory) }
    }

    pub fn has(&self, note: &ClaimReport) -> bool {
        let loaded =
            self.words.get_or_init(|| self.texts().iter().map(|text| words(text)).collect());
        !loaded.is_empty() && says(loaded, note)
    }

    fn texts(&self) -> Vec<String> {
        let client = self.memory.caller.agent().and_then(|agent| agent.client.as_deref());
        let Some(harness) = client.and_then(harness::named) else { return Vec::new() };
        let git = self.memory.project_git();
        let Some(top) = git.work_tree() else { return Vec::new() };
        let rules = &harness.rules;
        let read = if rules.follows_reading { self.read } else { None };
        let code = Code::current(git);
        let mut pending = self.files(rules, top, read);
        let mut seen = BTreeSet::new();
        let mut texts = Vec::new();
        while seen.len() < MOST_FILES
            && let Some(file) = pending.pop()
        {
            let Some(path) = file.to_str().and_then(|file| paths::to_stored(top, top, file).ok())
            else {
                continue;
            };
            let Some(text) = code.read(&path) else { continue };
            let is_new = seen.insert(path);
            if !is_new || read.is_none() && is_conditional(&text) {
                continue;
            }
            if rules.has_imports {
                pending.extend(mentioned_files(&text).iter().map(|name| file.with_file_name(name)));
            }
            let end =
                if rules.has_imports { text.len() } else { text.floor_char_boundary(LONGEST_FILE) };
            texts.push(text[..end].to_owned());
        }
        texts
    }

    fn files(&self, rules: &Rules, top: &Path, read: Option<&str>) -> Vec<PathBuf> {
        // The agent may have moved since its harness started.
        let start = harness::project_directory().filter(|start| start.starts_with(top));
        let start = start.unwrap_or_else(|| self.memory.current_dir.clone());
        let read = read.map(|path| top.join(path));
        let folders =
            start.ancestors().chain(read.iter().flat_map(|file| file.ancestors().skip(1)));
        let mut files = Vec::new();
        for folder in folders.filter(|folder| folder.starts_with(top)) {
            for names in rules.files {
                files
                    .extend(names.iter().map(|name| folder.join(name)).find(|file| file.is_file()));
            }
        }
        if let Some(folder) = rules.folder {
            let entries = walkdir::WalkDir::new(top.join(folder)).into_iter().flatten();
            files.extend(entries.take(MOST_FILES).map(walkdir::DirEntry::into_path));
        }
        files
    }
}

/// Whether a rules file is only for some files, or is left to the agent to ask for.
fn is_conditional(text: &str) -> bool {
    let settings = FrontMatter::take(&mut Vec::from_iter(text.lines())).settings;
    let is_always = settings.iter().any(|(name, value)| name == "alwaysApply" && value == "true");
    let conditions = ["paths", "globs", "applyTo", "alwaysApply"];
    !is_always && settings.iter().any(|(name, _)| conditions.contains(&name.as_str()))
}

/// Whether the file that the agent has before it holds the note's own text.
pub fn stands_in(text: &str, note: &ClaimReport) -> bool {
    says(&words(text), note)
}

fn says(loaded: &str, note: &ClaimReport) -> bool {
    let rule = words(note.object.rsplit_once(SCOPE_LINE).map_or(&*note.object, |(rule, _)| rule));
    rule.len() >= SHORTEST_RULE && rule.trim().contains(' ') && loaded.contains(&rule)
}

/// With a space on each side of every word, and without the marks that an import changes.
fn words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    format!(" {} ", Vec::from_iter(words).join(" "))
}
