//! A rule's scope: the directories and globs that it applies to.

use std::path::Path;

use super::Code;
use crate::error::{Error, Result};
use crate::git::matches_glob;
use crate::model::{Area, Key, Standing};
use crate::secrets;
use crate::support::text::one_line;

const WILDCARDS: [char; 3] = ['*', '?', '['];

/// The area that `given` names from `current_dir`. `None` if it names a file, or nothing at all.
pub fn parse(code: &Code<'_>, current_dir: &Path, given: &str) -> Result<Option<Area>> {
    // A name such as `[id].tsx` is a file's before it is a glob.
    let is_there = |path: &str| current_dir.join(path).exists();
    let cited = given.rsplit_once([':', '#']).map(|(path, _)| path);
    let pattern = if current_dir.join(given).is_dir() {
        match code.stored_path(current_dir, given)? {
            top if top.is_empty() => "**".to_owned(),
            directory => directory + "/",
        }
    } else if given.contains(WILDCARDS) && !is_there(given) && !cited.is_some_and(is_there) {
        glob(code, current_dir, given)?
    } else {
        return Ok(None);
    };
    let Some(example) = code.listing().iter().find(|file| covers(&pattern, &file.path)) else {
        let hint = if given.contains('{') {
            "as in git, a glob has no braces; give one glob for each choice"
        } else {
            "name a directory with files that git does not ignore, or a glob such as '**/*.sql'"
        };
        return Err(Error::input(format!("{} matches no file", one_line(given))).with_hint(hint));
    };
    secrets::refuse("the scope", &format!("{pattern}\n{}", example.path))?;
    Ok(Some(Area { pattern, example: example.path.clone() }))
}

/// A glob that matches no file yet. It can only stand beside one that does, and has its example.
pub fn parse_beside(code: &Code<'_>, top: &Path, given: &str, other: &Area) -> Option<Area> {
    if !given.contains(WILDCARDS) {
        return None;
    }
    let pattern = glob(code, top, given).ok()?;
    secrets::refuse("the scope", &pattern).ok()?;
    Some(Area { pattern, example: other.example.clone() })
}

/// The scope of just this file, for a path from the top of the work tree.
pub fn of_file(code: &Code<'_>, path: &str) -> Option<Area> {
    secrets::refuse("the scope", path).ok()?;
    if code.has_path(path) {
        Some(Area { pattern: escaped(path), example: path.into() })
    } else {
        None
    }
}

/// As in `.gitignore`, a glob without a slash matches at any depth.
fn glob(code: &Code<'_>, current_dir: &Path, given: &str) -> Result<String> {
    let literal = &given[..given.find(WILDCARDS).unwrap_or_default()];
    let (directory, rest) = given.split_at(literal.rfind('/').map_or(0, |at| at + 1));
    let mut glob = escaped(&code.stored_path(current_dir, directory)?);
    if !glob.is_empty() {
        glob.push('/');
    }
    let any_depth = if given.trim_end_matches('/').contains('/') { "" } else { "**/" };
    let below = if rest.ends_with('/') { "**" } else { "" };
    Ok(format!("{glob}{any_depth}{rest}{below}"))
}

fn escaped(folder: &str) -> String {
    let mut glob = String::new();
    for c in folder.chars() {
        if WILDCARDS.contains(&c) || c == '\\' {
            glob.push('\\');
        }
        glob.push(c);
    }
    glob
}

/// The folder that a glob names before its first wildcard, and the rest from the slash on.
fn split_glob(glob: &str) -> Option<(String, &str)> {
    let mut literal = String::new();
    let mut split = None;
    let mut chars = glob.char_indices();
    while let Some((at, c)) = chars.next() {
        match c {
            '\\' => literal.extend(chars.next().map(|(_, escaped)| escaped)),
            '/' => {
                split = Some((literal.clone(), &glob[at..]));
                literal.push(c);
            }
            _ if WILDCARDS.contains(&c) => break,
            _ => literal.push(c),
        }
    }
    split
}

/// What a stored pattern has become, if its folder was renamed.
pub fn renamed(code: &Code<'_>, pattern: &str) -> Option<String> {
    if let Some(folder) = pattern.strip_suffix('/') {
        return Some(code.renamed_folder(folder)? + "/");
    }
    let (folder, rest) = split_glob(pattern)?;
    Some(escaped(&code.renamed_folder(&folder)?) + rest)
}

/// Whether a stored pattern covers the path, as it was written or after a rename.
pub fn covers_now(code: &Code<'_>, pattern: &str, path: &str) -> bool {
    covers(pattern, path) || renamed(code, pattern).is_some_and(|now| covers(&now, path))
}

pub fn covers(pattern: &str, path: &str) -> bool {
    if pattern.ends_with('/') {
        format!("{path}/").starts_with(pattern)
    } else {
        matches_glob(pattern, path)
    }
}

pub fn applies(code: &Code<'_>, key: &Key, standing: &Standing, path: &str) -> bool {
    key.scope(standing).unwrap_or_default().iter().any(|area| covers_now(code, &area.pattern, path))
}

/// The area's pattern as it reads for this code. `None` if no file matches it.
pub(super) fn matching(code: &Code<'_>, area: &Area) -> Option<String> {
    let has_match = |pattern: &str| code.listing().iter().any(|file| covers(pattern, &file.path));
    if code.has_path(&area.example) || has_match(&area.pattern) {
        return Some(area.pattern.clone());
    }
    code.finder.reads.borrow_mut().history = true;
    renamed(code, &area.pattern).filter(|now| has_match(now))
}
