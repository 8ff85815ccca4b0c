//! Handing out the next task, with all that its worker needs.

use serde::Serialize;

use super::files::{FileSet, WorkTree};
use super::names::checked_slug;
use super::steps;
use super::templates::{self, Role};
use crate::error::{Error, Result};
use crate::memory::board::{Board, Progress, Task};
use crate::memory::read_log::Delivered;
use crate::memory::{ClaimReport, Memory, Notice, Scope, describe_with_person};
use crate::model::{ClaimId, Event, TaskStep, WorkStep};
use crate::ops::recall::{self, briefing};
use crate::step::{Step, Wording};
use crate::support::text::excerpt;

const BRIEFING_BUDGET: usize = 4000;
/// A report needs a word on each, so more would only be answered by rote.
const MOST_CONVENTIONS: usize = 6;
const RULES: [&str; 3] = ["convention", "pattern", "preference"];

#[derive(Default, Serialize)]
pub struct Next {
    pub task: Option<Task>,
    /// Why there is no task.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(flatten)]
    pub brief: Option<Brief>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Notice>,
}

#[derive(Serialize)]
pub struct Brief {
    /// `SLUG/ID`, with the task's variant if it has one.
    pub name: String,
    pub model: Option<String>,
    pub template: String,
    pub briefing: String,
    pub conventions: Vec<Convention>,
    #[serde(skip)]
    pub version: String,
}

#[derive(Serialize)]
pub struct Convention {
    pub id: ClaimId,
    pub subject: String,
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub marks: Vec<&'static str>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    Look,
    Take,
}

pub fn next(memory: &Memory, slug: &str, intent: Intent, say: Wording) -> Result<Next> {
    let slug = checked_slug(slug)?;
    // The brief is made outside the lock. If the task has gone by then, the next one is tried.
    loop {
        let board = memory.board(&slug)?;
        require_planned(&slug, &board)?;
        let notices = board.clashes(&slug);
        let Some(mut task) = free(memory, &board).first().copied().cloned() else {
            return Ok(Next { reason: Some(why_none(&board)), notices, ..Next::default() });
        };
        let brief = brief(memory, &slug, &task, say)?;
        if intent == Intent::Take {
            let Some(take) = try_to_take(memory, &slug, &task, &brief)? else { continue };
            task.state = Progress::Taken;
            task.owners = vec![describe_with_person(&take)];
        }
        return Ok(Next { task: Some(task), reason: None, brief: Some(brief), notices });
    }
}

/// The ready tasks that share no file with a taken one. Each clone's plan keeps such tasks in
/// order, but two plans together need not.
fn free<'b>(memory: &Memory, board: &'b Board) -> Vec<&'b Task> {
    let work_tree = WorkTree::of(memory);
    let sets_of = |task: &Task| -> Vec<FileSet> {
        task.planned.files.iter().map(|file| work_tree.set_of(file)).collect()
    };
    let taken = board.tasks.iter().filter(|task| task.state == Progress::Taken);
    let busy: Vec<FileSet> = taken.flat_map(sets_of).collect();
    let is_busy = |set: &FileSet| busy.iter().any(|other| set.overlaps(other));
    board.ready().filter(|task| busy.is_empty() || !sets_of(task).iter().any(is_busy)).collect()
}

fn require_planned(slug: &str, board: &Board) -> Result<()> {
    if board.latest_plan().is_some() {
        return Ok(());
    }
    Err(Error::not_found(format!("work item {slug} has no tasks"))
        .with_steps("give it some with {}", [Step::Run(format!("work plan {slug} --tasks FILE"))]))
}

/// `None` if the task is no longer free.
fn try_to_take(memory: &Memory, slug: &str, task: &Task, brief: &Brief) -> Result<Option<Event>> {
    let step = TaskStep {
        step: WorkStep::Take,
        about: brief.conventions.iter().map(|convention| convention.id).collect(),
        version: Some(brief.version.clone()),
        reason: None,
    };
    let take = memory.event(step)?.into_any();
    let title = format!("Take {}", brief.name);
    let (_, taken) = steps::on_board(memory, slug, &title, |transaction, board| {
        if !free(memory, &board).iter().any(|free| free.claim == task.claim) {
            return Ok(None);
        }
        transaction.record(&task.claim, take.clone())?;
        Ok(Some(take.clone()))
    })?;
    Ok(taken)
}

fn why_none(board: &Board) -> String {
    let taken = board.tasks.iter().filter(|task| task.state == Progress::Taken);
    let taken: Vec<String> = taken.map(Task::label).collect();
    match board.holds.first() {
        Some(hold) => format!("it is on hold, by {}", excerpt(hold, 300)),
        None if !taken.is_empty() => {
            format!("what is left waits for those that are taken: {}", taken.join(", "))
        }
        // Each clone's plan is free of cycles, but two together need not be.
        None if board.tasks.iter().any(Task::is_open) => {
            "the tasks that are left wait for each other, so plan them again".into()
        }
        None => "every task is done".into(),
    }
}

fn brief(memory: &Memory, slug: &str, task: &Task, say: Wording) -> Result<Brief> {
    let name = task.name_in(slug);
    let top = memory.top();
    let request = briefing::Request {
        task: task.planned.deliverable.clone(),
        files: task.planned.files.iter().map(|file| top.join(file).display().to_string()).collect(),
        budget: BRIEFING_BUDGET,
        notes_only: true,
        say,
        ..Default::default()
    };
    let briefing = recall::brief(memory, &Scope::default(), &request)?;
    let conventions = conventions_among(memory, &briefing.delivered)?;
    let served = templates::serve(memory, Role::Worker, &name)?;
    Ok(Brief {
        model: memory.git.config(&format!("lore.{}.model", task.planned.class.word())),
        template: served.text.replace("SLUG/ID", &name).replace("SLUG", slug),
        version: served.version,
        briefing: briefing.text,
        conventions,
        name,
    })
}

fn conventions_among(memory: &Memory, delivered: &[Delivered]) -> Result<Vec<Convention>> {
    let view = memory.view(&Scope::default())?;
    let checker = memory.checker();
    let mut conventions = Vec::new();
    for given in delivered.iter().filter(|given| given.form != "warning") {
        // The task stores its conventions for the team, so the user's own notes are none.
        let Ok(address) = memory.find_claim(&Scope::default(), &given.id.to_string()) else {
            continue;
        };
        let key = view.key(address.key)?;
        let note = address.standing(&key)?;
        let is_rule = RULES.contains(&note.claim.predicate.as_str()) || key.scope(note).is_some();
        if is_rule && conventions.len() < MOST_CONVENTIONS {
            conventions.push(Convention {
                id: given.id,
                subject: note.claim.subject.clone(),
                text: excerpt(&note.claim.object, 400),
                marks: ClaimReport::new(&key, note, &checker).marks().collect(),
            });
        }
    }
    Ok(conventions)
}
