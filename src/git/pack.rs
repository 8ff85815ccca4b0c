//! Gathering new objects into a pack.
//!
//! Every change is one pack rather than loose objects: it takes two syncs however large it is, and a
//! `.keep` file shields it from a concurrent `git gc --prune=now`, which nothing can do for loose ones.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::PathBuf;

use gix::objs::{Kind, WriteTo};
use gix::odb::pack::data;
use rustc_hash::FxHashMap;

use super::pack_entries::{Compressing, Entries, Run};
use super::{Git, Oid, TreeEntry};
use crate::error::{Error, IoContext, Result};

const HEADER_LENGTH: usize = 12;
const INDEX_SIGNATURE: &[u8; 8] = b"\xfftOc\0\0\0\x02";
const FAN_OUT_LENGTH: usize = 256 * 4;
/// Offsets from here on would need the index's 64-bit table.
const SIZE_LIMIT: usize = 1 << 31;
const RUN_BYTES: usize = 2 << 20;

pub struct Pack {
    hash: gix::hash::Kind,
    /// The objects that were added last. A full run is compressed while the next one fills, and then spilled.
    filling: Run,
    compressing: Option<Compressing>,
    spilled: Option<File>,
    /// Where to spill.
    directory: PathBuf,
    /// The entries that follow the spilled ones.
    last: Vec<u8>,
    length: usize,
    /// Each object's checksum and offset, which are zero until it is compressed.
    objects: FxHashMap<Oid, (u32, u32)>,
}

pub(super) struct PackFiles {
    pub name: String,
    pub index: Vec<u8>,
    pack: Pack,
    checksum: Oid,
}

impl PackFiles {
    pub fn write_pack(&self, to: &mut File) -> io::Result<()> {
        self.pack.write_body(to).and_then(|()| to.write_all(self.checksum.as_slice()))
    }
}

impl Pack {
    pub fn new(git: &Git) -> Self {
        Self {
            hash: git.repo.object_hash(),
            filling: Run::default(),
            compressing: None,
            spilled: None,
            directory: git.pack_dir(),
            last: Vec::new(),
            length: HEADER_LENGTH,
            objects: FxHashMap::default(),
        }
    }

    pub fn add_blob(&mut self, content: &[u8]) -> Result<Oid> {
        self.add(Kind::Blob, content)
    }

    pub fn add_tree(&mut self, mut entries: Vec<TreeEntry>) -> Result<Oid> {
        entries.sort();
        let mut content = Vec::new();
        gix::objs::Tree { entries }.write_to(&mut content).doing(|| "encode a tree".into())?;
        self.add(Kind::Tree, &content)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    pub(super) fn add(&mut self, kind: Kind, content: &[u8]) -> Result<Oid> {
        let id = gix::objs::compute_hash(self.hash, kind, content).map_err(unhashable)?;
        if self.objects.contains_key(&id) {
            return Ok(id);
        }
        if self.filling.len() >= RUN_BYTES {
            self.spill()?;
            self.compressing = Some(std::mem::take(&mut self.filling).compress_apart());
        }
        self.filling.push(id, kind, content);
        self.objects.insert(id, (0, 0));
        Ok(id)
    }

    fn spill(&mut self) -> Result<()> {
        let Some(compressing) = self.compressing.take() else { return Ok(()) };
        let bytes = self.place(compressing.wait()?)?;
        // A dry run may be in a repository that it cannot write to.
        let anew = || tempfile::tempfile_in(&self.directory).or_else(|_| tempfile::tempfile());
        let file = self.spilled.take().map_or_else(anew, Ok);
        file.and_then(|file| self.spilled.insert(file).write_all(&bytes))
            .doing(|| format!("write to {}", self.directory.display()))
    }

    /// Gives the entries their offsets, and returns the bytes that must come next.
    fn place(&mut self, entries: Entries) -> Result<Vec<u8>> {
        if self.length + entries.bytes.len() > SIZE_LIMIT {
            return Err(Error::input("the change is larger than 2 GiB")
                .with_hint("split it into several batches"));
        }
        for entry in entries.listed {
            self.objects.insert(entry.id, (entry.checksum, (self.length + entry.start) as u32));
        }
        self.length += entries.bytes.len();
        Ok(entries.bytes)
    }

    /// All but the checksum.
    fn write_body(&self, to: &mut impl Write) -> io::Result<()> {
        to.write_all(&data::header::encode(data::Version::V2, self.objects.len() as u32))?;
        if let Some(mut spilled) = self.spilled.as_ref() {
            spilled.rewind()?;
            io::copy(&mut spilled, to)?;
        }
        to.write_all(&self.last)
    }

    pub(super) fn finish(mut self) -> Result<PackFiles> {
        let rest = std::mem::take(&mut self.filling).compress()?;
        self.spill()?;
        self.last = self.place(rest)?;
        let mut hashing = gix::hash::io::Write::new(io::sink(), self.hash);
        self.write_body(&mut hashing).doing(|| "read the new pack".into())?;
        let checksum = hashing.hash.try_finalize().map_err(unhashable)?;
        let mut objects: Vec<(&Oid, &(u32, u32))> = self.objects.iter().collect();
        objects.sort_unstable();

        let mut index = INDEX_SIGNATURE.to_vec();
        let mut counts = [0_u32; 256];
        for (id, _) in &objects {
            counts[usize::from(id.first_byte())] += 1;
        }
        let mut total = 0;
        for count in counts {
            total += count;
            index.extend(total.to_be_bytes());
        }
        index.extend(objects.iter().flat_map(|(id, _)| id.as_slice()));
        index.extend(objects.iter().flat_map(|(_, (crc, _))| crc.to_be_bytes()));
        index.extend(objects.iter().flat_map(|(_, (_, offset))| offset.to_be_bytes()));
        index.extend(checksum.as_slice());
        let mut hasher = gix::hash::hasher(self.hash);
        hasher.update(&index);
        index.extend(hasher.try_finalize().map_err(unhashable)?.as_slice());
        Ok(PackFiles { name: format!("pack-{checksum}"), index, pack: self, checksum })
    }
}

/// The objects that a pack index lists.
pub(super) fn list_objects(index: &[u8], hash: gix::hash::Kind) -> Option<Vec<Oid>> {
    let (fan_out, ids) = index.strip_prefix(INDEX_SIGNATURE)?.split_at_checked(FAN_OUT_LENGTH)?;
    let count = u32::from_be_bytes(*fan_out.last_chunk()?) as usize;
    ids.get(..count * hash.len_in_bytes())?
        .chunks_exact(hash.len_in_bytes())
        .map(|id| Oid::try_from(id).ok())
        .collect()
}

fn unhashable(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("cannot hash an object: {cause}"))
}
