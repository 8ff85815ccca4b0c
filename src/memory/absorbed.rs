//! A draft that absorbs notes of other keys: a merge of several, or a new title for one. They end in
//! the commit that accepts it, and no sooner, so the team has either them or the new note.

use super::lookup::{Address, by_prefix};
use crate::error::Result;
use crate::model::{
    ClaimId, Cued, Event, Field, Key, Pinned, Standing, State, Superseded, Unpinned, authority,
};
use crate::search::index::{Catalog, Tag};
use crate::store::layout::Item;
use crate::store::{Transaction, View};

/// The notes that accepting this one would end, besides the one that it replaces.
pub fn parts(view: &View<'_>, key: &Key, note: &Standing) -> Result<Vec<Address>> {
    let ids = key.absorbed(note);
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let catalog = Catalog::open(view)?;
    let mut parts = Vec::new();
    for id in ids {
        parts.extend(by_prefix(view, &catalog, &id.to_string())?);
    }
    Ok(parts)
}

/// Whether a draft waits to absorb the claim.
pub fn is_awaited(view: &View<'_>, claim: ClaimId) -> Result<bool> {
    for id in Catalog::open(view)?.keys(Tag::Absorbing)? {
        let key = view.key(id)?;
        if key.live().any(|live| live.state == State::Draft && key.absorbed(live).contains(&claim))
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Ends the parts of each note that the transaction accepts, by whichever operation.
pub(super) fn end_parts(transaction: &mut Transaction<'_>) -> Result<()> {
    let absorbs = |event: &Event| event.observed().is_some_and(|own| !own.absorbs.is_empty());
    for id in transaction.touched_keys_with(absorbs) {
        let before = View::of_main(transaction.view.git)?.key(id)?;
        let after = transaction.key(id)?;
        for note in after.live().filter(|live| live.state.is_accepted()) {
            // What another clone has accepted comes with its endings.
            let is_accepted_now =
                transaction.named_claims().contains(&(id, note.id)) && !before.is_accepted(note.id);
            if !is_accepted_now {
                continue;
            }
            let Some(acceptance) = note.supports.last() else { continue };
            for part in parts(&transaction.view, &after, note)? {
                let is_rename =
                    after.events().any(|(_, event)| event.renames() == Some(part.claim));
                let accepted = Accepted { note, acceptance: after.event(acceptance), is_rename };
                accepted.end_part(transaction, part)?;
            }
        }
    }
    Ok(())
}

struct Accepted<'a> {
    note: &'a Standing,
    acceptance: &'a Event,
    is_rename: bool,
}

impl Accepted<'_> {
    fn end_part(&self, transaction: &mut Transaction<'_>, part: Address) -> Result<()> {
        let key = transaction.key(part.key)?;
        let Some(old) = key.standing(part.claim) else { return Ok(()) };
        // A part that has been edited since says more than a merged note does, and stays. After a
        // rename, the edit follows to the new title.
        if !old.state.is_live() && !self.is_rename {
            return Ok(());
        }
        let ending = Superseded { successor: Some(self.note.id), ..Superseded::default() };
        if let Some(event) = authority::supersede(&key, old, self.acceptance.saying(ending)) {
            transaction.copy(part.key, old.basis.iter().map(|id| Item::Event(*id)))?;
            transaction.record(&old.claim, event)?;
        }
        self.take_marks(transaction, &key, old)
    }

    /// The pin and a person's cue count as they are now, not as they were when the draft was made.
    fn take_marks(
        &self,
        transaction: &mut Transaction<'_>,
        key: &Key,
        old: &Standing,
    ) -> Result<()> {
        let claim = &self.note.claim;
        let own_key = transaction.key(claim.key())?;
        match (key.inherits_pin(old), own_key.inherits_pin(self.note)) {
            (true, false) => {
                transaction.record(claim, self.acceptance.saying(Pinned {}))?;
            }
            (false, true) if self.is_rename => {
                transaction.record(claim, self.acceptance.saying(Unpinned {}))?;
            }
            _ => {}
        }
        let Some(cue) = key.word_on_cue(old).filter(|cue| cue.is_by_person()) else {
            return Ok(());
        };
        let own = own_key.cue(self.note);
        let when = if self.is_rename { cue.text.map(str::to_owned) } else { joined(own, cue.text) };
        if when.as_deref() != own {
            transaction.record(claim, self.acceptance.saying(Cued { when }))?;
        }
        Ok(())
    }
}

/// Both cues, as far as one cue has room for them.
fn joined(own: Option<&str>, other: Option<&str>) -> Option<String> {
    match (own, other) {
        (Some(own), Some(other)) if !own.contains(other) => {
            Some(Field::CUE.accept(&format!("{own}; {other}")).unwrap_or_else(|_| own.to_owned()))
        }
        _ => own.or(other).map(str::to_owned),
    }
}
