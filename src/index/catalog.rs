//! The index and the keys that differ from it, answering as one.

use std::collections::{BTreeMap, BTreeSet};

use super::disk::{DiskIndex, Segment};
use super::document::{self, Tag};
use crate::error::Result;
use crate::git::Commit;
use crate::model::{Key, KeyId, State, ontology};
use crate::store::refs::MAIN;
use crate::store::{View, tree};

/// Up to this many changed keys, reading them from git is faster than a tantivy commit.
const LONGEST_TAIL: usize = 32;

pub struct Catalog {
    /// Each segment, with which of its documents are current.
    pub(super) segments: Vec<(Segment, Vec<bool>)>,
    pub(super) overlay: BTreeMap<KeyId, Key>,
}

impl Catalog {
    pub fn open(view: &View<'_>) -> Result<Self> {
        let base = View::new(view.git, view.base.clone(), Vec::new());
        let mut disk = DiskIndex::open(view.git);
        let mut tail = tree_changes(&base, disk.as_ref())?;
        let is_main = view.base.as_ref().map(|base| base.id) == view.git.read_ref(MAIN)?;
        if view.base.is_some() && (disk.is_none() || is_main && tail.len() > LONGEST_TAIL) && catch_up(&base) {
            disk = DiskIndex::open(view.git);
            tail = tree_changes(&base, disk.as_ref())?;
        }
        tail.append(&mut view.layer_keys()?);
        Self::assemble(view, disk, tail)
    }

    fn assemble(view: &View<'_>, disk: Option<DiskIndex>, mut changed: BTreeSet<KeyId>) -> Result<Self> {
        let mut segments = Vec::new();
        if let Some(disk) = disk {
            add_refolded_keys(view, &disk, &mut changed)?;
            for segment in disk.segments {
                let mut current = vec![true; segment.reader.max_doc() as usize];
                if segment.reader.has_deletes() {
                    (0..).zip(&mut current).for_each(|(doc, current)| *current = !segment.reader.is_deleted(doc));
                }
                for key in &changed {
                    segment.tagged(&Tag::Key(*key).term(), false, &mut |doc| current[doc as usize] = false)?;
                }
                segments.push((segment, current));
            }
        }
        let overlay = changed.into_iter().map(|id| Ok((id, view.key(id)?))).collect::<Result<_>>()?;
        Ok(Self { segments, overlay })
    }

    /// The keys with a claim that has the tag.
    pub fn keys(&self, tag: Tag<'_>) -> Result<BTreeSet<KeyId>> {
        self.lookup(tag, false)
    }

    /// The keys with a claim whose tag starts as this one does.
    pub fn keys_by_prefix(&self, tag: Tag<'_>) -> Result<BTreeSet<KeyId>> {
        self.lookup(tag, true)
    }

    fn lookup(&self, tag: Tag<'_>, is_prefix: bool) -> Result<BTreeSet<KeyId>> {
        let wanted = tag.term();
        let mut keys = BTreeSet::new();
        for (segment, current) in &self.segments {
            segment
                .tagged(&wanted, is_prefix, &mut |doc| keys.extend(current[doc as usize].then(|| segment.key(doc))))?;
        }
        let matches = |tag: &String| if is_prefix { tag.starts_with(&wanted) } else { *tag == wanted };
        for (id, key) in &self.overlay {
            if key.standings.iter().any(|standing| document::tags(*id, key, standing).iter().any(matches)) {
                keys.insert(*id);
            }
        }
        Ok(keys)
    }

    /// How many active and contested claims each predicate has.
    pub fn categories(&self) -> Result<BTreeMap<String, usize>> {
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        for standing in self.overlay.values().flat_map(Key::live).filter(|live| live.state.is_accepted()) {
            *counts.entry(standing.claim.predicate.clone()).or_default() += 1;
        }
        let prefix = Tag::Category("").term();
        for (segment, current) in &self.segments {
            segment.tags_from(&prefix, &mut |tag, docs| {
                *counts.entry(String::from_utf8_lossy(&tag[prefix.len()..]).into_owned()).or_default() +=
                    docs.iter().filter(|doc| current[**doc as usize]).count();
                true
            })?;
        }
        counts.retain(|_, count| *count > 0);
        Ok(counts)
    }

    pub fn count(&self, state: State) -> Result<usize> {
        let mut count =
            self.overlay.values().flat_map(|key| &key.standings).filter(|standing| standing.state == state).count();
        for (segment, current) in &self.segments {
            segment.tagged(&Tag::State(state).term(), false, &mut |doc| count += usize::from(current[doc as usize]))?;
        }
        Ok(count)
    }
}

/// Updates the index unless another process is at it or the repository is read-only.
fn catch_up(base: &View<'_>) -> bool {
    let Some(_lock) = base.git.open_lock("index.lock").ok().filter(|lock| lock.try_lock().is_ok()) else {
        return false;
    };
    let update = |disk: Option<DiskIndex>| -> Result<()> {
        let mut changed = tree_changes(base, disk.as_ref())?;
        if let Some(disk) = &disk {
            add_refolded_keys(base, disk, &mut changed)?;
        }
        DiskIndex::update(base, &changed, disk.is_none())
    };
    // Opened again under the lock, since another process may have moved it on.
    match DiskIndex::open(base.git) {
        Some(disk) => update(Some(disk)).or_else(|_| update(None)).is_ok(),
        None => update(None).is_ok(),
    }
}

/// The keys whose entries differ between the index's tree and the view's base.
fn tree_changes(view: &View<'_>, disk: Option<&DiskIndex>) -> Result<BTreeSet<KeyId>> {
    let indexed = disk.map_or(view.git.empty_tree(), |disk| disk.tree);
    let mut keys = tree::gained_keys(view.git, indexed, view.base_tree())?;
    keys.append(&mut tree::gained_keys(view.git, view.base_tree(), indexed)?);
    Ok(keys)
}

/// Adds the keys that fold differently now because their predicate's cardinality has changed.
fn add_refolded_keys(view: &View<'_>, disk: &DiskIndex, changed: &mut BTreeSet<KeyId>) -> Result<()> {
    let Some(base) = &view.base else { return Ok(()) };
    let indexed = View::new(view.git, Some(Commit { tree: disk.tree, ..base.clone() }), Vec::new());
    let mut refolded = BTreeSet::new();
    for key in changed.iter() {
        let log = Some(view.log(*key)?).filter(|log| !log.claims.is_empty()).map_or_else(|| indexed.log(*key), Ok)?;
        let Some(predicate) = log.any_claim().and_then(ontology::described_predicate) else { continue };
        if view.cardinality(predicate)? != indexed.cardinality(predicate)? {
            for segment in &disk.segments {
                segment
                    .tagged(&Tag::Predicate(predicate).term(), false, &mut |doc| refolded.extend([segment.key(doc)]))?;
            }
        }
    }
    changed.append(&mut refolded);
    Ok(())
}
