//! Deriving claims from the code, and retracting those that it has dropped.

mod checkout;
mod derive;
mod due;
mod record;

pub use self::derive::Extractors;
pub use self::due::is_due;

use std::collections::HashSet;

use serde::Serialize;

use self::checkout::Checkout;
use self::derive::{Cache, Outcome, Progress};
use self::record::{SWITCHED_OFF, Survey, add_news, retract, retract_gone};
use crate::code::anchors::{Checker, Code, Places};
use crate::code::extract::{self, Patterns, skipped};
use crate::error::Result;
use crate::git::ListedFile;
use crate::memory::{Change, Memory};
use crate::search::index::{Catalog, Tag};
use crate::secrets;
use crate::store::{Message, Transaction, View};
use crate::support::text::{count, excerpt, one_line};

#[derive(Debug, Serialize)]
pub struct Ingested {
    #[serde(flatten)]
    pub change: Change,
    /// The files that an extractor covers.
    pub files: usize,
    /// Those of them that the cache did not know.
    pub parsed: usize,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Input {
    WorkTree,
    /// Nobody asked for this run, so it goes to main and takes nothing that is not committed.
    Head,
}

pub fn ingest(memory: &Memory, progress: Progress<'_>) -> Result<Ingested> {
    run(memory, Input::WorkTree, progress)
}

/// For `lore.autoIngest`. It does nothing unless the default branch is checked out and current.
pub fn follow_default_branch(memory: &Memory) -> Result<Change> {
    let main = View::of_main(&memory.git)?;
    if checkout::current_default(&memory.git)?.is_none() || main.base.is_none() {
        return Ok(Change::default());
    }
    let catalog = Catalog::open(&main)?;
    if !catalog.tally(Tag::DerivedCategory(""))?.is_empty() && !is_due(memory, &main, &catalog)? {
        return Ok(Change::default());
    }
    Ok(run(memory, Input::Head, &|_, _| {})?.change)
}

/// Retracts the derived claims of a kind that the team has switched off.
pub fn retract_kind(memory: &Memory, kind: &str) -> Result<Change> {
    let keys = Catalog::open(&View::of_main(&memory.git)?)?.keys(Tag::DerivedCategory(kind))?;
    let (committed, ()) = memory.mirror(|transaction| {
        let mut retracted = 0;
        for id in &keys {
            let key = transaction.key(*id)?;
            for standing in key.live().filter(|live| !key.is_written(live) && !key.is_persons(live))
            {
                retracted += retract(transaction, &key, standing, SWITCHED_OFF)?;
            }
        }
        let title = format!("Retract {} of a kind that is off", count(retracted, "claim"));
        Ok((Message::new(title), ()))
    })?;
    Ok(Change::new(committed, &memory.checker()))
}

fn run(memory: &Memory, input: Input, progress: Progress<'_>) -> Result<Ingested> {
    let mut warnings = Vec::new();
    let settings = match input {
        Input::WorkTree => derive::settings(&memory.git)?,
        Input::Head => derive::committed_settings(&memory.git)?,
    };
    let patterns = Patterns::parse(&settings);
    if let Err(fault) = &patterns {
        warnings.push(format!(
            "{} will not parse, so no pattern ran and nothing is retracted: {fault}",
            Patterns::FILE
        ));
    }
    let has_patterns = patterns.is_ok();
    let patterns = patterns.unwrap_or_default();
    let files = files_to_ingest(memory, &patterns, input)?;
    let cache = Cache::open(&memory.git, &settings);
    let outcomes = derive::all(&memory.git, &files, &patterns, &cache, progress)?;
    let mut survey = Survey { has_patterns, ..survey_of(&outcomes, &mut warnings) };
    warnings.extend(unread_lines(&outcomes));
    leave_out_kinds_that_are_off(memory, &mut survey)?;

    let checker = match input {
        Input::WorkTree => memory.checker(),
        Input::Head => memory.checker_of(Code::committed(&memory.git)),
    };
    spare_parsing_again(&checker, &outcomes);
    let branch = memory.git.current_branch().filter(|branch| secrets::is_clean(branch));
    let derive = |transaction: &mut Transaction<'_>| {
        let mut checkout = Checkout::new(&transaction.view)?;
        let retracted = retract_gone(transaction, &survey, &mut checkout)?;
        let (added, notices) = add_news(transaction, &survey.derived, &mut checkout, &checker)?;
        let title = match (added, retracted) {
            (_, 0) => format!("Ingest {}", count(added, "claim")),
            (0, _) => format!("Retract {} that the code has dropped", count(retracted, "claim")),
            _ => format!("Ingest {} and retract {retracted}", count(added, "claim")),
        };
        Ok((Message::new(title).on_code(branch.clone(), memory.git.try_head()?), notices))
    };
    let (committed, notices) = match input {
        Input::WorkTree => memory.transact(&memory.own_ref(), &[], derive)?,
        Input::Head => memory.mirror(derive)?,
    };
    let parsed = outcomes.iter().filter(|outcome| outcome.was_parsed).count();
    Ok(Ingested {
        change: Change::new(committed, &checker).with_notices(notices),
        files: files.len(),
        parsed,
        warnings,
    })
}

fn survey_of<'a>(outcomes: &'a [Outcome], warnings: &mut Vec<String>) -> Survey<'a> {
    let mut survey = Survey::default();
    for Outcome { path, result, .. } in outcomes {
        if let Some(fault) = &result.fault {
            let cause = excerpt(fault, 200);
            let warning = format!("{path} will not parse, so its claims stay as they are: {cause}");
            warnings.push(one_line(&warning));
            survey.unreadable.insert(path);
        }
        for line in &result.secret_lines {
            let warning = format!("{path}:{line} looks like a credential, and is left out");
            warnings.push(one_line(&warning));
        }
        for claim in result.claims() {
            survey.derived.entry(claim.key()).or_default().push((claim, path));
        }
    }
    survey
}

fn leave_out_kinds_that_are_off(memory: &Memory, survey: &mut Survey<'_>) -> Result<()> {
    let main = View::of_main(&memory.git)?;
    let first_values = survey.derived.values().filter_map(|values| values.first());
    let kinds: HashSet<&String> = first_values.map(|(claim, _)| &claim.predicate).collect();
    for kind in kinds {
        if !main.derives(kind)? {
            survey.off.insert(kind.clone());
        }
    }
    let off = &survey.off;
    survey
        .derived
        .retain(|_, values| values.iter().all(|(claim, _)| !off.contains(&claim.predicate)));
    Ok(())
}

/// Tells the checker what each parsed file yields, which it needs to judge the new claims.
fn spare_parsing_again(checker: &Checker<'_>, outcomes: &[Outcome]) {
    for Outcome { path, result, .. } in outcomes.iter().filter(|outcome| outcome.was_parsed) {
        let places: Places = result.places().collect();
        if !places.is_empty()
            && let Some(file) = checker.code().file(path)
        {
            file.note_derived(places);
        }
    }
}

/// A grammar always lags its language, so this is said only when a file is first read.
fn unread_lines(outcomes: &[Outcome]) -> Option<String> {
    let mut places = Vec::new();
    for outcome in outcomes.iter().filter(|outcome| outcome.was_parsed) {
        if let Some(unread) = &outcome.result.unread {
            places.push(format!("{}:{}", outcome.path, unread.0));
        }
    }
    let first = one_line(places.first()?);
    let files = count(places.len(), "file");
    Some(format!("left out lines that the parser cannot read in {files}, first at {first}"))
}

fn files_to_ingest(memory: &Memory, patterns: &Patterns, input: Input) -> Result<Vec<ListedFile>> {
    let head = memory.git.try_head()?;
    let mut files = if input == Input::WorkTree && memory.git.work_tree().is_some() {
        memory.git.work_tree_files()?
    } else if let Some(head) = head {
        let files = memory.git.tree_files(memory.git.commit(head)?.tree)?.into_iter();
        // As in a sparse checkout, they are read from their blobs.
        files.map(|file| ListedFile { is_sparse: true, ..file }).collect()
    } else {
        Vec::new()
    };
    let foreign = memory.git.foreign_files()?;
    let code = Code::committed(&memory.git);
    files.retain(|ListedFile { path, .. }| {
        extract::reads(path, patterns)
            && !skipped::by_name(path)
            && !foreign.contains(path)
            && secrets::is_clean(path)
            && code.refuse_credential_file(path, path).is_ok()
    });
    Ok(files)
}
