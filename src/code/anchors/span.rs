//! A place in the code, and the hash of a whole file.

pub struct Location {
    pub path: String,
    pub lines: Option<(u32, u32)>,
}

/// The hash that stands for a file too long to quote.
pub fn digest(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex().to_string()
}
