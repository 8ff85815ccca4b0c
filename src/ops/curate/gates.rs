//! What a curated note must pass before it is written.

use serde::Deserialize;
use serde_json::Value;

use super::conversation::Conversation;
use crate::error::{Error, Result};
use crate::memory::{Change, Memory, Scope};
use crate::model::{Cardinality, Claim, ClaimId, KeyId, State, authority, ontology, policy};
use crate::ops::jobs::ledger::{self, Curated, Ledger, NOTES_PER_SESSION};
use crate::ops::jobs::{Outcome, answer};
use crate::ops::notes;
use crate::ops::notes::advice::near_duplicates;
use crate::ops::notes::support::Support;
use crate::ops::notes::text::new_claim;
use crate::ops::notes::write::Request;
use crate::search::fulltext::Analyzer;
use crate::search::index::{Catalog, Tag, overlap, terms_of};
use crate::sessions::{Role, Store};
use crate::support::text::excerpt;

/// In characters. A note must be shorter.
const NOTE_LIMIT: usize = 1200;
/// The share of terms in common. Lower than for twins: a person has already said no once.
const LIKE_REJECTED: f64 = 0.5;

#[derive(Deserialize)]
struct Note {
    subject: String,
    predicate: String,
    object: String,
    when: Option<String>,
    #[serde(default)]
    files: Vec<String>,
    quote: String,
    replaces: Option<String>,
}

pub fn apply(curator: &Memory, session: &str, answer: &str, outcome: &mut Outcome) -> Result<()> {
    let conversation = Conversation::named(curator, &Store::open_or_empty()?, session)?;
    let ledger = Ledger::read(curator)?;
    let name = ledger::name_of(&conversation.report);
    if !ledger.is_due(&conversation.report) {
        return Err(Error::input(format!("session {name} has been curated"))
            .with_hint("nothing is left to do"));
    }
    let mut done = ledger.curated.get(&name).copied().unwrap_or_default();
    for entry in answer::entries(answer, "notes")? {
        let written = if done.notes < NOTES_PER_SESSION {
            write(curator, &conversation, &entry)
        } else {
            Err(Error::input(format!("a session gives at most {NOTES_PER_SESSION} notes")))
        };
        let turn = written.as_ref().ok().map(|(_, turn)| turn.clone());
        let title = excerpt(entry["subject"].as_str().unwrap_or("a note"), 80);
        if outcome.take(curator, title, written.map(|(change, _)| change))? {
            done.notes += 1;
            // Noted at once, so that a kill cannot lead to more notes than are allowed.
            Ledger::update(curator, |ledger| {
                ledger.turns.extend(turn);
                ledger.curated.insert(name.clone(), done);
            })?;
        }
    }
    let done = Curated { messages: conversation.report.message_count, ..done };
    Ledger::update(curator, |ledger| {
        ledger.curated.insert(name, done);
    })
}

/// Gives the change, and the claim with the message that it quotes.
fn write(
    curator: &Memory,
    conversation: &Conversation,
    entry: &Value,
) -> Result<(Change, (ClaimId, String))> {
    let Note { subject, predicate, object, when, files, quote, replaces } = answer::fields(entry)?;
    require_short(&object)?;
    let message = conversation.quoting(&quote)?;
    let replaced = replaces.map(|id| notes::peek(curator, &id)).transpose()?;
    let claim = match &replaced {
        Some(old) => new_claim(&old.subject, &old.predicate, &object)?,
        None => new_claim(&subject, &predicate, &object)?,
    };
    let is_setting = policy::is_setting(&claim) || ontology::described_predicate(&claim).is_some();
    if is_setting || claim.subject.starts_with(ontology::WORK_PREFIX) {
        return Err(Error::denied("it is a setting or a work item, and no note"));
    }
    require_new(curator, &claim, replaced.as_ref().map(Claim::id))?;
    // A subagent's prompt is another agent's word.
    let told = message.role == Role::User
        && message.thread.is_empty()
        && conversation.report.parent.is_none();
    let support = Support { when, files, told, ..Support::default() };
    let turn = (claim.id(), message.id.to_string());
    let change = match replaced {
        Some(old) => notes::supersede(curator, &old.id().to_string(), &object, support)?,
        None => notes::write(
            curator,
            vec![Request { subject, predicate, object, support, ..Request::default() }],
        )?,
    };
    Ok((change, turn))
}

pub fn require_short(object: &str) -> Result<()> {
    let length = object.chars().count();
    if length >= NOTE_LIMIT {
        return Err(Error::input(format!(
            "it has {length} characters, and must be under {NOTE_LIMIT}"
        )));
    }
    Ok(())
}

/// Refuses what any ref holds already, and what a person has rejected, in these words or in others.
fn require_new(curator: &Memory, claim: &Claim, replaced: Option<ClaimId>) -> Result<()> {
    let view = curator.view(&Scope::everyone())?;
    let catalog = Catalog::open(&view)?;
    let own = view.key(claim.key())?;
    let is_rival = |id: ClaimId| own.cardinality == Cardinality::One || id == claim.id();
    let mut twins: Vec<(KeyId, ClaimId)> = own
        .standings
        .iter()
        .filter(|old| is_rival(old.id))
        .map(|old| (claim.key(), old.id))
        .collect();
    let alike = near_duplicates(&view, &catalog, claim)?;
    twins.extend(alike.iter().map(|twin| (KeyId::of(&twin.subject, &twin.predicate), twin.id)));
    // Search ranks no retracted claim.
    let mut analyzer = Analyzer::new();
    let terms = terms_of(&mut analyzer, claim);
    for id in catalog.keys(Tag::State(State::Retracted))? {
        for old in view.key(id)?.standings.iter().filter(|old| old.state == State::Retracted) {
            let is_alike = overlap(&terms, &terms_of(&mut analyzer, &old.claim)) >= LIKE_REJECTED;
            if is_alike {
                twins.push((id, old.id));
            }
        }
    }
    for (key, id) in twins {
        let key = view.key(key)?;
        let Some(twin) = key.standing(id) else { continue };
        let is_rejected =
            twin.state == State::Retracted && authority::removal_by_person(&key, twin).is_some();
        let is_same_key = replaced.is_some() && twin.claim.key() == claim.key();
        let is_live = twin.state.is_live();
        let problem = if is_live && id == claim.id() {
            "memory holds it already as"
        } else if is_live && !is_same_key {
            "it does not replace its twin,"
        } else if is_rejected {
            "a person has rejected the like of it,"
        } else {
            continue;
        };
        return Err(Error::denied(format!("{problem} {}", id.short())));
    }
    Ok(())
}
