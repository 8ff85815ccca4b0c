//! Keeping loreai from taking two entries for one.
//!
//! It folds a new entry into one whose title shares four words, and 70% of the shorter's. Such
//! titles get a few meaningless words, which follow from the marker and are dropped on reading.

use std::collections::{BTreeSet, HashMap};

use super::padding::{padding, words};
use super::read::{self, Dialect};

const LEAST_SHARED: usize = 4;

pub fn keep_apart(text: String) -> String {
    let is_shared = |document: &read::Document| document.dialect == Dialect::Shared;
    let document = text.contains("loreai").then(|| read::parse(&text).ok()).flatten();
    let Some(document) = document.filter(is_shared) else { return text };
    let titles: Vec<_> = document.entries.iter().map(|entry| words(&entry.claim.subject)).collect();
    let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
    for entry in crowded(&titles).into_iter().map(|at| &document.entries[at]) {
        let Some(padding) = entry.marker.as_ref().map(|it| padding(&entry.claim.subject, it))
        else {
            continue;
        };
        let line = &mut lines[entry.line - 1];
        if let Some(end) = line.find("**:").filter(|_| !line.contains(&padding)) {
            line.insert_str(end, &padding);
        }
    }
    lines.join("\n")
}

/// Half is enough here, since the other tool leaves out stop words before it counts.
fn crowded(titles: &[BTreeSet<String>]) -> BTreeSet<usize> {
    let (mut holders, mut crowded) = (HashMap::<&str, Vec<usize>>::new(), BTreeSet::new());
    for (at, title) in titles.iter().enumerate().filter(|(_, it)| it.len() >= LEAST_SHARED) {
        let mut shared = vec![0; at];
        for word in title {
            let earlier = holders.entry(word).or_default();
            earlier.iter().for_each(|other| shared[*other] += 1);
            earlier.push(at);
        }
        for (other, count) in shared.into_iter().enumerate().filter(|it| it.1 >= LEAST_SHARED) {
            crowded.extend(
                (2 * count >= title.len().min(titles[other].len()))
                    .then_some([at, other])
                    .into_iter()
                    .flatten(),
            );
        }
    }
    crowded
}
