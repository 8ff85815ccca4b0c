//! Reading blobs, trees and commits.

use std::fmt;
use std::rc::Rc;

use gix::objs::{Find, FindHeader, Kind, TreeRef};
use jiff::Timestamp;

use super::tree::Tree;
use super::{Git, Leaf, Oid};
use crate::error::{Error, Result};

/// Trees kept parsed. A walk in key order needs only the current path; the rest serves lookups.
const CACHED_TREES: usize = 512;
const PLACEHOLDER_EMAIL: &str = "git-lore@localhost";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Signature {
    pub name: String,
    pub email: String,
    pub time: Timestamp,
    /// Seconds east of UTC.
    pub offset: i32,
}

impl Signature {
    /// Stands in where git knows no user, for commits that only mirror what is stored elsewhere.
    pub fn placeholder(time: Timestamp) -> Self {
        Self { name: "git lore".into(), email: PLACEHOLDER_EMAIL.into(), time, offset: 0 }
    }

    pub fn is_placeholder(&self) -> bool {
        self.email == PLACEHOLDER_EMAIL
    }

    pub(super) fn from_gix(signature: gix::actor::SignatureRef<'_>) -> Self {
        let clean = |text: &gix::bstr::BStr| {
            text.to_string().replace(['<', '>', '\n', '\0'], "").trim().to_owned()
        };
        // As in git, a date that does not parse is the epoch.
        let time = signature.time().unwrap_or_default();
        Self {
            name: clean(signature.name),
            email: clean(signature.email),
            time: Timestamp::from_second(time.seconds).unwrap_or_default(),
            offset: time.offset,
        }
    }

    /// The time as git writes it in a commit.
    pub(super) fn raw_date(&self) -> String {
        gix::date::Time::new(self.time.as_second(), self.offset).to_string()
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} <{}>", self.name, self.email)
    }
}

#[derive(Debug, Clone)]
pub struct Commit {
    pub id: Oid,
    pub tree: Oid,
    pub parents: Vec<Oid>,
    pub author: Signature,
    pub committer: Signature,
    pub message: String,
    pub is_signed: bool,
}

impl Commit {
    pub fn title(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    /// A trailer's value. Only the last paragraph holds trailers, as in git.
    pub fn trailer(&self, name: &str) -> Option<&str> {
        let (_, trailers) = self.message.trim_end().rsplit_once("\n\n")?;
        trailers.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }
}

pub struct NewCommit<'a> {
    pub tree: Oid,
    pub parents: &'a [Oid],
    pub author: &'a Signature,
    pub committer: &'a Signature,
    pub message: &'a str,
}

impl NewCommit<'_> {
    pub(super) fn headers(&self) -> String {
        let mut headers = format!("tree {}\n", self.tree);
        headers.extend(self.parents.iter().map(|parent| format!("parent {parent}\n")));
        for (role, who) in [("author", self.author), ("committer", self.committer)] {
            headers.push_str(&format!("{role} {who} {}\n", who.raw_date()));
        }
        headers
    }
}

impl Git {
    pub fn blob(&self, id: Oid) -> Result<Vec<u8>> {
        self.object(id, Kind::Blob)
    }

    /// A blob of the code, which a partial clone may have to fetch first.
    pub fn code_blob(&self, id: Oid) -> Result<Vec<u8>> {
        self.blob(id).or_else(|_| {
            super::process::capture(self.command(["cat-file", "blob", &id.to_string()]), None)
        })
    }

    pub fn tree(&self, id: Oid) -> Result<Rc<Tree>> {
        if let Some(tree) = self.trees.borrow().get(&id) {
            return Ok(tree.clone());
        }
        let bytes = if id.is_empty_tree() { Vec::new() } else { self.object(id, Kind::Tree)? };
        // gix says no more than that the tree does not parse.
        let parsed =
            TreeRef::from_bytes(&bytes, id.kind()).map_err(|_| malformed(Kind::Tree, id))?;
        let tree = Rc::new(Tree(parsed.into_owned().entries));
        let mut cache = self.trees.borrow_mut();
        if cache.len() >= CACHED_TREES {
            cache.clear();
        }
        cache.insert(id, tree.clone());
        Ok(tree)
    }

    pub fn empty_tree(&self) -> Oid {
        Oid::empty_tree(self.repo.object_hash())
    }

    /// The entry at a slash-separated path below a tree.
    pub fn entry_at(&self, root: Oid, path: &[u8]) -> Result<Option<Leaf>> {
        let mut found: Option<Leaf> = None;
        for name in path.split(|byte| *byte == b'/') {
            let parent = match found {
                None => root,
                Some(entry) if entry.mode.is_tree() => entry.id,
                Some(_) => return Ok(None),
            };
            found = self.tree(parent)?.get(name);
            if found.is_none() {
                break;
            }
        }
        Ok(found)
    }

    pub fn commit(&self, id: Oid) -> Result<Commit> {
        let bytes = self.object(id, Kind::Commit)?;
        // A part that does not parse makes the commit malformed.
        let parse = || {
            let commit = gix::objs::CommitRef::from_bytes(&bytes, id.kind()).ok()?;
            Some(Commit {
                id,
                tree: commit.tree(),
                parents: commit.parents().collect(),
                author: Signature::from_gix(commit.author().ok()?),
                committer: Signature::from_gix(commit.committer().ok()?),
                message: commit.message.to_string(),
                is_signed: commit.extra_headers.iter().any(|(name, _)| name.starts_with(b"gpgsig")),
            })
        };
        parse().ok_or_else(|| malformed(Kind::Commit, id))
    }

    pub fn has_object(&self, id: Oid) -> bool {
        self.repo.has_object(id)
    }

    /// The object's size, without reading it. One that cannot be read counts as missing.
    pub fn object_size(&self, id: Oid) -> Option<u64> {
        if let Some(header) = self.repo.try_find_header(id).ok()? {
            return Some(header.size());
        }
        let header = self.reopened_store(id)?.try_header(&id).ok()??;
        Some(header.size)
    }

    /// Once gix has found a pack gone, it never opens one of that name again, although it still
    /// lists its objects. Packs are named by their content, so after a purge a name does come back.
    fn reopened_store(&self, listed: Oid) -> Option<gix::odb::Handle> {
        if !self.has_object(listed) {
            return None;
        }
        let path = self.repo.objects.store_ref().path();
        gix::odb::at(path, self.repo.object_hash()).ok()
    }

    pub(super) fn object(&self, id: Oid, kind: Kind) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let mut read = |store: &dyn Find| {
            let found = store.try_find(&id, &mut bytes);
            found.map(|found| found.map(|data| (data.kind, data.data.to_vec())))
        };
        let found = match read(&self.repo.objects) {
            Ok(None) if let Some(store) = self.reopened_store(id) => read(&store),
            found => found,
        };
        match found {
            Ok(Some((own, data))) if own == kind => Ok(data),
            Ok(Some(_)) => Err(malformed(kind, id)),
            Ok(None) => {
                Err(Error::damaged(format!("the {kind} {id} is missing from this repository")))
            }
            Err(cause) => Err(Error::damaged(format!("cannot read the {kind} {id}: {cause}"))),
        }
    }
}

fn malformed(kind: Kind, id: Oid) -> Error {
    Error::damaged(format!("the object {id} is not a well-formed {kind}"))
}

#[cfg(test)]
mod tests {
    use super::super::Pack;
    use super::*;

    #[test]
    fn a_pack_that_was_removed_and_stored_again_is_read() {
        let directory = tempfile::tempdir().unwrap();
        let git = Git::from_gix(gix::init_bare(directory.path()).unwrap()).unwrap();
        let store = || {
            let mut pack = Pack::new(&git);
            let id = pack.add_blob(b"kept").unwrap();
            git.writer().unwrap().store(pack).unwrap();
            id
        };
        let id = store();
        assert!(git.has_object(id));
        std::fs::remove_dir_all(git.pack_dir()).unwrap();
        assert!(git.blob(id).is_err());

        store();
        assert_eq!(git.blob(id).unwrap(), b"kept");
        assert_eq!(git.object_size(id), Some(4));
    }
}
