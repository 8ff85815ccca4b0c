//! Keeping our packs few: small ones are joined into larger ones as they pile up.
//!
//! This is housekeeping, so its errors are dropped: the packs then stay as they are.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::{Git, Oid, StateFile, process};
use crate::error::{Error, IoContext, Result};
use crate::support::files::{self, MAPPING_PINS_FILES, sync_directory};
use crate::support::process::spawn_detached;

/// The size below which a pack belongs to a class, and how many the class may hold.
/// Every git command opens the index of every pack, and at 50 packs git starts a full `gc`.
const CLASSES: [(u64, usize); 3] = [(256 << 10, 8), (2 << 20, 4), (16 << 20, 4)];
const FEWEST_JOINED: usize = 4;
/// A `git gc` that began longer ago is taken to have ended.
const GC_SECONDS: u64 = 600;

impl Git {
    pub(super) fn pack_dir(&self) -> PathBuf {
        self.repo.objects.store_ref().path().join("pack")
    }

    /// The objects that a pack's index lists.
    pub(super) fn packed_objects(&self, index: &Path) -> Result<Vec<Oid>> {
        let file =
            gix::odb::pack::index::File::at(index, self.repo.object_hash()).map_err(|cause| {
                Error::repository(format!("cannot read {}: {cause}", index.display()))
            })?;
        Ok(file.iter().map(|entry| entry.oid).collect())
    }

    pub(super) fn pack_names(&self) -> BTreeSet<String> {
        let name = |entry: fs::DirEntry| {
            Some(entry.file_name().to_str()?.strip_suffix(".idx")?.to_owned())
        };
        fs::read_dir(self.pack_dir()).into_iter().flatten().flatten().filter_map(name).collect()
    }

    /// Looks after the packs that a fetch has left as after our own, unless git has marked them for
    /// some purpose.
    pub(super) fn adopt_packs_since(&self, before: &BTreeSet<String>) {
        let is_marked = |name: &str| {
            ["promisor", "mtimes", "bitmap"]
                .iter()
                .any(|mark| self.pack_dir().join(format!("{name}.{mark}")).exists())
        };
        let new: Vec<String> =
            self.pack_names().difference(before).filter(|name| !is_marked(name)).cloned().collect();
        if !new.is_empty()
            && let Ok(_writer) = self.writer()
        {
            note_and_combine(self, &new);
        }
    }
}

/// Records the new packs as ours and joins a class that is full. Other packs are never touched.
pub(super) fn note_and_combine(git: &Git, new: &[String]) {
    let pack_dir = git.pack_dir();
    let state = git.state_path(StateFile::Packs);
    let recorded = fs::read_to_string(&state).unwrap_or_default();
    let size = |name: &str| {
        fs::metadata(pack_dir.join(format!("{name}.pack"))).ok().map(|meta| meta.len())
    };
    let mut names: Vec<String> =
        recorded.lines().map(str::to_owned).chain(new.iter().cloned()).collect();
    names.retain(|name| size(name).is_some());
    names.sort();
    names.dedup();

    let mut floor = 0;
    for (ceiling, limit) in CLASSES {
        let is_member =
            |name: &&String| size(name).is_some_and(|size| (floor..ceiling).contains(&size));
        let class: Vec<String> = names.iter().filter(is_member).cloned().collect();
        if class.len() >= limit
            && let Some(joined) = combine(git, &pack_dir, &class)
        {
            names.extend(joined);
        }
        floor = ceiling;
    }
    let file = git.sharing().open(&state, fs::File::options().write(true).truncate(true));
    let _ = file.and_then(|mut file| file.write_all(names.join("\n").as_bytes()));
}

#[tracing::instrument(name = "repack", skip_all)]
fn combine(git: &Git, pack_dir: &Path, names: &[String]) -> Option<Vec<String>> {
    if MAPPING_PINS_FILES {
        // This process has the packs mapped, so they are left to a git that outlives it.
        let _ = spawn_detached(&mut git.command_line("gc --auto --quiet"));
        return None;
    }
    let gc_started = fs::metadata(git.common_dir.join("gc.pid")).and_then(|meta| meta.modified());
    if gc_started.is_ok_and(|time| time.elapsed().is_ok_and(|age| age.as_secs() < GC_SECONDS)) {
        return None;
    }
    // A pack that git's multi-pack index names, or that someone keeps, is git's to remove.
    let multi_index =
        files::read_if_present(&pack_dir.join("multi-pack-index")).ok()?.unwrap_or_default();
    let path = |name: &str, extension: &str| pack_dir.join(format!("{name}.{extension}"));
    let is_free = |name: &&String| {
        memchr::memmem::find(&multi_index, name.as_bytes()).is_none()
            && !path(name, "keep").exists()
    };
    let names: Vec<&String> = names.iter().filter(is_free).collect();
    if names.len() < FEWEST_JOINED {
        return None;
    }

    let mut objects = Vec::new();
    for name in &names {
        objects.extend(git.packed_objects(&path(name, "idx")).ok()?);
    }
    let joined = write_pack(git, &objects).ok()?;
    for name in names {
        // A pack is named by its content, so the new one may be one of the old.
        if joined.is_empty() || joined.contains(name) {
            continue;
        }
        for extension in ["idx", "pack", "rev"] {
            let _ = fs::remove_file(path(name, extension));
        }
    }
    // Signing a commit leaves a loose copy of it.
    if git.settings.gpg_sign {
        let _ = git.run(["prune-packed", "--quiet"]);
    }
    Some(joined)
}

/// Has git pack exactly these objects, durably. Returns the names of the new packs.
pub(super) fn write_pack(git: &Git, objects: &[Oid]) -> Result<Vec<String>> {
    let pack_dir = std::path::absolute(git.pack_dir()).doing(|| "find the packs".into())?;
    // Git would otherwise map all of the largest pack, and start a thread for each core.
    let mut command = git.command_line(
        "-c core.fsync=pack,pack-metadata -c core.packedGitWindowSize=4m \
         -c core.packedGitLimit=16m -c pack.threads=1 \
         pack-objects --quiet --non-empty --delta-base-offset",
    );
    command.arg(pack_dir.join("pack"));
    let listing: String = objects.iter().map(|id| format!("{id}\n")).collect();
    let printed = process::capture(command, Some(listing.as_bytes()))?;
    sync_directory(&pack_dir)?;
    Ok(String::from_utf8_lossy(&printed).lines().map(|hash| format!("pack-{hash}")).collect())
}
