//! Merging another line of memory into the caller's.

use std::collections::BTreeSet;

use serde::Serialize;

use super::resolve::{self, Stop};
use super::{Change, ClaimReport, Lore, describe_writer};
use crate::error::Result;
use crate::evidence::{Checker, Code};
use crate::git::Commit;
use crate::model::{ClaimId, Event, EventId, Key, KeyId, Rung, Standing, ladder, ontology};
use crate::store::layout::{self, Item};
use crate::store::origin::Origins;
use crate::store::refs::{self, Line};
use crate::store::validate::{self, Secrets};
use crate::store::{Message, Transaction, fork_point, tree};
use crate::text::one_line;

#[derive(Debug, Default, Serialize)]
pub struct Merge {
    #[serde(flatten)]
    pub change: Change,
    #[serde(flatten)]
    pub rulings: Rulings,
}

#[derive(Debug, Default, Serialize)]
pub struct Rulings {
    pub decisions: Vec<Decision>,
    pub conflicts: Vec<Conflict>,
}

#[derive(Debug, Serialize)]
pub struct Decision {
    pub subject: String,
    pub predicate: String,
    pub rung: Rung,
    /// Null when a retraction won.
    pub winner: Option<ClaimId>,
    pub loser: ClaimId,
}

#[derive(Debug, Serialize)]
pub struct Conflict {
    pub subject: String,
    pub predicate: String,
    pub ours: Side,
    pub theirs: Side,
    /// The command that settles it in favour of theirs.
    pub resolve: String,
}

#[derive(Debug, Serialize)]
pub struct Side {
    #[serde(flatten)]
    pub claim: ClaimReport,
    pub written_by: String,
    pub time: Option<String>,
}

/// A commit to merge, and what to call it.
pub(super) struct Source {
    pub commit: Commit,
    pub label: String,
}

impl Lore {
    /// Merges an agent, a remote's memory or any memory commit into the caller's own ref.
    pub fn merge(&self, name: &str) -> Result<Merge> {
        let commit = refs::resolve(&self.git, name, &self.own_line())?;
        let label = refs::find_agent(&self.git, name)?.map_or_else(|| one_line(name), |agent| format!("agent {agent}"));
        let commit = if refs::find_agent(&self.git, name)?.is_some() {
            commit
        } else {
            self.admit(commit.id, &label, Secrets::Refused)?
        };
        let (commit, notices) = match self.caller.agent() {
            None => self.obey_tombstones(commit)?,
            Some(_) => (self.without_purged(commit)?, Vec::new()),
        };
        let mut merge = self.merge_all_or_none("Merge", &[Source { commit, label }])?;
        merge.change.notices.extend(notices);
        Ok(merge)
    }

    /// Merges one agent, or every agent, into main.
    pub fn promote(&self, name: Option<&str>) -> Result<Merge> {
        self.caller.require_person("promote")?;
        let names = match name {
            Some(name) => vec![refs::require_agent(&self.git, name)?],
            None => refs::agent_names(&self.git)?,
        };
        let mut sources = Vec::new();
        for name in names {
            if let Some(commit) = Line::Agent(name.clone()).tip(&self.git)? {
                sources.push(Source { commit: self.without_purged(commit)?, label: format!("agent {name}") });
            }
        }
        self.merge_all_or_none("Promote", &sources)
    }

    /// One merge commit for each source, so that each can be reverted alone. A conflict stops them all.
    fn merge_all_or_none(&self, verb: &str, sources: &[Source]) -> Result<Merge> {
        let (line, checker) = (self.own_line(), self.checker());
        let mut merge = Merge::default();
        let warnings = |source: &Source| -> Result<Vec<String>> {
            let Line::Main = line else { return Ok(Vec::new()) };
            let ours = line.tip(&self.git)?.map_or(self.git.empty_tree(), |ours| ours.tree);
            Ok(validate::doubts(&self.git, ours, source.commit.tree)?.warnings().collect())
        };
        if sources.len() > 1 || self.dry_run {
            let mut rehearsal = Transaction::begin(&self.git, &line, &[])?;
            for source in sources {
                self.merge_into(&mut rehearsal, &source.commit, &mut merge.rulings)?;
            }
            if !merge.rulings.conflicts.is_empty() {
                return self.stopped(merge, sources);
            }
            if self.dry_run {
                merge.change = Change::new(rehearsal.rehearse()?, &checker);
                for source in sources {
                    merge.change.notices.extend(warnings(source)?);
                }
                return Ok(merge);
            }
            merge.rulings = Rulings::default();
        }
        if line == Line::Main && !sources.is_empty() {
            self.start_main()?;
        }
        for source in sources {
            let warnings = warnings(source)?;
            let (committed, rulings) = self.transact(&line, &[], |transaction| {
                let mut rulings = Rulings::default();
                if !transaction.has_merged(&source.commit)? {
                    self.merge_into(transaction, &source.commit, &mut rulings)?;
                }
                if !rulings.conflicts.is_empty() {
                    transaction.abandon();
                }
                Ok((merge_message(&format!("{verb} {}", source.label), &rulings), rulings))
            })?;
            if !rulings.conflicts.is_empty() {
                merge.rulings.conflicts = rulings.conflicts;
                return self.stopped(merge, sources);
            }
            merge.change.add(committed, &checker);
            merge.change.notices.extend(warnings);
            merge.change.notices.extend(self.reverts_in_the_way(source)?);
            merge.rulings.decisions.extend(rulings.decisions);
        }
        Ok(merge)
    }

    fn stopped(&self, mut merge: Merge, sources: &[Source]) -> Result<Merge> {
        if merge.change.commit.is_none() {
            merge.rulings.decisions.clear();
        }
        if !self.dry_run {
            Stop::new(sources.iter().map(|source| source.commit.id).collect(), &merge.rulings.conflicts)
                .save(&self.git)?;
        }
        Ok(merge)
    }

    /// Takes the commit's entries into the transaction and rules on every key that both sides changed.
    pub(super) fn merge_into(
        &self,
        transaction: &mut Transaction<'_>,
        theirs: &Commit,
        rulings: &mut Rulings,
    ) -> Result<()> {
        // Everyone who merges on the same commit must reach the same decisions, whatever their work tree holds.
        let at_head = Checker::new(Code::committed(&self.git), self.now);
        let checker = self.checker();
        let mut shared = transaction.absorb(theirs)?;
        // The ontology first: it says which of the other keys need a decision.
        shared.sort_by_key(|(_, ours)| ours.any_claim().and_then(ontology::described_predicate).is_none());
        for (key_id, ours) in shared {
            let Some(predicate) = ours.any_claim().map(|claim| &claim.predicate) else { continue };
            let their_log = layout::read(&self.git, theirs.tree, key_id)?;
            let merged = ladder::merge(&ours, &their_log, transaction.cardinality(predicate)?, &|key, claim| {
                at_head.is_stale(key, claim)
            });
            rulings.record(transaction, key_id, merged, &checker)?;
        }
        Ok(())
    }

    /// Names the reverts that keep the source's own events from counting.
    fn reverts_in_the_way(&self, source: &Source) -> Result<Vec<String>> {
        let Some(tip) = self.own_line().tip(&self.git)? else { return Ok(Vec::new()) };
        // A purge may have erased the fork point. Then more keys are looked at, with the same result.
        let start = fork_point(&source.commit)
            .and_then(|id| self.git.commit(id).ok())
            .map_or(self.git.empty_tree(), |start| start.tree);
        let view = self.view(&Default::default())?;
        let mut undoings: BTreeSet<(KeyId, EventId)> = BTreeSet::new();
        for group in tree::gained_items(&self.git, start, source.commit.tree)?.chunk_by(|one, next| one.0 == next.0) {
            let key_id = group[0].0;
            // Only an event that the source lacks can have undone its work behind its back.
            if layout::items(&self.git, tip.tree, key_id)?.len()
                == layout::items(&self.git, source.commit.tree, key_id)?.len()
            {
                continue;
            }
            let key = view.key(key_id)?;
            let undoing = |(_, item): &(KeyId, Item)| if let Item::Event(id) = item { key.undone_by(id) } else { None };
            undoings.extend(group.iter().filter_map(undoing).map(|undoing| (key_id, undoing)));
        }
        let mut origins = Origins::new(&self.git, view.commits().cloned().collect());
        let mut reverts = BTreeSet::new();
        for (key, undoing) in undoings {
            reverts.extend(origins.of(&layout::path(key, Item::Event(undoing)))?.map(|commit| commit.id));
        }
        let explain = |revert| {
            format!(
                "what {} wrote was undone by a revert; to bring it back, run `git lore revert {revert}`",
                source.label
            )
        };
        Ok(reverts.into_iter().map(explain).collect())
    }
}

pub(super) fn merge_message(title: &str, rulings: &Rulings) -> Message {
    let decided = rulings
        .decisions
        .iter()
        .map(|decision| format!("decided by {}: {} ({})", decision.rung, decision.subject, decision.predicate));
    let contested =
        rulings.conflicts.iter().map(|conflict| format!("contested: {} ({})", conflict.subject, conflict.predicate));
    decided.chain(contested).fold(Message::new(title), Message::line)
}

fn report_decision(key: &Key, decision: &Event) -> Option<Decision> {
    let claim_of = |events: &[EventId]| key.log.events.get(events.first()?)?.claim;
    let loser = key.standing(claim_of(&decision.overrides)?).filter(|loser| !loser.state.is_live())?;
    let rung = decision.rung?;
    Some(Decision {
        subject: loser.claim.subject.clone(),
        predicate: loser.claim.predicate.clone(),
        rung,
        winner: claim_of(&decision.winners).filter(|_| rung != Rung::Retraction),
        loser: loser.id,
    })
}

impl Rulings {
    /// Stores the ladder's decisions on one key, and notes them and its conflicts.
    pub(super) fn record(
        &mut self,
        transaction: &mut Transaction<'_>,
        key_id: KeyId,
        merged: ladder::Merged,
        checker: &Checker<'_>,
    ) -> Result<()> {
        for decision in merged.decisions {
            self.decisions.extend(report_decision(&merged.key, &decision));
            transaction.add_event(key_id, decision)?;
        }
        for (our_id, their_id) in merged.conflicts {
            let sides = merged.key.standing(our_id).zip(merged.key.standing(their_id));
            self.conflicts.extend(sides.map(|(ours, theirs)| Conflict::new(&merged.key, ours, theirs, checker)));
        }
        Ok(())
    }
}

impl Conflict {
    pub(super) fn new(key: &Key, ours: &Standing, theirs: &Standing, checker: &Checker<'_>) -> Self {
        let side = |standing: &Standing| {
            let taught = key.basis(standing).next_back();
            Side {
                claim: ClaimReport::new(key, standing, checker),
                written_by: taught.map(describe_writer).unwrap_or_default(),
                time: taught.and_then(|event| event.time.clone()),
            }
        };
        Self {
            subject: ours.claim.subject.clone(),
            predicate: ours.claim.predicate.clone(),
            ours: side(ours),
            theirs: side(theirs),
            resolve: resolve::command_for(&theirs.claim, &theirs.id.short()),
        }
    }
}
