//! Handing out the next task, with all that its worker needs.

use serde::Serialize;

use super::items::checked_slug;
use super::steps;
use super::templates::{self, Role};
use crate::error::Result;
use crate::memory::board::{Board, Progress, Task};
use crate::memory::{Memory, Notice, Scope, describe_with_person};
use crate::model::{ClaimId, TaskStep, WorkStep};
use crate::ops::recall::{self, briefing};
use crate::step::Wording;
use crate::store::View;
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
    /// `SLUG/ID`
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
        let board = Board::read(&View::of_main(&memory.git)?, &slug)?;
        steps::require_planned(&slug, &board)?;
        let notices = board.taken_twice(&slug).collect();
        let Some(mut task) = ready(&board).next().cloned() else {
            return Ok(Next { reason: Some(why_none(&board)), notices, ..Next::default() });
        };
        let brief = brief(memory, &slug, &task, say)?;
        if intent == Intent::Take {
            let about = brief.conventions.iter().map(|it| it.id).collect();
            let version = Some(brief.version.clone());
            let take = memory
                .event(TaskStep { step: WorkStep::Take, about, version, reason: None })?
                .into_any();
            let (_, is_ours) = steps::on_board(
                memory,
                &slug,
                &format!("Take {}", brief.name),
                |transaction, board| {
                    let is_free = ready(&board).any(|it| it.planned == task.planned);
                    if is_free {
                        transaction
                            .record(&steps::claim_of(&slug, &task.planned)?, take.clone())?;
                    }
                    Ok(is_free)
                },
            )?;
            if !is_ours {
                continue;
            }
            (task.state, task.owners) = (Progress::Taken, vec![describe_with_person(&take)]);
        }
        return Ok(Next { task: Some(task), reason: None, brief: Some(brief), notices });
    }
}

fn ready(board: &Board) -> impl Iterator<Item = &Task> {
    board.tasks.iter().filter(|task| task.state == Progress::Ready && board.holds.is_empty())
}

fn why_none(board: &Board) -> String {
    let taken = board.tasks.iter().filter(|task| task.state == Progress::Taken);
    let taken: Vec<&str> = taken.map(|task| task.planned.id.as_str()).collect();
    match board.holds.first() {
        Some(hold) => format!("it is on hold, by {}", excerpt(hold, 300)),
        None if taken.is_empty() => "every task is done".into(),
        None => format!("what is left waits for those that are taken: {}", taken.join(", ")),
    }
}

pub(super) fn brief(memory: &Memory, slug: &str, task: &Task, say: Wording) -> Result<Brief> {
    let (name, top) = (
        format!("{slug}/{}", task.planned.id),
        memory.git.work_tree().unwrap_or(&memory.current_dir),
    );
    let files =
        task.planned.files.iter().map(|file| top.join(file).display().to_string()).collect();
    let request = briefing::Request {
        task: task.planned.deliverable.clone(),
        files,
        budget: BRIEFING_BUDGET,
        notes_only: true,
        say,
        ..Default::default()
    };
    let briefing = recall::brief(memory, &Scope::default(), &request)?;
    let (view, mut conventions) = (memory.view(&Scope::default())?, Vec::new());
    for given in briefing.delivered.iter().filter(|it| it.form != "warning") {
        // A note of the user's global store is no rule of this project.
        let Ok(address) = memory.find_claim(&Scope::default(), &given.id.to_string()) else {
            continue;
        };
        let key = view.key(address.key)?;
        let standing = address.standing(&key)?;
        if (RULES.contains(&standing.claim.predicate.as_str()) || key.scope(standing).is_some())
            && conventions.len() < MOST_CONVENTIONS
        {
            conventions.push(Convention {
                id: given.id,
                subject: standing.claim.subject.clone(),
                text: excerpt(&standing.claim.object, 400),
            });
        }
    }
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
