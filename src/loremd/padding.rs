//! The meaningless words that keep a title apart from others. They follow from its marker.

use std::collections::BTreeSet;

use crate::support::text::short_hash;

const JOINT: &str = " · ";

/// The title may have been edited since, so any number of the words will do.
pub fn without_padding<'a>(title: &'a str, marker: &str) -> &'a str {
    match title.rsplit_once(JOINT) {
        Some((own, tail)) if tail == fillers(marker, tail.split(' ').count()) => own,
        _ => title,
    }
}

pub fn padding(title: &str, marker: &str) -> String {
    // Just enough that the title's own words are under 70% of all.
    let count = words(title).len() * 3 / 7 + 1;
    format!("{JOINT}{}", fillers(marker, count))
}

fn fillers(marker: &str, count: usize) -> String {
    let filler = |at| short_hash(format!("{marker}{at}"), 4);
    (0..count).map(filler).collect::<Vec<_>>().join(" ")
}

pub fn words(title: &str) -> BTreeSet<String> {
    let all = title.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 1);
    all.map(str::to_lowercase).collect()
}
