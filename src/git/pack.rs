//! Gathering new objects into a pack.
//!
//! Every change is one pack rather than loose objects: it takes two syncs however large it is, and
//! a `.keep` file shields it from a concurrent `git gc --prune=now`, which nothing can do for loose
//! ones.

use gix::objs::{Kind, WriteTo};
use gix::odb::pack::data::entry::Header;
use gix::odb::pack::{data, index};
use gix::zlib::stream::deflate::{Compress, FlushCompress};
use gix::zlib::{Compression, Status};
use rustc_hash::FxHashSet;

use super::{Git, Oid, TreeEntry};
use crate::error::{Error, IoContext, Result};

const VERSION: data::Version = data::Version::V2;
const SIZE_LIMIT: usize = 1 << 31;

/// Entries go straight into one buffer. gix's `EntriesToBytesIter` would hold each of them twice,
/// which takes a batch of 100,000 claims past 512 MiB.
pub struct Pack {
    hash: gix::hash::Kind,
    bytes: Vec<u8>,
    /// Where each entry starts, and where the last one ends.
    offsets: Vec<usize>,
    ids: FxHashSet<Oid>,
    compressor: Option<Compress>,
}

pub(super) struct PackFiles {
    pub name: String,
    pub pack: Vec<u8>,
    pub index: Vec<u8>,
}

impl Pack {
    pub fn new(git: &Git) -> Self {
        let bytes = data::header::encode(VERSION, 0).to_vec();
        let hash = git.repo.object_hash();
        let offsets = vec![bytes.len()];
        Self { hash, bytes, offsets, ids: FxHashSet::default(), compressor: None }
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
        self.ids.is_empty()
    }

    pub(super) fn add(&mut self, kind: Kind, content: &[u8]) -> Result<Oid> {
        let id = gix::objs::compute_hash(self.hash, kind, content).map_err(failed)?;
        if self.bytes.len() > SIZE_LIMIT {
            return Err(Error::input("the change is larger than 2 GiB")
                .with_hint("split it into several batches"));
        }
        if self.ids.insert(id) {
            let header = match kind {
                Kind::Blob => Header::Blob,
                Kind::Tree => Header::Tree,
                Kind::Commit => Header::Commit,
                Kind::Tag => Header::Tag,
            };
            header.write_to(content.len() as u64, &mut self.bytes).map_err(failed)?;
            self.deflate(content)?;
            self.offsets.push(self.bytes.len());
        }
        Ok(id)
    }

    fn deflate(&mut self, content: &[u8]) -> Result<()> {
        let zlib = self.compressor.get_or_insert_with(|| Compress::new(Compression::BEST_SPEED));
        let start = self.bytes.len();
        // More than zlib can need, so that one call finishes the stream.
        self.bytes.resize(start + content.len() + content.len() / 4 + 128, 0);
        zlib.reset();
        let status = zlib.compress(content, &mut self.bytes[start..], FlushCompress::Finish);
        if status.map_err(failed)? != Status::StreamEnd {
            return Err(failed("an object did not compress"));
        }
        self.bytes.truncate(start + zlib.total_out() as usize);
        Ok(())
    }

    pub(super) fn finish(self) -> Result<PackFiles> {
        let Self { hash, bytes: mut pack, offsets, ids, .. } = self;
        let header = data::header::encode(VERSION, ids.len() as u32);
        // Making the index takes much memory, so this goes first.
        drop(ids);
        pack[..header.len()].copy_from_slice(&header);
        let mut hasher = gix::hash::hasher(hash);
        hasher.update(&pack);
        let checksum = hasher.try_finalize().map_err(failed)?;
        pack.extend(checksum.as_slice());

        let index = index_of(&pack, &offsets, checksum)?;
        Ok(PackFiles { name: format!("pack-{checksum}"), pack, index })
    }
}

/// The content of the pack's `.idx` file.
fn index_of(pack: &[u8], offsets: &[usize], checksum: Oid) -> Result<Vec<u8>> {
    let hash = checksum.kind();
    let mut entries = offsets.array_windows().map(|&[start, end]| {
        let entry = data::Entry::from_bytes(&pack[start..end], start as u64, hash)?;
        Ok(data::input::Entry {
            header: entry.header,
            header_size: entry.header_size() as u16,
            pack_offset: start as u64,
            compressed: None,
            compressed_size: end as u64 - entry.data_offset,
            crc32: Some(crc32fast::hash(&pack[start..end])),
            decompressed_size: entry.decompressed_size,
            trailer: Some(checksum),
        })
    });
    let mut index = Vec::new();
    let threads = Some(1);
    let memory_limit = None;
    index::write_data_iter_to_stream(
        index::Version::V2,
        || Ok((entry_bytes, pack)),
        &mut entries,
        threads,
        &mut gix::progress::Discard,
        &mut index,
        &Default::default(),
        hash,
        memory_limit,
        VERSION,
    )
    .map_err(failed)?;
    Ok(index)
}

fn entry_bytes<'a>(range: data::EntryRange, pack: &'a &[u8]) -> Option<&'a [u8]> {
    pack.get(range.start as usize..range.end as usize)
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::repository(format!("cannot make a pack: {cause}"))
}
