//! The index and the keys that differ from it, answering as one.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::document::{Tag, key_stub};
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
}

impl Catalog {
    #[tracing::instrument(name = "open_catalog", skip_all)]
    pub fn open(view: &View<'_>) -> Result<Self> {
        let indexes = upkeep::open(view);
        if let Some(overlay) = Overlay::resume(view, &stamp(&indexes)) {
            return Self::assemble(indexes, overlay);
        }
        let (indexes, changed) = upkeep::bring_near(view, indexes)?;
        let mut overlay = Overlay::default();
        overlay.read(view, changed)?;
        overlay.keep(view, &stamp(&indexes));
        Self::assemble(indexes, overlay)
    }

    /// The overlay masks both indexes, and the agent's masks main's.
    fn assemble(Indexes { main, agent }: Indexes, overlay: Overlay) -> Result<Self> {
        let mut masked: FxHashSet<u64> = overlay.0.keys().map(|key| key_stub(*key)).collect();
        let mut segments = Vec::new();
        for (index, masks_the_next) in [(agent, true), (main, false)] {
            let own = index.map(|index| index.segments).unwrap_or_default();
            for segment in &own {
                segments.push((segment.clone(), segment.current(&masked)?));
            }
            masked.extend(
                own.iter().filter(|_| masks_the_next).flat_map(|segment| segment.live_key_stubs()),
            );
        }
        Ok(Self { segments, overlay })
    }

    /// The keys with a claim that has the tag.
    pub fn keys(&self, tag: Tag<'_>) -> Result<BTreeSet<KeyId>> {
        let (wanted, mut keys) = (tag.term(), BTreeSet::new());
        for (segment, current) in &self.segments {
            segment.tagged(&wanted, &mut |doc| {
                keys.extend(current[doc as usize].then(|| segment.key(doc)))
            })?;
        }
        keys.extend(self.overlay.keys_with(|tag| tag == wanted));
        Ok(keys)
    }

    /// The keys with a claim whose tag starts as this one does.
    pub fn keys_by_prefix(&self, tag: Tag<'_>) -> Result<BTreeSet<KeyId>> {
        let (prefix, mut keys) = (tag.term(), BTreeSet::new());
        for (segment, current) in &self.segments {
            segment.tags_from(&prefix, &mut |_, docs| {
                keys.extend(
                    docs.iter().filter(|doc| current[**doc as usize]).map(|doc| segment.key(*doc)),
                )
            })?;
        }
        keys.extend(self.overlay.keys_with(|tag| tag.starts_with(&prefix)));
        Ok(keys)
    }

    /// How many active and contested claims each predicate has.
    pub fn categories(&self) -> Result<BTreeMap<String, usize>> {
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        let prefix = Tag::Category("").term();
        for category in self
            .overlay
            .documents()
            .flat_map(|(_, document)| document.tags())
            .filter_map(|tag| tag.strip_prefix(&prefix))
        {
            *counts.entry(category.to_owned()).or_default() += 1;
        }
        for (segment, current) in &self.segments {
            segment.tags_from(&prefix, &mut |tag, docs| {
                *counts
                    .entry(String::from_utf8_lossy(&tag[prefix.len()..]).into_owned())
                    .or_default() += docs.iter().filter(|doc| current[**doc as usize]).count();
            })?;
        }
        counts.retain(|_, count| *count > 0);
        Ok(counts)
    }

    pub fn count(&self, state: State) -> Result<usize> {
        let mut count = self
            .overlay
            .documents()
            .filter(|(_, document)| document.summary.state == state)
            .count();
        for (segment, current) in &self.segments {
            segment.tagged(&Tag::State(state).term(), &mut |doc| {
                count += usize::from(current[doc as usize])
            })?;
        }
        Ok(count)
    }
}

/// Says which indexes an overlay goes with.
fn stamp(Indexes { main, agent }: &Indexes) -> String {
    format!("{:?}", [main, agent].map(|index| index.as_ref().map(|index| &index.trees)))
}
