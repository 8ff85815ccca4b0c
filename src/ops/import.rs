//! Reading a `.lore.md` into memory.

use std::path::Path;

use super::export::read_if_present;
use super::team::default_branch;
use super::write::{Observation, checked_claim, place};
use super::{Change, Lore};
use crate::error::{Error, ErrorKind, Result};
use crate::loremd;
use crate::model::{Actor, Event, Kind, Tier};
use crate::store::Message;
use crate::text::{count, excerpt};

impl Lore {
    /// Starts memory from the committed file. Only the default branch's version speaks for the team;
    /// in a clone that has not got that branch, the entries are drafts.
    pub(super) fn start_from_file(&self) -> Result<Option<String>> {
        let reviewed = default_branch(&self.git).map(|branch| self.file_at(branch.tip)).transpose()?.flatten();
        let Some(blob) = reviewed.or(self.git.head().map(|head| self.file_at(head)).transpose()?.flatten()) else {
            return Ok(None);
        };
        let document = loremd::parse_bytes(&self.git.code_blob(blob)?).map_err(|error| error.at(loremd::FILE_NAME))?;
        let tier = Some(if reviewed.is_some() { Tier::APPROVED } else { Tier::INFERRED });
        let event =
            Event { kind: Kind::Observed, tier, waits: reviewed.is_none(), first_import: true, ..Event::default() };
        let (committed, ()) = self.mirror(|transaction| {
            transaction.ensure_started()?;
            for entry in &document.entries {
                let claim = checked_claim(&entry.claim.subject, &entry.claim.predicate, &entry.claim.object)
                    .map_err(|error| error.at(format_args!("{}: line {}", loremd::FILE_NAME, entry.line)))?;
                transaction.record(&claim, Event { marker: entry.marker.clone(), ..event.clone() })?;
            }
            Ok((Message::new("Start the memory from .lore.md"), ()))
        })?;
        let entries = count(committed.changed.len(), if reviewed.is_some() { "claim" } else { "draft" });
        Ok(Some(format!("started from .lore.md with {entries}; `git lore sync` joins them with the team's memory")))
    }

    /// Adds the file's entries that memory has never held. An agent's become drafts.
    pub fn import(&self, path: &Path) -> Result<Change> {
        let name = path.strip_prefix(&self.current_dir).unwrap_or(path).display().to_string();
        let bytes = read_if_present(path)?
            .ok_or_else(|| Error::not_found(format!("there is no file {name}")).with_hint("name the file to import"))?;
        let document = loremd::parse_bytes(&bytes).map_err(|error| error.at(&name))?;
        let mut observations = Vec::new();
        for entry in &document.entries {
            let claim = checked_claim(&entry.claim.subject, &entry.claim.predicate, &entry.claim.object)
                .map_err(|error| error.at(format_args!("{name}: line {}", entry.line)))?;
            let event = match self.caller.agent() {
                Some(_) => Event { tier: Some(Tier::INFERRED), ..self.event(Kind::Observed)? },
                None => Event {
                    kind: Kind::Observed,
                    tier: Some(Tier::APPROVED),
                    by: Some(Actor::Person),
                    first_import: true,
                    ..Event::default()
                },
            };
            observations.push(Observation {
                claim,
                event: Event { marker: entry.marker.clone(), ..event },
                line: Some(entry.line),
            });
        }
        let checker = self.checker();
        let (committed, known) = self.transact(&self.own_line(), &[], |transaction| {
            let mut added = Vec::new();
            for observation @ Observation { claim, event, .. } in &observations {
                let is_new = match event.first_import {
                    true => {
                        !transaction.is_purged(claim)?
                            && !transaction.has_claim(claim.key(), claim.id())?
                            && transaction.record(claim, event.clone()).map(|_| true)?
                    }
                    false => place(transaction, observation, &checker)
                        .or_else(|error| if error.kind() == ErrorKind::Denied { Ok(false) } else { Err(error) })?,
                };
                added.extend(is_new.then_some(claim));
            }
            let known = observations.len() - added.len();
            Ok((Message::about("Import", added.into_iter()), known))
        })?;
        let strays = document
            .strays
            .iter()
            .map(|stray| format!("{name}: line {} is not an entry: {}", stray.line, excerpt(&stray.text, 60)));
        let known = (known > 0).then(|| format!("memory already held {}", count(known, "entry")));
        Ok(Change::new(committed, &checker).with_notices(strays.chain(known)))
    }
}
