//! A later version of a note has its cue and its pin through the earlier ones. A purge of one of
//! those must not take them away.

use std::sync::Arc;

use crate::error::Result;
use crate::memory::Memory;
use crate::model::{Claim, Cued, Pinned};
use crate::store::purged::Tombstone;
use crate::store::refs::MemoryRef;
use crate::store::{Message, View};

pub struct Marks {
    claim: Arc<Claim>,
    cue: Option<String>,
    is_pinned: bool,
}

/// The marks of the live claims that share a key with the one to be purged.
pub fn beside(memory: &Memory, tombstone: Tombstone) -> Result<Vec<Marks>> {
    let key = View::of_main(&memory.git)?.key(tombstone.key)?;
    let others = key.live().filter(|live| live.id != tombstone.claim);
    let marks = others.map(|live| Marks {
        claim: live.claim.clone(),
        cue: key.cue(live).map(str::to_owned),
        is_pinned: key.is_pinned(live),
    });
    Ok(marks.collect())
}

pub fn restore(memory: &Memory, before: &[Marks]) -> Result<()> {
    memory.transact(&MemoryRef::Main, &[], |transaction| {
        for Marks { claim, cue, is_pinned } in before {
            let key = transaction.key(claim.key())?;
            let Some(now) = key.standing(claim.id()) else { continue };
            if key.cue(now) != cue.as_deref() {
                transaction.record(claim, memory.event(Cued { when: cue.clone() })?)?;
            }
            if *is_pinned && !key.is_pinned(now) {
                transaction.record(claim, memory.event(Pinned {})?)?;
            }
        }
        Ok((Message::new("Keep the cue and the pin of a later version"), ()))
    })?;
    Ok(())
}
