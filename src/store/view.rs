//! A view: the union of one memory commit and any agents' commits, as a reader sees it.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::message::BASE_TRAILER;
use super::refs::MemoryRef;
use super::{layout, tree};
use crate::error::Result;
use crate::git::{Commit, Git, Oid};
use crate::model::policy::{self, Review, Setting};
use crate::model::{Cardinality, Claim, Key, KeyId, KeyLog, ontology};

/// With more layers than this, it pays to find out once which of them add to each key.
const FEW_LAYERS: usize = 2;

pub struct View<'a> {
    pub git: &'a Git,
    /// Main, or whichever commit was asked for. `None` before the first write.
    pub base: Option<Commit>,
    pub layers: Vec<Commit>,
    cardinalities: RefCell<HashMap<String, Cardinality>>,
    holders: OnceCell<BTreeMap<KeyId, Vec<usize>>>,
    /// The last long log that was read. A change asks for its key several times.
    long_log: RefCell<Option<(KeyId, KeyLog)>>,
}

impl<'a> View<'a> {
    pub fn new(git: &'a Git, base: Option<Commit>, layers: Vec<Commit>) -> Self {
        Self {
            git,
            base,
            layers,
            cardinalities: RefCell::default(),
            holders: OnceCell::new(),
            long_log: RefCell::default(),
        }
    }

    pub fn add_layers(&mut self, layers: Vec<Commit>) {
        self.layers.extend(layers);
        self.holders.take();
        self.long_log.take();
    }

    /// Today's main, without any agent's ref.
    pub fn of_main(git: &'a Git) -> Result<Self> {
        Ok(Self::new(git, MemoryRef::Main.tip(git)?, Vec::new()))
    }

    pub fn commits(&self) -> impl Iterator<Item = &Commit> {
        self.base.iter().chain(&self.layers)
    }

    pub fn base_tree(&self) -> Oid {
        self.base.as_ref().map_or(self.git.empty_tree(), |commit| commit.tree)
    }

    /// The base's tree, even if it is the empty one, and then each layer's.
    pub fn trees(&self) -> impl Iterator<Item = Oid> {
        [self.base_tree()].into_iter().chain(self.layers.iter().map(|layer| layer.tree))
    }

    /// The places in `layers` of those that may hold more of the key than the base does.
    pub fn layers_with(&self, key: KeyId) -> Result<Vec<usize>> {
        if self.layers.len() <= FEW_LAYERS {
            return Ok((0..self.layers.len()).collect());
        }
        Ok(self.holders()?.get(&key).cloned().unwrap_or_default())
    }

    /// The trees that may hold something of the key.
    pub fn trees_with(&self, key: KeyId) -> Result<impl Iterator<Item = Oid>> {
        let layers = self.layers_with(key)?.into_iter().map(|at| &self.layers[at]);
        Ok(self.base.iter().chain(layers).map(|commit| commit.tree))
    }

    pub fn log(&self, key: KeyId) -> Result<KeyLog> {
        if let Some((known, log)) = &*self.long_log.borrow()
            && *known == key
        {
            return Ok(log.clone());
        }
        let mut log = KeyLog::default();
        for tree in self.trees_with(key)? {
            layout::read_into(self.git, tree, key, &mut log)?;
        }
        if log.events.len() > Key::FEW_EVENTS {
            self.long_log.replace(Some((key, log.clone())));
        }
        Ok(log)
    }

    /// One claim of the key, without the cost of its events.
    pub fn any_claim(&self, key: KeyId) -> Result<Option<Claim>> {
        for tree in self.trees_with(key)? {
            if let Some(claim) = layout::any_claim(self.git, tree, key)? {
                return Ok(Some(claim));
            }
        }
        Ok(None)
    }

    pub fn key(&self, key: KeyId) -> Result<Key> {
        self.fold(self.log(key)?)
    }

    /// Folds a log under this view's ontology.
    pub fn fold(&self, log: KeyLog) -> Result<Key> {
        let cardinality = match log.any_claim() {
            Some(claim) => self.cardinality(&claim.predicate)?,
            None => Cardinality::One,
        };
        Ok(Key::fold(log, cardinality))
    }

    pub fn cardinality(&self, predicate: &str) -> Result<Cardinality> {
        if let Some(known) = self.cardinalities.borrow().get(predicate) {
            return Ok(*known);
        }
        let Some(setting) = ontology::key_for(predicate) else { return Ok(Cardinality::One) };
        let cardinality =
            ontology::cardinality(predicate, &Key::fold(self.log(setting)?, Cardinality::One));
        self.cardinalities.borrow_mut().insert(predicate.to_owned(), cardinality);
        Ok(cardinality)
    }

    /// The value of a policy. Only the base speaks for the team.
    fn policy(&self, setting: Setting<'_>) -> Result<Option<String>> {
        Ok(policy::in_force(layout::read(self.git, self.base_tree(), setting.key())?))
    }

    pub fn review(&self) -> Result<Review> {
        let is_after = self.policy(Setting::Review)?.is_some_and(|value| value == "after");
        Ok(if is_after { Review::After } else { Review::Before })
    }

    /// Whether the team lets `ingest` derive the predicate.
    pub fn derives(&self, predicate: &str) -> Result<bool> {
        Ok(self.policy(Setting::Derive(predicate))?.is_none_or(|value| value != "off"))
    }

    /// The keys of which a layer holds something that the base does not.
    pub fn layer_keys(&self) -> Result<BTreeSet<KeyId>> {
        Ok(self.holders()?.keys().copied().collect())
    }

    fn holders(&self) -> Result<&BTreeMap<KeyId, Vec<usize>>> {
        if let Some(known) = self.holders.get() {
            return Ok(known);
        }
        let mut holders: BTreeMap<KeyId, Vec<usize>> = BTreeMap::new();
        for (at, layer) in self.layers.iter().enumerate() {
            self.visit_unmerged(layer, &mut |path| {
                if let Some((key, _)) = layout::parse_path(path) {
                    let places = holders.entry(key).or_default();
                    if places.last() != Some(&at) {
                        places.push(at);
                    }
                }
                true
            })?;
        }
        Ok(self.holders.get_or_init(|| holders))
    }

    /// Whether the base holds everything that the layer does.
    pub fn has_merged(&self, layer: &Commit) -> Result<bool> {
        self.visit_unmerged(layer, &mut |_| false)
    }

    fn visit_unmerged(&self, layer: &Commit, visit: &mut dyn FnMut(&[u8]) -> bool) -> Result<bool> {
        let base = self.base_tree();
        // Comparing with where the layer started costs the agent's work, however far main has
        // moved. If that commit is gone, the base gives the same answer.
        let start = match fork_point(layer) {
            Some(id) if self.base.is_some() => self.git.commit(id).map_or(base, |start| start.tree),
            _ => base,
        };
        tree::gained(self.git, start, layer.tree, &mut |difference| {
            let is_merged = self.git.entry_at(base, difference.path)?.is_some();
            Ok(is_merged || visit(difference.path))
        })
    }

    pub fn all_keys(&self) -> Result<BTreeSet<KeyId>> {
        let mut keys = tree::gained_keys(self.git, self.git.empty_tree(), self.base_tree())?;
        keys.append(&mut self.layer_keys()?);
        Ok(keys)
    }

    /// Every key, folded, one at a time.
    pub fn scan(&self) -> Result<impl Iterator<Item = Result<Key>>> {
        Ok(self.all_keys()?.into_iter().map(|key| self.key(key)))
    }
}

/// The commit of main that an agent's commit builds on, where it says so.
pub fn fork_point(commit: &Commit) -> Option<Oid> {
    let id = Oid::from_hex(commit.trailer(BASE_TRAILER)?.as_bytes()).ok()?;
    if id.kind() == commit.id.kind() { Some(id) } else { None }
}
