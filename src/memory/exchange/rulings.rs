//! Merging another commit into a transaction, and what the ladder ruled on it.

use serde::{Deserialize, Serialize};

use crate::code::anchors::{Checker, Code};
use crate::error::Result;
use crate::git::{Commit, Git, Oid, StateFile};
use crate::memory::{Change, ClaimReport, Memory, Notice, describe_writer};
use crate::model::{Claim, ClaimId, Event, EventId, Key, KeyId, Rung, Standing, ladder, ontology};
use crate::store::{Message, Transaction, layout};
use crate::support::files::OnPath;
use crate::support::text::shell_word;

#[derive(Debug, Default, Serialize)]
pub struct Merge {
    #[serde(flatten)]
    pub change: Change,
    #[serde(flatten)]
    pub rulings: Rulings,
    /// The last merge commit that this command made.
    #[serde(skip)]
    pub last_merge: Option<String>,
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

/// Takes the commit's entries into the transaction and rules on every key that both sides changed.
pub fn merge_into(
    memory: &Memory,
    transaction: &mut Transaction<'_>,
    theirs: &Commit,
    rulings: &mut Rulings,
) -> Result<()> {
    // Everyone who merges on the same commit must reach the same decisions, whatever their work
    // tree holds.
    let at_head = Checker::new(Code::committed(&memory.git), memory.now);
    let checker = memory.checker();
    let mut shared = transaction.absorb(theirs)?;
    // The ontology first: it says which of the other keys need a decision.
    shared.sort_by_key(|(_, ours)| {
        ours.any_claim().and_then(ontology::described_predicate).is_none()
    });
    for (key_id, ours) in shared {
        let Some(predicate) = ours.any_claim().map(|claim| &claim.predicate) else { continue };
        let their_log = layout::read(&memory.git, theirs.tree, key_id)?;
        let cardinality = transaction.cardinality(predicate)?;
        let is_stale = |key: &Key, standing: &Standing| at_head.is_stale(key, standing);
        let merged = ladder::merge(&ours, &their_log, cardinality, &is_stale);
        rulings.record(transaction, key_id, merged, &checker)?;
    }
    Ok(())
}

pub fn merge_message<'a>(title: &str, rulings: impl IntoIterator<Item = &'a Rulings>) -> Message {
    let mut message = Message::new(title);
    for rulings in rulings {
        for Decision { rung, subject, predicate, .. } in &rulings.decisions {
            message = message.line(format!("decided by {rung}: {subject} ({predicate})"));
        }
        for Conflict { subject, predicate, .. } in &rulings.conflicts {
            message = message.line(format!("contested: {subject} ({predicate})"));
        }
    }
    message
}

fn report_decision(key: &Key, decision: &Event) -> Option<Decision> {
    let claim_of = |events: &[EventId]| key.log.events.get(events.first()?)?.claim;
    let loser =
        key.standing(claim_of(decision.overrides())?).filter(|loser| !loser.state.is_live())?;
    let rung = decision.rung()?;
    let winner = match rung {
        Rung::Retraction => None,
        Rung::Correction => {
            let correction = key.log.events.get(decision.parents.first()?);
            correction.and_then(|correction| correction.successor().or(correction.claim))
        }
        _ => claim_of(decision.backed()),
    };
    Some(Decision {
        subject: loser.claim.subject.clone(),
        predicate: loser.claim.predicate.clone(),
        rung,
        winner,
        loser: loser.id,
    })
}

impl Rulings {
    /// Stores the ladder's decisions on one key, and notes them and its conflicts.
    pub fn record(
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
            if let Some(ours) = merged.key.standing(our_id)
                && let Some(theirs) = merged.key.standing(their_id)
            {
                self.conflicts.push(Conflict::new(&merged.key, ours, theirs, checker));
            }
        }
        Ok(())
    }
}

impl Conflict {
    pub fn new(key: &Key, ours: &Standing, theirs: &Standing, checker: &Checker<'_>) -> Self {
        let side = |standing: &Standing| {
            let taught = key.basis(standing).next_back();
            Side {
                claim: ClaimReport::new(key, standing, checker),
                written_by: taught.map(describe_writer).unwrap_or_default(),
                time: taught.and_then(|event| event.writer.time.clone()),
            }
        };
        Self {
            subject: ours.claim.subject.clone(),
            predicate: ours.claim.predicate.clone(),
            ours: side(ours),
            theirs: side(theirs),
            resolve: command_for(&theirs.claim, &theirs.id.short()),
        }
    }
}

impl Merge {
    /// The notices, and a line for conflicts, for callers that show no full report.
    pub fn notices_with_conflicts(self) -> Vec<Notice> {
        let conflicts = self.rulings.conflicts.len();
        let mut notices = self.change.notices;
        if conflicts > 0 {
            notices.push(Notice::Contested(conflicts));
        }
        notices
    }
}

/// What the last merge with conflicts was about. It gives `ours` and `theirs` their meaning, and
/// losing it only means naming a value by its id.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct MergeState {
    pub sources: Vec<String>,
    pub sides: Vec<(KeyId, ClaimId, ClaimId)>,
}

impl MergeState {
    pub fn new(sources: Vec<Oid>, conflicts: &[Conflict]) -> Self {
        let sides = |conflict: &Conflict| {
            (
                KeyId::of(&conflict.subject, &conflict.predicate),
                conflict.ours.claim.id,
                conflict.theirs.claim.id,
            )
        };
        Self {
            sources: sources.iter().map(Oid::to_string).collect(),
            sides: conflicts.iter().map(sides).collect(),
        }
    }

    pub fn save(&self, git: &Git) -> Result<()> {
        let path = git.state_path(StateFile::LastConflicts);
        let write = || git.sharing().replace(&path, &serde_json::to_vec(self)?);
        write().on("write", &path)
    }

    pub fn load(git: &Git) -> Result<Self> {
        let path = git.state_path(StateFile::LastConflicts);
        let read = || match crate::support::files::read_if_present(&path)? {
            Some(json) => Ok(serde_json::from_slice(&json)?),
            None => Ok(Self::default()),
        };
        read().on("read", &path).map_err(|error| {
            error.with_hint(
                "it says which value is ours and which is theirs; name the value by its id instead",
            )
        })
    }
}

/// The command that settles the claim's key with the given `--take`.
pub fn command_for(claim: &Claim, take: &str) -> String {
    let key = format!("{} {}", shell_word(&claim.subject), shell_word(&claim.predicate));
    let options = format!("--take {take} --reason 'why'");
    if claim.subject.starts_with('-') || claim.predicate.starts_with('-') {
        format!("git lore resolve {options} -- {key}")
    } else {
        format!("git lore resolve {key} {options}")
    }
}
