//! Steering the work: holding, releasing, closing and reopening an item, handing a task back, and
//! filing a complaint.

use super::names::{TaskName, checked_slug};
use super::owner::Worker;
use super::templates::Role;
use super::{listing, steps};
use crate::error::{Error, Result};
use crate::git::Oid;
use crate::memory::board::{Board, Progress, Task, item_claim};
use crate::memory::{Change, Memory, Scope};
use crate::model::{Field, WorkStep};
use crate::ops::notes::text::checked_text;
use crate::step::Step;
use crate::support::text::excerpt;

/// What a person has accepted belongs to no item.
pub const TEMPLATES: &str = "*";
pub const NO_REASON: &str = "no reason was given";

pub fn hold(memory: &Memory, slug: &str, reason: &str) -> Result<Change> {
    on_item(memory, &known(memory, slug)?, WorkStep::Hold, Some(reason), |_| Ok(()))
}

/// Lifts the item's holds, or for `SLUG/ID` hands that task back.
pub fn release(memory: &Memory, name: &str) -> Result<Change> {
    // A slug may have a slash too.
    let is_item = match checked_slug(name) {
        Ok(slug) => !memory.board(&slug)?.steps.is_empty(),
        Err(_) => false,
    };
    if name.contains('/') && !is_item {
        return hand_back(memory, name);
    }
    memory.caller.require_person("work release")?;
    on_item(memory, &known(memory, name)?, WorkStep::Release, None, |board| {
        if board.holds.is_empty() {
            return Err(Error::input(format!("work item {name} is not on hold"))
                .with_hint("to hand a task back, name it as SLUG/ID"));
        }
        Ok(())
    })
}

fn hand_back(memory: &Memory, given: &str) -> Result<Change> {
    let name = TaskName::parse(given)?;
    let worker = Worker::calling(memory)?;
    let title = format!("Hand back {given}");
    let (commit, ()) = steps::on_board(memory, &name.slug, &title, |transaction, board| {
        let task = name.find(&board, |task| task.state == Progress::Taken)?;
        require_releasable(task, &worker)?;
        transaction.record(&task.claim, steps::event(memory, WorkStep::HandBack, None)?)?;
        Ok(())
    })?;
    Ok(change_of(commit))
}

/// Anyone may hand back the task of a dead worker. One who has lost the task means their own take.
fn require_releasable(task: &Task, worker: &Worker<'_>) -> Result<()> {
    let label = task.label();
    if task.state != Progress::Taken {
        return Err(Error::input(format!("nobody is working on task {label}"))
            .with_hint("there is nothing to hand back"));
    }
    let had_it = worker.made_any(&task.former_takes) || worker.made_any(&task.namesake_takes);
    if had_it && !worker.made_any(&task.takes) {
        let owners = task.owners.join(" and ");
        return Err(Error::denied(format!("task {label} is now taken by {owners}"))
            .with_hint("leave it to them; a person can hand it back"));
    }
    Ok(())
}

pub fn close(memory: &Memory, slug: &str) -> Result<Change> {
    let slug = known(memory, slug)?;
    on_item(memory, &slug, WorkStep::Close, None, |board| require_finished(&slug, board))
}

fn require_finished(slug: &str, board: &Board) -> Result<()> {
    if let Some(hold) = board.holds.first() {
        let cause = format!("work item {slug} is on hold, by {}", excerpt(hold, 300));
        let release = Step::Run(format!("work release {slug}"));
        return Err(Error::denied(cause).with_steps("a person lifts that with {}", [release]));
    }
    let open: Vec<String> =
        board.tasks.iter().filter(|task| task.is_open()).map(Task::label).collect();
    if !open.is_empty() {
        return Err(Error::denied(format!("work item {slug} has open tasks: {}", open.join(", ")))
            .with_hint("report on them, or plan again without them"));
    }
    Ok(())
}

/// Does nothing to an item that is open.
pub(super) fn reopen(memory: &Memory, slug: &str) -> Result<Change> {
    if !memory.board(slug)?.closed {
        return Ok(Change::default());
    }
    on_item(memory, slug, WorkStep::Reopen, None, |_| Ok(()))
}

/// The text is stored as `ROLE TOPIC TEXT`. Suggestions with one topic are one complaint.
pub fn suggest(memory: &Memory, slug: &str, role: Role, topic: &str, text: &str) -> Result<Change> {
    let topic = checked_slug(&topic.to_lowercase())?;
    let stored = format!("{} {topic} {}", role.name(), Field::COMMENT.accept(text)?);
    on_item(memory, &known(memory, slug)?, WorkStep::Suggest, Some(&stored), |_| Ok(()))
}

pub fn accept_complaint(memory: &Memory, role: Role, topic: &str) -> Result<Change> {
    let stored = format!("{} {topic}", role.name());
    on_item(memory, TEMPLATES, WorkStep::Accept, Some(&stored), |_| Ok(()))
}

/// The slug of an item that the caller can see.
fn known(memory: &Memory, slug: &str) -> Result<String> {
    Ok(listing::named_item(memory, &Scope::default(), slug)?.slug)
}

fn on_item(
    memory: &Memory,
    slug: &str,
    step: WorkStep,
    text: Option<&str>,
    check: impl Fn(&Board) -> Result<()>,
) -> Result<Change> {
    let event = steps::event(memory, step, checked_text(Field::COMMENT, text)?)?;
    let title = format!("Work on {slug}: {}", step.word());
    let (commit, ()) = steps::on_board(memory, slug, &title, |transaction, board| {
        check(&board)?;
        transaction.record(&item_claim(slug), event.clone())?;
        Ok(())
    })?;
    Ok(change_of(commit))
}

fn change_of(commit: Option<Oid>) -> Change {
    let mut change = Change::default();
    change.add_commit(commit);
    change
}
