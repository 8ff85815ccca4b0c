//! From a path of today's code to what memory has stored about it.

use std::collections::BTreeSet;
use std::path::Path;

use crate::code::anchors::{Code, scope};
use crate::error::Result;
use crate::model::KeyId;
use crate::search::index::{Catalog, Tag};
use crate::support::text::file_name;

/// The keys with a live claim whose scope covers the path.
pub fn rules_for(catalog: &Catalog, code: &Code<'_>, path: &str) -> Result<BTreeSet<KeyId>> {
    let mut keys = BTreeSet::new();
    for pattern in catalog.tally(Tag::Scope(""))?.keys() {
        if scope::covers_now(code, pattern, path) {
            keys.append(&mut catalog.keys(Tag::Scope(pattern))?);
        }
    }
    Ok(keys)
}

/// The stored paths that a renamed folder has taken to this path, or below it.
pub fn former_paths(catalog: &Catalog, code: &Code<'_>, path: &str) -> Result<Vec<String>> {
    let is_folder = code.git.work_tree().is_some_and(|top| top.join(path).is_dir());
    let below = format!("{path}/");
    // A file keeps its name, so a hook's call looks at few paths, and mostly at none.
    let name = format!("/{}", file_name(path));
    let mut former = Vec::new();
    for stored in catalog.paths_ending_in(if is_folder { "" } else { &name })? {
        if stored == path || stored.starts_with(&below) {
            continue;
        }
        let mut now = code.moved_path(&stored);
        // A note may name a folder itself. Asking that of each deleted file would cost a search.
        if now.is_none() && is_folder && Path::new(&stored).extension().is_none() {
            now = code.renamed_folder(&stored);
        }
        if now.is_some_and(|now| now == path || now.starts_with(&below)) {
            former.push(stored);
        }
    }
    Ok(former)
}
