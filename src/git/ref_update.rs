//! Moving and deleting a ref by compare-and-swap.
//!
//! This keeps to git's locks by code of our own. gix's transaction does not sync the new value, and
//! a lock that gix or a killed git leaves cannot be told from a live one.

use std::fs::{self, File};
use std::io::{self, Write};

use gix::bstr::ByteSlice;

use super::ref_lock::RefLock;
use super::wait::Wait;

use super::{Mode, Oid, Signature, Writer};
use crate::error::{IoContext, Result};
use crate::support::files::{self, OnPath, sync_directory};
use crate::support::text::one_line;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reflog {
    Create,
    IfPresent,
}

impl Writer<'_> {
    /// Moves the ref durably, unless it no longer holds `old`.
    pub fn swap_ref(&self, name: &str, old: Option<Oid>, new: Oid, reason: &str) -> Result<bool> {
        self.move_ref(name, old, new, reason, Reflog::Create)
    }

    #[tracing::instrument(skip_all, fields(name = name))]
    pub(super) fn move_ref(
        &self,
        name: &str,
        old: Option<Oid>,
        new: Oid,
        reason: &str,
        log: Reflog,
    ) -> Result<bool> {
        let old_or_null = old.unwrap_or(Oid::null(new.kind()));
        if self.git.has_reftable {
            let log = if log == Reflog::Create { "--create-reflog" } else { "--no-create-reflog" };
            return self.update_reftable(
                name,
                old,
                &[log, "-m", reason, name, &new.to_string(), &old_or_null.to_string()],
            );
        }
        let path = self.git.common_dir.join(name);
        let lock = self.lock_file(&path)?;
        if self.git.read_ref(name)? != old {
            return Ok(false);
        }
        self.write_draft(&lock, format!("{new}\n").as_bytes()).doing(|| format!("write {name}"))?;
        self.append_reflog(name, old_or_null, new, reason, log)
            .doing(|| format!("write the reflog of {name}"))?;
        // Git leaves an empty directory behind when the last ref below it goes.
        // Anything else fails the rename.
        let _ = fs::remove_dir(&path);
        fs::rename(lock.draft_path(), &path).doing(|| format!("move {name}"))?;
        drop(lock);
        // A new ref may have needed new directories.
        for directory in
            path.ancestors().skip(1).take(if old.is_some() { 1 } else { name.matches('/').count() })
        {
            sync_directory(directory)?;
        }
        Ok(true)
    }

    /// Deletes the ref and its reflog, unless it no longer holds `old`.
    #[tracing::instrument(skip_all, fields(name = name))]
    pub fn delete_ref(&self, name: &str, old: Oid) -> Result<bool> {
        if self.git.has_reftable {
            return self.update_reftable(name, Some(old), &["-d", name, &old.to_string()]);
        }
        let common_dir = &self.git.common_dir;
        let (path, packed_path) = (common_dir.join(name), common_dir.join("packed-refs"));
        // The second lock keeps `git pack-refs` from packing the ref as it goes.
        let locks = (self.lock_file(&path)?, self.lock_file(&packed_path)?);
        if self.git.read_ref(name)? != Some(old) {
            return Ok(false);
        }
        let packed = files::read_if_present(&packed_path).on("read", &packed_path)?;
        if let Some(packed) = packed
            && let rest = without_packed_ref(&packed, name)
            && rest != packed
        {
            let replace = self
                .write_draft(&locks.1, &rest)
                .and_then(|()| fs::rename(locks.1.draft_path(), &packed_path));
            replace.on("write", &packed_path)?;
            sync_directory(common_dir)?;
        }
        let files = [common_dir.join("logs").join(name), path];
        files
            .iter()
            .filter(|file| !file.is_dir())
            .try_for_each(|file| files::remove(file))
            .doing(|| format!("delete {name}"))?;
        drop(locks);
        for file in &files {
            // As git does, up to the first folder that is not empty, and sparing those right below
            // `refs`.
            let mut folders =
                file.ancestors().skip(1).take(name.matches('/').count().saturating_sub(2));
            let _ = folders.try_for_each(fs::remove_dir);
        }
        Ok(true)
    }

    fn write_draft(&self, lock: &RefLock, bytes: &[u8]) -> io::Result<()> {
        files::remove(&lock.draft_path())?;
        let mut file = self.git.sharing().create_new(&lock.draft_path(), Mode::Plain)?;
        file.write_all(bytes).and_then(|()| file.sync_data())
    }

    fn append_reflog(
        &self,
        name: &str,
        old: Oid,
        new: Oid,
        reason: &str,
        log: Reflog,
    ) -> io::Result<()> {
        let path = self.git.common_dir.join("logs").join(name);
        if log == Reflog::IfPresent && !path.is_file() {
            return Ok(());
        }
        // As in git, a ref moves even where no user is known.
        let who = self
            .git
            .identity()
            .map_or_else(|_| Signature::placeholder(jiff::Timestamp::now()), |(_, who)| who);
        let line = format!("{old} {new} {who} {}\t{}\n", who.raw_date(), one_line(reason));
        self.git.sharing().open(&path, File::options().append(true))?.write_all(line.as_bytes())
    }

    fn update_reftable(&self, name: &str, old: Option<Oid>, update: &[&str]) -> Result<bool> {
        let lock = self.git.common_dir.join("reftable/tables.list.lock");
        let mut wait = Wait::for_git(self.git, &lock);
        loop {
            match self
                .run_to_its_end(&[&["-c", "core.fsync=reference", "update-ref"], update].concat())
            {
                Ok(()) => return Ok(true),
                Err(_) if self.git.read_ref(name)? != old => return Ok(false),
                Err(error)
                    if lock.exists() || error.to_string().contains("cannot lock references") =>
                {
                    wait.pause()?
                }
                Err(error) => return Err(error),
            }
        }
    }
}

/// The text of `packed-refs` less the ref's line, even a malformed one, and its peeled value.
pub(super) fn without_packed_ref(packed: &[u8], name: &str) -> Vec<u8> {
    let mut is_dropped = false;
    let kept = packed.lines_with_terminator().filter(|line| {
        // A line that starts with `^` belongs to the ref above it.
        if !line.starts_with(b"^") {
            is_dropped = line
                .find("refs/")
                .is_some_and(|start| line[start..].trim_ascii_end() == name.as_bytes());
        }
        !is_dropped
    });
    kept.collect::<Vec<_>>().concat()
}
