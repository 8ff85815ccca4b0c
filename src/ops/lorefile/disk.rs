//! The file on disk, and the copy of it as it was last exported or imported.

use std::io::Read;
use std::path::{Path, PathBuf};

use crate::error::{Error, IoContext, Result};
use crate::git::{Oid, StateFile};
use crate::loremd::{self, FILE_NAME, SIZE_LIMIT};
use crate::memory::Memory;
use crate::support::files::{self, OnPath, RealPath};
use crate::support::text::short_hash;

/// The project's `.lore.md`.
pub fn lore_file(memory: &Memory) -> Result<PathBuf> {
    let top = memory.git.work_tree().ok_or_else(|| {
        Error::repository("a bare repository has no .lore.md").with_hint("name the file to use")
    })?;
    let path = top.join(FILE_NAME);
    // A checkout can make it a link to anywhere.
    if path.is_symlink() && !leads_into(top, &path) {
        return Err(Error::input(format!("{FILE_NAME} is a link that leads out of the work tree"))
            .with_hint("replace it with a regular file"));
    }
    Ok(path)
}

/// Whether the link ends in the work tree, outside its `.git`.
fn leads_into(top: &Path, link: &Path) -> bool {
    let Ok(real) = link.real_path() else { return false };
    real.strip_prefix(top).is_ok_and(|inside| !inside.starts_with(".git"))
}

/// The file's path in commits, if it lies in the work tree.
pub fn tracked_path(memory: &Memory, path: &Path) -> Option<String> {
    memory.git.work_tree()?;
    memory.stored_path(path.to_str()?).ok()
}

/// Notes the version that any later hand edit starts from. Without the note, that is `HEAD`'s.
pub fn remember_base(memory: &Memory, path: &Path, bytes: &[u8]) {
    let (note, stamp) = base_note(memory, path);
    if memory.git.sharing().replace(&note, &[stamp.as_bytes(), bytes].concat()).is_err() {
        // An older note would pass for the base.
        // Where it cannot be removed either, memory cannot be written.
        let _ = std::fs::remove_file(note);
    }
}

/// The noted version, unless git has since put another branch or another version in its place.
pub fn noted_base(memory: &Memory, path: &Path) -> Result<Option<Vec<u8>>> {
    let (note, stamp) = base_note(memory, path);
    let noted = files::read_if_present(&note).on("read", &note)?;
    Ok(noted.and_then(|noted| Some(noted.strip_prefix(stamp.as_bytes())?.to_vec())))
}

/// The same, for a caller that only decides whether to renew the note.
pub fn remembered_base(memory: &Memory, path: &Path) -> Option<Vec<u8>> {
    noted_base(memory, path).ok().flatten()
}

/// Where the note is kept, and its first line, which names the version that `HEAD` has.
pub fn base_note(memory: &Memory, path: &Path) -> (PathBuf, String) {
    let absolute = memory.current_dir.join(path);
    let real = absolute.real_path().unwrap_or(absolute);
    let name = short_hash(real.as_os_str().as_encoded_bytes(), 32);
    // A commit that cannot be read gives another stamp, and the import that needs it fails with the
    // cause.
    let stamp = if let Some(head) = memory.git.head()
        && let Some(tracked) = tracked_path(memory, path)
        && let Ok(Some(blob)) = blob_at(memory, head, &tracked)
    {
        format!("{blob}\n")
    } else {
        "\n".to_owned()
    };
    (memory.git.state_path(StateFile::Bases).join(name), stamp)
}

pub fn blob_at(memory: &Memory, commit: Oid, path: &str) -> Result<Option<Oid>> {
    let entry = memory.git.entry_at(memory.git.commit(commit)?.tree, path.as_bytes())?;
    Ok(entry.filter(|entry| entry.mode.is_blob()).map(|entry| entry.id))
}

/// The file's bytes. One that is over the limit is an error of the kind `Input`.
pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    let reading = || format!("read {}", path.display());
    let file = match std::fs::File::open(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
        file => file.doing(reading)?,
    };
    let placed = |error: Error| error.at(path.display());
    loremd::check_size(file.metadata().doing(reading)?.len()).map_err(placed)?;
    // A pipe has no size to go by.
    let mut bytes = Vec::new();
    file.take(SIZE_LIMIT as u64 + 1).read_to_end(&mut bytes).doing(reading)?;
    loremd::check_length(&bytes).map_err(placed)?;
    Ok(Some(bytes))
}

/// Replaces the file in one step, so that a crash leaves the old text or the new.
pub fn replace_file(path: &Path, text: &str) -> Result<()> {
    files::save(path, text).on("write", path)
}

/// The text with the line ends that the file has, so that a CRLF checkout stays one.
pub fn with_line_ends_of(old: &[u8], text: String) -> String {
    if memchr::memmem::find(old, b"\r\n").is_some() { text.replace('\n', "\r\n") } else { text }
}

/// The blob of `.lore.md` in a commit of the code.
pub fn file_at(memory: &Memory, commit: Oid) -> Result<Option<Oid>> {
    blob_at(memory, commit, FILE_NAME)
}

/// What to do where a change would destroy something that may be wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum OnLoss {
    Refuse,
    Force,
}

/// Whether this checkout's commit, or the default branch, has the file.
pub fn is_tracked(memory: &Memory) -> bool {
    let has_file = |commit: Oid| matches!(file_at(memory, commit), Ok(Some(_)));
    memory.git.head().is_some_and(has_file)
        || crate::git::default_branch(&memory.git).is_some_and(|branch| has_file(branch.tip))
}
