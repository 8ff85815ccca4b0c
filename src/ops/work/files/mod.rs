//! A task's files: one stored form for all the spellings of a path, and whether two overlap.

mod overlap;

use std::path::Path;

pub use self::overlap::{FileSet, WorkTree};
use crate::error::{Error, Result};
use crate::memory::Memory;
use crate::model::canonical;
use crate::secrets;
use crate::support::files::RealPath;
use crate::support::text::excerpt;

const EVERYTHING: &str = "**";

/// The path or glob from the top of the work tree, with a slash after a folder. `given` starts at
/// `start`, and need not exist.
pub fn stored_form(memory: &Memory, start: &Path, given: &str) -> Result<String> {
    let spelled = plain_spelling(start, given.trim())?;
    let path = start.join(&spelled);
    let is_folder = spelled.ends_with('/') || path.is_dir();
    let stored = canonical(&from_top(memory, &path)?);
    secrets::refuse("a task's file", &stored)?;
    Ok(if stored.is_empty() {
        EVERYTHING.to_owned()
    } else if is_folder {
        stored + "/"
    } else {
        stored
    })
}

/// With forward slashes, and without the lines or the symbol of a citation.
fn plain_spelling(start: &Path, given: &str) -> Result<String> {
    if given.is_empty() {
        return Err(
            Error::input("a task's file is blank").with_hint("name a file, a folder or a glob")
        );
    }
    if start.join(given).exists() {
        return Ok(given.to_owned());
    }
    let path = with_forward_slashes(given);
    if start.join(&path).exists() {
        return Ok(path);
    }
    let path = without_lines(without_symbol(&path));
    if has_choices(path) {
        return Err(Error::input(format!("{} has a choice in braces", excerpt(given, 200)))
            .with_hint("as in git, a glob has no braces; give one glob for each choice"));
    }
    // As in a rule's scope, a glob without a slash matches at any depth.
    if path.contains(['*', '?']) && !path.contains('/') && path != EVERYTHING {
        return Ok(format!("{EVERYTHING}/{path}"));
    }
    Ok(path.to_owned())
}

fn with_forward_slashes(path: &str) -> String {
    // No name starts with a closing bracket, so here the backslashes escape `[id]`.
    if path.contains("\\]") {
        return path.replace("\\[", "[").replace("\\]", "]").replace('\\', "/");
    }
    path.replace('\\', "/")
}

fn without_symbol(path: &str) -> &str {
    let name_start = path.rfind('/').map_or(0, |slash| slash + 1);
    let name = &path[name_start..];
    match name.split_once('#').or_else(|| name.split_once("::")) {
        // `C#` and `C#.md` are names.
        Some((name, symbol))
            if !name.is_empty() && !symbol.is_empty() && !symbol.starts_with('.') =>
        {
            &path[..name_start + name.len()]
        }
        _ => path,
    }
}

/// Takes off `:3`, `:3-9` and `:3:14`.
fn without_lines(mut path: &str) -> &str {
    let is_range = |text: &str| {
        text.contains(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_digit() || "-–, L".contains(c))
    };
    while let Some((file, range)) = path.rsplit_once(':')
        && !file.is_empty()
        && is_range(range)
    {
        path = file;
    }
    path
}

fn has_choices(path: &str) -> bool {
    let mut in_braces = path.split('{').skip(1).filter_map(|rest| rest.split_once('}'));
    in_braces.any(|(inside, _)| inside.contains(','))
}

/// Follows the links in as much of the path as exists, so that a new file has one name too.
fn from_top(memory: &Memory, path: &Path) -> Result<String> {
    let resolved = path.ancestors().find_map(|ancestor| {
        Some(ancestor.real_path().ok()?.join(path.strip_prefix(ancestor).ok()?))
    });
    let inside = resolved.and_then(|real| memory.stored_path(&real.to_string_lossy()).ok());
    match inside {
        Some(stored) => Ok(stored),
        None => memory.stored_path(&memory.shown(path)),
    }
}
