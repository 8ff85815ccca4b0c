//! A tantivy index over the store's messages. It holds nothing that the store does not.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;
use tantivy::indexer::{LogMergePolicy, NoMergePolicy};
use tantivy::schema::{FAST, Field, Schema};
use tantivy::{Index, IndexWriter, SegmentReader, TantivyDocument};

use super::Kind;
use super::filter::{Filter, Label};
use super::one_of::OneOf;
use super::overlay::Overlay;
use super::store::{SessionRow, Store, Stored};
use crate::error::{Error, ErrorKind, Result};
use crate::harness::transcript::entries;
use crate::search::fulltext::{
    CodeTokenizer, TAGS, TEXT, file_states, is_sound, searchable_fields,
};
use crate::step::Step;
use crate::support::files::OnPath;
use crate::support::user_data;

/// Raise this when terms or labels change: an index of another version is built anew.
const VERSION: u32 = 2;
const THREADS: usize = 2;
const MEMORY_PER_THREAD: usize = 40 << 20;
/// Tantivy bounds its queue by documents, and a message can be megabytes.
const QUEUE_BYTES: usize = 12 << 20;
/// The wait for the queue has an end, since a worker that has failed takes nothing off it.
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// Joining larger segments would cost a first index more than it saves a search.
const LARGEST_MERGED: usize = 10_000;
/// Segments with fewer documents than this count as equally small when they are joined.
const SMALLEST_LAYER: u32 = 1000;

/// With more rows than this to add in memory, a search adds only those of its own sessions.
const LARGEST_WHOLE_BACKLOG: i64 = 20_000;

const ROW: Field = Field::from_field_id(2);
const SESSION: Field = Field::from_field_id(3);
const TIME: Field = Field::from_field_id(4);

pub fn failed(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Io, format!("the index of sessions failed: {cause}")).with_steps(
        "check the free space, and run {}; no text is lost",
        [Step::Run("sessions index --rebuild".into())],
    )
}

fn schema() -> Schema {
    let mut schema = searchable_fields();
    for name in ["row", "session", "time"] {
        schema.add_i64_field(name, FAST);
    }
    schema.build()
}

/// An index that was committed under another stamp is not this store's.
fn stamp(store: &Store) -> Result<String> {
    Ok(format!("{VERSION} {} ", store.counter("epoch")?))
}

/// Where changes to an index go.
#[derive(Clone, Copy, PartialEq)]
enum Changes {
    OnDisk,
    InMemory,
}

/// The index and the last row in it, if there is a sound one for this store.
fn open_sound(store: &Store, changes: Changes) -> Result<Option<(Index, i64)>> {
    let opened = open_stamped(&store.index_directory(), &stamp(store)?, changes);
    // An index that is ahead of its store outlived a restore from a backup.
    let last_stored = store.counter("last_row")?;
    Ok(opened.filter(|(_, last_row)| *last_row <= last_stored))
}

/// Gives no cause: whatever is wrong with an index, the answer is to build it anew.
fn open_stamped(directory: &Path, stamp: &str, changes: Changes) -> Option<(Index, i64)> {
    let index = match changes {
        Changes::OnDisk => Index::open_in_dir(directory).ok()?,
        Changes::InMemory => Index::open(Overlay::over(directory)?).ok()?,
    };
    let meta = index.load_metas().ok()?;
    let last_row = meta.payload.as_ref()?.strip_prefix(stamp)?.parse().ok()?;
    if meta.schema != schema() || !is_sound(&index, &file_states(directory)?, &meta) {
        return None;
    }
    for segment in meta.segments {
        SegmentReader::open(&index.segment(segment)).ok()?;
    }
    Some((index, last_row))
}

/// The index, brought up to date unless another process is at that. `None` while it makes the first
/// one.
pub fn open_to_search(store: &mut Store, filter: &Filter) -> Result<Option<Index>> {
    let mut opened = open_sound(store, Changes::InMemory)?;
    let last_stored = store.counter("last_row")?;
    let has_every_row = opened.as_ref().is_some_and(|(_, last_row)| *last_row == last_stored);
    if !has_every_row || !withdrawn_rows(store)?.is_empty() {
        let caught_up = catch_up_on_disk(store);
        opened = open_sound(store, Changes::InMemory)?;
        // A sandbox or a full disk must not keep anyone from searching.
        if caught_up.is_err() {
            return catch_up_in_memory(store, opened, filter).map(Some);
        }
    }
    Ok(opened.map(|(index, _)| index))
}

/// Leaves the work to any other writer.
fn catch_up_on_disk(store: &mut Store) -> Result<()> {
    if store.try_lock()? {
        Indexer::open(store)?.finish(store)?;
    }
    Ok(())
}

fn catch_up_in_memory(
    store: &Store,
    opened: Option<(Index, i64)>,
    filter: &Filter,
) -> Result<Index> {
    let (index, last_row) = opened.unwrap_or_else(|| (Index::create_in_ram(schema()), 0));
    let mut indexer = Indexer::writing_to(&index, last_row)?;
    indexer.writer.set_merge_policy(Box::new(NoMergePolicy));
    let is_large = store.counter("last_row")? - last_row > LARGEST_WHOLE_BACKLOG;
    let sessions = if is_large { filter.session_condition("session") } else { "1".to_owned() };
    let selection = format!("row > ? AND NOT rewound AND {sessions} ORDER BY row");
    store.each_message(&selection, [last_row], |message| indexer.add(&message))?;
    indexer.remove("row", withdrawn_rows(store)?.into_iter().collect())?;
    indexer.writer.commit().map_err(failed)?;
    Ok(index)
}

fn withdrawn_rows(store: &Store) -> Result<Vec<i64>> {
    store.column("SELECT row FROM withdrawn", [])
}

/// A tool that shows a file numbers its lines, and a search for `404` does not mean those.
fn without_line_numbers(message: &Stored) -> Cow<'_, str> {
    let shows_file = message.kind == Kind::Result && message.tool.eq_ignore_ascii_case("read");
    if !shows_file {
        return Cow::Borrowed(&message.text);
    }
    message.text.split_inclusive('\n').map(|line| after_line_number(line).unwrap_or(line)).collect()
}

fn after_line_number(line: &str) -> Option<&str> {
    let numbered = line.trim_ascii_start();
    let digits = numbered.bytes().take_while(u8::is_ascii_digit).count();
    if digits == 0 {
        return None;
    }
    numbered[digits..].strip_prefix(['→', '\t'])
}

/// Needs the store's lock.
pub struct Indexer {
    writer: IndexWriter,
    last_row: i64,
    queued_bytes: usize,
    analyzed_bytes: Arc<AtomicUsize>,
}

impl Indexer {
    pub fn open(store: &Store) -> Result<Self> {
        let (index, last_row) = match open_sound(store, Changes::OnDisk)? {
            Some(opened) => opened,
            None => {
                let directory = store.index_directory();
                store.discard_index();
                user_data::create_private_directory(&directory).on("create", &directory)?;
                (Index::create_in_dir(directory, schema()).map_err(failed)?, 0)
            }
        };
        Self::writing_to(&index, last_row)
    }

    fn writing_to(index: &Index, last_row: i64) -> Result<Self> {
        let tokenizer = CodeTokenizer::default();
        let analyzed_bytes = tokenizer.progress();
        index.tokenizers().register(CodeTokenizer::NAME, tokenizer);
        let writer =
            index.writer_with_num_threads(THREADS, THREADS * MEMORY_PER_THREAD).map_err(failed)?;
        let mut policy = LogMergePolicy::default();
        policy.set_max_docs_before_merge(LARGEST_MERGED);
        policy.set_min_layer_size(SMALLEST_LAYER);
        writer.set_merge_policy(Box::new(policy));
        Ok(Self { writer, last_row, queued_bytes: 0, analyzed_bytes })
    }

    /// Queues the rows that the store has gained.
    pub fn follow(&mut self, store: &Store) -> Result<()> {
        store.each_message("row > ? AND NOT rewound ORDER BY row", [self.last_row], |message| {
            self.add(&message)
        })?;
        self.last_row = store.counter("last_row")?;
        Ok(())
    }

    fn add(&mut self, message: &Stored) -> Result<()> {
        let mut document = TantivyDocument::with_capacity(message.text.len() + 256);
        let text = without_line_numbers(message);
        document.add_text(TEXT, &text);
        if !message.tool.is_empty() {
            document.add_text(TEXT, &message.tool);
        }
        for term in Label::terms_of(message) {
            document.add_text(TAGS, term);
        }
        document.add_i64(ROW, message.row);
        document.add_i64(SESSION, message.session.0);
        document.add_i64(TIME, message.time);
        self.wait_for_room();
        self.queued_bytes += text.len() + message.tool.len();
        self.writer.add_document(document).map_err(failed)?;
        Ok(())
    }

    fn wait_for_room(&self) {
        let started = Instant::now();
        while self.queued_bytes > self.analyzed_bytes.load(Ordering::Relaxed) + QUEUE_BYTES
            && started.elapsed() < LONGEST_WAIT
        {
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    /// Removes sessions and rewrites the segments that held them, so that none of their words
    /// stays on disk.
    pub fn erase(mut self, store: &Store, sessions: &[SessionRow]) -> Result<()> {
        self.writer.set_merge_policy(Box::new(NoMergePolicy));
        self.remove("session", sessions.iter().map(|session| session.0).collect())?;
        // Until the last commit the index matches no epoch, so after a kill it is built anew.
        self.writer.commit().map_err(failed)?;
        let segments = self.writer.index().searchable_segment_metas().map_err(failed)?;
        let holders: Vec<_> =
            segments.into_iter().filter(|meta| meta.has_deletes()).map(|meta| meta.id()).collect();
        for segment in holders {
            self.writer.merge(&[segment]).wait().map_err(failed)?;
        }
        self.writer.garbage_collect_files().wait().map_err(failed)?;
        self.finish(store)
    }

    fn remove(&self, column: &'static str, numbers: FxHashSet<i64>) -> Result<()> {
        if !numbers.is_empty() {
            self.writer.delete_query(Box::new(OneOf { column, numbers })).map_err(failed)?;
        }
        Ok(())
    }

    pub fn finish(mut self, store: &Store) -> Result<()> {
        self.follow(store)?;
        let withdrawn = withdrawn_rows(store)?;
        self.remove("row", withdrawn.iter().copied().collect())?;
        let mut prepared = self.writer.prepare_commit().map_err(failed)?;
        prepared.set_payload(&format!("{}{}", stamp(store)?, self.last_row));
        prepared.commit().map_err(failed)?;
        if !withdrawn.is_empty() {
            store.db.execute("DELETE FROM withdrawn", [])?;
        }
        self.writer.wait_merging_threads().map_err(failed)?;
        // The directory is private already, so this is a second line of defence.
        for file in entries(&store.index_directory()) {
            let _ = user_data::restrict(&file, 0o600);
        }
        Ok(())
    }
}
