//! Storing checked notes, without what an earlier import has brought.

use std::collections::HashSet;

use super::check::Checked;
use crate::code::anchors::Checker;
use crate::error::Result;
use crate::memory::Notice;
use crate::model::{
    Area, Body, Cardinality, Claim, Event, Key, KeyId, Standing, authority, frozen,
};
use crate::ops::import::rules;
use crate::ops::notes::place::{Observation, place};
use crate::store::Transaction;

pub fn store(
    transaction: &mut Transaction<'_>,
    notes: &[Checked<'_>],
    checker: &Checker<'_>,
) -> Result<Vec<Notice>> {
    // Notes that memory holds keep their titles, so those are found before a new note takes one.
    let held: Vec<Option<Claim>> =
        notes.iter().map(|note| note.find(transaction)).collect::<Result<_>>()?;
    let current = held.iter().zip(notes).filter(|(_, note)| note.ending.is_none());
    let mut taken: HashSet<KeyId> =
        current.filter_map(|(claim, _)| Some(claim.as_ref()?.key())).collect();
    let mut notices = Vec::new();
    let mut known = 0;
    for (note, held) in notes.iter().zip(held) {
        let held = if held.is_some() { held } else { note.find(transaction)? };
        let claim = match held {
            Some(claim) if transaction.key(claim.key())?.is_live(claim.id()) => {
                known += 1;
                note.add_what_is_missing(transaction, &claim, checker)?;
                claim
            }
            Some(_) if note.ending.is_some() => {
                known += 1;
                continue;
            }
            Some(claim) if rules::may_return(&*transaction.key(claim.key())?, &claim, checker) => {
                let event = note.observed.clone();
                place(transaction, &Observation { claim: claim.clone().into(), event }, checker)?;
                claim
            }
            Some(_) => {
                notices.push(Notice::StaysRemoved(note.note.place()));
                continue;
            }
            None => note.add_as_new(transaction, &mut taken, checker)?,
        };
        note.add_remarks_and_ending(transaction, &claim)?;
    }
    if known > 0 {
        notices.push(Notice::AlreadyHeld(known, "note"));
    }
    Ok(notices)
}

fn placed(key: &Key, target: &Standing, ending: &Event) -> Option<Event> {
    match ending.body.clone() {
        Body::Superseded(body) => {
            authority::supersede(key, target, ending.saying(body)).map(Event::into_any)
        }
        Body::Retracted(body) => {
            authority::retract(key, target, ending.saying(body)).map(Event::into_any)
        }
        _ => None,
    }
}

fn has_said(key: &Key, claim: &Claim, new: &Event) -> bool {
    // Only a writer of the other store tells two equal texts apart; the importer does not.
    let is_credited = new.is_by_person() && new.writer.session.is_some();
    let id = Some(claim.id());
    key.events().any(|(_, old)| {
        let says_the_same =
            old.claim == id && old.kind() == new.kind() && old.reason() == new.reason();
        let is_same_writer =
            old.writer.session == new.writer.session && old.writer.time == new.writer.time;
        says_the_same && (!is_credited || is_same_writer)
    })
}

impl Checked<'_> {
    /// Stores a note that memory has never held, and gives it under the title that it got.
    fn add_as_new(
        &self,
        transaction: &mut Transaction<'_>,
        taken: &mut HashSet<KeyId>,
        checker: &Checker<'_>,
    ) -> Result<Claim> {
        let claim = self.with_free_title(transaction, taken)?;
        let event = self.observed.clone();
        if self.ending.is_some() {
            transaction.record(&claim, event)?;
        } else {
            place(transaction, &Observation { claim: claim.clone().into(), event }, checker)?;
        }
        Ok(claim)
    }

    /// A rule may be stored without its lines in its file, or without all of its scope.
    fn add_what_is_missing(
        &self,
        transaction: &mut Transaction<'_>,
        claim: &Claim,
        checker: &Checker<'_>,
    ) -> Result<()> {
        let key = transaction.key(claim.key())?;
        let stored = key.standing(claim.id()).and_then(|own| key.scope(own)).unwrap_or_default();
        let given = &self.observed.body.scope;
        let is_given = |area: &Area| given.iter().any(|other| other.pattern == area.pattern);
        let is_own_file = |path: &String| *path == self.note.file;
        let lacks_lines = |own: &Standing| {
            let cited = checker.judge(&key, own).evidence;
            self.is_source_of(&key, own)
                && !cited.iter().any(|place| place.holds && is_own_file(&place.path))
        };
        let has_lines = self.observed.body.evidence.iter().any(|anchor| is_own_file(&anchor.path));
        if stored.len() < given.len() && stored.iter().all(is_given)
            || has_lines && key.standing(claim.id()).is_some_and(lacks_lines)
        {
            transaction.record(claim, self.observed.clone())?;
        }
        Ok(())
    }

    /// Leaves out what an earlier import has brought.
    fn add_remarks_and_ending(
        &self,
        transaction: &mut Transaction<'_>,
        claim: &Claim,
    ) -> Result<()> {
        let key = transaction.key(claim.key())?;
        for remark in &self.remarks {
            if !has_said(&key, claim, remark) {
                transaction.record(claim, remark.clone())?;
            }
        }
        let Some(ending) = &self.ending else { return Ok(()) };
        for live in key.live() {
            if self.is_source_of(&key, live)
                && !has_said(&key, &live.claim, ending)
                && let Some(event) = placed(&key, live, ending)
            {
                transaction.record(&live.claim, event)?;
            }
        }
        Ok(())
    }

    /// The note under its own title, then under titles that tell it from others of that name.
    fn titled(&self, attempt: usize) -> Result<Claim> {
        let Claim { subject, predicate, object } = &self.claim;
        // These become part of an id.
        let title = frozen::label(subject, 160);
        let file = frozen::label(&self.note.file, 80);
        match attempt {
            0 => Ok(self.claim.clone()),
            1 => Claim::new(&format!("{title} ({file})"), predicate, object),
            _ => Claim::new(&format!("{title} ({file}, {attempt})"), predicate, object),
        }
    }

    /// The note as memory holds it or once held it.
    fn find(&self, transaction: &Transaction<'_>) -> Result<Option<Claim>> {
        for attempt in 0.. {
            let claim = self.titled(attempt)?;
            let log = transaction.log(claim.key())?;
            if log.claims.contains_key(&claim.id()) || transaction.is_purged(&claim)? {
                return Ok(Some(claim));
            }
            if attempt > 0 && log.claims.is_empty() {
                break;
            }
        }
        Ok(None)
    }

    /// A note replaces only its own earlier text, never a namesake from elsewhere.
    fn with_free_title(
        &self,
        transaction: &mut Transaction<'_>,
        taken: &mut HashSet<KeyId>,
    ) -> Result<Claim> {
        let mut attempt = 0;
        loop {
            let claim = self.titled(attempt)?;
            let key = transaction.key(claim.key())?;
            if transaction.cardinality(&claim.predicate)? == Cardinality::Many {
                return Ok(claim);
            }
            let has_no_namesake = key.live().all(|live| self.is_source_of(&key, live));
            // A note that has ended takes the title from no other.
            if has_no_namesake && (self.ending.is_some() || taken.insert(claim.key())) {
                return Ok(claim);
            }
            attempt += 1;
        }
    }

    fn is_source_of(&self, key: &Key, standing: &Standing) -> bool {
        let mut rests =
            key.basis(standing).filter_map(|event| event.reason()?.strip_prefix(&self.origin));
        rests.any(|rest| rest.is_empty() || rest.starts_with([':', ' ']))
            || self
                .earlier_file
                .as_deref()
                .is_some_and(|file| rules::file_of(key, standing) == Some(file))
    }
}
