//! Ending a transaction: storing it, moving its ref, and saying what changed.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Transaction;
use crate::error::Result;
use crate::git::{NewCommit, Oid, Pack, Signature, Writer};
use crate::model::caller::Agent;
use crate::model::{ClaimId, Key};
use crate::store::{Message, machine_paths, tree};

/// What a transaction did, or would do.
#[derive(Default)]
pub struct Committed {
    pub commit: Option<Oid>,
    /// Each key that changed, folded anew, with the claims that changed in it.
    pub changed: Vec<(Arc<Key>, ClaimId)>,
    /// How many of an agent's claims went on to main, or why none could.
    pub shared: Option<Result<usize>>,
}

impl Transaction<'_> {
    /// What would change, without writing.
    pub fn rehearse(mut self) -> Result<Committed> {
        Ok(Committed { commit: None, changed: self.changed_claims()?, shared: None })
    }

    /// Writes and publishes. `None` if the ref moved meanwhile, and the caller must start again.
    #[tracing::instrument(skip_all)]
    pub fn commit(
        mut self,
        writer: &mut Writer<'_>,
        message: &Message,
        (author, committer): &(Signature, Signature),
        agent: Option<&Agent>,
    ) -> Result<Option<Committed>> {
        // A merge adds nothing that an older format lacks, so it keeps the higher of its sides'.
        if self.merged.is_none() || !self.named.is_empty() {
            self.raise_format()?;
        }
        let base = self.parent_tree();
        let tree =
            tree::edit(self.view.git, &mut self.pack, base, &std::mem::take(&mut self.edits))?;
        let first_parent = match &self.parent {
            Some(amended) if self.is_amending => amended.parents.first().copied(),
            Some(parent) => Some(parent.id),
            None => None,
        };
        let parents: Vec<Oid> = first_parent.into_iter().chain(self.merged).collect();
        let mut message = message.reworded(|line| {
            // Another claim may still have a purged secret in its subject.
            machine_paths::hide(self.view.git, &self.banned.secrets.clear(line)).into_owned()
        });
        if let Some(branch) = &mut message.code_branch {
            *branch = self.withholding.branch(self.view.git, branch);
        }
        self.withholding.save(self.view.git)?;
        let text = message.render(agent, self.fork_point);
        let id = writer.add_commit(
            &mut self.pack,
            &NewCommit { tree, parents: &parents, author, committer, message: &text },
        )?;
        writer.store(std::mem::replace(&mut self.pack, Pack::new(self.view.git)))?;
        let changed = self.changed_claims()?;
        let reason = format!("lore: {}", message.title());
        if !writer.swap_ref(&self.refname.ref_name(), self.expected, id, &reason)? {
            return Ok(None);
        }
        Ok(Some(Committed { commit: Some(id), changed, shared: None }))
    }

    /// The claims that new events name, then the others whose state or tier is not what it was.
    fn changed_claims(&mut self) -> Result<Vec<(Arc<Key>, ClaimId)>> {
        let named: FxHashSet<ClaimId> = self.named.iter().map(|(_, claim)| *claim).collect();
        let mut keys = FxHashMap::default();
        let mut others = Vec::new();
        for id in self.staged.keys().copied().collect::<BTreeSet<_>>() {
            let after = self.key(id)?;
            if after.standings.iter().any(|standing| !named.contains(&standing.id)) {
                let before = self.view.key(id)?;
                for now in after.standings.iter().filter(|now| !named.contains(&now.id)) {
                    let is_same = before
                        .standing(now.id)
                        .is_some_and(|was| was.state == now.state && was.tier == now.tier);
                    if !is_same {
                        others.push((after.clone(), now.id));
                    }
                }
            }
            keys.insert(id, after);
        }
        // A large batch needs the room.
        self.staged = FxHashMap::default();
        let mut listed = FxHashSet::default();
        let mut changed = Vec::new();
        for (key, claim) in &self.named {
            if listed.insert(*claim)
                && let Some(after) = keys.get(key)
            {
                changed.push((after.clone(), *claim));
            }
        }
        changed.extend(others);
        Ok(changed)
    }
}
