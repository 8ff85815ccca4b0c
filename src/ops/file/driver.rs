//! The git merge driver for `.lore.md`.

use std::path::Path;

use super::disk::{read_if_present, replace_file, with_line_ends_of};
use crate::error::{IoContext, Result};
use crate::git::Git;
use crate::loremd;

const DRIVER_KEY: &str = "merge.lore.driver";
/// Where the binary is missing or cannot read a version, git's own merge takes over.
const DRIVER: &str = "if command -v git-lore >/dev/null 2>&1; then git-lore merge-file %O %A %B; s=$?; else s=1; fi; \
if [ $s = 1 ]; then git merge-file -L ours -L base -L theirs %A %O %B; else exit $s; fi";
const ATTRIBUTE: &str = ".lore.md merge=lore\n";

/// Merges into `ours`, as git asks of a driver. Returns the number of conflicts.
pub fn merge_files(base: &Path, ours: &Path, theirs: &Path) -> Result<usize> {
    let read = |path: &Path| read_if_present(path).map(Option::unwrap_or_default);
    let (decode, our_bytes) = (loremd::decode_file, read(ours)?);
    let merged = loremd::merge(&decode(&read(base)?)?, &decode(&our_bytes)?, &decode(&read(theirs)?)?)?;
    replace_file(ours, &with_line_ends_of(&our_bytes, merged.text))?;
    Ok(merged.conflicts)
}

pub fn is_installed(git: &Git) -> bool {
    git.config(DRIVER_KEY).is_some() && attributes(git).contains(ATTRIBUTE)
}

/// The attribute goes into the git directory, so no tracked file changes.
pub fn install(git: &Git) -> Result<()> {
    git.set_config(DRIVER_KEY, DRIVER)?;
    // In front, so that taking it out gives back the user's bytes, and their own rules win.
    write_attributes(git, &format!("{ATTRIBUTE}{}", attributes(git).replacen(ATTRIBUTE, "", 1)))
}

pub fn remove(git: &Git) -> Result<()> {
    git.unset_config(DRIVER_KEY)?;
    write_attributes(git, &attributes(git).replacen(ATTRIBUTE, "", 1))
}

fn attributes(git: &Git) -> String {
    std::fs::read_to_string(git.attributes_file()).unwrap_or_default()
}

fn write_attributes(git: &Git, text: &str) -> Result<()> {
    let path = git.attributes_file();
    let write = || match text.is_empty() {
        true => std::fs::remove_file(&path),
        // A file that could not be read as text is not ours to replace.
        false if path.exists() => std::fs::read_to_string(&path).and_then(|_| std::fs::write(&path, text)),
        false => std::fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| std::fs::write(&path, text)),
    };
    write().doing(|| format!("write {}", path.display()))
}
