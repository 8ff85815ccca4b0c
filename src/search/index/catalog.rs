//! The index and the keys that differ from it, answering as one.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::document::{Summary, Tag, key_stub};
use super::overlay::Overlay;
use super::segment::Segment;
use super::upkeep::{self, Indexes};
use crate::error::Result;
use crate::model::{KeyId, State};
use crate::store::View;

pub struct Catalog {
    /// Each segment, with which of its documents are current.
    pub(super) segments: Vec<(Arc<Segment>, Vec<bool>)>,
    pub(super) overlay: Overlay,
    pub(super) vectors: PathBuf,
    pub(super) has_backlog: Cell<bool>,
}

impl Catalog {
    #[tracing::instrument(name = "open_catalog", skip_all)]
    pub fn open(view: &View<'_>) -> Result<Self> {
        let indexes = upkeep::open(view);
        if let Some(overlay) = Overlay::resume(view, &stamp(&indexes)) {
            return Self::assemble(view, indexes, overlay);
        }
        let (indexes, changed) = upkeep::bring_near(view, indexes)?;
        let mut overlay = Overlay::default();
        overlay.read(view, changed)?;
        overlay.keep(view, &stamp(&indexes));
        Self::assemble(view, indexes, overlay)
    }

    /// The overlay masks both indexes, and the agent's masks main's.
    fn assemble(
        view: &View<'_>,
        Indexes { main, agent }: Indexes,
        overlay: Overlay,
    ) -> Result<Self> {
        let mut masked: FxHashSet<u64> = overlay.0.keys().map(|key| key_stub(*key)).collect();
        let mut segments = Vec::new();
        for (index, masks_the_next) in [(agent, true), (main, false)] {
            let own = index.map(|index| index.segments).unwrap_or_default();
            for segment in &own {
                segments.push((segment.clone(), segment.current(&masked)?));
            }
            if masks_the_next {
                masked.extend(own.iter().flat_map(|segment| segment.live_key_stubs()));
            }
        }
        Ok(Self {
            segments,
            overlay,
            vectors: super::vectors::location(view.git),
            has_backlog: Cell::new(false),
        })
    }

    /// Whether a ranking has met a note that should have a vector and has none.
    pub fn has_backlog(&self) -> bool {
        self.has_backlog.get()
    }

    /// Each claim that somebody wrote and a search can find, as its key and its content.
    pub fn written_contents(&self) -> Result<Vec<(KeyId, u64)>> {
        let mut contents = Vec::new();
        for (key, document) in self.overlay.documents() {
            if !document.summary.is_derived && !document.terms.is_empty() {
                contents.push((key, document.content()));
            }
        }
        for (segment, current) in &self.segments {
            for (doc, length) in (0..).zip(segment.lengths()?) {
                if length > 0 && current[doc as usize] && !segment.summary(doc).is_derived {
                    contents.push((segment.key(doc), segment.content(doc)));
                }
            }
        }
        Ok(contents)
    }

    /// The paths that live claims cite or name, each with those claims' keys.
    /// Derived claims do not count.
    pub fn cited_paths(&self, below: &str) -> Result<BTreeMap<String, BTreeSet<KeyId>>> {
        let prefix = Tag::Path(below).term();
        let path_start = Tag::Path("").term().len();
        let counts = |summary: Summary| summary.state.is_live() && !summary.is_derived;
        let mut paths: BTreeMap<String, BTreeSet<KeyId>> = BTreeMap::new();
        for (key, document) in self.overlay.documents() {
            if !counts(document.summary) {
                continue;
            }
            for tag in document.tags().filter(|tag| tag.starts_with(&prefix)) {
                paths.entry(tag[path_start..].to_owned()).or_default().insert(key);
            }
        }
        for (segment, current) in &self.segments {
            segment.tags_from(&prefix, &mut |tag, docs| {
                let mut citing = docs
                    .iter()
                    .filter(|doc| current[**doc as usize] && counts(segment.summary(**doc)))
                    .peekable();
                if citing.peek().is_some() {
                    let path = String::from_utf8_lossy(&tag[path_start..]).into_owned();
                    paths.entry(path).or_default().extend(citing.map(|doc| segment.key(*doc)));
                }
            })?;
        }
        Ok(paths)
    }

    /// The stored paths with this ending. Some may be cited by no current claim.
    pub fn paths_ending_in(&self, ending: &str) -> Result<BTreeSet<String>> {
        let prefix = Tag::Path("").term();
        let mut paths = BTreeSet::new();
        let mut visit = |tag: &[u8]| {
            if let Some(path) = tag.strip_prefix(prefix.as_bytes())
                && path.ends_with(ending.as_bytes())
            {
                paths.insert(String::from_utf8_lossy(path).into_owned());
            }
        };
        for (_, document) in self.overlay.documents() {
            for tag in document.tags() {
                visit(tag.as_bytes());
            }
        }
        for (segment, _) in &self.segments {
            segment.tag_names_from(&prefix, &mut visit)?;
        }
        Ok(paths)
    }

    /// The keys with a claim that has the tag.
    pub fn keys(&self, tag: Tag<'_>) -> Result<BTreeSet<KeyId>> {
        let wanted = tag.term();
        let mut keys = BTreeSet::new();
        for (segment, current) in &self.segments {
            segment.tagged(&wanted, &mut |doc| {
                if current[doc as usize] {
                    keys.insert(segment.key(doc));
                }
            })?;
        }
        keys.extend(self.overlay.keys_with(|tag| tag == wanted));
        Ok(keys)
    }

    /// The keys with a claim whose tag starts as this one does.
    pub fn keys_by_prefix(&self, tag: Tag<'_>) -> Result<BTreeSet<KeyId>> {
        let prefix = tag.term();
        let mut keys = BTreeSet::new();
        for (segment, current) in &self.segments {
            segment.tags_from(&prefix, &mut |_, docs| {
                for doc in docs {
                    if current[*doc as usize] {
                        keys.insert(segment.key(*doc));
                    }
                }
            })?;
        }
        keys.extend(self.overlay.keys_with(|tag| tag.starts_with(&prefix)));
        Ok(keys)
    }

    /// How many claims have each tag that starts as this one does, by the rest of the tag.
    pub fn tally(&self, start: Tag<'_>) -> Result<BTreeMap<String, usize>> {
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        let prefix = start.term();
        for (_, document) in self.overlay.documents() {
            for rest in document.tags().filter_map(|tag| tag.strip_prefix(&prefix)) {
                *counts.entry(rest.to_owned()).or_default() += 1;
            }
        }
        for (segment, current) in &self.segments {
            segment.tags_from(&prefix, &mut |tag, docs| {
                let rest = String::from_utf8_lossy(&tag[prefix.len()..]).into_owned();
                let holders = docs.iter().filter(|doc| current[**doc as usize]).count();
                *counts.entry(rest).or_default() += holders;
            })?;
        }
        counts.retain(|_, count| *count > 0);
        Ok(counts)
    }

    pub fn count(&self, state: State) -> Result<usize> {
        self.count_tagged(Tag::State(state))
    }

    pub fn count_tagged(&self, tag: Tag<'_>) -> Result<usize> {
        let wanted = tag.term();
        let mut count = self.overlay.keys_with(|tag| tag == wanted).count();
        for (segment, current) in &self.segments {
            segment.tagged(&wanted, &mut |doc| count += usize::from(current[doc as usize]))?;
        }
        Ok(count)
    }
}

/// Says which indexes an overlay goes with.
fn stamp(Indexes { main, agent }: &Indexes) -> String {
    format!("{:?}", [main, agent].map(|index| index.as_ref().map(|index| &index.trees)))
}
