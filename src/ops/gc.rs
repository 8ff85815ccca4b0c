//! Retracting drafts that nobody approved in time.

use jiff::{SignedDuration, Timestamp};

use super::lookup::{Address, holds_claim};
use super::{Change, Lore, Scope};
use crate::error::Result;
use crate::index::{Catalog, Tag};
use crate::model::{Actor, Claim, Event, Key, Kind, Standing, State, authority};
use crate::store::refs::{self, Line};
use crate::store::{Message, View};
use crate::text::count;

pub const DEFAULT_TTL_DAYS: u32 = 30;

impl Lore {
    /// A person sweeps main and every agent's ref; an agent sweeps its own.
    pub fn gc(&self, ttl_days: u32) -> Result<Change> {
        let cutoff =
            self.now.checked_sub(SignedDuration::from_hours(i64::from(ttl_days) * 24)).unwrap_or(Timestamp::MIN);
        let reason = Some(format!("a draft that nobody approved within {}", count(ttl_days as usize, "day")));
        let lines = if self.caller.agent().is_some() { vec![self.own_line()] } else { refs::all_lines(&self.git)? };
        let keys = Catalog::open(&self.view(&Scope::everyone())?)?.keys(Tag::State(State::Draft))?;
        let checker = self.checker();
        let mut change = Change::default();
        for line in &lines {
            let (committed, ()) = self.transact(line, &[], |transaction| {
                let mut swept: Vec<Claim> = Vec::new();
                let layer_keys = transaction.view.layer_keys()?;
                for key_id in if *line == Line::Main { &keys } else { &layer_keys } {
                    let key = transaction.key(*key_id)?;
                    for draft in key.live().filter(|live| live.state == State::Draft && is_older(&key, live, cutoff)) {
                        if *line != Line::Main
                            && holds_claim(self, &Line::Main, Address { key: *key_id, claim: draft.id })?
                        {
                            continue;
                        }
                        let retraction =
                            Event { by: Some(Actor::Tool), reason: reason.clone(), ..self.event(Kind::Retracted)? };
                        if let Some(event) = authority::remove(&key, draft, retraction) {
                            transaction.record(&draft.claim, event)?;
                            swept.push(draft.claim.as_ref().clone());
                        }
                    }
                }
                Ok((Message::about("Expire", swept.iter()), ()))
            })?;
            change.add(committed, &checker);
        }
        let removed = if self.caller.agent().is_none() { self.remove_idle_refs(cutoff)? } else { 0 };
        Ok(change.with_notices(
            (removed > 0)
                .then(|| format!("removed the idle refs of {} whose work is all in main", count(removed, "agent"))),
        ))
    }

    fn remove_idle_refs(&self, cutoff: Timestamp) -> Result<usize> {
        let Some(main) = Line::Main.tip(&self.git)?.filter(|_| !self.dry_run) else { return Ok(0) };
        // However short the drafts' time, a ref stays for the default time.
        let cutoff = cutoff.min(self.now - SignedDuration::from_hours(i64::from(DEFAULT_TTL_DAYS) * 24));
        let view = View::new(&self.git, Some(main.clone()), Vec::new());
        let writer = self.git.writer()?;
        let mut removed = 0;
        for line in refs::agent_names(&self.git)?.into_iter().map(Line::Agent) {
            if let Some(tip) = line.tip(&self.git)?.filter(|tip| tip.committer.time < cutoff)
                && view.has_merged(&tip)?
                && self.git.is_ancestor(tip.id, main.id)?
            {
                removed += usize::from(writer.delete_ref(&line.ref_name(), tip.id)?);
            }
        }
        Ok(removed)
    }
}

/// A draft whose time cannot be read is not shown to be old, and stays.
fn is_older(key: &Key, draft: &Standing, cutoff: Timestamp) -> bool {
    key.basis(draft).all(|event| {
        event.time.as_deref().and_then(|time| time.parse::<Timestamp>().ok()).is_some_and(|time| time <= cutoff)
    })
}
