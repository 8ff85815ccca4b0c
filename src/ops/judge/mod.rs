//! Asking a model whether notes hold. It never approves or retracts one.

pub mod calibrate;
mod case;
mod docket;

use self::case::{CASES_PER_JOB, Case, JudgeVerdict, Ruling, judge_id};
use self::docket::{cases_named, open_cases, question};
use crate::error::{Error, Result};
use crate::memory::lookup::{Address, holds_claim};
use crate::memory::{Change, ClaimReport, Memory, Notice, Scope};
use crate::model::{Body, Commented, Event, KeyId, Kind, Witnessed};
use crate::ops::jobs::ledger::{Judge, Ledger};
use crate::ops::jobs::{self, Job, Outcome, answer, model};
use crate::ops::review::verify::evidence_version;
use crate::step::Step;
use crate::store::Message;
use crate::store::refs::MemoryRef;
use crate::support::text::excerpt;

pub const PREFIX: &str = "job:judge:";
/// A verdict's text starts so.
const MARK: &str = "Judge: ";
const LATEST_VERDICTS: usize = 3;
/// From this many verdicts on, a judge that mostly cannot tell is suspended.
const ENOUGH_VERDICTS: usize = 10;

pub fn next_job(memory: &Memory, named: &[String]) -> Result<Option<Job>> {
    if named.is_empty() {
        return Ok(job_of(&open_cases(memory, CASES_PER_JOB)?));
    }
    Ok(job_of(&cases_named(memory, named.iter().take(CASES_PER_JOB))?))
}

/// For the running agent, which has no calibration.
pub fn answer(memory: &Memory, job: &str, answer: &str) -> Result<Outcome> {
    let _turn = jobs::take_turn(memory)?;
    let mut outcome = Outcome::default();
    let names = job.strip_prefix(PREFIX).ok_or_else(|| jobs::unknown(job))?.split(',');
    let cases = cases_named(memory, names)?;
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
    let cases = if named.is_empty() {
        open_cases(memory, usize::MAX)?
    } else {
        cases_named(memory, named)?
    };
    for cases in cases.chunks(CASES_PER_JOB) {
        let Some(job) = job_of(cases) else { break };
        progress(&job.id);
        let answer = require_in_service(memory, command)
            .and_then(|()| model::ask(memory, command, &job.prompt));
        let applied =
            answer.and_then(|answer| apply(memory, Some(command), cases, &answer, &mut outcome));
        if let Err(error) = applied {
            if outcome.jobs.is_empty() {
                return Err(error);
            }
            outcome.change.notices.push(Notice::Skipped("stopped".into(), error));
            break;
        }
    }
    Ok(outcome)
}

/// The latest verdicts on a claim, from any ref of this clone.
pub fn verdicts(memory: &Memory, claim: &ClaimReport) -> Result<Vec<String>> {
    let key = memory.view(&Scope::everyone())?.key(KeyId::of(&claim.subject, &claim.predicate))?;
    let latest_first = key.events().rev();
    let own =
        latest_first.filter(|(id, event)| event.claim == Some(claim.id) && key.is_in_force(id));
    let texts = own.filter_map(|(_, event)| verdict_in(event));
    Ok(texts.take(LATEST_VERDICTS).map(str::to_owned).collect())
}

/// Whether it is a verdict with its quote, as earlier releases stored them.
pub fn has_quote(event: &Event) -> bool {
    verdict_in(event).is_some_and(|verdict| verdict.contains('"'))
}

fn verdict_in(event: &Event) -> Option<&str> {
    if event.writer.agent.as_deref() != Some("judge") {
        return None;
    }
    event.reason()?.strip_prefix(MARK)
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
    // The quote is not stored: it is code or another note, which may never leave this clone.
    let reason = Some(format!("{MARK}{words}{caveat}"));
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
    let quote = excerpt(&ruling.quote, 300);
    outcome.verdicts.push(format!("{} {words}{caveat}: \"{quote}\"", case.name()));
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
