//! Reading `.lore.md` into memory: the work tree's when asked, and the default branch's by itself.

use std::collections::HashSet;
use std::path::Path;

use super::apply::{Applied, Applier, name};
use super::details;
use super::disk::{self, OnLoss, read_if_present};
use super::lookup::stored;
use super::merges::Merges;
use super::moves::Moves;
use super::reading::{Reading, read_edits};
use super::rejections::{self, Advance};
use super::versions::{Editor, Versions};
use crate::error::{Error, Result};
use crate::git::{DefaultBranch, Oid, default_branch};
use crate::loremd::history::Current;
use crate::loremd::{self, Document, FILE_NAME};
use crate::memory::exchange::rulings::{Merge, MergeState};
use crate::memory::lookup::{Address, holds_claim};
use crate::memory::{Change, Memory, Notice, RemoteState};
use crate::model::{Claim, ClaimId, authority, ontology};
use crate::ops::notes::text::checked_claim;
use crate::step::Step;
use crate::store::refs::MemoryRef;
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

/// Applies what people changed in the file, judged against the versions that they changed.
pub fn import(memory: &Memory, path: &Path, on_loss: OnLoss) -> Result<Merge> {
    import_with(memory, path, on_loss, Rivals::Contest)
}

/// The same for a gate, which lets no file pass that contradicts itself, or adds a retracted note.
pub fn import_without_rivals(memory: &Memory, path: &Path, on_loss: OnLoss) -> Result<Merge> {
    import_with(memory, path, on_loss, Rivals::Refuse)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Rivals {
    Contest,
    Refuse,
}

fn import_with(memory: &Memory, path: &Path, on_loss: OnLoss, on_rivals: Rivals) -> Result<Merge> {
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
    if on_rivals == Rivals::Refuse && disk::tracked_path(memory, path).as_deref() == Some(FILE_NAME)
    {
        super::retracted::refuse(memory, &document)?;
    }
    let mode =
        Mode::Asked { by_agent: memory.caller.agent().is_some(), force: on_loss == OnLoss::Force };
    let (committed, applied) = memory.transact(&memory.own_ref(), &[], |transaction| {
        let applied = apply(memory, transaction, &reading, mode)?;
        if on_rivals == Rivals::Refuse {
            super::rivals::refuse(transaction, &document, &name)?;
        }
        Ok(applied)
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

/// Imports the file as committed on the remote's default branch, if that has moved.
pub fn import_default_branch(memory: &Memory) -> Result<Option<Merge>> {
    let Some(DefaultBranch { remote: Some(_), tip, .. }) = default_branch(&memory.git) else {
        return Ok(None);
    };
    let since = memory.git.known_commit(RemoteState::load(&memory.git).file_commit.as_deref());
    if since == Some(tip) {
        return Ok(None);
    }
    let has_or_had_file =
        file_in(memory, since)?.is_some() || disk::file_at(memory, tip)?.is_some();
    if !has_or_had_file || memory.git.read_ref(refs::MAIN)?.is_none() {
        return Ok(None);
    }
    let mut versions = Versions::new(memory, FILE_NAME);
    let name = format!("{FILE_NAME} on the default branch");
    let document = versions.at(tip).map_err(|error| error.at(&name))?;
    let mut outcome = versions.history(tip, since)?.outcome(&document);
    if since.is_some() {
        outcome.current.retain(|current| current.by.is_some() || current.retouched_by.is_some());
    }
    let last_commit = Editor::Committed(memory.git.commit(tip)?.into());
    for current in &mut outcome.current {
        if current.retouched_by.is_none() {
            current.by.get_or_insert_with(|| last_commit.clone());
        } else if current.by.is_none() && !is_stored(memory, current.entry)? {
            current.by.clone_from(&current.retouched_by);
        }
    }
    if since.is_none() {
        let gone = rejections::gone_unseen(memory, tip, &document)?;
        let seen: HashSet<ClaimId> = outcome.deleted.iter().map(|(claim, _)| claim.id()).collect();
        let unseen = gone.into_iter().filter(|claim| !seen.contains(&claim.id()));
        outcome.deleted.extend(unseen.map(|claim| (claim, last_commit.clone())));
    }
    let reading = Reading {
        name,
        path: None,
        reviewed: document.entries.iter().map(|entry| entry.id).collect(),
        document: &document,
        outcome,
        tip: Some(tip),
        since,
    };
    let (committed, applied) =
        memory.mirror(|transaction| apply(memory, transaction, &reading, Mode::Unattended))?;
    if !memory.dry_run {
        RemoteState::update(&memory.git, |state| state.file_commit = Some(tip.to_string()));
    }
    report_import(memory, committed, applied).map(Some)
}

/// Whether a pull has brought a version of the file that has yet to be imported.
pub fn has_changed_on_default_branch(memory: &Memory) -> Result<bool> {
    let Some(DefaultBranch { remote: Some(_), tip, .. }) = default_branch(&memory.git) else {
        return Ok(false);
    };
    let since = memory.git.known_commit(RemoteState::load(&memory.git).file_commit.as_deref());
    Ok(since.is_some() && file_in(memory, since)? != disk::file_at(memory, tip)?)
}

fn is_stored(memory: &Memory, entry: &loremd::Entry) -> Result<bool> {
    holds_claim(memory, &MemoryRef::Main, Address { key: entry.claim.key(), claim: entry.id })
}

/// The blob of `.lore.md`, if there is a commit and it has one.
pub(super) fn file_in(memory: &Memory, commit: Option<Oid>) -> Result<Option<Oid>> {
    match commit {
        Some(commit) => disk::file_at(memory, commit),
        None => Ok(None),
    }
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
    let document = reading.document;
    let mut present = HashSet::new();
    for entry in &document.entries {
        let key = transaction.key(entry.claim.key())?;
        if let Some(standing) = stored(&key, &entry.claim, document.dialect) {
            present.insert(standing.id);
        }
    }
    let checker = memory.checker();
    let by_agent = matches!(mode, Mode::Asked { by_agent: true, .. });
    let mut applier = Applier {
        memory,
        transaction,
        checker: &checker,
        dialect: document.dialect,
        by_agent,
        present,
        markers: Default::default(),
        merges: Merges::new(&memory.git, reading.tip),
        checkers: Default::default(),
        deleted_before: Default::default(),
        keys_before: Default::default(),
        result: Applied::default(),
    };
    apply_entries(&mut applier, reading, mode)?;
    apply_deletions(&mut applier, reading, mode)?;
    if let Some((since, tip)) = reading.since.zip(reading.tip) {
        apply_rejections(&mut applier, Advance { since, tip })?;
    }
    let changed: Vec<_> = applier.result.edited.iter().chain(&applier.result.approved).collect();
    Ok((Message::about("Import", changed.into_iter()), applier.result))
}

fn apply_entries(
    applier: &mut Applier<'_, '_, '_>,
    reading: &Reading<'_>,
    mode: Mode,
) -> Result<()> {
    // The ontology first: it says whether two entries with one title are rivals.
    let is_ontology =
        |current: &&Current<'_, Editor>| current.entry.claim.predicate == ontology::PREDICATE;
    let (settings, others): (Vec<_>, Vec<_>) =
        reading.outcome.current.iter().partition(is_ontology);
    let file = &reading.name;
    for current in settings.into_iter().chain(others) {
        let loremd::Entry { claim, line, id, .. } = current.entry;
        let placed = |error: Error| error.at(format_args!("{file}: line {line}"));
        match check_entry(current.entry) {
            Ok(()) => applier.entry(current, reading.reviewed.contains(id))?,
            Err(error) if mode == Mode::Unattended => {
                applier.result.notices.push(Notice::EntryLeftOut(placed(error)));
            }
            Err(error) => return Err(placed(error)),
        }
        if applier.result.rulings.conflicts.len() > MOST_CONFLICTS {
            return Err(too_many_conflicts(file, *line, claim));
        }
    }
    Ok(())
}

fn check_entry(entry: &loremd::Entry) -> Result<()> {
    let Claim { subject, predicate, object } = &entry.claim;
    checked_claim(subject, predicate, object)?;
    entry.details.as_ref().map_or(Ok(()), details::check)
}

fn too_many_conflicts(file: &str, line: usize, claim: &Claim) -> Error {
    let cause = format!(
        "{file}: line {line}: so many entries share a title, such as {}, \
         that over {MOST_CONFLICTS} pairs of them disagree",
        name(claim)
    );
    let allow = Step::Run(format!("ontology set {} many", shell_word(&claim.predicate)));
    Error::input(cause).with_steps("give each its own title, or allow several with {}", [allow])
}

fn apply_deletions(
    applier: &mut Applier<'_, '_, '_>,
    reading: &Reading<'_>,
    mode: Mode,
) -> Result<()> {
    let dropped = applier.dropped_proposals()?;
    let file = match reading.path {
        Some(path) => disk::tracked_path(applier.memory, path),
        None => Some(FILE_NAME.to_owned()),
    };
    let mut moves = file.as_deref().map(|file| Moves::new(applier.memory, file));
    let mut deleted = Vec::new();
    for (claim, editor) in &reading.outcome.deleted {
        if let Some(target) = applier.target_of_deletion(claim, editor)?
            && dropped.iter().all(|(proposal, _)| *proposal != target)
        {
            if let Some(moves) = &mut moves
                && moves.has_moved(claim, editor)?
            {
                continue;
            }
            deleted.push((target, editor.clone()));
        }
    }
    let is_forced = matches!(mode, Mode::Asked { force: true, .. });
    if !is_forced && looks_like_an_accident(deleted.len(), reading.document) {
        let error = too_many_deletions(reading, &deleted);
        let error = with_ways_past_deletions(applier.memory, reading.path, error);
        match mode {
            Mode::Unattended => applier.result.notices.push(Notice::Failed(error)),
            Mode::Asked { .. } => return Err(error),
        }
        deleted.clear();
    }
    for (claim, editor) in dropped.iter().chain(&deleted) {
        applier.retract(claim, editor)?;
    }
    Ok(())
}

fn apply_rejections(applier: &mut Applier<'_, '_, '_>, advance: Advance) -> Result<()> {
    let memory = applier.memory;
    let merge = Editor::Committed(memory.git.commit(advance.tip)?.into());
    for claim in rejections::find(memory, applier.transaction, advance, &applier.present)? {
        let key = applier.transaction.key(claim.key())?;
        if key.standing(claim.id()).is_some_and(|note| key.is_proposal(note)) {
            rejections::drop_proposal(applier.transaction, &claim, authority::MERGED_WITHOUT)?;
            applier.result.edited.push(claim);
        } else if let Some(target) = applier.target_of_deletion(&claim, &merge)? {
            applier.retract(&target, &merge)?;
        }
    }
    Ok(())
}

fn looks_like_an_accident(gone: usize, document: &Document) -> bool {
    let left = document.entries.len();
    let is_emptied = gone > 0 && left == 0 && !document.has_text;
    let is_over_a_third = gone * 3 > gone + left;
    is_emptied || (gone > FEW_DELETIONS && is_over_a_third)
}

fn too_many_deletions(reading: &Reading<'_>, deleted: &[(Claim, Editor)]) -> Error {
    let file = &reading.name;
    let gone = deleted.len();
    let all = count(gone + reading.document.entries.len(), "entry");
    let list: String = deleted
        .iter()
        .map(|(claim, _)| format!("\n  {} {}", claim.id().short(), name(claim)))
        .collect();
    Error::input(format!("{file} has lost {gone} of {all}, and none was retracted:{list}"))
}

fn with_ways_past_deletions(memory: &Memory, path: Option<&Path>, error: Error) -> Error {
    let mut import = "import --force".to_owned();
    let mut export = "export --force".to_owned();
    if let Some(path) = path
        && disk::tracked_path(memory, path).as_deref() != Some(FILE_NAME)
    {
        let file = shell_word(&memory.shown(path));
        import += &format!(" {file}");
        export += &format!(" --out {file}");
    }
    let first = if path.is_none() { "check that branch out and pull it; " } else { "" };
    error.with_steps(
        format!("{first}if that is meant, run {{}}; if not, {{}} puts them back"),
        [Step::Run(import), Step::Run(export)],
    )
}
