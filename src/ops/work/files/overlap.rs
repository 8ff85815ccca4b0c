//! Whether some path, of today or yet to be made, lies in each of two sets of files.

use std::path::{Path, PathBuf};

use crate::git::matches_glob;
use crate::memory::Memory;

const WILDCARDS: [char; 3] = ['*', '?', '['];

/// Where stored paths are looked up.
pub struct WorkTree<'a> {
    top: &'a Path,
    ignores_case: bool,
}

/// What a file, a folder or a glob stands for.
pub struct FileSet {
    path: String,
    segments: Vec<Segment>,
}

enum Segment {
    /// `**`
    AnyDepth,
    Name(String),
    Glob(String),
}

impl<'a> WorkTree<'a> {
    pub fn of(memory: &'a Memory) -> Self {
        let setting = memory.git.config("core.ignorecase");
        Self {
            top: memory.top(),
            ignores_case: setting.is_some_and(|word| word.eq_ignore_ascii_case("true")),
        }
    }

    /// The files that a task's entry stands for.
    pub fn set_of(&self, stored: &str) -> FileSet {
        let mut segments = Vec::new();
        let mut place = PathBuf::from(self.top);
        let mut last_name = "";
        for name in stored.split('/').filter(|name| !name.is_empty()) {
            place.push(name);
            last_name = name;
            segments.push(if name == "**" {
                Segment::AnyDepth
            } else if name.contains(WILDCARDS) && !place.exists() {
                Segment::Glob(self.folded(name))
            } else {
                // A name such as `[id].tsx` is a file's before it is a glob.
                Segment::Name(self.folded(name))
            });
        }
        let may_become_folder = !last_name.contains('.') && !place.exists();
        if stored.ends_with('/') || place.is_dir() || may_become_folder {
            segments.push(Segment::AnyDepth);
        }
        FileSet { path: self.folded(stored), segments }
    }

    /// Just this file, whatever its name looks like.
    pub fn file(&self, path: &str) -> FileSet {
        let path = self.folded(path);
        let segments = path.split('/').map(|name| Segment::Name(name.to_owned())).collect();
        FileSet { path, segments }
    }

    fn folded(&self, text: &str) -> String {
        if self.ignores_case { text.to_lowercase() } else { text.to_owned() }
    }
}

impl FileSet {
    pub fn overlaps(&self, other: &Self) -> bool {
        let is_any_depth = |segment: &Segment| matches!(segment, Segment::AnyDepth);
        self.is_above(other)
            || other.is_above(self)
            || can_match_alike(&self.segments, &other.segments, is_any_depth, Segment::overlaps)
    }

    /// Even `v1.2` is a folder if another path goes through it.
    fn is_above(&self, other: &Self) -> bool {
        other.path.strip_prefix(&self.path).is_some_and(|rest| rest.starts_with('/'))
    }
}

impl Segment {
    fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::AnyDepth, _) | (_, Self::AnyDepth) => true,
            (Self::Name(one), Self::Name(other)) => one == other,
            (Self::Name(name), Self::Glob(glob)) | (Self::Glob(glob), Self::Name(name)) => {
                name == glob || matches_glob(glob, name)
            }
            (Self::Glob(one), Self::Glob(other)) => {
                let is_star = |token: &&str| *token == "*";
                let share = |one: &&str, other: &&str| share_a_character(one, other);
                can_match_alike(&tokens(one), &tokens(other), is_star, share)
            }
        }
    }
}

/// The glob's stars, and the globs for one character between them.
fn tokens(mut glob: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while let Some(first) = glob.chars().next() {
        let length = match glob.find(']') {
            Some(closing) if first == '[' => closing + 1,
            _ => first.len_utf8(),
        };
        let (token, rest) = glob.split_at(length);
        tokens.push(token);
        glob = rest;
    }
    tokens
}

fn share_a_character(one: &str, other: &str) -> bool {
    let is_literal = |token: &str| !token.contains(WILDCARDS);
    if one == other || one == "?" || other == "?" {
        return true;
    }
    if is_literal(one) && is_literal(other) {
        return false;
    }
    let mut candidates = (' '..='~').chain(one.chars()).chain(other.chars()).map(String::from);
    candidates.any(|candidate| matches_glob(one, &candidate) && matches_glob(other, &candidate))
}

/// Whether some sequence matches both patterns. A star matches any number of elements, and every
/// other part exactly one.
fn can_match_alike<T>(
    ones: &[T],
    others: &[T],
    is_star: impl Fn(&T) -> bool,
    overlap: impl Fn(&T, &T) -> bool,
) -> bool {
    // For the start of `ones` that has been read: which starts of `others` can match alike.
    let mut reached = vec![false; others.len() + 1];
    reached[0] = true;
    for position in 0..=ones.len() {
        let one = ones.get(position);
        let mut next = vec![false; others.len() + 1];
        for at in 0..=others.len() {
            if !reached[at] {
                continue;
            }
            let other = others.get(at);
            if one.is_some_and(&is_star) || other.is_some_and(&is_star) {
                // The star ends here, or it takes up the other pattern's next part.
                next[at] = true;
                if other.is_some() {
                    reached[at + 1] = true;
                }
            } else if let Some(one) = one
                && let Some(other) = other
                && overlap(one, other)
            {
                next[at + 1] = true;
            }
        }
        if one.is_some() {
            reached = next;
        }
    }
    reached[others.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(alphabet: &[&str], longest: usize) -> Vec<String> {
        let mut all = vec![String::new()];
        let mut last = all.clone();
        for _ in 0..longest {
            last = last
                .iter()
                .flat_map(|start| alphabet.iter().map(move |part| format!("{start}{part}")))
                .collect();
            all.extend(last.clone());
        }
        all.split_off(1)
    }

    #[test]
    fn two_globs_overlap_exactly_if_git_matches_some_name_with_both() {
        let names = words(&["a", "b", "c"], 4);
        let globs = words(&["a", "b", "*", "?", "[bc]", "[!b]"], 3);
        let matched: Vec<Vec<bool>> = globs
            .iter()
            .map(|glob| names.iter().map(|name| matches_glob(glob, name)).collect())
            .collect();
        for (one, by_one) in globs.iter().zip(&matched) {
            for (other, by_other) in globs.iter().zip(&matched) {
                let expected = by_one.iter().zip(by_other).any(|(one, other)| *one && *other);
                let found = can_match_alike(
                    &tokens(one),
                    &tokens(other),
                    |token| *token == "*",
                    |one, other| share_a_character(one, other),
                );
                assert_eq!(found, expected, "{one} and {other}");
            }
        }
    }
}
