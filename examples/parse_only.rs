//! Parses the source files named on stdin, on one thread, and prints the seconds spent parsing.
//!
//! It is the baseline of `benches/ingest.py`.

use std::error::Error;
use std::io::{self, Write};
use std::time::{Duration, Instant};

fn main() -> Result<(), Box<dyn Error>> {
    let mut parser = tree_sitter::Parser::new();
    let mut spent = Duration::ZERO;
    for path in io::stdin().lines() {
        let path = path?;
        let grammar = match path.rsplit('.').next() {
            Some("rs") => tree_sitter_rust::LANGUAGE,
            Some("py" | "pyi") => tree_sitter_python::LANGUAGE,
            Some("js" | "mjs" | "cjs" | "jsx") => tree_sitter_javascript::LANGUAGE,
            Some("ts" | "mts" | "cts") => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
            Some("tsx") => tree_sitter_typescript::LANGUAGE_TSX,
            Some("go") => tree_sitter_go::LANGUAGE,
            _ => continue,
        };
        let text = std::fs::read(&path)?;
        let start = Instant::now();
        parser.set_language(&grammar.into())?;
        parser.parse(text, None).ok_or_else(|| format!("cannot parse {path}"))?;
        spent += start.elapsed();
    }
    Ok(writeln!(io::stdout(), "{}", spent.as_secs_f64())?)
}
