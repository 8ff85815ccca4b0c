//! Which of the user's personal stores belongs to a project.
//!
//! Each store lists the clones that have used it, and a project is told by those.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::git::{Git, Identity, Mode, Repository, Sharing, hash_of_path, lock_within};
use crate::model::caller::ref_segment;
use crate::support::files::{self, OnPath};
use crate::support::user_data;

/// In a store's own folder.
const CLONES_FILE: &str = "clones.json";
const LOCK_FILE: &str = "lock";
const LOCK_TIMEOUT: Duration = Duration::from_secs(60);
/// How many digits of a hash tell the stores of namesakes apart.
const NAME_DIGITS: usize = 12;

/// A clone, as it was when it last used a store.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Sighting {
    #[serde(flatten)]
    identity: Identity,
    /// A late commit, which a project that only started from the same template lacks.
    #[serde(default)]
    head: String,
}

struct Place {
    path: PathBuf,
    clones: Vec<Sighting>,
}

fn folder() -> Result<PathBuf> {
    Ok(user_data::directory()?.join("personal"))
}

/// For a user without personal notes this costs one failed look at a folder.
#[tracing::instrument(name = "find_personal_store", skip_all)]
pub fn find(project: impl FnOnce() -> Repository) -> Result<Option<PathBuf>> {
    // Whoever has no home directory has no store.
    let Ok(folder) = folder() else { return Ok(None) };
    if !folder.try_exists().on("open", &folder)? {
        return Ok(None);
    }
    let project = project().with_first_remote();
    let Some(place) = place_of(&folder, &project)? else { return Ok(None) };
    if !place.is_current_for(&project) {
        // A read waits for nobody, and works where nothing can be written. A later one tries again.
        if let Ok(lock) = user_data::open_private_file(&folder.join(LOCK_FILE))
            && lock.try_lock().is_ok()
        {
            let _ = note_clone(&place.path, &project);
        }
    }
    Ok(Some(place.path))
}

pub fn find_or_create(project: Repository) -> Result<PathBuf> {
    let folder = folder()?;
    user_data::create_private_directory(&folder).on("create", &folder)?;
    // Two first writes must not make two stores.
    let lock_path = folder.join(LOCK_FILE);
    let lock = user_data::open_private_file(&lock_path).on("open", &lock_path)?;
    let _lock = lock_within(LOCK_TIMEOUT, lock, &lock_path)?;

    let project = project.with_first_remote();
    let path = match place_of(&folder, &project)? {
        Some(place) => place.path,
        None => {
            let path = folder.join(name_for(&project));
            Git::open_private(&path, None)?;
            path
        }
    };
    note_clone(&path, &project)?;
    Ok(path)
}

fn name_for(project: &Repository) -> String {
    let Identity { path, mark, remote, .. } = &project.identity;
    let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
    let head = project.head().unwrap_or_default();
    let hash = hash_of_path(&format!("{path}\n{mark}\n{remote}\n{head}"));
    format!("{}-{hash:.NAME_DIGITS$}.git", ref_segment(&name))
}

fn place_of(folder: &Path, project: &Repository) -> Result<Option<Place>> {
    let mut places = Vec::new();
    let mut failure = None;
    for entry in std::fs::read_dir(folder).on("read", folder)? {
        let path = entry.on("read", folder)?.path();
        if path.extension().is_none_or(|ending| ending != "git") {
            continue;
        }
        match read_clones(&path) {
            Ok(clones) => places.push(Place { path, clones }),
            Err(error) => failure = Some(error),
        }
    }
    places.sort_by(|one, other| one.path.cmp(&other.path));

    // The surest sign comes first, and the one that opens other repositories late.
    for matches in [is_itself, is_same, has_become_same, is_predecessor] {
        let has_match = |place: &Place| place.clones.iter().any(|seen| matches(project, seen));
        if let Some(position) = places.iter().position(has_match) {
            return Ok(Some(places.swap_remove(position)));
        }
    }
    // The store that cannot be read may be the one.
    failure.map_or(Ok(None), Err)
}

fn is_itself(project: &Repository, seen: &Sighting) -> bool {
    !seen.identity.mark.is_empty() && seen.identity.mark == project.identity.mark
}

fn is_same(project: &Repository, seen: &Sighting) -> bool {
    project.is_same(&seen.identity)
}

/// The other clone may have got its remote since it was last seen.
fn has_become_same(project: &Repository, seen: &Sighting) -> bool {
    if project.identity.remote.is_empty()
        || !project.holds(&seen.identity.commit)
        || !seen.identity.is_in_place()
    {
        return false;
    }
    let other = Repository::open(Path::new(&seen.identity.path));
    other.is_some_and(|other| project.is_same(&other.with_first_remote().identity))
}

fn is_predecessor(project: &Repository, seen: &Sighting) -> bool {
    project.holds(&seen.head) && project.may_succeed(&seen.identity)
}

impl Place {
    fn is_current_for(&self, project: &Repository) -> bool {
        let own = &project.identity;
        self.clones.iter().any(|Sighting { identity: seen, .. }| {
            let lacks_commit = seen.commit.is_empty() && project.head().is_some();
            seen.path == own.path
                && seen.mark == own.mark
                && seen.remote == own.remote
                && !lacks_commit
        })
    }
}

fn read_clones(store: &Path) -> Result<Vec<Sighting>> {
    let file = store.join(CLONES_FILE);
    let json = match files::read_if_present(&file) {
        Ok(Some(json)) => json,
        Ok(None) => return Ok(Vec::new()),
        Err(cause) if cause.kind() == ErrorKind::NotADirectory => return Ok(Vec::new()),
        Err(cause) => return Err(cause).on("read", &file),
    };
    serde_json::from_slice(&json).map_err(|cause| {
        Error::repository(format!("{} is damaged: {cause}", file.display()))
            .with_hint(r#"replace its text by [{"path": "THE TOP OF THAT PROJECT"}]"#)
    })
}

/// Brings the store's word on this clone up to date. The caller holds the lock.
fn note_clone(store: &Path, project: &Repository) -> Result<()> {
    let before = read_clones(store)?;
    let own = &project.identity;
    let earlier = before.iter().find(|seen| is_itself(project, seen));
    let commit = match earlier {
        Some(seen) if !seen.identity.commit.is_empty() => seen.identity.commit.clone(),
        _ => project.first_commit().unwrap_or_default(),
    };
    let is_outdated = |seen: &Sighting| {
        let says_no_more = seen.identity.remote == own.remote && !seen.identity.is_in_place();
        is_itself(project, seen) || seen.identity.path == own.path || says_no_more
    };
    let mut clones = before.clone();
    clones.retain(|seen| !is_outdated(seen));
    clones.push(Sighting {
        identity: Identity { commit, ..own.clone() },
        head: project.head().unwrap_or_default(),
    });
    if clones == before {
        return Ok(());
    }
    let file = store.join(CLONES_FILE);
    // Strings always serialize.
    let json = serde_json::to_vec_pretty(&clones).unwrap_or_default();
    Sharing::Umask.replace_synced(&file, &json, Mode::Plain).on("write", &file)
}
