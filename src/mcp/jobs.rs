//! `memory_job`: giving out a job, and taking its answer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::arguments::Arguments;
use super::budget::{Page, fit, fits};
use super::reply::{as_json, with_notices};
use crate::error::{Error, Result};
use crate::ops::curate::{self, EVIDENCE_BUDGET};
use crate::ops::jobs::{self, Job};
use crate::ops::{Memory, judge};

#[derive(Deserialize, JsonSchema)]
pub struct JobRequest {
    kind: Option<JobKind>,
    /// A session to curate, or a claim to judge
    name: Option<String>,
    /// The id of the job that you answer
    job: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum JobKind {
    Curate,
    Judge,
}

/// The list that each kind of job asks for. An empty one is an answer too. No field of an entry is
/// required here, since the job drops a faulty entry and keeps the others.
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct JobAnswer {
    #[schemars(extend("minItems" = 0))]
    notes: Option<Vec<CuratedNote>>,
    #[schemars(extend("minItems" = 0))]
    cues: Option<Vec<NewCue>>,
    #[schemars(extend("minItems" = 0))]
    merged: Option<Vec<MergedNote>>,
    #[schemars(extend("minItems" = 0))]
    verdicts: Option<Vec<CaseVerdict>>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct CuratedNote {
    subject: Option<String>,
    predicate: Option<String>,
    object: Option<String>,
    when: Option<String>,
    files: Option<Vec<String>>,
    on: Option<Vec<String>>,
    quote: Option<String>,
    clusters: Option<Vec<usize>>,
    replaces: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct NewCue {
    id: Option<String>,
    when: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct MergedNote {
    object: Option<String>,
    when: Option<String>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct CaseVerdict {
    case: Option<usize>,
    verdict: Option<String>,
    quote: Option<String>,
}

impl JobAnswer {
    fn has_entries(&self) -> bool {
        fn is_filled<T>(list: &Option<Vec<T>>) -> bool {
            list.as_ref().is_some_and(|entries| !entries.is_empty())
        }
        is_filled(&self.notes)
            || is_filled(&self.cues)
            || is_filled(&self.merged)
            || is_filled(&self.verdicts)
    }
}

pub fn give_or_answer(memory: &Memory, arguments: &Arguments) -> Result<Value> {
    let JobRequest { kind, name, job } = arguments.read()?;
    let answer: JobAnswer = arguments.read()?;
    if let Some(job) = job {
        return take_answer(memory, &job, &answer);
    }
    if answer.has_entries() {
        return Err(Error::input("the answer names no job")
            .with_hint("give the id that came with the job in \"job\""));
    }
    match kind.unwrap_or(JobKind::Curate) {
        JobKind::Curate => give_curation(memory, name.as_deref()),
        JobKind::Judge => Ok(with_way_back(judge::next_job(memory, name.as_slice())?)),
    }
}

/// Escapes make a job larger as JSON, so it is made again until it fits.
fn give_curation(memory: &Memory, session: Option<&str>) -> Result<Value> {
    let mut budget = EVIDENCE_BUDGET;
    loop {
        budget = budget * 3 / 4;
        let reply = with_way_back(curate::next_job(memory, session, budget)?);
        if fits(&reply) || budget == 0 {
            return Ok(reply);
        }
    }
}

fn with_way_back(job: Option<Job>) -> Value {
    let Some(job) = job else { return json!({"job": null}) };
    let hint = "call memory_job with this id in \"job\", and with the list that the schema names, \
        even if it is empty";
    json!({"job": job, "hint": hint})
}

fn take_answer(memory: &Memory, job: &str, answer: &JobAnswer) -> Result<Value> {
    // As text, it meets the same checks as any other model's answer.
    let answer = as_json(answer)?.to_string();
    let outcome = if curate::is_job(job) {
        curate::answer(memory, job, &answer)?
    } else if job.starts_with(judge::PREFIX) {
        judge::answer(memory, job, &answer)?
    } else {
        return Err(jobs::unknown(job));
    };
    Ok(fit(with_notices(&outcome, &outcome.change.notices)?, Page::CHANGE))
}
