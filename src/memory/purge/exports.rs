//! Finding the exported files that still hold a purged text.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::error::Result;
use crate::git::StateFile;
use crate::memory::Memory;
use crate::support::files::{self, OnPath, RealPath};

/// How an archive begins.
pub const ARCHIVE_START: &[u8] = br#"{"type":"git-lore-archive""#;
const MARKDOWN_ENDINGS: [&str; 3] = ["md", "mdc", "markdown"];
const ARCHIVE_ENDINGS: [&str; 2] = ["jsonl", "json"];
const NEVER_SEARCHED: [&str; 2] = [".git", "node_modules"];

/// Notes a file or a folder that was just exported to, since it may lie anywhere.
/// A repository that cannot be written to can still be exported from.
pub fn note(memory: &Memory, path: &Path) {
    let Ok(path) = path.real_path() else { return };
    let Ok(mut places) = noted(memory) else { return };
    if places.insert(path) {
        let listing: String = places.iter().map(|place| format!("{}\n", place.display())).collect();
        let record = memory.git.state_path(StateFile::Exports);
        let _ = memory.git.sharing().replace(&record, listing.as_bytes());
    }
}

fn noted(memory: &Memory) -> Result<BTreeSet<PathBuf>> {
    let record = memory.git.state_path(StateFile::Exports);
    let listing = files::read_if_present(&record).on("read", &record)?.unwrap_or_default();
    Ok(String::from_utf8_lossy(&listing).lines().map(PathBuf::from).collect())
}

/// The files whose text passes the test, among this clone's exports, and the Markdown and the
/// archives of every work tree.
pub fn holding(memory: &Memory, holds: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let mut candidates = BTreeSet::new();
    for place in noted(memory)?.into_iter().chain(memory.git.all_work_trees()) {
        let entries = WalkDir::new(place)
            .into_iter()
            .filter_entry(|entry| !NEVER_SEARCHED.iter().any(|name| entry.file_name() == *name));
        for entry in entries.flatten() {
            if entry.file_type().is_file() && (entry.depth() == 0 || may_be_export(entry.path())) {
                candidates.insert(entry.into_path());
            }
        }
    }
    let holds_text = |path: &PathBuf| {
        let Ok(bytes) = std::fs::read(path) else { return false };
        let text = String::from_utf8_lossy(&bytes);
        holds(&text) || holds(&without_escapes(&text))
    };
    Ok(candidates.into_iter().filter(holds_text).collect())
}

fn may_be_export(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default().to_string_lossy();
    if !ARCHIVE_ENDINGS.contains(&&*ending) {
        return MARKDOWN_ENDINGS.contains(&&*ending);
    }
    let mut start = [0; ARCHIVE_START.len()];
    let read = std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == ARCHIVE_START
}

/// Undoes what Markdown does to a text, and what TOML inside JSON does.
fn without_escapes(text: &str) -> String {
    let text = text.replace("\\n", "\n").replace('\\', "");
    text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
}
