//! Reading refs, and moving one by compare-and-swap.

use std::fs::{self, File, OpenOptions};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use super::writer::sync_directory;
use super::{Git, Oid, Signature};
use crate::error::{Error, IoContext, Result};
use crate::text::one_line;

/// Git holds a ref's lock for milliseconds. One that stays this long was left by a killed process.
const ABANDONED_LOCK: Duration = Duration::from_secs(2);

impl Git {
    /// The object that a full ref name points to.
    pub fn read_ref(&self, name: &str) -> Result<Option<Oid>> {
        if self.has_reftable {
            return Ok(self.listed_refs(name)?.into_iter().find(|(listed, _)| listed == name).map(|(_, id)| id));
        }
        let unreadable = |cause: gix::Error| Error::damaged(format!("cannot read {name}: {cause}"));
        self.read_steadily(|| match self.repo.try_find_reference(name).map_err(unreadable)? {
            Some(mut found) if found.name().as_bstr() == name => {
                Ok(Some(found.follow_to_object().map_err(unreadable)?.detach()))
            }
            _ => Ok(None),
        })
    }

    /// The refs below a prefix that ends in a slash, by the rest of their names.
    pub fn refs_under(&self, prefix: &str) -> Result<Vec<(String, Oid)>> {
        let mut refs =
            if self.has_reftable { self.listed_refs(prefix) } else { self.read_steadily(|| self.filed_refs(prefix)) }?;
        refs.retain_mut(|(name, _)| name.starts_with(prefix) && name.drain(..prefix.len()).count() > 0);
        refs.sort();
        Ok(refs)
    }

    fn filed_refs(&self, prefix: &str) -> Result<Vec<(String, Oid)>> {
        let unreadable = |cause: &dyn std::fmt::Display| Error::damaged(format!("cannot read {prefix}: {cause}"));
        let platform = self.repo.references().map_err(|cause| unreadable(&cause))?;
        let mut refs = Vec::new();
        for found in platform.prefixed(prefix).map_err(|cause| unreadable(&cause))? {
            let found = found.map_err(|cause| unreadable(&cause))?;
            refs.extend(found.try_id().map(|id| (found.name().as_bstr().to_string(), id.detach())));
        }
        Ok(refs)
    }

    /// Reads again if `git pack-refs` was at work. gix takes the packed refs before the loose ones, so a ref
    /// that is packed in between reads as old or absent, and it fails on a listed file that has gone since.
    fn read_steadily<T>(&self, read: impl Fn() -> Result<T>) -> Result<T> {
        let packed_refs = self.common_dir.join("packed-refs");
        let packed_state = || fs::metadata(&packed_refs).ok().map(|meta| (meta.modified().ok(), meta.len()));
        let mut failures: Vec<String> = Vec::new();
        loop {
            let (before, outcome) = (packed_state(), read());
            match &outcome {
                _ if packed_state() != before => continue,
                Ok(_) => return outcome,
                Err(error) => failures.push(error.to_string()),
            }
            // Damage fails in the same way each time, while packing moves on to other files.
            if matches!(&failures[..], [.., first, second, third] if first == second && second == third) {
                return outcome;
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    fn listed_refs(&self, pattern: &str) -> Result<Vec<(String, Oid)>> {
        let listing = self.run(["for-each-ref", "--format=%(objectname) %(refname)", pattern])?;
        let parse = |line: &str| {
            let (id, name) = line.split_once(' ')?;
            Some((name.to_owned(), Oid::from_hex(id.as_bytes()).ok()?))
        };
        Ok(listing.lines().filter_map(parse).collect())
    }

    /// The checked-out commit, if there is one yet.
    pub fn head(&self) -> Option<Oid> {
        if self.has_reftable {
            return self.resolve_commit("HEAD");
        }
        self.read_steadily(|| Ok(self.repo.head_id().ok().map(gix::Id::detach))).ok()?
    }

    pub fn current_branch(&self) -> Option<String> {
        self.symbolic_target("HEAD")?.strip_prefix("refs/heads/").map(str::to_owned)
    }

    pub fn symbolic_target(&self, name: &str) -> Option<String> {
        if self.has_reftable {
            return self.run(["symbolic-ref", "--quiet", name]).ok();
        }
        Some(self.repo.try_find_reference(name).ok()??.target().try_name()?.as_bstr().to_string())
    }

    /// Moves the ref durably if it still holds `old`. The caller holds the writers' lock.
    ///
    /// This follows git's own protocol instead of using gix's transaction, which does not sync the
    /// new value and takes the lock on `packed-refs`, where a kill would stop the user's git.
    pub(super) fn swap_ref(&self, name: &str, old: Option<Oid>, new: Oid, reason: &str) -> Result<bool> {
        let null = Oid::null(new.kind());
        if self.has_reftable {
            let (new, old_hex) = (new.to_string(), old.unwrap_or(null).to_string());
            let settings = ["-c", "core.fsync=reference", "-c", "reftable.lockTimeout=2000"];
            let update = ["update-ref", "--create-reflog", "-m", reason, name, &new, &old_hex];
            return self.unless_raced(name, old, self.run(settings.into_iter().chain(update)));
        }

        let path = self.common_dir.join(name);
        let lock_path = self.common_dir.join(format!("{name}.lock"));
        let mut lock = take_lock(&lock_path).doing(|| format!("lock {name}"))?;
        let mut publish = || -> Result<bool> {
            if self.read_ref(name)? != old {
                return Ok(false);
            }
            lock.write_all(format!("{new}\n").as_bytes())
                .and_then(|()| lock.sync_data())
                .doing(|| format!("write {name}"))?;
            self.append_reflog(name, old.unwrap_or(null), new, reason)
                .doing(|| format!("write the reflog of {name}"))?;
            // Git leaves an empty directory behind when the last ref below it goes.
            let _ = fs::remove_dir(&path);
            fs::rename(&lock_path, &path).doing(|| format!("move {name}"))?;
            Ok(true)
        };
        let published = publish();
        if !matches!(published, Ok(true)) {
            let _ = fs::remove_file(&lock_path);
            return published;
        }
        // A new ref may have needed new directories.
        for directory in path.ancestors().skip(1).take(if old.is_some() { 1 } else { name.matches('/').count() }) {
            sync_directory(directory)?;
        }
        Ok(true)
    }

    /// Waits for whoever holds the lock on one of our refs, or on any that a `*` at its end stands for.
    pub(super) fn wait_out_locks(&self, name: &str) {
        let locks = match name.strip_suffix('*') {
            Some(folder) => fs::read_dir(self.common_dir.join(folder))
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
                .collect(),
            None => vec![self.common_dir.join(format!("{name}.lock"))],
        };
        for path in locks.iter().filter(|path| path.extension() == Some("lock".as_ref()) && path.exists()) {
            let _ = take_lock(path).and_then(|_| fs::remove_file(path));
        }
    }

    pub(super) fn delete_ref_if(&self, name: &str, old: Oid) -> Result<bool> {
        self.unless_raced(name, Some(old), self.run(["update-ref", "-d", name, &old.to_string()]))
    }

    fn unless_raced(&self, name: &str, old: Option<Oid>, outcome: Result<String>) -> Result<bool> {
        match outcome {
            Ok(_) => Ok(true),
            Err(_) if self.read_ref(name)? != old => Ok(false),
            Err(error) => Err(error),
        }
    }

    fn append_reflog(&self, name: &str, old: Oid, new: Oid, reason: &str) -> std::io::Result<()> {
        let path = self.common_dir.join("logs").join(name);
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        let who = self
            .identity()
            .map(|(_, committer)| committer)
            .unwrap_or_else(|_| Signature::placeholder(jiff::Timestamp::now()));
        let line = format!("{old} {new} {who} {}\t{}\n", who.raw_date(), one_line(reason));
        OpenOptions::new().create(true).append(true).open(path)?.write_all(line.as_bytes())
    }
}

fn take_lock(path: &Path) -> std::io::Result<File> {
    let started = Instant::now();
    let mut held_since = (started, None);
    loop {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        match File::create_new(path) {
            // `git pack-refs` removes empty directories at any moment.
            Err(error) if error.kind() == ErrorKind::NotFound && started.elapsed() < ABANDONED_LOCK => {}
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                let modified = fs::metadata(path).and_then(|meta| meta.modified()).ok();
                if modified != held_since.1 {
                    held_since = (Instant::now(), modified);
                }
                let age = modified.and_then(|time| time.elapsed().ok()).unwrap_or_default();
                if age.max(held_since.0.elapsed()) > ABANDONED_LOCK {
                    fs::remove_file(path).or_else(|error| if path.exists() { Err(error) } else { Ok(()) })?;
                }
                std::thread::sleep(Duration::from_millis(5));
            }
            taken => return taken,
        }
    }
}
