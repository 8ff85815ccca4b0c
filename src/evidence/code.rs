//! The code that claims are judged against: the work tree, or a commit.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use super::paths;
use crate::git::{Git, Oid};
use crate::text::{decode, with_line_feeds};

pub const FILE_SIZE_LIMIT: u64 = 16 << 20;

enum Source<'a> {
    WorkTree(&'a Path),
    Tree(Oid),
}

pub struct Code<'a> {
    git: &'a Git,
    source: Source<'a>,
    files: RefCell<HashMap<String, Option<Rc<str>>>>,
}

impl<'a> Code<'a> {
    /// The work tree, or `HEAD` in a bare repository.
    pub fn current(git: &'a Git) -> Self {
        git.work_tree().map_or_else(|| Self::committed(git), |top| Self::new(git, Source::WorkTree(top)))
    }

    pub fn committed(git: &'a Git) -> Self {
        let tree = git.head().and_then(|head| git.commit(head).ok()).map_or(git.empty_tree(), |head| head.tree);
        Self::new(git, Source::Tree(tree))
    }

    fn new(git: &'a Git, source: Source<'a>) -> Self {
        Self { git, source, files: RefCell::default() }
    }

    /// The file's text with LF line ends. `None` if it is missing, too large or out of bounds.
    pub fn read(&self, path: &str) -> Option<Rc<str>> {
        if let Some(known) = self.files.borrow().get(path) {
            return known.clone();
        }
        let text: Option<Rc<str>> = self.bytes(path).map(|bytes| {
            decode(&bytes).unwrap_or_else(|_| with_line_feeds(&String::from_utf8_lossy(&bytes)).into_owned()).into()
        });
        self.files.borrow_mut().insert(path.to_owned(), text.clone());
        text
    }

    fn bytes(&self, path: &str) -> Option<Vec<u8>> {
        if !paths::is_contained(path) {
            return None;
        }
        match self.source {
            Source::WorkTree(top) => {
                // A symbolic link must not lead out either.
                let real = top.join(path).canonicalize().ok()?;
                let inside = real.strip_prefix(top).ok()?.to_str().is_some_and(paths::is_contained);
                let meta = real.metadata().ok()?;
                (inside && meta.is_file() && meta.len() <= FILE_SIZE_LIMIT).then(|| std::fs::read(real).ok())?
            }
            Source::Tree(tree) => {
                let entry = self.git.entry_at(tree, path.as_bytes()).ok()?.filter(|entry| entry.mode.is_blob())?;
                self.git.blob(entry.oid).ok()
            }
        }
    }
}
