//! Compressing objects into the entries of a pack.

use std::ops::Range;
use std::sync::Arc;
use std::thread::{Builder, JoinHandle};

use gix::objs::Kind;
use gix::odb::pack::data::entry::Header;
use gix::zlib::stream::deflate::{Compress, FlushCompress};
use gix::zlib::{Compression, Status};

use super::Oid;
use crate::error::{Error, IoContext, Result};

/// Objects that are not compressed yet.
#[derive(Default)]
pub(super) struct Run {
    contents: Vec<u8>,
    objects: Vec<(Oid, Kind, Range<usize>)>,
}

pub(super) struct Entries {
    pub bytes: Vec<u8>,
    pub listed: Vec<Entry>,
}

pub(super) struct Entry {
    pub id: Oid,
    pub checksum: u32,
    pub start: usize,
}

pub(super) struct Compressing {
    run: Arc<Run>,
    /// `None` if the system had no thread to give.
    worker: Option<JoinHandle<Result<Entries>>>,
}

impl Run {
    pub fn len(&self) -> usize {
        self.contents.len()
    }

    pub fn push(&mut self, id: Oid, kind: Kind, content: &[u8]) {
        self.objects.push((id, kind, self.len()..self.len() + content.len()));
        self.contents.extend_from_slice(content);
    }

    pub fn compress(&self) -> Result<Entries> {
        let mut compressor = Compress::new(Compression::BEST_SPEED);
        let (mut bytes, mut listed) =
            (Vec::with_capacity(self.len()), Vec::with_capacity(self.objects.len()));
        for (id, kind, range) in &self.objects {
            let start = bytes.len();
            header(*kind)
                .write_to(range.len() as u64, &mut bytes)
                .doing(|| "encode an object".into())?;
            deflate(&mut compressor, &self.contents[range.clone()], &mut bytes)?;
            listed.push(Entry { id: *id, checksum: crc32fast::hash(&bytes[start..]), start });
        }
        Ok(Entries { bytes, listed })
    }

    pub fn compress_apart(self) -> Compressing {
        let run = Arc::new(self);
        let shared = run.clone();
        Compressing { run, worker: Builder::new().spawn(move || shared.compress()).ok() }
    }
}

impl Compressing {
    pub fn wait(self) -> Result<Entries> {
        match self.worker {
            Some(worker) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            None => self.run.compress(),
        }
    }
}

fn header(kind: Kind) -> Header {
    match kind {
        Kind::Blob => Header::Blob,
        Kind::Tree => Header::Tree,
        Kind::Commit => Header::Commit,
        Kind::Tag => Header::Tag,
    }
}

fn deflate(compressor: &mut Compress, content: &[u8], to: &mut Vec<u8>) -> Result<()> {
    let start = to.len();
    // More than zlib can need, so that one call finishes the stream.
    to.resize(start + content.len() + content.len() / 4 + 128, 0);
    compressor.reset();
    match compressor.compress(content, &mut to[start..], FlushCompress::Finish) {
        Ok(Status::StreamEnd) => to.truncate(start + compressor.total_out() as usize),
        _ => return Err(Error::repository("cannot compress an object")),
    }
    Ok(())
}
