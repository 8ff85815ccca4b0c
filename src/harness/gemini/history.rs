//! The history as Gemini CLI holds it. When it masks output or compresses, it records what it keeps
//! again under new ids, and then sets the history to that. Only then is a copy told from a repeat.

use std::collections::{HashMap, HashSet};

use crate::harness::prelude::*;

const PREFIX: &str = "turn ";
const COUNT: &str = "turns";

/// Kept in the notes, under its id.
#[derive(Clone)]
struct Turn {
    place: usize,
    /// Of its speaker, and its words or else its calls. It is 0 without either.
    mark: u32,
    is_injected: bool,
    /// The id under which it is stored.
    stored_as: String,
}

pub struct Said<'a> {
    pub id: &'a str,
    pub mark: u32,
    pub is_injected: bool,
}

fn parse(note: &str) -> Option<Turn> {
    let mut fields = note.splitn(4, ' ');
    let place = fields.next()?.parse().ok()?;
    let mark = fields.next()?.parse().ok()?;
    let is_injected = fields.next()?.parse().ok()?;
    Some(Turn { place, mark, is_injected, stored_as: fields.next()?.to_owned() })
}

fn turn(id: &str, out: &Reading) -> Option<Turn> {
    parse(out.notes.get(&format!("{PREFIX}{id}"))?)
}

fn save(id: &str, turn: &Turn, out: &mut Reading) {
    let note = format!("{} {} {} {}", turn.place, turn.mark, turn.is_injected, turn.stored_as);
    out.notes.insert(format!("{PREFIX}{id}"), note);
}

fn turns(out: &Reading) -> Vec<(String, Turn)> {
    let mut turns = Vec::new();
    for (name, note) in &out.notes {
        if let Some(id) = name.strip_prefix(PREFIX)
            && let Some(turn) = parse(note)
        {
            turns.push((id.to_owned(), turn));
        }
    }
    turns.sort_by_key(|(_, turn)| turn.place);
    turns
}

pub fn is_known(id: &str, out: &Reading) -> bool {
    turn(id, out).is_some()
}

pub fn is_copy(id: &str, out: &Reading) -> bool {
    turn(id, out).is_some_and(|turn| turn.stored_as != id)
}

pub fn append(said: &Said, out: &mut Reading) {
    let known = turn(said.id, out).unwrap_or_else(|| {
        let place = out.notes.get(COUNT).and_then(|count| count.parse().ok()).unwrap_or(0_usize);
        out.notes.insert(COUNT.into(), place.saturating_add(1).to_string());
        Turn { place, mark: 0, is_injected: false, stored_as: said.id.to_owned() }
    });
    save(said.id, &Turn { mark: said.mark, is_injected: said.is_injected, ..known }, out);
}

pub fn rewind(id: &str, out: &mut Reading) {
    let undone: Vec<_> = turns(out).into_iter().skip_while(|(own, _)| own != id).collect();
    out.take_back(Undo::FromTurn(id));
    // A turn without words may have no message to go by.
    if let Some((_, first)) = undone.iter().find(|(_, turn)| turn.mark != 0) {
        out.take_back(Undo::FromTurn(&first.stored_as));
    }
    for (id, _) in undone {
        out.notes.remove(&format!("{PREFIX}{id}"));
    }
}

/// Makes the history what it is without these.
pub fn remove(ids: &[Json], out: &mut Reading) {
    if ids.is_empty() {
        return;
    }
    let removed: HashSet<&str> = ids.iter().map(Json::text).collect();
    let before = turns(out);
    let kept: Vec<Said> = before
        .iter()
        .filter(|(id, _)| !removed.contains(id.as_str()))
        .map(|(id, turn)| Said { id, mark: turn.mark, is_injected: turn.is_injected })
        .collect();
    set(&kept, out);
    order(&kept, out);
}

/// Makes these the history, and takes those that are copies out of the store.
pub fn set(kept: &[Said], out: &mut Reading) {
    let before = turns(out);
    let kept_ids: HashSet<&str> = kept.iter().map(|said| said.id).collect();
    let copies = find_copies(kept, &kept_ids, &before);
    out.notes.retain(|name, _| name.strip_prefix(PREFIX).is_none_or(|id| kept_ids.contains(id)));
    for (copy, original) in copies {
        out.take_back(Undo::CopiedTurn(copy.id));
        save(copy.id, original, out);
    }
}

/// Each kept turn that repeats one that the history has dropped, with that original.
fn find_copies<'a>(
    kept: &'a [Said<'a>],
    kept_ids: &HashSet<&str>,
    before: &'a [(String, Turn)],
) -> Vec<(&'a Said<'a>, &'a Turn)> {
    let mut known: HashMap<&str, &Turn> = HashMap::new();
    let mut dropped: Vec<&Turn> = Vec::new();
    for (id, turn) in before {
        known.insert(id, turn);
        if !kept_ids.contains(id.as_str()) {
            dropped.push(turn);
        }
    }
    let from_the_end = kept.iter().rev().zip(before.iter().rev());
    let just_recorded = from_the_end.take_while(|(said, (id, _))| said.id == id).count();
    let first_recorded = kept.len() - just_recorded;

    let mut copies = Vec::new();
    // Of the turns that the user or the model spoke, how many may be copies and how many are.
    let mut spoken = 0;
    let mut matched = 0;
    for (at, said) in kept.iter().enumerate().rev() {
        // Copies were either recorded just now, or are named here for the first time.
        let may_be_copy = match known.get(said.id) {
            Some(turn) => at >= first_recorded && turn.stored_as == said.id,
            None => true,
        };
        if said.mark == 0 || !may_be_copy {
            continue;
        }
        if !said.is_injected {
            spoken += 1;
        }
        let Some(original) = dropped.iter().rposition(|turn| turn.mark == said.mark) else {
            continue;
        };
        if !said.is_injected {
            matched += 1;
        }
        copies.push((said, dropped[original]));
        // Copies keep their order, so an earlier one has an earlier original.
        dropped.truncate(original);
    }
    // Turns that kept their ids match the dropped ones only by chance, as "yes" does.
    let is_rerecorded = 2 * matched > spoken;
    copies.retain(|(said, _)| is_rerecorded || said.is_injected || !known.contains_key(said.id));
    copies
}

/// Numbers the turns in this order.
pub fn order(kept: &[Said], out: &mut Reading) {
    for (place, said) in kept.iter().enumerate() {
        if let Some(turn) = turn(said.id, out) {
            save(said.id, &Turn { place, ..turn }, out);
        }
    }
    out.notes.insert(COUNT.into(), kept.len().to_string());
}
