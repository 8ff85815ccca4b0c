//! Keeping loreai from taking two entries for one.
//!
//! It folds a new entry into one whose title shares four words, and 70% of the shorter's. Such
//! titles get a few meaningless words, which follow from the marker and are dropped on reading.

use std::collections::{BTreeSet, HashMap};

use super::padding::{padding, words};
use super::read::{self, Dialect};

const LEAST_SHARED: usize = 4;

pub fn keep_apart(text: String) -> String {
    if !text.contains("loreai") {
        return text;
    }
    let Ok(document) = read::parse(&text) else { return text };
    if document.dialect != Dialect::Shared {
        return text;
    }
    let titles: Vec<_> = document.entries.iter().map(|entry| words(&entry.claim.subject)).collect();
    let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
    for entry in crowded(&titles).into_iter().map(|at| &document.entries[at]) {
        let Some(marker) = &entry.marker else { continue };
        let padding = padding(&entry.claim.subject, marker);
        let line = &mut lines[entry.line - 1];
        if let Some(end) = line.find("**:")
            && !line.contains(&padding)
        {
            line.insert_str(end, &padding);
        }
    }
    lines.join("\n")
}

/// Half is enough here, since the other tool leaves out stop words before it counts.
fn crowded(titles: &[BTreeSet<String>]) -> BTreeSet<usize> {
    let mut holders: HashMap<&str, Vec<usize>> = HashMap::new();
    let mut crowded = BTreeSet::new();
    for (at, title) in titles.iter().enumerate() {
        if title.len() < LEAST_SHARED {
            continue;
        }
        // How many words it shares with each earlier title.
        let mut shared = vec![0; at];
        for word in title {
            let earlier = holders.entry(word).or_default();
            for other in earlier.iter() {
                shared[*other] += 1;
            }
            earlier.push(at);
        }
        for (other, count) in shared.into_iter().enumerate() {
            if count >= LEAST_SHARED && 2 * count >= title.len().min(titles[other].len()) {
                crowded.extend([at, other]);
            }
        }
    }
    crowded
}
