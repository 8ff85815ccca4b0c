//! Distilling sessions into notes, and tending the notes that there are.

mod conversation;
mod gates;
mod session;
pub mod shared;
mod tend;

use self::session::Choice;
use crate::error::{Error, Result};
use crate::memory::{Memory, Notice};
use crate::ops::jobs::ledger::{Ledger, Queue};
use crate::ops::jobs::{self, Job, Outcome, model};

/// In bytes. A harness cuts a command's output at about 30,000 characters.
pub const TURNS_BUDGET: usize = 20_000;

/// After so many failures in a row, the model is at fault and not the jobs.
const MOST_FAILURES: usize = 2;

/// The named session's job, or else the first that waits, or else one that was set aside.
pub fn next_job(memory: &Memory, named: Option<&str>, budget: usize) -> Result<Option<Job>> {
    match waiting_job(memory, named, budget)? {
        None if named.is_none() => session::job(memory, Choice::Next(Queue::SetAside), budget),
        job => Ok(job),
    }
}

fn waiting_job(memory: &Memory, named: Option<&str>, budget: usize) -> Result<Option<Job>> {
    let choice = named.map_or(Choice::Next(Queue::Waiting), Choice::Named);
    match session::job(memory, choice, budget)? {
        None if named.is_none() => tend::job(&curator(memory)?),
        job => Ok(job),
    }
}

pub fn answer(memory: &Memory, job: &str, answer: &str) -> Result<Outcome> {
    let _turn = jobs::take_turn(memory)?;
    let mut outcome = Outcome::default();
    apply(&curator(memory)?, job, answer, &mut outcome)?;
    Ok(outcome)
}

/// Has the command answer each job that waits, as far as the daily cap allows.
pub fn run(
    memory: &Memory,
    command: &str,
    named: Option<&str>,
    progress: &dyn Fn(&str),
) -> Result<Outcome> {
    let _turn = jobs::take_turn(memory)?;
    let curator = curator(memory)?;
    let mut outcome = Outcome::default();
    let mut failures: Vec<(String, Error)> = Vec::new();
    let mut failures_in_a_row = 0;
    let mut next = next_job(memory, named, TURNS_BUDGET)?;
    while let Some(job) = next {
        progress(&job.id);
        let has_runs = model::runs_left(memory)? > 0;
        let answer = model::ask(memory, command, &job.prompt);
        match answer.and_then(|answer| apply(&curator, &job.id, &answer, &mut outcome)) {
            Ok(()) => failures_in_a_row = 0,
            Err(error) => {
                failures.push((job.id.clone(), error));
                failures_in_a_row += 1;
                let Some(name) = job.id.strip_prefix(session::PREFIX).filter(|_| has_runs) else {
                    break;
                };
                Ledger::update(memory, |ledger| ledger.set_aside.extend([name.to_owned()]))?;
                if named.is_some() || failures_in_a_row == MOST_FAILURES {
                    break;
                }
            }
        }
        next = waiting_job(memory, named, TURNS_BUDGET)?;
    }
    for (job, error) in failures {
        if outcome.jobs.is_empty() && job.starts_with(session::PREFIX) {
            return Err(error);
        }
        outcome.change.notices.push(Notice::Skipped(format!("left {job} undone"), error));
    }
    Ok(outcome)
}

pub fn is_job(id: &str) -> bool {
    [session::PREFIX, tend::CUES, tend::MERGE].iter().any(|prefix| id.starts_with(prefix))
}

fn apply(curator: &Memory, job: &str, answer: &str, outcome: &mut Outcome) -> Result<()> {
    if let Some(name) = job.strip_prefix(session::PREFIX) {
        gates::apply(curator, name, answer, outcome)?;
        Ledger::update(curator, |ledger| ledger.set_aside.retain(|failed| failed != name))?;
    } else {
        tend::apply(curator, job, answer, outcome)?;
    }
    outcome.jobs.push(job.to_owned());
    Ok(())
}

/// An agent keeps its ref, so that it is served what it has curated. Each run is a session.
fn curator(memory: &Memory) -> Result<Memory> {
    let name = memory.caller.agent().map_or("curator", |agent| &agent.name);
    jobs::as_agent(memory, name, &format!("curate-{:08x}", fastrand::u32(..)))
}
