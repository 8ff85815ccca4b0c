//! Values in a Markdown table, whose column or row names a secret.

use super::names::{Name, Tie, is_markup, value_at, without_aside};
use super::{Finding, place_in};

pub fn find(text: &str) -> impl Iterator<Item = Finding> {
    let has_table = memchr::memchr(b'|', text.as_bytes()).is_some();
    let (mut above, mut columns) = ("", Vec::new());
    (if has_table { text } else { "" }).lines().flat_map(move |line| {
        let mut found = Vec::new();
        if !line.contains('|') {
            columns.clear();
        } else if line.contains('-') && line.chars().all(|c| "|-: \t".contains(c)) {
            columns = cells(above).map(name_of).collect();
        } else if !columns.is_empty() {
            let row = cells(line).next().and_then(name_of);
            for (cell, column) in cells(line).zip(&columns) {
                let value = value_at(cell.trim_start_matches(is_markup));
                let named = [(*column, Tie::Stated), (row, Tie::Beside)];
                let name = named
                    .into_iter()
                    .find_map(|(name, tie)| name.filter(|name| name.fits(value, tie)));
                found.extend(name.map(|name| (name.kind(), place_in(text, value))));
            }
        }
        above = line;
        found
    })
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.trim().trim_start_matches('|').split('|').map(str::trim)
}

fn name_of(cell: &str) -> Option<Name> {
    Name::ending(without_aside(cell))
}
