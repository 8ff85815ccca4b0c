//! The steps that are about a whole work item, and handing a task back.

use super::items::{self, checked_slug};
use super::steps;
use super::templates::Role;
use crate::error::{Error, Result};
use crate::memory::board::{Board, Progress, item_claim};
use crate::memory::{Change, Memory, Scope};
use crate::model::{Field, WorkStep};
use crate::ops::notes::text::checked_text;
use crate::step;
use crate::store::View;
use crate::support::text::excerpt;

/// What a person has accepted belongs to no item.
pub const TEMPLATES: &str = "*";

pub fn hold(memory: &Memory, slug: &str, reason: &str) -> Result<Change> {
    on_item(memory, &known(memory, slug)?, WorkStep::Hold, Some(reason), |_| Ok(()))
}

/// Lifts the item's holds, or for `SLUG/ID` hands that task back.
pub fn release(memory: &Memory, name: &str) -> Result<Change> {
    let is_item =
        !Board::read(&View::of_main(&memory.git)?, &checked_slug(name)?)?.steps.is_empty();
    if name.contains('/') && !is_item {
        return hand_back(memory, name);
    }
    memory.caller.require_person("work release")?;
    on_item(memory, &known(memory, name)?, WorkStep::Release, None, |board| {
        match board.holds.is_empty() {
            true => Err(Error::input(format!("work item {name} is not on hold"))
                .with_hint("to hand a task back, name it as SLUG/ID")),
            false => Ok(()),
        }
    })
}

fn hand_back(memory: &Memory, name: &str) -> Result<Change> {
    let (slug, id) = steps::split(name)?;
    let (commit, ()) =
        steps::on_board(memory, &slug, &format!("Hand back {name}"), |transaction, board| {
            let task = steps::find(&board, &slug, id)?;
            if task.state != Progress::Taken {
                return Err(Error::input(format!("nobody is working on task {id}"))
                    .with_hint("there is nothing to hand back"));
            }
            let step = steps::event(memory, WorkStep::HandBack, None)?;
            transaction.record(&steps::claim_of(&slug, &task.planned)?, step)?;
            Ok(())
        })?;
    Ok(Change { commit: commit.map(|id| id.to_string()), ..Change::default() })
}

pub fn close(memory: &Memory, slug: &str) -> Result<Change> {
    let slug = known(memory, slug)?;
    on_item(memory, &slug, WorkStep::Close, None, |board| {
        if let Some(hold) = board.holds.first() {
            return Err(Error::denied(format!(
                "work item {slug} is on hold, by {}",
                excerpt(hold, 300)
            ))
            .with_steps(
                "a person lifts that with {}",
                [step::Step::Run(format!("work release {slug}"))],
            ));
        }
        let open = board.tasks.iter().filter(|task| task.state != Progress::Done);
        match open.map(|task| task.planned.id.as_str()).collect::<Vec<_>>().join(", ").as_str() {
            "" => Ok(()),
            open => Err(Error::denied(format!("work item {slug} has open tasks: {open}"))
                .with_hint("report on them, or plan again without them")),
        }
    })
}

/// The text is stored as `ROLE TOPIC TEXT`. Suggestions with one topic are one complaint.
pub fn suggest(memory: &Memory, slug: &str, role: Role, topic: &str, text: &str) -> Result<Change> {
    let text = format!(
        "{} {} {}",
        role.name(),
        checked_slug(&topic.to_lowercase())?,
        Field::COMMENT.accept(text)?
    );
    on_item(memory, &known(memory, slug)?, WorkStep::Suggest, Some(&text), |_| Ok(()))
}

pub fn accept_complaint(memory: &Memory, role: Role, topic: &str) -> Result<Change> {
    on_item(memory, TEMPLATES, WorkStep::Accept, Some(&format!("{} {topic}", role.name())), |_| {
        Ok(())
    })
}

fn known(memory: &Memory, slug: &str) -> Result<String> {
    items::show_work(memory, &Scope::default(), Some(slug))?;
    checked_slug(slug)
}

fn on_item(
    memory: &Memory,
    slug: &str,
    step: WorkStep,
    text: Option<&str>,
    check: impl Fn(&Board) -> Result<()>,
) -> Result<Change> {
    let event = steps::event(memory, step, checked_text(Field::COMMENT, text)?)?;
    let (commit, ()) = steps::on_board(
        memory,
        slug,
        &format!("Work on {slug}: {}", step.word()),
        |transaction, board| {
            check(&board)?;
            transaction.record(&item_claim(slug), event.clone())?;
            Ok(())
        },
    )?;
    Ok(Change { commit: commit.map(|id| id.to_string()), ..Change::default() })
}
