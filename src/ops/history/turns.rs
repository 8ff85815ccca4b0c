//! Finding the turn of a conversation that made an event.

use std::collections::HashMap;

use super::event::EventReport;
use crate::error::Result;
use crate::memory::Memory;
use crate::model::{Actor, ClaimId, Kind};
use crate::ops::jobs::ledger::Ledger;
use crate::ops::usage::{self, calls};
use crate::sessions::{MessageId, SessionRow, Store, Stored};
use crate::support::dates;

/// How long after a call its event may be made, in milliseconds: a person may be asked for
/// permission in between.
const LONGEST_DELAY: u64 = 600_000;
const SHORTEST_DELAY: u64 = 3000;

pub struct Turns<'a> {
    memory: &'a Memory,
    /// Opened for the first event of an agent's.
    store: Option<Option<Store>>,
    calls: HashMap<SessionRow, Vec<Stored>>,
}

impl<'a> Turns<'a> {
    pub fn new(memory: &'a Memory) -> Self {
        Self { memory, store: None, calls: HashMap::new() }
    }

    /// Blame answers without the store, so a store that cannot be read gives no turn.
    pub fn of(
        &mut self,
        event: &EventReport,
        claim: ClaimId,
        subject: &str,
        object: &str,
    ) -> Option<MessageId> {
        // The turn is an aside, and the session commands say what is wrong with their store.
        self.find(event, claim, subject, object).ok().flatten()
    }

    fn find(
        &mut self,
        event: &EventReport,
        claim: ClaimId,
        subject: &str,
        object: &str,
    ) -> Result<Option<MessageId>> {
        let Some(label) = event.session.as_deref().filter(|_| event.by == Some(Actor::Agent))
        else {
            return Ok(None);
        };
        let Some(store) = self.store.get_or_insert_with(|| Store::open().ok().flatten()) else {
            return Ok(None);
        };
        if label.starts_with("curate-") {
            let quoted = Ledger::read(self.memory)?
                .turns
                .remove(&claim)
                .filter(|_| event.kind == Kind::Observed);
            return quoted.map(|id| store.find_message(&id).map(|message| message.id)).transpose();
        }
        let time = event
            .time
            .as_deref()
            .and_then(dates::instant)
            .map_or(0, jiff::Timestamp::as_millisecond);
        let mut sessions = store.sessions_named(label)?;
        let is_known = !sessions.is_empty();
        if let Some(project) = usage::feedback::project(self.memory).filter(|_| !is_known) {
            // The harness did not tell its session, so any that was running then may be the one.
            sessions =
                store.running_at(store.sessions_of(&project)?, time, LONGEST_DELAY as i64)?;
        }
        for session in &sessions {
            if !self.calls.contains_key(session) {
                self.calls.insert(*session, store.lore_calls(*session)?);
            }
        }
        let commands: &[&str] = match event.kind {
            Kind::Retracted => &["retract"],
            Kind::Commented => &["talk", "work"],
            Kind::Held | Kind::Contradicted => &["verify"],
            _ => &["write", "supersede", "edit", "rename", "verify", "work"],
        };
        let (id, opening) = (claim.short(), object.lines().next().unwrap_or_default());
        let opening = &opening[..opening.floor_char_boundary(40)];
        let likeness = |call: &Stored| {
            [subject, opening, &id].into_iter().filter(|text| call.text.contains(text)).count()
        };
        let is_near = |call: &Stored| call.time.abs_diff(time) <= LONGEST_DELAY;
        let best = sessions
            .iter()
            .flat_map(|session| &self.calls[session])
            .filter(|call| calls::runs_any(call, commands))
            .filter(|call| match call.text.contains(subject) || call.text.contains(&id) {
                true => is_known || is_near(call),
                // Quoting or a batch can hide the subject. Only the clock can tell then.
                false => is_known && call.time.abs_diff(time) <= SHORTEST_DELAY,
            })
            .min_by_key(|call| {
                (!is_near(call), std::cmp::Reverse(likeness(call)), call.time.abs_diff(time))
            });
        Ok(best.map(|call| call.id))
    }
}
