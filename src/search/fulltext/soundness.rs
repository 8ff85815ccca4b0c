//! Telling whether a tantivy index can be trusted, which tantivy itself takes for granted.

use std::ffi::OsString;
use std::path::Path;
use std::time::SystemTime;

use tantivy::{Index, IndexMeta};

/// Up to this size, checking every checksum costs less than a millisecond.
const ALWAYS_CHECKED_BYTES: u64 = 1 << 20;
const FOOTER_BYTES: u64 = 8;
const FILES_PER_SEGMENT: usize = 6;

#[derive(PartialEq, Eq)]
pub struct FileState {
    name: OsString,
    length: u64,
    modified: SystemTime,
}

/// `None` if there is no index to read. A file that goes meanwhile is left out.
pub fn file_states(directory: &Path) -> Option<Vec<FileState>> {
    let state = |file: std::fs::DirEntry| {
        let meta = file.metadata().ok()?;
        Some(FileState {
            name: file.file_name(),
            length: meta.len(),
            modified: meta.modified().ok()?,
        })
    };
    Some(directory.read_dir().ok()?.flatten().filter_map(state).collect())
}

/// Whether the index's files are as they were written. One that is missing shows when it is opened.
/// A large one is read only if a file has changed since then.
pub fn is_sound(index: &Index, files: &[FileState], meta: &IndexMeta) -> bool {
    let Some(meta_file) = files.iter().find(|file| file.name == "meta.json") else { return false };
    let ids: Vec<String> = meta.segments.iter().map(|segment| segment.id().uuid_string()).collect();
    let is_used = |file: &&FileState| {
        ids.iter().any(|id| file.name.as_encoded_bytes().starts_with(id.as_bytes()))
    };
    let used: Vec<&FileState> = files.iter().filter(is_used).collect();
    // Tantivy panics on a file that is too short to hold its footer.
    if used.iter().any(|file| file.length < FOOTER_BYTES) {
        return false;
    }
    let is_in_doubt = used.iter().map(|file| file.length).sum::<u64>() <= ALWAYS_CHECKED_BYTES
        || used.len() < ids.len() * FILES_PER_SEGMENT
        || used.iter().any(|file| file.modified > meta_file.modified);
    if !is_in_doubt {
        return true;
    }
    index.validate_checksum().is_ok_and(|bad| bad.is_empty())
}
