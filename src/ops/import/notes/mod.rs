//! Storing another tool's notes, with who said what.

mod check;
mod store;

use std::collections::HashSet;

use self::check::check_note;
use self::store::store;
use super::formats::Reading;
use super::rules;
use crate::error::Result;
use crate::memory::purge;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::ops::notes::audience::Gate;
use crate::store::Message;

pub fn import_notes(
    memory: &Memory,
    source: &str,
    Reading { notes, notices, whole_files }: Reading,
) -> Result<Change> {
    let mut notices: Vec<Notice> = notices.into_iter().map(Notice::Remark).collect();
    let stamp = memory.stamp()?;
    let checker = memory.checker();
    let purged = purge::secrets::known(memory)?;
    let team = memory.team();
    let mut gate = if memory.is_personal() { Some(Gate::new(&team)?) } else { None };
    let mut checked = Vec::new();
    for note in &notes {
        let passed = check_note(memory, source, note, stamp, &checker, &mut notices)
            .and_then(|passed| passed.without_purged(&purged, &mut notices))
            .and_then(|passed| passed.unless_known(gate.as_mut()));
        match passed {
            Ok(note) => checked.extend(note),
            Err(error) => notices.push(Notice::Skipped(format!("skipped {}", note.place()), error)),
        }
    }
    notices.extend(gate.and_then(Gate::into_notice));
    // A personal store is made only for a first note.
    let personal = if memory.is_personal() && !checked.is_empty() {
        Some(memory.personal_for_writing()?)
    } else {
        None
    };
    let memory = personal.as_ref().unwrap_or(memory);
    let earlier =
        rules::Earlier::of(&memory.view(&Scope::default())?, &whole_files, checker.code())?;
    let titles = HashSet::from_iter(notes.iter().map(|note| note.title.as_str()));
    checked.retain_mut(|note| {
        if let Some(same) = earlier.moved(note.note) {
            note.claim = same.clone();
        }
        let stays =
            earlier.before(note.note, &titles).is_none_or(|(key, old)| note.follow(key, old));
        if !stays {
            notices.push(Notice::StaysRemoved(note.note.place()));
        }
        stays
    });
    let (committed, outcome) = memory.transact(&memory.own_ref(), &[], |transaction| {
        let outcome = store(transaction, &checked, &checker)?;
        rules::end_those_gone(transaction, &earlier, stamp, &checker)?;
        Ok((Message::new(format!("Import from {source}")), outcome))
    })?;
    Ok(Change::new(committed, &checker).with_notices(notices).with_notices(outcome))
}
