//! Checking a worker's report, and storing its findings.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::files::{FileSet, WorkTree};
use super::names::TaskName;
use super::owner::Worker;
use super::{measures, steps};
use crate::code::anchors::{Citation, Code};
use crate::error::{Error, ErrorKind, Result};
use crate::loremd::FILE_NAME;
use crate::memory::board::{Board, Progress, Task};
use crate::memory::{Change, Memory, Store};
use crate::model::{Claim, ClaimId, Event, Field, TaskStep, WorkStep};
use crate::ops::notes;
use crate::ops::notes::text::checked_text;
use crate::ops::notes::write::Request;
use crate::step::Step;
use crate::store::machine_paths;
use crate::support::text::{excerpt, one_line};

const SHAPE: &str = r#"give {"summary", "findings": [{"subject", "predicate", "object", "files", "falsifier"}], "no_findings", "conventions": {"ID": "a word on it"}}"#;
const SHORTEST_ID: usize = 6;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TaskReport {
    pub summary: String,
    #[serde(default)]
    pub findings: Vec<Request>,
    /// Why there is none.
    pub no_findings: Option<String>,
    /// A word on each, by the start of its id.
    #[serde(default)]
    pub conventions: BTreeMap<String, String>,
}

#[derive(Serialize)]
pub struct Reported {
    #[serde(flatten)]
    pub change: Change,
    /// What has changed since the task was taken, and belongs to no task that was begun.
    pub outside: Vec<String>,
    pub unblocked: Vec<String>,
}

impl TaskReport {
    pub fn parse(json: &str) -> Result<Self> {
        serde_json::from_str(json).map_err(|cause| {
            Error::input(format!("the report cannot be read: {cause}")).with_hint(SHAPE)
        })
    }
}

/// A report that could not be read comes as its error, since it counts as a refused one.
pub fn report(memory: &Memory, name: &str, report: Result<TaskReport>) -> Result<Reported> {
    let name = TaskName::parse(name)?;
    let slug = &name.slug;
    let worker = Worker::calling(memory)?;
    let board = memory.board(slug)?;
    let (task, take) = own_task(&board, &name, &worker)?;
    let (mut change, step) = match report.and_then(|report| accept(memory, take, report)) {
        Err(error) if error.kind() == ErrorKind::Input => {
            measures::note_refusal(memory, &task.name_in(slug));
            return Err(error);
        }
        accepted => accepted?,
    };
    let title = format!("Report on {}", task.name_in(slug));
    let (commit, unblocked) = steps::on_board(memory, slug, &title, |transaction, latest| {
        let (now, _) = own_task(&latest, &name, &worker)?;
        if now.claim != task.claim {
            return Err(planned_anew(slug, now));
        }
        transaction.record(&task.claim, step.clone())?;
        Ok(latest.waiting_only_for(now).map(Task::label).collect())
    })?;
    change.add_commit(commit);
    Ok(Reported { change, outside: changed_outside(memory, &board, take), unblocked })
}

/// The named task and its take, if the worker may report on it.
fn own_task<'a>(
    board: &'a Board,
    name: &TaskName<'_>,
    worker: &Worker<'_>,
) -> Result<(&'a Task, &'a Event)> {
    let is_ours = |take: &Event| worker.may_finish(take);
    let task =
        name.find(board, |task| task.state == Progress::Taken && task.takes.iter().any(is_ours))?;
    if task.state != Progress::Taken {
        return Err(not_ours(&name.slug, task));
    }
    let Some(take) = task.takes.iter().find(|take| is_ours(take)) else {
        return Err(not_ours(&name.slug, task));
    };
    // Subagents share a session, so a bare id may come from the worker of the earlier task.
    if name.variant.is_none() && worker.made_any(&task.namesake_takes) {
        return Err(planned_anew(&name.slug, task));
    }
    Ok((task, take))
}

fn not_ours(slug: &str, task: &Task) -> Error {
    let label = task.label();
    let take_next = Step::Run(format!("work next {slug} --take"));
    if task.state == Progress::Taken {
        let cause = format!("task {label} is taken by {}", task.owners.join(" and "));
        return Error::denied(cause).with_steps(
            "only that session or a person reports on it; if it has ended, use {} and then {}",
            [Step::HandBack(task.name_in(slug)), take_next],
        );
    }
    let problem = if task.is_open() { "has not been taken" } else { "is done" };
    Error::denied(format!("task {label} {problem}")).with_steps("take a task with {}", [take_next])
}

fn planned_anew(slug: &str, task: &Task) -> Error {
    Error::denied(format!("this session has taken different tasks with the id {}", task.planned.id))
        .with_hint(format!(
            "if yours is \"{}\", report on it as {}",
            excerpt(&task.planned.deliverable, 200),
            task.name_in(slug)
        ))
}

fn changed_outside(memory: &Memory, board: &Board, take: &Event) -> Vec<String> {
    let work_tree = WorkTree::of(memory);
    let begun = board.tasks.iter().filter(|task| task.is_begun());
    let owned: Vec<FileSet> =
        begun.flat_map(|task| &task.planned.files).map(|file| work_tree.set_of(file)).collect();
    let is_owned = |path: &str| {
        let file = work_tree.file(path);
        owned.iter().any(|set| set.overlaps(&file))
    };
    let start = memory.git.known_commit(take.code.commit.as_deref()).or(memory.git.head());
    let changed = Code::current(&memory.git).changed_since(&Code::at(&memory.git, start));
    changed.into_iter().filter(|path| path != FILE_NAME && !is_owned(path)).collect()
}

/// Writes the findings, all or none, and gives the report's step.
fn accept(
    memory: &Memory,
    take: &Event,
    mut report: TaskReport,
) -> Result<(Change, Event<TaskStep>)> {
    for finding in &mut report.findings {
        let texts = [&mut finding.subject, &mut finding.object].into_iter();
        for text in texts.chain(&mut finding.support.falsifier).chain(&mut finding.support.when) {
            *text = machine_paths::hide(&memory.git, text).into_owned();
        }
    }
    let taken = take.task_step().cloned().unwrap_or_default();
    let summary =
        Field::COMMENT.accept(&report.summary).map_err(|error| error.at("the summary"))?;
    let mut lines = vec![summary];
    lines.extend(words_on_conventions(&taken.about, &report.conventions)?);
    if let Err(lack) = require_cited_lines(memory, &report.findings) {
        let reason = report.no_findings.filter(|reason| !reason.trim().is_empty()).ok_or(lack)?;
        lines.push(format!("No findings: {}", one_line(&reason)));
    }
    let text = checked_text(Field::COMMENT, Some(&lines.join("\n")))?;
    let mut about = Vec::new();
    for finding in &report.findings {
        // The step is the team's, and an id would let them confirm a guess.
        if notes::audience::store_for(memory, finding)? != Store::Personal {
            about.push(Claim::new(&finding.subject, &finding.predicate, &finding.object)?.id());
        }
    }
    let step = TaskStep { step: WorkStep::Report, reason: text, about, version: taken.version };
    let step = memory.event(step)?;
    if report.findings.is_empty() {
        return Ok((Change::default(), step));
    }
    Ok((notes::record(memory, report.findings)?, step))
}

/// A line for each convention that came with the task.
fn words_on_conventions(
    conventions: &[ClaimId],
    words: &BTreeMap<String, String>,
) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    let mut silent = Vec::new();
    for id in conventions {
        let digits = id.to_string();
        let found = words.iter().find(|(start, word)| {
            start.len() >= SHORTEST_ID && digits.starts_with(*start) && !word.trim().is_empty()
        });
        match found {
            Some((_, word)) => lines.push(format!("Convention {}: {}", id.short(), one_line(word))),
            None => silent.push(id.short()),
        }
    }
    if !silent.is_empty() {
        let silent = silent.join(", ");
        return Err(Error::input(format!("the report has no word on the conventions {silent}"))
            .with_hint("in \"conventions\", say for each id how you followed it, or why not"));
    }
    Ok(lines)
}

/// Some finding must cite lines or a symbol. If none does, a citation's own error says most.
fn require_cited_lines(memory: &Memory, findings: &[Request]) -> Result<()> {
    let code = Code::current(&memory.git);
    let mut first_error = None;
    for file in findings.iter().flat_map(|finding| &finding.support.files) {
        match Citation::parse(&memory.git, &code, &memory.current_dir, file) {
            Ok(citation) if citation.anchor.is_span() => return Ok(()),
            Ok(_) => {}
            Err(error) => first_error = first_error.or(Some(error)),
        }
    }
    Err(first_error.unwrap_or_else(|| {
        Error::input("the report needs a finding that cites lines or a symbol").with_hint(
            "give one in \"findings\" with PATH:A-B in its \"files\", or a reason in \"no_findings\"",
        )
    }))
}
