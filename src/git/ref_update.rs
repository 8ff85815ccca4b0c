//! Moving and deleting a ref by compare-and-swap.
//!
//! This keeps to git's locks by code of our own. gix's transaction does not sync the new value, and
//! a lock that gix or a killed git leaves cannot be told from a live one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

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
        let changed_levels = if old.is_some() { 1 } else { name.matches('/').count() };
        for directory in path.ancestors().skip(1).take(changed_levels) {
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
        let path = common_dir.join(name);
        let packed_path = common_dir.join("packed-refs");
        // The second lock keeps `git pack-refs` from packing the ref as it goes.
        let locks = [self.lock_file(&path)?, self.lock_file(&packed_path)?];
        if self.git.read_ref(name)? != Some(old) {
            return Ok(false);
        }
        let [_, packed_lock] = &locks;
        self.delete_packed_ref(name, &packed_path, packed_lock)?;
        let own_files = [common_dir.join("logs").join(name), path];
        for file in own_files.iter().filter(|file| !file.is_dir()) {
            files::remove(file).doing(|| format!("delete {name}"))?;
        }
        drop(locks);
        for file in &own_files {
            remove_empty_folders(file, name);
        }
        Ok(true)
    }

    fn delete_packed_ref(&self, name: &str, path: &Path, lock: &RefLock) -> Result<()> {
        let Some(packed) = files::read_if_present(path).on("read", path)? else { return Ok(()) };
        let rest = without_packed_ref(&packed, name);
        if rest == packed {
            return Ok(());
        }
        self.write_draft(lock, &rest).on("write", path)?;
        fs::rename(lock.draft_path(), path).on("write", path)?;
        sync_directory(&self.git.common_dir)
    }

    fn write_draft(&self, lock: &RefLock, bytes: &[u8]) -> io::Result<()> {
        files::remove(&lock.draft_path())?;
        let mut file = self.git.sharing().create_new(&lock.draft_path(), Mode::Plain)?;
        file.write_all(bytes)?;
        file.sync_data()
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
        let who = match self.git.identity() {
            Ok((_, committer)) => committer,
            Err(_) => Signature::placeholder(jiff::Timestamp::now()),
        };
        let line = format!("{old} {new} {who} {}\t{}\n", who.raw_date(), one_line(reason));
        self.git.sharing().open(&path, File::options().append(true))?.write_all(line.as_bytes())
    }

    fn update_reftable(&self, name: &str, old: Option<Oid>, update: &[&str]) -> Result<bool> {
        let lock = self.git.common_dir.join("reftable/tables.list.lock");
        let mut wait = Wait::for_git(self.git, &lock);
        let args = [&["-c", "core.fsync=reference", "update-ref"], update].concat();
        loop {
            let Err(error) = self.run_to_its_end(&args) else { return Ok(true) };
            if self.git.read_ref(name)? != old {
                return Ok(false);
            }
            let was_locked = lock.exists() || error.to_string().contains("cannot lock references");
            if !was_locked {
                return Err(error);
            }
            wait.pause()?;
        }
    }
}

/// Above a ref's file or its log. As git does, it stops at the first that is not empty, and spares
/// those right below `refs`.
fn remove_empty_folders(file: &Path, name: &str) {
    let levels = name.matches('/').count().saturating_sub(2);
    for folder in file.ancestors().skip(1).take(levels) {
        if fs::remove_dir(folder).is_err() {
            break;
        }
    }
}

/// The text of `packed-refs` less the ref's line, even a malformed one, and its peeled value.
pub(super) fn without_packed_ref(packed: &[u8], name: &str) -> Vec<u8> {
    let mut kept = Vec::with_capacity(packed.len());
    let mut is_dropped = false;
    for line in packed.lines_with_terminator() {
        // A line that starts with `^` belongs to the ref above it.
        if !line.starts_with(b"^") {
            let listed = line.find("refs/").map(|start| line[start..].trim_ascii_end());
            is_dropped = listed == Some(name.as_bytes());
        }
        if !is_dropped {
            kept.extend_from_slice(line);
        }
    }
    kept
}
