//! Whether an export owns a whole file, or only a marked section of it.

use std::path::Path;

use crate::loremd::section;
use crate::model::frozen;

/// Files that are the user's even when they do not exist yet.
pub(super) const INSTRUCTION_FILES: [&str; 3] = ["AGENTS.md", "CLAUDE.md", "GEMINI.md"];

/// Whether the file is somebody's own, and no export has added to it.
pub(super) fn is_without_section(path: &Path, bytes: &[u8]) -> bool {
    holds_section(path, bytes) && !section::has_own(&frozen::file_text(bytes))
}

/// Whether only a marked section of the file is ours.
pub(super) fn holds_section(path: &Path, bytes: &[u8]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Text that does not decode is still somebody's.
    let text = frozen::file_text(bytes);
    let is_someone_elses = !text.trim().is_empty() && !text.contains("<!-- Managed by ");
    section::has_own(&text)
        || INSTRUCTION_FILES.contains(&name.as_ref())
        || (is_someone_elses && !is_lore_file(path))
}

pub(super) fn is_lore_file(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b"lore.md")
}
