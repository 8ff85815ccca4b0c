//! Remnants: what stays of a purged claim's events, so that the values they ended stay ended.
//!
//! A remnant holds no text of the claim, and follows from its event alone. So clones that purge
//! apart write the same ones, and a revert in one clone undoes the remnant that another wrote.

use std::collections::BTreeSet;

use super::{Body, ClaimId, Event, EventId, Key, Superseded, Undone};

const REASON: &str = "the value that replaced it was purged";

/// The remnants of the key's events, each with the id of the event that it comes from.
pub fn remnants(key: &Key, purged: &BTreeSet<ClaimId>) -> Vec<(EventId, Event)> {
    let is_purged = |id: &EventId| {
        let claim = key.log.events.get(id).and_then(|event| event.claim);
        claim.is_some_and(|claim| purged.contains(&claim))
    };
    // Also for events that are out of force here, since they may be in force in another clone.
    let mut remnant_ids: Vec<(EventId, EventId)> = Vec::new();
    let mut found = Vec::new();
    for (id, event) in key.events() {
        let (body, is_needed) = if let Body::Undone(undone) = &event.body {
            let sources = remnant_ids.iter().filter(|(source, _)| undoes(key, event, source));
            let overrides = sources.map(|(_, remnant)| *remnant).collect();
            (Body::from(Undone { reason: None, reverts: undone.reverts.clone(), overrides }), true)
        } else {
            let loses_force = is_purged(&id)
                || event.is_automatic_decision() && event.backed().iter().any(is_purged);
            if !loses_force || event.overrides().iter().all(is_purged) {
                continue;
            }
            let has_effect = key.is_in_force(&id)
                && event.overrides().iter().all(|loser| key.ended_by(loser).is_some());
            let ending = Superseded {
                reason: Some(REASON.to_owned()),
                overrides: event.overrides().to_vec(),
                ..Superseded::default()
            };
            (Body::from(ending), has_effect)
        };
        let remnant = Event::new(event.writer.clone(), body);
        if remnant.overrides().is_empty() {
            continue;
        }
        remnant_ids.push((id, EventId::of(&remnant.to_blob())));
        if is_needed {
            found.push((id, remnant));
        }
    }
    found
}

/// An approval or a decision also lapses when all that it backs is undone.
fn undoes(key: &Key, undoing: &Event, target: &EventId) -> bool {
    let backed = key.event(target).backed();
    undoing.overrides().contains(target)
        || !backed.is_empty() && backed.iter().all(|id| undoing.overrides().contains(id))
}
