//! Keeping packs open between the calls of a server.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::sync::{Arc, Mutex};

use crate::support::files::MAPPING_PINS_FILES;

/// A server opens the repository for every call.
/// Its packs need not be mapped again while they are the same.
pub(super) fn with_open_packs(mut repo: gix::ThreadSafeRepository) -> gix::ThreadSafeRepository {
    static LAST: Mutex<Option<(BTreeSet<OsString>, Arc<gix::odb::Store>)>> = Mutex::new(None);
    if MAPPING_PINS_FILES {
        return repo;
    }
    let Ok(mut last) = LAST.lock() else { return repo };
    // A folder that cannot be listed has no packs to keep open.
    let files = repo.objects.path().join("pack").read_dir().into_iter().flatten().flatten();
    let names = files.map(|file| file.path().into_os_string()).collect();
    match &*last {
        Some((known, store)) if *known == names && store.path() == repo.objects.path() => {
            repo.objects = store.clone()
        }
        _ => *last = Some((names, repo.objects.clone())),
    }
    repo
}
