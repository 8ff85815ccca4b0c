//! Giving a note a new title, and pointing the links to it there.

use std::collections::BTreeSet;

use super::advice::Targets;
use super::carry::{self, is_derived, require_rewordable};
use super::write::{Observation, checked_claim, place};
use crate::code::anchors::Checker;
use crate::error::{Error, ErrorKind, Result};
use crate::loremd::marker;
use crate::memory::lookup::Address;
use crate::memory::{Change, Memory, Notice, Scope};
use crate::model::links::links_in;
use crate::model::{
    Cardinality, Claim, ClaimId, Event, Field, Key, KeyId, Kind, Standing, State, Tier, authority,
};
use crate::search::index::{Catalog, Tag};
use crate::step::Step;
use crate::store::{Message, Transaction};
use crate::support::text::excerpt;

/// One rename in progress.
struct Renaming<'a> {
    memory: &'a Memory,
    checker: &'a Checker<'a>,
    title: &'a str,
    /// The tier of the caller's bare word.
    tier: Tier,
    /// What a person has yet to approve.
    waiting: Vec<ClaimId>,
    notices: Vec<Notice>,
}

pub struct Request<'a> {
    pub id: &'a str,
    pub title: &'a str,
    pub told: bool,
}

/// Moves a live claim to a new subject and rewrites the links to it, in one commit.
pub fn rename(memory: &Memory, Request { id, title, told }: Request<'_>) -> Result<Change> {
    let title = Field::SUBJECT.accept(title)?;
    let address = memory.find_claim(&Scope::default(), id)?;
    let checker = memory.checker();
    let (committed, notices) = memory.transact(&memory.own_ref(), &[], |transaction| {
        let mut renaming = Renaming {
            memory,
            checker: &checker,
            title: &title,
            tier: memory.tier_of_word(told.then_some(Tier::TOLD)),
            waiting: Vec::new(),
            notices: Vec::new(),
        };
        let message = renaming.run(transaction, address)?;
        Ok((message, renaming.into_notices()))
    })?;
    Ok(Change::new(committed, &checker).with_notices(notices))
}

impl Renaming<'_> {
    fn run(&mut self, transaction: &mut Transaction<'_>, address: Address) -> Result<Message> {
        let key = transaction.key(address.key)?;
        let old = address.standing(&key)?;
        require_rewordable(&key, old)?;
        let from = old.claim.subject.as_str();
        self.require_free_title(transaction, &key, old)?;
        let catalog = Catalog::open(&transaction.view)?;
        let mut linking = catalog.keys(Tag::Link(from))?;
        if !linking.is_empty() && !self.may_relink(transaction, &catalog, old)? {
            linking.clear();
        }
        let object = match linking.remove(&address.key) {
            true => self.relinked(transaction, &catalog, &old.claim.object, from)?,
            false => old.claim.object.clone(),
        };
        let new = checked_claim(self.title, &old.claim.predicate, &object)?;

        let tier = self.memory.caller.agent().map(|_| self.tier);
        let end = Event { successor: Some(new.id()), tier, ..self.memory.event(Kind::Superseded)? };
        let end = authority::remove(&key, old, end).ok_or_else(|| {
            Error::input(format!(
                "a rename or retraction of claim {} already waits for a person",
                old.id.short()
            ))
            .with_steps("ask a person to settle it with {}", [Step::Run("review".into())])
        })?;
        self.waiting.extend(end.waits.then_some(old.id));
        let marker = marker::assign(&key, &[old.id]).into_values().next();
        let event = Event { marker, ..self.event_for(&key, old, &new)? }.carrying(key.cue(old));
        self.put(transaction, old, &new, event)?;
        transaction.record(&old.claim, end)?;
        self.relink_notes(transaction, &catalog, linking, from)?;
        let title = format!("Rename {} to {}", excerpt(from, 50), excerpt(self.title, 50));
        Ok(Message::new(title).line(format!("{} becomes {}", old.id.short(), new.id().short())))
    }

    fn require_free_title(
        &self,
        transaction: &mut Transaction<'_>,
        key: &Key,
        old: &Standing,
    ) -> Result<()> {
        if old.claim.subject == self.title {
            return Err(Error::input(format!("claim {} has that title already", old.id.short()))
                .with_hint("give another title"));
        }
        let there = transaction.key(KeyId::of(self.title, &old.claim.predicate))?;
        match there.live().next().filter(|_| key.cardinality == Cardinality::One) {
            None => Ok(()),
            Some(holder) => Err(Error::input(format!(
                "claim {} has that title and category",
                holder.id.short()
            ))
            .with_hint("choose another title, or retract that claim first")),
        }
    }

    /// Links stay while the old title still names something, or if none could spell the new one.
    fn may_relink(
        &mut self,
        transaction: &Transaction<'_>,
        catalog: &Catalog,
        old: &Standing,
    ) -> Result<bool> {
        for key in catalog.keys(Tag::Subject(&old.claim.subject))? {
            if let Some(other) = transaction.view.key(key)?.live().find(|other| other.id != old.id)
            {
                self.notices.push(Notice::TitleStillUsed(other.id));
                return Ok(false);
            }
        }
        let link = format!("[[{}]]", self.title);
        if !links_in(&link).first().is_some_and(|link| link.readings().contains(&self.title)) {
            return Err(Error::input("notes link to this one, and no link can hold the new title")
                .with_hint("choose a title on one line, without double brackets"));
        }
        Ok(true)
    }

    fn relink_notes(
        &mut self,
        transaction: &mut Transaction<'_>,
        catalog: &Catalog,
        linking: BTreeSet<KeyId>,
        from: &str,
    ) -> Result<()> {
        for id in linking {
            let key = transaction.key(id)?;
            // A new value would displace its rivals, and a rename must not settle a dispute.
            let has_rivals = key.cardinality == Cardinality::One && key.live().nth(1).is_some();
            for note in key.live().filter(|note| !is_derived(&key, note)) {
                let object = self.relinked(transaction, catalog, &note.claim.object, from)?;
                if object == note.claim.object {
                    continue;
                }
                let left = format!("the link in claim {} was left alone", note.id.short());
                if has_rivals {
                    self.notices.push(Notice::LinkAmongRivals(note.id));
                    continue;
                }
                let new = checked_claim(&note.claim.subject, &note.claim.predicate, &object)?;
                let event = Event { replaces: Some(note.id), ..self.event_for(&key, note, &new)? };
                match self.put(transaction, note, &new, event) {
                    Err(error) if error.kind() == ErrorKind::Denied => {
                        self.notices.push(Notice::Skipped(left, error))
                    }
                    placed => placed?,
                }
            }
        }
        Ok(())
    }

    fn relinked(
        &self,
        transaction: &Transaction<'_>,
        catalog: &Catalog,
        text: &str,
        from: &str,
    ) -> Result<String> {
        let mut targets = Targets::new(&transaction.view, catalog);
        let mut relinked = text.to_owned();
        for link in links_in(text).iter().rev().filter(|link| link.readings().contains(&from)) {
            if targets.follow(link)? == Some(from) {
                relinked.replace_range(link.start..link.start + from.len(), self.title);
            }
        }
        Ok(relinked)
    }

    /// A rename raises no tier, and lends an agent none that it has not earned.
    fn event_for(&self, key: &Key, old: &Standing, new: &Claim) -> Result<Event> {
        let keeps_tier = self.memory.caller.agent().is_none() && new.object == old.claim.object;
        let strongest = if keeps_tier { Tier::TEST } else { self.tier };
        Ok(Event {
            waits: old.state == State::Draft,
            ..carry::carried(self.memory, key, old, old.tier.max(strongest))?
        })
    }

    fn put(
        &mut self,
        transaction: &mut Transaction<'_>,
        old: &Standing,
        new: &Claim,
        event: Event,
    ) -> Result<()> {
        place(
            transaction,
            &Observation { claim: new.clone().into(), event, line: None },
            self.checker,
        )?;
        self.waiting.extend(
            (self.memory.caller.agent().is_some() && old.state.is_accepted()).then(|| new.id()),
        );
        Ok(())
    }

    fn into_notices(mut self) -> Vec<Notice> {
        if let Some(agent) = self.memory.caller.agent().filter(|_| !self.waiting.is_empty()) {
            self.notices.push(Notice::RenameWaits(agent.name.clone(), self.waiting));
        }
        self.notices
    }
}
