//! Checking entries and commits against the format's rules.

use std::borrow::Cow;
use std::fmt;

use super::layout::{self, FORMAT_PATH, Item};
use super::tree::{self, Difference, Leaf};
use crate::error::{Error, Result};
use crate::git::{Commit, Git, Oid};
use crate::model::blob::Document;
use crate::model::{Claim, ClaimId, Event, EventId};
use crate::secrets::{self, Flagged, Verdict};

/// Above any blob that the limits on fields allow, however it is escaped.
pub const BLOB_SIZE_LIMIT: u64 = 8 << 20;

/// What is wrong with a commit, in words for a person.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Problem {
    /// A purge mends it.
    Credential(String),
    Malformed(String),
}

impl Problem {
    /// Says where the problem is, such as a path or a commit.
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        let (Self::Credential(text) | Self::Malformed(text)) = &mut self;
        *text = format!("{place}: {text}");
        self
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Credential(text) | Self::Malformed(text)) = self;
        f.write_str(text)
    }
}

fn malformed(cause: impl ToString) -> Problem {
    Problem::Malformed(cause.to_string())
}

/// Whether text that both 0.1.0's rules and today's call a credential counts as a problem.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Secrets {
    Refused,
    Tolerated,
}

/// Text on which today's rules and those of 0.1.0 differ. It is never a problem.
#[derive(Default)]
pub struct Doubts {
    pub only_current: Flagged,
    pub only_frozen: Flagged,
}

impl Doubts {
    pub fn extend(&mut self, more: Self) {
        self.only_current.extend(more.only_current);
        self.only_frozen.extend(more.only_frozen);
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> + use<> {
        self.only_current.purge_warning().into_iter().chain(self.only_frozen.old_clone_warning())
    }

    /// Notes the doubts about a blob's texts, and returns the kind of a credential that is beyond
    /// doubt.
    fn judge(&mut self, claim: Option<ClaimId>, texts: &[Cow<'_, str>]) -> Option<&'static str> {
        for text in texts {
            match Verdict::of(text) {
                Verdict::Clean => {}
                Verdict::OnlyCurrent(kind) => self.only_current.add(claim, Some(kind)),
                Verdict::OnlyFrozen(kind) => self.only_frozen.add(claim, Some(kind)),
                Verdict::Both(kind) => {
                    self.only_current.add(claim, Some(kind));
                    self.only_frozen.add(claim, Some(kind));
                    return Some(kind);
                }
            }
        }
        None
    }
}

/// The doubts about what one tree holds and another does not.
pub fn doubts(git: &Git, old: Oid, new: Oid) -> Result<Doubts> {
    let mut doubts = Doubts::default();
    tree::gained(git, old, new, &mut |Difference { path, leaf, .. }| {
        let Some((_, item)) = layout::parse_path(path).filter(|_| leaf.mode.is_blob()) else {
            return Ok(true);
        };
        let blob = git.blob(leaf.id)?;
        let document = Document::parse(&blob).map_err(Error::damaged)?;
        let texts = document.texts();
        let claim = match item {
            Item::Claim(id) => {
                let claim = document.read().map_err(Error::damaged)?;
                doubts.only_current.add(Some(id), secrets::across_fields(&claim));
                Some(id)
            }
            Item::Event(_) => Event::from_document(document).map_err(Error::damaged)?.claim,
        };
        doubts.judge(claim, &texts);
        Ok(true)
    })?;
    Ok(doubts)
}

/// What is wrong with one commit: with the entries that it adds, and with what it drops.
pub fn commit(git: &Git, commit: &Commit, secrets: Secrets) -> Result<Vec<String>> {
    let problems = commit_with_doubts(git, commit, secrets, &mut Doubts::default())?;
    Ok(problems.iter().map(Problem::to_string).collect())
}

pub fn commit_with_doubts(
    git: &Git,
    commit: &Commit,
    secrets: Secrets,
    doubts: &mut Doubts,
) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    let parents = git.parents(commit)?;
    for parent in &parents {
        problems.extend(
            dropped(git, parent.tree, commit.tree)?
                .iter()
                .map(|path| malformed(format!("drops or alters {path}"))),
        );
    }
    let first = parents.first().map_or(git.empty_tree(), |parent| parent.tree);
    let mut added = Vec::new();
    tree::gained(git, first, commit.tree, &mut |Difference { path, leaf, .. }| {
        for other in parents.iter().skip(1) {
            if git.entry_at(other.tree, path)?.is_some_and(|entry| entry.id == leaf.id) {
                return Ok(true);
            }
        }
        added.push((path.to_vec(), leaf));
        Ok(true)
    })?;
    let check = |git: &Git, run: &[(Vec<u8>, Leaf)]| {
        let mut doubts = Doubts::default();
        let problem = |(path, leaf): &(Vec<u8>, Leaf)| {
            let problem = entry(git, commit.tree, path, *leaf, secrets, &mut doubts).err()?;
            Some(problem.at(path.escape_ascii()))
        };
        Ok((run.iter().filter_map(problem).collect::<Vec<_>>(), doubts))
    };
    for (found, more) in git.in_parallel(&added, check)? {
        problems.extend(found);
        doubts.extend(more);
    }
    Ok(problems)
}

/// The paths of `old` whose content `new` does not keep.
fn dropped(git: &Git, old: Oid, new: Oid) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    tree::gained(git, new, old, &mut |Difference { path, leaf, other }| {
        let is_displaced = other.is_some()
            && git
                .entry_at(new, &tree::displaced_path(path, leaf))?
                .is_some_and(|entry| entry.id == leaf.id);
        // A later version raises the format number in place.
        if path != FORMAT_PATH && !is_displaced {
            paths.push(path.escape_ascii().to_string());
        }
        Ok(true)
    })?;
    Ok(paths)
}

fn entry(
    git: &Git,
    root: Oid,
    path: &[u8],
    leaf: Leaf,
    policy: Secrets,
    doubts: &mut Doubts,
) -> Result<(), Problem> {
    if leaf.mode.is_commit() || leaf.mode.is_tree() {
        return Ok(());
    }
    let missing = || malformed(format!("the blob {} is missing", leaf.id));
    let size = git.object_size(leaf.id).ok_or_else(missing)?;
    if size > BLOB_SIZE_LIMIT {
        return Err(malformed(format!(
            "the blob has {size} bytes, over the limit of {BLOB_SIZE_LIMIT}"
        )));
    }
    let Some((key, item)) = layout::parse_path(path) else { return Ok(()) };
    let blob = git.blob(leaf.id).map_err(malformed)?;
    if matches!(item, Item::Event(id) if id != EventId::of(&blob)) {
        return Err(malformed("the event's bytes do not match its id"));
    }
    let document = Document::parse(&blob).map_err(malformed)?;
    let texts = if policy == Secrets::Refused { document.texts() } else { Vec::new() };
    match item {
        Item::Claim(id) => {
            let claim: Claim = document.read().map_err(malformed)?;
            if Claim::new(&claim.subject, &claim.predicate, &claim.object).map_err(malformed)?
                != claim
            {
                return Err(malformed("the claim's text is not in canonical form"));
            }
            if (claim.key(), claim.id()) != (key, id) {
                return Err(malformed("the claim's text does not match its id"));
            }
            check_secrets(Some(id), &texts, doubts)?;
            if policy == Secrets::Refused {
                doubts.only_current.add(Some(id), secrets::across_fields(&claim));
            }
        }
        Item::Event(_) => {
            let event = Event::from_document(document).map_err(malformed)?;
            check_secrets(event.claim, &texts, doubts)?;
            let Some(claim) = event.claim else { return Ok(()) };
            let path = layout::path(key, Item::Claim(claim));
            if git.entry_at(root, &path).map_err(malformed)?.is_none() {
                let id = claim.short();
                return Err(malformed(format!("the event is about claim {id}, which is missing")));
            }
        }
    }
    Ok(())
}

fn check_secrets(
    claim: Option<ClaimId>,
    texts: &[Cow<'_, str>],
    doubts: &mut Doubts,
) -> Result<(), Problem> {
    let Some(kind) = doubts.judge(claim, texts) else { return Ok(()) };
    let holder = claim.map_or("it".into(), |claim| format!("claim {}", claim.short()));
    Err(Problem::Credential(format!("{holder} holds what looks like a credential ({kind})")))
}
