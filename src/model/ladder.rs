//! The merge ladder: what to do when both sides changed a `one` key.
//!
//! No merge base is needed. Events name what their writers saw, so the two sides' events tell by
//! themselves which changes were made in ignorance of each other.

use std::sync::Arc;

use super::authority::removal_by_person;
use super::{
    Byline, Cardinality, ClaimId, Decided, Event, EventId, Key, KeyLog, Rung, Standing, State,
    Superseded,
};

pub struct Merged {
    /// Both sides' events and the new decisions.
    pub key: Key,
    pub decisions: Vec<Event>,
    /// Pairs of our value and theirs that only a person can choose between.
    pub conflicts: Vec<(ClaimId, ClaimId)>,
}

enum Ruling<'a> {
    Decide {
        rung: Rung,
        winner: &'a Standing,
        loser: &'a Standing,
    },
    /// A draft stays beside an active value.
    Coexist,
    Conflict,
}

pub fn merge(
    ours: &KeyLog,
    theirs: &KeyLog,
    cardinality: Cardinality,
    is_stale: &dyn Fn(&Key, &Standing) -> bool,
) -> Merged {
    let mut log = ours.clone();
    log.absorb(theirs);
    let one_side_has_all = log.events.len() == ours.events.len().max(theirs.events.len());
    let both = Key::fold(log, cardinality);
    let has_person = || both.log.events.values().any(|event| event.is_by_person());
    if one_side_has_all || cardinality == Cardinality::Many && !has_person() {
        return Merged { key: both, decisions: Vec::new(), conflicts: Vec::new() };
    }
    let ours = Key::fold(ours.clone(), cardinality);
    let theirs = Key::fold(theirs.clone(), cardinality);
    let mut decisions = corrections_over_observations(&both, &ours);
    decisions.extend(corrections_over_observations(&both, &theirs));
    let both = with_decisions(both, &decisions);
    if cardinality == Cardinality::Many {
        return Merged { key: both, decisions, conflicts: Vec::new() };
    }
    decisions.extend(retractions_over_edits(&both, &ours, &theirs));
    decisions.extend(retractions_over_edits(&both, &theirs, &ours));
    let both = with_decisions(both, &decisions);

    let mut disputes = Vec::new();
    for (our_value, their_value) in rivals(&both, &ours, &theirs) {
        match rule(&both, our_value, their_value, is_stale) {
            Ruling::Coexist => continue,
            Ruling::Conflict => {}
            Ruling::Decide { rung, winner, loser } => {
                decisions.push(decision(rung, &winner.supports, &loser.supports))
            }
        }
        disputes.push((our_value.id, their_value.id));
    }
    let key = with_decisions(both, &decisions);
    // Judged on the result, since a decision can lie on a cycle and another can settle a pair.
    disputes.retain(|(ours, theirs)| key.is_live(*ours) && key.is_live(*theirs));
    Merged { key, decisions, conflicts: disputes }
}

/// A person on `side` replaced a value, and an observation that knew nothing of it would bring it
/// back. The ending is in that person's name, so that the value stays barred to agents.
fn corrections_over_observations(both: &Key, side: &Key) -> Vec<Event> {
    let superseded = side.standings.iter().filter(|standing| standing.state == State::Superseded);
    superseded.filter_map(|corrected| end_revival(both, side, corrected)).collect()
}

fn end_revival(both: &Key, side: &Key, corrected: &Standing) -> Option<Event> {
    let revived = both.standing(corrected.id).filter(|standing| standing.state.is_live())?;
    let correction = removal_by_person(side, corrected).filter(|id| both.is_in_force(id))?;
    if both.is_persons(revived) || both.log.saw(&revived.supports, &[correction]) {
        return None;
    }
    let ending = Superseded {
        rung: Some(Rung::Correction),
        reason: Some("it was corrected before this observation was merged".into()),
        overrides: revived.supports.clone(),
        ..Superseded::default()
    };
    let event = Event::new(side.event(&correction).writer.clone(), ending.into());
    Some(Event { claim: Some(corrected.id), parents: vec![correction], ..event })
}

/// Rung 2: `side` emptied the key while `other` gave it a new value.
fn retractions_over_edits(both: &Key, side: &Key, other: &Key) -> Vec<Event> {
    let has_a_value =
        |live: &Standing| live.state.is_accepted() || other.standing(live.id).is_none();
    let mut decisions = Vec::new();
    for retracted in side.standings.iter().filter(|standing| !standing.retractions.is_empty()) {
        if side.live().any(|live| has_a_value(live) && !side.are_apart(live, retracted)) {
            continue;
        }
        // What `gc`, an extractor or an agent alone retracted may be written again, so it beats no
        // edit.
        let Some(removal) = removal_by_person(side, retracted) else { continue };
        if other.log.events.contains_key(&removal) {
            continue;
        }
        let old_supports = side.event(&removal).overrides();
        let was_active = old_supports
            .iter()
            .filter_map(|id| both.log.events.get(id))
            .any(|event| event.activates());
        for edit in both.live().filter(|edit| !both.are_apart(edit, retracted)) {
            let may_lose = !side.is_live(edit.id) && (was_active || edit.state == State::Draft);
            if may_lose
                && both.log.saw(&edit.supports, old_supports)
                && !both.log.saw(&edit.supports, &[removal])
            {
                decisions.push(decision(Rung::Retraction, &retracted.retractions, &edit.supports));
            }
        }
    }
    decisions
}

/// Pairs of live values that meet for the first time in this merge.
fn rivals<'a>(both: &'a Key, ours: &Key, theirs: &Key) -> Vec<(&'a Standing, &'a Standing)> {
    let only_in = |side: &Key, other: &Key| -> Vec<&'a Standing> {
        both.live().filter(|live| side.is_live(live.id) && !other.is_live(live.id)).collect()
    };
    let their_values = only_in(theirs, ours);
    let mut pairs = Vec::new();
    for our_value in only_in(ours, theirs) {
        for their_value in &their_values {
            let has_draft = our_value.state == State::Draft || their_value.state == State::Draft;
            let knowingly = both.log.saw(&our_value.supports, &their_value.supports)
                || both.log.saw(&their_value.supports, &our_value.supports);
            let kept_together = our_value.state == State::Active
                && their_value.state == State::Active
                || both.are_apart(our_value, their_value);
            if !(has_draft && knowingly || kept_together) {
                pairs.push((our_value, *their_value));
            }
        }
    }
    pairs
}

/// Rungs 3 to 5, for one pair.
fn rule<'a>(
    key: &Key,
    one: &'a Standing,
    other: &'a Standing,
    is_stale: &dyn Fn(&Key, &Standing) -> bool,
) -> Ruling<'a> {
    let has_one_draft = (one.state == State::Draft) != (other.state == State::Draft);
    let is_one_stale = is_stale(key, one);
    let is_other_stale = is_stale(key, other);
    if has_one_draft && is_one_stale && is_other_stale {
        return Ruling::Coexist;
    }
    let (rung, one_wins) = if is_one_stale != is_other_stale {
        (Rung::Freshness, is_other_stale)
    } else if one.tier != other.tier {
        (Rung::Tier, one.tier.is_at_least(other.tier))
    } else if has_one_draft {
        return Ruling::Coexist;
    } else {
        return Ruling::Conflict;
    };
    let (winner, loser) = if one_wins { (one, other) } else { (other, one) };
    if has_one_draft && winner.state == State::Draft {
        Ruling::Coexist
    } else if loser.supports.iter().any(|id| key.event(id).is_resolve()) {
        // Rung 1: no machine overrules a person's recorded choice.
        Ruling::Conflict
    } else if key.is_unreviewed(winner) && key.is_persons(loser) {
        // No person has seen the winner, as one would have in a promote.
        Ruling::Conflict
    } else {
        Ruling::Decide { rung, winner, loser }
    }
}

fn decision(rung: Rung, winners: &[EventId], losers: &[EventId]) -> Event {
    let decided = Decided {
        rung: Some(rung),
        winners: winners.to_vec(),
        overrides: losers.to_vec(),
        ..Decided::default()
    };
    Event::new(Byline::default(), decided.into())
}

fn with_decisions(key: Key, decisions: &[Event]) -> Key {
    if decisions.is_empty() {
        return key;
    }
    let Key { mut log, cardinality, .. } = key;
    for decision in decisions {
        log.events.insert(EventId::of(&decision.to_blob()), Arc::new(decision.clone()));
    }
    Key::fold(log, cardinality)
}
