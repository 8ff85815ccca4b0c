//! Making one note of several that say the same.
//!
//! The merged note is a draft that replaces the first of its parts and absorbs the others.
//! `memory::absorbed` ends those when a person accepts it.

use std::sync::Arc;

use super::cue::CueChange;
use super::revise::{Grounds, Reviser, Revision, cite_again, require_live};
use super::support::{CITATION_LIMIT, Details, checked_triggers};
use super::text::{checked_cue, new_claim};
use crate::code::anchors::{AnchorKind, Checker, Freshness};
use crate::error::{Error, Result};
use crate::memory::{Change, Memory, Scope};
use crate::model::{Anchor, Claim, Key, Observed, Standing, State, Superseded, authority};
use crate::store::{Message, Transaction};

/// One of the notes to merge.
struct Part {
    key: Arc<Key>,
    note: Standing,
}

/// Whether a merged note could be as fresh as this one is, and no fresher.
pub fn is_mergeable(key: &Key, note: &Standing, checker: &Checker<'_>) -> bool {
    let judgement = checker.judge(key, note);
    matches!(judgement.freshness, Freshness::Fresh | Freshness::Unanchored)
        && !judgement.is_renewed
        && note.state != State::Contested
        && note.pending_removals.is_empty()
}

/// Rules for different files, or for different days, are different rules.
pub fn apply_alike(one: (&Key, &Standing), other: (&Key, &Standing)) -> bool {
    let reach = |(key, note): (&Key, &Standing)| {
        let areas = key.scope(note).unwrap_or_default();
        let mut patterns: Vec<String> = areas.iter().map(|area| area.pattern.clone()).collect();
        patterns.sort();
        let from = key.latest(note, |observed| observed.valid_from.clone());
        (patterns, from, key.latest(note, |observed| observed.until.clone()))
    };
    reach(one) == reach(other)
}

/// Writes `text` as one note for all of `ids`.
pub fn merge(memory: &Memory, ids: &[&str], text: &str, when: Option<&str>) -> Result<Change> {
    let addresses = memory.find_claims(&Scope::default(), ids)?;
    let when = checked_cue(when)?;
    let checker = memory.checker();
    let reviser = Reviser::new(memory, &checker)?;
    let (committed, ()) = memory.transact(&memory.own_ref(), &[], |transaction| {
        let mut parts = Vec::new();
        for address in &addresses {
            let key = transaction.key(address.key)?;
            parts.push(Part { note: address.standing(&key)?.clone(), key });
        }
        require_mergeable(&parts, &checker)?;
        let reworded =
            |part: &Part| new_claim(&part.note.claim.subject, &part.note.claim.predicate, text);
        let claims = parts.iter().map(reworded).collect::<Result<Vec<Claim>>>()?;
        // A note that has this text already cannot wait as a draft of itself.
        match parts.iter().zip(&claims).position(|(part, claim)| !part.key.is_live(claim.id())) {
            Some(first) => {
                parts.swap(0, first);
                write_merged(&reviser, transaction, &parts, &claims[first], when.clone())?;
            }
            None => ask_to_keep_first(memory, transaction, &parts)?,
        }
        Ok((Message::about("Merge", parts.iter().map(|part| part.note.claim.as_ref())), ()))
    })?;
    memory.embed_in_background();
    Ok(Change::new(committed, &checker))
}

fn require_mergeable(parts: &[Part], checker: &Checker<'_>) -> Result<()> {
    for Part { key, note } in parts {
        require_live(key, note)?;
        let id = note.id.short();
        if !is_mergeable(key, note, checker) {
            return Err(Error::input(format!(
                "note {id} is stale or in dispute, so it is not merged"
            ))
            .with_hint("merge the notes once a person has reviewed it"));
        }
        if !apply_alike((key, note), (&parts[0].key, &parts[0].note)) {
            return Err(Error::input(format!("note {id} applies to other files or other days"))
                .with_hint("such notes stay apart"));
        }
    }
    Ok(())
}

fn write_merged(
    reviser: &Reviser<'_, '_>,
    transaction: &mut Transaction<'_>,
    parts: &[Part],
    claim: &Claim,
    when: Option<String>,
) -> Result<()> {
    let [first, others @ ..] = parts else { return Ok(()) };
    let any = |field: fn(&Observed) -> Option<String>| {
        parts.iter().find_map(|part| part.key.latest(&part.note, field))
    };
    let any_cue = parts.iter().find_map(|part| part.key.cue(&part.note));
    let cue = when.or(any_cue.map(str::to_owned));
    let triggers = parts.iter().filter_map(|part| part.key.triggers(&part.note));
    let revision = Revision {
        claim: Some(claim.clone()),
        grounds: Some(Grounds::of_anchors(evidence_of_all(reviser, parts, claim)?)),
        details: Details {
            test: any(|observed| observed.test.clone()),
            falsifier: any(|observed| observed.falsifier.clone()),
            on: checked_triggers(triggers.flat_map(str::lines))?,
            scale: parts
                .iter()
                .find_map(|part| part.key.latest(&part.note, |observed| observed.scale)),
            ..Details::default()
        },
        cue: cue.map(CueChange::Set),
        absorbs: others.iter().map(|part| part.note.id).collect(),
        ..Revision::default()
    };
    reviser.revise(transaction, &first.key, &first.note, revision)?;
    Ok(())
}

/// The merged note goes stale as soon as any of its parts would have.
fn evidence_of_all(
    reviser: &Reviser<'_, '_>,
    parts: &[Part],
    merged: &Claim,
) -> Result<Vec<Anchor>> {
    let checker = reviser.checker;
    let mut evidence = Vec::new();
    for Part { key, note } in parts {
        let judged = checker.judge(key, note).evidence;
        let mut anchors = Vec::new();
        for located in &judged {
            if matches!(located.kind, AnchorKind::Lines | AnchorKind::Symbol | AnchorKind::File) {
                anchors.push(cite_again(reviser.memory, located, checker.code())?.anchor);
            }
        }
        if judged.iter().any(|located| located.kind == AnchorKind::Name) {
            anchors.extend(checker.prose_anchors(&note.claim));
        }
        for anchor in anchors {
            if !evidence.contains(&anchor) {
                evidence.push(anchor);
            }
        }
    }
    if evidence.is_empty() {
        evidence = checker.prose_anchors(merged);
    }
    if evidence.len() > CITATION_LIMIT {
        return Err(Error::input(format!(
            "the notes cite over {CITATION_LIMIT} places between them"
        ))
        .with_hint("such notes stay apart"));
    }
    Ok(evidence)
}

/// All the notes have the same text, so a person need only let the others go.
fn ask_to_keep_first(
    memory: &Memory,
    transaction: &mut Transaction<'_>,
    parts: &[Part],
) -> Result<()> {
    let [first, others @ ..] = parts else { return Ok(()) };
    for Part { key, note } in others {
        let ending =
            Superseded { successor: Some(first.note.id), waits: true, ..Superseded::default() };
        if let Some(event) = authority::supersede(key, note, memory.event(ending)?) {
            transaction.record(&note.claim, event)?;
        }
    }
    Ok(())
}
