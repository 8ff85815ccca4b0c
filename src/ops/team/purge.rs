//! Taking a leaked secret out of all history: the one rewrite.

use std::collections::BTreeSet;

use super::arrival::describe;
use super::sync::{Options, Sync};
use super::{Ledger, Remote};
use crate::error::{Error, Result};
use crate::git::{Commit, Oid, Pushed};
use crate::index;
use crate::model::{Claim, Event, Kind, authority};
use crate::ops::{Change, Lore, Scope};
use crate::store::purged::{self, Tombstone};
use crate::store::refs::{self, Line, REMOTES};
use crate::store::{Message, View};
use crate::text::count;

/// A claim that is about to be purged.
pub struct Doomed {
    pub tombstone: Tombstone,
    /// `None` when it is purged here already, and only the remote is left to do.
    pub claim: Option<Claim>,
}

impl Lore {
    /// Finds the claim here or, failing that, on the memory remote.
    pub fn find_doomed(&self, id: &str) -> Result<Doomed> {
        self.caller.require_person("purge")?;
        let is_meant =
            |tombstone: &&Tombstone| id.len() >= 4 && tombstone.claim.to_string().starts_with(&id.to_lowercase());
        if let Some(tombstone) = self.tombstones()?.iter().find(is_meant) {
            return Ok(Doomed { tombstone: *tombstone, claim: None });
        }
        let address = self.find_claim(&Scope::everyone(), id).or_else(|error| {
            let Some(remote) = Remote::for_memory(&self.git).filter(|_| !self.dry_run) else { return Err(error) };
            let Ok(Some(theirs)) = self.fetch_memory(&remote) else { return Err(error) };
            self.find_claim(&Scope { rev: Some(theirs.to_string()), ..Scope::default() }, id)
        })?;
        let claim = self.view(&Scope::everyone())?.log(address.key)?.claims.get(&address.claim).cloned();
        Ok(Doomed {
            tombstone: Tombstone { key: address.key, claim: address.claim },
            claim: claim.map(|claim| claim.as_ref().clone()),
        })
    }

    pub fn purge(&self, doomed: &Doomed) -> Result<Change> {
        let mut change = Change::default();
        if self.dry_run {
            return Ok(change.with_notices([format!(
                "claim {} would be taken out of all history",
                doomed.tombstone.claim.short()
            )]));
        }
        let ended_by_it = self.ended_by(doomed.tombstone)?;
        // The tombstone goes first. If the rest is cut short, running the purge again finishes it.
        self.transact(&Line::Main, &[], |transaction| {
            transaction.add_file(doomed.tombstone.path(), &doomed.tombstone.blob())?;
            Ok((Message::new(format!("Purge claim {}", doomed.tombstone.claim.short())), ()))
        })?;
        change.notices.extend(self.scrub(&self.tombstones()?, &[])?);
        self.keep_superseded(&ended_by_it)?;

        if let Some(remote) = Remote::for_memory(&self.git) {
            let unfinished = |error: Error| {
                let id = doomed.tombstone.claim.short();
                Error::new(
                    error.kind(),
                    format!("the claim is purged here, but not on the remote: {}", describe(&error)),
                )
                .with_hint(format!("rotate the secret now, and run `git lore purge {id}` again to finish"))
            };
            change.notices.extend(self.purge_remote(&remote).map_err(unfinished)?);
            change.notices.push(format!(
                "{} no longer serves it, but its host may keep unreachable objects until it collects them",
                remote.label()
            ));
        }
        change.add_commit(self.git.read_ref(refs::MAIN)?);
        change.notices.extend(doomed.claim.as_ref().map(|claim| self.other_copies(claim)).transpose()?.flatten());
        change.notices.push("rotate the secret: clones that fetched it have it until they sync".to_owned());
        change.notices.push(
            "check .lore.md and its history too (`git log -p -- .lore.md`); code history is not rewritten".to_owned(),
        );
        Ok(change)
    }

    fn purge_remote(&self, remote: &Remote) -> Result<Vec<String>> {
        self.fetch_memory(remote)?;
        let fetched: Vec<Oid> = self.git.refs_under(REMOTES)?.into_iter().map(|(_, id)| id).collect();
        let mut sync = Sync::default();
        self.exchange(
            remote,
            &Line::Main,
            &Options { purging: true, lists_claims: false, ..Options::default() },
            &mut sync,
        )?;
        for (name, theirs) in self.git.refs_under(&remote.tracking_ref(&Line::Agent(String::new())))? {
            let clean = self.without_purged(self.git.commit(theirs)?)?;
            if clean.id != theirs
                && let Pushed::Rejected(error) = remote.connect(&self.git, true).push(
                    clean.id,
                    &remote.their_ref(&Line::Agent(name)),
                    Some(theirs),
                )?
            {
                return Err(error);
            }
        }
        // The remote's old history came in again with the fetch.
        let mut notices = sync.notices_with_conflicts();
        notices.extend(self.scrub(&self.tombstones()?, &fetched)?);
        Ok(notices)
    }

    /// The values that the claim has superseded. They must not come back when its events go.
    fn ended_by(&self, tombstone: Tombstone) -> Result<Vec<Claim>> {
        let key = View::new(&self.git, Line::Main.tip(&self.git)?, Vec::new()).key(tombstone.key)?;
        let dead = key.standings.iter().filter(|standing| !standing.state.is_live() && standing.id != tombstone.claim);
        Ok(dead.map(|standing| standing.claim.as_ref().clone()).collect())
    }

    fn keep_superseded(&self, claims: &[Claim]) -> Result<()> {
        let event =
            Event { reason: Some("the value that replaced it was purged".into()), ..self.event(Kind::Superseded)? };
        let keep = |transaction: &mut crate::store::Transaction<'_>| {
            for claim in claims {
                let key = transaction.key(claim.key())?;
                let revived = key.standing(claim.id()).filter(|standing| standing.state.is_live());
                if let Some(event) = revived.and_then(|revived| authority::remove(&key, revived, event.clone())) {
                    transaction.record(claim, event)?;
                }
            }
            Ok((Message::new("Keep what a purged claim had superseded"), ()))
        };
        self.transact(&Line::Main, &[], keep).map(drop)
    }

    fn other_copies(&self, purged: &Claim) -> Result<Option<String>> {
        let mut ids = Vec::new();
        for key in self.view(&Scope::everyone())?.scan()? {
            let shares_text = |claim: &Claim| {
                claim.subject == purged.subject || purged.object.len() >= 8 && claim.object.contains(&purged.object)
            };
            ids.extend(
                key?.standings
                    .iter()
                    .filter(|standing| shares_text(&standing.claim))
                    .map(|standing| standing.id.short()),
            );
        }
        let listed = ids.iter().take(10).cloned().collect::<Vec<_>>().join(", ");
        Ok((!ids.is_empty()).then(|| {
            format!(
                "its subject or text is also in {}; purge any that hold the secret: {listed}",
                count(ids.len(), "other claim")
            )
        }))
    }

    fn tombstones(&self) -> Result<BTreeSet<Tombstone>> {
        Line::Main.tip(&self.git)?.map_or(Ok(BTreeSet::new()), |main| purged::tombstones(&self.git, main.tree))
    }

    /// Drops from this clone the text that an arriving commit, or main itself, has tombstones for.
    pub(in crate::ops) fn obey_tombstones(&self, arrived: &Commit) -> Result<Vec<String>> {
        let mut tombstones = self.tombstones()?;
        let known = tombstones.len();
        tombstones.extend(purged::tombstones(&self.git, arrived.tree)?);
        // While the sender's purge is unfinished, its old history is needed for the merge.
        if tombstones.is_empty() || self.dry_run || purged::holds_any(&self.git, arrived.tree, &tombstones)? {
            return Ok(Vec::new());
        }
        // A tombstone that is new here is worth a look at every ref and reflog.
        let mut tips = Vec::from_iter(self.last_merged());
        if tombstones.len() > known {
            tips.extend(self.past_and_present(&self.memory_refs()?)?);
        }
        for line in refs::all_lines(&self.git)? {
            tips.extend(self.git.read_ref(&line.ref_name())?);
        }
        if self.split_by_text(tips, &tombstones)?.0.is_empty() {
            return Ok(Vec::new());
        }
        let mut notices =
            vec!["a claim was purged: its text is now out of this clone's memory and history too".to_owned()];
        notices.extend(self.scrub(&tombstones, &[arrived.id])?);
        Ok(notices)
    }

    /// The commit, or its twin in a history without the text that main has tombstones for.
    pub(in crate::ops) fn without_purged(&self, commit: Commit) -> Result<Commit> {
        let mut tombstones = self.tombstones()?;
        tombstones.extend(purged::tombstones(&self.git, commit.tree)?);
        if self.dry_run || !purged::holds_any(&self.git, commit.tree, &tombstones)? {
            return Ok(commit);
        }
        let clean: Vec<Oid> = self.git.read_ref(refs::MAIN)?.into_iter().collect();
        let rewritten = purged::rewrite(&self.git, &mut self.git.writer()?, &[commit.id], &clean, &tombstones)?;
        self.git.commit(*rewritten.commits.get(&commit.id).unwrap_or(&commit.id))
    }

    /// Rewrites this clone's refs, and erases the old history from reflogs, caches and the disk.
    /// `also` are further commits that were fetched.
    fn scrub(&self, tombstones: &BTreeSet<Tombstone>, also: &[Oid]) -> Result<Option<String>> {
        let mut writer = self.git.writer()?;
        let names = self.memory_refs()?;
        let tips = [also.to_vec(), Vec::from_iter(self.last_merged()), self.past_and_present(&names)?].concat();
        let (tainted, clean) = self.split_by_text(tips, tombstones)?;
        let rewritten = purged::rewrite(&self.git, &mut writer, &tainted, &clean, tombstones)?;
        for name in &names {
            let Some(old) = self.git.read_ref(name)? else { continue };
            match rewritten.commits.get(&old) {
                Some(new) if name == refs::MAIN || name.starts_with(refs::AGENTS) => {
                    writer.swap_ref(name, Some(old), *new, "lore: purge")?;
                }
                // The remote's refs are fetched again when they are needed.
                Some(_) => drop(writer.delete_ref(name, old)?),
                None => {}
            }
            self.git.clear_reflog(name)?;
        }
        index::discard(&self.git)?;
        // Copies of the exported file, and logged searches, may hold the text too.
        self.forget_bases()?;
        self.forget_reads()?;
        let holders = self.git.holders_of(&rewritten.roots)?;
        if !holders.is_empty() {
            return Ok(Some(format!(
                "the old history stays on this disk, since these lead to it: {}; remove them and run `git gc --prune=now`",
                holders.join(", ")
            )));
        }
        writer.erase(&rewritten.doomed).map(|()| None)
    }

    /// This clone's own refs, and its copies of remotes' refs.
    fn memory_refs(&self) -> Result<Vec<String>> {
        let mut names: Vec<String> = refs::all_lines(&self.git)?.iter().map(Line::ref_name).collect();
        let branch = Remote::for_memory(&self.git).and_then(|remote| remote.branch_tracking_ref());
        for prefix in branch.iter().map(|branch| format!("{branch}-agent/")).chain([REMOTES.to_owned()]) {
            names.extend(self.git.refs_under(&prefix)?.into_iter().map(|(name, _)| format!("{prefix}{name}")));
        }
        names.extend(branch);
        Ok(names)
    }

    /// A ref's earlier values count too: after a forced update, only its reflog leads to them.
    fn past_and_present(&self, names: &[String]) -> Result<Vec<Oid>> {
        let mut tips = Vec::new();
        for name in names {
            tips.extend(self.git.read_ref(name)?.into_iter().chain(self.git.reflog_values(name)));
        }
        Ok(tips)
    }

    /// What the remote had before the last fetch, to which no ref may lead any more.
    fn last_merged(&self) -> Option<Oid> {
        Ledger::load(&self.git).merged(&Remote::for_memory(&self.git)?.tracking_ref(&Line::Main))
    }

    /// The memory commits that hold purged text, and those that do not.
    fn split_by_text(&self, commits: Vec<Oid>, tombstones: &BTreeSet<Tombstone>) -> Result<(Vec<Oid>, Vec<Oid>)> {
        let (mut tainted, mut clean) = (Vec::new(), Vec::new());
        for id in BTreeSet::from_iter(commits) {
            let Ok(commit) = refs::memory_commit(&self.git, id, "a ref") else { continue };
            if purged::holds_any(&self.git, commit.tree, tombstones)? { &mut tainted } else { &mut clean }.push(id);
        }
        Ok((tainted, clean))
    }
}
