//! What the code has now, and what it has lost.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use aho_corasick::AhoCorasick;

use super::declarations::*;
use crate::code::anchors::Code;
use crate::code::lang::Language;
use crate::code::lang::names::{Name, NameKind, named_in};
use crate::error::{Error, Result};
use crate::git::{Git, ListedFile, Oid, Replaced};
use crate::model::frozen::file_text;
use crate::support::text::file_name;

/// Where a name was, and the commit that removed it.
type LastSeen<'a> = (&'a str, Option<Oid>);
pub type LostDeclarations<'n, 'h> = HashMap<(NameKind, &'n str), LastSeen<'h>>;
/// The names that have not been found yet.
type MissingNames<'n> = BTreeSet<(NameKind, &'n str)>;

pub struct CodeHistory<'a> {
    git: &'a Git,
    code: Code<'a>,
    /// Today's, sorted by path.
    pub files: Vec<ListedFile>,
    /// Newest first.
    replaced: Vec<Replaced>,
}

impl<'a> CodeHistory<'a> {
    /// With the paths that `HEAD` holds.
    pub fn open(git: &'a Git) -> Result<(Self, HashSet<String>)> {
        let committed = match git.head() {
            Some(head) => git.tree_files(git.commit(head)?.tree)?,
            None => Vec::new(),
        };
        let files =
            if git.work_tree().is_some() { git.work_tree_files()? } else { committed.clone() };
        let mut replaced = replaced_in_work_tree(&committed, &files);
        if let Some(head) = git.head() {
            replaced.extend(git.replaced_files(head)?);
        }
        let committed_paths = committed.into_iter().map(|file| file.path).collect();
        Ok((Self { git, code: Code::current(git), files, replaced }, committed_paths))
    }

    /// A file that is listed but not on disk is read from its blob.
    pub fn read(&self, path: &str) -> Option<Rc<str>> {
        if let Some(text) = self.code.read(path) {
            return Some(text);
        }
        let position = self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        let blob = self.files[position].blob?;
        self.version(blob).ok().map(Rc::from)
    }

    fn version(&self, blob: Oid) -> Result<String> {
        Ok(file_text(&self.git.code_blob(blob)?))
    }

    /// Whether the document had the name already when the commit removed the thing.
    pub fn was_mentioned_before(&self, document: &str, name: &Name, removal: Option<Oid>) -> bool {
        let before = match removal {
            Some(commit) => {
                self.git.commit(commit).ok().and_then(|commit| commit.parents.first().copied())
            }
            None => self.git.head(),
        };
        let Some(text) = Code::at(self.git, before).read(document) else { return false };
        named_in(&text).iter().any(|old| old.kind == name.kind && old.text == name.text)
    }

    pub fn lost_path(&self, document: &str, name: &str) -> Option<LastSeen<'_>> {
        let named = NamedPath::new(document, name);
        let last_seen_by = |part: for<'p> fn(&NamedPath<'_>, &'p str) -> Option<&'p str>| {
            self.replaced.iter().find_map(|old| Some((part(&named, &old.path)?, old.commit)))
        };
        let last_seen = last_seen_by(|named, file| named.part_of(file))
            .or_else(|| last_seen_by(|named, file| named.end_of(file)))?;
        if self.has_path(document, name) { None } else { Some(last_seen) }
    }

    pub fn has_path(&self, document: &str, name: &str) -> bool {
        let named = NamedPath::new(document, name);
        // The document may mean a folder that it has named before, such as one package of several.
        let inner = format!(
            "/{}/",
            name.trim_start_matches("../").trim_start_matches("./").trim_end_matches('/')
        );
        let is_listed = self.files.iter().any(|file| {
            named.part_of(&file.path).is_some() || format!("/{}/", file.path).contains(&inner)
        });
        is_listed || named.places.iter().any(|place| self.is_untracked(place))
    }

    /// What a build makes, such as `dist/`, may have been tracked once and be ignored now.
    fn is_untracked(&self, path: &str) -> bool {
        let is_on_disk = self
            .git
            .work_tree()
            .is_some_and(|top| top.join(path).is_file() || top.join(path).join(".git").exists());
        let is_ignored = |path: &str| self.git.is_ignored(path).unwrap_or(false);
        is_on_disk || is_ignored(path) || is_ignored(&format!("{path}/"))
    }

    /// The symbols, scripts and targets among the names that no file has now, and some file had.
    pub fn lost_declarations<'n>(
        &self,
        names: impl Iterator<Item = &'n Name>,
        progress: &dyn Fn(usize, usize),
    ) -> Result<LostDeclarations<'n, '_>> {
        let mut missing = self.missing_today(names);
        let last_words = missing
            .iter()
            .filter(|(kind, _)| *kind != NameKind::Path)
            .filter_map(|(_, name)| words(name).last());
        let finder = AhoCorasick::new(last_words)
            .map_err(|cause| Error::input(format!("too many names: {cause}")))?;
        let mut lost = HashMap::new();
        let mut bundles = HashSet::new();
        for (done, version) in self.replaced.iter().enumerate() {
            progress(done, self.replaced.len());
            let Some(kind) = kind_to_seek(&missing, &version.path) else { continue };
            if bundles.contains(&version.path) {
                continue;
            }
            let old = self.version(version.old)?;
            if kind == NameKind::Symbol && is_made_by_a_program(&old) {
                bundles.insert(&version.path);
                continue;
            }
            if !finder.is_match(&old) {
                continue;
            }
            // Only a change to a line that holds the name is worth a parse.
            let removed = self.removed_lines(&old, version.new)?;
            let is_touched =
                |name: &str| words(name).any(|word| occurrences(&removed, word).next().is_some());
            let names: Vec<&str> = of_kind(&missing, kind)
                .filter(|name| is_touched(name) && may_declare(&old, name))
                .collect();
            for name in declared(kind, &version.path, &old, &names) {
                missing.remove(&(kind, name));
                lost.insert((kind, name), (version.path.as_str(), version.commit));
            }
        }
        Ok(lost)
    }

    /// The names that no file of today declares or uses.
    fn missing_today<'n>(&self, names: impl Iterator<Item = &'n Name>) -> MissingNames<'n> {
        let mut missing: MissingNames = names.map(|name| (name.kind, name.text.as_str())).collect();
        for file in &self.files {
            let Some(kind) = kind_to_seek(&missing, &file.path) else { continue };
            let text = self.read(&file.path).unwrap_or_default();
            if kind == NameKind::Symbol && is_made_by_a_program(&text) {
                continue;
            }
            let names: Vec<&str> =
                of_kind(&missing, kind).filter(|name| may_declare(&text, name)).collect();
            let mut present = declared(kind, &file.path, &text, &names);
            present.extend(used_in_code(&file.path, &text, &names));
            for name in present {
                missing.remove(&(kind, name));
            }
        }
        missing
    }

    fn removed_lines(&self, old: &str, new: Option<Oid>) -> Result<String> {
        let new = match new {
            Some(blob) => self.version(blob)?,
            None => String::new(),
        };
        let kept: HashSet<&str> = new.lines().collect();
        let removed: Vec<&str> = old.lines().filter(|line| !kept.contains(line)).collect();
        Ok(removed.join("\n"))
    }
}

/// The committed versions of the files that have been changed or deleted since.
fn replaced_in_work_tree(committed: &[ListedFile], current: &[ListedFile]) -> Vec<Replaced> {
    let blobs: HashMap<&str, Option<Oid>> =
        current.iter().map(|file| (file.path.as_str(), file.blob)).collect();
    let mut replaced = Vec::new();
    for file in committed {
        let is_kept = blobs.get(file.path.as_str()) == Some(&file.blob);
        if !is_kept && let Some(old) = file.blob {
            replaced.push(Replaced { path: file.path.clone(), old, new: None, commit: None });
        }
    }
    replaced
}

/// The kind of name that the file declares, if one of that kind is missing.
fn kind_to_seek(missing: &MissingNames, path: &str) -> Option<NameKind> {
    declares(path).filter(|kind| of_kind(missing, *kind).next().is_some())
}

fn of_kind<'n>(missing: &MissingNames<'n>, wanted: NameKind) -> impl Iterator<Item = &'n str> {
    missing.iter().filter(move |(kind, _)| *kind == wanted).map(|(_, name)| *name)
}

/// A path as a document gives it.
struct NamedPath<'a> {
    name: &'a str,
    /// It counts from the document's directory or from the top.
    places: Vec<String>,
    /// The bare name of a source file counts anywhere.
    is_source: bool,
}

impl<'a> NamedPath<'a> {
    fn new(document: &str, name: &'a str) -> Self {
        let directory = document.rsplit_once('/').map_or("", |(directory, _)| directory);
        let places = [directory, ""].into_iter().filter_map(|start| joined(start, name)).collect();
        Self { name, places, is_source: Language::of(name).is_some() }
    }

    /// The file, or the directory above it, that the name may mean.
    fn part_of<'p>(&self, file: &'p str) -> Option<&'p str> {
        for place in &self.places {
            if let Some(rest) = file.strip_prefix(place)
                && (rest.is_empty() || rest.starts_with('/'))
            {
                return Some(&file[..place.len()]);
            }
        }
        if self.is_source && file_name(file) == self.name && !is_sample(file) {
            Some(file)
        } else {
            None
        }
    }

    /// The same, for a name that leaves out the start of its path. A bare name of a file could be anything.
    fn end_of<'p>(&self, file: &'p str) -> Option<&'p str> {
        let name = self.name.trim_end_matches('/');
        let is_whole = |(start, _): &(usize, &str)| {
            let rest = &file[start + name.len()..];
            file[..*start].ends_with('/')
                && (rest.starts_with('/') || rest.is_empty() && name.contains('/'))
        };
        let (start, _) = file.match_indices(name).find(is_whole)?;
        if is_sample(&file[..start]) { None } else { Some(&file[..start + name.len()]) }
    }
}

pub fn is_sample(path: &str) -> bool {
    let kinds = ["test", "spec", "example", "sample", "fixture", "demo", "bench"];
    path.split(['/', '.', '_', '-'])
        .any(|part| kinds.contains(&part.to_lowercase().trim_end_matches('s')))
}

/// `None` for the top, and for what lies above it.
fn joined(directory: &str, relative: &str) -> Option<String> {
    let mut names = Vec::new();
    for name in directory.split('/').chain(relative.split('/')) {
        match name {
            "" | "." => {}
            ".." => {
                names.pop()?;
            }
            _ => names.push(name),
        }
    }
    if names.is_empty() { None } else { Some(names.join("/")) }
}
