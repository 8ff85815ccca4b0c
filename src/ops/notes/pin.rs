//! Pinning a note, so that every briefing has it.

use crate::error::{Error, Result};
use crate::memory::{Change, Memory, Scope};
use crate::model::{Approved, Body, Pinned, State, Unpinned, authority};
use crate::step::Step;
use crate::store::Message;
use crate::store::refs::MemoryRef;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pin {
    Set,
    Remove,
}

/// A pin is a person's word for the note too.
pub fn pin(memory: &Memory, id: &str, pin: Pin) -> Result<Change> {
    let (is_set, verb) = if pin == Pin::Set { (true, "Pin") } else { (false, "Unpin") };
    memory.caller.require_person(if is_set { "edit --pin" } else { "edit --unpin" })?;
    let address = memory.find_claim(&Scope::default(), id)?;
    let (committed, ()) = memory.transact(&MemoryRef::Main, &[], |transaction| {
        let key = transaction.key(address.key)?;
        let note = address.standing(&key)?;
        if is_set && !note.state.is_accepted() {
            let error = Error::input(format!(
                "claim {} is {}, so it cannot be pinned",
                note.id.short(),
                note.state
            ));
            return Err(match note.state {
                State::Draft => error.with_steps(
                    "run {} first",
                    [Step::Run(format!("approve {}", note.id.short()))],
                ),
                _ => error.with_steps(
                    "{} shows what stands in its place",
                    [Step::Blame(note.id.short())],
                ),
            });
        }
        if key.is_pinned(note) != is_set {
            if is_set && !key.is_persons(note) {
                let approval = authority::approve_draft(&key, note);
                transaction.record(
                    &note.claim,
                    memory.event(Approved { overrides: Vec::new(), ..approval })?,
                )?;
            }
            let mark: Body = if is_set { Pinned {}.into() } else { Unpinned {}.into() };
            transaction.record(&note.claim, memory.event(mark)?)?;
        }
        Ok((Message::about(verb, [note.claim.as_ref()].into_iter()), ()))
    })?;
    Ok(Change::new(committed, &memory.checker()))
}
