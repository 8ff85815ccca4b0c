//! Pinning a note, so that every briefing has it.

use crate::error::{Error, Result};
use crate::memory::{Change, Memory, Scope};
use crate::model::{Approved, Body, Pinned, Standing, State, Unpinned, authority};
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
    let is_set = pin == Pin::Set;
    let verb = if is_set { "Pin" } else { "Unpin" };
    memory.caller.require_person(if is_set { "edit --pin" } else { "edit --unpin" })?;
    let address = memory.find_claim(&Scope::default(), id)?;
    let (committed, ()) = memory.transact(&MemoryRef::Main, &[], |transaction| {
        let key = transaction.key(address.key)?;
        let note = address.standing(&key)?;
        if is_set && !note.state.is_accepted() {
            return Err(not_accepted(note));
        }
        if key.is_pinned(note) != is_set {
            if is_set && !key.is_persons(note) {
                let approval = authority::approve_draft(&key, note);
                let event = memory.event(Approved { overrides: Vec::new(), ..approval })?;
                transaction.record(&note.claim, event)?;
            }
            let mark: Body = if is_set { Pinned {}.into() } else { Unpinned {}.into() };
            transaction.record(&note.claim, memory.event(mark)?)?;
        }
        Ok((Message::about(verb, [note.claim.as_ref()].into_iter()), ()))
    })?;
    Ok(Change::new(committed, &memory.checker()))
}

fn not_accepted(note: &Standing) -> Error {
    let id = note.id.short();
    let error = Error::input(format!("note {id} is {}, so it cannot be pinned", note.state));
    match note.state {
        State::Draft => error.with_steps("run {} first", [Step::Run(format!("approve {id}"))]),
        _ => error.with_steps("{} shows what stands in its place", [Step::Blame(id)]),
    }
}
