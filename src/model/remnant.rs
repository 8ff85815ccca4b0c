//! Remnants: what stays of a purged claim's events, so that the values they ended stay ended.
//!
//! A remnant holds no text of the claim, and follows from its event alone. So clones that purge
//! apart write the same ones, and a revert in one clone undoes the remnant that another wrote.

use std::collections::BTreeSet;

use super::{ClaimId, Event, EventId, Key, Kind};

const REASON: &str = "the value that replaced it was purged";

/// The remnants of the key's events, each with the id of the event that it comes from.
pub fn remnants(key: &Key, purged: &BTreeSet<ClaimId>) -> Vec<(EventId, Event)> {
    let is_purged = |id: &EventId| {
        key.log
            .events
            .get(id)
            .and_then(|event| event.claim)
            .is_some_and(|claim| purged.contains(&claim))
    };
    // Also for events that are out of force here, since they may be in force in another clone.
    let mut remnant_ids: Vec<(EventId, EventId)> = Vec::new();
    let mut found = Vec::new();
    for (id, event) in key.events() {
        let (remnant, is_needed) = if event.kind == Kind::Undone {
            let undone = remnant_ids.iter().filter(|(source, _)| undoes(key, event, source));
            let overrides: Vec<EventId> = undone.map(|(_, remnant)| *remnant).collect();
            (
                Event {
                    overrides,
                    reverts: event.reverts.clone(),
                    ..event.by_same_writer(Kind::Undone)
                },
                true,
            )
        } else {
            let loses_force = is_purged(&id)
                || event.is_automatic_decision() && event.winners.iter().any(is_purged);
            if !loses_force || event.overrides.iter().all(is_purged) {
                continue;
            }
            let has_effect = key.is_in_force(&id)
                && event.overrides.iter().all(|loser| key.ended_by(loser).is_some());
            let (overrides, reason) = (event.overrides.clone(), Some(REASON.to_owned()));
            (Event { overrides, reason, ..event.by_same_writer(Kind::Superseded) }, has_effect)
        };
        if !remnant.overrides.is_empty() {
            remnant_ids.push((id, EventId::of(&remnant.to_blob())));
            found.extend(is_needed.then_some((id, remnant)));
        }
    }
    found
}

/// An approval or a decision also lapses when all that it backs is undone.
fn undoes(key: &Key, undoing: &Event, target: &EventId) -> bool {
    let backed = key.event(target).backed();
    undoing.overrides.contains(target)
        || !backed.is_empty() && backed.iter().all(|id| undoing.overrides.contains(id))
}
