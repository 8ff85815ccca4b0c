//! The code that claims are judged against: the work tree, or a commit.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::anchor_cache::AnchorCache;
use super::atoms::Rules;
use super::finder::{FileSet, Finder, Reads};
use super::moves::Moves;
use super::paths;
use super::sections::Sections;
use super::shape::Outline;
use crate::code::extract::{self, Patterns};
use crate::code::lang::{self, Definition};
use crate::error::{Error, Result};
use crate::git::{Git, Leaf, ListedFile, Oid};
use crate::model::ClaimId;
use crate::model::frozen::file_text;
use crate::secrets;
use crate::step::Step;
use crate::store::tree;
use crate::support::files::RealPath;
use crate::support::text::one_line;

pub const FILE_SIZE_LIMIT: u64 = 16 << 20;
/// Making an outline takes some 65 bytes for each word and mark.
const MOST_TOKENS_TO_OUTLINE: usize = 5_000_000;

/// The first and last line of each derived claim.
pub type Places = HashMap<ClaimId, (u32, u32)>;

pub struct Code<'a> {
    pub git: &'a Git,
    /// The commit that is checked out or looked at.
    pub commit: Option<Oid>,
    pub branch: Option<String>,
    work_tree: Option<&'a Path>,
    /// A commit's files are read as a checkout would convert them.
    is_converted: bool,
    files: RefCell<HashMap<String, Option<Rc<File>>>>,
    stored_paths: RefCell<HashMap<PathBuf, String>>,
    listing: OnceCell<Vec<ListedFile>>,
    uncommitted: OnceCell<BTreeSet<String>>,
    patterns: OnceCell<Patterns>,
    /// Files that may be there, but could not be read.
    unreadable: RefCell<BTreeSet<String>>,
    /// Listing or comparing files has failed, so what was not found may be there all the same.
    has_gaps: Cell<bool>,
    pub(super) finder: Finder,
    pub(super) moves: Moves,
}

/// A file may be there, but its bytes are out of reach. A judgement is the same whatever the cause.
pub struct Unreadable;

/// A file's text, and what has been worked out from it so far.
#[derive(Default)]
pub struct File {
    path: String,
    pub text: Rc<str>,
    first_outline: OnceCell<Option<Outline>>,
    second_outline: OnceCell<Option<Outline>>,
    definitions: OnceCell<Vec<Definition>>,
    sections: OnceCell<Sections>,
    derived: OnceCell<Option<Places>>,
    anchor_cache: OnceCell<Option<AnchorCache>>,
    is_ignored: OnceCell<Result<bool>>,
}

impl File {
    /// `None` for source code that is too large to have shapes.
    pub fn outline(&self, rules: Rules) -> Option<&Outline> {
        let make = || {
            let is_too_large = lang::Language::of(&self.path).is_some()
                && lang::has_more_tokens(&self.text, MOST_TOKENS_TO_OUTLINE);
            if is_too_large { None } else { Some(Outline::of(&self.path, &self.text, rules)) }
        };
        let outline = match rules {
            Rules::First => &self.first_outline,
            Rules::Second => &self.second_outline,
        };
        outline.get_or_init(make).as_ref()
    }

    pub fn definitions(&self) -> &[Definition] {
        self.definitions.get_or_init(|| lang::definitions(&self.path, &self.text))
    }

    pub(super) fn sections(&self) -> &Sections {
        self.sections.get_or_init(|| Sections::of(&self.path, &self.text))
    }

    pub fn definition(&self, symbol: &str) -> Option<&Definition> {
        self.definitions().iter().find(|definition| definition.answers_to(symbol))
    }

    pub fn is_ignored(&self, git: &Git) -> Result<bool> {
        self.is_ignored
            .get_or_init(|| Ok(git.work_tree().is_some() && git.is_ignored(&self.path)?))
            .clone()
    }

    /// Only the work tree's files have any.
    pub fn anchor_cache(&self, code: &Code) -> Option<&AnchorCache> {
        code.work_tree?;
        self.anchor_cache
            .get_or_init(|| AnchorCache::load(code.git, &self.path, &self.text))
            .as_ref()
    }

    /// What extractors derive from it. `None` while it does not parse.
    pub fn derived(&self, code: &Code) -> Option<&Places> {
        let derive = || {
            // `ingest` reports the faults of the file.
            let facts = extract::facts(&self.path, &self.text, code.patterns()).ok()?;
            Some(facts.all.iter().map(|fact| (fact.claim.id(), (fact.start, fact.end))).collect())
        };
        self.derived.get_or_init(derive).as_ref()
    }

    /// Spares a second parse of a file that the caller has just run the extractors on.
    pub fn note_derived(&self, places: Places) {
        self.derived.get_or_init(|| Some(places));
    }
}

impl<'a> Code<'a> {
    /// The work tree, or `HEAD` in a bare repository.
    pub fn current(git: &'a Git) -> Self {
        Self { work_tree: git.work_tree(), ..Self::committed(git) }
    }

    pub fn committed(git: &'a Git) -> Self {
        Self { branch: git.current_branch(), ..Self::at(git, git.head()) }
    }

    /// A commit as its checkout would be, which is what lines were cited from. Each file costs a process.
    pub fn checked_out_at(git: &'a Git, commit: Option<Oid>) -> Self {
        Self { is_converted: true, ..Self::at(git, commit) }
    }

    pub fn at(git: &'a Git, commit: Option<Oid>) -> Self {
        Self {
            git,
            commit,
            branch: None,
            work_tree: None,
            is_converted: false,
            files: RefCell::default(),
            stored_paths: RefCell::default(),
            listing: OnceCell::new(),
            uncommitted: OnceCell::new(),
            patterns: OnceCell::new(),
            unreadable: RefCell::default(),
            has_gaps: Cell::new(false),
            finder: Finder::default(),
            moves: Moves::default(),
        }
    }

    /// Empty if they will not parse, which `ingest` reports.
    fn patterns(&self) -> &Patterns {
        self.patterns.get_or_init(|| match self.read(Patterns::FILE) {
            Some(settings) => Patterns::parse(&settings).unwrap_or_default(),
            None => Patterns::default(),
        })
    }

    /// The stored form of a path that the caller gave. A batch gives the same ones again and again.
    pub fn stored_path(&self, current_dir: &Path, given: &str) -> Result<String> {
        let top = self.git.work_tree().unwrap_or(current_dir);
        Ok(match self.stored_paths.borrow_mut().entry(current_dir.join(given)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(slot) => slot.insert(paths::to_stored(top, current_dir, given)?).clone(),
        })
    }

    /// The worktree that holds a given path, if that is not this one.
    pub fn other_worktree(&self, current_dir: &Path, given: &str) -> Option<PathBuf> {
        let top = self.git.work_tree()?;
        let path = current_dir.join(given);
        let is_plain = top.join(self.stored_path(current_dir, given).ok()?) == path;
        if is_plain { None } else { crate::git::other_worktree(top, &path) }
    }

    /// The file's text with LF line ends. `None` if it is missing, too large or out of bounds.
    pub fn read(&self, path: &str) -> Option<Rc<str>> {
        self.file(path).map(|file| file.text.clone())
    }

    /// The files that may have every word of the text. `list` gives those of the set.
    pub(super) fn files_with(
        &self,
        text: &str,
        set: FileSet,
        list: impl FnOnce() -> Vec<String>,
    ) -> Vec<String> {
        let list = |set| match set {
            FileSet::All => self.listing().iter().map(|file| file.path.clone()).collect(),
            _ => list(),
        };
        self.finder.files_with(text, set, list, &|path| self.read(path))
    }

    /// What the judgements since the last call have rested on.
    pub fn take_reads(&self) -> Reads {
        self.finder.reads.take()
    }

    pub fn file(&self, path: &str) -> Option<Rc<File>> {
        if let Some(known) = self.files.borrow().get(path) {
            return known.clone();
        }
        let bytes = self.bytes(path).unwrap_or_else(|Unreadable| {
            self.unreadable.borrow_mut().insert(path.to_owned());
            None
        });
        let file = bytes.map(|bytes| {
            Rc::new(File {
                path: path.to_owned(),
                text: file_text(&bytes).into(),
                ..File::default()
            })
        });
        self.files.borrow_mut().insert(path.to_owned(), file.clone());
        file
    }

    /// Whether [`Self::file`] found no file because it could not be read, rather than because it is
    /// gone.
    pub fn is_unreadable(&self, path: &str) -> bool {
        self.unreadable.borrow().contains(path)
    }

    pub fn has_gaps(&self) -> bool {
        self.has_gaps.get()
    }

    fn noting_gap<T>(&self, outcome: Result<T>) -> Option<T> {
        outcome.inspect_err(|_| self.has_gaps.set(true)).ok()
    }

    /// Whether the file may hold any of the words. One that cannot be read may. It keeps nothing,
    /// so asking it of every file is cheap.
    pub fn may_hold(
        &self,
        path: &str,
        words: &[memchr::memmem::Finder],
        buffer: &mut Vec<u8>,
    ) -> bool {
        let Some(top) = self.work_tree else { return true };
        let on_disk = top.join(path);
        if !on_disk.symlink_metadata().is_ok_and(|meta| meta.is_file()) {
            return true;
        }
        let Ok(file) = std::fs::File::open(on_disk) else { return true };
        buffer.clear();
        if file.take(FILE_SIZE_LIMIT).read_to_end(buffer).is_err() {
            return true;
        }
        // A zero byte is a sign of UTF-16, in which the word looks different.
        let is_wide = buffer.iter().take(4).any(|byte| *byte == 0);
        is_wide || words.iter().any(|word| word.find(buffer).is_some())
    }

    pub fn bytes(&self, path: &str) -> Result<Option<Vec<u8>>, Unreadable> {
        if !paths::is_contained(path) {
            return Ok(None);
        }
        if self.is_converted
            && let Some(blob) = self.committed_blob(path)
            && let Ok(bytes) = self.git.checked_out_blob(path, blob)
        {
            return Ok(Some(bytes));
        }
        let Some(top) = self.work_tree else { return self.read_blob(self.committed_blob(path)) };
        let real = match top.join(path).real_path() {
            Ok(real) => real,
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return self.read_blob(self.sparse_blob(path));
            }
            Err(_) => return Err(Unreadable),
        };
        // A symbolic link must not lead out either.
        let is_inside = real
            .strip_prefix(top)
            .is_ok_and(|inside| inside.to_str().is_some_and(paths::is_contained));
        let meta = real.metadata().map_err(|_| Unreadable)?;
        if !is_inside || !meta.is_file() {
            return Ok(None);
        }
        if meta.len() > FILE_SIZE_LIMIT {
            return Err(Unreadable);
        }
        std::fs::read(real).map(Some).map_err(|_| Unreadable)
    }

    fn read_blob(&self, blob: Option<Oid>) -> Result<Option<Vec<u8>>, Unreadable> {
        let Some(blob) = blob else { return Ok(None) };
        self.git.code_blob(blob).map(Some).map_err(|_| Unreadable)
    }

    /// The blob of a file that a sparse checkout keeps off the disk.
    fn sparse_blob(&self, path: &str) -> Option<Oid> {
        if !self.git.settings().sparse_checkout {
            return None;
        }
        let file = self.listed(path)?;
        if file.is_sparse { file.blob } else { None }
    }

    fn tree(&self) -> Oid {
        let commit = self.commit.and_then(|commit| self.noting_gap(self.git.commit(commit)));
        commit.map_or(self.git.empty_tree(), |commit| commit.tree)
    }

    pub fn committed_blob(&self, path: &str) -> Option<Oid> {
        self.committed_entry(path).filter(|entry| entry.mode.is_blob()).map(|entry| entry.id)
    }

    pub(super) fn committed_entry(&self, path: &str) -> Option<Leaf> {
        self.noting_gap(self.git.entry_at(self.tree(), path.as_bytes()))?
    }

    /// `None` for the code of a commit.
    pub(super) fn work_tree(&self) -> Option<&Path> {
        self.work_tree
    }

    /// `None` for the code of a commit.
    pub(super) fn is_on_disk(&self, path: &str) -> Option<bool> {
        let top = self.work_tree?;
        Some(paths::is_contained(path) && top.join(path).exists())
    }

    pub fn is_tracked(&self, path: &str) -> Result<bool> {
        if self.committed_blob(path).is_some() {
            return Ok(true);
        }
        match self.work_tree {
            Some(top) => self.git.is_in_index(&top.join(path).to_string_lossy()),
            None => Ok(false),
        }
    }

    /// Refuses to quote the file at `stored` if it goes by the name of an `.env` or its like, and
    /// is not committed.
    pub fn refuse_credential_file(&self, name: &str, stored: &str) -> Result<()> {
        // A commit that cannot be read has not got the file, so a failure refuses too.
        if !secrets::is_credential_file(name) || self.committed_blob(stored).is_some() {
            return Ok(());
        }
        Err(Error::input(format!(
            "{} is a file for credentials that is not committed, so it is never quoted",
            one_line(name)
        ))
        .with_steps(
            "cite the code that reads the setting, or write the note without {}",
            [Step::Flag("file")],
        ))
    }

    /// Whether the path leads into a submodule that the work tree has not checked out.
    pub fn is_in_absent_submodule(&self, path: &str) -> bool {
        let Some(top) = self.work_tree else { return false };
        path.match_indices('/').map(|(end, _)| &path[..end]).any(|folder| {
            let entry =
                self.noting_gap(self.git.entry_at(self.tree(), folder.as_bytes())).flatten();
            entry.is_some_and(|entry| entry.mode.is_commit())
                && !top.join(folder).join(".git").exists()
        })
    }

    /// Every file that is not ignored, sorted by path.
    pub fn listing(&self) -> &[ListedFile] {
        let list = || match self.work_tree {
            Some(_) => self.git.work_tree_files(),
            None => self.git.tree_files(self.tree()),
        };
        self.listing.get_or_init(|| self.noting_gap(list()).unwrap_or_default())
    }

    pub fn listed(&self, path: &str) -> Option<&ListedFile> {
        let files = self.listing();
        let position = files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()?;
        files.get(position)
    }

    /// Whether a file or a directory is there. It looks at the disk first, since that is cheap.
    pub fn has_path(&self, path: &str) -> bool {
        self.is_on_disk(path) == Some(true) || self.lists_path(path)
    }

    pub fn lists_path(&self, path: &str) -> bool {
        let files = self.listing();
        let directory = format!("{path}/");
        let first_below = files.get(files.partition_point(|file| file.path < directory));
        self.listed(path).is_some()
            || first_below.is_some_and(|file| file.path.starts_with(&directory))
    }

    /// The paths that were added, changed or removed since the other code's commit.
    pub fn changed_since(&self, then: &Self) -> BTreeSet<String> {
        let mut changed = self.uncommitted().clone();
        for (from, to) in [(then.tree(), self.tree()), (self.tree(), then.tree())] {
            self.noting_gap(tree::gained(self.git, from, to, &mut |difference| {
                changed.insert(String::from_utf8_lossy(difference.path).into_owned());
                Ok(true)
            }));
        }
        changed
    }

    pub fn has_changed_since(&self, then: &Self, path: &str) -> bool {
        self.uncommitted().contains(path) || self.committed_blob(path) != then.committed_blob(path)
    }

    pub(super) fn uncommitted(&self) -> &BTreeSet<String> {
        self.uncommitted.get_or_init(|| {
            if self.work_tree.is_none() {
                return BTreeSet::new();
            }
            self.noting_gap(self.git.uncommitted_files()).unwrap_or_default().into_keys().collect()
        })
    }
}
