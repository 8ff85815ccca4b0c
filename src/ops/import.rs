//! Reading a `.lore.md` into memory.

use std::path::Path;

use super::export::read_if_present;
use super::write::{Observation, checked_claim, place};
use super::{Change, Lore};
use crate::error::{Error, ErrorKind, Result};
use crate::loremd;
use crate::model::{Actor, Event, Kind, Tier};
use crate::store::Message;
use crate::text::{count, excerpt};

impl Lore {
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
                        !transaction.has_claim(claim.key(), claim.id())?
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
