//! Turning what recurs across sessions into notes, and tending the notes that there are.

mod gates;
mod queue;
mod recurring;
pub mod shared;
mod tend;

use self::queue::Queue;
use crate::error::{Error, Result};
use crate::memory::{Memory, Notice};
use crate::ops::jobs::ledger::{CURATOR_SESSION, Ledger};
use crate::ops::jobs::{self, Job, Outcome, model};

/// In bytes. A harness cuts a command's output at about 30,000 characters.
pub const EVIDENCE_BUDGET: usize = 22_000;

/// After so many failures in a row, the model is at fault and not the jobs.
const MOST_FAILURES: usize = 2;

/// The first job that waits, or else one that was set aside. A named session has a part in it.
pub fn next_job(memory: &Memory, named: Option<&str>, budget: usize) -> Result<Option<Job>> {
    job_from(memory, &Queue::read(memory, named)?, named, &[], budget)
}

/// `failed` has the ids of the clusters that are not to be tried again.
fn job_from(
    memory: &Memory,
    queue: &Queue,
    named: Option<&str>,
    failed: &[String],
    budget: usize,
) -> Result<Option<Job>> {
    let mut clusters = queue.waiting(memory)?;
    if clusters.is_empty() {
        clusters = queue.set_aside(memory, failed)?;
    }
    if !clusters.is_empty() {
        return recurring::job(memory, &clusters, budget).map(Some);
    }
    if named.is_some() { Ok(None) } else { tend::job(&curator(memory)?) }
}

pub fn answer(memory: &Memory, job: &str, answer: &str) -> Result<Outcome> {
    let _turn = jobs::take_turn(memory)?;
    let queue = Queue::read(memory, None)?;
    let mut outcome = Outcome::default();
    apply(&curator(memory)?, &queue, job, answer, &mut outcome)?;
    queue.note_waiting(memory)?;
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
    let queue = Queue::read(memory, named)?;
    let mut outcome = Outcome::default();
    let mut failures: Vec<(String, Error)> = Vec::new();
    let mut failed = Vec::new();
    let mut failures_in_a_row = 0;
    while let Some(job) = job_from(memory, &queue, named, &failed, EVIDENCE_BUDGET)? {
        progress(&job.id);
        let has_runs = model::runs_left(memory)? > 0;
        let answer = model::ask(memory, command, &job.prompt);
        let applied = answer.and_then(|text| apply(&curator, &queue, &job.id, &text, &mut outcome));
        let error = match applied {
            Ok(set_aside) => {
                failed.extend(set_aside);
                failures_in_a_row = 0;
                continue;
            }
            Err(error) => error,
        };
        failures.push((job.id.clone(), error));
        if !has_runs {
            break;
        }
        let Some(ids) = job.id.strip_prefix(recurring::PREFIX) else { break };
        set_aside(memory, ids)?;
        failed.extend(ids.split(',').map(str::to_owned));
        failures_in_a_row += 1;
        if failures_in_a_row == MOST_FAILURES {
            break;
        }
    }
    queue.note_waiting(memory)?;
    for (job, error) in failures {
        if outcome.jobs.is_empty() && job.starts_with(recurring::PREFIX) {
            return Err(error);
        }
        outcome.change.notices.push(Notice::Skipped(format!("left {job} undone"), error));
    }
    Ok(outcome)
}

fn set_aside(memory: &Memory, ids: &str) -> Result<()> {
    Ledger::update(memory, |ledger| {
        for id in ids.split(',') {
            ledger.clusters.entry(id.to_owned()).or_default().failures += 1;
        }
    })
}

/// After new sessions were stored, tells the next briefing whether a job waits.
pub fn look_for_jobs(memory: &Memory) -> Result<()> {
    Queue::read(memory, None)?.note_waiting(memory)
}

pub fn is_job(id: &str) -> bool {
    [recurring::PREFIX, tend::CUES, tend::MERGE].iter().any(|prefix| id.starts_with(prefix))
}

/// Returns the ids of the clusters that it has set aside.
fn apply(
    curator: &Memory,
    queue: &Queue,
    job: &str,
    answer: &str,
    outcome: &mut Outcome,
) -> Result<Vec<String>> {
    let mut set_aside = Vec::new();
    match job.strip_prefix(recurring::PREFIX) {
        Some(ids) => {
            let clusters: Option<Vec<_>> = ids.split(',').map(|id| queue.find(id)).collect();
            let clusters = clusters.ok_or_else(|| jobs::unknown(job))?;
            set_aside = gates::apply(curator, &clusters, answer, outcome)?;
        }
        None => tend::apply(curator, job, answer, outcome)?,
    }
    outcome.jobs.push(job.to_owned());
    Ok(set_aside)
}

/// An agent keeps its ref, so that it is served what it has curated. Each run is a session.
fn curator(memory: &Memory) -> Result<Memory> {
    let name = memory.caller.agent().map_or("curator", |agent| &agent.name);
    jobs::as_agent(memory, name, &format!("{CURATOR_SESSION}{:08x}", fastrand::u32(..)))
}
