//! Which source files hold a word. Once all have been read for it, only those that change are.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Code;
use super::finder::FileSet;
use crate::code::lang::Language;
use crate::git::hash_of_path;

#[derive(Serialize, Deserialize)]
struct Search {
    commit: String,
    /// No other file of that commit has the word.
    suspects: BTreeSet<String>,
}

pub fn is_own_source(path: &str) -> bool {
    Language::of(path).is_some()
        && !path.ends_with(".min.js")
        && !path.split('/').any(|part| matches!(part, "node_modules" | "vendor"))
}

pub fn source_paths<'a>(code: &'a Code) -> impl Iterator<Item = &'a str> {
    code.listing().iter().map(|file| file.path.as_str()).filter(|path| is_own_source(path))
}

/// Searches all of them.
pub fn find(code: &Code, word: &str) -> Vec<String> {
    let list = || source_paths(code).map(str::to_owned).collect();
    let mut holders = code.files_with(word, FileSet::Source, list);
    holders.retain(|path| is_own_source(path));
    holders
}

/// For a word that every later command will ask for again, as that of a symbol which is gone.
pub fn find_remembering(code: &Code, word: &str) -> Vec<String> {
    let Some((top, commit)) = code.work_tree().zip(code.commit) else { return find(code, word) };
    let cache =
        code.git.cache_file(&format!("holders/{}", hash_of_path(&format!("{top:?}{word}"))));
    let stored = cache.read().unwrap_or_default();
    let earlier = serde_json::from_slice(&stored).ok();
    let mut holders = earlier
        .and_then(|earlier| find_since(code, word, earlier))
        .unwrap_or_else(|| find(code, word));
    // A short word is part of many longer ones, whose files need not be read again.
    holders.retain(|path| code.read(path).is_some_and(|text| has_word(&text, word)));
    // What an uncommitted file holds says nothing of its version in the commit.
    let uncommitted = code.uncommitted().iter().filter(|path| is_own_source(path));
    let suspects = holders.iter().chain(uncommitted).cloned().collect();
    let search = Search { commit: commit.to_string(), suspects };
    let bytes = serde_json::to_vec(&search).unwrap_or_default();
    if bytes != stored && !code.has_gaps() {
        cache.write(bytes);
    }
    holders
}

/// The files that may hold the word now. `None` if the earlier search's commit is gone.
fn find_since(code: &Code, word: &str, earlier: Search) -> Option<Vec<String>> {
    let then = Code::at(code.git, Some(code.git.known_commit(Some(&earlier.commit))?));
    let suspects = &earlier.suspects | &code.changed_since(&then);
    code.finder.note_sought(word);
    Some(suspects.into_iter().filter(|path| is_own_source(path)).collect())
}

fn has_word(text: &str, word: &str) -> bool {
    let goes_on = |c: char| c.is_ascii_alphanumeric() || c == '_';
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(goes_on) && !text[at + word.len()..].starts_with(goes_on)
    })
}
