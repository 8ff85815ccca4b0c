//! Checking a list of tasks, and making it an item's plan.

use std::collections::{BTreeMap, BTreeSet};

use super::items::{self, WorkItems, checked_slug};
use super::steps;
use crate::code::anchors::scope;
use crate::error::{Error, Result};
use crate::memory::board::{Progress, item_claim};
use crate::memory::{Memory, Scope};
use crate::model::task::Planned;
use crate::model::{Field, WorkStep, canonical};
use crate::ops::notes::text::checked_text;
use crate::secrets;
use crate::support::text::{count, excerpt};

const MOST_TASKS: usize = 100;
const LONGEST_ID: usize = 30;
const FIELDS: [&str; 5] = ["id", "deliverable", "files", "after", "class"];

/// The list takes the place of an earlier one. A task that is taken or done must stay as it is.
pub fn plan(memory: &Memory, slug: &str, json: &str) -> Result<WorkItems> {
    let (slug, tasks) = (checked_slug(slug)?, read(memory, json)?);
    require_safe_order(&tasks)?;
    let ids: Vec<&str> = tasks.iter().map(|task| task.id.as_str()).collect();
    let step = |step| steps::event(memory, step, None);
    steps::on_board(
        memory,
        &slug,
        &format!("Plan {} for {slug}", count(tasks.len(), "task")),
        |transaction, board| {
            let mut is_changed = false;
            for old in board.tasks.iter().filter(|old| !tasks.contains(&old.planned)) {
                if matches!(old.state, Progress::Taken | Progress::Done) {
                    return Err(Error::input(format!(
                        "task {} is taken or done, and the new list differs in it",
                        old.planned.id
                    ))
                    .with_hint(
                        "keep it in the list as it is, and add a task for what has changed",
                    ));
                }
                transaction
                    .record(&steps::claim_of(&slug, &old.planned)?, step(WorkStep::Cancel)?)?;
                is_changed = true;
            }
            for task in
                tasks.iter().filter(|task| board.tasks.iter().all(|old| old.planned != **task))
            {
                transaction.record(&steps::claim_of(&slug, task)?, step(WorkStep::Plan)?)?;
                is_changed = true;
            }
            let list = steps::event(memory, WorkStep::Plan, Some(ids.join(" ")))?;
            if is_changed {
                transaction.record(&item_claim(&slug), list)?;
            }
            Ok(())
        },
    )?;
    if memory.dry_run {
        Ok(WorkItems { items: Vec::new() })
    } else {
        items::show_work(memory, &Scope::default(), Some(&slug))
    }
}

fn read(memory: &Memory, json: &str) -> Result<Vec<Planned>> {
    let shape = r#"give a JSON list of {"id", "deliverable", "files", "after", "class"}"#;
    let refuse = |cause: String| Error::input(cause).with_hint(shape);
    let entries: Vec<serde_json::Map<String, serde_json::Value>> = serde_json::from_str(json)
        .map_err(|cause| refuse(format!("the tasks cannot be read: {cause}")))?;
    if !(1..=MOST_TASKS).contains(&entries.len()) {
        return Err(refuse(format!("a plan has from 1 to {MOST_TASKS} tasks")));
    }
    let mut tasks: Vec<Planned> = Vec::new();
    for (mut entry, number) in entries.into_iter().zip(1..) {
        let refuse = |problem: &str| refuse(format!("task {number} {problem}"));
        if let Some(unknown) = entry.keys().find(|name| !FIELDS.contains(&name.as_str())) {
            return Err(refuse(&format!("has the unknown field \"{}\"", excerpt(unknown, 40))));
        }
        entry.retain(|_, value| !value.is_null());
        let mut task: Planned = serde_json::from_value(entry.into())
            .map_err(|cause| refuse(&format!("cannot be read: {cause}")))?;
        let is_plain = task.id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        if !is_plain
            || !(1..=LONGEST_ID).contains(&task.id.len())
            || tasks.iter().any(|it| it.id == task.id)
        {
            return Err(refuse(&format!(
                "needs an id of its own, of up to {LONGEST_ID} letters, digits and `-_.`"
            )));
        }
        if task.files.is_empty() {
            return Err(refuse(&format!("({}) has no files", task.id)));
        }
        task.deliverable =
            checked_text(Field::COMMENT, Some(&task.deliverable))?.unwrap_or_default();
        for file in &mut task.files {
            let is_folder = file.ends_with('/') || memory.current_dir.join(&*file).is_dir();
            let path = canonical(&memory.stored_path(file)?);
            *file = if path.is_empty() {
                "**".into()
            } else if is_folder {
                path + "/"
            } else {
                path
            };
            secrets::refuse("a task's file", file)?;
        }
        tasks.push(task);
    }
    Ok(tasks)
}

pub fn owns(task: &Planned, path: &str) -> bool {
    task.files.iter().any(|own| own == path || scope::covers(own, path))
}

/// Tasks that may run at once must not share a file.
fn require_safe_order(tasks: &[Planned]) -> Result<()> {
    for task in tasks {
        if let Some(unknown) = task.after.iter().find(|id| tasks.iter().all(|it| it.id != **id)) {
            return Err(Error::input(format!(
                "task {} comes after `{}`, which is no task",
                task.id,
                excerpt(unknown, 40)
            ))
            .with_hint("name the ids of tasks in the same list"));
        }
    }
    // Each task with all that come before it.
    let mut earlier: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    while let Some(task) = tasks.iter().find(|it| {
        !earlier.contains_key(it.id.as_str())
            && it.after.iter().all(|id| earlier.contains_key(id.as_str()))
    }) {
        let before = task
            .after
            .iter()
            .flat_map(|id| earlier[id.as_str()].iter().copied().chain([id.as_str()]));
        earlier.insert(&task.id, before.collect());
    }
    let stuck: Vec<&str> =
        tasks.iter().map(|it| it.id.as_str()).filter(|id| !earlier.contains_key(id)).collect();
    if !stuck.is_empty() {
        return Err(Error::input(format!("there is a cycle among the tasks {}", stuck.join(", ")))
            .with_hint("take an id out of one `after`"));
    }
    let is_before =
        |one: &Planned, other: &Planned| earlier[other.id.as_str()].contains(one.id.as_str());
    for (one, other) in tasks.iter().flat_map(|one| tasks.iter().map(move |other| (one, other))) {
        let is_unordered = one.id != other.id && !is_before(one, other) && !is_before(other, one);
        if let Some(file) = other.files.iter().find(|file| is_unordered && owns(one, file)) {
            return Err(Error::input(format!(
                "tasks {} and {} share {}, and neither comes after the other",
                one.id,
                other.id,
                excerpt(file, 200)
            ))
            .with_hint("order them with `after`, or give the file to one"));
        }
    }
    Ok(())
}
