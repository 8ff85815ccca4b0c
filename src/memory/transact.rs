//! Changing a ref: under the writers' lock, and again if plain git has moved it meanwhile.

use std::time::Duration;

use super::exchange::share;
use super::{Memory, absorbed, renames};
use crate::error::{Error, Result};
use crate::git::Signature;
use crate::model::caller::Agent;
use crate::secrets;
use crate::store::refs::MemoryRef;
use crate::store::{Committed, Message, Transaction};

/// Only plain git can make a writer lose a race, so a few attempts are plenty.
const ATTEMPTS: u64 = 50;

impl Memory {
    /// Runs `change` on the ref as it is now and publishes the result, starting again if the ref
    /// moves.
    pub fn transact<T>(
        &self,
        refname: &MemoryRef,
        also_seen: &[MemoryRef],
        change: impl FnMut(&mut Transaction<'_>) -> Result<(Message, T)>,
    ) -> Result<(Committed, T)> {
        let agent = self.caller.agent();
        let identity = || self.project_git().identity();
        let (mut committed, value) =
            self.transact_as(agent, &identity, refname, also_seen, change)?;
        if agent.is_some() && *refname != MemoryRef::Main && committed.commit.is_some() {
            committed.shared = Some(share::what_changed(self, refname, &mut committed.changed));
        }
        Ok((committed, value))
    }

    /// A change to main that only mirrors what the team has stored elsewhere.
    /// It is no session's work, and is made even where git knows no user, as in CI.
    pub fn mirror<T>(
        &self,
        change: impl FnMut(&mut Transaction<'_>) -> Result<(Message, T)>,
    ) -> Result<(Committed, T)> {
        self.transact_unnamed(&MemoryRef::Main, change)
    }

    /// The same kind of change, on any ref.
    pub fn transact_unnamed<T>(
        &self,
        refname: &MemoryRef,
        change: impl FnMut(&mut Transaction<'_>) -> Result<(Message, T)>,
    ) -> Result<(Committed, T)> {
        let identity = || {
            Ok(self.git.identity().unwrap_or_else(|_| {
                (Signature::placeholder(self.now), Signature::placeholder(self.now))
            }))
        };
        self.transact_as(None, &identity, refname, &[], change)
    }

    pub(super) fn transact_as<T>(
        &self,
        agent: Option<&Agent>,
        identity: &dyn Fn() -> Result<(Signature, Signature)>,
        refname: &MemoryRef,
        also_seen: &[MemoryRef],
        mut change: impl FnMut(&mut Transaction<'_>) -> Result<(Message, T)>,
    ) -> Result<(Committed, T)> {
        if !self.dry_run {
            crate::harness::job::require_outside()?;
        }
        if let Some(agent) = agent {
            for label in [&agent.name, &agent.session].into_iter().chain(&agent.client) {
                secrets::refuse("the agent's name or session", label)?;
            }
        }
        for attempt in 1..=ATTEMPTS {
            let writer = if self.dry_run { None } else { Some(self.git.writer()?) };
            let mut transaction = Transaction::begin(&self.git, refname, also_seen)?;
            let (message, value) = change(&mut transaction)?;
            if *refname == MemoryRef::Main {
                absorbed::end_parts(&mut transaction)?;
                renames::follow(&mut transaction)?;
            }
            let Some(mut writer) = writer else { return Ok((transaction.rehearse()?, value)) };
            if transaction.is_empty() {
                // Other writers need not wait for a report.
                drop(writer);
                return Ok((transaction.rehearse()?, value));
            }
            if self.stand_in.is_some() {
                return Err(Error::not_found("you have no personal notes in this project yet")
                    .with_hint("write one first, with `git lore write --personal`"));
            }
            if let Some(committed) =
                transaction.commit(&mut writer, &message, &identity()?, agent)?
            {
                return Ok((committed, value));
            }
            drop(writer);
            std::thread::sleep(Duration::from_millis(fastrand::u64(0..=attempt * 2)));
        }
        Err(Error::repository(format!("{} keeps moving under this command", refname.ref_name()))
            .with_hint("stop whatever is updating memory, and run the command again"))
    }
}
