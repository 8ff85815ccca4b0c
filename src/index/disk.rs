//! The tantivy index on disk: opening it without a lock, and bringing it up to a tree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tantivy::indexer::LogMergePolicy;
use tantivy::schema::{
    FAST, Field, IndexRecordOption, Schema, SchemaBuilder, TextFieldIndexing, TextOptions,
};
use tantivy::{Index, IndexWriter, SegmentReader, TantivyDocument, Term};

use super::directory::SharedDirectory;
use super::document::{self, Summary, Tag, key_stub};
use super::segment::Segment;
use super::soundness::{FileState, file_states, is_sound};
use super::tokenizer::CodeTokenizer;
use crate::error::{Error, ErrorKind, IoContext, Result};
use crate::git::{Git, Oid};
use crate::model::KeyId;
use crate::store::View;
use crate::support::files;

/// Raise this when terms, tags or the fold change: an index of another version is built anew.
const VERSION: &str = "7";
/// Threads and memory for each. Tantivy sizes its tables by the memory, and takes no less than 15 MB.
const SMALL_WRITER: (usize, usize) = (1, 15 << 20);
const BULK_WRITER: (usize, usize) = (2, 48 << 20);
/// From this many changed keys on.
const BULK: usize = 10_000;
const MOST_OPEN: usize = 4;

pub const TEXT: Field = Field::from_field_id(0);
pub const TAGS: Field = Field::from_field_id(1);
pub const COLUMNS: [&str; 4] = ["summary", "key_high", "key_low", "id_stub"];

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
    git.cache_dir().join("index")
}

pub fn agent_directory(git: &Git, agent: &str) -> PathBuf {
    git.cache_dir().join(format!("index-{agent}"))
}

/// Deletes every cache.
pub fn discard(git: &Git) -> Result<()> {
    let _lock = git.lock("index.lock")?;
    let cache = git.cache_dir();
    files::remove(&cache).doing(|| format!("remove {}", cache.display()))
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

/// [`TEXT`] and [`TAGS`], with which the index of sessions starts too.
pub fn searchable_fields() -> SchemaBuilder {
    let indexed = |tokenizer: &str, option: IndexRecordOption| {
        let indexing =
            TextFieldIndexing::default().set_tokenizer(tokenizer).set_index_option(option);
        TextOptions::default().set_indexing_options(indexing.set_fieldnorms(option.has_freq()))
    };
    let mut schema = Schema::builder();
    schema.add_text_field("text", indexed(CodeTokenizer::NAME, IndexRecordOption::WithFreqs));
    schema.add_text_field("tags", indexed("raw", IndexRecordOption::Basic));
    schema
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
    /// `None` if there is no sound index of this version.
    pub fn open(git: &Git, directory: &Path) -> Option<Self> {
        // A server opens it for every call, and mapping the same files again would be much of a search.
        static OPENED: Mutex<Vec<(PathBuf, Vec<FileState>, DiskIndex)>> = Mutex::new(Vec::new());
        let files = file_states(directory)?;
        let mut opened = OPENED.lock().ok()?;
        opened.retain(|(known, then, _)| known != directory || *then == files);
        if let Some((.., index)) = opened.iter().find(|(known, ..)| known == directory) {
            return Some(index.clone());
        }
        let index = Self::open_anew(git, directory, &files)?;
        opened.truncate(MOST_OPEN);
        opened.insert(0, (directory.to_owned(), files, index.clone()));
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

    /// Makes the index reflect the view, in which `changed` are the keys that differ.
    /// With `fresh` the old index is thrown away first. The caller holds the index lock.
    pub fn update(
        view: &View<'_>,
        directory: &Path,
        changed: &BTreeSet<KeyId>,
        fresh: bool,
    ) -> Result<()> {
        if fresh {
            files::remove(directory).doing(|| format!("remove {}", directory.display()))?;
        }
        let directory = SharedDirectory::open(directory, view.git.sharing())?;
        let index = if fresh {
            Index::create(directory, schema(), Default::default())?
        } else {
            Index::open(directory)?
        };
        index.tokenizers().register(CodeTokenizer::NAME, CodeTokenizer::default());
        let (threads, memory) = if changed.len() < BULK { SMALL_WRITER } else { BULK_WRITER };
        let mut writer: IndexWriter = index.writer_with_num_threads(threads, threads * memory)?;
        writer.set_merge_policy(Box::new(merge_policy()));
        for key_id in changed {
            if !fresh {
                writer
                    .delete_term(Term::from_field_text(TAGS, &Tag::Key(key_stub(*key_id)).term()));
            }
            let key = view.key(*key_id)?;
            for standing in &key.standings {
                let mut document = TantivyDocument::new();
                document::texts(&key, standing).for_each(|text| document.add_text(TEXT, text));
                for tag in document::tags(*key_id, &key, standing) {
                    document.add_text(TAGS, tag);
                }
                let whole = u128::from_be_bytes(key_id.0);
                let values = [
                    Summary::of(&key, standing).pack(),
                    key_stub(*key_id),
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
        prepared.set_payload(
            &view.trees().fold(VERSION.to_owned(), |payload, tree| format!("{payload} {tree}")),
        );
        prepared.commit()?;
        Ok(writer.wait_merging_threads()?)
    }
}
