//! What the index records about a file.

use std::time::{Duration, SystemTime};

use super::Git;

impl Git {
    /// The latest time at which the file can have been modified when the index last took note of it.
    pub fn indexed_by(&self, path: &str) -> Option<SystemTime> {
        let listing =
            self.run(["ls-files", "--debug", "--", &format!(":(top,literal){path}")]).ok()?;
        let (seconds, nanos) =
            listing.lines().find_map(|line| line.strip_prefix("  mtime: "))?.split_once(':')?;
        // Some builds of git keep only whole seconds.
        let nanos = Some(nanos.parse().ok()?).filter(|nanos| *nanos > 0).unwrap_or(999_999_999);
        SystemTime::UNIX_EPOCH.checked_add(Duration::new(seconds.parse().ok()?, nanos))
    }
}
