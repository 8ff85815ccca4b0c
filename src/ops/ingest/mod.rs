//! Deriving claims from the code, and retracting those that it has dropped.

mod checkout;
mod derive;
mod due;

pub use self::due::is_due;

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use self::checkout::Checkout;
use self::derive::{Cache, Outcome, Progress};
use crate::code::anchors::{Checker, Code, Places};
use crate::code::extract::{self, Patterns, skipped};
use crate::error::{ErrorKind, Result};
use crate::git::ListedFile;
use crate::memory::{Change, Memory, Notice};
use crate::model::{
    Anchor, Byline, Cardinality, Claim, ClaimId, Event, Key, KeyId, Observed, Retracted, Standing,
    Tier, authority,
};
use crate::ops::notes::place::{Observation, place_checked};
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

/// Each claim that the code yields, with its file and the extractor to name.
type Derived<'a> = BTreeMap<KeyId, Vec<(Claim, (&'a str, Option<u32>))>>;

/// What a run found out about the code.
struct Survey<'a> {
    derived: Derived<'a>,
    unreadable: HashSet<&'a str>,
    /// Without the patterns, their claims would all seem gone.
    has_patterns: bool,
    /// The predicates that the team has switched off.
    off: HashSet<String>,
}

const SWITCHED_OFF: &str = "the team has switched this kind off";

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
        Ok((
            Message::new(format!("Retract {} of a kind that is off", count(retracted, "claim"))),
            (),
        ))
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
    let mut survey = Survey {
        derived: Derived::new(),
        unreadable: HashSet::new(),
        has_patterns: patterns.is_ok(),
        off: HashSet::new(),
    };
    let patterns = patterns.unwrap_or_default();
    let files = files_to_ingest(memory, &patterns, input)?;
    let outcomes = derive::all(
        &memory.git,
        &files,
        &patterns,
        &Cache::open(&memory.git, &settings),
        progress,
    )?;
    for Outcome { path, result, .. } in &outcomes {
        if let Some(fault) = &result.fault {
            warnings.push(one_line(&format!(
                "{path} will not parse, so its claims stay as they are: {}",
                excerpt(fault, 200)
            )));
            survey.unreadable.insert(path);
        }
        for line in &result.secret_lines {
            warnings
                .push(one_line(&format!("{path}:{line} looks like a credential, and is left out")));
        }
        for claim in result.claims() {
            survey.derived.entry(claim.key()).or_default().push((claim, (path, None)));
        }
    }
    warnings.extend(unread_lines(&outcomes));

    let main = View::of_main(&memory.git)?;
    let kinds = survey.derived.values().filter_map(|values| Some(&values.first()?.0.predicate));
    for kind in HashSet::<&String>::from_iter(kinds) {
        survey.off.extend((!main.derives(kind)?).then(|| kind.clone()));
    }
    survey
        .derived
        .retain(|_, values| values.iter().all(|(claim, _)| !survey.off.contains(&claim.predicate)));
    let checker = match input {
        Input::WorkTree => memory.checker(),
        Input::Head => memory.checker_of(Code::committed(&memory.git)),
    };
    for Outcome { path, result, .. } in outcomes.iter().filter(|outcome| outcome.was_parsed) {
        let places: Places = result.places().collect();
        if let Some(file) = (!places.is_empty()).then(|| checker.code().file(path)).flatten() {
            file.note_derived(places);
        }
    }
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

/// A grammar always lags its language, so this is said only when a file is first read.
fn unread_lines(outcomes: &[Outcome]) -> Option<String> {
    let place = |it: &Outcome| Some(format!("{}:{}", it.path, it.result.unread.as_ref()?.0));
    let places: Vec<String> =
        outcomes.iter().filter(|it| it.was_parsed).filter_map(place).collect();
    let (files, first) = (count(places.len(), "file"), one_line(places.first()?));
    Some(format!("left out lines that the parser cannot read in {files}, first at {first}"))
}

fn files_to_ingest(memory: &Memory, patterns: &Patterns, input: Input) -> Result<Vec<ListedFile>> {
    let mut files =
        match (memory.git.work_tree().filter(|_| input == Input::WorkTree), memory.git.try_head()?)
        {
            (Some(_), _) => memory.git.work_tree_files()?,
            (None, Some(head)) => {
                let files = memory.git.tree_files(memory.git.commit(head)?.tree)?.into_iter();
                // As in a sparse checkout, they are read from their blobs.
                files.map(|file| ListedFile { is_sparse: true, ..file }).collect()
            }
            (None, None) => Vec::new(),
        };
    let (foreign, code) = (memory.git.foreign_files()?, Code::committed(&memory.git));
    files.retain(|ListedFile { path, .. }| {
        extract::reads(path, patterns)
            && !skipped::by_name(path)
            && !foreign.contains(path)
            && secrets::is_clean(path)
            && code.refuse_credential_file(path, path).is_ok()
    });
    Ok(files)
}

/// It names no writer, time or branch, so every clone derives the same bytes.
fn observation(path: &str) -> Event<Observed> {
    let evidence = vec![Anchor { path: path.to_owned(), derived: true, ..Anchor::default() }];
    Event::new(
        Byline::of_tool(),
        Observed { tier: Some(Tier::OBSERVED), evidence, ..Observed::default() },
    )
}

/// The file that an extractor derived the observation from.
fn source(event: &Event) -> Option<&str> {
    let anchor = event.evidence().first().filter(|anchor| anchor.derived && event.is_by_tool())?;
    Some(&anchor.path)
}

/// Retracts claims that only extractors vouch for, and that neither the work tree nor `HEAD`
/// yields.
fn retract_gone(
    transaction: &mut Transaction<'_>,
    survey: &Survey<'_>,
    checkout: &mut Checkout<'_>,
) -> Result<usize> {
    if !survey.has_patterns {
        return Ok(0);
    }
    let yielded: HashSet<ClaimId> =
        survey.derived.values().flatten().map(|(claim, _)| claim.id()).collect();
    let mut retracted = 0;
    for id in transaction.view.all_keys()? {
        let key = transaction.view.key(id)?;
        for standing in key.live().filter(|standing| !yielded.contains(&standing.id)) {
            let is_derived =
                |id| source(key.event(id)).is_some_and(|path| !survey.unreadable.contains(path));
            if !standing.supports.iter().all(is_derived) {
                continue;
            }
            if survey.off.contains(&standing.claim.predicate) {
                retracted += retract(transaction, &key, standing, SWITCHED_OFF)?;
            } else if checkout.has_dropped(&key, standing)? {
                retracted += retract(transaction, &key, standing, "the code no longer yields it")?;
            }
        }
    }
    Ok(retracted)
}

/// Returns how many claims that retracted: one, or none.
fn retract(
    transaction: &mut Transaction<'_>,
    key: &Key,
    standing: &Standing,
    reason: &str,
) -> Result<usize> {
    let reason = Some(reason.to_owned());
    let event = Event::new(Byline::of_tool(), Retracted { reason, ..Retracted::default() });
    let removal = authority::retract(key, standing, event);
    removal.map_or(Ok(0), |event| transaction.record(&standing.claim, event).map(|_| 1))
}

/// Returns how many claims were news, and why others were left out.
fn add_news(
    transaction: &mut Transaction<'_>,
    derived: &Derived<'_>,
    checkout: &mut Checkout<'_>,
    checker: &Checker<'_>,
) -> Result<(usize, Vec<Notice>)> {
    let (mut added, mut outdated, mut notices) = (HashSet::new(), 0, Vec::new());
    for (id, values) in derived {
        let key = transaction.key(*id)?;
        let Some((first, _)) = values.first() else { continue };
        let name = format!("{} ({})", excerpt(&first.subject, 80), excerpt(&first.predicate, 40));
        if transaction.cardinality(&first.predicate)? == Cardinality::One
            && values.iter().any(|(claim, _)| claim != first)
        {
            notices.push(Notice::SeveralValues(name));
            continue;
        }
        for (claim, (path, _)) in values {
            let own = key.standing(claim.id()).filter(|own| own.state.is_accepted());
            if own.is_some_and(|own| key.basis(own).any(|event| source(event) == Some(path))) {
                continue;
            }
            if own.is_none() && checkout.is_behind(&key, claim)? {
                outdated += 1;
                continue;
            }
            match place_checked(
                transaction,
                &Observation { claim: claim.clone().into(), event: observation(path) },
                checker,
            ) {
                Ok(is_news) => added.extend(is_news.then(|| claim.id())),
                Err(error) if error.kind() == ErrorKind::Denied => {
                    notices.push(Notice::Skipped(format!("skipped {name}"), error))
                }
                Err(error) => return Err(error),
            }
        }
    }
    if outdated > 0 {
        notices.push(Notice::SettledElsewhere(outdated));
    }
    Ok((added.len(), notices))
}
