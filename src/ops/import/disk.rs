//! Reading the files of other stores, and the commits behind their lines.

use std::collections::HashSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::formats::Files;
use crate::error::{Error, IoContext, Result};
use crate::git::{Commit, Git, Oid};
use crate::support::files::{OnPath, RealPath};
use crate::support::text::decode;

const FILE_SIZE_LIMIT: u64 = 64 << 20;
/// Parsing Markdown can take 50 times its size.
pub const PROSE_SIZE_LIMIT: u64 = 4 << 20;

/// The commits behind some lines, oldest first. One that cannot be read costs only its credit.
pub fn commits(git: &Git, lines: &[Option<Oid>]) -> Vec<Commit> {
    let ids: HashSet<&Oid> = lines.iter().flatten().collect();
    let mut commits: Vec<Commit> = ids.into_iter().filter_map(|id| git.commit(*id).ok()).collect();
    commits.sort_by_key(|commit| (commit.author.time, commit.id));
    commits
}

pub fn existing(path: &Path) -> Result<PathBuf> {
    path.real_path().map_err(|cause| {
        Error::not_found(format!("cannot open {}: {cause}", path.display()))
            .with_hint("give the path to import from")
    })
}

pub fn relative(root: &Path, path: &Path) -> Option<String> {
    let inside = path.strip_prefix(root).ok()?;
    let names: Vec<_> = inside.iter().map(|name| name.to_string_lossy()).collect();
    Some(names.join("/"))
}

pub fn read_below(
    root: &Path,
    is_wanted: &dyn Fn(&str) -> bool,
    notices: &mut Vec<String>,
) -> Result<Files> {
    let mut names = Vec::new();
    let mut directories = vec![root.to_owned()];
    while let Some(directory) = directories.pop() {
        let listing = || fs::read_dir(&directory)?.collect::<std::io::Result<Vec<_>>>();
        for entry in listing().on("read", &directory)? {
            let path = entry.path();
            let kind = entry.file_type().on("read", &path)?;
            if kind.is_dir() {
                if entry.file_name() != ".git" {
                    directories.push(path);
                }
            } else if let Some(name) = relative(root, &path)
                && is_wanted(&name)
            {
                names.push(name);
            }
        }
    }
    names.sort();
    Ok(read_files(root, names, notices))
}

/// Links are not followed: one could bring any file on this machine into shared memory.
pub fn read_files(root: &Path, names: Vec<String>, notices: &mut Vec<String>) -> Files {
    let mut files = Files::new();
    for name in names {
        let path = root.join(&name);
        let text = if path.is_symlink() {
            Err(Error::input("it is a symbolic link"))
        } else if name.ends_with(".json") || name.ends_with(".jsonl") {
            read_text(&path, FILE_SIZE_LIMIT)
        } else {
            read_text(&path, PROSE_SIZE_LIMIT)
        };
        match text {
            Ok(text) => {
                files.insert(name, text);
            }
            Err(error) => notices.push(format!("skipped {name}: {error}")),
        }
    }
    files
}

pub fn read_text_if_present(path: &Path) -> Result<String> {
    match path.symlink_metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        _ => read_text(path, FILE_SIZE_LIMIT),
    }
}

pub fn read_text(path: &Path, limit: u64) -> Result<String> {
    let reading = || format!("read {}", path.display());
    let metadata = path.metadata().doing(reading)?;
    if !metadata.is_file() {
        return Err(Error::input(format!("{} is not a file", path.display()))
            .with_hint("name a regular file"));
    }
    if metadata.len() > limit {
        let cause = format!("{} is too large, at over {} MiB", path.display(), limit >> 20);
        return Err(Error::input(cause).with_hint("split it, and import the parts"));
    }
    decode(&fs::read(path).doing(reading)?).map_err(|error| error.at(path.display()))
}
