//! Gathering new objects into a pack.
//!
//! Every change is one pack rather than loose objects: it takes two syncs however large it is, and a
//! `.keep` file shields it from a concurrent `git gc --prune=now`, which nothing can do for loose ones.

use std::collections::BTreeMap;

use gix::objs::{Kind, WriteTo};
use gix::odb::pack::data::{self, entry::Header};
use gix::zlib::{
    Compression,
    stream::deflate::{Compress, FlushCompress},
};

use super::{Git, Oid, TreeEntry};
use crate::error::{Error, IoContext, Result};

const HEADER_LENGTH: usize = 12;
const INDEX_SIGNATURE: &[u8; 8] = b"\xfftOc\0\0\0\x02";
const FAN_OUT_LENGTH: usize = 256 * 4;
/// Offsets from here on would need the index's 64-bit table.
const SIZE_LIMIT: usize = 1 << 31;

pub struct Pack {
    hash: gix::hash::Kind,
    bytes: Vec<u8>,
    /// Each object's checksum and offset.
    objects: BTreeMap<Oid, (u32, u32)>,
    compressor: Compress,
}

pub(super) struct PackFiles {
    pub name: String,
    pub pack: Vec<u8>,
    pub index: Vec<u8>,
}

impl Pack {
    pub fn new(git: &Git) -> Self {
        Self {
            hash: git.repo.object_hash(),
            bytes: vec![0; HEADER_LENGTH],
            objects: BTreeMap::new(),
            compressor: Compress::new(Compression::BEST_SPEED),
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
        let start = self.bytes.len();
        if start >= SIZE_LIMIT {
            return Err(Error::input("the change is larger than 2 GiB").with_hint("split it into several batches"));
        }
        let header = match kind {
            Kind::Blob => Header::Blob,
            Kind::Tree => Header::Tree,
            Kind::Commit => Header::Commit,
            Kind::Tag => Header::Tag,
        };
        header.write_to(content.len() as u64, &mut self.bytes).doing(|| "encode an object".into())?;
        self.deflate(content)?;
        self.objects.insert(id, (crc32fast::hash(&self.bytes[start..]), start as u32));
        Ok(id)
    }

    fn deflate(&mut self, content: &[u8]) -> Result<()> {
        let start = self.bytes.len();
        // More than zlib can need, so that one call finishes the stream.
        self.bytes.resize(start + content.len() + content.len() / 4 + 128, 0);
        self.compressor.reset();
        match self.compressor.compress(content, &mut self.bytes[start..], FlushCompress::Finish) {
            Ok(gix::zlib::Status::StreamEnd) => self.bytes.truncate(start + self.compressor.total_out() as usize),
            _ => return Err(Error::repository("cannot compress an object")),
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<PackFiles> {
        self.bytes[..HEADER_LENGTH]
            .copy_from_slice(&data::header::encode(data::Version::V2, self.objects.len() as u32));
        let checksum = append_checksum(self.hash, &mut self.bytes)?;

        let mut index = INDEX_SIGNATURE.to_vec();
        let mut counts = [0_u32; 256];
        for id in self.objects.keys() {
            counts[usize::from(id.first_byte())] += 1;
        }
        let mut total = 0;
        for count in counts {
            total += count;
            index.extend(total.to_be_bytes());
        }
        index.extend(self.objects.keys().flat_map(Oid::as_slice));
        index.extend(self.objects.values().flat_map(|(crc, _)| crc.to_be_bytes()));
        index.extend(self.objects.values().flat_map(|(_, offset)| offset.to_be_bytes()));
        index.extend(checksum.as_slice());
        append_checksum(self.hash, &mut index)?;
        Ok(PackFiles { name: format!("pack-{checksum}"), pack: self.bytes, index })
    }
}

/// The objects that a pack index lists.
pub(super) fn list_objects(index: &[u8], hash: gix::hash::Kind) -> Option<Vec<Oid>> {
    let (fan_out, ids) = index.strip_prefix(INDEX_SIGNATURE)?.split_at_checked(FAN_OUT_LENGTH)?;
    let count = u32::from_be_bytes(*fan_out.last_chunk()?) as usize;
    ids.get(..count * hash.len_in_bytes())?.chunks_exact(hash.len_in_bytes()).map(|id| Oid::try_from(id).ok()).collect()
}

fn append_checksum(hash: gix::hash::Kind, bytes: &mut Vec<u8>) -> Result<Oid> {
    let mut hasher = gix::hash::hasher(hash);
    hasher.update(bytes);
    let checksum = hasher.try_finalize().map_err(unhashable)?;
    bytes.extend(checksum.as_slice());
    Ok(checksum)
}

fn unhashable(cause: impl std::fmt::Display) -> Error {
    Error::input(format!("cannot hash an object: {cause}"))
}
