//! Taking a leaked secret out of all history: the one rewrite.

pub mod leak;
mod marks;

use std::collections::BTreeSet;

use serde::Serialize;

use self::leak::Leak;
use crate::error::{Error, Result};
use crate::memory::lookup::by_prefix;
use crate::memory::purge::copies::Copies;
use crate::memory::purge::{exports, scrub, secrets};
use crate::memory::{Change, Memory, Notice, Remote, RemoteState, Scope, Store};
use crate::model::ClaimId;
use crate::ops::sync;
use crate::secrets::{Fingerprint, Fingerprints, guess};
use crate::step::Step;
use crate::store::purged::{self, Tombstone};
use crate::store::refs::{self, MemoryRef, SYNCED};
use crate::store::{Message, View};

/// The fewest digits by which a purged claim can be named.
const SHORTEST_ID: usize = 4;
/// In characters. Anything shorter stands in most texts.
const SHORTEST_SECRET: usize = 3;

/// A claim that is about to be purged.
pub struct Target {
    pub tombstone: Tombstone,
    /// `None` when it is purged here already, and only the remote is left to do.
    pub leak: Option<Leak>,
    /// What the person says the secret is. It takes the place of any guess.
    named: BTreeSet<String>,
}

impl Target {
    fn new(tombstone: Tombstone, leak: Option<Leak>) -> Self {
        Self { tombstone, leak, named: BTreeSet::new() }
    }

    /// Takes each line that is not blank for a secret.
    pub fn name_secrets(&mut self, lines: &str) -> Result<()> {
        let named: BTreeSet<String> = lines
            .lines()
            .map(str::trim)
            .filter(|line| !line.is_empty())
            .map(String::from)
            .collect();
        if named.is_empty() || named.iter().any(|secret| secret.chars().count() < SHORTEST_SECRET) {
            return Err(Error::input(format!(
                "a secret needs {SHORTEST_SECRET} characters or more"
            ))
            .with_hint("nothing was purged; give each secret on a line of its own"));
        }
        if let Some(leak) = &self.leak {
            for secret in &named {
                leak.require_holds(secret)?;
            }
        }
        self.named = named;
        Ok(())
    }

    /// What was named, or else what was guessed.
    pub fn secrets(&self) -> &BTreeSet<String> {
        match &self.leak {
            Some(leak) if self.named.is_empty() => &leak.guessed,
            _ => &self.named,
        }
    }

    pub fn fingerprints(&self) -> Fingerprints {
        Fingerprints::of(self.tombstone.claim, self.secrets())
    }

    /// What this clone is to refuse from now on.
    fn refused(&self) -> Fingerprints {
        match &self.leak {
            Some(leak) if self.named.is_empty() => {
                let texts = secrets::with_sentence(&leak.claim, &leak.guessed);
                Fingerprints::of(self.tombstone.claim, &texts)
            }
            _ => self.fingerprints(),
        }
    }

    /// Whether an exported text has the secret or, if that is unknown, the claim.
    fn is_in(&self, fingerprints: &Fingerprints, text: &str) -> bool {
        match &self.leak {
            Some(Leak { claim, .. }) if fingerprints.is_empty() => {
                text.contains(&claim.subject) && text.contains(&claim.object)
            }
            _ => fingerprints.are_in(text),
        }
    }
}

#[derive(Default, Serialize)]
pub struct Purge {
    #[serde(flatten)]
    pub change: Change,
    /// Other claims that may hold the secret.
    pub copies: Vec<ClaimId>,
    /// Exported files that still hold the text.
    pub files: Vec<String>,
    /// Why the remote may still hold the text. The rest is done all the same.
    #[serde(skip)]
    pub unfinished: Option<Error>,
}

/// Finds the claim here or, failing that, on the memory remote.
pub fn find_target(memory: &Memory, id: &str) -> Result<Target> {
    memory.caller.require_person("purge")?;
    let is_meant = |tombstone: &&Tombstone| {
        id.len() >= SHORTEST_ID && tombstone.claim.to_string().starts_with(&id.to_lowercase())
    };
    if let Some(tombstone) = scrub::tombstones(memory)?.iter().find(is_meant) {
        return Ok(Target::new(*tombstone, None));
    }
    if let Some(target) = target_in(&memory.view(&Scope::everyone())?, id)? {
        return Ok(target);
    }
    if !memory.dry_run
        && let Some(remote) = Remote::for_memory(&memory.git)
    {
        sync::fetch_memory(memory, &remote).map_err(|error| error.at(memory.unknown_claim(id)))?;
        for (name, tip) in memory.git.refs_under(&format!("{SYNCED}{}/", remote.name))? {
            let tip = refs::memory_commit(&memory.git, tip, &name)?;
            if let Some(tombstone) =
                purged::tombstones(&memory.git, tip.tree)?.iter().find(is_meant)
            {
                return Ok(Target::new(*tombstone, None));
            }
            let main = MemoryRef::Main.tip(&memory.git)?;
            if let Some(target) = target_in(&View::new(&memory.git, main, vec![tip]), id)? {
                return Ok(target);
            }
        }
    }
    Err(memory.unknown_claim(id))
}

/// A note that was shared is in the personal store too, so either purge takes both copies.
pub fn purge(memory: &Memory, target: &Target) -> Result<Purge> {
    let mut purge = purge_in(memory, target)?;
    let other = match memory.store {
        Store::Project => memory.personal(),
        Store::Personal => Ok(Some(memory.team())),
        Store::Global => Ok(None),
    };
    match other.and_then(|other| purge_copy(other, target)) {
        Ok(Some(copy)) if memory.is_personal() => return Ok(copy),
        Ok(_) => {}
        Err(error) if memory.is_personal() => return Err(error),
        Err(error) => purge.change.notices.push(Notice::PersonalLeftOut(error)),
    }
    Ok(purge)
}

/// `None` if that store has not got the claim.
fn purge_copy(store: Option<Memory>, target: &Target) -> Result<Option<Purge>> {
    let Some(store) = store else { return Ok(None) };
    let Tombstone { key, claim } = target.tombstone;
    if !store.view(&Scope::everyone())?.log(key)?.claims.contains_key(&claim) {
        return Ok(None);
    }
    purge_in(&store, target).map(Some)
}

fn purge_in(memory: &Memory, target: &Target) -> Result<Purge> {
    let tombstone = target.tombstone;
    let mut purge = Purge::default();
    let id = tombstone.claim.short();
    if memory.dry_run {
        purge.change.notices.push(Notice::WouldPurge(tombstone.claim));
        return with_copies(memory, purge, target);
    }
    RemoteState::update(&memory.git, |state| {
        state.purged_here.insert(tombstone.name());
    });
    let marks = marks::beside(memory, tombstone)?;
    secrets::remember(&memory.git, &memory.git.writer()?, &target.refused())?;
    if memory.is_personal() {
        // Nor may an agent write it for the team.
        let project = memory.project_git();
        secrets::remember(project, &project.writer()?, &target.refused())?;
    }
    // The tombstone goes first. If the rest is cut short, the next purge or sync finishes it.
    memory.transact(&MemoryRef::Main, &[], |transaction| {
        transaction.add_file(tombstone.path(), &tombstone.blob())?;
        // Whoever can fetch memory could try guesses against the fingerprint of a weaker secret.
        for secret in target.secrets().iter().filter(|secret| guess::is_unguessable(secret)) {
            let fingerprint = Fingerprint::of(tombstone.claim, secret);
            transaction.add_file(purged::fingerprint_path(&fingerprint), b"")?;
        }
        Ok((Message::new(format!("Purge claim {id}")), ()))
    })?;
    purge.change.notices.extend(scrub::scrub(memory, scrub::tombstones(memory)?, &[], None)?);
    marks::restore(memory, &marks)?;

    if let Some(remote) = Remote::for_memory(&memory.git) {
        let request = sync::Request { trigger: sync::Trigger::Purge, ..Default::default() };
        match sync::sync_with(memory, &remote, &request) {
            Ok(sync) => {
                purge.change.notices.extend(sync.merge.notices_with_conflicts());
                purge.change.notices.push(Notice::HostMayKeep(remote.label()));
            }
            Err(error) => {
                let cause = error.with_next_step(Step::as_command);
                let message = format!("the claim is purged here, but not on the remote: {cause}");
                purge.unfinished = Some(Error::new(error.kind(), message).with_steps(
                    "rotate the secret now; {} or the next sync finishes",
                    [Step::Run(format!("purge {id}"))],
                ));
            }
        }
    }
    purge.change.add_commit(memory.git.read_ref(refs::MAIN)?);
    let mut purge = with_copies(memory, purge, target)?;
    if !memory.is_personal() {
        purge.change.notices.extend([Notice::Rotate, Notice::CheckLoreFile]);
    }
    Ok(purge)
}

/// Adds the other claims and the exported files that hold the text.
fn with_copies(memory: &Memory, mut purge: Purge, target: &Target) -> Result<Purge> {
    let mut fingerprints = target.fingerprints();
    let copies = match &target.leak {
        Some(leak) => Copies::find(memory, |store, view| {
            let mut ids = leak.copies(view, &fingerprints)?;
            // A purge in a project leaves the very same note in the global store.
            if store != Store::Global || memory.is_global() {
                ids.retain(|id| *id != target.tombstone.claim);
            }
            Ok(ids)
        })?,
        None => {
            // The text is gone, and this clone may still know its secret among the others.
            fingerprints.extend(&secrets::known(memory)?);
            Copies::holding(memory, &fingerprints)?
        }
    };
    purge.copies = copies.ids;
    purge.change.notices.extend(copies.notices);
    let files = exports::holding(memory, |text| target.is_in(&fingerprints, text))?;
    purge.files = files.iter().map(|path| memory.shown(path)).collect();
    if !purge.files.is_empty() {
        purge.change.notices.push(Notice::FilesHold(purge.files.clone()));
    }
    Ok(purge)
}

fn target_in(view: &View<'_>, id: &str) -> Result<Option<Target>> {
    let Some(address) = by_prefix(view, &crate::search::index::Catalog::open(view)?, id)? else {
        return Ok(None);
    };
    let key = view.key(address.key)?;
    let Some(claim) = key.log.claims.get(&address.claim) else { return Ok(None) };
    let leak = Leak::new(view.git, claim.as_ref().clone(), &key);
    Ok(Some(Target::new(Tombstone { key: address.key, claim: address.claim }, Some(leak))))
}
