//! Checking entries and commits against the format's rules.

use std::borrow::Cow;
use std::fmt;

use super::layout::{self, FORMAT_PATH, Item};
use super::tree::{self, Difference, Leaf};
use crate::error::{Error, Result};
use crate::git::{Commit, Git, Oid};
use crate::model::blob::Document;
use crate::model::{Claim, ClaimId, Event, EventId};
use crate::secrets::{self, Suspects};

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

/// Whether a credential that no version would have stored counts as a problem.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Secrets {
    Refused,
    Tolerated,
}

/// The claims with text that looks like a credential, among what one tree holds and another does not.
pub fn suspects(git: &Git, old: Oid, new: Oid) -> Result<Suspects> {
    let mut suspects = Suspects::default();
    tree::gained(git, old, new, &mut |Difference { path, leaf, .. }| {
        let Some((_, item)) = layout::parse_path(path) else { return Ok(true) };
        if !leaf.mode.is_blob() {
            return Ok(true);
        }
        let blob = git.blob(leaf.id)?;
        let document = Document::parse(&blob).map_err(Error::damaged)?;
        let texts = document.texts();
        let claim = match item {
            Item::Claim(id) => {
                let claim = document.read().map_err(Error::damaged)?;
                suspects.add(Some(id), secrets::across_fields(&claim));
                Some(id)
            }
            _ => Event::from_document(document).map_err(Error::damaged)?.claim,
        };
        suspects.add(claim, texts.iter().find_map(|text| secrets::find(text)));
        Ok(true)
    })?;
    Ok(suspects)
}

/// What is wrong with one commit: with the entries that it adds, and with what it drops.
pub fn commit(git: &Git, commit: &Commit, secrets: Secrets) -> Result<Vec<String>> {
    let problems = commit_with_suspects(git, commit, secrets, &mut Suspects::default())?;
    Ok(problems.iter().map(Problem::to_string).collect())
}

pub fn commit_with_suspects(
    git: &Git,
    commit: &Commit,
    secrets: Secrets,
    suspects: &mut Suspects,
) -> Result<Vec<Problem>> {
    let mut problems = Vec::new();
    let parents = git.parents(commit)?;
    let format = layout::format_version(git, commit.tree)?;
    for parent in &parents {
        if format < layout::format_version(git, parent.tree)? {
            problems.push(malformed("lowers the format version"));
        }
        for path in dropped(git, parent.tree, commit.tree)? {
            problems.push(malformed(format!("drops or alters {path}")));
        }
    }
    let added = tree::added(git, commit, &parents)?;
    let check = |git: &Git, run: &[(Vec<u8>, Leaf)]| {
        let mut problems = Vec::new();
        let mut suspects = Suspects::default();
        for (path, leaf) in run {
            if let Err(problem) = entry(git, commit.tree, path, *leaf, secrets, &mut suspects) {
                problems.push(problem.at(path.escape_ascii()));
            }
        }
        Ok((problems, suspects))
    };
    for (found, more) in git.in_parallel(&added, check)? {
        problems.extend(found);
        suspects.extend(more);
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
        // The format is raised in place.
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
    suspects: &mut Suspects,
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
    let is_named_rightly = match item {
        Item::Claim(_) => true,
        Item::Event(id) => id == EventId::of(&blob),
        Item::Redacted(id, _) => item == Item::redacted(id, &blob),
    };
    if !is_named_rightly {
        return Err(malformed("the event's bytes do not match its id"));
    }
    let document = Document::parse(&blob).map_err(malformed)?;
    let is_team_memory = !git.is_sealed();
    let texts = if policy == Secrets::Refused { document.texts() } else { Vec::new() };
    match item {
        Item::Claim(id) => {
            let claim: Claim = document.read().map_err(malformed)?;
            let canonical =
                Claim::new(&claim.subject, &claim.predicate, &claim.object).map_err(malformed)?;
            if canonical != claim {
                return Err(malformed("the claim's text is not in canonical form"));
            }
            if claim.key() != key || claim.id() != id {
                return Err(malformed("the claim's text does not match its id"));
            }
            check_secrets(Some(id), &texts, suspects)?;
            if policy == Secrets::Refused {
                suspects.add(Some(id), secrets::across_fields(&claim));
            }
        }
        // Its claim may be the very text that was kept back.
        Item::Redacted(..) => {
            let event = checked_event(document, is_team_memory)?;
            check_secrets(event.claim, &texts, suspects)?;
        }
        Item::Event(_) => {
            let event = checked_event(document, is_team_memory)?;
            check_secrets(event.claim, &texts, suspects)?;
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

/// An agent would take a personal note from a remote for its own user's word.
fn checked_event(document: Document<'_>, is_team_memory: bool) -> Result<Event, Problem> {
    let event = Event::from_document(document).map_err(malformed)?;
    if is_team_memory && event.observed().is_some_and(|observed| observed.personal) {
        return Err(malformed("the event is a personal note's"));
    }
    Ok(event)
}

fn check_secrets(
    claim: Option<ClaimId>,
    texts: &[Cow<'_, str>],
    suspects: &mut Suspects,
) -> Result<(), Problem> {
    for text in texts {
        let Some(kind) = secrets::find(text) else { continue };
        suspects.add(claim, Some(kind));
        if !secrets::may_be_stored(text) {
            let holder = claim.map_or("it".into(), |claim| format!("claim {}", claim.short()));
            let problem = format!("{holder} holds what looks like a credential ({kind})");
            return Err(Problem::Credential(problem));
        }
    }
    Ok(())
}
