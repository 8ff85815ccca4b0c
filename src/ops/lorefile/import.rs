//! Reading `.lore.md` into memory: the work tree's when asked, and the default branch's by itself.

use std::collections::HashSet;
use std::path::Path;

use super::apply::{Applied, Applier, name};
use super::disk::{self, OnLoss, read_if_present};
use super::lookup::stored;
use super::versions::{Editor, Versions};
use crate::code::anchors::{Checker, Code};
use crate::error::{Error, Result};
use crate::git::{Oid, default_branch};
use crate::loremd::history::{History, Outcome, descends_from, distance};
use crate::loremd::{self, Document, FILE_NAME};
use crate::memory::exchange::rulings::{Merge, MergeState};
use crate::memory::{Change, Memory, Notice, RemoteState};
use crate::model::{Byline, ClaimId, Event, Observed, Tier, ontology, policy};
use crate::ops::notes::text::checked_claim;
use crate::step::Step;
use crate::store::{Committed, Message, Transaction, refs};
use crate::support::text::{count, shell_word};

/// Deleting more entries than this, and over a third of the file, is more likely an accident.
const FEW_DELETIONS: usize = 10;
/// Entries with one title disagree in pairs, whose number grows by the square.
const MOST_CONFLICTS: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Somebody asked: whatever cannot be imported stops it all.
    Asked { by_agent: bool, force: bool },
    /// The default branch's file, on the way to something else: what cannot be imported is
    /// reported.
    Unattended,
}

/// A file, and what was done to it.
pub struct Reading<'a> {
    name: String,
    /// `None` for the default branch's version.
    path: Option<&'a Path>,
    document: &'a Document,
    outcome: Outcome<'a, Editor>,
    /// The texts in the default branch's version.
    reviewed: HashSet<ClaimId>,
}

/// Applies what people changed in the file, judged against the versions that they changed.
pub fn import(memory: &Memory, path: &Path, on_loss: OnLoss) -> Result<Merge> {
    let name = memory.shown(path);
    let bytes = read_if_present(path)?;
    if bytes.is_none() && path.is_symlink() {
        return Err(Error::input(format!("{name} is a link that leads nowhere"))
            .with_hint("mend the link, or name the file to import"));
    }
    let document = loremd::parse_bytes(bytes.as_deref().unwrap_or_default())
        .map_err(|error| error.at(&name))?;
    let reading = read_edits(memory, path, &document)?;
    if bytes.is_none() && reading.outcome.deleted.is_empty() {
        return Err(Error::not_found(format!("there is no file {name}")).with_steps(
            "name the file to import, or write one with {}",
            [Step::Run("export".into())],
        ));
    }
    let mode =
        Mode::Asked { by_agent: memory.caller.agent().is_some(), force: on_loss == OnLoss::Force };
    let (committed, applied) = memory.transact(&memory.own_ref(), &[], |transaction| {
        apply(memory, transaction, &reading, mode)
    })?;
    if !memory.dry_run && memory.caller.agent().is_none() && !applied.has_purged_text {
        disk::remember_base(memory, path, bytes.as_deref().unwrap_or_default());
    }
    let mut merge = report_import(memory, committed, applied)?;
    let strays = document
        .strays
        .iter()
        .map(|stray| Notice::NotAnEntry(name.clone(), stray.span.start + 1, stray.text.clone()));
    merge.change.notices.extend(strays);
    Ok(merge)
}

/// The file's history on this branch, then its uncommitted changes.
pub fn read_edits<'a>(
    memory: &Memory,
    path: &'a Path,
    document: &'a Document,
) -> Result<Reading<'a>> {
    let tracked = disk::tracked_path(memory, path).unwrap_or_default();
    let mut versions = Versions::new(memory, &tracked);
    let head = memory.git.try_head()?.filter(|_| !tracked.is_empty());
    let mut history = head.map_or(Ok(History::new()), |head| versions.history(head, None))?;

    // The file may have been exported since the last commit, or put back since that export.
    let committed =
        head.map(|head| versions.well_formed_at(head)).transpose()?.flatten().unwrap_or_default();
    let remembered = disk::noted_base(memory, path)?
        .map(|bytes| loremd::parse_bytes(&bytes))
        .transpose()
        .map_err(|error| {
            let note = shell_word(&memory.shown(&disk::base_note(memory, path).0));
            error
                .at(format_args!(
                    "the copy of {} from its last export or import",
                    memory.shown(path)
                ))
                .with_hint(format!(
                    "run `rm {note}`, and edits are judged against the committed file instead"
                ))
        })?;
    let is_base = |remembered: &Document| {
        committed.entries.is_empty()
            || descends_from(document, remembered, &committed)
            || distance(remembered, document) <= distance(&committed, document)
            || !may_have_been_put_back(memory, path, &tracked)
    };
    history.step(
        &[remembered.as_ref().filter(|remembered| is_base(remembered)).unwrap_or(&committed)],
        document,
        &Editor::WorkTree,
    );
    let mut outcome = history.outcome(document);

    let mut reviewed = HashSet::new();
    if let Some((head, default)) = head.zip(default_branch(&memory.git)) {
        let tip = if memory.git.current_branch() == Some(default.name)
            && memory.git.is_ancestor(default.tip, head)?
        {
            head
        } else {
            default.tip
        };
        let at_tip = versions.well_formed_at(tip)?;
        reviewed.extend(at_tip.iter().flat_map(|document| &document.entries).map(|entry| entry.id));
        // What an old branch shares with the default branch, the default branch may have changed
        // since.
        let is_shared = |editor: Option<&Editor>| match editor {
            // A commit that may be shared is left to the default branch's own import.
            Some(Editor::Committed(commit)) => {
                tip != head && memory.git.is_ancestor(commit.id, tip).unwrap_or(true)
            }
            Some(Editor::WorkTree) => false,
            None => tip != head && remembered.is_none(),
        };
        outcome.current.retain(|current| {
            reviewed.contains(&current.entry.id) || !is_shared(current.by.as_ref())
        });
        let is_gone_there = |claim: ClaimId| at_tip.is_some() && !reviewed.contains(&claim);
        outcome
            .deleted
            .retain(|(claim, editor)| is_gone_there(claim.id()) || !is_shared(Some(editor)));
    }
    Ok(Reading { name: memory.shown(path), path: Some(path), document, outcome, reviewed })
}

/// Deleting a freshly exported entry and `git checkout` can leave the same bytes, but only git's
/// index records the second. In doubt it may have been, which is the reading that retracts less.
fn may_have_been_put_back(memory: &Memory, path: &Path, tracked: &str) -> bool {
    let noted = disk::base_note(memory, path).0.metadata().and_then(|note| note.modified()).ok();
    noted.zip(memory.git.indexed_by(tracked)).is_none_or(|(noted, indexed)| indexed >= noted)
}

/// Imports the file as committed on the remote's default branch, if that has moved.
pub fn import_default_branch(memory: &Memory) -> Result<Option<Merge>> {
    let Some(tip) = default_branch(&memory.git)
        .filter(|branch| branch.remote.is_some())
        .map(|branch| branch.tip)
    else {
        return Ok(None);
    };
    let since = memory.git.known_commit(RemoteState::load(&memory.git).file_commit.as_deref());
    let file = |commit: Option<Oid>| {
        commit.map(|commit| disk::file_at(memory, commit)).transpose().map(Option::flatten)
    };
    if since == Some(tip)
        || file(since)?.is_none() && file(Some(tip))?.is_none()
        || memory.git.read_ref(refs::MAIN)?.is_none()
    {
        return Ok(None);
    }
    let mut versions = Versions::new(memory, FILE_NAME);
    let name = format!("{FILE_NAME} on the default branch");
    let document = versions.at(tip).map_err(|error| error.at(&name))?;
    let mut outcome = versions.history(tip, since)?.outcome(&document);
    if since.is_some() {
        outcome.current.retain(|current| current.by.is_some());
    }
    let last_commit = Editor::Committed(memory.git.commit(tip)?.into());
    for current in &mut outcome.current {
        current.by.get_or_insert_with(|| last_commit.clone());
    }
    let reading = Reading {
        name,
        path: None,
        reviewed: document.entries.iter().map(|entry| entry.id).collect(),
        document: &document,
        outcome,
    };
    let (committed, applied) =
        memory.mirror(|transaction| apply(memory, transaction, &reading, Mode::Unattended))?;
    if !memory.dry_run {
        RemoteState::update(&memory.git, |state| state.file_commit = Some(tip.to_string()));
    }
    report_import(memory, committed, applied).map(Some)
}

fn report_import(memory: &Memory, committed: Committed, applied: Applied) -> Result<Merge> {
    if !applied.rulings.conflicts.is_empty() && !memory.dry_run {
        MergeState::new(Vec::new(), &applied.rulings.conflicts).save(&memory.git)?;
    }
    Ok(Merge {
        change: Change::new(committed, &memory.checker()).with_notices(applied.notices),
        rulings: applied.rulings,
        last_merge: None,
    })
}

pub fn apply(
    memory: &Memory,
    transaction: &mut Transaction<'_>,
    reading: &Reading<'_>,
    mode: Mode,
) -> Result<(Message, Applied)> {
    let Reading { name: file, path, document, outcome, reviewed } = reading;
    let mut present = HashSet::new();
    for entry in &document.entries {
        present.extend(
            stored(&*transaction.key(entry.claim.key())?, &entry.claim, document.dialect)
                .map(|standing| standing.id),
        );
    }
    let (checker, by_agent) =
        (memory.checker(), matches!(mode, Mode::Asked { by_agent: true, .. }));
    let mut applier = Applier {
        memory,
        transaction,
        checker: &checker,
        dialect: document.dialect,
        by_agent,
        present,
        markers: Default::default(),
        checkers: Default::default(),
        keys_before: Default::default(),
        result: Applied::default(),
    };

    // The ontology first: it says whether two entries with one title are rivals.
    let (settings, others): (Vec<_>, Vec<_>) = outcome
        .current
        .iter()
        .partition(|current| current.entry.claim.predicate == ontology::PREDICATE);
    for current in settings.into_iter().chain(others) {
        let loremd::Entry { claim, line, id, .. } = current.entry;
        match checked_claim(&claim.subject, &claim.predicate, &claim.object)
            .map_err(|error| error.at(format_args!("{file}: line {line}")))
        {
            Ok(_) => applier.entry(current, reviewed.contains(id))?,
            Err(error) if mode == Mode::Unattended => {
                applier.result.notices.push(Notice::EntryLeftOut(error))
            }
            Err(error) => return Err(error),
        }
        if applier.result.rulings.conflicts.len() > MOST_CONFLICTS {
            return Err(Error::input(format!("{file}: line {line}: so many entries share a title, such as {}, that over {MOST_CONFLICTS} pairs of them disagree", name(claim)))
  .with_steps("give each its own title, or allow several with {}", [Step::Run(format!("ontology set {} many", shell_word(&claim.predicate)))]));
        }
    }

    let mut doomed = applier.dropped_proposals()?;
    let proposals = doomed.len();
    for (claim, editor) in &outcome.deleted {
        let target = applier
            .target_of_deletion(claim, editor)?
            .filter(|target| doomed[..proposals].iter().all(|(other, _)| other != target));
        doomed.extend(target.map(|target| (target, editor.clone())));
    }
    let (gone, left) = (doomed.len() - proposals, document.entries.len());
    let is_suspect = gone > 0
        && (left == 0 && !document.has_text || gone > FEW_DELETIONS && gone * 3 > gone + left);
    if is_suspect && !matches!(mode, Mode::Asked { force: true, .. }) {
        let list: String = doomed
            .drain(proposals..)
            .map(|(claim, _)| format!("\n  {} {}", claim.id().short(), name(&claim)))
            .collect();
        let error = Error::input(format!(
            "{file} has lost {} of {}, and none was retracted:{list}",
            gone,
            count(gone + left, "entry")
        ));
        let error = with_ways_past_deletions(memory, *path, error);
        match mode {
            Mode::Unattended => applier.result.notices.push(Notice::Failed(error)),
            Mode::Asked { .. } => return Err(error),
        }
    }
    doomed.iter().try_for_each(|(claim, editor)| applier.retract(claim, editor))?;
    let changed: Vec<_> = applier.result.edited.iter().chain(&applier.result.approved).collect();
    Ok((Message::about("Import", changed.into_iter()), applier.result))
}

fn with_ways_past_deletions(memory: &Memory, path: Option<&Path>, error: Error) -> Error {
    let other = path.filter(|path| disk::tracked_path(memory, path).as_deref() != Some(FILE_NAME));
    let (file, out) = other
        .map(|path| shell_word(&memory.shown(path)))
        .map(|word| (format!(" {word}"), format!(" --out {word}")))
        .unwrap_or_default();
    let first = if path.is_none() { "check that branch out and pull it; " } else { "" };
    error.with_steps(
        format!("{first}if that is meant, run {{}}; if not, {{}} puts them back"),
        [Step::Run(format!("import --force{file}")), Step::Run(format!("export --force{out}"))],
    )
}

/// Starts memory from the committed file. Only the default branch's version speaks for the team;
/// in a clone that has not got that branch, the entries are drafts.
pub fn start_from_file(memory: &Memory) -> Result<Option<Notice>> {
    let reviewed = default_branch(&memory.git)
        .map(|branch| disk::file_at(memory, branch.tip))
        .transpose()?
        .flatten();
    let Some(blob) = reviewed.or(memory
        .git
        .try_head()?
        .map(|head| disk::file_at(memory, head))
        .transpose()?
        .flatten())
    else {
        return Ok(None);
    };
    let document = loremd::parse_bytes(&memory.git.code_blob(blob)?)
        .map_err(|error| error.at(loremd::FILE_NAME))?;
    let source = default_branch(&memory.git)
        .map(|branch| branch.tip)
        .filter(|_| reviewed.is_some())
        .or(memory.git.try_head()?);
    let at_source = Checker::new(Code::at(&memory.git, source), memory.now);
    let tier = Some(if reviewed.is_some() { Tier::APPROVED } else { Tier::INFERRED });
    let first_import =
        Observed { tier, waits: reviewed.is_none(), first_import: true, ..Observed::default() };
    let (committed, ()) = memory.mirror(|transaction| {
        transaction.ensure_started()?;
        for entry in document.entries.iter().filter(|entry| !policy::is_setting(&entry.claim)) {
            let claim =
                checked_claim(&entry.claim.subject, &entry.claim.predicate, &entry.claim.object)
                    .map_err(|error| {
                        error.at(format_args!("{}: line {}", loremd::FILE_NAME, entry.line))
                    })?;
            let evidence = at_source.prose_anchors(&claim);
            let observed =
                Observed { marker: entry.marker.clone(), evidence, ..first_import.clone() };
            transaction.record(&claim, Event::new(Byline::default(), observed))?;
        }
        Ok((Message::new("Start the memory from .lore.md"), ()))
    })?;
    let entries =
        count(committed.changed.len(), if reviewed.is_some() { "claim" } else { "draft" });
    Ok(Some(Notice::StartedFromFile(entries)))
}
