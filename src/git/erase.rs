//! Removing chosen objects from the disk.
//!
//! `git gc --prune=now` would do it, but would take the user's dropped stashes and other unreachable
//! work along. Here only the packs that hold a chosen object are written again, without it.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::writer::sync_directory;
use super::{Git, Oid, Writer, pack, repack};
use crate::error::{Error, IoContext, Result};

impl Git {
    /// What still leads to any of the commits, and would break if they were erased.
    pub fn holders_of(&self, commits: &[Oid]) -> Result<Vec<String>> {
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let options = ["for-each-ref".to_owned(), "--format=%(refname)".to_owned()];
        let refs = self.run(
            options.into_iter().chain(commits.iter().map(|commit| format!("--contains={commit}"))),
        )?;
        if !refs.trim().is_empty() {
            return Ok(refs.lines().map(str::to_owned).collect());
        }
        let reachable = self.run(["rev-list", "--all", "--reflog"])?;
        let is_held = commits.iter().any(|commit| reachable.contains(&commit.to_string()));
        Ok(Vec::from_iter(
            is_held.then(|| "a detached HEAD or a reflog entry (`git reflog --all`)".to_owned()),
        ))
    }

    /// The commits that the ref has held before.
    pub fn reflog_values(&self, name: &str) -> Vec<Oid> {
        let logged = std::fs::read_to_string(self.common_dir.join("logs").join(name)).ok();
        let listing = logged
            .or_else(|| self.run(["rev-list", "--walk-reflogs", name, "--"]).ok())
            .unwrap_or_default();
        listing
            .lines()
            .flat_map(|line| line.split(' ').take(2))
            .filter_map(|hex| Oid::from_hex(hex.as_bytes()).ok())
            .collect()
    }
}

impl Writer<'_> {
    pub fn clear_reflog(&self, name: &str) -> Result<()> {
        if self.git.has_reftable && self.git.run(["reflog", "exists", name]).is_ok() {
            return self.run_to_its_end(&[
                "reflog",
                "expire",
                "--expire=all",
                "--expire-unreachable=all",
                name,
            ]);
        }
        let log = self.git.common_dir.join("logs").join(name);
        if !log.is_file() {
            return Ok(());
        }
        let _lock = self.lock_file(&self.git.common_dir.join(name))?;
        self.git.sharing().replace(&log, b"").doing(|| format!("clear {}", log.display()))
    }

    /// Erases objects that no ref reaches any more.
    pub fn erase(&self, doomed: &HashSet<Oid>) -> Result<()> {
        // `git gc` may replace a pack under us, and the next attempt then finds the new one.
        let attempt = || self.erase_once(doomed);
        attempt().or_else(|_| attempt()).or_else(|_| attempt())
    }

    fn erase_once(&self, doomed: &HashSet<Oid>) -> Result<()> {
        let objects = self.git.repo.objects.store_ref().path();
        // These list objects by id, and git writes them again by itself.
        let _ = fs::remove_file(objects.join("info/commit-graph"));
        let _ = fs::remove_dir_all(objects.join("info/commit-graphs"));
        let files =
            fs::read_dir(&self.pack_dir).doing(|| format!("read {}", self.pack_dir.display()))?;
        for path in files.flatten().map(|file| file.path()).collect::<Vec<_>>() {
            if path
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"multi-pack-index"))
            {
                crate::support::files::remove(&path)
                    .doing(|| format!("remove {}", path.display()))?;
            } else if path.extension().is_some_and(|extension| extension == "idx") {
                self.rewrite_pack(&path, doomed)?;
            }
        }
        for hex in doomed.iter().map(Oid::to_string) {
            let loose = objects.join(&hex[..2]).join(&hex[2..]);
            crate::support::files::remove(&loose)
                .doing(|| format!("remove {}", loose.display()))?;
        }
        sync_directory(&self.pack_dir)
    }

    fn rewrite_pack(&self, index: &Path, doomed: &HashSet<Oid>) -> Result<()> {
        let failed = || {
            Error::repository(format!("cannot write {} again", index.display()))
                .with_hint("run `git gc --prune=now` to finish")
        };
        let mut objects = fs::read(index)
            .ok()
            .and_then(|bytes| pack::list_objects(&bytes, self.git.repo.object_hash()))
            .ok_or_else(failed)?;
        let before = objects.len();
        objects.retain(|id| !doomed.contains(id));
        if objects.len() == before {
            return Ok(());
        }
        for name in repack::write_pack(self.git, &self.pack_dir, &objects).ok_or_else(failed)? {
            for marker in ["promisor", "keep"]
                .into_iter()
                .filter(|marker| index.with_extension(marker).exists())
            {
                fs::copy(
                    index.with_extension(marker),
                    self.pack_dir.join(format!("{name}.{marker}")),
                )
                .map_err(|_| failed())?;
            }
        }
        for extension in ["idx", "pack", "rev", "bitmap", "mtimes", "promisor", "keep"] {
            let _ = fs::remove_file(index.with_extension(extension));
        }
        if index.with_extension("pack").exists() { Err(failed()) } else { Ok(()) }
    }
}
