//! Values in a Markdown table, whose column or row names a secret.

use super::following::{Tie, is_markup, value_at};
use super::names::{SecretName, without_aside};
use super::{Finding, place_in};

pub fn find(text: &str) -> impl Iterator<Item = Finding> {
    let has_table = memchr::memchr(b'|', text.as_bytes()).is_some();
    let searched = if has_table { text } else { "" };
    let mut above = "";
    // What each column of the table at hand names.
    let mut columns = Vec::new();
    searched.lines().flat_map(move |line| {
        let mut found = Vec::new();
        if !line.contains('|') {
            columns.clear();
        } else if is_below_header(line) {
            columns = cells(above).map(name_of).collect();
        } else if !columns.is_empty() {
            found = find_in_row(text, line, &columns);
        }
        above = line;
        found
    })
}

fn find_in_row(text: &str, line: &str, columns: &[Option<SecretName>]) -> Vec<Finding> {
    let row = cells(line).next().and_then(name_of);
    let mut found = Vec::new();
    for (cell, column) in cells(line).zip(columns) {
        let value = value_at(cell.trim_start_matches(is_markup));
        let by_column = column.filter(|name| name.fits(value, Tie::Stated));
        let by_row = || row.filter(|name| name.fits(value, Tie::Beside));
        if let Some(name) = by_column.or_else(by_row) {
            found.push((name.kind(), place_in(text, value)));
        }
    }
    found
}

/// Such as `|---|:-:|`.
fn is_below_header(line: &str) -> bool {
    line.contains('-') && line.chars().all(|c| "|-: \t".contains(c))
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.trim().trim_start_matches('|').split('|').map(str::trim)
}

fn name_of(cell: &str) -> Option<SecretName> {
    SecretName::ending(without_aside(cell))
}
