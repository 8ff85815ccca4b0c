//! The file that a document most likely means by a name that no file has.

use super::history::is_sample;
use crate::code::lang::Language;
use crate::git::ListedFile;

/// Short names are one letter from many others.
const SHORTEST_STEM: usize = 5;
/// Endings that are easily written for each other. An import of TypeScript does name a `.js`.
const LIKE_ENDINGS: [&[&str]; 4] =
    [&["ts", "tsx", "mts"], &["js", "jsx", "mjs", "cjs"], &["yml", "yaml"], &["json", "jsonc"]];

/// The one file that lies in the folder which the name gives, and is a small step from it.
pub fn only_file_like<'f>(name: &str, files: &'f [ListedFile]) -> Option<&'f str> {
    let name = name.trim_start_matches("./");
    let (folder, own) = name.rsplit_once('/').unwrap_or(("", name));
    // A bare name that is not of source code is as often of a file that a user or a program makes.
    if folder.is_empty() && Language::of(own).is_none() || name.contains(['*', '<', '{']) {
        return None;
    }
    let is_like = |path: &&str| {
        let (above, other) = path.rsplit_once('/').unwrap_or(("", path));
        let is_in_folder = match above.strip_suffix(folder) {
            Some(_) if folder.is_empty() => !is_sample(above),
            Some(start) => start.is_empty() || start.ends_with('/'),
            None => false,
        };
        is_in_folder && is_small_step(own, other, !folder.is_empty())
    };
    let mut like = files.iter().map(|file| file.path.as_str()).filter(is_like);
    let first = like.next()?;
    if like.next().is_none() { Some(first) } else { None }
}

fn is_small_step(name: &str, other: &str, has_folder: bool) -> bool {
    let Some((stem, ending)) = name.rsplit_once('.') else { return false };
    let Some((other_stem, other_ending)) = other.rsplit_once('.') else { return false };
    if ending != other_ending {
        let are_alike =
            |family: &&[&str]| family.contains(&ending) && family.contains(&other_ending);
        return has_folder && stem == other_stem && LIKE_ENDINGS.iter().any(are_alike);
    }
    let letters = |stem: &str| stem.to_lowercase().replace(['-', '_', '.'], "");
    let numbers = |stem: &str| stem.replace(|c: char| !c.is_numeric(), "");
    let own = letters(stem);
    let theirs = letters(other_stem);
    if own.len().min(theirs.len()) < SHORTEST_STEM || numbers(stem) != numbers(other_stem) {
        return false;
    }
    strsim::osa_distance(&own, &theirs) <= 1 || has_folder && differs_by_a_word(stem, other_stem)
}

/// As `review-state` and `pr-review-state`. A file's test is another file.
fn differs_by_a_word(stem: &str, other: &str) -> bool {
    let words = |stem| Vec::from_iter(str::split(stem, ['-', '_', '.']));
    let mut both = [words(stem), words(other)];
    both.sort_by_key(Vec::len);
    let [short, long] = both;
    is_sample(stem) == is_sample(other)
        && short.len() > 1
        && long.len() == short.len() + 1
        && (long.starts_with(&short) || long.ends_with(&short))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_step_is_a_letter_a_joint_a_word_or_an_ending() {
        for (name, other) in [
            ("handler.go", "handlers.go"),
            ("user_store.ts", "userStore.ts"),
            ("recieve.py", "receive.py"),
            ("release.yaml", "release.yml"),
            ("commit_hooks.go", "manual_commit_hooks.go"),
        ] {
            assert!(is_small_step(name, other, true), "{name}");
        }
        for (name, other) in [
            ("get.go", "set.go"),
            ("schema_v1.sql", "schema_v2.sql"),
            ("index.js", "index.ts"),
            ("user_store_test.go", "user_store.go"),
        ] {
            assert!(!is_small_step(name, other, true), "{name}");
        }
    }
}
