//! What this clone remembers of purged secrets, so that it can refuse them.
//!
//! The hash of a weak secret gives it away, so this record never leaves the clone.

use std::collections::BTreeSet;

use crate::error::Result;
use crate::git::{Commit, Git, Mode, Oid, StateFile, Writer};
use crate::memory::{Memory, Notice, RemoteState};
use crate::model::{Claim, KeyLog};
use crate::secrets::{Fingerprints, guess};
use crate::store::layout::{self, Item};
use crate::store::purged::{Banned, Tombstone};
use crate::store::{View, tree};
use crate::support::files::OnPath;

/// All that this clone refuses.
pub fn known(memory: &Memory) -> Result<Fingerprints> {
    Ok(Banned::read(&memory.git, View::of_main(&memory.git)?.base_tree())?.secrets)
}

/// Only this clone may know a weak secret, so a teammate can write it again without a refusal.
pub fn arriving(memory: &Memory, theirs: &Commit) -> Result<Option<Notice>> {
    let git = &memory.git;
    let secrets = known(memory)?;
    if secrets.is_empty() {
        return Ok(None);
    }
    let mut holders = Vec::new();
    for (key, item) in tree::gained_items(git, View::of_main(git)?.base_tree(), theirs.tree)? {
        let Item::Claim(id) = item else { continue };
        let log = layout::read(git, theirs.tree, key)?;
        let has_secret =
            |claim: &Claim| secrets.are_in(&claim.subject) || secrets.are_in(&claim.object);
        if log.claims.get(&id).is_some_and(|claim| has_secret(claim)) {
            holders.push(id);
        }
    }
    Ok(if holders.is_empty() { None } else { Some(Notice::Copies(holders)) })
}

/// The texts of the claim's events, and of the reverts of those.
pub fn remarks_on<'a>(claim: &Claim, log: &'a KeyLog) -> Vec<&'a str> {
    let id = Some(claim.id());
    let mut texts = Vec::new();
    for event in log.events.values() {
        let mut undone = event.overrides().iter().filter_map(|id| log.events.get(id));
        if event.claim == id || (event.claim.is_none() && undone.any(|old| old.claim == id)) {
            texts.extend(event.texts());
        }
    }
    texts
}

/// The parts of a claim that are taken for its secret.
pub fn guessed(git: &Git, claim: &Claim, remarks: &[&str]) -> BTreeSet<String> {
    let is_commit = |word: &str| {
        word.bytes().all(|byte| byte.is_ascii_hexdigit()) && git.resolve_commit(word).is_some()
    };
    guess::guess(claim, remarks, &is_commit)
}

/// The guess may have picked the wrong word of a sentence, so the whole of that is refused too.
pub fn with_sentence(claim: &Claim, guessed: &BTreeSet<String>) -> BTreeSet<String> {
    let mut texts = guessed.clone();
    let object = guess::without_full_stop(&claim.object);
    if guess::is_sentence(object) && guessed.iter().any(|secret| object.contains(secret)) {
        texts.insert(object.to_owned());
    }
    texts
}

/// Adds to the record. The writers' lock keeps two purges from losing each other's.
pub fn remember(git: &Git, _lock: &Writer<'_>, more: &Fingerprints) -> Result<()> {
    if more.is_empty() {
        return Ok(());
    }
    let path = git.state_path(StateFile::PurgedSecrets);
    let mut all = Fingerprints::read(&path)?;
    all.extend(more);
    git.sharing().replace_synced(&path, all.to_lines().as_bytes(), Mode::Plain).on("write", &path)
}

/// Learns the secrets of claims that were purged elsewhere, from commits that still hold them.
pub(super) fn learn(
    git: &Git,
    writer: &Writer<'_>,
    tombstones: &BTreeSet<Tombstone>,
    commits: &[Oid],
) -> Result<()> {
    let purged_here = RemoteState::load(git).purged_here;
    let mut learned = Fingerprints::default();
    for tombstone in tombstones.iter().filter(|tombstone| !purged_here.contains(&tombstone.name()))
    {
        let mut log = KeyLog::default();
        for commit in commits {
            // A damaged entry teaches nothing, and must not keep the text from being erased.
            let _ = layout::read_into(git, git.commit(*commit)?.tree, tombstone.key, &mut log);
        }
        let Some(claim) = log.claims.get(&tombstone.claim) else { continue };
        let secrets = guessed(git, claim, &remarks_on(claim, &log));
        learned.extend(&Fingerprints::of(tombstone.claim, &with_sentence(claim, &secrets)));
    }
    remember(git, writer, &learned)
}
