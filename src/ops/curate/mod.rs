//! Distilling sessions into notes, and tending the notes that there are.

mod conversation;
mod gates;
mod session;
pub mod shared;
mod tend;

use crate::error::Result;
use crate::memory::{Memory, Notice};
use crate::ops::jobs::{self, Job, Outcome, model};

/// In bytes. A harness cuts a command's output at about 30,000 characters.
pub const TURNS_BUDGET: usize = 20_000;

/// The named session's job, or else the first that waits.
pub fn next_job(memory: &Memory, named: Option<&str>, budget: usize) -> Result<Option<Job>> {
    let job = session::job(memory, named, budget)?;
    if job.is_some() || named.is_some() {
        return Ok(job);
    }
    tend::job(&curator(memory)?)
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
    loop {
        let mut job = session::job(memory, named, TURNS_BUDGET)?;
        if job.is_none() && named.is_none() {
            job = tend::job(&curator)?;
        }
        let Some(job) = job else { return Ok(outcome) };
        progress(&job.id);
        let answer = model::ask(memory, command, &job.prompt);
        let applied = answer.and_then(|answer| apply(&curator, &job.id, &answer, &mut outcome));
        if let Err(error) = applied {
            if outcome.jobs.is_empty() && job.id.starts_with(session::PREFIX) {
                return Err(error);
            }
            let notice = Notice::Skipped(format!("stopped at {}", job.id), error);
            outcome.change.notices.push(notice);
            return Ok(outcome);
        }
    }
}

pub fn is_job(id: &str) -> bool {
    [session::PREFIX, tend::CUES, tend::MERGE].iter().any(|prefix| id.starts_with(prefix))
}

fn apply(curator: &Memory, job: &str, answer: &str, outcome: &mut Outcome) -> Result<()> {
    if let Some(name) = job.strip_prefix(session::PREFIX) {
        gates::apply(curator, name, answer, outcome)?;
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
