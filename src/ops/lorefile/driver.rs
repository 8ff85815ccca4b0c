//! The git merge driver for `.lore.md`.

use std::io;
use std::path::Path;

use super::disk::{read_if_present, replace_file, with_line_ends_of};
use crate::error::Result;
use crate::git::{Git, Mode};
use crate::loremd;
use crate::support::files::{self, OnPath, RealPath};

const DRIVER_KEY: &str = "merge.lore.driver";
/// Where the binary is missing or cannot read a version, git's own merge takes over.
const DRIVER: &str = "if command -v git-lore >/dev/null 2>&1; then git-lore merge-file %O %A %B; \
    s=$?; else s=1; fi; \
if [ $s = 1 ]; then git merge-file -L ours -L base -L theirs %A %O %B; else exit $s; fi";
const ATTRIBUTE: &str = ".lore.md merge=lore\n";

/// Merges into `ours`, as git asks of a driver. Returns the number of conflicts.
pub fn merge_files(base: &Path, ours: &Path, theirs: &Path) -> Result<usize> {
    let read = |path: &Path| read_if_present(path).map(Option::unwrap_or_default);
    let our_bytes = read(ours)?;
    let base_text = loremd::decode_file(&read(base)?)?;
    let our_text = loremd::decode_file(&our_bytes)?;
    let their_text = loremd::decode_file(&read(theirs)?)?;
    let merged = loremd::merge(&base_text, &our_text, &their_text)?;
    replace_file(ours, &with_line_ends_of(&our_bytes, merged.text))?;
    Ok(merged.conflicts)
}

pub fn is_installed(git: &Git) -> Result<bool> {
    Ok(git.config(DRIVER_KEY).is_some() && read_attributes(git)?.has_ours)
}

/// The attribute goes into the git directory, so no tracked file changes.
pub fn install(git: &Git) -> Result<()> {
    let users = read_attributes(git)?.users;
    git.set_config(DRIVER_KEY, DRIVER)?;
    // In front, so that taking it out gives back the user's bytes, and their own rules win.
    write_attributes(git, &[ATTRIBUTE.as_bytes(), &users].concat())
}

pub fn remove(git: &Git) -> Result<()> {
    write_attributes(git, &read_attributes(git)?.users)?;
    git.unset_config(DRIVER_KEY)
}

struct Attributes {
    /// The file's bytes, less our line.
    users: Vec<u8>,
    has_ours: bool,
}

fn read_attributes(git: &Git) -> Result<Attributes> {
    let path = git.attributes_file();
    let bytes = files::read_if_present(&path).on("read", &path)?.unwrap_or_default();
    let mut lines: Vec<&[u8]> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
    let ours = lines.iter().position(|line| *line == ATTRIBUTE.as_bytes());
    if let Some(at) = ours {
        lines.remove(at);
    }
    Ok(Attributes { users: lines.concat(), has_ours: ours.is_some() })
}

fn write_attributes(git: &Git, bytes: &[u8]) -> Result<()> {
    let path = git.attributes_file();
    replace_or_remove(git, &path, bytes).on("write", &path)
}

/// Writes through a link, and keeps the permissions of a file that is there.
fn replace_or_remove(git: &Git, path: &Path, bytes: &[u8]) -> io::Result<()> {
    let exists = path.try_exists()?;
    if bytes.is_empty() && !path.is_symlink() {
        return files::remove(path);
    }
    if !exists {
        return git.sharing().replace_synced(path, bytes, Mode::Plain);
    }
    let real = path.real_path()?;
    files::replace(&real, bytes, Some(real.metadata()?.permissions()))?;
    if git.is_inside_git_dir(&real) {
        git.sharing().adjust(&real)?;
    }
    Ok(())
}
