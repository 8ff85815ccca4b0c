//! Asking a model whether notes hold. It never approves or retracts one.

pub mod calibrate;
mod case;

use std::collections::BTreeSet;

use self::case::{CASES_PER_JOB, Case, JudgeVerdict, Ruling, judge_id};
use crate::code::anchors::Freshness;
use crate::error::{Error, Result};
use crate::memory::lookup::{Address, holds_claim};
use crate::memory::{Change, ClaimReport, Memory, Notice, Scope};
use crate::model::{Body, Claim, Commented, Field, KeyId, Kind, State, Witnessed};
use crate::ops::jobs::ledger::{Judge, Ledger};
use crate::ops::jobs::{self, Job, Outcome, answer, model};
use crate::ops::notes;
use crate::ops::notes::advice::near_duplicates;
use crate::ops::notes::text::checked_text;
use crate::ops::review::verify::evidence_version;
use crate::search::index::{Catalog, Tag};
use crate::step::Step;
use crate::store::Message;
use crate::store::refs::MemoryRef;
use crate::support::text::excerpt;

pub const PREFIX: &str = "job:judge:";
/// A verdict's text starts so.
const MARK: &str = "Judge: ";
const LATEST_VERDICTS: usize = 3;
const COMPARED_NOTES: usize = 1000;
/// From this many verdicts on, a judge that mostly cannot tell is suspended.
const ENOUGH_VERDICTS: usize = 10;

pub fn next_job(memory: &Memory, named: &[String]) -> Result<Option<Job>> {
    Ok(job_of(&open_cases(memory, named)?))
}

/// For the running agent, which has no calibration.
pub fn answer(memory: &Memory, job: &str, answer: &str) -> Result<Outcome> {
    let _turn = jobs::take_turn(memory)?;
    let mut outcome = Outcome::default();
    let names = job.strip_prefix(PREFIX).ok_or_else(|| jobs::unknown(job))?.split(',');
    let cases = names.map(|name| case_named(memory, name)).collect::<Result<Vec<_>>>()?;
    apply(memory, None, &cases, answer, &mut outcome)?;
    Ok(outcome)
}

/// Has the command judge the named claims, or all that are open, as far as the daily cap allows.
pub fn run(
    memory: &Memory,
    command: &str,
    named: &[String],
    progress: &dyn Fn(&str),
) -> Result<Outcome> {
    let _turn = jobs::take_turn(memory)?;
    let mut outcome = Outcome::default();
    let mut unasked = named.chunks(CASES_PER_JOB);
    loop {
        let cases = if named.is_empty() {
            open_cases(memory, &[])?
        } else if let Some(part) = unasked.next() {
            open_cases(memory, part)?
        } else {
            return Ok(outcome);
        };
        let Some(job) = job_of(&cases) else { return Ok(outcome) };
        progress(&job.id);
        let answer = require_in_service(memory, command)
            .and_then(|()| model::ask(memory, command, &job.prompt));
        let applied =
            answer.and_then(|answer| apply(memory, Some(command), &cases, &answer, &mut outcome));
        if let Err(error) = applied {
            if outcome.jobs.is_empty() {
                return Err(error);
            }
            outcome.change.notices.push(Notice::Skipped("stopped".into(), error));
            return Ok(outcome);
        }
    }
}

/// The latest verdicts on a claim, from any ref of this clone.
pub fn verdicts(memory: &Memory, claim: &ClaimReport) -> Result<Vec<String>> {
    let key = memory.view(&Scope::everyone())?.key(KeyId::of(&claim.subject, &claim.predicate))?;
    let latest_first = key.events().rev();
    let own =
        latest_first.filter(|(id, event)| event.claim == Some(claim.id) && key.is_in_force(id));
    let by_judges = own.filter(|(_, event)| event.writer.agent.as_deref() == Some("judge"));
    let texts = by_judges.filter_map(|(_, event)| event.reason()?.strip_prefix(MARK));
    Ok(texts.take(LATEST_VERDICTS).map(str::to_owned).collect())
}

fn standing_of(memory: &Memory, command: &str) -> Result<Judge> {
    Ok(Ledger::read(memory)?.judges.get(&judge_id(command)).copied().unwrap_or_default())
}

fn require_in_service(memory: &Memory, command: &str) -> Result<()> {
    let Judge { verdicts, undecided, .. } = standing_of(memory, command)?;
    if verdicts < ENOUGH_VERDICTS || 2 * undecided <= verdicts {
        return Ok(());
    }
    Err(Error::denied(format!(
        "this judge is suspended: it could not tell in {undecided} of {verdicts} cases"
    ))
    .with_steps(
        "change `lore.modelCommand`, or have it pass {}",
        [Step::Run("judge calibrate".into())],
    ))
}

fn scope_of(memory: &Memory) -> Scope {
    Scope { all_agents: memory.caller.agent().is_none(), ..Scope::default() }
}

fn job_of(cases: &[Case]) -> Option<Job> {
    if cases.is_empty() {
        return None;
    }
    let names: Vec<String> = cases.iter().map(Case::name).collect();
    Some(case::job(format!("{PREFIX}{}", names.join(",")), cases))
}

/// A case comes up again when its code has changed.
fn question(case: &Case) -> String {
    format!("{PREFIX}{}", &blake3::hash(case.text().as_bytes()).to_hex()[..16])
}

fn case_named(memory: &Memory, name: &str) -> Result<Case> {
    let scope = scope_of(memory);
    let checker = memory.checker();
    let ids: Vec<&str> = name.splitn(2, '+').collect();
    let mut reports = Vec::new();
    for address in memory.find_claims(&scope, &ids)? {
        let key = memory.view(&scope)?.key(address.key)?;
        let standing = address.standing(&key)?;
        reports.push((standing.claim.as_ref().clone(), ClaimReport::new(&key, standing, &checker)));
    }
    let case = match &reports[..] {
        [(one, _), (other, _)] => Some(Case::Contradicts(one.clone(), other.clone())),
        only => only.first().and_then(|(_, report)| Case::holds(report, checker.code())),
    };
    case.ok_or_else(|| {
        Error::input(format!(
            "claim {} is too long, or has no code to be judged against",
            excerpt(name, 64)
        ))
        .with_steps("decide it with {}", [Step::Run("review".into())])
    })
}

/// Stale notes, drafts, and then similar notes, as many as one job takes.
fn open_cases(memory: &Memory, named: &[String]) -> Result<Vec<Case>> {
    if !named.is_empty() {
        return named.iter().take(CASES_PER_JOB).map(|name| case_named(memory, name)).collect();
    }
    let view = memory.view(&scope_of(memory))?;
    let checker = memory.checker();
    let mut docket = Docket { asked: Ledger::read(memory)?.asked, cases: Vec::new() };
    let catalog = Catalog::open(&view)?;
    for id in catalog.keys(Tag::Perishable)? {
        let key = view.key(id)?;
        for standing in key.live().filter(|live| key.is_written(live)) {
            let claim = ClaimReport::new(&key, standing, &checker);
            let is_fresh_draft = claim.state == State::Draft && claim.freshness == Freshness::Fresh;
            let is_open = claim.freshness == Freshness::Stale || is_fresh_draft;
            if is_open && let Some(case) = Case::holds(&claim, checker.code()) {
                docket.add(case);
            }
        }
        if docket.is_full() {
            return Ok(docket.cases);
        }
    }
    let notes = notes::notes(&view, &catalog, COMPARED_NOTES, |_, _| true)?;
    for note in &notes {
        for twin in near_duplicates(&view, &catalog, &note.claim)? {
            let Some(other) = notes.iter().find(|other| other.id == twin.id) else { continue };
            let mut pair = [note.claim.as_ref().clone(), other.claim.as_ref().clone()];
            pair.sort_by_key(Claim::id);
            let [one, other] = pair;
            docket.add(Case::Contradicts(one, other));
            if docket.is_full() {
                return Ok(docket.cases);
            }
        }
    }
    Ok(docket.cases)
}

/// The cases that are being gathered for one job.
struct Docket {
    /// The questions that have been answered before.
    asked: BTreeSet<String>,
    cases: Vec<Case>,
}

impl Docket {
    fn is_full(&self) -> bool {
        self.cases.len() == CASES_PER_JOB
    }

    /// Adds the case, if it is new and there is room.
    fn add(&mut self, case: Case) {
        if self.is_full() || self.asked.contains(&question(&case)) {
            return;
        }
        if self.cases.iter().all(|old| old.name() != case.name()) {
            self.cases.push(case);
        }
    }
}

fn apply(
    memory: &Memory,
    command: Option<&str>,
    cases: &[Case],
    answer: &str,
    outcome: &mut Outcome,
) -> Result<()> {
    let entries = answer::entries(answer, "verdicts")?;
    let id = command.map(judge_id);
    let is_witness = match command {
        Some(command) => standing_of(memory, command)?.is_calibrated,
        None => false,
    };
    // One session for each judge, so that its verdicts count as one witness's.
    let session = format!("judge-{}", id.as_deref().unwrap_or("agent"));
    let judge = jobs::as_agent(memory, "judge", &session)?;
    let mut undecided = 0;
    for (case, number) in cases.iter().zip(1..) {
        let ruling = case.ruling(number, &entries);
        let is_decided =
            ruling.as_ref().is_ok_and(|ruling| ruling.verdict != JudgeVerdict::CannotTell);
        if !is_decided {
            undecided += 1;
        }
        let recorded =
            ruling.and_then(|ruling| record(memory, &judge, case, &ruling, is_witness, outcome));
        outcome.take(&judge, case.name(), recorded)?;
    }
    outcome.jobs.extend(job_of(cases).map(|job| job.id));
    Ledger::update(memory, |ledger| {
        ledger.asked.extend(cases.iter().map(question));
        if let Some(id) = id {
            let tally = ledger.judges.entry(id).or_default();
            tally.verdicts += cases.len();
            tally.undecided += undecided;
        }
    })
}

fn record(
    memory: &Memory,
    judge: &Memory,
    case: &Case,
    ruling: &Ruling,
    is_witness: bool,
    outcome: &mut Outcome,
) -> Result<Change> {
    let (kind, words) = match (case, ruling.verdict) {
        (Case::Holds(..), JudgeVerdict::Yes) => (Kind::Held, "it holds".to_owned()),
        (Case::Holds(..), JudgeVerdict::No) => (Kind::Contradicted, "it does not hold".to_owned()),
        (Case::Contradicts(one, other), JudgeVerdict::Yes) => (
            Kind::Commented,
            format!("{} and {} contradict each other", one.id().short(), other.id().short()),
        ),
        (_, verdict) => {
            let words =
                if verdict == JudgeVerdict::No { "no contradiction" } else { "cannot tell" };
            outcome.verdicts.push(format!("{} {words}", case.name()));
            return Ok(Change::default());
        }
    };
    let caveat = if is_witness { "" } else { " (not calibrated)" };
    let text = format!("{words}{caveat}: \"{}\"", excerpt(&ruling.quote, 300));
    let reason = checked_text(Field::REASON, Some(&format!("{MARK}{text}")))?;
    let mut change = Change::default();
    for claim in case.claims() {
        let address = Address { key: claim.key(), claim: claim.id() };
        let refname = ref_for(memory, judge, address)?;
        let (committed, ()) = judge.transact(&refname, &[], |transaction| {
            let key = transaction.key(address.key)?;
            let version = evidence_version(&key, address.standing(&key)?);
            let reason = reason.clone();
            let body = match kind {
                Kind::Held if is_witness => Body::Held(Witnessed { reason, version }),
                Kind::Contradicted if is_witness => {
                    Body::Contradicted(Witnessed { reason, version })
                }
                _ => Commented { reason }.into(),
            };
            transaction.record(claim, judge.event(body)?)?;
            Ok((Message::about("Judge", [claim].into_iter()), ()))
        })?;
        change.add_commit(committed.commit);
    }
    outcome.verdicts.push(format!("{} {text}", case.name()));
    Ok(change)
}

/// A verdict on an unpromoted claim stays with it, so that it does not publish the claim.
fn ref_for(memory: &Memory, judge: &Memory, address: Address) -> Result<MemoryRef> {
    if holds_claim(memory, &MemoryRef::Main, address)? {
        return Ok(judge.own_ref());
    }
    for refname in memory.agent_refs(&scope_of(memory))? {
        if holds_claim(memory, &refname, address)? {
            return Ok(refname);
        }
    }
    Ok(judge.own_ref())
}
