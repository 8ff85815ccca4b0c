//! The tantivy index on disk: opening it without a lock, and bringing it up to a tree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use tantivy::indexer::{IndexWriterOptions, LogMergePolicy};
use tantivy::schema::{FAST, Field, Schema};
use tantivy::{Index, IndexSettings, IndexWriter, SegmentReader, TantivyDocument, Term};

use super::directory::SharedDirectory;
use super::document::{self, Entry, Tag, key_stub};
use super::segment::{COLUMNS, Segment};
use crate::error::{Error, ErrorKind, Result};
use crate::git::{Git, LockFile, Oid};
use crate::model::KeyId;
use crate::search::fulltext::{
    CodeTokenizer, FileState, TAGS, TEXT, file_states, is_sound, searchable_fields,
};
use crate::store::View;
use crate::support::files::{self, OnPath};

/// Raise this when terms, tags or the fold change. It is in the folder's name, so that two versions
/// can share a clone without taking each other's index for a damaged one.
const VERSION: &str = "12";
/// Threads and memory for each.
/// Tantivy sizes its tables by the memory, and takes no less than 15 MB.
const SMALL_WRITER: (usize, usize) = (1, 15 << 20);
const BULK_WRITER: (usize, usize) = (2, 48 << 20);
/// From this many changed keys on.
const BULK: usize = 10_000;
/// Keys lie all over the packs, so these are let go after each run of keys.
const KEYS_AT_ONCE: usize = 16;
const MOST_RUNS: usize = 64;
/// The id of the first of [`COLUMNS`], which follow the two searchable fields.
const FIRST_COLUMN: u32 = 2;
const MOST_OPEN: usize = if files::MAPPING_PINS_FILES { 0 } else { 5 };

/// A command opens its indexes many times.
static OPENED: Mutex<Vec<(PathBuf, Vec<FileState>, DiskIndex)>> = Mutex::new(Vec::new());

/// For a server between its calls, which would otherwise come to map every page of them.
pub fn close_all() {
    OPENED.lock().unwrap_or_else(PoisonError::into_inner).clear();
}

#[derive(Clone)]
pub struct DiskIndex {
    /// The trees of the view that it reflects: main's, and for an agent's index the agent's.
    pub trees: Vec<Oid>,
    pub segments: Vec<Arc<Segment>>,
}

impl From<tantivy::TantivyError> for Error {
    fn from(cause: tantivy::TantivyError) -> Self {
        Self::new(ErrorKind::Io, format!("the search cache failed: {cause}")).with_hint(
            "delete `lore/cache` in the git directory; it holds nothing that git does not",
        )
    }
}

pub fn main_directory(git: &Git) -> PathBuf {
    git.cache_dir().join(format!("index{VERSION}"))
}

pub fn agent_directory(git: &Git, agent: &str) -> PathBuf {
    git.cache_dir().join(format!("index{VERSION}-{agent}"))
}

/// Deletes every cache.
pub fn discard(git: &Git) -> Result<()> {
    let _lock = git.lock(LockFile::Index)?;
    let cache = git.cache_dir();
    files::remove(&cache).on("remove", &cache)
}

/// Whether there is an index that cannot be used, checking every byte of it.
pub fn is_damaged(git: &Git) -> bool {
    let directory = main_directory(git);
    let is_whole = || {
        Index::open_in_dir(&directory)
            .and_then(|index| index.validate_checksum())
            .is_ok_and(|bad| bad.is_empty())
    };
    directory.exists() && !(DiskIndex::open(git, &directory).is_some() && is_whole())
}

fn schema() -> Schema {
    let mut schema = searchable_fields();
    for name in COLUMNS {
        schema.add_u64_field(name, FAST);
    }
    schema.build()
}

/// Every read opens every segment, so they are joined sooner than tantivy would.
fn merge_policy() -> LogMergePolicy {
    let mut policy = LogMergePolicy::default();
    policy.set_min_num_segments(2);
    policy.set_min_layer_size(1000);
    policy.set_level_log_size(2.0);
    policy.set_max_docs_before_merge(20_000);
    policy
}

impl DiskIndex {
    /// `None` if there is no sound index of this version. Whatever the cause, one is built anew.
    #[tracing::instrument(name = "open_index", skip_all)]
    pub fn open(git: &Git, directory: &Path) -> Option<Self> {
        let files = file_states(directory)?;
        let mut opened = OPENED.lock().ok()?;
        opened.retain(|(known, then, _)| known != directory || *then == files);
        if let Some((.., index)) = opened.iter().find(|(known, ..)| known == directory) {
            return Some(index.clone());
        }
        let index = Self::open_anew(git, directory, &files)?;
        opened.insert(0, (directory.to_owned(), files, index.clone()));
        opened.truncate(MOST_OPEN);
        Some(index)
    }

    fn open_anew(git: &Git, directory: &Path, files: &[FileState]) -> Option<Self> {
        let index = Index::open_in_dir(directory).ok()?;
        let meta = index.load_metas().ok()?;
        let trees = meta.payload.as_ref()?.strip_prefix(VERSION)?.strip_prefix(' ')?.split(' ');
        let is_here =
            |tree: &Oid| tree.kind() == git.empty_tree().kind() && git.tree(*tree).is_ok();
        let trees = trees
            .map(|hex| Oid::from_hex(hex.as_bytes()).ok().filter(is_here))
            .collect::<Option<_>>()?;
        if meta.schema != schema() || !is_sound(&index, files, &meta) {
            return None;
        }
        let open =
            |meta| Segment::new(SegmentReader::open(&index.segment(meta)).ok()?).map(Arc::new);
        Some(Self { trees, segments: meta.segments.into_iter().map(open).collect::<Option<_>>()? })
    }

    /// Makes an index of the view's keys in place of any other. The caller holds the index lock.
    pub fn build(view: &View<'_>, directory: &Path, keys: &BTreeSet<KeyId>) -> Result<()> {
        files::remove(directory).on("remove", directory)?;
        let directory = SharedDirectory::open(directory, view.git.sharing())?;
        // No field is stored.
        let settings =
            IndexSettings { docstore_compress_dedicated_thread: false, ..Default::default() };
        Self::write(view, &Index::create(directory, schema(), settings)?, keys)
    }

    /// Brings the index up to the view, in which these keys differ. The caller holds the lock.
    pub fn update(view: &View<'_>, directory: &Path, changed: &BTreeSet<KeyId>) -> Result<()> {
        let directory = SharedDirectory::open(directory, view.git.sharing())?;
        Self::write(view, &Index::open(directory)?, changed)
    }

    #[tracing::instrument(name = "catch_up_index", skip_all, fields(keys = changed.len()))]
    fn write(view: &View<'_>, index: &Index, changed: &BTreeSet<KeyId>) -> Result<()> {
        let has_documents = !index.searchable_segment_ids()?.is_empty();
        index.tokenizers().register(CodeTokenizer::NAME, CodeTokenizer::default());
        let (threads, memory) = if changed.len() < BULK { SMALL_WRITER } else { BULK_WRITER };
        let options = IndexWriterOptions::builder()
            .num_worker_threads(threads)
            .num_merge_threads(1)
            .memory_budget_per_thread(memory);
        let mut writer: IndexWriter = index.writer_with_options(options.build())?;
        writer.set_merge_policy(Box::new(merge_policy()));
        let run_length = KEYS_AT_ONCE.max(changed.len() / MOST_RUNS);
        for run in Vec::from_iter(changed).chunks(run_length) {
            let git = view.git.apart()?;
            let view = View::new(&git, view.base.clone(), view.layers.clone());
            for key_id in run.iter().copied() {
                if has_documents {
                    let tag = Tag::Key(key_stub(*key_id)).term();
                    writer.delete_term(Term::from_field_text(TAGS, &tag));
                }
                let key = view.key(*key_id)?;
                for entry in document::entries(*key_id, &key) {
                    writer.add_document(to_tantivy(*key_id, entry))?;
                }
            }
        }
        let mut prepared = writer.prepare_commit()?;
        let mut payload = VERSION.to_owned();
        for tree in view.trees() {
            payload = format!("{payload} {tree}");
        }
        prepared.set_payload(&payload);
        prepared.commit()?;
        Ok(writer.wait_merging_threads()?)
    }
}

fn to_tantivy(key: KeyId, entry: Entry<'_>) -> TantivyDocument {
    let mut document = TantivyDocument::new();
    for text in entry.texts {
        document.add_text(TEXT, text);
    }
    for tag in entry.tags {
        document.add_text(TAGS, tag);
    }
    let key_high = key_stub(key);
    let key_low = u128::from_be_bytes(key.0) as u64;
    let columns = [entry.summary.pack(), key_high, key_low, entry.id_stub, entry.cue_stub];
    for (field, number) in (FIRST_COLUMN..).zip(columns) {
        document.add_u64(Field::from_field_id(field), number);
    }
    document
}
