//! The right to write: one holder per clone, who stores packs and then moves refs.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use gix::objs::Kind;

use super::pack::PackFiles;
use super::{Git, LockFile, Mode, NewCommit, Oid, Pack, Sharing, process, repack};
use crate::error::{Error, IoContext, Result};
use crate::support::files::{self, OnPath, sync_directory};

const KEEP_REASON: &[u8] = b"git lore\n";
const WRITE_BYTES: usize = 64 << 10;

/// While it lives, no other `git lore` writes to this clone. The system frees the lock on a kill.
///
/// Refs still move by compare-and-swap, because plain git does not know this lock.
pub struct Writer<'a> {
    pub(super) git: &'a Git,
    pub(super) pack_dir: PathBuf,
    /// Packs that no ref may reach yet.
    kept: Vec<String>,
    lock: File,
}

impl Git {
    /// Waits for the other writers of this clone.
    pub fn writer(&self) -> Result<Writer<'_>> {
        let lock = self.lock(LockFile::Write)?;
        let pack_dir = self.pack_dir();
        self.sharing().create_dir_all(&pack_dir).on("create", &pack_dir)?;
        let writer = Writer { git: self, pack_dir, kept: Vec::new(), lock };
        writer.clear_after_killed_writer();
        Ok(writer)
    }
}

impl Writer<'_> {
    /// Adds the commit to the pack, signed if git is set to sign.
    pub fn add_commit(&mut self, pack: &mut Pack, commit: &NewCommit<'_>) -> Result<Oid> {
        if self.git.settings.gpg_sign && !commit.author.is_placeholder() {
            // Git signs only a commit whose tree is on disk.
            self.store(std::mem::replace(pack, Pack::new(self.git)))?;
            return pack.add(Kind::Commit, &self.signed(commit)?);
        }
        pack.add(Kind::Commit, format!("{}\n{}", commit.headers(), commit.message).as_bytes())
    }

    /// Git does the signing, so every kind of key and program that the user has set up works.
    fn signed(&self, commit: &NewCommit<'_>) -> Result<Vec<u8>> {
        let mut command = self
            .git
            .command_line(&format!("-c i18n.commitEncoding=UTF-8 commit-tree -S {}", commit.tree));
        for parent in commit.parents {
            command.arg("-p").arg(parent.to_string());
        }
        for (role, who) in [("AUTHOR", commit.author), ("COMMITTER", commit.committer)] {
            command
                .env(format!("GIT_{role}_NAME"), &who.name)
                .env(format!("GIT_{role}_EMAIL"), &who.email);
            command.env(format!("GIT_{role}_DATE"), format!("@{}", who.raw_date()));
        }
        let printed =
            process::capture(command, Some(commit.message.as_bytes())).map_err(|error| {
                error
                    .at("cannot sign the commit")
                    .with_hint("check `user.signingKey` and `gpg.format`")
            })?;
        let id = Oid::from_hex(printed.trim_ascii()).map_err(|cause| {
            Error::repository(format!("git did not print the signed commit: {cause}"))
        })?;
        self.git.object(id, Kind::Commit)
    }

    /// Puts the pack on disk. It is safe from `git gc` until this writer is dropped.
    #[tracing::instrument(name = "store_pack", skip_all)]
    pub fn store(&mut self, pack: Pack) -> Result<()> {
        if pack.is_empty() {
            return Ok(());
        }
        self.write_files(&pack.finish()?).on("write to", &self.pack_dir)?;
        sync_directory(&self.pack_dir)
    }

    fn write_files(&mut self, files: &PackFiles) -> std::io::Result<()> {
        let path = |extension: &str| self.pack_dir.join(format!("{}.{extension}", files.name));
        let sharing = self.git.sharing();
        match sharing.create_new(&path("keep"), Mode::Plain) {
            Ok(mut keep) => {
                self.kept.push(files.name.clone());
                keep.write_all(KEEP_REASON)?;
            }
            // Someone keeps this very pack already, and the file stays theirs.
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error),
        }
        if path("idx").exists() && path("pack").exists() {
            return Ok(());
        }
        // Git sees a pack only once its index is there.
        write_synced(sharing, &path("pack"), &files.pack)?;
        write_synced(sharing, &path("new-idx"), &files.index)?;
        fs::rename(path("new-idx"), path("idx"))
    }

    /// Runs a git command that takes locks.
    /// If this process is killed, git finishes, and the next writer waits for it.
    pub(super) fn run_to_its_end(&self, args: &[&str]) -> Result<()> {
        let lock = self.lock.try_clone().doing(|| "pass the writers' lock to git".into())?;
        process::succeeded(process::shielded(self.git.command(args), lock.into())?)?;
        Ok(())
    }

    /// A leftover that cannot be removed stops no write here.
    /// A lock among them is named when it is in the way.
    fn clear_after_killed_writer(&self) {
        let _ = self.clear_dead_locks();
        let _ = self.git.clear_dead_landings();
        for entry in fs::read_dir(&self.pack_dir).into_iter().flatten().flatten() {
            if let Some(name) =
                entry.file_name().to_str().and_then(|name| name.strip_suffix(".keep"))
                && fs::read(entry.path()).is_ok_and(|reason| reason == KEEP_REASON)
            {
                self.release(name);
            }
        }
    }

    fn release(&self, name: &str) {
        let path = |extension: &str| self.pack_dir.join(format!("{name}.{extension}"));
        let leftovers: &[&str] =
            if path("idx").exists() { &["keep"] } else { &["pack", "new-idx", "keep"] };
        for extension in leftovers {
            // What stays only takes up room.
            let _ = fs::remove_file(path(extension));
        }
    }
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        for name in &self.kept {
            self.release(name);
        }
        if !self.kept.is_empty() {
            repack::note_and_combine(self.git, &self.kept);
        }
    }
}

fn write_synced(sharing: Sharing, path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    files::remove(path)?;
    let mut file = sharing.create_new(path, Mode::ReadOnly)?;
    // Linux caches a file in pieces as large as its writes, and a reader maps a whole piece at once.
    for piece in bytes.chunks(WRITE_BYTES) {
        file.write_all(piece)?;
    }
    file.sync_data()
}
