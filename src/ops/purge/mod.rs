//! Taking a leaked secret out of all history: the one rewrite.

pub mod leak;

use serde::Serialize;

use self::leak::Leak;
use crate::error::{Error, Result};
use crate::memory::incoming::Listing;
use crate::memory::lookup::by_prefix;
use crate::memory::report::describe;
use crate::memory::{Change, Memory, Remote, RemoteState, Scope, scrub};
use crate::model::ClaimId;
use crate::ops::sync;
use crate::ops::sync::exchange::Options;
use crate::store::purged::{self, Tombstone};
use crate::store::refs::{self, MemoryRef, REMOTES};
use crate::store::{Message, View};
use crate::support::text::count;

const LISTED_COPIES: usize = 20;

/// A claim that is about to be purged.
pub struct Target {
    pub tombstone: Tombstone,
    /// `None` when it is purged here already, and only the remote is left to do.
    pub leak: Option<Leak>,
}

#[derive(Default, Serialize)]
pub struct Purge {
    #[serde(flatten)]
    pub change: Change,
    /// Other claims that may hold the secret.
    pub copies: Vec<ClaimId>,
    /// Why the remote may still hold the text. The rest is done all the same.
    #[serde(skip)]
    pub unfinished: Option<Error>,
}

/// Finds the claim here or, failing that, on the memory remote.
pub fn find_target(memory: &Memory, id: &str) -> Result<Target> {
    memory.caller.require_person("purge")?;
    let is_meant = |tombstone: &&Tombstone| {
        id.len() >= 4 && tombstone.claim.to_string().starts_with(&id.to_lowercase())
    };
    if let Some(tombstone) = scrub::tombstones(memory)?.iter().find(is_meant) {
        return Ok(Target { tombstone: *tombstone, leak: None });
    }
    if let Some(doomed) = doomed_in(&memory.view(&Scope::everyone())?, id)? {
        return Ok(doomed);
    }
    if let Some(remote) = Remote::for_memory(&memory.git).filter(|_| !memory.dry_run) {
        sync::fetch_memory(memory, &remote).map_err(|error| error.at(memory.unknown_claim(id)))?;
        for (name, tip) in memory.git.refs_under(&format!("{REMOTES}{}/", remote.name))? {
            let tip = refs::memory_commit(&memory.git, tip, &name)?;
            if let Some(tombstone) =
                purged::tombstones(&memory.git, tip.tree)?.iter().find(is_meant)
            {
                return Ok(Target { tombstone: *tombstone, leak: None });
            }
            let main = MemoryRef::Main.tip(&memory.git)?;
            if let Some(doomed) = doomed_in(&View::new(&memory.git, main, vec![tip]), id)? {
                return Ok(doomed);
            }
        }
    }
    Err(memory.unknown_claim(id))
}

pub fn purge(memory: &Memory, doomed: &Target) -> Result<Purge> {
    let (tombstone, mut purge) = (doomed.tombstone, Purge::default());
    let id = tombstone.claim.short();
    if memory.dry_run {
        purge.change.notices.push(format!("claim {id} would be taken out of all history"));
        return with_copies(memory, purge, doomed);
    }
    RemoteState::update(&memory.git, |state| state.purged_here.extend([tombstone.name()]));
    // The tombstone goes first. If the rest is cut short, the next purge or sync finishes it.
    memory.transact(&MemoryRef::Main, &[], |transaction| {
        transaction.add_file(tombstone.path(), &tombstone.blob())?;
        Ok((Message::new(format!("Purge claim {id}")), ()))
    })?;
    purge.change.notices.extend(scrub::scrub(memory, scrub::tombstones(memory)?, &[], None)?);

    if let Some(remote) = Remote::for_memory(&memory.git) {
        match sync::sync(
            memory,
            &remote,
            &Options { purging: true, listing: Listing::Nothing, ..Options::default() },
        ) {
            Ok(sync) => {
                purge.change.notices.extend(sync.merge.notices_with_conflicts());
                purge.change.notices.push(format!(
                    "{} no longer serves it, but its host may keep unreachable objects until it collects them",
                    remote.label()
                ));
            }
            Err(error) => {
                let message = format!(
                    "the claim is purged here, but not on the remote: {}",
                    describe(&error)
                );
                let hint = format!(
                    "rotate the secret now; `git lore purge {id}` or the next sync finishes"
                );
                purge.unfinished = Some(Error::new(error.kind(), message).with_hint(hint));
            }
        }
    }
    purge.change.add_commit(memory.git.read_ref(refs::MAIN)?);
    let mut purge = with_copies(memory, purge, doomed)?;
    purge.change.notices.extend([
        "rotate the secret: clones that fetched it have it until they sync".to_owned(),
        "check .lore.md and its history too (`git log -p -- .lore.md`); code history is not rewritten".to_owned(),
    ]);
    Ok(purge)
}

fn with_copies(memory: &Memory, mut purge: Purge, doomed: &Target) -> Result<Purge> {
    let Some(leak) = &doomed.leak else { return Ok(purge) };
    purge.copies = leak.copies(&memory.view(&Scope::everyone())?)?;
    let listed: Vec<String> = purge.copies.iter().take(LISTED_COPIES).map(ClaimId::short).collect();
    if !listed.is_empty() {
        purge.change.notices.push(format!(
            "its subject or text is also in {}; purge any that hold the secret: {}",
            count(purge.copies.len(), "other claim"),
            listed.join(", ")
        ));
    }
    Ok(purge)
}

fn doomed_in(view: &View<'_>, id: &str) -> Result<Option<Target>> {
    let Some(address) = by_prefix(view, &crate::index::Catalog::open(view)?, id)? else {
        return Ok(None);
    };
    let key = view.key(address.key)?;
    let leak = Leak::new(address.standing(&key)?.claim.as_ref().clone(), &key);
    Ok(Some(Target {
        tombstone: Tombstone { key: address.key, claim: address.claim },
        leak: Some(leak),
    }))
}
