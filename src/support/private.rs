//! Text that a user has marked as not for keeping.

const OPEN: &str = "<private>";
const CLOSE: &str = "</private>";

/// The text without what stands between `<private>` tags. One that is not closed runs to the end.
pub fn without_private(text: &str) -> String {
    let lowered = text.to_ascii_lowercase();
    let mut tags = Vec::from_iter(lowered.match_indices(OPEN).chain(lowered.match_indices(CLOSE)));
    tags.sort_unstable();
    let mut kept = String::new();
    let mut from = 0;
    let mut depth = 0_usize;
    for (at, tag) in tags {
        if depth == 0 {
            kept += &text[from..at];
        }
        depth = if tag == OPEN { depth + 1 } else { depth.saturating_sub(1) };
        from = at + tag.len();
    }
    if depth == 0 { kept + &text[from..] } else { kept }
}
