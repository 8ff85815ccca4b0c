//! Turning an archive's records into this repository's objects. No ref moves here.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::formats::archive::{Commit, Entry, Person, Record, broken};
use crate::code::anchors::paths;
use crate::error::Result;
use crate::git::{EntryKind, Git, NewCommit, Oid, Pack, Signature, TreeEntry};
use crate::model::caller::ref_segment;
use crate::secrets;
use crate::store::refs::{self, MemoryRef};
use crate::store::tree::Leaf;

const DEPTH_LIMIT: usize = 64;
const SECONDS_PER_DAY: u32 = 86_400;
const BASE_TRAILER: &str = "Lore-Base: ";

pub struct Rebuilt {
    /// Main comes first.
    pub tips: BTreeMap<MemoryRef, Oid>,
    pub lost_signatures: usize,
}

/// A tree in memory, sharing what did not change with its parent's, so that all history goes into
/// one pack.
#[derive(Clone, Default)]
struct Directory {
    files: BTreeMap<Vec<u8>, Leaf>,
    directories: BTreeMap<Vec<u8>, Rc<Directory>>,
    written: Option<Oid>,
}

struct Builder<'a> {
    git: &'a Git,
    pack: Pack,
    ids: HashMap<&'a str, Oid>,
    /// The trees that later commits start from, and how many of those are still to come.
    trees: HashMap<&'a str, Rc<Directory>>,
    children: HashMap<&'a str, usize>,
    tips: BTreeMap<MemoryRef, Oid>,
    lost_signatures: usize,
}

pub fn rebuild<'a>(git: &'a Git, records: &'a [(usize, Record)]) -> Result<Rebuilt> {
    let mut children = HashMap::new();
    for (_, record) in records {
        if let Record::Commit(commit) = record
            && let Some(first) = commit.parents.first()
        {
            *children.entry(first.as_str()).or_default() += 1;
        }
    }
    let mut builder = Builder {
        git,
        pack: Pack::new(git),
        ids: HashMap::new(),
        trees: HashMap::new(),
        children,
        tips: BTreeMap::new(),
        lost_signatures: 0,
    };
    // A commit's entries follow it.
    let groups = records.chunk_by(|(_, one), (_, next)| {
        matches!(one, Record::Commit(_) | Record::Entry(_)) && matches!(next, Record::Entry(_))
    });
    for group in groups {
        let (number, record) = &group[0];
        let done = match record {
            Record::Commit(commit) => builder.add_commit(commit, &group[1..]),
            Record::Ref { name, commit } => builder.add_ref(name, commit),
            _ => Err(broken("this record is out of place")),
        };
        done.map_err(|error| error.at(format_args!("line {number}")))?;
    }
    git.writer()?.store(builder.pack)?;
    Ok(Rebuilt { tips: builder.tips, lost_signatures: builder.lost_signatures })
}

impl<'a> Builder<'a> {
    fn id(&self, archived: &str) -> Result<Oid> {
        self.ids
            .get(archived)
            .copied()
            .ok_or_else(|| broken("it names a commit that no earlier line holds"))
    }

    fn add_ref(&mut self, name: &str, commit: &str) -> Result<()> {
        let line = line_named(name)?;
        let tip = self.id(commit)?;
        self.tips.insert(line, tip);
        Ok(())
    }

    fn add_commit(&mut self, commit: &'a Commit, entries: &[(usize, Record)]) -> Result<()> {
        let parents: Vec<Oid> =
            commit.parents.iter().map(|parent| self.id(parent)).collect::<Result<_>>()?;
        let mut root =
            commit.parents.first().and_then(|first| self.start_from(first)).unwrap_or_default();
        for (_, record) in entries {
            let Record::Entry(entry) = record else { continue };
            insert(&mut root, &names(entry.path.as_slice())?, self.add_leaf(entry)?);
        }
        let tree = write(&mut root, &mut self.pack)?;
        if commit.message.contains('\0') {
            return Err(broken("the commit's message holds a NUL character"));
        }
        // Line by line, since a message may list one note that only 0.1.0 refuses and one that only
        // today's rules do.
        for line in commit.message.lines() {
            secrets::refuse_arriving("the commit's message", line)?;
        }
        let message: String =
            commit.message.split_inclusive('\n').map(|line| self.with_new_base(line)).collect();
        let author = &signature(&commit.author)?;
        let committer = &signature(&commit.committer)?;
        let old_id = Oid::from_hex(commit.id.as_bytes()).ok();
        let new = NewCommit { tree, parents: &parents, author, committer, message: &message };
        let id = self.pack.add_copied_commit(&new, old_id.zip(commit.signature.as_deref()))?;
        if commit.signature.is_some() && old_id != Some(id) {
            self.lost_signatures += 1;
        }
        if self.ids.insert(&commit.id, id).is_some() {
            return Err(broken("an earlier line holds a commit with the same id"));
        }
        if self.children.contains_key(commit.id.as_str()) {
            self.trees.insert(&commit.id, root);
        }
        Ok(())
    }

    fn start_from(&mut self, parent: &str) -> Option<Rc<Directory>> {
        let left = self.children.get_mut(parent)?;
        *left -= 1;
        if *left == 0 { self.trees.remove(parent) } else { self.trees.get(parent).cloned() }
    }

    /// The one trailer that names a commit follows that commit to its new id.
    fn with_new_base(&self, line: &str) -> String {
        let Some(old) = line.strip_prefix(BASE_TRAILER).map(str::trim_end) else {
            return line.to_owned();
        };
        match self.ids.get(old) {
            Some(new) => line.replace(old, &new.to_string()),
            None => line.to_owned(),
        }
    }

    fn add_leaf(&mut self, entry: &Entry) -> Result<Leaf> {
        let content = entry.content.as_slice();
        let kind = [EntryKind::Blob, EntryKind::BlobExecutable, EntryKind::Link, EntryKind::Commit]
            .into_iter()
            .find(|kind| kind.as_octal_str() == entry.mode.as_str())
            .ok_or_else(|| broken("an entry of this commit has a mode that git does not know"))?;
        let id = match kind {
            EntryKind::Commit => Oid::from_hex(content)
                .ok()
                .filter(|id| id.kind() == self.git.empty_tree().kind())
                .ok_or_else(|| {
                    broken("this commit links to a submodule by another hash function")
                })?,
            _ => self.pack.add_blob(content)?,
        };
        Ok(Leaf { mode: kind.into(), id })
    }
}

fn line_named(name: &str) -> Result<MemoryRef> {
    match name.strip_prefix(refs::AGENTS) {
        None if name == refs::MAIN => Ok(MemoryRef::Main),
        Some(agent) if ref_segment(agent) == agent => Ok(MemoryRef::Agent(agent.to_owned())),
        _ => Err(broken("the ref is neither main nor an agent's")),
    }
}

fn signature(Person { name, email, time, offset }: &Person) -> Result<Signature> {
    let is_storable = |text: &str| !text.contains(['<', '>', '\n', '\0']);
    if is_storable(name)
        && is_storable(email)
        && offset.unsigned_abs() < SECONDS_PER_DAY
        && let Ok(time) = time.parse::<jiff::Timestamp>()
        && time.as_second() >= 0
    {
        return Ok(Signature { name: name.clone(), email: email.clone(), time, offset: *offset });
    }
    Err(broken("the commit has a name, address or time that git cannot store"))
}

fn names(path: &[u8]) -> Result<Vec<&[u8]>> {
    let names: Vec<&[u8]> = path.split(|byte| *byte == b'/').collect();
    if names.len() > DEPTH_LIMIT
        || path.contains(&0)
        || !paths::is_contained(&String::from_utf8_lossy(path))
    {
        return Err(broken("an entry of this commit has a path that git cannot store"));
    }
    Ok(names)
}

fn insert(directory: &mut Rc<Directory>, names: &[&[u8]], leaf: Leaf) {
    let Some((name, below)) = names.split_first() else { return };
    let directory = Rc::make_mut(directory);
    directory.written = None;
    if below.is_empty() {
        directory.directories.remove(*name);
        directory.files.insert(name.to_vec(), leaf);
    } else {
        directory.files.remove(*name);
        insert(directory.directories.entry(name.to_vec()).or_default(), below, leaf);
    }
}

fn write(directory: &mut Rc<Directory>, pack: &mut Pack) -> Result<Oid> {
    if let Some(id) = directory.written {
        return Ok(id);
    }
    let directory = Rc::make_mut(directory);
    let entry = |name: &[u8], Leaf { mode, id }| TreeEntry { mode, filename: name.into(), oid: id };
    let mut entries: Vec<TreeEntry> =
        directory.files.iter().map(|(name, leaf)| entry(name, *leaf)).collect();
    for (name, child) in &mut directory.directories {
        entries.push(entry(name, Leaf { mode: EntryKind::Tree.into(), id: write(child, pack)? }));
    }
    let id = pack.add_tree(entries)?;
    directory.written = Some(id);
    Ok(id)
}
