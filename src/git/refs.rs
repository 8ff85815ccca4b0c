//! Reading refs.

use std::fs;
use std::time::Duration;

use super::{Git, Oid};
use crate::error::{Error, Result};

impl Git {
    /// The object that a full ref name points to.
    pub fn read_ref(&self, name: &str) -> Result<Option<Oid>> {
        if self.has_reftable {
            // Git also lists the refs below the name.
            let exact = self.listed_refs(name)?.into_iter().find(|(listed, _)| listed == name);
            return Ok(exact.map(|(_, id)| id));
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
        let mut refs = if self.has_reftable {
            self.listed_refs(prefix)?
        } else {
            self.read_steadily(|| self.filed_refs(prefix))?
        };
        refs.retain(|(name, _)| name.starts_with(prefix));
        for (name, _) in &mut refs {
            name.replace_range(..prefix.len(), "");
        }
        refs.sort();
        Ok(refs)
    }

    fn filed_refs(&self, prefix: &str) -> Result<Vec<(String, Oid)>> {
        let unreadable = |cause: &dyn std::fmt::Display| {
            Error::damaged(format!("cannot read {prefix}: {cause}"))
        };
        let platform = self.repo.references().map_err(|cause| unreadable(&cause))?;
        let mut refs = Vec::new();
        for found in platform.prefixed(prefix).map_err(|cause| unreadable(&cause))? {
            let found = found.map_err(|cause| unreadable(&cause))?;
            if let Some(id) = found.try_id() {
                refs.push((found.name().as_bstr().to_string(), id.detach()));
            }
        }
        Ok(refs)
    }

    /// Reads again if `git pack-refs` was at work. gix takes the packed refs before the loose ones,
    /// so a ref that is packed in between reads as old or absent, and it fails on a listed file
    /// that has gone since.
    fn read_steadily<T>(&self, read: impl Fn() -> Result<T>) -> Result<T> {
        let packed_refs = self.common_dir.join("packed-refs");
        let packed_state =
            || fs::metadata(&packed_refs).ok().map(|meta| (meta.modified().ok(), meta.len()));
        let mut failures: Vec<String> = Vec::new();
        loop {
            let before = packed_state();
            let outcome = read();
            if packed_state() != before {
                continue;
            }
            match &outcome {
                Ok(_) => return outcome,
                Err(error) => failures.push(error.to_string()),
            }
            // Damage fails in the same way each time, while packing moves on to other files.
            if let [.., first, second, third] = &failures[..]
                && first == second
                && second == third
            {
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

    /// The checked-out commit, if there is one yet. A damaged branch is an error.
    pub fn try_head(&self) -> Result<Option<Oid>> {
        if self.has_reftable {
            return match self.resolve_commit("HEAD") {
                // Git names the branch only if it can read the refs.
                None => self.read_ref(&self.run(["symbolic-ref", "HEAD"])?),
                found => Ok(found),
            };
        }
        let unreadable = |cause: gix::Error| {
            Error::repository(format!("cannot read HEAD: {cause}"))
                .with_hint("`git fsck` names the damaged ref")
        };
        self.read_steadily(|| {
            let head = self.repo.head().map_err(unreadable)?;
            if head.is_unborn() {
                Ok(None)
            } else {
                Ok(Some(head.into_peeled_id().map_err(unreadable)?.detach()))
            }
        })
    }

    /// The same, for a read that can do without the commit.
    pub fn head(&self) -> Option<Oid> {
        self.try_head().ok()?
    }

    pub fn current_branch(&self) -> Option<String> {
        self.symbolic_target("HEAD")?.strip_prefix("refs/heads/").map(str::to_owned)
    }

    /// `None` also for a ref that cannot be read, which `try_head` reports.
    pub fn symbolic_target(&self, name: &str) -> Option<String> {
        if self.has_reftable {
            return self.run(["symbolic-ref", "--quiet", name]).ok();
        }
        let found = self.repo.try_find_reference(name).ok()??;
        Some(found.target().try_name()?.as_bstr().to_string())
    }
}
