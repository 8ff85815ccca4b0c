//! Refs that lead to no memory.

use crate::error::Result;
use crate::git::{Git, RefRecord};
use crate::store::layout;
use crate::store::refs::{MemoryRef, OWN, REMOTES, SYNCED};

/// Each damaged ref of memory, and what is wrong with it.
pub fn damaged_refs(git: &Git) -> Result<Vec<(RefRecord, String)>> {
    let mut records = Vec::new();
    for prefix in [OWN, REMOTES, SYNCED] {
        records.extend(git.ref_records(prefix)?);
    }
    let mut damaged = Vec::new();
    for record in records {
        if let Some(damage) = describe(git, &record) {
            damaged.push((record, damage));
        }
    }
    Ok(damaged)
}

fn describe(git: &Git, RefRecord { name, value, .. }: &RefRecord) -> Option<String> {
    let Some(id) = *value else { return Some(format!("{name} is empty or holds no commit id")) };
    let what = match git.commit(id) {
        _ if !git.has_object(id) => "is missing from this repository",
        // A tracking ref holds whatever the remote has, and admission judges that.
        _ if MemoryRef::of_ref(name).is_none() => return None,
        Err(_) => "is not a readable commit",
        // A tree that cannot be read is left to the check of objects, which fetches it again.
        Ok(commit) if matches!(layout::format_version(git, commit.tree), Ok(None)) => {
            "does not hold memory"
        }
        Ok(_) => return None,
    };
    Some(format!("{name} points at {id}, which {what}"))
}
