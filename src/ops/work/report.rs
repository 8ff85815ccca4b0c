//! Checking a worker's report, and storing its findings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::plan::owns;
use super::{measures, steps};
use crate::code::anchors::{Citation, Code};
use crate::error::{Error, ErrorKind, Result};
use crate::memory::board::{Board, Progress, Task};
use crate::memory::{Change, Memory};
use crate::model::{Claim, Event, Field, TaskStep, WorkStep};
use crate::ops::notes;
use crate::ops::notes::text::checked_text;
use crate::ops::notes::write::Request;
use crate::step;
use crate::store::View;
use crate::support::text::one_line;

const SHAPE: &str = r#"give {"summary", "findings": [{"subject", "predicate", "object", "files", "falsifier"}], "no_findings", "conventions": {"ID": "a word on it"}}"#;
const SHORTEST_ID: usize = 6;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Report {
    summary: String,
    #[serde(default)]
    findings: Vec<Request>,
    /// Why there is none.
    no_findings: Option<String>,
    #[serde(default)]
    conventions: BTreeMap<String, String>,
}

#[derive(Serialize)]
pub struct Reported {
    #[serde(flatten)]
    pub change: Change,
    /// What has changed since the task was taken, and belongs to no task that was begun.
    pub outside: Vec<String>,
    pub unblocked: Vec<String>,
}

pub fn report(memory: &Memory, name: &str, json: &str) -> Result<Reported> {
    let (slug, id) = steps::split(name)?;
    let before = Board::read(&View::of_main(&memory.git)?, &slug)?;
    let (task, name) = (steps::find(&before, &slug, id)?, format!("{slug}/{id}"));
    let take = own_take(memory, &slug, task)?;
    let (mut change, step) = match accept(memory, take, json) {
        Err(error) if error.kind() == ErrorKind::Input => {
            measures::note_refusal(memory, &name);
            return Err(error);
        }
        accepted => accepted?,
    };
    let (commit, ()) =
        steps::on_board(memory, &slug, &format!("Report on {name}"), |transaction, board| {
            own_take(memory, &slug, steps::find(&board, &slug, id)?)?;
            transaction.record(&steps::claim_of(&slug, &task.planned)?, step.clone())?;
            Ok(())
        })?;
    change.add_commit(commit);
    let after = Board::read(&View::of_main(&memory.git)?, &slug)?;
    let unblocked = after
        .tasks
        .iter()
        .filter(|it| it.state == Progress::Ready && it.planned.after.iter().any(|it| it == id));
    let then = Code::at(
        &memory.git,
        memory.git.known_commit(take.code.commit.as_deref()).or(memory.git.head()),
    );
    let begun =
        || before.tasks.iter().filter(|it| matches!(it.state, Progress::Taken | Progress::Done));
    let mut outside = Code::current(&memory.git).changed_since(&then);
    outside.retain(|path| !begun().any(|it| owns(&it.planned, path)));
    Ok(Reported {
        change,
        outside: Vec::from_iter(outside),
        unblocked: unblocked.map(|it| it.planned.id.clone()).collect(),
    })
}

/// A lead and its subagents have one name, and a person may report for any agent.
fn own_take<'a>(memory: &Memory, slug: &str, task: &'a Task) -> Result<&'a Event> {
    let is_ours = |take: &&Event| {
        memory.caller.agent().is_none_or(|agent| take.writer.agent.as_ref() == Some(&agent.name))
    };
    let problem = match (task.state, task.takes.iter().find(is_ours)) {
        (Progress::Taken, Some(take)) => return Ok(take),
        (Progress::Taken, None) => format!("is taken by {}", task.owners.join(" and ")),
        (Progress::Done, _) => "is done".into(),
        _ => "has not been taken".into(),
    };
    Err(Error::denied(format!("task {} {problem}", task.planned.id))
        .with_steps("take a task with {}", [step::Step::Run(format!("work next {slug} --take"))]))
}

/// Writes the findings, all or none, and gives the report's step.
fn accept(memory: &Memory, take: &Event, json: &str) -> Result<(Change, Event<TaskStep>)> {
    let refuse = |cause: String| Error::input(cause).with_hint(SHAPE);
    let Report { summary, findings, no_findings, conventions } = serde_json::from_str(json)
        .map_err(|cause| refuse(format!("the report cannot be read: {cause}")))?;
    let mut lines = vec![Field::COMMENT.accept(&summary).map_err(|error| error.at("the summary"))?];
    let mut silent = Vec::new();
    let taken = take.task_step().cloned().unwrap_or_default();
    for id in &taken.about {
        let is_its = |(given, word): &(&String, &String)| {
            given.len() >= SHORTEST_ID
                && id.to_string().starts_with(given.as_str())
                && !word.trim().is_empty()
        };
        match conventions.iter().find(is_its) {
            Some((_, word)) => lines.push(format!("Convention {}: {}", id.short(), one_line(word))),
            None => silent.push(id.short()),
        }
    }
    if !silent.is_empty() {
        return Err(refuse(format!(
            "the report has no word on the conventions {}",
            silent.join(", ")
        )));
    }
    let (code, no_findings) =
        (Code::current(&memory.git), no_findings.filter(|it| !it.trim().is_empty()));
    let cites_lines = |file: &String| {
        Citation::parse(&memory.git, &code, &memory.current_dir, file).map(|it| it.anchor.is_span())
    };
    let cited: Vec<Result<bool>> =
        findings.iter().flat_map(|it| &it.support.files).map(cites_lines).collect();
    if !cited.iter().any(|it| matches!(it, Ok(true))) {
        let cause = "the report needs a finding that cites lines or a symbol, or a reason in \"no_findings\"";
        let reason = no_findings.ok_or_else(|| {
            cited.into_iter().find_map(Result::err).unwrap_or_else(|| refuse(cause.into()))
        })?;
        lines.push(format!("No findings: {}", one_line(&reason)));
    }
    let text = checked_text(Field::COMMENT, Some(&lines.join("\n")))?;
    let ids = findings
        .iter()
        .map(|it| Claim::new(&it.subject, &it.predicate, &it.object).map(|claim| claim.id()));
    let step = memory.event(TaskStep {
        step: WorkStep::Report,
        reason: text,
        about: ids.collect::<Result<_>>()?,
        version: taken.version,
    })?;
    Ok((
        if findings.is_empty() { Change::default() } else { notes::write(memory, findings)? },
        step,
    ))
}
