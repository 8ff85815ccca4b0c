//! The files of the code: in the work tree, and in a commit.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Child, Stdio};

use super::{Git, Oid, process};
use crate::error::Result;

/// Within one tick of the clock, only the content tells two versions of a file apart.
const CLOCK_TICK_SECONDS: u64 = 2;
const LARGEST_HASHED: u64 = 16 << 20;

#[derive(Debug, Clone)]
pub struct ListedFile {
    pub path: String,
    /// Its blob, unless the work tree's copy is untracked or may differ.
    pub blob: Option<Oid>,
    /// A sparse checkout has left it off the disk.
    pub is_sparse: bool,
}

/// A line of `git ls-files -t --stage`.
#[derive(Clone, Copy)]
struct FileLine<'a> {
    path: &'a str,
    blob: Option<Oid>,
    is_sparse: bool,
    is_deleted: bool,
}

impl<'a> FileLine<'a> {
    /// `None` for anything but a regular file.
    fn parse(line: &'a [u8]) -> Option<Self> {
        // Memory cannot cite a path that is not UTF-8.
        let (tag, rest) = std::str::from_utf8(line).ok()?.split_once(' ')?;
        let is_untracked = tag == "?";
        let (stage, path) = if is_untracked { ("", rest) } else { rest.split_once('\t')? };
        let is_regular = is_untracked || stage.starts_with("100");
        if !is_regular || path.ends_with('/') {
            return None;
        }
        let is_sparse = tag == "S";
        let is_as_staged = tag == "H" || is_sparse;
        let blob = match stage.split(' ').nth(1) {
            Some(hex) if is_as_staged => Oid::from_hex(hex.as_bytes()).ok(),
            _ => None,
        };
        Some(Self { path, blob, is_sparse, is_deleted: tag == "R" })
    }
}

impl Git {
    /// Tracked and untracked regular files that are not ignored, sorted by path.
    pub fn work_tree_files(&self) -> Result<Vec<ListedFile>> {
        let list = self.command_line(
            "ls-files -z -t --stage --cached --modified --deleted --others --exclude-standard",
        );
        let listing = process::capture(list, None)?;
        // Git lists a file once for each thing that is true of it. `None` stands for a deleted one.
        let mut files: BTreeMap<&str, Option<FileLine<'_>>> = BTreeMap::new();
        for line in listing.split(|byte| *byte == 0).filter_map(FileLine::parse) {
            // A deleted file is listed as modified too, after its deletion.
            let latest = files.entry(line.path).or_insert(Some(line));
            *latest = if latest.is_none() || line.is_deleted { None } else { Some(line) };
        }
        let listed = |line: FileLine<'_>| ListedFile {
            path: line.path.to_owned(),
            blob: line.blob,
            is_sparse: line.is_sparse,
        };
        Ok(files.into_values().flatten().map(listed).collect())
    }

    /// The tracked files that differ from where this branch left `base`, or else from `HEAD`.
    /// Git looks for them while the caller does other work, until it calls for the answer.
    /// They only sway a ranking, so a failure gives none.
    pub fn changed_on_branch(&self, base: Option<Oid>) -> impl FnOnce() -> Vec<String> {
        let start = move |from: &str| {
            let mut diff = self
                .command_line(&format!("--no-optional-locks diff-index --name-only -z {from} --"));
            diff.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
            Some((process::span(&diff), diff.spawn().ok()?))
        };
        let finish = |diff: Option<(tracing::Span, Child)>| {
            let (_span, child) = diff?;
            child.wait_with_output().ok().filter(|output| output.status.success())
        };
        let first = start(&base.map_or("HEAD".into(), |base| format!("--merge-base {base}")));
        move || {
            let listing = finish(first)
                .or_else(|| finish(start("HEAD")))
                .map(|output| output.stdout)
                .unwrap_or_default();
            String::from_utf8_lossy(&listing).split_terminator('\0').map(str::to_owned).collect()
        }
    }

    /// The regular files of a tree, sorted by path.
    pub fn tree_files(&self, root: Oid) -> Result<Vec<ListedFile>> {
        let mut files = Vec::new();
        let mut pending = vec![(String::new(), root)];
        while let Some((directory, tree)) = pending.pop() {
            for (name, entry) in self.tree(tree)?.entries() {
                let path = format!("{directory}{}", String::from_utf8_lossy(name));
                if entry.mode.is_tree() {
                    pending.push((path + "/", entry.id));
                } else if entry.mode.is_blob() {
                    files.push(ListedFile { path, blob: Some(entry.id), is_sparse: false });
                }
            }
        }
        files.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(files)
    }

    /// The files that differ from `HEAD`, at the cost of one `git status`. Each has a stamp that
    /// changes with it, or none if it is gone.
    pub fn uncommitted_files(&self) -> Result<BTreeMap<String, Option<String>>> {
        let Some(top) = self.work_tree() else { return Ok(BTreeMap::new()) };
        let status = self.command_line(
            "--no-optional-locks status --porcelain -z --no-renames --untracked-files=all",
        );
        let listing = process::capture(status, None)?;
        // Two letters of status and a space stand before each path.
        let paths = listing.split(|byte| *byte == 0).filter_map(|line| line.get(3..));
        let stamped = |path: &[u8]| {
            let path = String::from_utf8_lossy(path).into_owned();
            let stamp = file_stamp(&top.join(&path));
            (path, stamp)
        };
        Ok(paths.map(stamped).collect())
    }
}

/// What cannot be read counts as changed, unless it is gone.
fn file_stamp(path: &Path) -> Option<String> {
    let meta = path.metadata().ok()?;
    if meta.is_file() {
        if let Ok(time) = meta.modified()
            && time.elapsed().is_ok_and(|age| age.as_secs() >= CLOCK_TICK_SECONDS)
        {
            return Some(format!("{} {time:?}", meta.len()));
        }
        if meta.len() < LARGEST_HASHED
            && let Ok(content) = std::fs::read(path)
        {
            return Some(blake3::hash(&content).to_string());
        }
    }
    Some(format!("{:?}", std::time::SystemTime::now()))
}
