//! Prints each line of the files named on stdin that the rules for credentials refuse, for
//! `benches/credentials.py`.
//!
//! A row is the path, the line's number and the kind of credential, with tabs between them.

#[path = "../src/secrets/scan/mod.rs"]
#[allow(dead_code, unused_imports, reason = "the benchmark needs only a part of it")]
mod scan;

use std::collections::BTreeMap;
use std::io::{self, Write};

fn main() -> io::Result<()> {
    for path in io::stdin().lines() {
        let path = path?;
        let text = std::fs::read_to_string(&path)?;
        let mut refused = BTreeMap::new();
        // A line can be cited alone, or with its neighbours.
        for (part, first) in text.split('\n').zip(1..).chain([(text.as_str(), 1)]) {
            for (kind, place) in scan::Scan::of(part).current() {
                let line = first + part[..place.start].matches('\n').count();
                refused.entry(line).or_insert(kind);
            }
        }
        for (line, kind) in refused {
            writeln!(io::stdout(), "{path}\t{line}\t{kind}")?;
        }
    }
    Ok(())
}
