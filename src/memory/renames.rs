//! What was done to a note in ignorance of its rename follows it to the new title, as git carries a
//! change to a renamed file.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::lookup::by_prefix;
use crate::error::Result;
use crate::model::{Body, Claim, ClaimId, Event, EventId, Key, KeyId, Kind, Standing, Superseded};
use crate::search::index::Catalog;
use crate::store::Transaction;

/// One rename, with the note as it stands under its new title.
struct Rename<'a> {
    id: EventId,
    old_key: &'a Key,
    old: &'a Standing,
    new_key: Arc<Key>,
    new: Standing,
}

pub(super) fn follow(transaction: &mut Transaction<'_>) -> Result<()> {
    for id in transaction.touched_keys_with(|event| event.successor().is_some()) {
        let key = transaction.key(id)?;
        let renames = key.events().filter(|(id, event)| is_rename(&key, *id, event));
        for rename in Vec::from_iter(renames.map(|(id, _)| id)) {
            let key = transaction.key(id)?;
            follow_one(transaction, &key, rename)?;
        }
    }
    Ok(())
}

fn is_rename(key: &Key, id: EventId, event: &Event) -> bool {
    let Body::Superseded(ending) = &event.body else { return false };
    let has_happened = !ending.waits || key.approved_by(&id).is_some();
    ending.successor.is_some() && has_happened && key.undone_by(&id).is_none()
}

fn follow_one(transaction: &mut Transaction<'_>, old_key: &Key, id: EventId) -> Result<()> {
    let event = old_key.event(&id);
    let Some(old) = event.claim.and_then(|claim| old_key.standing(claim)) else { return Ok(()) };
    let Some(successor) = event.successor() else { return Ok(()) };
    let edits = edits_without(old_key, old, id);
    let words = words_without(old_key, old, id);
    if edits.is_empty() && words.is_empty() {
        return Ok(());
    }
    let Some((new_key, new)) = standing_now(transaction, successor)? else { return Ok(()) };
    let rename = Rename { id, old_key, old, new_key, new };
    for word in words {
        rename.repeat_word(transaction, word)?;
    }
    for edit in edits {
        rename.move_edit(transaction, edit)?;
    }
    Ok(())
}

/// The accepted versions of the note whose writers had not seen the rename.
fn edits_without<'k>(key: &'k Key, old: &Standing, rename: EventId) -> Vec<&'k Standing> {
    let is_edit = |live: &&Standing| {
        live.state.is_accepted()
            && key.lineage(live.id).contains(&old.id)
            && !key.log.saw(&live.basis, &[rename])
    };
    key.live().filter(is_edit).collect()
}

/// People's retractions, cues and pins that knew nothing of the rename, nor it of them.
fn words_without<'k>(key: &'k Key, old: &Standing, rename: EventId) -> Vec<&'k Event> {
    let earlier = key.lineage(old.id);
    let is_version = |claim| earlier.contains(&claim) || key.lineage(claim).contains(&old.id);
    let is_word = |(id, event): &(EventId, &Event)| {
        matches!(event.kind(), Kind::Retracted | Kind::Cued | Kind::Pinned | Kind::Unpinned)
            && event.is_by_person()
            && key.undone_by(id).is_none()
            && event.claim.is_some_and(is_version)
            && !key.log.saw(&[*id], &[rename])
            && !key.log.saw(&[rename], &[*id])
    };
    key.events().filter(is_word).map(|(_, event)| event).collect()
}

/// What has become of a claim, through edits and further renames. `None` if it has ended, or was
/// merged with other notes.
fn standing_now(
    transaction: &mut Transaction<'_>,
    mut claim: ClaimId,
) -> Result<Option<(Arc<Key>, Standing)>> {
    let mut visited = BTreeSet::new();
    while visited.insert(claim) {
        let Some(id) = key_of(transaction, claim)? else { break };
        let key = transaction.key(id)?;
        let is_merge = |event: &Event| {
            event.observed().is_some_and(|own| !own.absorbs.is_empty() && own.renames.is_none())
        };
        if key.events_about(Some(claim)).any(|(_, event)| is_merge(event)) {
            break;
        }
        let descends = |later: ClaimId| key.lineage(later).contains(&claim);
        let now = key.live().find(|live| live.state.is_accepted() && descends(live.id)).cloned();
        if let Some(now) = now {
            return Ok(Some((key, now)));
        }
        let next = key
            .events()
            .rfind(|(id, event)| is_rename(&key, *id, event) && event.claim.is_some_and(descends));
        let Some(successor) = next.and_then(|(_, event)| event.successor()) else { break };
        claim = successor;
    }
    Ok(None)
}

fn key_of(transaction: &Transaction<'_>, claim: ClaimId) -> Result<Option<KeyId>> {
    if let Some(key) = transaction.touched_keys_with(|event| event.claim == Some(claim)).first() {
        return Ok(Some(*key));
    }
    let catalog = Catalog::open(&transaction.view)?;
    Ok(by_prefix(&transaction.view, &catalog, &claim.to_string())?.map(|address| address.key))
}

impl Rename<'_> {
    fn repeat_word(&self, transaction: &mut Transaction<'_>, word: &Event) -> Result<()> {
        let is_repeated =
            |event: &Event| event.writer == word.writer && event.kind() == word.kind();
        if self.new_key.events().any(|(_, event)| is_repeated(event)) {
            return Ok(());
        }
        let mut body = word.body.clone();
        if let Body::Retracted(retracted) = &mut body {
            retracted.overrides = self.new_key.supports_of(self.new.id);
        }
        transaction.record(&self.new.claim, word.saying(body))?;
        Ok(())
    }

    /// If the text has changed under the new title too, the two texts contest it.
    fn move_edit(&self, transaction: &mut Transaction<'_>, edit: &Standing) -> Result<()> {
        let moved = Claim { object: edit.claim.object.clone(), ..Claim::clone(&self.new.claim) };
        let is_new_text = moved.id() != self.new.id;
        let outdone = if is_new_text && self.new.claim.object == self.old.claim.object {
            self.new_key.supports_of(self.new.id)
        } else {
            Vec::new()
        };
        let mut copies: BTreeMap<EventId, EventId> = BTreeMap::new();
        for (id, event) in self.old_key.events_about(Some(edit.id)) {
            let is_part = edit.basis.contains(&id) || edit.supports.contains(&id);
            let mut body = event.body.clone();
            match &mut body {
                Body::Observed(observed) if is_part => {
                    observed.replaces = if is_new_text { Some(self.new.id) } else { None };
                    observed.overrides =
                        if observed.activates() { outdone.clone() } else { Vec::new() };
                    observed.beside.clear();
                    observed.proposes.clear();
                }
                Body::Approved(approved) if is_part => {
                    approved.approves =
                        approved.approves.iter().filter_map(|id| copies.get(id).copied()).collect();
                    approved.overrides = outdone.clone();
                }
                Body::Cued(_)
                | Body::Pinned(_)
                | Body::Unpinned(_)
                | Body::Renewed(_)
                | Body::Shared(_)
                    if edit.id != self.old.id && self.old_key.undone_by(&id).is_none() => {}
                _ => continue,
            }
            copies.insert(id, transaction.record(&moved, event.saying(body))?);
        }
        let ending = Superseded {
            successor: Some(moved.id()),
            overrides: self.old_key.supports_of(edit.id),
            ..Superseded::default()
        };
        transaction.record(&edit.claim, self.old_key.event(&self.id).saying(ending))?;
        Ok(())
    }
}
