//! What recovery needs from git: refs that may be damaged, their logs, and commits that no ref
//! reaches.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use gix::bstr::ByteSlice;
use walkdir::WalkDir;

use super::ref_update::without_packed_ref;
use super::{Git, Oid, Signature, Writer, process};
use crate::error::{IoContext, Result};
use crate::support::files::{self, OnPath};

const PACKED_REFS: &str = "packed-refs";

/// One record of a ref. A loose record hides a packed one of the same name.
pub struct RefRecord {
    pub name: String,
    /// `None` if the record holds no object id.
    pub value: Option<Oid>,
    storage: RefStorage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum RefStorage {
    Loose,
    Packed,
    Reftable,
}

/// One move of a ref.
pub struct ReflogEntry {
    pub old: Option<Oid>,
    pub new: Oid,
    pub who: Signature,
    pub reason: String,
}

impl Git {
    /// The refs below a prefix that ends in a slash, with those that git and gix skip or refuse.
    pub fn ref_records(&self, prefix: &str) -> Result<Vec<RefRecord>> {
        if self.has_reftable {
            let mut command =
                self.command(["for-each-ref", "--format=%(objectname) %(refname)", prefix]);
            command.env("GIT_REF_PARANOIA", "1");
            let listing = process::capture(command, None)?;
            return Ok(listing
                .lines()
                .filter_map(|line| self.listed(line, prefix, RefStorage::Reftable))
                .collect());
        }
        let mut records = Vec::new();
        // Loose refs first, since `git pack-refs` may move one to the packed refs meanwhile.
        for (name, content) in files_below(&self.common_dir, prefix)? {
            let value = if content.starts_with(b"ref: ") {
                // A link that cannot be followed is the damage that the caller looks for.
                self.read_ref(&name).ok().flatten()
            } else {
                self.parse_id(content.trim_ascii_end())
            };
            records.push(RefRecord { name, value, storage: RefStorage::Loose });
        }
        let loose: HashSet<String> = records.iter().map(|record| record.name.clone()).collect();
        let packed = read_if_present(&self.common_dir.join(PACKED_REFS))?.unwrap_or_default();
        let packed =
            packed.lines().filter_map(|line| self.listed(line, prefix, RefStorage::Packed));
        // A malformed line stops git even when a loose ref hides it.
        records.extend(
            packed.filter(|record| record.value.is_none() || !loose.contains(&record.name)),
        );
        Ok(records)
    }

    fn listed(&self, line: &[u8], prefix: &str, storage: RefStorage) -> Option<RefRecord> {
        let name_start = line.find("refs/")?;
        if line.find(prefix) != Some(name_start) {
            return None;
        }
        let (value, name) = line.split_at(name_start);
        let value = value.strip_suffix(b" ").and_then(|hex| self.parse_id(hex));
        Some(RefRecord { name: name.to_str_lossy().into_owned(), value, storage })
    }

    fn parse_id(&self, hex: &[u8]) -> Option<Oid> {
        Oid::from_hex(hex).ok().filter(|id| id.kind() == self.repo.object_hash() && !id.is_null())
    }

    /// The log of each ref below a prefix, oldest entry first.
    /// The ref itself may be damaged or gone.
    pub fn reflogs(&self, prefix: &str) -> Result<BTreeMap<String, Vec<ReflogEntry>>> {
        if self.has_reftable {
            let names = self.run(["reflog", "list"])?;
            let names = names.lines().filter(|name| name.starts_with(prefix));
            return Ok(names.map(|name| (name.to_owned(), self.reftable_log(name))).collect());
        }
        // A crash can tear a line, and the others still count.
        let parse = |line: &[u8]| {
            let (ids_and_who, reason) = line.split_once_str("\t").unwrap_or((line, b""));
            let mut fields = ids_and_who.splitn_str(3, " ");
            let old = self.parse_id(fields.next()?);
            let new = fields.next()?;
            let who = fields.next()?;
            self.entry(old, new, who, reason)
        };
        let logs = files_below(&self.common_dir.join("logs"), prefix)?.into_iter();
        Ok(logs.map(|(name, log)| (name, log.lines().filter_map(parse).collect())).collect())
    }

    /// The commits that this checkout, or the main one, has lately switched away from. They are
    /// the last trace of a branch that was deleted.
    pub fn commits_left(&self) -> BTreeSet<Oid> {
        const LATEST: usize = 500;
        let mut left = BTreeSet::new();
        for head in ["HEAD", "main-worktree/HEAD"] {
            // Without a log there is no trace.
            let log = self.run_line(&format!(
                "log --walk-reflogs --no-show-signature -n {LATEST} --format=%H%x09%gs {head} --"
            ));
            let log = log.unwrap_or_default();
            for (later, earlier) in log.lines().zip(log.lines().skip(1)) {
                if later.contains("\tcheckout: moving from ")
                    && let Some((id, _)) = earlier.split_once('\t')
                {
                    left.extend(self.parse_id(id.as_bytes()));
                }
            }
        }
        left
    }

    /// Git shows no log for a ref whose commit is missing.
    /// Without a log, the object store is searched.
    fn reftable_log(&self, name: &str) -> Vec<ReflogEntry> {
        let listing = self.run_line(&format!(
            "log --walk-reflogs --no-show-signature --date=raw \
             --format=%H%x09%gn%x20<%ge>%x09%gD%x09%gs {name} --"
        ));
        let mut old = None;
        let parse = |line: &str| {
            let [new, who, selector, reason] = line.splitn(4, '\t').collect::<Vec<_>>()[..] else {
                return None;
            };
            let who = format!("{who} {}", selector.rsplit_once("@{")?.1.strip_suffix('}')?);
            let entry = self.entry(old, new.as_bytes(), who.as_bytes(), reason.as_bytes())?;
            old = Some(entry.new);
            Some(entry)
        };
        listing.unwrap_or_default().lines().rev().filter_map(parse).collect()
    }

    fn entry(
        &self,
        old: Option<Oid>,
        new: &[u8],
        who: &[u8],
        reason: &[u8],
    ) -> Option<ReflogEntry> {
        let who = Signature::from_gix(gix::actor::SignatureRef::from_bytes(who).ok()?);
        Some(ReflogEntry {
            old,
            new: self.parse_id(new)?,
            who,
            reason: reason.to_str_lossy().into_owned(),
        })
    }

    /// Every commit in the object store, but for those that `FETCH_HEAD`, the tips in `also` or any
    /// ref outside the `unheeded` patterns lead to.
    pub fn commits_outside_refs(&self, unheeded: &[&str], also: &[Oid]) -> Result<Vec<Oid>> {
        let fetched = read_if_present(&self.git_dir.join("FETCH_HEAD"))?.unwrap_or_default();
        let fetched =
            fetched.lines().filter_map(|line| self.parse_id(line.split_str("\t").next()?));
        let tips: String = fetched
            .chain(also.iter().copied())
            .filter(|id| self.has_object(*id))
            .map(|id| format!("{id}\n"))
            .collect();
        let mut command = self.command(["rev-list", "--ignore-missing"]);
        command
            .args(unheeded.iter().map(|pattern| format!("--exclude={pattern}")))
            .args(["--all", "--stdin"]);
        let listing = process::capture(command, Some(tips.as_bytes()))?;
        let mut seen: HashSet<Oid> =
            listing.lines().filter_map(|line| self.parse_id(line)).collect();

        let objects = self
            .repo
            .objects
            .iter()
            .map_err(std::io::Error::other)
            .doing(|| "list the objects".into())?;
        // An object that cannot be read cannot be brought back either.
        let is_commit =
            |id: &Oid| self.repo.find_header(*id).is_ok_and(|header| header.kind().is_commit());
        let mut outside = Vec::new();
        for id in objects.flatten() {
            if is_commit(&id) && seen.insert(id) {
                outside.push(id);
            }
        }
        Ok(outside)
    }
}

impl Writer<'_> {
    /// Removes a damaged record, which `git update-ref -d` refuses to.
    /// Outside a reftable, the log stays.
    pub fn remove_record(&self, record: &RefRecord) -> Result<()> {
        let name = record.name.as_str();
        let file = match record.storage {
            RefStorage::Reftable => {
                return self.run_to_its_end(&["update-ref", "--no-deref", "-d", name]);
            }
            RefStorage::Loose => name,
            RefStorage::Packed => PACKED_REFS,
        };
        let path = self.git.common_dir.join(file);
        let _lock = self.lock_file(&path)?;
        let is_unchanged = |now: &RefRecord| {
            now.name == name && now.value == record.value && now.storage == record.storage
        };
        let folder = &name[..=name.rfind('/').unwrap_or_default()];
        if !self.git.ref_records(folder)?.iter().any(is_unchanged) {
            return Ok(());
        }
        let removed = match record.storage {
            RefStorage::Packed => remove_packed(&path, name),
            _ => fs::remove_file(&path),
        };
        removed.on("change", &path)
    }
}

fn remove_packed(path: &Path, name: &str) -> std::io::Result<()> {
    let rest = without_packed_ref(&fs::read(path)?, name);
    files::replace(path, &rest, Some(path.metadata()?.permissions()))
}

/// The name and content of each file below the prefix that could be a ref.
pub(super) fn files_below(top: &Path, prefix: &str) -> Result<Vec<(String, Vec<u8>)>> {
    let mut found = Vec::new();
    for entry in WalkDir::new(top.join(prefix)).min_depth(1).sort_by_file_name() {
        let entry = match entry.map_err(std::io::Error::from) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            entry => entry.on("read", &top.join(prefix))?,
        };
        let relative = entry.path().strip_prefix(top).unwrap_or(entry.path());
        let name = relative.to_string_lossy().replace('\\', "/");
        if entry.file_type().is_dir() || gix::refs::FullName::try_from(name.as_str()).is_err() {
            continue;
        }
        if let Some(content) = read_if_present(entry.path())? {
            found.push((name, content));
        }
    }
    Ok(found)
}

fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    files::read_if_present(path).on("read", path)
}
