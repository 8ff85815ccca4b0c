//! A transaction gathers new entries, writes them, and moves one ref if it still holds what was
//! read.

mod merging;
mod publish;
mod withholding;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub use self::publish::Committed;
use self::withholding::Withholding;
use super::layout::{self, FORMAT_PATH, FORMAT_VERSION, Item};
use super::purged::Banned;
use super::refs::MemoryRef;
use super::tree::{Edits, Leaf};
use super::view::fork_point;
use super::{View, machine_paths};
use crate::error::{Error, Result};
use crate::git::{Commit, Git, Oid, Pack};
use crate::model::{
    Body, Cardinality, Claim, ClaimId, Event, EventId, Key, KeyId, KeyLog, TaskStep, ontology,
};
use crate::secrets;

pub struct Transaction<'a> {
    /// What the writer sees, before this transaction.
    pub view: View<'a>,
    refname: MemoryRef,
    /// What the ref held when it was read.
    expected: Option<Oid>,
    /// The first parent. An agent with nothing unpromoted starts again from main.
    parent: Option<Commit>,
    fork_point: Option<Oid>,
    merged: Option<Oid>,
    is_amending: bool,
    pack: Pack,
    edits: Edits,
    staged: FxHashMap<KeyId, Staged>,
    /// The folds of large keys, so that a batch need not make one for each of its claims.
    folded: FxHashMap<KeyId, Arc<Key>>,
    /// The claims that new events are about, in the order of the events.
    named: Vec<(KeyId, ClaimId)>,
    cardinalities: HashMap<String, Cardinality>,
    banned: Banned,
    withholding: Withholding,
}

struct Staged {
    log: KeyLog,
    /// The parents of the key's next event, once worked out.
    heads: Option<Vec<EventId>>,
}

impl<'a> Transaction<'a> {
    /// Starts on a ref. The writer sees main, that ref, and the refs in `also_seen`.
    pub fn begin(git: &'a Git, refname: &MemoryRef, also_seen: &[MemoryRef]) -> Result<Self> {
        let main = MemoryRef::Main.tip(git)?;
        let is_main = *refname == MemoryRef::Main;
        let own = if is_main { None } else { refname.tip(git)? };
        let mut layers: Vec<Commit> = own.iter().cloned().collect();
        for other in also_seen {
            if other != refname && *other != MemoryRef::Main {
                layers.extend(other.tip(git)?);
            }
        }
        let view = View::new(git, main.clone(), layers);

        let main_id = main.as_ref().map(|main| main.id);
        let expected = if is_main { main_id } else { own.as_ref().map(|own| own.id) };
        let is_promoted = |own: &Commit| -> Result<bool> {
            let Some(main) = main_id else { return Ok(false) };
            Ok(view.has_merged(own)? && git.is_ancestor(own.id, main)?)
        };
        let (fork_point, parent) = match own {
            Some(own) if !is_promoted(&own)? => (fork_point(&own), Some(own)),
            _ if is_main => (None, main),
            _ => (main_id, main),
        };
        Ok(Self {
            banned: Banned::read(git, view.base_tree())?,
            view,
            refname: refname.clone(),
            expected,
            parent,
            fork_point,
            merged: None,
            is_amending: false,
            pack: Pack::new(git),
            edits: Edits::new(),
            staged: FxHashMap::default(),
            folded: FxHashMap::default(),
            named: Vec::new(),
            cardinalities: HashMap::new(),
            withholding: Withholding::default(),
        })
    }

    /// Lets the writer see further commits. Call it before any key is touched.
    pub fn see(&mut self, commits: Vec<Commit>) {
        self.view.add_layers(commits);
    }

    /// The tree that this transaction adds to.
    pub fn parent_tree(&self) -> Oid {
        self.parent.as_ref().map_or(self.view.git.empty_tree(), |parent| parent.tree)
    }

    /// Makes a commit even if nothing else is added, when the ref has none yet.
    pub fn ensure_started(&mut self) -> Result<()> {
        if self.parent.is_none() {
            self.raise_format()?;
        }
        Ok(())
    }

    fn raise_format(&mut self) -> Result<()> {
        if layout::format_version(self.view.git, self.parent_tree())? < Some(FORMAT_VERSION) {
            let blob = self.pack.add_blob(&layout::format_blob())?;
            self.edits.insert(FORMAT_PATH.to_vec(), Some(Leaf::file(blob)));
        }
        Ok(())
    }

    /// The claims that this transaction has recorded events about.
    pub fn named_claims(&self) -> &[(KeyId, ClaimId)] {
        &self.named
    }

    /// The keys that this transaction has touched, and that have such an event, old or new.
    pub fn touched_keys_with(&self, test: impl Fn(&Event) -> bool) -> BTreeSet<KeyId> {
        let has_one = |staged: &Staged| staged.log.events.values().any(|event| test(event));
        self.staged.iter().filter(|(_, staged)| has_one(staged)).map(|(key, _)| *key).collect()
    }

    /// The key's entries, with those of this transaction.
    pub fn log(&self, key: KeyId) -> Result<KeyLog> {
        match self.staged.get(&key) {
            Some(staged) => Ok(staged.log.clone()),
            None => self.view.log(key),
        }
    }

    /// Whether the claim is stored in any state, without the cost of a fold.
    pub fn has_claim(&self, key: KeyId, claim: ClaimId) -> Result<bool> {
        if let Some(staged) = self.staged.get(&key) {
            return Ok(staged.log.claims.contains_key(&claim));
        }
        if let Some(folded) = self.folded.get(&key) {
            return Ok(folded.log.claims.contains_key(&claim));
        }
        Ok(self.view.log(key)?.claims.contains_key(&claim))
    }

    /// Whether the claim is a new value of a `many` key, and so has no rival.
    pub fn is_unopposed(&mut self, claim: &Claim) -> Result<bool> {
        Ok(self.cardinality(&claim.predicate)? == Cardinality::Many
            && !self.has_claim(claim.key(), claim.id())?)
    }

    pub fn key(&mut self, key: KeyId) -> Result<Arc<Key>> {
        if let Some(known) = self.folded.get(&key) {
            return Ok(known.clone());
        }
        let log = self.log(key)?;
        let cardinality = match log.any_claim() {
            Some(claim) => self.cardinality(&claim.predicate)?,
            None => Cardinality::One,
        };
        let folded = Arc::new(Key::fold(log, cardinality));
        if folded.log.events.len() > Key::FEW_EVENTS {
            self.folded.insert(key, folded.clone());
        }
        Ok(folded)
    }

    pub fn cardinality(&mut self, predicate: &str) -> Result<Cardinality> {
        if let Some(known) = self.cardinalities.get(predicate) {
            return Ok(*known);
        }
        let staged_setting = ontology::key_for(predicate).and_then(|key| self.staged.get(&key));
        let cardinality = match staged_setting {
            Some(setting) => {
                ontology::cardinality(predicate, &Key::fold(setting.log.clone(), Cardinality::One))
            }
            None => self.view.cardinality(predicate)?,
        };
        self.cardinalities.insert(predicate.to_owned(), cardinality);
        Ok(cardinality)
    }

    /// Whether the claim was purged or holds a purged secret, and so may never be stored again.
    pub fn is_purged(&self, claim: &Claim) -> Result<bool> {
        Ok(self.banned.covers(claim))
    }

    /// Adds a file outside the keys, unless it is there.
    pub fn add_file(&mut self, path: Vec<u8>, content: &[u8]) -> Result<()> {
        if self.view.git.entry_at(self.parent_tree(), &path)?.is_none() {
            self.edits.insert(path, Some(Leaf::file(self.pack.add_blob(content)?)));
        }
        Ok(())
    }

    /// Adds an event about a claim, after the key's latest events.
    pub fn record(&mut self, claim: &Claim, event: Event<impl Into<Body>>) -> Result<EventId> {
        self.record_shared(&Arc::new(claim.clone()), (claim.key(), claim.id()), event)
    }

    /// The same, for a caller that has many claims and has worked out their ids.
    pub fn record_shared(
        &mut self,
        claim: &Arc<Claim>,
        (key, id): (KeyId, ClaimId),
        event: Event<impl Into<Body>>,
    ) -> Result<EventId> {
        let mut event = event.into_any();
        self.refuse_credentials(key, &event)?;
        // A step goes to main at once, and nobody reviews it.
        if let Body::TaskStep(TaskStep { reason: Some(text), .. }) = &mut event.body {
            *text = machine_paths::hide(self.view.git, text).into_owned();
        }
        self.add_claim(claim, key, id)?;
        self.append(key, Event { claim: Some(id), ..event })
    }

    /// Adds an event about a claim, with the parents that it has.
    pub fn record_as_is(
        &mut self,
        claim: &Claim,
        event: Event<impl Into<Body>>,
    ) -> Result<EventId> {
        let event = event.into_any();
        self.refuse_credentials(claim.key(), &event)?;
        self.add_claim(&Arc::new(claim.clone()), claim.key(), claim.id())?;
        self.add_event(claim.key(), Event { claim: Some(claim.id()), ..event })
    }

    /// No kind of event brings a credential or a purged secret into memory. Text that the key has
    /// already may be repeated, as a new version of a note repeats its falsifier.
    fn refuse_credentials(&self, key: KeyId, event: &Event) -> Result<()> {
        for text in event.texts() {
            let checked = secrets::refuse("the change", text)
                .and_then(|()| self.banned.secrets.refuse("the change", text));
            let Err(refusal) = checked else { continue };
            if !self.log(key)?.events.values().any(|stored| stored.texts().contains(&text)) {
                return Err(refusal.into_denial());
            }
        }
        Ok(())
    }

    fn add_claim(&mut self, claim: &Arc<Claim>, key: KeyId, id: ClaimId) -> Result<()> {
        if self.banned.covers(claim) && !self.has_claim(key, id)? {
            return Err(Error::denied("this note holds text that was purged as a secret")
                .with_hint("write it again without the secret"));
        }
        let path = layout::path(key, Item::Claim(id));
        // The claim travels with its event. A stored copy is reused, as it may hold unknown fields.
        if !self.edits.contains_key(&path)
            && self.view.git.entry_at(self.parent_tree(), &path)?.is_none()
        {
            let leaf = match self.stored_leaf(key, &path)? {
                Some(leaf) => leaf,
                None => Leaf::file(self.pack.add_blob(&claim.to_blob())?),
            };
            self.edits.insert(path, Some(leaf));
        }
        self.stage(key)?.log.claims.insert(id, claim.clone());
        self.named.push((key, id));
        Ok(())
    }

    /// Adds an event about no claim, after the key's latest events.
    pub fn record_on_key(&mut self, key: KeyId, event: Event<impl Into<Body>>) -> Result<EventId> {
        let event = event.into_any();
        self.refuse_credentials(key, &event)?;
        self.append(key, event)
    }

    fn append(&mut self, key: KeyId, mut event: Event) -> Result<EventId> {
        event.parents = match self.stage(key)?.heads.take() {
            Some(heads) => heads,
            None => self.heads(key)?,
        };
        let before = self.folded.remove(&key);
        let id = self.add_event(key, event)?;
        let staged = self.stage(key)?;
        staged.heads = Some(vec![id]);
        if let Some(before) = before
            && let Some(after) = fold_further(before, &staged.log, id)
        {
            self.folded.insert(key, Arc::new(after));
        }
        Ok(id)
    }

    /// Adds an event with the parents that it has, unchecked. A merge's decisions come this way.
    pub fn add_event(&mut self, key: KeyId, mut event: Event) -> Result<EventId> {
        // A batch holds all of its events until it commits.
        if let Body::Observed(observed) = &mut event.body {
            observed.evidence.shrink_to_fit();
        }
        self.withholding.take_from(self.view.git, &mut event);
        let blob = event.to_blob();
        let id = EventId::of(&blob);
        let is_new = self.stage(key)?.log.add_event(id, Arc::new(event));
        if is_new {
            let leaf = Leaf::file(self.pack.add_blob(&blob)?);
            self.edits.insert(layout::path(key, Item::Event(id)), Some(leaf));
        }
        self.after_change(key);
        Ok(id)
    }

    /// Makes the new commit take the place of the ref's last one, whose content it keeps.
    pub fn amend(&mut self) {
        self.is_amending = true;
    }

    /// Forgets everything gathered so far.
    pub fn abandon(&mut self) {
        self.edits.clear();
        self.staged.clear();
        self.folded.clear();
        self.named.clear();
        self.merged = None;
    }

    pub fn is_empty(&self) -> bool {
        self.edits.is_empty() && self.merged.is_none()
    }

    fn stage(&mut self, key: KeyId) -> Result<&mut Staged> {
        use std::collections::hash_map::Entry;
        Ok(match self.staged.entry(key) {
            Entry::Occupied(staged) => staged.into_mut(),
            Entry::Vacant(slot) => slot.insert(Staged { log: self.view.log(key)?, heads: None }),
        })
    }

    fn after_change(&mut self, key: KeyId) {
        let Some(staged) = self.staged.get_mut(&key) else { return };
        staged.heads = None;
        self.folded.remove(&key);
        if let Some(predicate) = staged.log.any_claim().and_then(ontology::described_predicate) {
            self.cardinalities.remove(predicate);
            self.folded.clear();
        }
    }

    /// The latest events that the writer sees, and those of each ref, so that no reader who
    /// lacks one of these refs loses the order of the rest.
    fn heads(&self, key: KeyId) -> Result<Vec<EventId>> {
        let mut heads = self.staged.get(&key).map(|staged| staged.log.heads()).unwrap_or_default();
        if !heads.is_empty() && !self.view.layers.is_empty() {
            heads.extend(layout::read(self.view.git, self.view.base_tree(), key)?.heads());
        }
        Ok(heads)
    }

    fn stored_leaf(&self, key: KeyId, path: &[u8]) -> Result<Option<Leaf>> {
        for tree in self.view.trees_with(key)? {
            if let Some(entry) = self.view.git.entry_at(tree, path)? {
                return Ok(Some(entry));
            }
        }
        Ok(None)
    }
}

/// The fold with one more event of the log. `None` if it takes a whole fold, or a caller still
/// holds the old one.
fn fold_further(before: Arc<Key>, log: &KeyLog, id: EventId) -> Option<Key> {
    let event = log.events.get(&id)?.clone();
    let claim = log.claims.get(&event.claim?)?.clone();
    Arc::into_inner(before)?.followed_by(claim, id, event)
}
