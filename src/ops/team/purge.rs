//! Taking a leaked secret out of all history: the one rewrite.

use serde::Serialize;

use super::arrival::describe;
use super::leak::Leak;
use super::sync::Options;
use super::{Ledger, Remote};
use crate::error::{Error, Result};
use crate::git::{Connection, Pushed};
use crate::model::ClaimId;
use crate::ops::lookup::by_prefix;
use crate::ops::{Change, Lore, Scope};
use crate::store::purged::{self, Tombstone};
use crate::store::refs::{self, Line, REMOTES};
use crate::store::{Message, View};
use crate::text::count;

const LISTED_COPIES: usize = 20;
/// Each failure means that an agent's ref was pushed to in that very moment.
const AGENT_ATTEMPTS: usize = 5;

/// A claim that is about to be purged.
pub struct Doomed {
    pub tombstone: Tombstone,
    /// `None` when it is purged here already, and only the remote is left to do.
    pub leak: Option<Leak>,
}

#[derive(Default, Serialize)]
pub struct Purge {
    #[serde(flatten)]
    pub change: Change,
    /// Other claims that may hold the secret.
    pub copies: Vec<ClaimId>,
    /// Why the remote may still hold the text. The rest is done all the same.
    #[serde(skip)]
    pub unfinished: Option<Error>,
}

impl Lore {
    /// Finds the claim here or, failing that, on the memory remote.
    pub fn find_doomed(&self, id: &str) -> Result<Doomed> {
        self.caller.require_person("purge")?;
        let is_meant =
            |tombstone: &&Tombstone| id.len() >= 4 && tombstone.claim.to_string().starts_with(&id.to_lowercase());
        if let Some(tombstone) = self.tombstones()?.iter().find(is_meant) {
            return Ok(Doomed { tombstone: *tombstone, leak: None });
        }
        if let Some(doomed) = doomed_in(&self.view(&Scope::everyone())?, id)? {
            return Ok(doomed);
        }
        if let Some(remote) = Remote::for_memory(&self.git).filter(|_| !self.dry_run) {
            self.fetch_memory(&remote).map_err(|error| error.at(self.unknown_claim(id)))?;
            for (name, tip) in self.git.refs_under(&format!("{REMOTES}{}/", remote.name))? {
                let tip = refs::memory_commit(&self.git, tip, &name)?;
                if let Some(tombstone) = purged::tombstones(&self.git, tip.tree)?.iter().find(is_meant) {
                    return Ok(Doomed { tombstone: *tombstone, leak: None });
                }
                let main = Line::Main.tip(&self.git)?;
                if let Some(doomed) = doomed_in(&View::new(&self.git, main, vec![tip]), id)? {
                    return Ok(doomed);
                }
            }
        }
        Err(self.unknown_claim(id))
    }

    pub fn purge(&self, doomed: &Doomed) -> Result<Purge> {
        let (tombstone, mut purge) = (doomed.tombstone, Purge::default());
        let id = tombstone.claim.short();
        if self.dry_run {
            purge.change.notices.push(format!("claim {id} would be taken out of all history"));
            return self.with_copies(purge, doomed);
        }
        Ledger::update(&self.git, |ledger| ledger.purged_here.extend([tombstone.name()]));
        // The tombstone goes first. If the rest is cut short, the next purge or sync finishes it.
        self.transact(&Line::Main, &[], |transaction| {
            transaction.add_file(tombstone.path(), &tombstone.blob())?;
            Ok((Message::new(format!("Purge claim {id}")), ()))
        })?;
        purge.change.notices.extend(self.scrub(self.tombstones()?, &[], None)?);

        if let Some(remote) = Remote::for_memory(&self.git) {
            match self.sync(&remote, &Options { purging: true, lists_claims: false, ..Options::default() }) {
                Ok(sync) => {
                    purge.change.notices.extend(sync.notices_with_conflicts());
                    purge.change.notices.push(format!(
                        "{} no longer serves it, but its host may keep unreachable objects until it collects them",
                        remote.label()
                    ));
                }
                Err(error) => {
                    let message = format!("the claim is purged here, but not on the remote: {}", describe(&error));
                    let hint = format!("rotate the secret now; `git lore purge {id}` or the next sync finishes");
                    purge.unfinished = Some(Error::new(error.kind(), message).with_hint(hint));
                }
            }
        }
        purge.change.add_commit(self.git.read_ref(refs::MAIN)?);
        let mut purge = self.with_copies(purge, doomed)?;
        purge.change.notices.extend([
            "rotate the secret: clones that fetched it have it until they sync".to_owned(),
            "check .lore.md and its history too (`git log -p -- .lore.md`); code history is not rewritten".to_owned(),
        ]);
        Ok(purge)
    }

    fn with_copies(&self, mut purge: Purge, doomed: &Doomed) -> Result<Purge> {
        let Some(leak) = &doomed.leak else { return Ok(purge) };
        purge.copies = leak.copies(&self.view(&Scope::everyone())?)?;
        let listed: Vec<String> = purge.copies.iter().take(LISTED_COPIES).map(ClaimId::short).collect();
        if !listed.is_empty() {
            purge.change.notices.push(format!(
                "its subject or text is also in {}; purge any that hold the secret: {}",
                count(purge.copies.len(), "other claim"),
                listed.join(", ")
            ));
        }
        Ok(purge)
    }

    /// Takes purged text out of the agents' refs on the remote, once for each new tombstone.
    ///
    /// It comes after main is pushed. So whoever pushes an agent's ref meanwhile is seen here, or sees the tombstone.
    pub(super) fn purge_remote_agents(&self, remote: &Remote, options: &Options) -> Result<Option<String>> {
        let tombstones = self.tombstones()?.len();
        let is_done = Ledger::load(&self.git).agents_purged.get(&remote.name) == Some(&tombstones);
        if tombstones == 0 || is_done && !options.purging {
            return Ok(None);
        }
        let connection = remote.connect(&self.git, options.attended);
        let mut outcome = self.rewrite_remote_agents(remote, connection)?;
        for _ in 1..AGENT_ATTEMPTS {
            if matches!(outcome, Pushed::Rejected(_)) {
                outcome = self.rewrite_remote_agents(remote, connection)?;
            }
        }
        // The old histories came in again with the fetch.
        let notice = self.scrub_if_needed()?;
        if let Pushed::Rejected(error) = outcome {
            return Err(error);
        }
        Ledger::update(&self.git, |ledger| ledger.agents_purged.extend([(remote.name.clone(), tombstones)]));
        Ok(notice)
    }

    fn rewrite_remote_agents(&self, remote: &Remote, connection: Connection<'_>) -> Result<Pushed> {
        self.fetch_agents(remote, connection)?;
        for (name, theirs) in self.git.refs_under(&remote.tracking_ref(&Line::Agent(String::new())))? {
            let clean = self.without_purged(self.git.commit(theirs)?)?;
            if clean.id == theirs {
                continue;
            }
            let pushed = connection.push(clean.id, &remote.their_ref(&Line::Agent(name)), Some(theirs))?;
            if matches!(pushed, Pushed::Rejected(_)) {
                return Ok(pushed);
            }
        }
        Ok(Pushed::Done)
    }
}

fn doomed_in(view: &View<'_>, id: &str) -> Result<Option<Doomed>> {
    let Some(address) = by_prefix(view, &crate::index::Catalog::open(view)?, id)? else { return Ok(None) };
    let key = view.key(address.key)?;
    let leak = Leak::new(address.standing(&key)?.claim.as_ref().clone(), &key);
    Ok(Some(Doomed { tombstone: Tombstone { key: address.key, claim: address.claim }, leak: Some(leak) }))
}
