//! What three clones and their remote must hold: sets that only grow.

use std::collections::{BTreeMap, BTreeSet};

#[derive(Default, Clone)]
struct Memory {
    written: BTreeSet<String>,
    reverted: BTreeSet<String>,
    purged: BTreeSet<String>,
}

impl Memory {
    fn absorb(&mut self, other: &Self) {
        self.written.extend(other.written.clone());
        self.reverted.extend(other.reverted.clone());
        self.purged.extend(other.purged.clone());
    }
}

#[derive(Default)]
pub struct Model {
    /// By clone and agent. Main has no agent.
    refs: BTreeMap<(usize, Option<&'static str>), Memory>,
    remote: Memory,
}

impl Model {
    pub fn has_agent(&self, clone: usize, agent: &'static str) -> bool {
        self.refs.contains_key(&(clone, Some(agent)))
    }

    pub fn write(&mut self, clone: usize, agent: Option<&'static str>, names: &[String]) {
        self.refs.entry((clone, agent)).or_default().written.extend(names.to_vec());
    }

    /// On main if that has the claims, and otherwise on the agent's ref.
    pub fn revert(&mut self, clone: usize, names: &[String]) {
        let holder = self
            .refs
            .iter_mut()
            .find(|((at, _), memory)| *at == clone && memory.written.contains(&names[0]));
        holder.unwrap().1.reverted.extend(names.to_vec());
    }

    pub fn promote(&mut self, clone: usize, agent: &'static str) {
        let work = self.refs.get(&(clone, Some(agent))).cloned().unwrap_or_default();
        self.refs.entry((clone, None)).or_default().absorb(&work);
    }

    pub fn purge(&mut self, clone: usize, name: String) {
        self.refs.entry((clone, None)).or_default().purged.insert(name);
        self.sync(clone);
    }

    /// How many purges the clone knows of.
    pub fn purges(&self, clone: usize) -> usize {
        self.refs.get(&(clone, None)).map_or(0, |main| main.purged.len())
    }

    pub fn written(&self) -> BTreeSet<String> {
        self.refs.values().flat_map(|memory| memory.written.clone()).collect()
    }

    pub fn sync(&mut self, clone: usize) {
        let main = self.refs.entry((clone, None)).or_default();
        main.absorb(&self.remote);
        self.remote = main.clone();
    }

    /// Over all of the clone's refs.
    pub fn live(&self, clone: usize) -> BTreeSet<String> {
        let mut all = Memory::default();
        self.refs
            .iter()
            .filter(|((at, _), _)| *at == clone)
            .for_each(|(_, memory)| all.absorb(memory));
        &(&all.written - &all.reverted) - &all.purged
    }
}
