//! The tantivy index on disk: opening it without a lock, and bringing it up to a tree.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use tantivy::columnar::Column;
use tantivy::schema::{FAST, Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{DocId, Index, IndexMeta, IndexWriter, SegmentMeta, SegmentReader, TantivyDocument, Term};

use super::analyzer::Analyzer;
use super::document::{self, Summary, Tag};
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::git::{Git, Oid};
use crate::model::KeyId;
use crate::store::View;

/// Raise this when terms, tags or the fold change: an index of another version is built anew.
const VERSION: &str = "7";
const WRITER_MEMORY: usize = 48 << 20;
/// Up to this size, checking every checksum costs less than a millisecond.
const ALWAYS_CHECKED_BYTES: u64 = 1 << 20;
const FOOTER_BYTES: u64 = 8;
const FILES_PER_SEGMENT: usize = 6;

pub const TEXT: Field = Field::from_field_id(0);
const TAGS: Field = Field::from_field_id(1);
const COLUMNS: [&str; 4] = ["summary", "key_high", "key_low", "id_stub"];

pub struct DiskIndex {
    /// The memory tree that it reflects.
    pub tree: Oid,
    pub segments: Vec<Segment>,
}

pub struct Segment {
    pub reader: SegmentReader,
    columns: Vec<Column<u64>>,
}

impl From<tantivy::TantivyError> for Error {
    fn from(cause: tantivy::TantivyError) -> Self {
        Self::new(ErrorKind::Io, format!("the search cache failed: {cause}"))
            .with_hint("delete `lore/cache` in the git directory; it holds nothing that git does not")
    }
}

fn directory(git: &Git) -> PathBuf {
    git.state_dir().join("cache").join("index")
}

/// Deletes every cache.
pub fn discard(git: &Git) -> Result<()> {
    let lock = git.open_lock("index.lock")?;
    let cache = git.state_dir().join("cache");
    match lock.lock().and_then(|()| if cache.is_dir() { fs::remove_dir_all(&cache) } else { fs::remove_file(&cache) }) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        removed => removed.doing(|| format!("remove {}", cache.display())),
    }
}

/// Whether there is an index that cannot be used, checking every byte of it.
pub fn is_damaged(git: &Git) -> bool {
    let is_sound = || {
        Index::open_in_dir(directory(git)).and_then(|index| index.validate_checksum()).is_ok_and(|bad| bad.is_empty())
    };
    directory(git).exists() && !(DiskIndex::open(git).is_some() && is_sound())
}

fn schema() -> Schema {
    let indexed = |tokenizer: &str, option: IndexRecordOption| {
        let indexing = TextFieldIndexing::default().set_tokenizer(tokenizer).set_index_option(option);
        TextOptions::default().set_indexing_options(indexing.set_fieldnorms(option.has_freq()))
    };
    let mut schema = Schema::builder();
    schema.add_text_field("text", indexed("whitespace", IndexRecordOption::WithFreqs));
    schema.add_text_field("tags", indexed("raw", IndexRecordOption::Basic));
    for name in COLUMNS {
        schema.add_u64_field(name, FAST);
    }
    schema.build()
}

impl DiskIndex {
    /// `None` if there is no sound index of this version.
    pub fn open(git: &Git) -> Option<Self> {
        let directory = directory(git);
        let index = Index::open_in_dir(&directory).ok()?;
        let meta = index.load_metas().ok()?;
        let tree = Oid::from_hex(meta.payload.as_ref()?.strip_prefix(VERSION)?.strip_prefix(' ')?.as_bytes()).ok()?;
        if meta.schema != schema() || !is_sound(&index, &directory, &meta) {
            return None;
        }
        let open = |meta| {
            let reader = SegmentReader::open(&index.segment(meta)).ok()?;
            let columns = COLUMNS.iter().map(|name| reader.fast_fields().u64(name).ok()).collect::<Option<_>>()?;
            Some(Segment { reader, columns })
        };
        let segments = meta.segments.into_iter().map(open).collect::<Option<_>>()?;
        (tree.kind() == git.empty_tree().kind() && git.tree(tree).is_ok()).then_some(Self { tree, segments })
    }

    /// Makes the index reflect the view's base, in which `changed` are the keys that differ.
    /// With `fresh` the old index is thrown away first. The caller holds the index lock.
    pub fn update(view: &View<'_>, changed: &BTreeSet<KeyId>, fresh: bool) -> Result<()> {
        let directory = directory(view.git);
        let index = if fresh {
            let _ = fs::remove_dir_all(&directory).or_else(|_| fs::remove_file(&directory));
            fs::create_dir_all(&directory).map_err(tantivy::TantivyError::from)?;
            Index::create_in_dir(&directory, schema())?
        } else {
            Index::open_in_dir(&directory)?
        };
        let mut writer: IndexWriter = index.writer_with_num_threads(1, WRITER_MEMORY)?;
        let mut analyzer = Analyzer::new();
        let mut text = String::new();
        for key_id in changed {
            if !fresh {
                writer.delete_term(Term::from_field_text(TAGS, &Tag::Key(*key_id).term()));
            }
            let key = view.key(*key_id)?;
            for standing in &key.standings {
                let mut document = TantivyDocument::new();
                text.clear();
                document::terms(&mut analyzer, &key, standing, &mut |term| text.extend([term, " "]));
                document.add_text(TEXT, &text);
                for tag in document::tags(*key_id, &key, standing) {
                    document.add_text(TAGS, tag);
                }
                let whole = u128::from_be_bytes(key_id.0);
                let values = [
                    Summary::of(&key, standing).pack(),
                    (whole >> 64) as u64,
                    whole as u64,
                    document::id_stub(standing.id),
                ];
                for (field, value) in (2..).zip(values) {
                    document.add_u64(Field::from_field_id(field), value);
                }
                writer.add_document(document)?;
            }
        }
        let mut prepared = writer.prepare_commit()?;
        prepared.set_payload(&format!("{VERSION} {}", view.base_tree()));
        prepared.commit()?;
        Ok(writer.wait_merging_threads()?)
    }
}

/// Whether the index's files are as they were written.
pub fn is_sound(index: &Index, directory: &Path, meta: &IndexMeta) -> bool {
    let segment_ids: Vec<String> = meta.segments.iter().map(|segment| segment.id().uuid_string()).collect();
    let is_whole = |meta: &SegmentMeta| SegmentReader::open(&index.segment(meta.clone())).is_ok();
    let check = || index.validate_checksum().is_ok_and(|bad| bad.is_empty()) && meta.segments.iter().all(is_whole);
    needs_checking(directory, &segment_ids).is_some_and(|is_needed| !is_needed || check())
}

/// A large index is checked only if a file has changed since the index was last written. `None` if it is
/// plainly broken.
fn needs_checking(directory: &Path, segment_ids: &[String]) -> Option<bool> {
    let written = fs::metadata(directory.join("meta.json")).ok()?.modified().ok()?;
    let is_used = |file: &fs::DirEntry| {
        segment_ids.iter().any(|id| file.file_name().as_encoded_bytes().starts_with(id.as_bytes()))
    };
    let files: Vec<fs::Metadata> =
        fs::read_dir(directory).ok()?.flatten().filter(is_used).filter_map(|file| file.metadata().ok()).collect();
    // Tantivy panics on a file that is too short to hold its footer.
    if files.iter().any(|file| file.len() < FOOTER_BYTES) {
        return None;
    }
    let is_small = files.iter().map(fs::Metadata::len).sum::<u64>() <= ALWAYS_CHECKED_BYTES;
    let has_lost_file = files.len() < segment_ids.len() * FILES_PER_SEGMENT;
    Some(is_small || has_lost_file || files.iter().any(|file| file.modified().is_ok_and(|modified| modified > written)))
}

impl Segment {
    pub fn summary(&self, doc: DocId) -> Summary {
        Summary::unpack(self.column(0, doc))
    }

    pub fn key(&self, doc: DocId) -> KeyId {
        KeyId((u128::from(self.column(1, doc)) << 64 | u128::from(self.column(2, doc))).to_be_bytes())
    }

    pub fn id_stub(&self, doc: DocId) -> u64 {
        self.column(3, doc)
    }

    fn column(&self, column: usize, doc: DocId) -> u64 {
        self.columns[column].first(doc).unwrap_or_default()
    }

    /// Visits the documents, deleted ones too, that have the tag or a tag that starts with it.
    pub fn tagged(&self, tag: &str, is_prefix: bool, visit: &mut dyn FnMut(DocId)) -> tantivy::Result<()> {
        self.tags_from(tag, &mut |found, docs| {
            let is_wanted = is_prefix || found == tag.as_bytes();
            docs.iter().filter(|_| is_wanted).for_each(|doc| visit(*doc));
            is_wanted
        })
    }

    /// Visits each tag that starts with the prefix, a block of its documents at a time, until told to stop.
    pub fn tags_from(&self, prefix: &str, visit: &mut dyn FnMut(&[u8], &[DocId]) -> bool) -> tantivy::Result<()> {
        let postings = self.reader.inverted_index(TAGS)?;
        let mut terms = postings.terms().range().ge(prefix).into_stream()?;
        while terms.advance() && terms.key().starts_with(prefix.as_bytes()) {
            let mut block = postings.read_block_postings_from_terminfo(terms.value(), IndexRecordOption::Basic)?;
            while !block.docs().is_empty() {
                if !visit(terms.key(), block.docs()) {
                    return Ok(());
                }
                block.advance();
            }
        }
        Ok(())
    }

    /// Each document that holds the term, with how often it does.
    pub fn postings(&self, term: &str) -> tantivy::Result<Vec<(DocId, u32)>> {
        let term = Term::from_field_text(TEXT, term);
        let Some(mut block) =
            self.reader.inverted_index(TEXT)?.read_block_postings(&term, IndexRecordOption::WithFreqs)?
        else {
            return Ok(Vec::new());
        };
        let mut postings = Vec::with_capacity(block.doc_freq() as usize);
        while !block.docs().is_empty() {
            postings.extend(block.docs().iter().copied().zip(block.freqs().iter().copied()));
            block.advance();
        }
        Ok(postings)
    }
}
