//! Removing chosen objects from the disk.
//!
//! `git gc --prune=now` would do it, but would take the user's dropped stashes and other
//! unreachable work along. Here only the packs that hold a chosen object are written again, without
//! it.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use super::{Git, Oid, Writer, process, repack};
use crate::error::{Error, IoContext, Result};
use crate::support::files::{self, OnPath, sync_directory};

impl Git {
    /// What still leads to any of the commits, and would break if they were erased.
    pub fn holders_of(&self, commits: &[Oid]) -> Result<Vec<String>> {
        if commits.is_empty() {
            return Ok(Vec::new());
        }
        let mut list = self.command_line("for-each-ref --format=%(refname)");
        list.args(commits.iter().map(|commit| format!("--contains={commit}")));
        let refs = process::text(list)?;
        if !refs.trim().is_empty() {
            return Ok(refs.lines().map(str::to_owned).collect());
        }
        let reachable = self.run(["rev-list", "--all", "--reflog"])?;
        let is_held = commits.iter().any(|commit| reachable.contains(&commit.to_string()));
        if !is_held {
            return Ok(Vec::new());
        }
        Ok(vec!["a detached HEAD or a reflog entry (`git reflog --all`)".to_owned()])
    }

    /// The commits that the ref has held before. Git fails for a ref without a log.
    pub fn reflog_values(&self, name: &str) -> Vec<Oid> {
        let logged = std::fs::read_to_string(self.common_dir.join("logs").join(name)).ok();
        let listing = logged
            .or_else(|| self.run(["rev-list", "--walk-reflogs", name, "--"]).ok())
            .unwrap_or_default();
        // A line of the log starts with the old id and the new.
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
        self.git.sharing().replace(&log, b"").on("clear", &log)
    }

    /// Erases objects that no ref reaches any more.
    pub fn erase(&self, doomed: &HashSet<Oid>) -> Result<()> {
        // `git gc` may replace a pack under us, and the next attempt then finds the new one.
        let attempt = || self.erase_once(doomed);
        attempt().or_else(|_| attempt()).or_else(|_| attempt())?;
        // gix looks at the disk again only when it misses an object, and until then would say that
        // the erased ones are there.
        self.git.has_object(Oid::null(self.git.repo.object_hash()));
        self.git.trees.borrow_mut().clear();
        Ok(())
    }

    fn erase_once(&self, doomed: &HashSet<Oid>) -> Result<()> {
        let objects = self.git.repo.objects.store_ref().path();
        // These list objects by id, and git writes them again by itself.
        let _ = fs::remove_file(objects.join("info/commit-graph"));
        let _ = fs::remove_dir_all(objects.join("info/commit-graphs"));
        let listed: std::io::Result<Vec<_>> =
            fs::read_dir(&self.pack_dir).and_then(Iterator::collect);
        for file in listed.on("read", &self.pack_dir)? {
            let path = file.path();
            if file.file_name().as_encoded_bytes().starts_with(b"multi-pack-index") {
                files::remove(&path).on("remove", &path)?;
            } else if path.extension().is_some_and(|extension| extension == "idx") {
                self.rewrite_pack(&path, doomed).map_err(|cause| {
                    Error::repository(format!("cannot write {} again: {cause}", path.display()))
                        .with_hint("run `git gc --prune=now` to finish")
                })?;
            }
        }
        for hex in doomed.iter().map(Oid::to_string) {
            let loose = objects.join(&hex[..2]).join(&hex[2..]);
            files::remove(&loose).on("remove", &loose)?;
        }
        sync_directory(&self.pack_dir)
    }

    fn rewrite_pack(&self, index: &Path, doomed: &HashSet<Oid>) -> Result<()> {
        let mut objects = self.git.packed_objects(index)?;
        let before = objects.len();
        objects.retain(|id| !doomed.contains(id));
        if objects.len() == before {
            return Ok(());
        }
        for name in repack::write_pack(self.git, &objects)? {
            for marker in ["promisor", "keep"] {
                let old = index.with_extension(marker);
                if old.exists() {
                    let new = self.pack_dir.join(format!("{name}.{marker}"));
                    fs::copy(old, new).doing(|| format!("copy its .{marker} file"))?;
                }
            }
        }
        for extension in ["idx", "pack", "rev", "bitmap", "mtimes", "promisor", "keep"] {
            // Only the pack holds text, and it is tried again below.
            let _ = fs::remove_file(index.with_extension(extension));
        }
        files::remove(&index.with_extension("pack")).doing(|| "remove the old pack".into())
    }
}
