//! Memory that a ref of this clone once held and no longer does, and bringing it back.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::strays::strays;
use crate::error::{ErrorKind, Result};
use crate::git::{Commit, Oid, ReflogEntry};
use crate::model::Event;
use crate::ops::Lore;
use crate::ops::team::sync::{Options, Sync};
use crate::ops::team::{Ledger, Remote};
use crate::store::layout::{self, FORMAT_PATH, Item};
use crate::store::purged::{self, Tombstone};
use crate::store::refs::{self, Line, REMOTES};
use crate::store::tree;
use crate::store::validate::{self, Secrets};

/// The logs of memory refs, by ref name.
pub type Reflogs = BTreeMap<String, Vec<ReflogEntry>>;

/// How the reason of a reflog entry starts when `git lore` moved the ref.
pub const OWN_MOVE: &str = "lore: ";

pub struct Loss {
    pub line: Line,
    pub commit: Commit,
    /// Claims, events and tombstones that only this commit has.
    pub entries: usize,
}

struct Search<'a> {
    lore: &'a Lore,
    /// For each commit judged so far, whether it and its history keep the format's rules.
    is_sound: HashMap<Oid, bool>,
    candidates: Vec<(Line, Commit)>,
}

impl Lore {
    /// What is lost, in the order in which to restore it.
    pub(super) fn losses(&self, logs: &Reflogs) -> Result<Vec<Loss>> {
        let on_main = self.git.history(self.git.read_ref(refs::MAIN)?.as_slice())?;
        let is_sound = on_main.iter().map(|commit| (commit.id, true)).collect();
        let mut search = Search { lore: self, is_sound, candidates: Vec::new() };
        search.in_reflogs(logs);
        search.in_tracking_refs()?;
        let known: HashSet<Oid> = search.candidates.iter().map(|(_, commit)| commit.id).collect();
        for (line, commit) in strays(self, logs, &on_main)? {
            if !known.contains(&commit.id) && search.would_admit(&line, &commit) {
                search.candidates.push((line, commit));
            }
        }
        let mut losses = search.losses(&known)?;
        // A tombstone erases the old history, which other lost commits may still need, so it comes last.
        let tombstones = |loss: &Loss| purged::tombstones(&self.git, loss.commit.tree).map_or(0, |all| all.len());
        losses.sort_by_cached_key(|loss| (tombstones(loss), loss.line.clone()));
        Ok(losses)
    }

    /// Merges the commit into its ref as `sync` would. Returns what the user should be told.
    pub(super) fn restore(&self, Loss { line, commit, .. }: &Loss) -> Result<Vec<String>> {
        let mut sync = Sync::default();
        let (clean, notices) = self.obey_tombstones(commit.clone())?;
        sync.merge.change.notices = notices;
        if !self.fast_forward(line, &clean, &Options { lists_claims: false, ..Options::default() }, &mut sync)? {
            self.merge_keeping_conflicts(line, &clean, &format!("the memory that {line} had lost"), &mut sync)?;
        }
        Ok(sync.notices_with_conflicts())
    }
}

impl Search<'_> {
    /// Each value that `git lore` gave a ref and did not itself move on from.
    fn in_reflogs(&mut self, logs: &Reflogs) {
        for (line, log) in logs.iter().filter_map(|(name, log)| Some((Line::of_ref(name)?, log))) {
            let mut built_on = None;
            for entry in log.iter().rev().filter(|entry| entry.reason.starts_with(OWN_MOVE)) {
                // When a value is past saving, the one before it is the next best.
                let is_covered = built_on == Some(entry.new) || self.consider(&line, entry.new);
                built_on = entry.old.filter(|_| is_covered && entry.reason != "lore: fast-forward");
            }
        }
    }

    /// What each ref held when it was last merged with a remote's, or pushed.
    fn in_tracking_refs(&mut self) -> Result<()> {
        let ledger = Ledger::load(&self.lore.git);
        for (name, _) in self.lore.git.refs_under(REMOTES)? {
            let line = name.rsplit_once("/agent/").map_or(Line::Main, |(_, agent)| Line::Agent(agent.to_owned()));
            if let Some(merged) = ledger.merged(&format!("{REMOTES}{name}")) {
                self.consider(&line, merged);
            }
        }
        Ok(())
    }

    fn consider(&mut self, line: &Line, id: Oid) -> bool {
        // `git gc` or a purge may have erased it.
        let Ok(commit) = refs::memory_commit(&self.lore.git, id, "a reflog") else { return false };
        let is_sound = self.has_sound_history(&commit, Secrets::Tolerated);
        self.candidates.extend(is_sound.then(|| (line.clone(), commit)));
        is_sound
    }

    /// Nothing shows that a stray commit was ever accepted here, so it must pass as one from elsewhere does.
    fn would_admit(&mut self, line: &Line, commit: &Commit) -> bool {
        let lacks_signature = || {
            let admitted = self.lore.admit(commit.id, "a lost commit", Secrets::Refused);
            admitted.is_err_and(|error| error.kind() == ErrorKind::Denied)
        };
        !(*line == Line::Main && lacks_signature()) && self.has_sound_history(commit, Secrets::Refused)
    }

    fn has_sound_history(&mut self, tip: &Commit, secrets: Secrets) -> bool {
        let git = &self.lore.git;
        let mut pending = vec![tip.id];
        while let Some(&id) = pending.last() {
            if self.is_sound.contains_key(&id) {
                pending.pop();
                continue;
            }
            // An object that cannot be read is what makes a history unsound.
            let Ok(commit) = git.commit(id) else {
                self.is_sound.insert(id, false);
                continue;
            };
            let waiting = pending.len();
            pending.extend(commit.parents.iter().filter(|parent| !self.is_sound.contains_key(*parent)));
            if pending.len() == waiting {
                let is_sound = commit.parents.iter().all(|parent| self.is_sound[parent])
                    && validate::commit(git, &commit, secrets).is_ok_and(|problems| problems.is_empty());
                self.is_sound.insert(id, is_sound);
            }
        }
        self.is_sound[&tip.id]
    }

    /// The candidates that hold something which their ref, main and newer candidates all lack.
    /// Those that are not `known` to have been here count only if no remote has them.
    fn losses(mut self, known: &HashSet<Oid>) -> Result<Vec<Loss>> {
        let (lore, git) = (self.lore, &self.lore.git);
        let main = Line::Main.tip(git)?.map_or(git.empty_tree(), |main| main.tree);
        let mut tombstones = purged::tombstones(git, main)?;
        for (_, commit) in &self.candidates {
            tombstones.extend(purged::tombstones(git, commit.tree)?);
        }
        let tips: Vec<Oid> = self.candidates.iter().map(|(_, commit)| commit.id).collect();
        let age: HashMap<Oid, usize> = git.history(&tips)?.iter().enumerate().map(|(age, it)| (it.id, age)).collect();
        self.candidates.sort_by_key(|(line, commit)| (line.clone(), age.get(&commit.id)));

        let mut losses: Vec<Loss> = Vec::new();
        for (line, commit) in self.candidates {
            let earlier = losses.iter().filter(|loss| loss.line == line || loss.line == Line::Main);
            let holders: Vec<Oid> = earlier.map(|loss| &loss.commit).chain(&line.tip(git)?).map(|it| it.tree).collect();
            let entries = count_lacking(lore, &commit, main, &holders, &tombstones)?;
            if entries > 0
                && !lore.is_disposable(&commit)?
                && (known.contains(&commit.id) || !is_on_a_remote(lore, &line, commit.id))
            {
                losses.push(Loss { line, commit, entries });
            }
        }
        Ok(losses)
    }
}

/// How many entries of the commit are in none of the trees, and were not purged.
fn count_lacking(
    Lore { git, .. }: &Lore,
    commit: &Commit,
    main: Oid,
    others: &[Oid],
    tombstones: &BTreeSet<Tombstone>,
) -> Result<usize> {
    let mut lacking = 0;
    tree::gained(git, main, commit.tree, &mut |difference| {
        let mut is_missed = difference.other.is_none() && difference.path != FORMAT_PATH;
        for tree in others {
            is_missed = is_missed && git.entry_at(*tree, difference.path)?.is_none();
        }
        if let Some((key, item)) = layout::parse_path(difference.path)
            && tombstones.iter().any(|tombstone| tombstone.key == key)
        {
            let claim = match item {
                Item::Claim(claim) => Some(claim),
                // An event that names no claim may be about the purged one.
                Item::Event(_) => Event::from_blob(&git.blob(difference.leaf.id)?).ok().and_then(|event| event.claim),
            };
            is_missed &= claim.is_some_and(|claim| !tombstones.contains(&Tombstone { key, claim }));
        }
        lacking += usize::from(is_missed);
        Ok(true)
    })?;
    Ok(lacking)
}

/// A dry run, or a clone from a local path, leaves a remote's commits here without a ref.
fn is_on_a_remote(Lore { git, .. }: &Lore, line: &Line, commit: Oid) -> bool {
    let named: Vec<Remote> = git.remotes().iter().filter_map(|name| Remote::choose(git, Some(name)).ok()).collect();
    // A remote that does not answer, or has moved on, proves nothing.
    named.iter().chain(&Remote::for_memory(git).filter(|remote| !remote.is_configured)).any(|remote| {
        let theirs = remote.connect(git, false).peek(&remote.their_ref(line));
        matches!(theirs, Ok(Some(theirs)) if git.is_ancestor(commit, theirs).unwrap_or(false))
    })
}
