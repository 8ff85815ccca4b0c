//! Recording a step of the work on main, whoever takes it.

use super::items::{checked_slug, unknown};
use crate::error::{Error, Result};
use crate::git::Oid;
use crate::memory::Memory;
use crate::memory::board::{self, Board, Task};
use crate::model::task::{PREDICATE, Planned};
use crate::model::{Claim, Event, TaskStep, WorkStep};
use crate::ops::notes::text::checked_claim;
use crate::step;
use crate::store::refs::MemoryRef;
use crate::store::{Message, Transaction};
use crate::support::text::excerpt;

/// Runs under the writers' lock, which is what makes taking a task exclusive.
pub fn on_board<T>(
    memory: &Memory,
    slug: &str,
    title: &str,
    mut change: impl FnMut(&mut Transaction<'_>, Board) -> Result<T>,
) -> Result<(Option<Oid>, T)> {
    let (committed, value) = memory.transact(&MemoryRef::Main, &[], |transaction| {
        let board = Board::read(&transaction.view, slug)?;
        Ok((Message::new(excerpt(title, 100)), change(transaction, board)?))
    })?;
    Ok((committed.commit, value))
}

pub fn event(memory: &Memory, step: WorkStep, text: Option<String>) -> Result<Event<TaskStep>> {
    memory.event(TaskStep { step, reason: text, ..TaskStep::default() })
}

pub fn claim_of(slug: &str, task: &Planned) -> Result<Claim> {
    // Texts and lists always serialize.
    checked_claim(
        &board::subject(slug, Some(&task.id)),
        PREDICATE,
        &serde_json::to_string(task).unwrap_or_default(),
    )
}

pub fn require_planned(slug: &str, board: &Board) -> Result<()> {
    if board.steps.iter().any(|it| WorkStep::Plan.is(it)) {
        return Ok(());
    }
    Err(Error::not_found(format!("work item {slug} has no tasks")).with_steps(
        "give it some with {}",
        [step::Step::Run(format!("work plan {slug} --tasks FILE"))],
    ))
}

/// The slug and the id of `SLUG/ID`.
pub fn split(name: &str) -> Result<(String, &str)> {
    let (slug, id) = name.rsplit_once('/').ok_or_else(|| {
        Error::input(format!("`{}` names no task", excerpt(name, 60)))
            .with_hint("write it as SLUG/ID")
    })?;
    Ok((checked_slug(slug)?, id))
}

pub fn find<'a>(board: &'a Board, slug: &str, id: &str) -> Result<&'a Task> {
    if board.steps.is_empty() {
        return Err(unknown(slug));
    }
    board.tasks.iter().find(|task| task.planned.id == id).ok_or_else(|| {
        Error::not_found(format!("work item {slug} has no task `{}`", excerpt(id, 60)))
            .with_steps("see {}", [step::Step::Run(format!("work show {slug}"))])
    })
}
