//! Finding the turn of a conversation that made an event.

use std::collections::HashMap;

use super::event::EventReport;
use crate::error::Result;
use crate::memory::Memory;
use crate::model::{Actor, ClaimId, Kind};
use crate::ops::jobs::ledger::{CURATOR_SESSION, Ledger};
use crate::ops::usage::{self, calls};
use crate::sessions::{MessageId, SessionRow, Store, Stored};
use crate::support::dates;

/// How long after a call its event may be made, in milliseconds: a person may be asked for
/// permission in between.
const LONGEST_DELAY: u64 = 600_000;
const SHORTEST_DELAY: u64 = 3000;
/// How much of a claim's object is looked for in a call.
const OPENING_BYTES: usize = 40;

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
        if event.by != Some(Actor::Agent) {
            return Ok(None);
        }
        let Some(label) = event.session.as_deref() else { return Ok(None) };
        let Some(store) = self.store.get_or_insert_with(|| Store::open().ok().flatten()) else {
            return Ok(None);
        };
        if label.starts_with(CURATOR_SESSION) {
            let quoted = Ledger::read(self.memory)?.turns.remove(&claim);
            return match quoted {
                Some(id) if event.kind == Kind::Observed => Ok(Some(store.find_message(&id)?.id)),
                _ => Ok(None),
            };
        }
        let instant = event.time.as_deref().and_then(dates::instant);
        let time = instant.map_or(0, jiff::Timestamp::as_millisecond);
        let mut sessions = store.sessions_named(label)?;
        let is_known = !sessions.is_empty();
        if !is_known && let Some(project) = usage::feedback::project(self.memory) {
            // The harness did not tell its session, so any that was running then may be the one.
            sessions =
                store.running_at(store.sessions_of(&project)?, time, LONGEST_DELAY as i64)?;
        }
        for session in &sessions {
            if !self.calls.contains_key(session) {
                self.calls.insert(*session, store.lore_calls(*session)?);
            }
        }
        let commands = commands_that_make(event.kind);
        let id = claim.short();
        let first_line = object.lines().next().unwrap_or_default();
        let opening = &first_line[..first_line.floor_char_boundary(OPENING_BYTES)];
        let likeness = |call: &Stored| {
            [subject, opening, &id].into_iter().filter(|text| call.text.contains(text)).count()
        };
        let is_near = |call: &Stored| call.time.abs_diff(time) <= LONGEST_DELAY;
        let may_be_the_one = |call: &Stored| {
            if call.text.contains(subject) || call.text.contains(&id) {
                return is_known || is_near(call);
            }
            // Quoting or a batch can hide the subject. Only the clock can tell then.
            is_known && call.time.abs_diff(time) <= SHORTEST_DELAY
        };
        let best = sessions
            .iter()
            .flat_map(|session| &self.calls[session])
            .filter(|call| calls::runs_any(call, commands) && may_be_the_one(call))
            .min_by_key(|call| {
                (!is_near(call), std::cmp::Reverse(likeness(call)), call.time.abs_diff(time))
            });
        Ok(best.map(|call| call.id))
    }
}

fn commands_that_make(kind: Kind) -> &'static [&'static str] {
    match kind {
        Kind::Retracted => &["retract"],
        Kind::Commented => &["talk", "work"],
        Kind::Held | Kind::Contradicted => &["verify"],
        _ => &["write", "supersede", "edit", "rename", "verify", "work"],
    }
}
